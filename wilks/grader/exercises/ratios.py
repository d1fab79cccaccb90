"""The profile likelihood ratios of a normal mean and of a difference of two."""

from typing import Any

import numpy as np
from numpy import log, sqrt
from numpy.random import Generator
from scipy.special import chdtrc

import reference
from wilks.grader.exercise import DIGITS, Exercise, Formula, Inputs, recast
from wilks.grader.exercises.draws import CENTRE, SHIFTS, integers, near, sample, whole
from wilks.grader.judging.answer_key import Array
from wilks.grader.scales import at_least_one

# n, mean, standard deviation, and the null value's distance in standard deviations
SAMPLES = [
    (3, 20, 0.115, 10), (4, -20, 10, -0.3), (3, -0.6, 0.4, -2), (5, 7, 2, 0.05), (12, -4, 0.115, 0.4),
    (25, 11, 3, -10), (40, -15, 1.3, 0.1), (120, 2, 0.2, -0.01), (200, 20, 10, 10), (200, -9, 10, -0.2),
]  # fmt: skip
SIZES = "m = len(x); n = len(y); N = m + n; SS = lambda z: len(z) * var(z); SSW = SS(x) + SS(y)"
DATA = "3 to 200 observations; means from -20 to 20; standard deviations from 0.1 to 10"


def normal_profile_lr(x: Array, mu0: float) -> Any:
    """Λ, twice the log-likelihood ratio, for mean = mu0 in a normal sample of unknown variance."""
    return reference.t_test(x, mu0, digits=DIGITS).lr


def two_sample_lr(x: Array, y: Array, psi0: float) -> Any:
    """Λ for mean of x - mean of y = psi0, in two normal samples with one unknown variance."""
    return reference.two_sample_t_test(x, y, psi0, digits=DIGITS).lr


def one_sample(rng: Generator) -> Inputs:
    yield integers(rng, 3, 3, 9), whole(rng, 1, 2)
    yield -integers(rng, 4), 0.0
    yield integers(rng, 3, 1, 5), whole(rng, 6, 8)
    yield np.array([0.0, 3, 3, -whole(rng, 1, 3)]), -2.0  # a zero and a tie
    for n, mean, sd, distance in SAMPLES:
        x = sample(rng, n, mean, sd)
        yield x, round(x.mean() + near(rng, distance) * x.std(), 3)


def hard_one_sample(rng: Generator) -> Inputs:
    return [(sample(rng, 6, 0, 1) + shift, shift + 1.5) for shift in SHIFTS]


def two_samples(rng: Generator) -> Inputs:
    yield integers(rng, 3, 6, 9), integers(rng, 4, 0, 4), 1.0
    yield integers(rng, 4, -5, 0), integers(rng, 3, 3, 9), -2.0
    yield integers(rng, 3, 1, 4), integers(rng, 3, 5, 9), 0.0
    yield np.array([0.0, 3, 3, -whole(rng, 1, 3)]), integers(rng, 3), 3.0
    for (m, mean, sd, distance), n in zip(SAMPLES, [4, 3, 5, 3, 30, 4, 45, 7, 170, 200], strict=True):
        x, y = (sample(rng, m, mean, sd), sample(rng, n, mean * rng.uniform(0.3, 1), np.clip(sd * 0.7, 0.16, 8)))
        yield x, y, round(x.mean() - y.mean() + near(rng, distance) * min(x.std(), y.std()), 3)


def hard_two_samples(rng: Generator) -> Inputs:
    return [(sample(rng, 5, 2, 1) + shift, sample(rng, 7, 0, 1) + shift, -0.5) for shift in SHIFTS]


def ratio(n: int, df: int, t: float) -> Any:
    """Λ, from a t statistic on `df` degrees of freedom and n observations in all."""
    return n * log(1 + t**2 / df)


RATIO_MISTAKES: dict[str, list[Formula]] = {
    "leaves out the 2: Λ is twice the log-likelihood ratio": [lambda n, df, t: ratio(n, df, t) / 2],
    "returns t or t², which only approximates Λ": [lambda n, df, t: t**2, lambda n, df, t: t, lambda n, df, t: abs(t)],
    "does not estimate the variance afresh under each hypothesis": [
        lambda n, df, t: n * t**2 / df,
        lambda n, df, t: n * t**2 / (df + t**2),
    ],
    "returns the likelihood ratio, not twice its logarithm": [
        lambda n, df, t: (1 + t**2 / df) ** (-n / 2),
        lambda n, df, t: (1 + t**2 / df) ** (n / 2),
        lambda n, df, t: 1 + t**2 / df,
    ],
    "takes logarithms to base 10": [lambda n, df, t: ratio(n, df, t) / log(10)],
    "returns the p-value, not the statistic": [lambda n, df, t: chdtrc(1, ratio(n, df, t))],
}


def in_moments(formula: Formula) -> Formula:
    """A formula in n, d = x̄ - mu0, the MLE v of the variance, and t."""

    def mistake(x: Array, mu0: float) -> Any:
        n, d = len(x), x.mean() - mu0
        return formula(n, d, x.var(), d / sqrt(x.var() / (n - 1)))

    return mistake


def as_one_sample(formula: Formula) -> Formula:
    return in_moments(lambda n, d, v, t: formula(n, n - 1, t))


def pooled(x: Array, y: Array) -> Any:
    return (len(x) * x.var() + len(y) * y.var()) / (len(x) + len(y) - 2)


def from_t(
    formula: Formula = lambda N, t: ratio(N, N - 2, t),
    difference: Formula = lambda d, psi0: d - psi0,
    variance: Formula = pooled,
    leverage: Formula = lambda m, n: 1 / m + 1 / n,
) -> Formula:
    """The two-sample Λ by way of t. A mistake replaces one of the four steps."""

    def mistake(x: Array, y: Array, psi0: float) -> Any:
        t = difference(x.mean() - y.mean(), psi0) / sqrt(variance(x, y) * leverage(len(x), len(y)))
        return formula(len(x) + len(y), t)

    return mistake


def as_two_samples(formula: Formula) -> Formula:
    return from_t(lambda N, t: formula(N, N - 2, t))


def weighted(weight: int, ddof: int) -> Formula:
    """Pools variances that divide by n - `ddof`, with weights n - `weight`."""
    return lambda x, y: sum((len(z) - weight) * z.var(ddof=ddof) for z in (x, y)) / (len(x) + len(y) - 2)


def null_means(means: Formula) -> Formula:
    def mistake(x: Array, y: Array, psi0: float) -> Any:
        first, second = means(x, y, psi0)
        null, free = np.r_[x - first, y - second], np.r_[x - x.mean(), y - y.mean()]
        return len(null) * log(null @ null / (free @ free))

    return mistake


def underflows(*groups: Array, null_distance: float) -> bool:
    """Whether the likelihood at the null, or its ratio to the largest, is below float64's range."""
    squares = np.concatenate([(group - group.mean()) ** 2 for group in groups])
    return bool(len(squares) / 2 * (log(2 * np.pi * (squares.mean() + null_distance**2)) + 1) > 700)


EXERCISES = [
    Exercise(
        normal_profile_lr,
        one_sample,
        {
            **recast(RATIO_MISTAKES, as_one_sample),
            "mixes up n and n - 1: the MLE of the variance divides by n, the s² in t by n - 1": [
                in_moments(lambda n, d, v, t: n * log(1 + t**2 / n)),
                in_moments(lambda n, d, v, t: n * log(1 + t**2 * n / (n - 1) ** 2)),
                in_moments(lambda n, d, v, t: n * log((1 + d**2 / v) * (n - 1) / n)),
                in_moments(lambda n, d, v, t: n * log((1 + d**2 / v) * (n - 1) / n) + 1),
                in_moments(lambda n, d, v, t: n * log((1 + d**2 / v) * n / (n - 1))),
                in_moments(lambda n, d, v, t: n * log((1 + d**2 / v) * n / (n - 1)) - 1),
            ],
            "takes the variance to be 1: it is to be estimated under each hypothesis": in_moments(
                lambda n, d, v, t: n * d**2
            ),
            "uses the variance where a standard deviation belongs": [
                in_moments(lambda n, d, v, t: n * (2 * log(1 + d**2 / v) + 1 / (v + d**2) - 1 / v)),
            ],
        },
        hard=hard_one_sample,
        advice=CENTRE,
        derivations=[
            "n = len(x); n * log(1 + (mean(x) - mu0) ** 2 / var(x))",
            "n = len(x); n * log(mean((x - mu0) ** 2) / var(x))",
            "n = len(x); s = sqrt(sum((x - mean(x)) ** 2) / (n - 1)); t = (mean(x) - mu0) / (s / sqrt(n)); "
            "n * log(1 + t**2 / (n - 1))",
            "n = len(x); v0 = mean((x - mu0) ** 2); v1 = mean((x - mean(x)) ** 2); "
            "l0 = -n / 2 * log(v0) - sum((x - mu0) ** 2) / (2 * v0); "
            "l1 = -n / 2 * log(v1) - sum((x - mean(x)) ** 2) / (2 * v1); 2 * (l1 - l0)",
        ],
        statement="Example 1.9",
        domain=f"{DATA}; mu0 within 10 standard deviations.",
        scale=at_least_one,
        underflows=lambda x, mu0: underflows(x, null_distance=x.mean() - mu0),
    ),
    Exercise(
        two_sample_lr,
        two_samples,
        {
            **recast(RATIO_MISTAKES, as_two_samples),
            "mixes up m + n and the m + n - 2 degrees of freedom": [
                from_t(lambda N, t: N * log(1 + t**2 / N)),
                from_t(lambda N, t: N * log(1 + t**2 * N / (N - 2) ** 2)),
                from_t(lambda N, t: (N - 2) * log(1 + t**2 / (N - 2))),
                from_t(lambda N, t: N * log((N - 2 + t**2) / N)),
                from_t(lambda N, t: N * log((N - 2 + t**2) / (N - 1))),
            ],
            "has the difference the wrong way round: it is the mean of x minus the mean of y": [
                from_t(difference=lambda d, psi0: d + psi0)
            ],
            "gives each group a variance of its own": [
                lambda x, y, psi0: sum(len(z) * log(np.r_[x - psi0, y].var() / z.var()) for z in (x, y)),
                lambda x, y, psi0: sum(
                    len(z) * log(((z - np.r_[x - psi0, y].mean()) ** 2).mean() / z.var()) for z in (x - psi0, y)
                ),
            ],
            "has the wrong means under the null: shift x by psi0 before taking the common mean": [
                null_means(lambda x, y, psi0: np.r_[x, y].mean() + np.array([psi0, 0])),
                null_means(lambda x, y, psi0: np.r_[x, y].mean() + np.array([psi0, -psi0]) / 2),
                null_means(lambda x, y, psi0: y.mean() + np.array([psi0, 0])),
                null_means(lambda x, y, psi0: x.mean() - np.array([0, psi0])),
                null_means(lambda x, y, psi0: np.r_[x - psi0, y].mean() + np.zeros(2)),
            ],
            "uses Welch's t, though the variance is common": [
                from_t(variance=lambda x, y: x.var(ddof=1) / len(x) + y.var(ddof=1) / len(y), leverage=lambda m, n: 1),
            ],
            "mixes up n and n - 1 in pooling the variances": [
                from_t(variance=weighted(1, ddof=0)),
                from_t(variance=weighted(0, ddof=1)),
            ],
            "treats the two groups as equal in size": [
                from_t(variance=lambda x, y: (x.var(ddof=1) + y.var(ddof=1)) / 2),
                from_t(lambda N, t: N * log(1 + t**2 / N), variance=lambda x, y: (x.var() + y.var()) / 2),
                from_t(leverage=lambda m, n: 4 / (m + n)),
                from_t(leverage=lambda m, n: 2 / m),
                lambda x, y, psi0: len(z := np.r_[x - psi0, y]) * log(2 * z.var() / (x.var() + y.var())),
            ],
            "pools the variance about the grand mean, not about each group's own": [
                from_t(variance=lambda x, y: np.r_[x, y].var(ddof=1)),
                from_t(variance=lambda x, y: np.r_[x, y].var(ddof=2)),
            ],
        },
        hard=hard_two_samples,
        advice=CENTRE,
        derivations=[
            f"{SIZES}; s2 = SSW / (N - 2); "
            "t = (mean(x) - mean(y) - psi0) / sqrt(s2 * (1 / m + 1 / n)); N * log(1 + t**2 / (N - 2))",
            f"{SIZES}; between = m * n / N * (mean(x) - mean(y) - psi0) ** 2; N * log((SSW + between) / SSW)",
            f"{SIZES}; mu2 = (m * (mean(x) - psi0) + n * mean(y)) / N; mu1 = mu2 + psi0; "
            "v0 = (sum((x - mu1) ** 2) + sum((y - mu2) ** 2)) / N; v1 = SSW / N; "
            "N * log(v0 / v1)",
            "m = len(x); n = len(y); N = m + n; v1 = (m * var(x) + n * var(y)) / N; "
            "v0 = v1 + m * n * (mean(x) - mean(y) - psi0) ** 2 / N**2; N * log(v0 / v1)",
        ],
        statement="Exercise 1.5",
        domain=f"{DATA}; groups of unequal size; psi0 within 10 standard deviations.",
        scale=at_least_one,
        underflows=lambda x, y, psi0: underflows(x, y, null_distance=(x.mean() - y.mean() - psi0) / 2),
    ),
]
