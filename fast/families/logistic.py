"""The logistic model."""

from collections.abc import Iterator

import numpy as np
from scipy.special import log_expit, logsumexp

from fast.families.location_scale import LocationScale
from fast.inference.searched import Samples, centred, mean_and_sd
from fast.model.base import Fixed, Model, Peak
from fast.model.inputs import Floats
from fast.numerics.rows import matrix, put, take
from fast.numerics.sums import total


class Logistic(LocationScale, Model[Samples]):
    """f(z) = exp(-z) / (1 + exp(-z))²."""

    def standard(self, z: Floats) -> Iterator[Floats]:
        size = np.abs(z)  # f is even, and exp(-|z|) cannot overflow
        e = np.exp(-size)
        one_more = 1 + e
        yield -total(size) - 2 * total(np.log(one_more))
        yield np.tanh(z / 2)
        one_more *= one_more
        e *= 2
        e /= one_more
        yield e  # 2 f(z), computed in place

    def information(self, theta: Floats) -> Floats:
        return matrix([[1 / 3, 0], [0, (3 + np.pi**2) / 9]], theta[0])

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> Floats:
        u = rng.random(size)
        return theta[0] + theta[1] * np.log((u + 2.0**-54) / (1 - u))  # u can be 0

    def summarise(self, x: Floats) -> Samples:
        return centred(x, mean_and_sd)

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        loc = fixed.get(0, data.middle)
        scale = np.hypot(data.spread, data.middle - loc) * (np.sqrt(3) / np.pi)  # by the moments
        if 1 not in fixed or np.all(fixed[1] > scale / 4):
            return self.best_of(data, fixed, [np.array([loc, scale])])
        return self._near_median(data, fixed[1])

    def _near_median(self, data: Samples, scale: Floats) -> Peak:
        """The best location for a small scale, which may be finer than the median's own rounding."""
        ordered, half = np.sort(data.x[data.row]), data.n // 2
        below, above = ordered[:, (data.n - 1) // 2], ordered[:, half]
        median, wide = below + (above - below) / 2, above - below > 20 * scale
        data = data._replace(x=ordered - median[:, None], row=np.arange(len(scale)))
        peak = self.best_of(data, {1: scale}, [np.array([np.where(wide, np.nan, 0), scale])])
        if (rows := np.flatnonzero(wide)).size:
            loc = scale[rows] * _balance(data.x[rows] / scale[rows, None])
            put(peak, rows, self.at(take(data, rows), np.array([loc, scale[rows]])))
        peak.inner[0] += median
        return peak


def _balance(z: Floats) -> Floats:
    """The location for ordered samples of scale 1 with a wide gap around 0, and half on each side of it.

    The score's terms are ±1 to rounding, so it is their tails that must balance. In logarithms, a shift lowers
    one side's and raises the other's by as much.
    """
    (below, above), loc = np.hsplit(z, 2), np.zeros((len(z), 1))
    for _ in range(3):
        left, right = (logsumexp(log_expit(t), axis=1, keepdims=True) for t in (below - loc, loc - above))
        loc += (left - right) / 2
    return loc[:, 0]
