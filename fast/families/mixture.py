"""The mixture of two normals."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fast.families.normal import Normal
from fast.model.protocol import POSITIVE, PROBABILITY, REAL, Family, Range


class NormalMixture(Family):
    """Normal(`mu1`, `sigma1`) with probability `weight`, and otherwise Normal(`mu2`, `sigma2`), where mu1 <= mu2."""

    parameters: Mapping[str, Range] = {
        "weight": PROBABILITY,
        "mu1": REAL,
        "mu2": REAL,
        "sigma1": POSITIVE,
        "sigma2": POSITIVE,
    }
    latent = (0, 1)

    def log_joint(self, xp: Any, x: Any, z: int, weight: Any, mu1: Any, mu2: Any, sigma1: Any, sigma2: Any) -> Any:
        if z == 0:
            return xp.log(weight) + Normal().log_density(xp, x, mu1, sigma1)
        return xp.log1p(-weight) + Normal().log_density(xp, x, mu2, sigma2)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Any) -> Any:
        weight, mu1, mu2, sigma1, sigma2 = theta
        first, z = rng.random(size) < weight, rng.standard_normal(size)
        return np.where(first, mu1 + sigma1 * z, mu2 + sigma2 * z)
