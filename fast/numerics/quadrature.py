"""Expectations under a density known only by its logarithm, for many parameter points at once.

The support is mapped onto the whole line, and the mode found there. Around it a discrete law is summed outwards,
and a continuous one integrated by the trapezoidal rule at ever finer steps, until the sums settle. Across a kink or
a jump they do not, and the integral is taken by bisection.
"""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_ndtr

from fast.model.inputs import Floats
from fast.model.protocol import Range
from fast.numerics.bisection import integrals
from fast.numerics.rows import Index, Mask, sum_tiles, take, until_finished
from fast.numerics.sums import total

_REACH = 10  # of t, on either side of the mode
_POINTS = 1024  # at once; the search for the mode holds thousands of numbers for each

# New nodes, the factor on the sums so far, the weight of the new terms, and a change small enough to stop at.
Level = tuple[Floats, float, float, float]
Formula = Callable[..., Any]  # of x and the parameters


class _Sums(NamedTuple):
    point: Index
    values: Floats  # the mass, and then each integrand's share
    sizes: Floats  # roughly, the same sums of absolute values
    settled: Mask


def expectation(log_density: Formula, integrands: Formula, theta: Floats, support: Range, discrete: bool) -> Floats:
    """The mean of each of `integrands(x, *theta)`: NaN unless the sums settle with a total mass of 1."""
    if theta.shape[1] > _POINTS:
        parts = np.array_split(theta, -(-theta.shape[1] // _POINTS), axis=1)
        return np.hstack([expectation(log_density, integrands, part, support, discrete) for part in parts])
    means = _means(log_density, integrands, theta, support, discrete)
    if discrete and (wide := np.flatnonzero(np.isnan(means[0]))).size:
        means[:, wide] = _means_of_wide_counts(log_density, integrands, theta[:, wide], support)
    return means


def _means_of_wide_counts(log_density: Formula, integrands: Formula, theta: Floats, support: Range) -> Floats:
    """A sum of terms that change slowly equals their integral. Only near the least count must they be added up."""
    low = support[0]
    if low == -inf:
        return _means(log_density, integrands, theta, support, False)

    def shared(x: Floats, side: int) -> Any:
        """The logarithm of the integral's share of a term, or for side -1 of the sum's."""
        return log_ndtr(side * np.log((x - low) / 100) / 0.3)

    def terms(x: Floats, *theta: Floats) -> list[Any]:
        return _weighted(np.exp(log_density(x, *theta) + shared(x, -1)), integrands(x, *theta))

    (near,) = sum_tiles(
        lambda *a: [list(map(total, terms(*a)))], np.arange(low, min(low + 1200, support[1] + 1.0))[None], *theta
    )
    return _means(lambda x, *theta: log_density(x, *theta) + shared(x, 1), integrands, theta, support, False, near)


def _weighted(mass: Floats, values: list[Any]) -> list[Any]:
    """The mass, and then each value times the mass. Where there is no mass, a value may be infinite or NaN."""
    return [np.where(mass > 1e-200, mass * value, 0) for value in [1, *values]]


def _means(
    log_density: Formula, integrands: Formula, theta: Floats, support: Range, discrete: bool, rest: Floats | None = None
) -> Floats:
    """`rest` has the sums over a part of the law that `log_density` leaves out."""
    onto, levels = (_onto_integers, list(_integers())) if discrete else (_onto, list(_halvings()))

    def density(y: Floats, *theta: Floats) -> tuple[Floats, Floats]:
        """The x for a point y of the whole line, and the log-density of y."""
        x, log_slope = onto(y, support)
        log = log_density(x, *theta) + log_slope
        return x, np.where(log < inf, log, -inf)

    def terms(t: Floats, mode: Floats, width: Floats, *theta: Floats) -> list[Any]:
        offset, slope = (t, 1) if discrete else _stretched(t, width)
        x, log = density(mode + offset, *theta)
        return _weighted(np.exp(log) * slope, integrands(x, *theta))

    def level_sum(t: Floats, rows: Index, add: Formula = total) -> Any:
        return sum_tiles(lambda *a: [list(map(add, terms(*a)))], t[None], *settings[:, rows])[0]

    def refine(sums: _Sums, step: int) -> _Sums:
        t, kept, weight, tolerance = levels[step]
        current = kept * sums.values + weight * level_sum(t, sums.point)
        settled = np.abs(current - sums.values) <= tolerance * np.maximum(sums.sizes, np.abs(current))
        return sums._replace(values=current, settled=settled.all(axis=0))

    def finish(sums: _Sums) -> Mask:
        whole = sums.values if rest is None else sums.values + rest[:, sums.point]
        done: Mask = sums.settled & (np.abs(whole[0] - 1) < 1e-6)
        means[:, sums.point[done]] = whole[1:, done] / whole[0, done]
        return done

    mode, width = _locate(lambda y: density(y, *theta[..., None])[1], theta.shape[1], support if discrete else None)
    settings = np.vstack([mode, width, theta])
    points, (nodes, _, weight, _) = np.flatnonzero(~np.isnan(theta).any(axis=0)), levels[0]
    sizes = weight * level_sum(nodes, points, lambda terms: total(np.abs(terms)))
    first = _Sums(points, weight * level_sum(nodes, points), sizes, np.zeros(len(points), bool))
    means = np.full((len(sizes) - 1, len(mode)), np.nan)
    left = until_finished(first, finish, refine, len(levels))
    if not discrete and (rough := take(left, np.flatnonzero(~left.settled))).point.size:
        found = integrals(terms, -_REACH, _REACH, settings[:, rough.point], rough.sizes)
        grain = (np.spacing(np.abs(mode)) / width)[rough.point]  # far from zero, x itself has no more digits
        finish(rough._replace(values=found[:-1], settled=found[-1] < 1e-8 + grain))
    return means


def _stretched(t: Floats, width: Floats) -> tuple[Floats, Floats]:
    """y less the mode, and dy/dt, so that even a power tail dies doubly exponentially in t."""
    inner = 2 * np.sinh(t / 2)
    return width * np.sinh(inner), width * np.cosh(inner) * np.cosh(t / 2)


def _halvings() -> Iterator[Level]:
    """The trapezoidal rule at step 1/4, then the nodes that each halving adds."""
    yield np.linspace(-_REACH, _REACH, 8 * _REACH + 1), 0, 1 / 4, 0
    for step in 1 / 8, 1 / 16, 1 / 32, 1 / 64:
        yield np.arange(step - _REACH, _REACH, 2 * step), 1 / 2, step, 1e-10


def _integers() -> Iterator[Level]:
    """32 integers around the mode, and then as many again each time, up to 16,384."""
    yield np.arange(-16.0, 16), 0, 1, 0
    for reach in 2.0 ** np.arange(4, 13):
        yield np.r_[-2 * reach : -reach, reach : 2 * reach], 1, 1, 1e-11


def _locate(log_density: Callable[[Floats], Floats], count: int, integers: Range | None) -> tuple[Floats, Floats]:
    """The mode, by zooming in from all of float64's range, and how far from it the log-density drops by 1."""
    rows = np.arange(count)
    y = np.tile(np.sinh(np.sinh(np.linspace(-7.2, 7.2, 145))), (count, 1))
    for zoom in range(360):  # each is eightfold, and so many reach the least float
        y = np.rint(y).clip(*integers) if integers else y
        log = log_density(y)
        best = log.argmax(axis=1)
        mode, height = y[rows, best], log[rows, best]
        left = np.where(y < mode[:, None], y, y[:, :1]).max(axis=1)
        right = np.where(y > mode[:, None], y, y[:, -1:]).min(axis=1)
        resolved = (log > height[:, None] - 0.5).sum(axis=1) > 4  # several points of an even grid are near the top
        if np.all((resolved & (zoom > 0)) | (right - left <= (2 if integers else 0)) | (height == -inf)):
            break
        y = _between(left, right)
    reach = (right - left)[:, None] * 2.0 ** np.arange(-4, 40, 2)
    lower = np.minimum(log_density(mode[:, None] - reach), log_density(mode[:, None] + reach))
    return mode, reach[rows, (lower < height[:, None] - 1).argmax(axis=1)]


def _between(left: Floats, right: Floats) -> Floats:
    """A grid for each interval: even in the logarithm if it spans decades, and otherwise even."""
    low, high = np.arcsinh(left), np.arcsinh(right)
    by_decades = np.sinh(np.linspace(low, high, 17, axis=1))
    return np.where((high - low > 1)[:, None], by_decades, np.linspace(left, right, 17, axis=1))


def _onto(y: Floats, support: Range) -> tuple[Floats, Any]:
    """The whole line mapped onto the support, and log dx/dy."""
    low, high = support
    if low == -inf and high == inf:
        return y, 0
    if low == -inf or high == inf:
        x, log_slope = low + np.exp(y) if high == inf else high - np.exp(y), y
    else:
        x = low + (high - low) / (1 + np.exp(-y))
        log_slope = np.log(high - low) - np.logaddexp(0, y) - np.logaddexp(0, -y)
    return x, np.where((low < x) & (x < high), log_slope, -inf)


def _onto_integers(y: Floats, support: Range) -> tuple[Floats, Any]:
    """As `_onto`: no mass outside the support, or where floats skip integers."""
    x = np.clip(y, *support)
    return x, np.where((x == y) & (np.abs(y) < 2**53), 0, -inf)
