"""Experiments at small n, whose laws are known exactly, sized for twins that are `TIGHT`% off."""

from functools import cache
from typing import Any

import numpy as np
from scipy.stats import chi2, f

import fast
from proofs_as_tests.cases import built_in
from proofs_as_tests.experiments.experiment import Run, drawn, experiment, information, run
from proofs_as_tests.experiments.large_samples import LOOSE
from proofs_as_tests.laws import exact
from proofs_as_tests.laws.law import squared_error
from proofs_as_tests.laws.verdict import replicates_for

TIGHT = 2


@experiment
def gamma() -> Run:
    """The shape's estimate with the scale unknown and known, and Λ for the true shape."""
    a, b, n = 2.0, 3.0, 20

    def measure(package: Any, model: Any, x: Any) -> dict[str, Any]:
        return {
            "shape": package.fit(model, x).theta[..., 0],
            "known": package.fit(model, x, fixed={"scale": b}).theta[..., 0],
            "lr": package.lr_test(model, x, {"shape": a}).statistic,
        }

    widest = squared_error(exact.gamma_shape, a, n)
    return run("gamma", built_in("Gamma"), (a, b), n, measure, replicates_for(widest, TIGHT), a=a)


@experiment
def normal() -> Run:
    """The t test and Λ for the true mean, the same for the first 3 against the last 7, and ĉ = σ̂/X̄."""
    mu, sigma, n = 2.0, 1.5, 10

    def measure(package: Any, model: Any, x: Any) -> dict[str, Any]:
        estimate = package.fit(model, x).theta
        return {
            "t": package.t_test(x, mu).statistic,
            "lr": package.lr_test(model, x, {"mu": mu}).statistic,
            "two_sample_lr": package.two_sample_t_test(x[..., :3] + 1.25, x[..., 3:], 1.25).lr,
            "variation": estimate[..., 1] / estimate[..., 0],
        }

    laws = f(1, n - 1), squared_error(exact.variation, sigma / mu, n)
    replicates = max(replicates_for(law, TIGHT) for law in laws)
    return run("normal", built_in("Normal"), (mu, sigma), n, measure, replicates, c=sigma / mu)


@experiment
def normal_vector() -> Run:
    """W ~ N(0, I⁻¹) in three dimensions, made with the Cholesky factor of I⁻¹."""
    I = np.array([[4.0, 1.5, -1.0], [1.5, 2.0, 0.25], [-1.0, 0.25, 0.75]])

    def measure(package: Any, model: Any, z: Any) -> dict[str, Any]:
        return {"W": z @ np.linalg.cholesky(package.block_inverse(I, 1)).T}

    return run("normal vector", built_in("Normal"), (0, 1), 3, measure, replicates_for(chi2(1), TIGHT), I=I)


DESIGN = np.array([1.0, 2.0, 2.5, 4.0, 7.0, 10.5])  # uneven, and with x̄ far from 0
ALPHA, BETA, SIGMA2 = 1.5, -0.75, 2.25


@experiment
def regression() -> Run:
    """The estimates on one fixed design, and Λ for the slope alone (r = 1) and for the whole line (r = 2)."""
    x = DESIGN

    def measure(package: Any, model: Any, errors: Any) -> dict[str, Any]:
        y = ALPHA + BETA * x + errors
        line = package.regression(x, y)
        top = package.profile(model, y - line.intercept[..., None] - line.slope[..., None] * x, {"mu": 0})
        return {
            "line": np.stack([line.intercept, line.slope], axis=-1),
            "centred_intercept": package.regression(x - x.mean(), y).intercept,
            "sigma2": line.sigma2_mle,
            "slope_lr": 2 * (top - package.fit(model, y - BETA * x).log_likelihood),
            "line_lr": 2 * (top - package.profile(model, y - BETA * x, {"mu": ALPHA})),
        }

    replicates = replicates_for(chi2(1), TIGHT)
    return run("regression", built_in("NormalVariance"), (0, SIGMA2), len(x), measure, replicates, x=x)


@cache
def responses() -> Run:
    """Y itself at two values of x."""
    x, replicates = DESIGN[[0, -1]], replicates_for(chi2(1), TIGHT)
    y = drawn("responses", fast.NormalVariance(), 2, lambda e: ALPHA + BETA * x + e, replicates, (0, SIGMA2))
    return Run(x=x, y=y)


@experiment
def regression_with(errors: str, centred: bool) -> Run:
    """The line's estimates, less the truth, under normal or skewed errors of the same variance."""
    x = DESIGN - centred * DESIGN.mean()

    def measure(package: Any, model: Any, e: Any) -> dict[str, Any]:
        line = package.regression(x, ALPHA + BETA * x + e)
        return {"intercept": line.intercept - ALPHA, "slope": line.slope - BETA}

    def skewed(rng: np.random.Generator, size: tuple[int, int], mean: float, variance: float) -> Any:
        return mean + np.sqrt(variance) * (rng.standard_exponential(size) - 1)

    sampler = {"normal": None, "skewed": skewed}[errors]
    return run(errors, built_in("NormalVariance"), (0, SIGMA2), len(x), measure, 200_000, sampler=sampler)


SHARES = (0.25, 0.4375)
ENUMERATED = (200, 800, 3200, 12_800)  # the sample sizes at which every outcome is listed


@experiment
def categorical() -> Run:
    """Three categories: the estimate, the Wald form for both parameters, and Λ for the first."""
    case, n = built_in("Categorical"), ENUMERATED[0]

    def measure(package: Any, model: Any, x: Any) -> dict[str, Any]:
        return {
            "estimate": package.fit(model, x).theta,
            "wald": package.wald_test(model, x, dict(zip(case.names, SHARES, strict=True))).statistic,
            "lr": package.lr_test(model, x, {"p1": SHARES[0]}).statistic,
        }

    I = information(case, *SHARES)
    return run("categorical", case, SHARES, n, measure, replicates_for(chi2(1), LOOSE), I=I)
