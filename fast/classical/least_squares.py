"""The passes that fit a straight line, from the quickest to the surest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fast.classical.passes import Attempt, Pass
from fast.model.inputs import Floats
from fast.numerics import exact
from fast.numerics.blocks import map_rows
from fast.numerics.exact import ONE, Exact, exact_sums
from fast.numerics.sums import (
    LONG,
    LOSS,
    TOTAL_ROUNDING,
    coarse,
    coherence,
    deviations,
    dot,
    moderate,
    row_sums,
    total,
    two_difference,
    two_product,
)
from fast.status import Status

UNSCALED = np.int32(0)
_OK = np.int8(Status.OK)
_RESIDUALS = 2**14  # computed at a time, with a dozen temporaries


class Line(NamedTuple):
    """A fitted line, and the sums from which its errors follow."""

    intercept: Any
    slope: Any
    status: Any
    height: Any  # at the rounded mean of x: far from zero, intercept + slope·x would cancel
    rise: Any  # over 2**x_unit, which stays in range when the slope does not
    log_ratio: Any  # log(1 + t²/df) of the slope
    # These are in units that keep them in range: 2**x_unit for x, and 2**square_unit for y².
    mean_x: Any
    sxx: Any
    rss: Any
    x_unit: Any = UNSCALED
    square_unit: Any = UNSCALED

    @property
    def scaled_sums(self) -> tuple[Any, ...]:
        return self.mean_x, self.sxx, self.rss, self.x_unit, self.square_unit


def passes_for(n: int) -> list[Pass]:
    if n == 2:  # no residual is left, and only exact sums can tell that
        return [_exactly]
    return [_rounded, _rounded, _compensated if n <= _RESIDUALS else _rounded, _exactly]


def _rounded(x: NDArray[Any], y: NDArray[Any], centre: Any = None, level: Any = None, tilt: Any = None) -> Attempt:
    """Least squares on the data or, given an earlier pass's line level + tilt × (x - centre), on its residuals."""
    n = x.shape[-1]
    if centre is None and len(x) == 1 < len(y):  # one design for many rows costs nothing to centre
        centre = np.mean(x, dtype=np.float64)
    sum_yy, sum_xx, sum_xy, sum_y, sum_x = row_sums(_sums, [x, y], centre, level, tilt)
    mean_x, height = sum_x / n, sum_y / n
    sxx = sum_xx - sum_x * mean_x
    sxy = sum_xy - sum_y * mean_x
    syy = sum_yy - sum_y * height
    slope = sxy / sxx
    rss = syy - slope * sxy

    # Cancellation magnifies rounding: that of Sxx and of RSS so many times, against themselves, and that of a
    # coefficient the root of so many times, against √df standard errors.
    sxx_loss = sum_xx / sxx
    rss_loss = (sum_yy + slope * slope * sum_xx) / rss
    coefficient_loss = sxx_loss * rss_loss

    if tilt is not None:  # put the earlier line back; taking it off rounded each residual
        removed = tilt * tilt * sum_xx / rss
        rss_loss, coefficient_loss = rss_loss + removed**0.5, coefficient_loss + removed
        height, slope = level + (height + tilt * mean_x), slope + tilt
    if centre is not None:  # the mean of x is rounded, so move the height to that very float
        rounded_mean = np.float64(centre + mean_x)
        height, mean_x = height + slope * (rounded_mean - centre - mean_x), rounded_mean
    intercept = height - slope * mean_x

    # Each coefficient's t²/df. One that is far from zero may be off by more standard errors.
    slope_ratio = slope * slope * sxx / rss
    intercept_ratio = intercept * intercept / (rss * (1 / n + mean_x * mean_x / sxx))
    slope_loss, intercept_loss = _averaged(coefficient_loss, x, y)
    sure_of_slope = slope_loss < LOSS**2 * (slope_ratio + 1 / n)
    sure_of_intercept = intercept_loss < LOSS**2 * (intercept_ratio + 1 / n)
    sure_of_sxx = moderate(sxx) & (sxx_loss < LOSS)
    sure_of_rss = moderate(rss) & (rss_loss < LOSS)

    def guess() -> tuple[Any, Any, Any]:
        tilt = np.where(abs(sxx_loss) < 1e10, np.float64(slope), 0)[()]  # beyond that the slope is noise
        centre = coarse(mean_x, sum_xx / n)
        return centre, coarse(height + tilt * (centre - mean_x), sum_yy / n), tilt

    line = Line(intercept, slope, _OK, height, slope, np.log1p(slope_ratio), mean_x, sxx, rss)
    return Attempt(line, sure_of_sxx & sure_of_rss & sure_of_slope & sure_of_intercept, guess)


def _averaged(loss: Any, x: NDArray[Any], y: NDArray[Any]) -> tuple[Any, Any]:
    """What is left of the coefficients' loss, for the slope and for the intercept, once a long row's errors cancel.

    The noise's own share of it is 1. That reaches the slope through Σxy, whose terms are equal only if both factors
    are, and the intercept through Σy. Any other share may come from either sample, or from rounding a total.
    """
    if x.shape[-1] < LONG:
        return loss, loss
    in_x, in_y = coherence(x), coherence(y)
    others = (loss - 1) * np.maximum(np.maximum(in_x, in_y), TOTAL_ROUNDING)
    return np.minimum(in_x, in_y) + others, in_y + others


def _sums(x: NDArray[Any], y: NDArray[Any], centre: Any = None, level: Any = None, tilt: Any = None) -> tuple[Any, ...]:
    x, y = deviations(x, centre), deviations(y, level)
    if tilt is not None:
        rise = tilt * x
        y = np.subtract(y, rise, out=y if len(y) >= len(rise) else rise)  # both are temporaries
    # Σy² goes first: its routine draws the block into the cache fastest.
    return dot(y, y), dot(x, x), dot(x, y), total(y), total(x)


def _compensated(x: NDArray[Any], y: NDArray[Any], centre: Any, level: Any, slope: Any) -> Attempt:
    """For a nearly perfect fit: correct a line by least squares on its residuals in twice the precision."""
    n, intercept = x.shape[-1], level - slope * centre

    def kernel(x: NDArray[Any], y: NDArray[Any], intercept: Floats, slope: Floats) -> list[Floats]:
        return [_residuals(deviations(x), deviations(y), intercept[:, None], slope[:, None])]

    (residuals,) = map_rows(kernel, (x, 1), (y, 1), (intercept, 0), (slope, 0), block=_RESIDUALS)
    fields, trusted, _ = _rounded(x, residuals, centre)
    step = Line(*fields)

    # A residual is still off by about ε² times the line's size.
    squared_size = intercept * intercept + slope * slope * (centre * centre + step.sxx)
    trusted = trusted & (2.0**-104 * n * n * squared_size < LOSS**2 * step.rss)
    for sample in (x, y):
        if sample.dtype.kind in "iu":  # the kernel rounds integers of over 53 bits
            trusted = trusted & (sample.max(axis=-1) < 2**53) & (sample.min(axis=-1) > -(2**53))

    # The line misses (centre, level) by what its intercept lost in rounding.
    miss = _residuals(centre, level, intercept, slope)
    height = level + (step.height - miss + slope * (step.mean_x - centre))
    intercept, slope = intercept + step.intercept, slope + step.slope
    log_ratio = np.log1p(slope * slope * step.sxx / step.rss)
    return Attempt(Line(intercept, slope, _OK, height, slope, log_ratio, step.mean_x, step.sxx, step.rss), trusted)


def _residuals(x: Floats, y: Floats, intercept: Floats, slope: Floats) -> Floats:
    """y - slope × x - intercept, with the rounding errors of the first two operations put back."""
    rise, rise_error = two_product(slope, x)
    rest, rest_error = two_difference(y, rise)
    return (rest - intercept) + (rest_error - rise_error)


def _exactly(x: NDArray[Any], y: NDArray[Any], *_: Any) -> Attempt:
    n = x.shape[-1]
    sum_x, sum_y, sum_xx, sum_xy, sum_yy = exact_sums(x, y)
    # Each is n times its namesake, which keeps it whole.
    sxx = n * sum_xx - sum_x * sum_x
    sxy = n * sum_xy - sum_x * sum_y
    syy = n * sum_yy - sum_y * sum_y
    # Over the divisor, these are the explained and the residual sum of squares, and the intercept.
    divisor = n * sxx
    explained = sxy * sxy
    unexplained = sxx * syy - explained
    intercept = sum_y * sxx - sum_x * sxy

    mean_x, scaled_sxx, x_unit = scaled_design(n, sum_x, sxx)
    rss, square_unit = unexplained / divisor
    slope, slope_unit = sxy / sxx
    centre = Exact.of(np.nan_to_num(np.ldexp(mean_x, x_unit)))
    status = np.where(rss == 0, Status.PERFECT_FIT if n > 2 else Status.TWO_POINTS, Status.OK)
    fitted = Line(
        intercept=np.ldexp(*intercept / divisor),
        slope=np.ldexp(slope, slope_unit),
        status=np.where(np.isnan(rss), Status.CONSTANT_X, status).astype(np.int8),
        height=np.ldexp(*(intercept + n * sxy * centre) / divisor),
        rise=np.ldexp(slope, slope_unit + x_unit),
        log_ratio=exact.log1p(*explained / unexplained),
        mean_x=mean_x,
        sxx=scaled_sxx,
        rss=rss,
        x_unit=x_unit,
        square_unit=square_unit,
    )
    return Attempt(fitted)


def scaled_design(n: int, sum_x: Exact, n_sxx: Exact) -> tuple[Floats, Floats, exact.Exponents]:
    """The mean and Sxx, NaN if it is zero, of x in the units that bring Sxx near 1, and their exponent."""
    sxx, square_unit = n_sxx / (n * ONE)
    mean, unit = sum_x / (n * ONE)
    return np.ldexp(mean, unit - square_unit // 2), np.where(sxx > 0, sxx, np.nan), square_unit // 2
