"""For each model: samples of every kind, and parameter points from the estimate itself to far from it."""

import warnings
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

import fast
import reference
from tests.agreement.strategies import OTHER_TYPES, POSITIVE, REAL, generators


def _two_humps(rng, n):
    first = np.arange(n) < rng.uniform(0.35, 0.65) * n
    apart = rng.choice([rng.uniform(3, 8), 10 ** rng.uniform(1, 8)], p=[0.7, 0.3])
    return rng.permutation(np.where(first, rng.normal(0, 1, n), rng.normal(apart, rng.uniform(0.3, 1.5), n)))


def _weibull(rng, n):
    return np.maximum(rng.weibull(10 ** rng.uniform(-2, rng.choice([2, 12])), n), 1e-300)


_ANY = REAL | OTHER_TYPES | {"heavy tails": lambda rng, n: rng.standard_cauchy(n)}
_ANY["far outlier"] = lambda rng, n: np.append(rng.normal(size=n - 1), 10 ** rng.uniform(12, 100))
_ANY["two clusters"] = lambda rng, n: (
    (np.arange(n) % 2) + rng.normal(size=n) * np.resize(10 ** rng.uniform(-5, 0, 2), n)
)
_POSITIVE = POSITIVE | {
    "weibull": _weibull,
    "time stamps": lambda rng, n: 1.7e12 + rng.integers(0, 10**6, n),
    "float32": lambda rng, n: rng.gamma(1e4, 1, n).astype(np.float32),
    "uint8": lambda rng, n: rng.integers(1, 256, n, np.uint8),
    "nanoseconds": OTHER_TYPES["nanoseconds"],
    "outlier": lambda rng, n: np.abs(REAL["outlier"](rng, n)),
    "ties": lambda rng, n: np.abs(REAL["ties"](rng, n)) + 0.1,
}
_CELLS = {
    "ordinary": lambda rng, n: rng.permutation(np.arange(n) % 4 + 1),
    "uneven": lambda rng, n: rng.choice([1, 2, 3, 4], n, p=rng.dirichlet([1] * 4)).astype(np.int8),
    "one cell has nearly all": lambda rng, n: np.append(np.full(n - 3, rng.integers(1, 5)), [1, 2, 4]),
    "constant": lambda rng, n: np.full(n, float(rng.integers(1, 5))),
}
_HUMPS = {
    "ordinary": _two_humps,
    "far from zero": lambda rng, n: _two_humps(rng, n) + 10 ** rng.uniform(2, 13),
    "any scale": lambda rng, n: _two_humps(rng, n) * 10 ** rng.uniform(-200, 200),
    "float32": lambda rng, n: _two_humps(rng, n).astype(np.float32),
    "nanoseconds": lambda rng, n: 17 * 10**17 + (_two_humps(rng, n) * 1e5).astype(np.int64),
    "constant": REAL["constant"],
}


class Family(NamedTuple):
    name: str
    kinds: dict
    digits: int
    sizes: tuple = (2, 12)
    arguments: tuple = ()

    @property
    def fast(self):
        return getattr(fast, self.name)(*self.arguments)

    @property
    def reference(self):
        return getattr(reference, self.name)(*self.arguments)

    @property
    def names(self):
        return list(self.fast.parameters)

    def __str__(self):
        return self.name


MIXTURE = Family("NormalMixture", _HUMPS, 10, (14, 20))
CAUCHY = Family("Cauchy", _ANY, 10)
FAMILIES = [
    Family("Normal", _ANY, 12),
    Family("NormalVariance", _ANY, 12),
    Family("Gamma", _POSITIVE, 12),
    Family("GammaMean", _POSITIVE, 12),
    Family("Weibull", _POSITIVE, 10),
    Family("Logistic", _ANY, 10),
    CAUCHY,
    Family("Categorical", _CELLS, 12, (4, 30), (4,)),
    MIXTURE,
]


class Problem(NamedTuple):
    x: np.ndarray
    theta: np.ndarray
    fixed: dict


def point_for(family, x, rng):
    """The estimate moved by nothing, a hair, a few standard errors or thousands of them."""
    with warnings.catch_warnings(action="ignore"):
        fit = fast.fit(family.fast, x)
        stderr = fit.stderr
    if family.name == "Categorical":
        return rng.dirichlet([rng.choice([0.3, 5])] * 4)[:3] if fit.status or rng.random() < 0.8 else fit.theta
    distance = rng.choice([0, 1e-6, 1, 1, 2] + [1e3] * (family is not MIXTURE))
    theta, reach = [], rng.choice([5, 25])
    for name, value, error in zip(family.names, fit.theta, stderr, strict=True):
        low, high = family.fast.parameters[name]
        if not (low + 1e-300 < value < high and error < 1e300):  # no fit, or a variance beyond float64
            size = 1 if name in ("weight", "shape") else np.clip(abs(float(x[0])), 1e-250, 1e250)
            value = error = size * rng.uniform(0.3, 0.9)
        step = distance * rng.normal()
        if low == 0:
            value = min(value * np.exp(np.clip(step * (error / value), -reach, reach)), 0.95 * high)
        theta.append(value if low == 0 else value + step * error)
    if family is MIXTURE:
        theta[1:3] = sorted(theta[1:3])
    return np.array(theta)


def subset_of(family, rng):
    names = family.names
    return [str(name) for name in rng.choice(names, rng.choice([1, 1, 1, 2, len(names)]), replace=False)]


def problem(family, rng, kind):
    least, most = family.sizes
    x = family.kinds[kind](rng, rng.integers(least, most * rng.choice([1, 1, 1, 1, 4])))
    theta = point_for(family, x, rng)
    return Problem(x, theta, {name: theta[family.names.index(name)] for name in subset_of(family, rng)})


def problems(family):
    return st.builds(problem, st.just(family), generators(), st.sampled_from(list(family.kinds)))


def levels():
    return st.sampled_from([0.95, 0.95, 0.5, 0.999, 1e-6, 1 - 1e-9])
