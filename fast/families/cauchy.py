"""The Cauchy model.

With the scale free there is one maximum, unless half of the sample sits on one value. When half of it nearly
does, the likelihood is flat to rounding over many decades, and the sample is called *split*. With the scale
fixed there can be a peak near every observation.
"""

import math
from collections.abc import Collection, Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Any

import numpy as np

from fast.families.location_scale import LocationScale
from fast.inference.searched import Samples, centred
from fast.model.base import Fixed, Model, Peak
from fast.model.inputs import Floats
from fast.numerics.rows import matrix, put, spans, take
from fast.numerics.sums import dot, total
from fast.status import Status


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
        np.divide(2, w, out=w)  # 2 / (1 + z²)
        yield z * w
        yield w * (w - 1)

    def information(self, theta: Floats) -> Floats:
        return matrix([[1 / 2, 0], [0, 1 / 2]], theta[0])

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> Floats:
        return theta[0] + theta[1] * np.tan(rng.uniform(-np.pi / 2, np.pi / 2, size))

    def summarise(self, x: Floats) -> Samples:
        return centred(np.sort(x), _median_and_spread)

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        if 1 in fixed:
            locations = self._likely_locations(data, fixed[1]) if start is None else start[:1]
            return self.best_of(data, fixed, [np.array([loc, fixed[1]]) for loc in locations])
        return self._about(data, fixed[0]) if fixed else self._free(data)

    def twice_drop(self, data: Samples, top: Peak, held: Peak, fixed: Collection[int]) -> Floats:
        """Along a split sample's ridge Λ is tiny however long the step, and the p-value needs its square root."""
        ratio = super().twice_drop(data, top, held, fixed)
        step = np.abs(held.inner - top.inner).max(axis=0) / top.inner[1]
        for i in np.flatnonzero(ratio < 1e-4 * data.n * np.minimum(step, 1) ** 2):
            # There is one free maximum, so a sign can come only from the rounding of the two peaks.
            ratio[i] = 2 * abs(_log_likelihood_ratio(data.x[data.row[i]], top.inner[:, i], held.inner[:, i]))
        return ratio

    def _free(self, data: Samples) -> Peak:
        span = _narrowest(data.x, (data.n - 1) // 2)[data.row]  # of the closest half
        split = span < data.spread / 50
        peak = self.best_of(data, {}, [np.array([data.middle, np.where(split, np.nan, data.spread)])])
        if (rows := np.flatnonzero(split & (span > 0))).size:
            put(peak, rows, self._between_halves(take(data, rows)))
        peak.status[span == 0] = Status.COLLAPSED
        return peak

    def _about(self, data: Samples, loc: Floats) -> Peak:
        """The best scale for a fixed location, starting between the two middle distances from it."""
        distances = data.x[data.row]
        distances -= loc[:, None]
        below, above = _middle_sizes(distances)
        start, split = np.array([loc, np.sqrt(below) * np.sqrt(above)]), below <= above / 1e3
        peak = self.best_of(data, {0: loc}, [np.where(split, np.nan, start)])
        if (rows := np.flatnonzero(split & (below > 0))).size:
            put(peak, rows, _SplitCauchy().best_of(take(data, rows), {0: loc[rows]}, [start[:, rows]]))
        peak.status[below == 0] = Status.COLLAPSED
        return peak

    def _between_halves(self, data: Samples) -> Peak:
        """A split sample's likelihood has a long, flat ridge from the close half to the rest, along a semicircle.

        The map y = (x - a)/(b - x), with a in one half and b in the other, straightens it. It takes Cauchy
        samples to Cauchy samples, and takes the estimate loc + i scale along.
        """
        x, half, each = data.x[data.row], data.n // 2, np.arange(len(data.row))
        first = (x[:, half - 1 :] - x[:, : half + 1]).argmin(axis=1)  # of the close half
        a, b = x[each, first], np.where(first > 0, x[:, 0], x[:, -1])
        y = np.clip((x - a[:, None]) / (b[:, None] - x), -1e100, 1e100)  # b itself goes to infinity
        start = np.array([0 * a, np.sqrt(_middle_sizes(y.copy())).prod(axis=0)])
        model, mapped = _SplitCauchy(), data._replace(x=y, row=each)
        on_ridge = model.best_of(mapped, {1: start[1]}, [start]).inner
        peak = model.best_of(mapped, {}, [on_ridge])
        w = peak.inner[0] + 1j * peak.inner[1]
        theta = np.array([a + (b - a) * (w / (1 + w)).real, np.abs((b - a) * (1 / (1 + w)).imag)])  # mapped back
        return self.at(data, theta)._replace(status=peak.status)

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
        heights = np.array([self.height(data, np.array([loc, scale])) for loc in tried])
        # A point is on a flank if its neighbour is higher, and too close for a valley to lie between them.
        close, rises = np.diff(tried, axis=0) < scale / 2, np.diff(heights, axis=0) > 0
        on_flank = np.zeros(tried.shape, bool)
        on_flank[:-1] = close & rises
        on_flank[1:] |= close & ~rises
        return np.take_along_axis(tried, np.lexsort((-heights, on_flank), axis=0)[:4], axis=0)


class _SplitCauchy(Cauchy):
    """For samples half far inside the scale and half far outside, where the score's terms are nearly ±1."""

    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        # The scale's score adds up (z² - 1)/(z² + 1), which is ±(1 - 2q/(1 + q)) with q = min(z², 1/z²).
        value, (in_loc, _), ((level, mixed), _) = super().sums(x, *theta)
        z = np.abs(x - theta[0]) / theta[1]
        signs, q = np.sign(z - 1), np.minimum(z, 1 / z) ** 2
        in_scale = total(signs) - 2 * dot(signs, q / (1 + q))
        bend = -in_scale - 4 * total(q / (1 + q) ** 2)
        return iter([value, [in_loc, in_scale], [[level, mixed], [mixed, bend]]])


def _log_likelihood_ratio(x: Floats, theta: Floats, other: Floats) -> float:
    """ℓ(theta) - ℓ(other) for one sample, with 50 decimal digits."""

    def density(value: Decimal, loc: Decimal, scale: Decimal) -> Decimal:
        return scale / ((value - loc) ** 2 + scale**2)

    with localcontext(Context(prec=50, Emin=MIN_EMIN, Emax=MAX_EMAX)):
        first, second = list(map(Decimal, theta)), list(map(Decimal, other))
        ratios = (density(value, *first) / density(value, *second) for value in map(Decimal, x))
        return float(math.prod(ratios, start=Decimal(1)).ln())


def _middle_sizes(values: Floats) -> tuple[Floats, Floats]:
    """The two middle ones of each row's absolute values. It overwrites them."""
    np.abs(values, out=values).sort()
    return values[:, (values.shape[1] - 1) // 2], values[:, values.shape[1] // 2]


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
