"""Each sample's mean and standard deviation, to full precision at any location and scale."""

from typing import NamedTuple

import numpy as np

from fast.model.inputs import Floats, everywhere
from fast.numerics.rows import Index, sum_tiles, take
from fast.numerics.sums import deviations, dot, total


class MeanAndSd(NamedTuple):
    n: int
    centre: Floats
    excess: Floats  # the mean is centre + excess, unrounded
    sd: Floats  # divides by n

    def mean_less(self, value: Floats) -> Floats:
        return self.excess - deviations(value, self.centre)


def mean_and_sd(x: Floats) -> MeanAndSd:
    """The corrected two-pass algorithm: a rough mean, then the deviations from it and their squares."""
    n = x.shape[-1]
    if x.dtype.kind != "f":  # 64-bit integers: subtract first, and round afterwards
        origin = x.mean(axis=-1)
        near = mean_and_sd(deviations(x, origin[..., None]))
        return MeanAndSd(n, origin, near.centre + near.excess, near.sd)

    (centre,) = sum_tiles(lambda x: [total(x) / n], x)
    excess, square = sum_tiles(lambda x, centre: _powers(x - centre, n), x, centre)
    variance = square - excess * excess
    sd = np.sqrt(variance)
    easy = (variance > square / 2 + 1e-280) & (square < 1e280)
    if not everywhere(easy):  # the squares left float64's range, or the spread is as small as the mean's rounding
        if x.ndim == 1:
            return take(mean_and_sd(x[None]), 0)
        hard = np.flatnonzero(~easy)
        centre[hard], excess[hard], sd[hard] = _rescaled(x, centre[hard], hard)
    return MeanAndSd(n, centre, excess, sd)


def _rescaled(x: Floats, rough: Floats, rows: Index) -> tuple[Floats, Floats, Floats]:
    """Those rows again, about a better centre and in units of the mean absolute deviation."""
    n, centre = x.shape[-1], np.where(np.isfinite(rough), rough, 0)

    def mean_of(f: np.ufunc) -> Floats:
        return sum_tiles(lambda x, centre: [total(f(x - centre) / n)], x, centre, rows=rows)[0]

    for _ in range(2):
        centre += mean_of(np.positive)
    unit = mean_of(np.abs) + 1e-300
    mean, square = sum_tiles(lambda x, centre, unit: _powers((x - centre) / unit, n), x, centre, unit, rows=rows)
    return centre, unit * mean, unit * np.sqrt(square - mean * mean)


def _powers(d: Floats, n: int) -> tuple[Floats, Floats]:
    return total(d) / n, dot(d, d) / n
