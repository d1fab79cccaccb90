"""Tests that some parameters have given values, against the chi-square limit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fast.inference.arguments import read_fixed, read_sample
from fast.inference.batches import map_problems
from fast.inference.dispatch import likelihood_of
from fast.inference.likelihood import Fixed, Likelihood, Peak
from fast.model.inputs import Floats
from fast.numerics.blocks import map_rows
from fast.numerics.tails import chi2_tail
from fast.status import Codes, Status, Statuses, public, warn_once
from fast.tables import Tabular


@dataclass(frozen=True, repr=False)
class Test(Tabular):
    """A chi-square test. It prints as a table, and `to_frame()` gives a DataFrame.

    Attributes
    ----------
    statistic : float or ndarray
    df : int
        The number of fixed parameters.
    pvalue, log_pvalue : float or ndarray
        They are computed on first use. The logarithm outlives an underflow of the p-value.
    status : Status or ndarray
    """

    __test__ = False  # not for pytest

    statistic: Any
    df: int
    status: Statuses

    @property
    def pvalue(self) -> Any:
        return self._tail[0]

    @property
    def log_pvalue(self) -> Any:
        return self._tail[1]

    @cached_property
    def _tail(self) -> tuple[Any, ...]:
        return map_rows(lambda block: chi2_tail(block, self.df), (np.asarray(self.statistic), 0))

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("statistic", "df", "pvalue", "log_pvalue", "status")}


def lr_test(model: Any, x: Any, fixed: Mapping[str, ArrayLike]) -> Test:
    """The likelihood ratio test, by Wilks's Λ = 2(ℓ(θ̂) - ℓ_p(fixed)).

    Parameters
    ----------
    model, x
        As for `fit`.
    fixed : dict
        The null hypothesis: values of one or more parameters. They broadcast against the batch.

    Returns
    -------
    Test

    Examples
    --------
    >>> print(fast.lr_test(fast.Poisson(), [3, 5, 4, 8], {"rate": 3}).pvalue.round(4))
    0.0352
    """
    likelihood = likelihood_of(model)
    return _test(likelihood, x, fixed, likelihood.likelihood_ratio)


def wald_test(model: Any, x: Any, fixed: Mapping[str, ArrayLike]) -> Test:
    """Wald's test, by d′V⁻¹d: d is the estimates less the fixed values, and V their covariance at the free fit.

    Parameters
    ----------
    model, x, fixed
        As for `lr_test`.

    Returns
    -------
    Test

    Examples
    --------
    >>> print(fast.wald_test(fast.Poisson(), [3, 5, 4, 8], {"rate": 3}).statistic.round(4))
    3.2
    """
    likelihood = likelihood_of(model)

    def wald(data: Any, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        return data.n * likelihood.wald_form(data, top, fixed), top.status

    return _test(likelihood, x, fixed, wald)


def _test(
    likelihood: Likelihood[Any],
    x: Any,
    fixed: Mapping[str, ArrayLike],
    formula: Callable[[Any, Peak, Fixed], tuple[Floats, Codes]],
) -> Test:
    def kernel(data: Any, fixed: Fixed) -> list[Any]:
        statistic, status = formula(data, likelihood.maximise(data, {}), fixed)
        status[(status == 0) & ~(statistic >= 0)] = Status.NOT_CONVERGED
        statistic[status != 0] = np.nan
        return [statistic, status]

    held = read_fixed(likelihood, fixed)
    statistic, status = map_problems(likelihood, kernel, read_sample(likelihood, x, len(likelihood.ranges)), held)
    warn_once(status)
    if statistic.ndim:
        statistic.flags.writeable = False  # the p-value is still to come from it
    return Test(statistic, len(held), public(status))
