"""Models as a user writes them: plain classes with no base class."""

from math import inf
from types import SimpleNamespace
from typing import ClassVar

import numpy as np


def without(model, *pieces):
    """The model of a user who has not written those pieces."""
    kept = {name: getattr(model, name) for name in dir(model) if not name.startswith("_") and name not in pieces}
    return type(type(model).__name__, (), kept)()


def independent(log_density, support=(-inf, inf), *, discrete=False, **parameters):
    return SimpleNamespace(log_density=log_density, support=support, discrete=discrete, parameters=parameters)


def whole_sample(log_likelihood, columns, **parameters):
    return SimpleNamespace(log_likelihood=log_likelihood, columns=columns, parameters=parameters)


class Gauss:
    """The built-in normal, to compare with."""

    parameters: ClassVar = {"mu": (-inf, inf), "sigma": (0, inf)}
    support = (-inf, inf)

    def log_density(self, xp, x, mu, sigma):
        return -(((x - mu) / sigma) ** 2) / 2 - xp.log(sigma) - xp.log(2 * xp.pi) / 2


class Binomial:
    """The successes in that many trials, counted from `low`."""

    parameters: ClassVar = {"p": (0, 1)}
    discrete = True

    def __init__(self, low, trials):
        self.low, self.trials, self.support = low, trials, (low, low + trials)

    def log_density(self, xp, x, p):
        k, n = x - self.low, self.trials
        return xp.lgamma(n + 1) - xp.lgamma(k + 1) - xp.lgamma(n - k + 1) + k * xp.log(p) + (n - k) * xp.log1p(-p)


class InverseGaussian:
    parameters: ClassVar = {"mu": (0, inf), "lam": (0, inf)}
    support = (0, inf)

    def log_density(self, xp, x, mu, lam):
        return xp.log(lam / (2 * xp.pi * x**3)) / 2 - lam * (x - mu) ** 2 / (2 * mu**2 * x)

    def sample(self, rng, size, mu, lam):
        return mu * rng.wald(1, lam / mu, size)  # numpy 2.1 draws negative values at a huge mean


class NegativeBinomial:
    parameters: ClassVar = {"r": (0, inf), "p": (0, 1)}
    support = (0, inf)
    discrete = True

    def log_density(self, xp, x, r, p):
        return xp.lgamma(x + r) - xp.lgamma(r) - xp.lgamma(x + 1) + r * xp.log(p) + x * xp.log1p(-p)

    def sample(self, rng, size, r, p):
        return rng.negative_binomial(r, p, size)


class StudentT:
    parameters: ClassVar = {"df": (0, inf), "loc": (-inf, inf), "scale": (0, inf)}
    support = (-inf, inf)

    def log_density(self, xp, x, df, loc, scale):
        z = (x - loc) / scale
        constant = xp.lgamma((df + 1) / 2) - xp.lgamma(df / 2) - xp.log(xp.pi * df) / 2
        return constant - xp.log(scale) - (df + 1) / 2 * xp.log1p(z * z / df)

    def sample(self, rng, size, df, loc, scale):
        return loc + scale * rng.standard_t(df, size)


class Exponential:
    """With every optional piece."""

    parameters: ClassVar = {"rate": (0, inf)}
    support = (0, inf)
    start = (1,)

    def log_density(self, xp, x, rate):
        return xp.log(rate) - rate * x

    def information(self, xp, rate):
        return [[1 / rate**2]]

    def mle(self, xp, x):
        return [xp.count(x) / xp.sum(x)]

    def sample(self, rng, size, rate):
        return rng.exponential(1 / np.asarray(rate), size)
