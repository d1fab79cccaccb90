"""The gamma distribution, in (shape, scale) and in (shape, mean), and the exponential."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fast.model.protocol import POSITIVE, Family, Range


class Gamma(Family):
    """The gamma with density x^(shape - 1) exp(-x/scale) / (Γ(shape) scale^shape)."""

    parameters: Mapping[str, Range] = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    one_peak = True

    def log_density(self, xp: Any, x: Any, shape: Any, scale: Any) -> Any:
        return (shape - 1) * xp.log(x) - x / scale - xp.lgamma(shape) - shape * xp.log(scale)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], shape: Any, scale: Any) -> Any:
        if np.any(shape < 0.1):  # Gamma(a + 1) U^(1/a), so that the scale applies before any underflow
            return rng.standard_gamma(shape + 1, size) * np.exp(np.log(scale) - rng.standard_exponential(size) / shape)
        x = rng.standard_gamma(shape, size)
        x *= scale
        return x


class GammaMean(Family):
    """The gamma by its `shape` and its `mean`, shape × scale, which are orthogonal."""

    parameters: Mapping[str, Range] = {"shape": POSITIVE, "mean": POSITIVE}
    support = POSITIVE
    one_peak = True

    def log_density(self, xp: Any, x: Any, shape: Any, mean: Any) -> Any:
        return (shape - 1) * xp.log(x) - shape * (x / mean + xp.log(mean) - xp.log(shape)) - xp.lgamma(shape)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], shape: Any, mean: Any) -> Any:
        return Gamma().sample(rng, size, shape, mean / shape)


class Exponential(Family):
    """The exponential with mean 1/`rate`."""

    parameters: Mapping[str, Range] = {"rate": POSITIVE}
    support = POSITIVE
    one_peak = True

    def log_density(self, xp: Any, x: Any, rate: Any) -> Any:
        return xp.log(rate) - rate * x

    def mle(self, xp: Any, x: Any) -> Any:
        return [1 / xp.mean(x)]

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], rate: Any) -> Any:
        return rng.standard_exponential(size) / rate
