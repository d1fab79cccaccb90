"""The binomial arithmetic behind the verdict: which counts to accept, and both chances of being wrong."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import beta, binom


class Chances(NamedTuple):
    """For each of some events, the least and the most that its probability can be."""

    least: Any
    most: Any


def around(probabilities: ArrayLike, margin: float) -> Chances:
    p = np.asarray(probabilities, np.float64)
    return Chances(np.clip(p - margin, 0, 1), np.clip(p + margin, 0, 1))


def estimated(least: Any, most: Any, replicates: int, doubt: float) -> Chances:
    """Clopper and Pearson's limits from counts. They all hold, but for a chance of `doubt`."""
    tail = doubt / (2 * len(least))
    low, high = beta.ppf(tail, least, replicates - least + 1), beta.isf(tail, most + 1, replicates - most)
    return Chances(np.where(least > 0, low, 0), np.where(most < replicates, high, 1))


@dataclass(frozen=True)
class Band:
    """The counts from `low` to `high` are accepted."""

    replicates: int
    low: Any
    high: Any

    def false_alarm(self, truth: Chances) -> float:
        """A bound on the chance that some count falls outside, however the counts depend on each other."""
        under = binom.cdf(self.low - 1, self.replicates, truth.least)
        return float(np.sum(under + binom.sf(self.high, self.replicates, truth.most)))

    def miss(self, truth: Chances) -> float:
        """A bound on the chance that all fall inside: that of the one least likely to."""
        not_over = binom.cdf(self.high, self.replicates, truth.least)
        return float(np.min([not_over, binom.sf(self.low - 1, self.replicates, truth.most)]))


def band(said: Chances, replicates: int, budget: float) -> Band:
    """The narrowest band that spends an equal share of the `budget` on each side of each count."""
    tail = budget / (2 * np.size(said.least))
    return Band(replicates, binom.ppf(tail, replicates, said.least), binom.isf(tail, replicates, said.most))
