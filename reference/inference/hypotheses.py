"""The likelihood ratio and Wald tests."""

from collections.abc import Callable
from typing import Any

from mpmath import mp, mpf

from reference.classical.matrices import block, form, inverse
from reference.inference.covariance import covariance_rows
from reference.inference.fitting import read_enough, read_hypothesis
from reference.inference.search import highest, settled_maximum
from reference.model import inputs
from reference.model.base import Fixed, Model
from reference.model.data import Data
from reference.model.user_model import as_model
from reference.numerics import tails
from reference.numerics.precision import GUARD, Measured, Point, decades, rational, real, rounded, settle, ten_to
from reference.results import Test
from reference.status import NoAnswer, Status, warn_once


def lr_test(model: Any, x: Any, fixed: Any, *, digits: int = 50) -> Test:
    """The likelihood ratio test: Λ = 2(sup ℓ − ℓ_p) against χ², with a degree of freedom for each fixed parameter.

    Parameters
    ----------
    model, x, digits
        As for `fit`.
    fixed : dict
        The hypothesis: one parameter or more, by name, with their values.

    Returns
    -------
    Test
        `statistic`, `df`, `pvalue`, `log_pvalue` and `status`.

    Examples
    --------
    >>> round(float(reference.lr_test(reference.Normal(), [1, 2, 6], {"mu": 0}, digits=10).statistic), 4)
    3.2235
    """
    return _chi2_test(_likelihood_ratio, model, x, fixed, digits)


def wald_test(model: Any, x: Any, fixed: Any, *, digits: int = 50) -> Test:
    """The Wald test: d′ V⁻¹ d against χ², where d = ψ̂ − ψ₀ and V is ψ̂'s covariance at the free fit.

    Parameters
    ----------
    model, x, fixed, digits
        As for `lr_test`.

    Returns
    -------
    Test

    Examples
    --------
    >>> round(float(reference.wald_test(reference.Normal(), [1, 2, 6], {"mu": 0}, digits=10).statistic), 4)
    5.7857
    """
    return _chi2_test(_wald, model, x, fixed, digits)


def _chi2_test(statistic_of: Callable[..., mpf], model: Any, x: Any, fixed: Any, digits: int) -> Test:
    model, digits = as_model(model), inputs.check_digits(digits)
    fixed, x = read_hypothesis(model, fixed), read_enough(model, x, {})
    df = len(fixed)
    try:
        statistic = statistic_of(model, x, fixed, digits)
    except NoAnswer as failure:
        warn_once(failure.status)
        return Test(mp.nan, df, mp.nan, mp.nan, failure.status)
    with mp.workdps(digits + 3 * GUARD):
        log_p = tails.log_chi2_tail(statistic, df)
        p = tails.pvalue(log_p)
    return Test(rounded(statistic, digits), df, rounded(p, digits), rounded(log_p, digits), Status.OK)


def _likelihood_ratio(model: Model, x: Data, fixed: Fixed, digits: int) -> mpf:
    free_start = settled_maximum(model, x, (), None, digits).theta
    null_starts: list[Point] | None = None

    def compute() -> list[Measured]:
        nonlocal free_start, null_starts
        free, null = highest(model, x, {}, [free_start]), highest(model, x, fixed, null_starts)
        if mp.fsub(null.loglik, free.loglik) > ten_to(2 - mp.dps):  # the free fit was a lesser local maximum
            free = highest(model, x, {}, [null.theta])
        free_start, null_starts = free.theta, [null.theta]
        statistic = 2 * (free.loglik - null.loglik)
        return [(statistic, 1), (tails.pvalue(-statistic / 2), 0)]  # as sensitive as the p-value

    return settle(compute, digits)[0]


def _wald(model: Model, x: Data, fixed: Fixed, digits: int) -> mpf:
    top = settled_maximum(model, x, (), None, digits)
    if top.status:
        raise NoAnswer(top.status)
    tested = [list(model.parameters).index(name) for name in fixed]

    def statistic_to(accuracy: int) -> mpf:
        covariance = covariance_rows(model, x, top.theta, range(len(top.theta)), accuracy)
        weights = inverse(block(covariance, tested))
        start: Point = top.theta

        def compute() -> list[Measured]:
            nonlocal start
            start = highest(model, x, {}, [start]).theta
            d = [rational(start[j]) - value for j, value in zip(tested, fixed.values(), strict=True)]
            return [(real(form(d, weights, d)), 1)]

        return settle(compute, accuracy)[0]

    statistic = statistic_to(digits)
    # The p-value is about exp(−statistic / 2), so unless it is 0 each digit before the point costs it one.
    extra = decades(statistic) if statistic < -4 * tails.LEAST_LOG_PVALUE else 0
    return statistic_to(digits + extra) if extra > 1 else statistic
