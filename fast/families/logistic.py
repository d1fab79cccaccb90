"""The logistic distribution."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fast.model.protocol import POSITIVE, REAL, Family, Range


class Logistic(Family):
    """The logistic with distribution function 1 / (1 + exp(-z)), where z = (x - loc)/scale."""

    parameters: Mapping[str, Range] = {"loc": REAL, "scale": POSITIVE}
    one_peak = True

    def log_density(self, xp: Any, x: Any, loc: Any, scale: Any) -> Any:
        z = (x - loc) / scale
        return z - 2 * xp.softplus(z) - xp.log(scale)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], loc: Any, scale: Any) -> Any:
        u = rng.random(size)
        return loc + scale * np.log((u + 2.0**-54) / (1 - u))  # u can be 0
