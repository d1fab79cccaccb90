"""The binomial distribution, and the Bernoulli, which is the binomial with one trial."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from fast.model.protocol import PROBABILITY, Family, Range


def log_binomial(xp: Any, m: int, x: Any) -> Any:
    return 0 if m == 1 else xp.lgamma(m + 1) - xp.lgamma(x + 1) - xp.lgamma(m - x + 1)


class Binomial(Family):
    """The number of successes in `m` trials, each with probability `p`.

    Parameters
    ----------
    m : int
        The number of trials.
    """

    parameters: Mapping[str, Range] = {"p": PROBABILITY}
    discrete = one_peak = True

    def __init__(self, m: int) -> None:
        if not isinstance(m, Integral) or m < 1:
            raise ValueError(f"m must be a whole number of trials, at least 1, not {m!r}")
        self.m: int = int(m)
        self.support = (0, self.m)

    def log_density(self, xp: Any, x: Any, p: Any) -> Any:
        return log_binomial(xp, self.m, x) + x * xp.log(p) + (self.m - x) * xp.log1p(-p)

    def information(self, xp: Any, p: Any) -> Any:
        return [[self.m / (p * (1 - p))]]

    def mle(self, xp: Any, x: Any) -> Any:
        return [xp.mean(x) / self.m]

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], p: Any) -> Any:
        return (rng.random(size) < p).astype(np.int64) if self.m == 1 else rng.binomial(self.m, p, size)

    def __repr__(self) -> str:
        return f"Binomial({self.m})"


class Bernoulli(Binomial):
    """1 with probability `p`, and otherwise 0."""

    def __init__(self) -> None:
        super().__init__(1)

    def __repr__(self) -> str:
        return "Bernoulli()"
