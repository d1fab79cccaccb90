"""Models with density f(z)/σ, where z = (x - μ)/σ."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import log_expit, logsumexp

from fast.inputs import Floats
from fast.models.base import POSITIVE, REAL, Fixed, Model, Peak, Range
from fast.models.normal import moments
from fast.models.rows import matrix, put, sum_tiles, take
from fast.models.searched import Samples, Searched, centred
from fast.status import Status
from fast.sums import dot, total


class LocationScale(Searched):
    parameters: Mapping[str, Range] = {"loc": REAL, "scale": POSITIVE}
    locations: tuple[int, ...] = (0,)

    @abstractmethod
    def standard(self, z: Floats) -> Iterator[Floats]:
        """The row sums of log f(z); then, for each observation, -(log f)′ and -(log f)″."""

    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        (loc, scale), n = theta, x.shape[-1]
        z = x - loc
        z /= scale
        standard = self.standard(z)
        yield next(standard) - n * np.log(scale[..., 0])
        slope = next(standard)
        first, second = total(slope), dot(slope, z)
        yield [first, second - n]
        bend = next(standard)
        level = total(bend)
        bend *= z
        mixed = -first - total(bend)
        yield [[-level, mixed], [mixed, n - 2 * second - dot(bend, z)]]

    def units(self, theta: Floats) -> Floats:
        return theta[[1, 1]]


class Logistic(LocationScale, Model[Samples]):
    """f(z) = exp(-z) / (1 + exp(-z))²."""

    def standard(self, z: Floats) -> Iterator[Floats]:
        size = np.abs(z)
        e = np.exp(-size)
        one_more = 1 + e
        yield -total(size) - 2 * total(np.log(one_more))
        yield np.tanh(z / 2)
        one_more *= one_more
        e *= 2
        e /= one_more
        yield e

    def information(self, theta: Floats) -> Floats:
        return matrix([[1 / 3, 0], [0, (3 + np.pi**2) / 9]], theta[0])

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> Floats:
        u = rng.random(size)
        return theta[0] + theta[1] * np.log((u + 2.0**-54) / (1 - u))

    def summarise(self, x: Floats) -> Samples:
        data = moments(x)
        return centred(x, data.centre, data.sd)

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        loc = fixed.get(0, data.middle)
        scale = np.hypot(data.spread, data.middle - loc) * (np.sqrt(3) / np.pi)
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
        if wide.any():  # the score's terms are ±1 to rounding, and it is their tails that must balance
            gap = np.flatnonzero(wide)
            z, shift = np.abs(data.x[gap]) / scale[gap, None], np.zeros((len(gap), 1))
            for _ in range(3):
                left = logsumexp(log_expit(-z[:, :half] - shift), axis=1, keepdims=True)
                shift += (left - logsumexp(log_expit(shift - z[:, half:]), axis=1, keepdims=True)) / 2
            put(peak, gap, self.at(take(data, gap), scale[gap] * [shift[:, 0], np.ones(len(gap))]))
        peak.inner[0] += median
        return peak


class Cauchy(LocationScale, Model[Samples]):
    """f(z) = 1 / (π (1 + z²))."""

    def standard(self, z: Floats) -> Iterator[Floats]:
        w = z * z
        w += 1
        logs = total(np.log(w))
        if np.isinf(logs).any():  # z² overflowed. So far out, a term's derivatives no longer change.
            logs = 2 * total(np.log(np.hypot(1, z)))
            w = 1 + np.clip(z, -1e150, 1e150, out=z) ** 2
        yield -logs - z.shape[-1] * np.log(np.pi)
        np.divide(2, w, out=w)
        yield z * w
        yield w * (w - 1)

    def information(self, theta: Floats) -> Floats:
        return matrix([[1 / 2, 0], [0, 1 / 2]], theta[0])

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> Floats:
        return theta[0] + theta[1] * np.tan(rng.uniform(-np.pi / 2, np.pi / 2, size))

    def summarise(self, x: Floats) -> Samples:
        ordered, n = np.sort(x), x.shape[-1]
        spread = ordered[:, -1 - n // 4] / 2 - ordered[:, n // 4] / 2
        return centred(ordered, ordered[:, n // 2], np.where(spread > 0, spread, np.ptp(ordered, axis=1)))

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        if 1 in fixed:
            locations = self._likely_locations(data, fixed[1]) if start is None else start[:1]
            return self.best_of(data, fixed, [np.array([loc, fixed[1]]) for loc in locations])

        # With the scale free there is one maximum, unless half of the sample sits on one location.
        suspects = [fixed[0]] if fixed else [data.middle, data.x[data.row, (data.n - 1) // 2]]
        ties = sum_tiles(lambda x, *at: [(x == a).sum(axis=-1) for a in at], data.x, *suspects, rows=data.row)
        collapsed = 2 * np.max(ties, axis=0) >= data.n
        scale = np.where(collapsed, np.nan, np.hypot(data.spread, data.middle - suspects[0]))
        peak = self.best_of(data, fixed, [np.array([suspects[0], scale])])
        peak.status[collapsed] = Status.COLLAPSED
        return peak

    def _likely_locations(self, data: Samples, scale: Floats) -> Floats:
        """Every peak is within a scale of an observation: try up to 64 of them, and keep the best few."""
        ranks = np.linspace(0, data.n - 1, min(data.n, 64)).round().astype(np.intp)
        tried = data.x[data.row, ranks[:, None]]
        heights = np.array([self.height(data, np.array([loc, scale])) for loc in tried])
        return np.take_along_axis(tried, np.argsort(-heights, axis=0)[:4], axis=0)
