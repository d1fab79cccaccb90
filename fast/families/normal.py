"""The normal distribution, in (μ, σ) and in (μ, σ²), and the log-normal."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fast.model.protocol import POSITIVE, REAL, Family, Range


class Normal(Family):
    """The normal with mean `mu` and standard deviation `sigma`."""

    parameters: Mapping[str, Range] = {"mu": REAL, "sigma": POSITIVE}
    one_peak = True

    def log_density(self, xp: Any, x: Any, mu: Any, sigma: Any) -> Any:
        return -(((x - mu) / sigma) ** 2) / 2 - xp.log(sigma) - xp.log(2 * xp.pi) / 2

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], mu: Any, sigma: Any) -> Any:
        x = rng.standard_normal(size)
        x *= sigma
        x += mu
        return x


class NormalVariance(Family):
    """The normal with mean `mu` and variance `sigma2`."""

    parameters: Mapping[str, Range] = {"mu": REAL, "sigma2": POSITIVE}
    one_peak = True

    def log_density(self, xp: Any, x: Any, mu: Any, sigma2: Any) -> Any:
        return -((x - mu) ** 2) / (2 * sigma2) - xp.log(2 * xp.pi * sigma2) / 2

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], mu: Any, sigma2: Any) -> Any:
        return Normal().sample(rng, size, mu, np.sqrt(sigma2))


class LogNormal(Family):
    """The law of exp(y), where y is normal with mean `mu` and standard deviation `sigma`."""

    parameters: Mapping[str, Range] = {"mu": REAL, "sigma": POSITIVE}
    support = POSITIVE
    one_peak = True

    def log_density(self, xp: Any, x: Any, mu: Any, sigma: Any) -> Any:
        return Normal().log_density(xp, xp.log(x), mu, sigma) - xp.log(x)

    def information(self, xp: Any, mu: Any, sigma: Any) -> Any:
        return [[1 / sigma**2, 0], [0, 2 / sigma**2]]

    def mle(self, xp: Any, x: Any) -> Any:
        y = xp.log(x)
        return [xp.mean(y), xp.sqrt(xp.mean((y - xp.mean(y)) ** 2))]

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], mu: Any, sigma: Any) -> Any:
        return np.exp(Normal().sample(rng, size, mu, sigma))
