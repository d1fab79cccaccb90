"""Maximum likelihood, with any of the parameters held fixed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fast.inference.arguments import read_fixed, read_sample, read_theta
from fast.inference.batches import in_scalars, map_points, map_problems
from fast.model.base import Fixed, Model, codes
from fast.model.inputs import Floats
from fast.model.user_model import as_model
from fast.status import Status, Statuses, public, warn_once


@dataclass(frozen=True)
class Fit:
    """`covariance` is I(θ̂)⁻¹/n for the free parameters and 0 for the fixed. It is computed on first use."""

    theta: Floats
    log_likelihood: Any
    status: Statuses
    _model: Model[Any] = field(repr=False)
    _inner: Floats = field(repr=False)
    _free: list[int] = field(repr=False)
    _n: int = field(repr=False)

    @cached_property
    def covariance(self) -> Any:
        # A zero stays one beside a variance that overflows.
        return self._from_inverse(lambda inverse, units: np.where(inverse, inverse * units * units[:, None], 0))

    @cached_property
    def stderr(self) -> Any:
        return self._from_inverse(lambda inverse, units: np.sqrt(inverse.diagonal().T) * units)

    def _from_inverse(self, formula: Callable[[Floats, Floats], Floats]) -> Any:
        """`formula` of I⁻¹/n in units, and the units. It warns only of rows that the fit did not."""

        def kernel(theta: Floats, inner: Floats) -> list[Any]:
            (p, count), free = theta.shape, self._free
            inverse, units = self._model.inverse_information(theta, inner, free)
            if len(free) < p:
                block, inverse = inverse, np.zeros((p, p, count))
                inverse[np.ix_(free, free)] = block
            failed = np.isnan(inverse.trace())
            return [formula(inverse / self._n, units), codes(failed, Status.NOT_CONVERGED)]

        values, status = map_points(kernel, self.theta, self._inner)
        unfitted = np.not_equal(self.status, 0)
        values[unfitted] = np.nan
        warn_once(status * ~unfitted)
        return values


def fit(
    model: Any, x: ArrayLike, *, fixed: Mapping[str, ArrayLike] | None = None, start: ArrayLike | None = None
) -> Fit:
    """The maximum of the likelihood. Where there are several, `start` asks for the one uphill of it."""
    model = as_model(model)
    held = {} if fixed is None or (isinstance(fixed, Mapping) and not fixed) else read_fixed(model, fixed)
    free = [j for j in range(len(model.parameters)) if j not in held]
    x = read_sample(model, x, len(free))
    starts = [] if start is None else [(read_theta(model, start, "start"), 1)]

    def kernel(data: Any, fixed: Fixed, start: Floats | None = None) -> list[Any]:
        peak = model.maximise(data, fixed, start)
        return [peak.theta, peak.inner, model.log_likelihood(data, peak), peak.status]

    if x.ndim == 1 and model.takes_scalars and not (held or starts):
        theta, inner, height, status = in_scalars(model, lambda x: kernel(model.summarise(x), {}), x)
    else:
        theta, inner, height, status = map_problems(model, kernel, x, held, *starts)
    warn_once(status)
    theta.flags.writeable = False  # the covariance is still to come from it
    return Fit(theta, height, public(status), model, inner, free, x.shape[-1])


def profile(model: Any, x: ArrayLike, fixed: Mapping[str, ArrayLike]) -> Any:
    """The log-likelihood at the `fixed` values, maximised over the other parameters."""
    model = as_model(model)
    held = read_fixed(model, fixed)

    def kernel(data: Any, fixed: Fixed) -> list[Any]:
        peak = model.maximise(data, fixed)
        height = model.log_likelihood(data, peak)
        return [height, peak.status * np.isnan(height)]  # a peak on the boundary still has a height

    x = read_sample(model, x, len(model.parameters) - len(held))
    height, status = map_problems(model, kernel, x, held)
    warn_once(status)
    return height
