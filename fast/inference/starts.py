"""Where to start climbing, for a model of which nothing is known but its log-likelihood and its ranges."""

from collections.abc import Callable, Collection, Sequence
from math import inf
from typing import Any

import numpy as np

from fast.model.inputs import Floats
from fast.model.protocol import REAL, Range, edge_distance, move

Logliks = Callable[[Floats], Floats]  # of points of shape (p, tries, problems); -inf where there is none
_MARKS = 33
_POOL = 3  # scattered points for each one that is climbed


def landmarks(columns: Sequence[Floats]) -> Floats:
    """Quantiles of each column and of its logarithm, closest in the tails: (2 × columns, quantiles, problems)."""
    n = columns[0].shape[1]
    ranks = np.rint((n - 1) * (1 - np.cos(np.linspace(0, np.pi, _MARKS))) / 2).astype(np.intp)
    quantiles = np.broadcast_arrays(*[np.sort(column)[:, ranks].T for column in columns])
    return np.array([view for marks in quantiles for view in (marks, np.log(np.where(marks > 0, marks, np.nan)))])


def _middle_and_spread(marks: Floats) -> tuple[Floats, Floats]:
    quartiles, whole = marks[..., 21, :] - marks[..., 11, :], marks[..., -1, :] - marks[..., 0, :]
    return marks[..., _MARKS // 2, :], np.where(quartiles > 0, quartiles, whole) / 1.5


def scaled_to_data(logliks: Logliks, marks: Floats, usual: Floats, ranges: Sequence[Range], free: list[int]) -> Floats:
    """A point at the data's magnitudes. All parameters try them together, and then each in turn."""
    middle, spread = _middle_and_spread(marks)
    size = np.abs(marks[:, [0, -1]]).max(axis=1)
    together = [(0.1, 1, 0.5), (0, 1, 0.5 / len(free))]
    for view in range(len(marks)):
        together += [(middle[view], spread[view], 0.4), (0.1, size[view], 0.2), (0, 1 / size[view], 0.6)]
    tries = np.repeat(usual[:, None], 1 + len(together), axis=1)
    for k, (location, scale, share) in enumerate(together, 1):
        for j in free:
            tries[j, k] = _placed(ranges[j], location, scale * (1 + j / 16), share)
    best, each = logliks(tries).argmax(axis=0), np.arange(usual.shape[1])
    point = tries[:, best, each]

    column = np.maximum(best - 3, 0) // 6 * 2  # whose magnitudes did best
    sizes: list[Any] = [0.1, -0.1, 1, -1, 10]
    for view in column, column + 1:
        m, s, least, most = middle[view, each], spread[view, each], marks[view, 0, each], marks[view, -1, each]
        sizes += [m, s, s * s, 1 / m, 1 / s, 1 / (s * s), np.log(s), least - s / 4, most + s / 4]
    for j in 2 * sorted(free, key=lambda j: ranges[j] != REAL):  # twice round, locations first
        nearby = [move(point[j], step * edge_distance(point[j], ranges[j]), ranges[j]) for step in (0, -2, 2)]
        tries = np.repeat(point[:, None], len(nearby) + len(sizes), axis=1)
        tries[j] = np.broadcast_arrays(*nearby, *sizes)
        point = tries[:, logliks(tries).argmax(axis=0), each]
    return point


def _placed(bounds: Range, location: Any, scale: Any, share: float) -> Any:
    low, high = bounds
    if high == inf:
        return location if low == -inf else low + scale
    return high - scale if low == -inf else low + share * (high - low)


def scattered(
    centre: Floats, units: Floats, marks: Floats, ranges: Sequence[Range], free: Collection[int], count: int, seed: int
) -> Floats:
    """Points around `centre`, alike for every problem. A parameter that lies among the data also tries their places."""
    rng, each = np.random.default_rng(seed), np.arange(centre.shape[1])
    tries = np.repeat(centre[:, None], count, axis=1)
    for j in free:
        low, high = ranges[j]
        steps, kind = 1.5 * rng.standard_normal((count, 1)), rng.permutation(count)[:, None] % 4
        if high - low < inf:
            around = low + (high - low) / (1 + np.exp(1.2 * steps))
        else:  # where the likelihood is flat, its curvature gives no scale
            reach = np.fmin(units[j], np.abs(centre[j]) + 3 * np.fmax(_middle_and_spread(marks[0])[1], 1))
            around = move(centre[j], steps * (reach if ranges[j] == REAL else units[j]), ranges[j])
        among = (marks[:, 0] <= centre[j]) & (centre[j] <= marks[:, -1])
        places = marks[among.argmax(axis=0), :, each].T[np.resize(rng.permutation(_MARKS), count)]
        usable = (kind < 2) & among.any(axis=0) & (low < places) & (places < high) & (high - low > 1)
        tries[j] = np.where(usable, places, np.where((kind == 3) & (len(free) > 2), centre[j], around))
    return tries


def most_likely(logliks: Logliks, scatter: Callable[[int], Floats], count: int) -> list[Floats]:
    """That many starts, each the best of a few scattered points. The best overall would all be near one peak."""
    tries = scatter(_POOL * count)
    best = logliks(tries).reshape(count, _POOL, -1).argmax(axis=1) + _POOL * np.arange(count)[:, None]
    return list(np.take_along_axis(tries, best[None], axis=1).swapaxes(0, 1))
