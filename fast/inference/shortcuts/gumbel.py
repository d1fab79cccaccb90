"""The law of log x for a Weibull x. It is no public model: the Weibull is fitted through it."""

from collections.abc import Iterator

import numpy as np

from fast.inference.likelihood import Fixed, Peak
from fast.inference.shortcuts.location_scale import LocationScale, Samples, by_moments
from fast.model.inputs import Floats
from fast.numerics.rows import matrix, row_maxima, sum_tiles, take
from fast.numerics.sums import dot, total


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
        largest = row_maxima(data.x)[data.row]  # 0, unless the origin is a 64-bit integer rounded
        if 0 in fixed:  # the scale must start so wide that no exp z is large
            scale = np.hypot(data.spread, data.middle - fixed[0]) * 0.71
            scale = np.maximum(scale, (largest - fixed[0]) / np.log(2 + data.n))
            return self.best_of(data, fixed, [np.array([fixed[0], scale])])

        if not fixed:
            return self.best_of(data, fixed, [_near_the_peak(data, largest)])

        # For any scale, the best location makes the mean of exp z 1.
        scale = fixed[1]
        mean = _mean_of(np.exp, data, largest, scale)
        loc = largest + scale * np.log(mean)
        flat = np.flatnonzero(mean > 0.9)  # each exp is near 1, so add up what it lacks
        lack = _mean_of(np.expm1, take(data, flat), largest[flat], scale[flat])
        loc[flat] = largest[flat] + scale[flat] * np.log1p(lack)
        return self.at(data, np.array([loc, scale]))


def _near_the_peak(data: Samples, largest: Floats) -> Floats:
    """Two of Halley's steps on k = 1/σ, whose profile score is 1/k + mean x - (the mean weighted by exp kx)."""

    def powers(x: Floats, k: Floats) -> list[Floats]:
        z = x * k
        weight = np.exp(z)
        first = weight * z
        return [total(weight), total(first), dot(first, z), dot(first, np.square(z, out=z))]

    k = np.pi / np.sqrt(6) / data.spread
    for _ in range(2):
        mass, *sums = sum_tiles(powers, data.x, k, rows=data.row)
        mean, square, cube = sums / mass
        variance, skew = square - mean * mean, cube - mean * (3 * square - 2 * mean * mean)
        miss = mean - k * data.middle - 1
        change = (-miss / (variance + 1 - miss * (skew - 2) / (2 * variance + 2))).clip(-0.5, 1)
        k = k * (1 + change)
    log_mean = np.log(mass / data.n) + change * (mean + change * (variance / 2 + change * skew / 6))
    return np.array([largest + (log_mean - k * largest).clip(-np.log(data.n), 0) / k, 1 / k])


def _mean_of(f: np.ufunc, data: Samples, loc: Floats, scale: Floats) -> Floats:
    (sums,) = sum_tiles(lambda x, loc, scale: [total(f((x - loc) / scale))], data.x, loc, scale, rows=data.row)
    return sums / data.n
