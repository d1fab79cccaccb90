"""The beta distribution."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fast.model.protocol import POSITIVE, PROBABILITY, Family, Range


class Beta(Family):
    """The beta with density x^(a - 1) (1 - x)^(b - 1) / B(a, b)."""

    parameters: Mapping[str, Range] = {"a": POSITIVE, "b": POSITIVE}
    support = PROBABILITY
    one_peak = True

    def log_density(self, xp: Any, x: Any, a: Any, b: Any) -> Any:
        return (a - 1) * xp.log(x) + (b - 1) * xp.log1p(-x) - xp.lgamma(a) - xp.lgamma(b) + xp.lgamma(a + b)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], a: Any, b: Any) -> Any:
        return rng.beta(a, b, size)
