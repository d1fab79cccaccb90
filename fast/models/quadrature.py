"""Expectations under a density known only by its logarithm, for many parameter points at once."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any

import numpy as np

from fast.inputs import Floats
from fast.models.base import Range
from fast.models.rows import Index, sum_tiles
from fast.sums import total


def expectation(
    log_density: Callable[..., Any], integrands: Callable[..., list[Any]], theta: Floats, support: Range, discrete: bool
) -> Floats:
    """The mean of each of `integrands(x, *theta)`: NaN unless the sums settle with a total mass of 1."""

    def density(y: Floats, *theta: Floats) -> tuple[Floats, Floats]:
        """The x for a point y of the whole line, and the log-density of y."""
        x, log_slope = _onto_integers(y, support) if discrete else _onto(y, support)
        log = log_density(x, *theta) + log_slope
        return x, np.where(log < inf, log, -inf)

    def sums(t: Floats, mode: Floats, width: Floats, *theta: Floats) -> list[Any]:
        inner = 0 if discrete else 2 * np.sinh(t / 2)  # so that even a power tail dies doubly exponentially
        x, log = density(mode + (t if discrete else width * np.sinh(inner)), *theta)
        stretch = 1 if discrete else width * np.cosh(inner) * np.cosh(t / 2)
        mass = np.exp(log) * stretch
        return [[total(np.where(mass > 1e-200, mass * value, 0)) for value in [1, *integrands(x, *theta)]]]

    columns = theta[..., None]
    mode, width = _locate(lambda y: density(y, *columns)[1], theta.shape[1], discrete)
    levels = _integers() if discrete else _halvings()

    def level_sum(t: Floats, rows: Index) -> Any:
        grid = np.broadcast_to(t, (len(rows), len(t)))
        return sum_tiles(sums, grid, mode[rows], width[rows], *theta[:, rows])[0]

    pending = np.flatnonzero(~np.isnan(theta).any(axis=0))
    previous = level_sum(next(levels), pending)
    result = np.full((len(previous) - 1, len(mode)), np.nan)
    for level, t in enumerate(levels):
        current = previous + level_sum(t, pending)
        step = 1 if discrete else 2.0 ** (-3 - level)
        change = np.abs(current - previous * (1 if discrete else 2)).max(axis=0) / np.abs(current).max(axis=0)
        # A smooth integrand's error is about the square of the change. Rounding in x may forbid a small one.
        settled = (change < (1e-11 if discrete else 1e-9 * 4**level)) & (np.abs(step * current[0] - 1) < 1e-6)
        result[:, pending[settled]] = current[1:, settled] / current[0, settled]
        pending, previous = pending[~settled], current[:, ~settled]
        if not pending.size:
            break
    return result


def _halvings() -> Iterator[Floats]:
    """The trapezoidal rule's nodes on [-10, 10] at step 1/4, then those that each halving adds."""
    yield np.arange(-40, 41) / 4
    for level in range(3, 10):
        yield np.arange(1 - 10 * 2**level, 10 * 2**level, 2) / 2**level


def _integers() -> Iterator[Floats]:
    yield np.arange(-16.0, 16)
    for reach in 2.0 ** np.arange(4, 21):
        yield np.r_[-2 * reach : -reach, reach : 2 * reach]


def _locate(log_density: Callable[[Floats], Floats], count: int, discrete: bool) -> tuple[Floats, Floats]:
    """The mode, by zooming in from all of float64's range, and how far from it the log-density drops by 1."""
    rows = np.arange(count)
    y = np.tile(np.sinh(np.sinh(np.linspace(-7.2, 7.2, 145))), (count, 1))
    for _ in range(80):
        y = np.rint(y) if discrete else y
        log = log_density(y)
        best = log.argmax(axis=1)
        mode, height = y[rows, best], log[rows, best]
        left = np.where(y < mode[:, None], y, y[:, :1]).max(axis=1)
        right = np.where(y > mode[:, None], y, y[:, -1:]).min(axis=1)
        level = (log > height[:, None] - 0.5).sum(axis=1) > 4
        if np.all((level & (y.shape[1] < 145)) | (right - left <= 2 * discrete) | (height == -inf)):
            break
        ends = np.arcsinh(left), np.arcsinh(right)
        y = np.where(
            (ends[1] - ends[0] > 1)[:, None],
            np.sinh(np.linspace(*ends, 17, axis=1)),
            np.linspace(left, right, 17, axis=1),
        )
    reach = (right - left)[:, None] * 2.0 ** np.arange(-4, 40, 2)
    lower = np.minimum(log_density(mode[:, None] - reach), log_density(mode[:, None] + reach))
    return mode, reach[rows, (lower < height[:, None] - 1).argmax(axis=1)]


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
    x = np.clip(y, *support)
    return x, np.where((x == y) & (np.abs(y) < 2**53), 0, -inf)
