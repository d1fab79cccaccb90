"""Simple linear regression, y = α + βx + normal error."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fast import exact
from fast.blocks import batch_shape
from fast.exact import ONE, Exact, exact_sums
from fast.inputs import Floats, numeric, real, require, require_finite, require_observations
from fast.status import Status, Statuses, public, warn_once
from fast.student import moments
from fast.sums import LOSS, deviations, dot, in_passes, moderate, row_sums, total
from fast.tails import t_tail


@dataclass(frozen=True)
class Regression:
    """The errors and `covariance`, of (intercept, slope), use the unbiased variance. `pvalue` is the slope's."""

    intercept: Any
    slope: Any
    sigma2_mle: Any
    sigma2_unbiased: Any
    intercept_stderr: Any
    slope_stderr: Any
    covariance: Floats
    pvalue: Any
    status: Statuses
    # A point of the line amid the data: far from zero, intercept + slope·x would cancel.
    _centre: Any = field(repr=False)
    _height: Any = field(repr=False)

    @np.errstate(all="ignore")
    def predict(self, x: ArrayLike) -> Any:
        """The line's height at one x, or at the points on the last axis of `x`."""
        x = numeric(x, "x")
        require_finite(x, "x")
        batch_shape(np.shape(self.slope), x.shape[:-1])
        line = self.intercept, self.slope, self._centre, self._height
        intercept, slope, centre, height = (part[..., None] if x.ndim else part for part in line)
        step = deviations(x, centre)
        return np.where(np.abs(step) < np.abs(x * 1.0), height + slope * step, intercept + slope * x)[()]


def regression(x: ArrayLike, y: ArrayLike) -> Regression:
    """Fit a line by least squares. One `x` may serve a whole batch of `y`."""
    x, y = numeric(x, "x"), numeric(y, "y")
    require_observations(x, "x", 2)
    require_observations(y, "y", 2)
    n = x.shape[-1]
    if y.shape[-1] != n:
        raise ValueError(f"x and y must have the same length: x has {n} observations and y has {y.shape[-1]}")

    def finish(*fields: Any) -> tuple[Any, ...]:
        *estimates, t, log_ratio, status, centre, height = fields
        pvalue = t_tail(t, n - 2, log_ratio)[0] if n > 2 else t
        return *estimates, pvalue, status, centre, height

    passes = [_rounded, _rounded, _rounded, _exactly] if n > 2 else [_exactly]
    *fields, status, centre, height = in_passes(passes, finish, x=(x, 1), y=(y, 1))
    warn_once(status)
    return Regression(*fields, public(status), centre, height)  # type: ignore[call-arg, arg-type]


def regression_covariance(x: ArrayLike, sigma2: ArrayLike) -> Floats:
    """The covariance of (α̂, β̂) for the design `x` and the error variance `sigma2`."""
    x, sigma2 = numeric(x, "x"), real(sigma2, "sigma2")
    require_observations(x, "x", 2)
    require(sigma2 >= 0, sigma2, "sigma2", "not be negative")
    n = x.shape[-1]

    def rounded(x: NDArray[Any], sigma2: Floats, *centre: Floats) -> tuple[Any, Any, Any]:
        mean, sxx, squares = moments(x, *centre)
        mean = mean + centre[0] if centre else mean
        trusted = (squares < LOSS * sxx) & moderate(sxx) & moderate(sigma2)
        return [_covariance(n, mean, sxx, sigma2)], trusted, [mean]

    def exactly(x: NDArray[Any], sigma2: Floats, *_: Floats) -> tuple[Any, Any, Any]:
        sum_x, sum_xx = exact_sums(x)
        mean, sxx, x_unit = _scaled_design(n, sum_x, n * sum_xx - sum_x * sum_x)
        fraction, exponent = np.frexp(sigma2)
        return [_unscaled(_covariance(n, mean, sxx, fraction), x_unit, exponent)], True, ()

    def finish(covariance: Floats) -> tuple[Any, Any]:
        return covariance, np.isnan(covariance[:, 1, 1]) * np.int8(Status.CONSTANT_X)

    covariance, status = in_passes([rounded, rounded, exactly], finish, x=(x, 1), sigma2=(sigma2, 0))
    warn_once(status)
    return covariance  # type: ignore[no-any-return]


def _covariance(n: int, mean_x: Floats, sxx: Floats, sigma2: Floats) -> Floats:
    slope_variance = sigma2 / sxx
    covariance = np.empty((len(slope_variance), 2, 2))
    covariance[:, 0, 0] = sigma2 / n + mean_x * mean_x * slope_variance
    covariance[:, 0, 1] = covariance[:, 1, 0] = -mean_x * slope_variance
    covariance[:, 1, 1] = slope_variance
    return covariance


def _errors(n: int, mean_x: Floats, sxx: Floats, rss: Floats) -> tuple[Floats, ...]:
    """The result's fields from sigma2_mle to covariance."""
    sigma2 = rss / (n - 2)
    covariance = _covariance(n, mean_x, sxx, sigma2)
    return rss / n, sigma2, np.sqrt(covariance[:, 0, 0]), np.sqrt(covariance[:, 1, 1]), covariance


def _sums(x: NDArray[Any], y: NDArray[Any], *line: Floats) -> tuple[Floats, ...]:
    if line:
        centre, height, slope = line
        x = deviations(x, centre)
        y = deviations(y, height)
        y -= slope * x
    else:
        x, y = deviations(x), deviations(y)
    return total(x), total(y), dot(x, x), dot(x, y), dot(y, y)


def _rounded(x: NDArray[Any], y: NDArray[Any], *line: Floats) -> tuple[Any, Any, Any]:
    """Least squares from raw sums or, given an earlier pass's line, on the residuals from that line."""
    n = x.shape[-1]
    sum_x, sum_y, sum_xx, sum_xy, sum_yy = row_sums(_sums, [x, y], *line)
    mean_x, mean_y = sum_x / n, sum_y / n
    sxx, sxy, syy = sum_xx - sum_x * mean_x, sum_xy - sum_y * mean_x, sum_yy - sum_y * mean_y
    slope = sxy / sxx
    rss = syy - slope * sxy

    # Rounding errors are proportional to the size of what was summed, and of the line taken off before.
    summed = sum_yy + slope * slope * sum_xx
    slope_error = np.sqrt(summed * sum_xx) / sxx
    if line:
        slope = slope + line[2]
        centre = line[0] + mean_x
        height = line[1] + (mean_y + line[2] * mean_x + slope * (centre - line[0] - mean_x))
        removed = line[2] * line[2] * sum_xx
        rss_error, size = summed + np.sqrt(removed * rss), summed + removed
    else:
        centre, height, rss_error, size = mean_x, mean_y, summed, summed
    intercept = height - slope * centre
    steepness = np.abs(slope)
    intercept_error = np.abs(centre) * (slope_error + steepness) + np.sqrt(size / n)

    errors = _errors(n, centre, sxx, rss)
    intercept_stderr, slope_stderr = errors[2:4]
    trusted = (
        (sum_xx < LOSS * sxx)
        & moderate(sxx)
        & moderate(rss)
        & (rss_error < LOSS * rss)
        & (slope_error < LOSS * np.maximum(steepness, slope_stderr))
        & (intercept_error < LOSS * np.maximum(np.abs(intercept), intercept_stderr))
    )
    t = slope / slope_stderr
    status = np.zeros(len(t), np.int8)
    centres, heights = np.empty((2, len(t)))
    centres[:], heights[:] = centre, height
    fields = intercept, slope, *errors, t, np.log1p(t * t / (n - 2)), status, centres, heights
    return fields, trusted, (centre, heights, np.where(sum_xx < 1e10 * sxx, slope, 0))


def _exactly(x: NDArray[Any], y: NDArray[Any], *_: Floats) -> tuple[Any, Any, Any]:
    n = x.shape[-1]
    sum_x, sum_y, sum_xx, sum_xy, sum_yy = exact_sums(x, y)
    # Each is n times its namesake, which keeps it whole.
    sxx, sxy, syy = n * sum_xx - sum_x * sum_x, n * sum_xy - sum_x * sum_y, n * sum_yy - sum_y * sum_y
    explained = sxy * sxy
    unexplained = sxx * syy - explained
    n_sxx = n * sxx
    intercept = sum_y * sxx - sum_x * sxy  # over n_sxx

    mean_x, scaled_sxx, x_unit = _scaled_design(n, sum_x, sxx)
    rss, square_unit = unexplained / n_sxx
    mle, unbiased, intercept_stderr, slope_stderr, covariance = _errors(n, mean_x, scaled_sxx, rss)
    errors = (
        np.ldexp(mle, square_unit),
        np.ldexp(unbiased, square_unit),
        np.ldexp(intercept_stderr, square_unit // 2),
        np.ldexp(slope_stderr, square_unit // 2 - x_unit),
        _unscaled(covariance, x_unit, square_unit),
    )

    fraction, exponent = explained / unexplained
    t = np.ldexp(np.sqrt((n - 2) * fraction), exponent // 2)
    centre = np.nan_to_num(np.ldexp(mean_x, x_unit))
    height = np.ldexp(*(intercept + n * sxy * Exact.of(centre)) / n_sxx)
    status = np.where(np.isnan(t), Status.PERFECT_FIT if n > 2 else Status.TWO_POINTS, 0).astype(np.int8)
    status[np.isnan(rss)] = Status.CONSTANT_X
    line = np.ldexp(*intercept / n_sxx), np.ldexp(*sxy / sxx)
    return (*line, *errors, t, exact.log1p(fraction, exponent), status, centre, height), True, ()


def _scaled_design(n: int, sum_x: Exact, n_sxx: Exact) -> tuple[Floats, Floats, exact.Exponents]:
    """The mean and Sxx, NaN if it is zero, of x in the units that bring Sxx near 1, and their exponent."""
    sxx, square_unit = n_sxx / (n * ONE)
    mean, unit = sum_x / (n * ONE)
    return np.ldexp(mean, unit - square_unit // 2), np.where(sxx > 0, sxx, np.nan), square_unit // 2


def _unscaled(covariance: Floats, x_unit: exact.Exponents, square_unit: NDArray[Any]) -> Floats:
    powers_of_x = np.array([[0, 1], [1, 2]])
    return np.ldexp(covariance, square_unit[:, None, None] - x_unit[:, None, None] * powers_of_x)
