"""The passes that fit a straight line, from the quickest to the surest."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fast import exact
from fast.blocks import map_rows
from fast.exact import ONE, Exact, exact_sums
from fast.inputs import Floats
from fast.passes import Pass
from fast.status import Status
from fast.sums import LOSS, coarse, coherence, deviations, dot, moderate, row_sums, total, two_product

UNSCALED = np.int32(0)
_OK = np.int8(Status.OK)
_RESIDUALS = 2**14  # computed at a time, with a dozen temporaries


class Line(NamedTuple):
    """The last five fields are in units that keep them in range: 2**x_unit for x, 2**square_unit for y²."""

    intercept: Any
    slope: Any
    status: Any
    height: Any  # at the rounded mean of x: far from zero, intercept + slope·x would cancel
    rise: Any  # over 2**x_unit, which stays in range when the slope does not
    log_ratio: Any  # log(1 + t²/df) of the slope
    mean_x: Any
    sxx: Any
    rss: Any
    x_unit: Any = UNSCALED
    square_unit: Any = UNSCALED


def passes_for(n: int) -> list[Pass]:
    if n == 2:
        return [_exactly]
    return [_rounded, _rounded, _compensated if n <= _RESIDUALS else _rounded, _exactly]


def _sums(x: NDArray[Any], y: NDArray[Any], *line: Floats) -> tuple[Floats, ...]:
    """`line` is what to take off first: x's centre, y's height there and the slope, as far as known."""
    x, y = deviations(x, *line[:1]), deviations(y, *line[1:2])
    if len(line) == 3:
        rise = line[2] * x
        y = np.subtract(y, rise, out=y if len(y) >= len(rise) else rise)
    # Σy² goes first: its routine draws the block into the cache fastest.
    return dot(y, y), dot(x, x), dot(x, y), total(y), total(x)


def _rounded(x: NDArray[Any], y: NDArray[Any], *line: Any) -> tuple[Line, Any, Any]:
    """Least squares from raw sums or, given an earlier pass's line, on the residuals from that line."""
    n = x.shape[-1]
    if len(x) == 1 < len(y) and not line:  # one design for many rows costs nothing to centre
        line = (np.mean(x, dtype=np.float64),)
    sum_yy, sum_xx, sum_xy, sum_y, sum_x = row_sums(_sums, [x, y], *line)
    mean_x, height = sum_x / n, sum_y / n
    sxx, sxy, syy = sum_xx - sum_x * mean_x, sum_xy - sum_y * mean_x, sum_yy - sum_y * height
    slope = sxy / sxx
    rss = syy - slope * sxy

    # How many times cancellation magnifies the rounding of Sxx and of RSS, and (squared) that of a
    # coefficient, against √df standard errors.
    sxx_loss, rss_loss = sum_xx / sxx, (sum_yy + slope * slope * sum_xx) / rss
    coefficient_loss = sxx_loss * rss_loss
    if len(line) == 3:
        removed = line[2] * line[2] * sum_xx / rss
        rss_loss, coefficient_loss = rss_loss + removed**0.5, coefficient_loss + removed
        height, slope = line[1] + (height + line[2] * mean_x), slope + line[2]
    if line:
        centre = np.float64(line[0] + mean_x)  # rounded, so move the height to this very float
        height, mean_x = height + slope * (centre - line[0] - mean_x), centre
    intercept = height - slope * mean_x

    # Each coefficient's t²/df: one that is far from zero may be off by more standard errors.
    ratio = slope * slope * sxx / rss
    intercept_ratio = intercept * intercept / (rss * (1 / n + mean_x * mean_x / sxx))
    allowed = (np.minimum(ratio, intercept_ratio) + 1 / n) * (LOSS**2 / coherence(x, y))
    trusted = moderate(sxx) & (sxx_loss < LOSS)
    trusted = trusted & moderate(rss) & (rss_loss < LOSS) & (coefficient_loss < allowed)

    def guess() -> tuple[Any, Any, Any]:
        known = np.where(abs(sxx_loss) < 1e10, np.float64(slope), 0)[()]  # beyond that the slope is noise
        centre = coarse(mean_x, sum_xx / n)
        return centre, coarse(height + known * (centre - mean_x), sum_yy / n), known

    return Line(intercept, slope, _OK, height, +slope, np.log1p(ratio), mean_x, sxx, rss), trusted, guess


def _compensated(x: NDArray[Any], y: NDArray[Any], centre: Any, height: Any, slope: Any) -> tuple[Line, Any, Any]:
    """For a nearly perfect fit: correct a line by least squares on its residuals in twice the precision."""
    n, intercept = x.shape[-1], height - slope * centre

    def kernel(x: NDArray[Any], y: NDArray[Any], intercept: Floats, slope: Floats) -> list[Floats]:
        return [_residuals(deviations(x), deviations(y), intercept[:, None], slope[:, None])]

    (residuals,) = map_rows(kernel, (x, 1), (y, 1), (intercept, 0), (slope, 0), block=_RESIDUALS)
    step, trusted, _ = _rounded(x, residuals, centre)

    # What twice the precision still loses, and integers that float64 cannot hold.
    size = intercept * intercept + slope * slope * (centre * centre + step.sxx)
    trusted = trusted & (2.0**-104 * n * n * size < LOSS**2 * step.rss)
    for sample in (x, y):
        if sample.dtype.kind in "iu":
            trusted = trusted & (sample.max(axis=-1) < 2**53) & (sample.min(axis=-1) > -(2**53))

    height = height + (step.height - _residuals(centre, height, intercept, slope) + slope * (step.mean_x - centre))
    intercept, slope = intercept + step.intercept, slope + step.slope
    log_ratio = np.log1p(slope * slope * step.sxx / step.rss)
    fitted = Line(intercept, slope, _OK, height, +slope, log_ratio, step.mean_x, step.sxx, step.rss)
    return fitted, trusted, tuple


def _residuals(x: Floats, y: Floats, intercept: Floats, slope: Floats) -> Floats:
    rise, rise_error = two_product(slope, x)
    level = y - rise
    back = level - y  # Knuth's two-sum
    level_error = (y - (level - back)) - (rise + back)
    return (level - intercept) + (level_error - rise_error)


def _exactly(x: NDArray[Any], y: NDArray[Any], *_: Floats) -> tuple[Line, Any, Any]:
    n = x.shape[-1]
    sum_x, sum_y, sum_xx, sum_xy, sum_yy = exact_sums(x, y)
    # Each is n times its namesake, which keeps it whole.
    sxx, sxy, syy = n * sum_xx - sum_x * sum_x, n * sum_xy - sum_x * sum_y, n * sum_yy - sum_y * sum_y
    explained = sxy * sxy
    unexplained = sxx * syy - explained
    intercept, divisor = sum_y * sxx - sum_x * sxy, n * sxx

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
    return fitted, True, tuple


def scaled_design(n: int, sum_x: Exact, n_sxx: Exact) -> tuple[Floats, Floats, exact.Exponents]:
    """The mean and Sxx, NaN if it is zero, of x in the units that bring Sxx near 1, and their exponent."""
    sxx, square_unit = n_sxx / (n * ONE)
    mean, unit = sum_x / (n * ONE)
    return np.ldexp(mean, unit - square_unit // 2), np.where(sxx > 0, sxx, np.nan), square_unit // 2
