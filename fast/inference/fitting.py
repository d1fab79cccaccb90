"""Maximum likelihood, with any of the parameters held fixed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fast.inference.arguments import read_fixed, read_sample, read_theta
from fast.inference.batches import in_scalars, map_points, map_problems
from fast.inference.dispatch import likelihood_of
from fast.inference.likelihood import Fixed, Likelihood
from fast.inference.searched import Searched
from fast.model.inputs import Floats
from fast.status import Status, Statuses, codes, public, warn_once
from fast.tables import Tabular


@dataclass(frozen=True, repr=False)
class Fit(Tabular):
    """A maximum of the likelihood. It prints as a table, and `to_frame()` gives a DataFrame.

    Attributes
    ----------
    theta : ndarray
        The estimates, in the order of the model's parameters, on the last axis.
    log_likelihood : float or ndarray
    covariance : ndarray
        The inverse information of the free parameters, and 0 for the fixed. It is computed on first use.
    stderr : ndarray
    status : Status or ndarray
    """

    theta: Floats
    log_likelihood: Any
    status: Statuses
    _likelihood: Likelihood[Any]
    _kept: list[Any]  # what the covariance needs of the peak and of the design
    _free: list[int]
    _n: int

    @cached_property
    def covariance(self) -> Any:
        # A zero stays one beside a variance that overflows.
        return self._from_inverse(lambda inverse, units: np.where(inverse, inverse * units * units[:, None], 0))

    @cached_property
    def stderr(self) -> Any:
        return self._from_inverse(lambda inverse, units: np.sqrt(inverse.diagonal().T) * units)

    def _from_inverse(self, formula: Callable[[Floats, Floats], Floats]) -> Any:
        """`formula` of I⁻¹/n in units, and the units. It warns only of rows that the fit did not."""

        def kernel(theta: Floats, kept: Floats, *design: Floats) -> list[Any]:
            (p, count), free = theta.shape, self._free
            inverse, units = self._likelihood.inverse_information(theta, kept, free, *[column.T for column in design])
            if len(free) < p:
                block, inverse = inverse, np.zeros((p, p, count))
                inverse[np.ix_(free, free)] = block
            failed = np.isnan(inverse.trace())
            return [formula(inverse / self._n, units), codes(failed, Status.NOT_CONVERGED)]

        values, status = map_points(kernel, self.theta, *self._kept)
        unfitted = np.not_equal(self.status, 0)
        values[unfitted] = np.nan
        warn_once(status * ~unfitted)
        return values

    def _columns(self) -> dict[str, Any]:
        return {"estimate": self.theta, "stderr": self.stderr, "status": np.asarray(self.status)[..., None]}

    def _parameter_names(self) -> list[str]:
        return list(self._likelihood.parameters)

    def _title(self) -> str:
        single = np.ndim(self.log_likelihood) == 0
        return f"Fit of {self._likelihood!r}" + (f", log-likelihood {self.log_likelihood:.10g}" if single else "")


def fit(model: Any, x: Any, *, fixed: Mapping[str, ArrayLike] | None = None, start: Any = None) -> Fit:
    """Fit a model to each sample by maximum likelihood.

    Parameters
    ----------
    model : model
        A built-in model, or an instance of your own class.
    x : array_like, dict or DataFrame
        Observations on the last axis; named columns for a whole-sample model.
    fixed : dict, optional
        Values to hold some parameters at. They broadcast against the batch.
    start : array_like, dict or Series, optional
        Where there may be several maxima, asks for the one uphill of this point, and for no other.

    Returns
    -------
    Fit
        A sample with no maximum has NaN and a status, and the call gives one `NoAnswerWarning`.

    Examples
    --------
    >>> fit = fast.fit(fast.Normal(), [1, 3, 3, 1])
    >>> fit.theta, fit.status.name
    (array([2., 1.]), 'OK')
    """
    likelihood = likelihood_of(model)
    held = read_fixed(likelihood, fixed, optional=True)
    free = likelihood.free(held)
    columns = read_sample(likelihood, x, len(free))
    starts = [] if start is None else [(read_theta(likelihood, start, "start"), 1)]

    def kernel(data: Any, fixed: Fixed, start: Floats | None = None) -> list[Any]:
        peak = likelihood.maximise(data, fixed, start)
        loglik = likelihood.log_likelihood(data, peak)
        if isinstance(likelihood, Searched):  # the height of a flat top is known, but that is no fit
            loglik = np.where(peak.status == Status.NOT_CONVERGED, np.nan, loglik)
        return [peak.theta, likelihood.for_covariance(data, peak), loglik, peak.status]

    if columns[0].ndim == 1 and likelihood.takes_scalars and not (held or starts):
        theta, kept, loglik, status = in_scalars(likelihood, lambda x: kernel(likelihood.summarise(x), {}), columns[0])
    else:
        theta, kept, loglik, status = map_problems(likelihood, kernel, columns, held, *starts)
    warn_once(status)
    theta.flags.writeable = False  # the covariance is still to come from it
    design = [np.array(column, np.float64) for column in likelihood.design(columns)]
    return Fit(theta, loglik, public(status), likelihood, [kept, *design], free, columns[0].shape[-1])


def profile(model: Any, x: Any, fixed: Mapping[str, ArrayLike]) -> Any:
    """The profile log-likelihood: the supremum over the parameters that are not fixed, limits at their edges included.

    Parameters
    ----------
    model, x
        As for `fit`.
    fixed : dict
        Values of one or more parameters. They broadcast against the batch, so a whole curve is one call.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> fast.profile(fast.Normal(), [1, 3, 3, 1], {"mu": [1, 2]}).round(3)
    array([-7.062, -5.676])
    """
    likelihood = likelihood_of(model)
    held = read_fixed(likelihood, fixed)

    def kernel(data: Any, fixed: Fixed) -> list[Any]:
        peak = likelihood.maximise(data, fixed)
        loglik = likelihood.log_likelihood(data, peak)
        return [loglik, peak.status * np.isnan(loglik)]

    loglik, status = map_problems(likelihood, kernel, read_sample(likelihood, x, len(likelihood.free(held))), held)
    warn_once(status)
    return loglik
