"""The categorical distribution."""

from numbers import Integral
from typing import Any

import numpy as np

from fast.model.protocol import PROBABILITY, Family


class Categorical(Family):
    """P(X = j) = p_j for j = 1, …, k, where p_k is 1 less the others.

    Parameters
    ----------
    k : int
        The number of categories.
    """

    discrete = one_peak = True

    def __init__(self, k: int) -> None:
        if not isinstance(k, Integral) or k < 2:
            raise ValueError(f"k must be a whole number of categories, at least 2, not {k!r}")
        self.k: int = int(k)
        self.parameters = {f"p{j}": PROBABILITY for j in range(1, self.k)}
        self.support = (1, self.k)

    def log_density(self, xp: Any, x: Any, *p: Any) -> Any:
        return sum((x == j) * xp.log(share) for j, share in enumerate([*p, 1 - sum(p)], 1))

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], *p: Any) -> Any:
        u, edges = rng.random(size), np.cumsum(p, axis=0)
        if edges.ndim == 1 and self.k > 30:  # with fewer edges, a pass for each is quicker than bisection
            return np.searchsorted(edges, u, side="right") + 1
        x = np.ones(size, np.min_scalar_type(self.k))
        for edge in edges:
            x += u >= edge
        return x.astype(np.int64)

    def __repr__(self) -> str:
        return f"Categorical({self.k})"
