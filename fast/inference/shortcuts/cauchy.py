"""The Cauchy likelihood.

With the scale free there is one maximum, unless half of the sample sits on one value. With the scale fixed there
can be a peak near every observation.
"""

from collections.abc import Iterator

import numpy as np

from fast.inference.likelihood import Fixed, Peak
from fast.inference.shortcuts.location_scale import LocationScale, Samples, centred
from fast.model.inputs import Floats
from fast.numerics.rows import matrix, spans, take
from fast.numerics.sums import total
from fast.status import Status


class CauchyLikelihood(LocationScale):
    """f(z) = 1 / (π (1 + z²))."""

    def standard(self, z: Floats) -> Iterator[Floats]:
        w = z * z
        w += 1
        logs = total(np.log(w))
        if np.isinf(logs).any():  # z² overflowed. So far out, a term's derivatives no longer change.
            logs = 2 * total(np.log(np.hypot(1, z)))
            w = 1 + np.clip(z, -1e150, 1e150, out=z) ** 2
        yield -logs - z.shape[-1] * np.log(np.pi)
        np.divide(2, w, out=w)  # 2 / (1 + z²)
        yield z * w
        yield w * (w - 1)

    def information(self, theta: Floats) -> Floats:
        return matrix([[1 / 2, 0], [0, 1 / 2]], theta[0])

    def summarise(self, x: Floats) -> Samples:
        return centred(np.sort(x), _median_and_spread)

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        if 1 in fixed:
            locations = self._likely_locations(data, fixed[1]) if start is None else start[:1]
            return self.best_of(data, fixed, [np.array([loc, fixed[1]]) for loc in locations])
        if fixed:  # start between the two middle distances from the location
            distances = data.x[data.row]
            distances -= fixed[0][:, None]
            np.abs(distances, out=distances).sort()
            closest_half, above = distances[:, (data.n - 1) // 2], distances[:, data.n // 2]
            point = np.array([fixed[0], np.sqrt(closest_half) * np.sqrt(above)])
        else:
            closest_half, point = _narrowest(data.x, (data.n - 1) // 2)[data.row], np.array([data.middle, data.spread])
        peak = self.best_of(data, fixed, [np.where(closest_half > 0, point, np.nan)])
        peak.status[closest_half == 0] = Status.COLLAPSED
        return peak

    def _likely_locations(self, data: Samples, scale: Floats) -> Floats:
        """Every peak is within a scale of an observation: try some of them, and keep the best few."""
        best = self._best_observations(data, scale, 64)
        if data.n > 64 and (rough := np.flatnonzero(scale < data.spread / 8)).size:
            best[:, rough] = self._best_observations(take(data, rough), scale[rough], 1024)
        return best

    def _best_observations(self, data: Samples, scale: Floats, most: int) -> Floats:
        """Four starts, out of at most that many observations evenly spaced in rank: first the best of each hill."""
        ranks = np.linspace(0, data.n - 1, min(data.n, most)).round().astype(np.intp)
        tried = data.x[data.row, ranks[:, None]]
        logliks = np.array([self.loglik(data, np.array([loc, scale])) for loc in tried])
        # A point is on a flank if its neighbour is higher, and too close for a valley to lie between them.
        close, rises = np.diff(tried, axis=0) < scale / 2, np.diff(logliks, axis=0) > 0
        on_flank = np.zeros(tried.shape, bool)
        on_flank[:-1] = close & rises
        on_flank[1:] |= close & ~rises
        return np.take_along_axis(tried, np.lexsort((-logliks, on_flank), axis=0)[:4], axis=0)


def _median_and_spread(ordered: Floats) -> tuple[Floats, Floats]:
    """The spread is half of the narrowest span that holds most of the sample, or else the whole range."""
    half = ordered.shape[1] // 2
    span = _narrowest(ordered, half)
    return ordered[:, half], np.where(span > 0, span / 2, ordered[:, -1] - ordered[:, 0])


def _narrowest(ordered: Floats, steps: int) -> Floats:
    """The least distance between observations that are so many steps apart in rank."""
    first, last = ordered[:, : ordered.shape[1] - steps], ordered[:, steps:]
    least: Floats = np.minimum.reduce([(last[:, s] - first[:, s]).min(axis=1) for s in spans(first.shape[1])])
    return least
