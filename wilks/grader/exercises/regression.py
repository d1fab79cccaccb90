"""The regression line's estimates and their covariance."""

from typing import Any

import numpy as np
from numpy.random import Generator

import reference
from wilks.grader.exercise import DIGITS, Exercise, Formula, Inputs
from wilks.grader.exercises.draws import CENTRE, SHIFTS, integers, near, sample, standardised, whole
from wilks.grader.judging.answer_key import Array
from wilks.grader.scales import itself

# n, the mean and standard deviation of x, those of y, and their correlation
SAMPLES = [
    (3, 20, 0.115, -3, 2, 0.7), (4, -20, 10, 20, 0.115, -0.9), (4, 0.5, 0.115, 1, 0.115, 0.4),
    (6, -2, 1, -20, 10, 0.99), (15, 6, 3, 9, 5, -0.05), (40, -11, 0.4, 4, 1, -0.6), (200, 3, 10, -7, 10, 0.2),
]  # fmt: skip
DATA = "3 to 200 observations; means from -20 to 20, not 0; standard deviations from 0.1 to 10"


def regression_mle(x: Array, y: Array) -> Any:
    """The maximum-likelihood estimates (alpha, beta, sigma²) in y = alpha + beta x + normal error."""
    line = reference.regression(x, y, digits=DIGITS)
    return line.intercept, line.slope, line.sigma2_mle


def regression_covariance(x: Array, sigma2: float) -> Any:
    """The 2×2 covariance of the estimates (alpha, beta), when the errors have variance sigma2."""
    return reference.regression_covariance(x, sigma2, digits=DIGITS)


def errors_and_variance(value: Array, x: Array, y: Array) -> Any:
    line = reference.regression(x, y, digits=DIGITS)
    return np.maximum(abs(value), [float(line.intercept_stderr), float(line.slope_stderr), 0])


def response(rng: Generator, x: Array, mean: float, sd: float, correlation: float) -> Array:
    along, noise = standardised(x), rng.normal(size=len(x))
    across = standardised(noise - along * (noise @ along) / (along @ along))
    y: Array = near(rng, mean) + near(rng, sd) * (correlation * along + (1 - correlation**2) ** 0.5 * across)
    return y.round(3)


def scatters(rng: Generator) -> Inputs:
    yield np.array([0.0, 1, 3]), np.array([1, whole(rng, 4, 6), whole(rng, 7, 9)])
    yield np.array([-1.0, -4, -2]), np.array([0, whole(rng, 4, 6), whole(rng, 7, 9)])
    yield np.array([2.0, 2, 1, 5]), integers(rng, 4, -3, 6)  # a tie
    for n, mean, sd, *of_y in SAMPLES:
        x = sample(rng, n, mean, sd)
        yield x, response(rng, x, *of_y)


def hard_scatters(rng: Generator) -> Inputs:
    for shift in SHIFTS:
        x = sample(rng, 8, 0, 1)
        y = response(rng, x, 0, 1, 0.6)
        yield from [(x + shift, y), (x, y + shift)]


def designs(rng: Generator) -> Inputs:
    variances = [2.0, 3.0, 0.5, *(near(rng, v) for v in (0.0115, 100, 4, 0.3, 100, 1.5, 0.0115))]
    return [(x, sigma2) for (x, _), sigma2 in zip(scatters(rng), variances, strict=True)]


def sxx(x: Array) -> Any:
    return len(x) * x.var()


def sxy(x: Array, y: Array) -> Any:
    return (x - x.mean()) @ y


def fitted(
    slope: Formula = lambda x, y: sxy(x, y) / sxx(x),
    intercept: Formula = lambda x, y, b: y.mean() - b * x.mean(),
    variance: Formula = lambda x, y, a, b: ((y - a - b * x) ** 2).mean(),
) -> Formula:
    """The estimates in three steps, of which a mistake replaces one."""
    return lambda x, y: (a := intercept(x, y, b := slope(x, y)), b, variance(x, y, a, b))


def least_variance(x: Array, y: Array, *line: float) -> Any:
    return fitted()(x, y)[2]


def either_variance(**step: Formula) -> list[Formula]:
    """A wrong line spoils the variance or not, by how the student finds that."""
    return [fitted(**step), fitted(**step, variance=least_variance)]


def covariance(squares: Formula = sxx, cross: Formula = lambda mean: -mean) -> Formula:
    """A mistake replaces Σ(x - x̄)², or the factor -x̄ off the diagonal."""

    def matrix(x: Array, v: float) -> Any:
        mean, of_slope = x.mean(), v / squares(x)
        return [[v / len(x) + mean**2 * of_slope, cross(mean) * of_slope], [cross(mean) * of_slope, of_slope]]

    return matrix


def gram(x: Array) -> Array:
    return np.array([[len(x), x.sum()], [x.sum(), x @ x]])


EXERCISES = [
    Exercise(
        regression_mle,
        scatters,
        {
            "divides by n - 2, not n: that is the unbiased estimator, the MLE divides by n": fitted(
                variance=lambda x, y, a, b: (y - a - b * x).var(ddof=2)
            ),
            "divides by n - 1, not n: the MLE of the variance divides by n": fitted(
                variance=lambda x, y, a, b: (y - a - b * x).var(ddof=1)
            ),
            "returns the residual sum of squares without dividing by n": fitted(
                variance=lambda x, y, a, b: sxx(y - a - b * x)
            ),
            "returns the standard deviation, not the variance": [
                fitted(variance=lambda x, y, a, b: (y - a - b * x).std())
            ],
            "returns a standard error where the variance σ̂² belongs": [
                fitted(variance=lambda x, y, a, b: (y - a - b * x).std(ddof=2)),
                fitted(variance=lambda x, y, a, b: (y - a - b * x).std(ddof=2) / sxx(x) ** 0.5),
            ],
            "returns the variance of the slope, not that of the errors": fitted(
                variance=lambda x, y, a, b: (y - a - b * x).var(ddof=2) / sxx(x)
            ),
            "does not take the variance from the squared residuals y - α - βx": [
                fitted(variance=lambda x, y, a, b: y.var()),
                fitted(variance=lambda x, y, a, b: (b * x).var()),
                fitted(variance=lambda x, y, a, b: y.var() * (1 - np.corrcoef(x, y)[0, 1])),
                fitted(variance=lambda x, y, a, b: np.corrcoef(x, y)[0, 1] ** 2),
            ],
            "mixes up n and n - 1 in the slope: np.cov divides by n - 1, np.var by n": [
                *either_variance(slope=lambda x, y: np.cov(x, y)[0, 1] / x.var()),
                *either_variance(slope=lambda x, y: sxy(x, y) / len(x) / x.var(ddof=1)),
            ],
            "has the wrong denominator in the slope: it is Σ(x - x̄)²": [
                *either_variance(slope=lambda x, y: sxy(x, y) / sxx(y)),
                *either_variance(slope=lambda x, y: sxy(x, y) / (x @ x)),
                *either_variance(slope=lambda x, y: np.corrcoef(x, y)[0, 1]),
                *either_variance(slope=lambda x, y: sxy(x, y) / len(x) / x.std()),
                *either_variance(slope=lambda x, y: np.cov(x, y)[0, 1] / x.std(ddof=1)),
            ],
            "does not centre the data, as for a line through the origin": [
                fitted(slope=lambda x, y: x @ y / (x @ x)),
                fitted(slope=lambda x, y: x @ y / sxx(x)),
                fitted(slope=lambda x, y: x @ y / (x @ x), intercept=lambda x, y, b: 0),
                fitted(slope=lambda x, y: (x @ y - x.mean() * y.mean()) / (x @ x - x.mean() ** 2)),
            ],
            "uses the centred model, whose intercept is α + βx̄": either_variance(intercept=lambda x, y, b: y.mean()),
            "regresses x on y": [
                lambda x, y: fitted()(y, x),
                fitted(lambda x, y: np.polyfit(y, x, 1)[0], lambda x, y, b: np.polyfit(y, x, 1)[1]),
            ],
            "swaps intercept and slope: np.polyfit and linregress give the slope first": [
                lambda x, y: (*np.polyfit(x, y, 1), least_variance(x, y)),
                fitted(lambda x, y: np.polyfit(x, y, 1)[1], lambda x, y, b: np.polyfit(x, y, 1)[0]),
            ],
            "leaves out the variance": lambda x, y: fitted()(x, y)[:2],
        },
        hard=hard_scatters,
        advice=CENTRE,
        derivations=[
            "n = len(x); Sxy = sum((x - mean(x)) * (y - mean(y))); Sxx = sum((x - mean(x)) ** 2); "
            "beta = Sxy / Sxx; alpha = mean(y) - beta * mean(x); residuals = y - alpha - beta * x; "
            "[alpha, beta, sum(residuals**2) / n]",
            "n = len(x); beta = (sum(x * y) - n * mean(x) * mean(y)) / (sum(x**2) - n * mean(x) ** 2); "
            "alpha = mean(y) - beta * mean(x); [alpha, beta, mean((y - (alpha + beta * x)) ** 2)]",
            "n = len(x); beta = mean((x - mean(x)) * (y - mean(y))) / var(x); "
            "[mean(y) - beta * mean(x), beta, var(y) - beta**2 * var(x)]",
        ],
        statement="Regression, section 2",
        domain=f"{DATA}.",
        entries=("α", "β", "σ²"),
        scale=errors_and_variance,
    ),
    Exercise(
        regression_covariance,
        designs,
        {
            "treats the two estimators as independent, which holds only if x̄ = 0": covariance(cross=lambda mean: 0),
            "uses the centred model, whose intercept is α + βx̄": lambda x, v: np.diag([v / len(x), v / sxx(x)]),
            "uses Σx² where Σ(x - x̄)² belongs": [
                covariance(lambda x: x @ x),
                covariance(lambda x: x @ x - x.mean() ** 2),
            ],
            "uses the variance of x where the sum Σ(x - x̄)² belongs": [
                covariance(lambda x: x.var()),
                covariance(lambda x: x.var(ddof=1)),
            ],
            "takes sigma2 for the standard deviation: it is the variance": lambda x, v: covariance()(x, v**2),
            "returns standard errors, not the covariance": lambda x, v: np.diag(covariance()(x, v)) ** 0.5,
            "does not invert X'X": [lambda x, v: v * gram(x), lambda x, v: gram(x) / v],
            "takes the reciprocal of each entry, which is not the inverse of a matrix": lambda x, v: v / gram(x),
            "leaves the column of ones out of the design": lambda x, v: v / (x @ x),
        },
        hard=lambda rng: [(sample(rng, 8, 0, 1) + shift, 2.0) for shift in SHIFTS],
        advice=CENTRE,
        derivations=[
            "n = len(x); xbar = mean(x); Sxx = sum((x - mean(x)) ** 2); "
            "var_alpha = sigma2 * (1 / n + xbar**2 / Sxx); cov = -sigma2 * xbar / Sxx; "
            "[[var_alpha, cov], [cov, sigma2 / Sxx]]",
            "n = len(x); determinant = n * sum(x**2) - sum(x) ** 2; "
            "sigma2 / determinant * array([[sum(x**2), -sum(x)], [-sum(x), n]])",
        ],
        statement="Regression, section 3",
        domain=f"{DATA}; sigma2 from 0.01 to 100.",
        scale=itself,
    ),
]
