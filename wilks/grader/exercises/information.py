"""The information matrices of the normal and the gamma, and the variance of the coefficient of variation."""

from typing import Any

import numpy as np
from numpy import diag
from numpy.random import Generator
from scipy.special import digamma, gammaln, polygamma

import reference
from wilks.grader.exercise import DIGITS, Exercise, Formula, Inputs
from wilks.grader.exercises.draws import near, whole
from wilks.grader.scales import itself


def normal_information(mu: float, sigma: float) -> Any:
    """The 2×2 information of one observation of N(mu, sigma²), in the parameters (mu, sigma)."""
    return reference.information(reference.Normal(), (mu, sigma), digits=DIGITS)


def gamma_information(shape: float, scale: float) -> Any:
    """The 2×2 information of one gamma observation, in the parameters (shape, scale)."""
    return reference.information(reference.Gamma(), (shape, scale), digits=DIGITS)


def cv_variance(mu: float, sigma: float, n: int) -> Any:
    """The asymptotic variance of the estimated coefficient of variation, sigma / mu, in a normal sample."""
    gradient = [-sigma / mu**2, 1 / mu]
    return reference.delta_variance(gradient, normal_information(mu, sigma), n, digits=DIGITS)


def normal_points(rng: Generator) -> Inputs:
    yield from [(whole(rng, 1, 2), whole(rng, 3, 5)), (-whole(rng, 3, 5), 2.0), (whole(rng, 6, 9), 0.5)]
    for mu, sigma in [(20, 0.115), (-20, 10), (0.5, 10), (-0.5, 0.2), (-12, 0.7), (3, 1.7)]:
        yield near(rng, mu), near(rng, sigma)


def cv_points(rng: Generator) -> Inputs:
    sizes = [4, 5, 3, 200, 31, 7, 150, 12, 60]
    return [(*point, n) for point, n in zip(normal_points(rng), sizes, strict=True)]


def gamma_points(rng: Generator) -> Inputs:
    yield from [(whole(rng, 3, 5), 2.0), (0.5, whole(rng, 3, 5)), (1.0, 0.5)]
    for shape, scale in [(0.335, 0.115), (0.6, 10), (1.7, 0.6), (7.5, 3.5), (30, 0.115), (24, 10)]:
        yield near(rng, shape), near(rng, scale)


def gamma_matrix(
    first: Formula = lambda a, b: polygamma(1, a),
    cross: Formula = lambda a, b: 1 / b,
    last: Formula = lambda a, b: a / b**2,
) -> Formula:
    """The information at shape a and scale b. A mistake replaces some of its entries."""
    return lambda a, b: np.array([[first(a, b), cross(a, b)], [cross(a, b), last(a, b)]])


def in_cv(formula: Formula) -> Formula:
    return lambda mu, sigma, n: formula(sigma / mu) / n


EXERCISES = [
    Exercise(
        normal_information,
        lambda rng: [*normal_points(rng), (0.0, near(rng, 2.5))],
        {
            "gives the information for (μ, σ²), not for (μ, σ)": [lambda _, s: diag([s**-2, s**-4 / 2])],
            "takes sigma for the variance: it is the standard deviation": [
                lambda _, s: diag([1 / s, 2 / s]),
                lambda _, s: diag([1 / s, s**-2 / 2]),
            ],
        },
        derivations=[
            "diag([1 / sigma**2, 2 / sigma**2])",
            "variance = sigma**2; cross = 0; I_sigma = 3 * variance / sigma**4 - 1 / sigma**2; "
            "[[1 / variance, cross], [cross, I_sigma]]",
        ],
        statement="Definition 1.1, Theorem 1.2 and Exercise 1.1",
        domain="mu from -20 to 20; sigma from 0.1 to 10.",
        scale=itself,
    ),
    Exercise(
        gamma_information,
        gamma_points,
        {
            "takes the second parameter for a rate: it is the scale": [
                gamma_matrix(cross=lambda a, b: -b, last=lambda a, b: a * b**2),
            ],
            "gives the information for (shape, mean)": lambda a, b: diag([polygamma(1, a) - 1 / a, 1 / a / b**2]),
            "has the wrong derivative of log Γ: the second, polygamma(1, shape), is needed": [
                gamma_matrix(lambda a, _: digamma(a)),
                gamma_matrix(lambda a, _: digamma(a) ** 2),
                gamma_matrix(lambda a, _: polygamma(2, a)),
                gamma_matrix(lambda a, _: polygamma(a, 1)),
                gamma_matrix(lambda a, _: -digamma(a)),
                gamma_matrix(lambda a, _: gammaln(a)),
            ],
            "replaces the trigamma function by its approximation for large shapes": [
                gamma_matrix(lambda a, _: 1 / a),
                gamma_matrix(lambda a, _: 1 / a + 1 / (2 * a**2)),
                gamma_matrix(lambda a, _: 1 / a + 1 / (2 * a**2) + 1 / (6 * a**3)),
            ],
        },
        hard=lambda rng: [(near(rng, 225), 2.0), (near(rng, 2000), 0.5)],
        advice="Take the trigamma function from polygamma(1, shape).",
        derivations=[
            "EX = shape * scale; I_shape = trigamma(shape); cross = 1 / scale; "
            "I_scale = 2 * EX / scale**3 - shape / scale**2; [[I_shape, cross], [cross, I_scale]]"
        ],
        statement="Theorem 1.2 and the remark after Theorem 1.6",
        domain="shape from 0.3 to 30; scale from 0.1 to 10.",
        scale=itself,
    ),
    Exercise(
        cv_variance,
        cv_points,
        {
            "takes the coefficient in per cent": in_cv(lambda c: (100 * c) ** 2 * ((100 * c) ** 2 + 1 / 2)),
            "has the wrong variance for σ̂: it is σ²/(2n)": [
                in_cv(lambda c: c**2 * (c**2 + 1)),
                in_cv(lambda c: c**2 * (c**2 + 2)),
                lambda m, s, n: (s**4 / m**4 + 2 * s**4 / m**2) / n,
                lambda m, s, n: (s**4 / m**4 + s**4 / m**2 / 2) / n,
            ],
            "swaps the variances of X̄ and σ̂": in_cv(lambda c: c**2 * (c**2 / 2 + 1)),
            "treats μ as known, and leaves out the variance of X̄": in_cv(lambda c: c**2 / 2),
            "treats σ as known, and leaves out the variance of σ̂": [in_cv(lambda c: c**4), in_cv(lambda c: c**2)],
            "uses the information where its inverse belongs": lambda m, s, n: (m**-4 + 2 / (m * s) ** 2) / n,
            "takes sigma for the variance: it is the standard deviation": [
                lambda m, s, n: s / m**2 * (s / m**2 + 1 / 2) / n,
                lambda m, s, n: s**4 / m**2 * (s**4 / m**2 + 1 / 2) / n,
                lambda m, s, n: (s**3 / m**4 + s / m**2 / 2) / n,
            ],
            "gives no number when μ is negative": in_cv(lambda c: c**2 * (c**2 + 1 / 2) if c > 0 else np.nan),
        },
        derivations=[
            "c = sigma / mu; c**4 / n + c**2 / (2 * n)",
            "gradient = array([-sigma / mu**2, 1 / mu]); info = diag([1 / sigma**2, 2 / sigma**2]); "
            "gradient @ inv(info) @ gradient / n",
            "c = sigma / mu; c**2 * (c**2 + 1 / 2) / n",
            "c2 = (sigma / mu) ** 2; c2 * (c2 + 1 / 2) / n",
            "c2 = sigma**2 / mu**2; c2 * (c2 + 1 / 2) / n",
            "sigma**4 / mu**4 / n + sigma**2 / (2 * mu**2 * n)",
        ],
        statement="Corollary 1.4(b) and Exercise 1.3",
        domain="mu from -20 to 20, not 0; sigma from 0.1 to 10; n from 3 to 200.",
        symbols={"c": "sigma / mu"},
        scale=itself,
    ),
]
