"""The law of log x for a Weibull x. It is no public model: the Weibull is fitted through it."""

from collections.abc import Iterator

import numpy as np

from fast.inference.likelihood import Fixed, Peak
from fast.inference.shortcuts.location_scale import LocationScale, Samples, by_moments
from fast.model.inputs import Floats
from fast.numerics.rows import matrix, sum_tiles, take
from fast.numerics.sums import total


class Gumbel(LocationScale):
    """f(z) = exp(z - exp z)."""

    locations = ()  # the Weibull moves the origin itself

    def information(self, theta: Floats) -> Floats:
        c = 1 - np.euler_gamma
        return matrix([[1, c], [c, c**2 + np.pi**2 / 6]], theta[0])

    def summarise(self, x: Floats) -> Samples:
        return Samples(x.shape[1], x, np.arange(len(x)), np.zeros(len(x)), *by_moments(x))

    def standard(self, z: Floats) -> Iterator[Floats]:
        e = np.exp(z)
        yield total(z) - total(e)
        yield e - 1
        yield e

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        largest = data.x.max(axis=1)[data.row]  # 0, unless the origin is a 64-bit integer rounded
        if 0 in fixed:  # the scale must start so wide that no exp z is large
            scale = np.hypot(data.spread, data.middle - fixed[0]) * 0.71
            scale = np.maximum(scale, (largest - fixed[0]) / np.log(2 + data.n))
            return self.best_of(data, fixed, [np.array([fixed[0], scale])])

        # For any scale, the best location makes the mean of exp z 1.
        scale = fixed.get(1, data.spread * (np.sqrt(6) / np.pi))
        mean = _mean_of(np.exp, data, largest, scale)
        loc = largest + scale * np.log(mean)
        if not fixed:
            return self.best_of(data, fixed, [np.array([loc, scale])])
        flat = np.flatnonzero(mean > 0.9)  # each exp is near 1, so add up what it lacks
        lack = _mean_of(np.expm1, take(data, flat), largest[flat], scale[flat])
        loc[flat] = largest[flat] + scale[flat] * np.log1p(lack)
        return self.at(data, np.array([loc, scale]))


def _mean_of(f: np.ufunc, data: Samples, loc: Floats, scale: Floats) -> Floats:
    (sums,) = sum_tiles(lambda x, loc, scale: [total(f((x - loc) / scale))], data.x, loc, scale, rows=data.row)
    return sums / data.n
