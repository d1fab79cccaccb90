"""The gamma's profile likelihood, maximum and profile interval. The shape is called a, the scale b."""

from itertools import cycle
from typing import Any

import numpy as np
from numpy import log, sqrt
from numpy.random import Generator
from scipy import special
from scipy.special import chdtri, digamma, gammaln, ndtri, polygamma

import reference
from wilks.grader.execution.inside.variants import root
from wilks.grader.exercise import DIGITS, Exercise, Formula, Inputs
from wilks.grader.exercises.draws import integers, near, short, whole
from wilks.grader.judging.answer_key import Array
from wilks.grader.scales import at_least_one, itself

# n, the shape and scale that the fit is to come near, and whether the moment estimate is to be far too large
SAMPLES: list[tuple[Any, ...]] = [
    (5, 0.4, 2), (5, 28, 0.5), (6, 0.8, 9, True), (5, 1.6, 0.125), (8, 13, 1.5), (15, 0.6, 0.125), (40, 3, 4),
    (30, 28, 0.125), (200, 0.36, 0.3), (200, 5, 9.5),
]  # fmt: skip
HARD_SAMPLES = [(8, 240, 0.5), (10, 1900, 0.2)]
SHAPE = "n = len(x); s = log(mean(x)) - mean(log(x)); top = root(lambda a: log(a) - digamma(a) - s)"
WITH_LOGS = "Work with logarithms (gammaln), and leave any search room for large shapes."
DATA = "5 to 200 positive observations; shapes from 0.3 to 30; scales from 0.1 to 10"


def gamma_profile(x: Array, shape: float) -> Any:
    """The profile log-likelihood of the shape in a gamma sample, with no constant dropped."""
    return reference.profile(reference.Gamma(), x, {"shape": shape}, digits=DIGITS)


def gamma_mle(x: Array) -> Any:
    """The maximum-likelihood estimates (shape, scale) from a gamma sample."""
    return reference.fit(reference.Gamma(), x, digits=DIGITS).theta


def gamma_profile_interval(x: Array, level: float) -> Any:
    """The profile likelihood interval (low, high) for the gamma's shape, with its cut-off from χ²(1)."""
    interval = reference.profile_interval(reference.Gamma(), x, "shape", level=level, digits=DIGITS)
    return interval.low, interval.high


def spread(x: Array) -> Any:
    return log(x.mean()) - log(x).mean()


def best_shape(s: float) -> Any:
    return root(lambda a: log(a) - digamma(a) - s)


def mle_shape(x: Array) -> Any:
    return best_shape(spread(x))


def moment_shape(x: Array) -> Any:
    return x.mean() ** 2 / x.var()


def sample(rng: Generator, n: int, shape: float, scale: float, misleading: bool = False) -> Array:
    """Draws until the sample has the features that decide a borderline answer, so that the seed does not."""
    while True:
        x = rng.gamma(shape, size=n)
        fitted = mle_shape(x)
        x *= fitted * near(rng, scale) / x.mean()
        start = moment_shape(x) / fitted
        features = [
            abs(fitted / shape - 1) < 0.05,
            x.min() > 1e-6,  # log(x + 1e-12) is harmless
            start > 2.3 if misleading else start < 1.6,  # Newton's method overshoots from about 2
            abs(start - 1) > 0.04 or shape > 100,  # from very near the top, a search may not move at all
        ]
        if all(features):
            return np.asarray(short(x, 3 if shape < 100 else 5))


def samples(rng: Generator) -> list[Array]:
    tied = np.append(integers(rng, 3, 4, 9), [1.0, 1.0])
    uneven = np.array([0.1, whole(rng, 6, 9), 0.2, whole(rng, 2, 4), 1.0])  # its fitted shape is below 1
    return [tied, uneven, *(sample(rng, *kind) for kind in SAMPLES)]


def hard_samples(rng: Generator) -> list[Array]:
    return [sample(rng, *kind) for kind in HARD_SAMPLES]


def profile_points(rng: Generator) -> Inputs:
    shapes = [near(rng, shape) for shape in (0.335, 30, 7, 0.8, 2.5, 1.4, 30, 18, 0.5, 4.5)]
    yield from zip(samples(rng), [whole(rng, 3, 5), 0.5, *shapes], strict=True)
    yield np.append(integers(rng, 9), 2e-7), 2.5  # small shapes do give such values


def interval_points(rng: Generator) -> Inputs:
    return zip(samples(rng), cycle([0.9, 0.95, 0.99, 0.98, 0.8, round(rng.uniform(0.81, 0.94), 3)]))


def log_likelihood(x: Array, a: float, b: float) -> Any:
    return len(x) * ((a - 1) * log(x).mean() - x.mean() / b - a * log(b) - gammaln(a))


def profile(x: Array, a: float) -> Any:
    return log_likelihood(x, a, x.mean() / a)


def at_scale(scale: Formula) -> Formula:
    return lambda x, a: log_likelihood(x, a, scale(x, a))


def off_by(term: Formula) -> Formula:
    """The profile with `term` added for each observation."""
    return lambda x, a: profile(x, a) + len(x) * term(x, a)


def with_shape(shape: Formula, scale: Formula = lambda x, a: x.mean() / a) -> Formula:
    return lambda x: (a := shape(x), scale(x, a))


def closed_form(s: float) -> Any:
    return (3 - s + sqrt((s - 3) ** 2 + 24 * s)) / (12 * s)


def newton_step(a: float, s: float) -> Any:
    return a - (log(a) - digamma(a) - s) / (1 / a - polygamma(1, a))


def overshoots(x: Array) -> bool:
    return bool(newton_step(moment_shape(x), spread(x)) < 0)


def free_location(x: Array) -> Any:
    from scipy.stats import gamma

    shape, _, scale = gamma.fit(x)
    return shape, scale


def quantile(level: float, df: float = 1) -> Any:
    return chdtri(df, 1 - level)


def cut_at(
    cutoff: Formula = lambda level, n: quantile(level), curve: Formula = profile, centre: Formula = mle_shape
) -> Formula:
    """Where twice the drop of `curve` from its height at `centre` reaches `cutoff`."""

    def interval(x: Array, level: float) -> Any:
        height = curve(x, centre(x)) - cutoff(level, len(x)) / 2
        sides = [(1e-300, mle_shape(x)), (mle_shape(x), 1e12)]
        return np.array([root(lambda a: curve(x, a) - height, *side) for side in sides])

    return interval


ends = cut_at()


def wald(
    information: Formula = lambda a: polygamma(1, a) - 1 / a, around: Formula = lambda a, margin: a + margin
) -> Formula:
    def interval(x: Array, level: float) -> Any:
        a = mle_shape(x)
        return around(a, np.array([-1, 1]) * sqrt(quantile(level) / (len(x) * information(a))))

    return interval


def underflows(x: Array, a: float) -> bool:
    return bool(max(abs(profile(x, a)), abs(a * log(x).sum()), abs(log(x).sum())) > 700)


EXERCISES = [
    Exercise(
        gamma_profile,
        profile_points,
        {
            "takes the second parameter for a rate: it is the scale": [
                at_scale(lambda x, a: a / x.mean()),
            ],
            "does not put in the best scale for this shape, x̄/shape": [
                at_scale(lambda x, a: x.mean() / mle_shape(x)),
                at_scale(lambda x, a: x.var() / x.mean()),
                at_scale(lambda x, a: 1),
                at_scale(lambda x, a: np.exp(log(x).mean()) / a),
            ],
            "takes the log of the mean for the mean of the logs": off_by(lambda x, a: (a - 1) * spread(x)),
            "has shape where shape - 1 belongs, and so drops the constant -Σ log x": off_by(lambda x, a: log(x).mean()),
            "passes the scale where scipy expects the location: write scale=": lambda x, a: log_likelihood(
                x - x.mean() / a, a, 1
            ),
            "returns a term for each observation, not their sum": lambda x, a: [
                log_likelihood(one, a, x.mean() / a) for one in x[:, None]
            ],
            "ignores shape, and returns the overall maximum": lambda x, a: profile(x, mle_shape(x)),
            "subtracts the maximum: the profile log-likelihood itself is asked for": (
                lambda x, a: profile(x, a) - profile(x, mle_shape(x))
            ),
            "takes logarithms to base 10": [
                lambda x, a: profile(x, a) / log(10),
                lambda x, a: (profile(x, a) + len(x) * (gammaln(a) + a)) / log(10) - len(x) * (gammaln(a) + a),
            ],
        },
        hard=lambda rng: zip(hard_samples(rng), [200.0, 2000.0], strict=True),
        advice=WITH_LOGS,
        derivations=[
            "n = len(x); n * ((shape - 1) * mean(log(x)) - gammaln(shape) - shape * log(mean(x) / shape) - shape)",
            "n = len(x); scale = mean(x) / shape; "
            "(shape - 1) * sum(log(x)) - sum(x) / scale - n * shape * log(scale) - n * gammaln(shape)",
        ],
        statement="Definition 1.7 and Exercise 1.4",
        domain=f"{DATA}.",
        scale=at_least_one,
        underflows=underflows,
    ),
    Exercise(
        gamma_mle,
        samples,
        {
            "gives the method-of-moments estimates, not the MLE": [
                with_shape(moment_shape),
                with_shape(lambda x: x.mean() ** 2 / x.var(ddof=1)),
            ],
            "returns the rate, not the scale": with_shape(mle_shape, lambda x, a: a / x.mean()),
            "does not put in the best scale for this shape, x̄/shape": [
                with_shape(mle_shape, lambda x, a: x.var() / x.mean()),
                with_shape(mle_shape, lambda x, a: np.exp(log(x).mean()) / a),
            ],
            "stops at an approximation: the likelihood equation still has to be solved": [
                with_shape(lambda x: closed_form(spread(x))),
                with_shape(lambda x: (1 + sqrt(1 + 4 * spread(x) / 3)) / (4 * spread(x))),
                with_shape(lambda x: 1 / (2 * spread(x))),
                with_shape(lambda x: x.mean() / np.cov(x, log(x), ddof=0)[0, 1]),
                with_shape(lambda x: newton_step(moment_shape(x), spread(x))),
                with_shape(lambda x: newton_step(1 / (2 * spread(x)), spread(x))),
            ],
            "takes logarithms to base 10": with_shape(lambda x: best_shape(spread(x) / log(10))),
            "steps from the moment estimate to a negative shape: search in log shape, or in a bracket": [
                with_shape(lambda x: np.nan if overshoots(x) else mle_shape(x)),
                with_shape(lambda x: moment_shape(x) if overshoots(x) else mle_shape(x)),
            ],
            "fits a location too: scipy's gamma.fit needs floc=0": free_location,
            "returns scipy's three values, with the location between shape and scale": (
                lambda x: (a := mle_shape(x), 0, x.mean() / a)
            ),
        },
        hard=hard_samples,
        advice=WITH_LOGS,
        derivations=[f"{SHAPE}; [top, mean(x) / top]"],
        statement="Exercise 1.4",
        domain=f"{DATA}.",
        entries=("shape", "scale"),
        symbols=None,
        tolerance=1e-3,
        scale=itself,
        underflows=lambda x: underflows(x, mle_shape(x)),
    ),
    Exercise(
        gamma_profile_interval,
        interval_points,
        {
            "leaves out the 2: Λ is twice the log-likelihood ratio": cut_at(lambda level, n: 2 * quantile(level)),
            "halves the cut-off as well as doubling the drop": cut_at(lambda level, n: quantile(level) / 2),
            "uses a fixed cut-off in place of the one for level": [
                cut_at(lambda level, n: 1.96),
                cut_at(lambda level, n: 4),
                cut_at(lambda level, n: 1),
            ],
            "ignores level, and always gives the 95% interval": cut_at(lambda level, n: quantile(0.95)),
            "has the wrong degrees of freedom: only the shape is fixed, so there is 1": [
                cut_at(lambda level, n: quantile(level, 2)),
                cut_at(lambda level, n: quantile(level, n - 1)),
                cut_at(lambda level, n: quantile(level, n - 2)),
                cut_at(lambda level, n: quantile(level, n)),
            ],
            "takes the wrong quantile: the cut-off is the χ²(1) quantile at level": [
                cut_at(lambda level, n: quantile(1 - level)),
                cut_at(lambda level, n: quantile((1 + level) / 2)),
                cut_at(lambda level, n: ndtri((1 + level) / 2)),
                cut_at(lambda level, n: 2 * ndtri((1 + level) / 2)),
                cut_at(lambda level, n: ndtri(level) ** 2),
                cut_at(lambda level, n: ndtri(level)),
                cut_at(lambda level, n: special.fdtri(1, n - 1, level)),
                cut_at(lambda level, n: quantile(level / 2)),
                cut_at(lambda level, n: quantile((1 - level) / 2)),
                cut_at(lambda level, n: quantile(level) ** 2),
                cut_at(lambda level, n: special.chdtr(1, level)),
                cut_at(lambda level, n: level),
            ],
            "takes logarithms to base 10": cut_at(lambda level, n: quantile(level) * log(10)),
            "leaves the factor n out of the log-likelihood": cut_at(lambda level, n: n * quantile(level)),
            "holds the scale at its MLE, where the profile fits it anew for each shape": cut_at(
                curve=at_scale(lambda x, a: x.mean() / mle_shape(x))
            ),
            "measures the drop from the moment estimate, not from the MLE": cut_at(centre=moment_shape),
            "returns extra values beside the right answer": lambda x, level: np.insert(ends(x, level), 1, mle_shape(x)),
            "gives the interval for the scale, not for the shape": lambda x, level: x.mean() / ends(x, level)[::-1],
            "finds only one end: the interval is not symmetric about the MLE": [
                lambda x, level: (low := ends(x, level)[0], 2 * mle_shape(x) - low),
                lambda x, level: (2 * mle_shape(x) - (high := ends(x, level)[1]), high),
                lambda x, level: (mle_shape(x), ends(x, level)[1]),
                lambda x, level: (ends(x, level)[0], mle_shape(x)),
            ],
            "gives Wald's interval, not the profile likelihood's": [
                wald(),
                wald(around=lambda a, margin: a * np.exp(margin / a)),
                wald(around=lambda a, margin: np.maximum(a + margin, 0)),
            ],
        },
        hard=lambda rng: [(x, 0.95) for x in hard_samples(rng)],
        advice=WITH_LOGS,
        derivations=[
            f"{SHAPE}; lp = lambda a: n * (a * (log(a) - 1 - s) - gammaln(a)); "
            "cutoff = chi2_quantile(level, 1); excess = lambda a: 2 * (lp(top) - lp(a)) - cutoff; "
            "[root(excess, high=top), root(excess, low=top)]"
        ],
        statement="Theorem 1.8 and Exercise 1.4",
        domain=f"{DATA}; level from 0.8 to 0.99; the ends lie between 0.05 and 120.",
        entries=("low", "high"),
        symbols=None,
        tolerance=1e-3,
        scale=itself,
        underflows=lambda x, level: underflows(x, mle_shape(x)),
    ),
]
