"""The Weibull distribution."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fast.model.protocol import POSITIVE, Family, Range


class Weibull(Family):
    """The Weibull with survival function exp(-(x/scale)^shape)."""

    parameters: Mapping[str, Range] = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    one_peak = True

    def log_density(self, xp: Any, x: Any, shape: Any, scale: Any) -> Any:
        z = shape * (xp.log(x) - xp.log(scale))
        return xp.log(shape) - xp.log(x) + z - xp.exp(z)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], shape: Any, scale: Any) -> Any:
        x = rng.standard_exponential(size)
        if np.any(shape < 0.1):  # so that the scale applies before any underflow
            return np.exp(np.log(scale) + np.log(x) / shape)
        x **= 1 / shape
        x *= scale
        return x
