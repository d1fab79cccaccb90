"""The likelihood ratio and Wald tests."""

from collections.abc import Callable
from typing import Any

from mpmath import mp, mpf

from reference.classical.matrices import block, form, inverse
from reference.inference.covariance import covariance_rows
from reference.inference.fitting import highest, read_enough, read_hypothesis, settled_maximum
from reference.model import inputs
from reference.model.base import Fixed, Model
from reference.model.data import Data
from reference.model.user_model import as_model
from reference.numerics import tails
from reference.numerics.precision import GUARD, Measured, Point, decades, rational, real, rounded, settle, ten_to
from reference.results import Test
from reference.status import NoAnswer, Status, warn_once


def lr_test(model: Any, x: Any, fixed: Any, *, digits: int = 50) -> Test:
    """Λ = 2(ℓ(θ̂) − ℓ_p) against χ², with a degree of freedom for each fixed parameter."""
    return _chi2_test(_likelihood_ratio, model, x, fixed, digits)


def wald_test(model: Any, x: Any, fixed: Any, *, digits: int = 50) -> Test:
    """n d′ (I^ψψ)⁻¹ d against χ², where d = ψ̂ − ψ₀ and I is taken at the free fit."""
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
    free_start, _ = settled_maximum(model, x, (), None, digits)
    null_starts: list[Point] | None = None

    def compute() -> list[Measured]:
        nonlocal free_start, null_starts
        free, null = highest(model, x, {}, [free_start]), highest(model, x, fixed, null_starts)
        if mp.fsub(null.height, free.height) > ten_to(-mp.dps):  # the free fit was a lesser local maximum
            free = highest(model, x, {}, [null.theta])
        free_start, null_starts = free.theta, [null.theta]
        statistic = 2 * (free.height - null.height)
        return [(statistic, 1), (tails.pvalue(-statistic / 2), 0)]  # as sensitive as the p-value

    return settle(compute, digits)[0]


def _wald(model: Model, x: Data, fixed: Fixed, digits: int) -> mpf:
    theta, _ = settled_maximum(model, x, (), None, digits)
    if status := model.fit_status(x, {}):
        raise NoAnswer(status)
    tested = [list(model.parameters).index(name) for name in fixed]

    def statistic_to(accuracy: int) -> mpf:
        covariance = covariance_rows(model, x, theta, range(len(theta)), accuracy)
        weights = inverse(block(covariance, tested))
        start: Point = theta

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
