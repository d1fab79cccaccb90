"""Models that both packages know only by their formulas: the plainer families, regressions, and users' classes."""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

REAL, POSITIVE = (-inf, inf), (0, inf)


class Gumbel:
    parameters, support = {"loc": REAL, "scale": POSITIVE}, REAL

    def log_density(self, xp, x, loc, scale):
        z = (x - loc) / scale
        return -z - xp.exp(-z) - xp.log(scale)


class InflatedPoisson:
    parameters, support, discrete, latent = {"w": (0, 1), "rate": POSITIVE}, POSITIVE, True, (0, 1)

    def log_joint(self, xp, x, z, w, rate):
        if z == 0:
            return xp.where(x == 0, xp.log(w), -inf)
        return xp.log1p(-w) + x * xp.log(rate) - rate - xp.lgamma(x + 1)


class CensoredNormal:
    parameters, columns = {"mu": REAL, "sigma": POSITIVE}, ("y", "seen")

    def log_likelihood(self, xp, y, seen, mu, sigma):
        z = (y - mu) / sigma
        return xp.sum(xp.where(seen == 1, -xp.log(sigma) - z**2 / 2, xp.log_normal_cdf(-z)))


class Autoregression:
    parameters, columns = {"phi": (-1, 1), "variance": POSITIVE}, ("y",)

    def log_likelihood(self, xp, y, phi, variance):
        squares = (1 - phi**2) * y[..., :1] ** 2 + xp.sum((y[..., 1:] - phi * y[..., :-1]) ** 2)
        return (xp.log(1 - phi**2) - xp.count(y) * xp.log(variance) - squares / variance) / 2


class Case(NamedTuple):
    """`model` takes a package, and `data` a random generator and a size."""

    name: str
    model: Callable
    data: Callable

    def __str__(self):
        return self.name


def _built_in(name, data, *arguments):
    return Case(name, lambda package: getattr(package, name)(*arguments), data)


def _users(model, data):
    return Case(model.__name__, lambda _: model(), data)


def _regression(family, response, **options):
    def data(rng, n):
        u, v = rng.normal(size=n + 10), rng.integers(0, 3, n + 10)
        return {"y": response(rng, 0.3 + 0.6 * u - 0.4 * v), "u": (u + rng.choice([0, 50])) * _size(rng, 3), "v": v}

    @cache  # so that the calls share the reference's work
    def model(package):
        return package.Linear(getattr(package, family)(), "y", ["u", "v"], **options)

    return Case("-".join(["Linear", family, *options.values()]), model, data)


def _size(rng, decades):
    return 10 ** rng.uniform(-decades, decades)


def _censored(rng, n):
    y, limit = rng.normal(size=n), np.append([9, 9], rng.normal(0.5, 1, n - 2))
    return {"y": (np.minimum(y, limit) + rng.choice([0, 100])) * _size(rng, 3), "seen": y < limit}


def _wandering(rng, n):
    return {"y": np.convolve(rng.normal(size=n), rng.uniform(-0.9, 0.9) ** np.arange(n))[:n] * _size(rng, 3)}


def _coin(rng, eta):
    return rng.logistic(size=len(eta)) < eta


# Some samples of each discrete model, and of the t, have their supremum at an edge.
FAMILIES = [
    _built_in("Bernoulli", lambda rng, n: rng.random(n) < rng.choice([0, 0.3, 0.6, 1])),
    _built_in("Binomial", lambda rng, n: rng.binomial(7, rng.choice([0.01, 0.4, 0.9]), n), 7),
    _built_in("Poisson", lambda rng, n: rng.poisson(_size(rng, 2), n)),
    _built_in("NegativeBinomial", lambda rng, n: rng.poisson(6 * rng.gamma(k := rng.choice([1, 4, 99]), 1 / k, n))),
    _built_in("Exponential", lambda rng, n: rng.exponential(_size(rng, 30), n)),
    _built_in("LogNormal", lambda rng, n: rng.lognormal(rng.uniform(-30, 30), _size(rng, 1), n)),
    _built_in("Beta", lambda rng, n: rng.beta(3 * _size(rng, 1), 8 * _size(rng, 1), n)),
    _built_in("StudentT", lambda rng, n: (rng.standard_t(rng.choice([2, 9]), n + 15) + 40) * _size(rng, 3)),
]
REGRESSIONS = [
    _regression("Normal", lambda rng, eta: rng.normal(eta, _size(rng, 1))),
    _regression("Bernoulli", _coin),
    _regression("Bernoulli", _coin, link="probit"),
    _regression("Poisson", lambda rng, eta: rng.poisson(2 * np.exp(eta))),
    _regression("Weibull", lambda rng, eta: rng.weibull(2, len(eta)) * np.exp(eta), of="scale"),
]
USERS = [
    _users(Gumbel, lambda rng, n: rng.gumbel(rng.choice([0, 300]), 1, n) * _size(rng, 3)),
    _users(InflatedPoisson, lambda rng, n: rng.poisson(4, n) * (rng.random(n) > rng.choice([0, 0.3]))),
    _users(CensoredNormal, _censored),
    _users(Autoregression, _wandering),
]
