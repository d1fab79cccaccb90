"""Profile likelihood intervals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfinv

from fast.inference.arguments import position, read_fixed, read_sample
from fast.inference.batches import map_problems
from fast.inference.crossing import Path, crossings
from fast.inference.dispatch import likelihood_of
from fast.inference.likelihood import Fixed, Likelihood, Peak, pick
from fast.inference.tethered import Tethered
from fast.model.inputs import Floats, real, require
from fast.numerics.rows import Index, take
from fast.status import Codes, Status, Statuses, public, warn_once
from fast.tables import Tabular


@dataclass(frozen=True, repr=False)
class Interval(Tabular):
    """A profile likelihood interval. It prints as a table, and `to_frame()` gives a DataFrame.

    Attributes
    ----------
    low, high : float or ndarray
    low_status, high_status : Status or ndarray
        A side on which Λ never reaches the cut-off ends at the edge of the range, with status BOUNDARY.
    """

    low: Any
    high: Any
    low_status: Statuses
    high_status: Statuses

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("low", "high", "low_status", "high_status")}


def profile_interval(
    model: Any,
    x: Any,
    name: str | Callable[..., Any],
    *,
    level: ArrayLike = 0.95,
    fixed: Mapping[str, ArrayLike] | None = None,
) -> Interval:
    """The values of a parameter, around its estimate, that the likelihood ratio test accepts.

    Parameters
    ----------
    model, x
        As for `fit`.
    name : str or callable
        A parameter's name, or a function ``(xp, *theta)`` such as a mean or a quantile.
    level : array_like, default 0.95
        The confidence level. It broadcasts against the batch.
    fixed : dict, optional
        Values to hold other parameters at.

    Returns
    -------
    Interval

    Examples
    --------
    >>> mean = fast.profile_interval(fast.Gamma(), [1, 2, 4, 8], lambda xp, shape, scale: shape * scale)
    >>> print(mean.low.round(3), mean.high.round(3))
    1.661 11.523
    """
    likelihood = likelihood_of(model)
    held, level = read_fixed(likelihood, fixed, optional=True), real(level, "level")
    require((level > 0) & (level < 1), level, "level", "lie in (0, 1)")
    columns = read_sample(likelihood, x, len(likelihood.free(held)))
    if callable(name):
        likelihood = Tethered(likelihood, name)
        solve = partial(likelihood.ends, _ends)
    elif position(likelihood, name) in held:
        raise ValueError(f"{name} must be free to have an interval, but it is in `fixed`")
    else:
        solve = partial(_ends_of_parameter, likelihood, position(likelihood, name))

    def kernel(data: Any, given: Fixed, cut: Floats) -> list[Any]:
        ends, status = solve(data, given, np.append(-cut, cut))
        return [*ends.reshape(2, -1), *status.reshape(2, -1)]

    cut = np.asarray(np.sqrt(2) * erfinv(level))
    low, high, low_status, high_status = map_problems(likelihood, kernel, columns, held, (cut, 0))
    warn_once(low_status, high_status)
    return Interval(low, high, public(low_status), public(high_status))


def _ends_of_parameter(
    likelihood: Likelihood[Any], j: int, data: Any, given: Fixed, cut: Floats
) -> tuple[Floats, Codes]:
    """The lower ends and then the upper."""
    count = len(cut) // 2
    both = np.tile(np.arange(count), 2)
    data, top, given = take(data, both), take(likelihood.maximise(data, given), both), pick(given, both)
    if not given and (closed := likelihood.closed_ends(data, top, j, cut)):
        return closed
    return _ends(likelihood, j, data, top, given, cut)


def _ends(likelihood: Likelihood[Any], j: int, data: Any, top: Peak, given: Fixed, cut: Floats) -> tuple[Floats, Codes]:
    """Where the signed root of Λ for parameter j equals `cut`."""
    bounds, beaten = likelihood.ranges[j], np.zeros(len(cut), bool)
    edge = np.where(cut < 0, *bounds)
    ends, status = np.where(top.theta[j] == edge, edge, np.nan), top.status.copy()
    searched = np.flatnonzero(np.isnan(ends) & ~np.isnan(top.loglik))

    left = take(data, searched), take(top, searched)

    def still_searched(problems: Index) -> tuple[Any, Peak]:
        nonlocal left
        if len(problems) < len(left[1].status):
            left = take(data, searched[problems]), take(top, searched[problems])
        return left

    def walk(problems: Index, t: Floats) -> Floats:
        return likelihood.walk(*still_searched(problems), j, t)

    def ratio(problems: Index, value: Floats) -> tuple[Floats, Codes]:
        rows, (some, peak) = searched[problems], still_searched(problems)
        if given:
            result = likelihood.further_ratio(some, peak, {j: value}, pick(given, rows))
        else:
            result = likelihood.likelihood_ratio(some, peak, {j: value})
        beaten[rows] |= peak.loglik > top.loglik[rows] + 1e-6
        return result

    path, from_edge = Path(walk, ratio, bounds, likelihood.has_limits), np.isin(top.theta[j, searched], bounds)
    ends[searched], status[searched] = crossings(
        path, cut[searched], np.abs(cut[searched]) / np.sqrt(data.n), from_edge
    )
    # If the profile has led to a higher peak than the fit, neither side was measured from the top.
    beaten = np.tile(beaten.reshape(2, -1).any(axis=0), 2)
    ends[beaten], status[beaten] = np.nan, Status.NOT_CONVERGED
    return ends, status
