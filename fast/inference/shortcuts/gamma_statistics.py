"""The gamma model's sufficient statistics: x̄, and s = log x̄ - mean log x.

That difference cancels when the shape is large. There s is taken as the mean of D(x/x̄), where
D(r) = r - 1 - log r is never negative.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fast.inference.shortcuts.moments import mean_and_sd
from fast.model.inputs import Floats, everywhere
from fast.numerics.rows import Index, sum_tiles, take
from fast.numerics.special import divergence, ratio_divergence
from fast.numerics.sums import coherence, deviations, total


class GammaStatistics(NamedTuple):
    n: int
    centre: Floats
    excess: Floats  # x̄ is centre + excess, unrounded
    s: Floats
    mean_log: Floats

    def mean_less(self, value: Floats) -> Floats:
        return self.excess - deviations(value, self.centre)


def summarise(x: Floats) -> GammaStatistics:
    """Each row takes the cheapest of three routes that leaves Λ, which magnifies the error of s by √n, 12 digits."""
    n = x.shape[-1]
    mean, mean_log = sum_tiles(lambda x: (total(x) / n, total(np.log(x)) / n), x)
    s = np.log(mean) - mean_log
    excess = 0 * s
    # A handful of observations can put an interval's end many decades out, which magnifies it too.
    easy = (s > max(4e-3, 1e-3 * n**0.5, 1 / n**2) * (1 + abs(mean_log))) & (s < np.inf)
    if everywhere(easy):
        return GammaStatistics(n, mean, excess, s, mean_log)
    if x.ndim == 1:
        return take(summarise(x[None]), 0)

    # A ratio's rounding costs s about 1e-16/√s of itself, which averages out only over distinct values.
    wide = (s > np.maximum(1e-3, 1e-7 * n * coherence(x))) & (s < np.inf)
    if (rows := np.flatnonzero(~easy & wide)).size:
        excess[rows], s[rows] = _about(_by_ratios, x, mean[rows], rows)
    if (rows := np.flatnonzero(~easy & ~wide)).size:
        # The sum may have overflowed, and a constant sample must have its own value for a centre.
        rough = np.minimum(mean[rows], 1e308)
        mean[rows] = rough + sum_tiles(lambda x, c: [total(deviations(x, c) / n)], x, rough, rows=rows)[0]
        excess[rows], s[rows] = _about(_by_deviations, x, mean[rows], rows)
    if x.dtype.kind != "f":  # 64-bit integers can differ by less than their mean's rounding
        variation = mean_and_sd(x).sd / mean
        s = np.where(variation < 1e-13, variation**2 / 2, s)
    return GammaStatistics(n, mean, excess, s, mean_log)


def _about(sums: Callable[..., tuple[Floats, Floats]], x: Floats, c: Floats, rows: Index) -> tuple[Floats, Floats]:
    """x̄ - c, and s = mean D(x/c) - D(x̄/c), from the `sums` of x/c - 1 and of D(x/c)."""
    d, spread = (part / x.shape[1] for part in sum_tiles(sums, x, c, rows=rows))
    return c * d, spread - divergence(d, np.log1p(d))


def _by_ratios(x: Floats, centre: Floats) -> tuple[Floats, Floats]:
    r = x / centre
    if r.min() < 1e-300:
        return _by_deviations(x, centre)
    d = r - 1
    return total(d), total(d - np.log(r))


def _by_deviations(x: Floats, centre: Floats) -> tuple[Floats, Floats]:
    return total(deviations(x, centre) / centre), total(ratio_divergence(x, centre))
