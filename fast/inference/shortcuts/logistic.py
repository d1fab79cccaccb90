"""The logistic likelihood."""

from collections.abc import Iterator

import numpy as np

from fast.inference.likelihood import Fixed, Peak
from fast.inference.shortcuts.location_scale import LocationScale, Samples, by_moments, centred
from fast.model.inputs import Floats
from fast.numerics.rows import matrix
from fast.numerics.sums import total


class LogisticLikelihood(LocationScale):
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

    def summarise(self, x: Floats) -> Samples:
        return centred(x, by_moments)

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
        median = below + (above - below) / 2
        data = data._replace(x=ordered - median[:, None], row=np.arange(len(scale)))
        peak = self.best_of(data, {1: scale}, [np.array([0 * scale, scale])])
        peak.theta[0] += median
        peak.point[0] += median
        return peak
