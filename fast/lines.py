"""Simple linear regression, y = α + βx + normal error."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fast import exact
from fast.blocks import Kernel, batch_shape, map_rows
from fast.exact import ONE, Exact, exact_sums
from fast.inputs import Floats, everywhere, numeric, real, require, require_finite, require_observations
from fast.passes import Pass, in_passes
from fast.status import Status, Statuses, public, warn_once
from fast.student import moments
from fast.sums import LOSS, coarse, coherence, deviations, dot, moderate, row_sums, total
from fast.tails import MOST_VALUES, t_tail

_OK, _UNSCALED = np.int8(Status.OK), np.int32(0)


class _Spread(NamedTuple):
    """What the errors need, in units of 2**x_unit for x and 2**square_unit for y² that keep it in range."""

    mean_x: Any
    sxx: Any
    rss: Any
    x_unit: Any
    square_unit: Any


@dataclass(frozen=True, repr=False)
class Regression:
    """A fitted line. The errors use the unbiased variance. Most fields are computed on first use."""

    intercept: Any
    slope: Any
    status: Statuses
    _n: int
    _height: Any  # of the line at the mean of x: far from zero, intercept + slope·x would cancel
    _rise: Any  # over 2**x_unit, which stays in range when the slope does not
    _log_ratio: Any  # log(1 + t²/df) for the slope
    _spread: _Spread

    @cached_property
    @np.errstate(all="ignore")
    def sigma2_mle(self) -> Any:
        return np.ldexp(self._spread.rss / self._n, self._spread.square_unit)

    @cached_property
    @np.errstate(all="ignore")
    def sigma2_unbiased(self) -> Any:
        return np.ldexp(self._spread.rss / (self._n - 2), self._spread.square_unit)

    @property
    def intercept_stderr(self) -> Any:
        return self._stderrs[0]

    @property
    def slope_stderr(self) -> Any:
        return self._stderrs[1]

    @cached_property
    def covariance(self) -> Any:
        """Of (intercept, slope), on the last two axes."""
        return _derive(lambda *spread: [_covariance(self._n, self._n - 2, *spread)], *self._spread)[0]

    @cached_property
    def pvalue(self) -> Any:
        """Two-sided, for a slope of zero."""
        df = max(self._n - 2, 1)

        def tail(log_ratio: Floats) -> tuple[Floats]:
            return t_tail(np.sqrt(df * np.expm1(log_ratio)), df, log_ratio)[:1]

        return _derive(tail, self._log_ratio)[0]

    @cached_property
    def _stderrs(self) -> Sequence[Any]:
        def stderrs(mean_x: Any, sxx: Any, rss: Any, x_unit: Any, square_unit: Any) -> tuple[Any, Any]:
            of_intercept, _, of_slope = _variances(self._n, mean_x, sxx, rss / (self._n - 2))
            y_unit = square_unit // 2
            return np.ldexp(of_intercept**0.5, y_unit), np.ldexp(of_slope**0.5, y_unit - x_unit)

        return _derive(stderrs, *self._spread)

    def __repr__(self) -> str:
        names = ["intercept", "slope", "sigma2_mle", "sigma2_unbiased", "intercept_stderr", "slope_stderr"]
        names += ["covariance", "pvalue", "status"]
        return f"Regression({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    @np.errstate(all="ignore")
    def predict(self, x: ArrayLike) -> Any:
        """The line's height at one x, or at the points on the last axis of `x`."""
        x = numeric(x, "x")
        require_finite(x, "x")
        batch_shape(np.shape(self.slope), x.shape[:-1])
        line = self.intercept, self._height, self._rise, self._spread.mean_x, self._spread.x_unit
        intercept, height, rise, mean_x, x_unit = (part[..., None] if x.ndim else part for part in line)
        # Start from the lower of the two known heights: the other is then reached without cancellation.
        central = np.abs(height) < np.abs(intercept)
        step = deviations(x, np.where(central, np.ldexp(mean_x, x_unit), 0))
        if np.any(x_unit):
            step = np.ldexp(step, -x_unit)
        step *= rise
        step += np.where(central, height, intercept)
        return step


def regression(x: ArrayLike, y: ArrayLike) -> Regression:
    """Fit a line by least squares. One `x` may serve a whole batch of `y`."""
    x, y = numeric(x, "x"), numeric(y, "y")
    require_observations(x, "x", 2)
    require_observations(y, "y", 2)
    n = x.shape[-1]
    if y.shape[-1] != n:
        raise ValueError(f"x and y must have the same length: x has {n} observations and y has {y.shape[-1]}")

    passes: list[Pass] = [_rounded, _rounded, _rounded, _exactly] if n > 2 else [_exactly]
    intercept, slope, status, height, rise, log_ratio, *spread = in_passes(passes, x=(x, 1), y=(y, 1))
    warn_once(status)
    return Regression(intercept, slope, public(status), n, height, rise, log_ratio, _Spread(*spread))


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
        return (mean, sxx, sigma2.copy(), _UNSCALED, _UNSCALED), trusted, [np.float64(mean)]

    def exactly(x: NDArray[Any], sigma2: Floats, *_: Floats) -> tuple[Any, Any, Any]:
        sum_x, sum_xx = exact_sums(x)
        mean, sxx, x_unit = _scaled_design(n, sum_x, n * sum_xx - sum_x * sum_x)
        fraction, exponent = np.frexp(sigma2)
        return (mean, sxx, fraction, x_unit, exponent), True, ()

    def finish(*spread: Any) -> tuple[Any, Any]:
        covariance = _covariance(n, 1, *spread)
        return covariance, np.isnan(covariance[..., 1, 1]) * np.int8(Status.CONSTANT_X)

    covariance, status = in_passes([rounded, rounded, exactly], finish, x=(x, 1), sigma2=(sigma2, 0))
    warn_once(status)
    return covariance  # type: ignore[no-any-return]


@np.errstate(all="ignore")
def _derive(kernel: Kernel, *values: Any) -> Sequence[Any]:
    if not values[0].ndim:
        return kernel(*values)
    return map_rows(kernel, *[(value, 0) for value in values], block=MOST_VALUES)


def _variances(n: int, mean_x: Floats, sxx: Floats, sigma2: Floats) -> tuple[Floats, Floats, Floats]:
    """Var α̂, Cov(α̂, β̂) and Var β̂."""
    of_slope = sigma2 / sxx
    return sigma2 / n + mean_x * mean_x * of_slope, 0 - mean_x * of_slope, of_slope


def _covariance(n: int, df: int, mean_x: Any, sxx: Any, rss: Any, x_unit: Any, square_unit: Any) -> Floats:
    of_intercept, between, of_slope = _variances(n, mean_x, sxx, rss / df)
    covariance = np.empty((*of_slope.shape, 2, 2))
    covariance[..., 0, 0] = np.ldexp(of_intercept, square_unit)
    covariance[..., 0, 1] = covariance[..., 1, 0] = np.ldexp(between, square_unit - x_unit)
    covariance[..., 1, 1] = np.ldexp(of_slope, square_unit - 2 * x_unit)
    return covariance


def _sums(x: NDArray[Any], y: NDArray[Any], *line: Floats) -> tuple[Floats, ...]:
    """`line` is what to take off first: x's centre, y's height there and the slope, as far as known."""
    x, y = deviations(x, *line[:1]), deviations(y, *line[1:2])
    if len(line) == 3:
        rise = line[2] * x
        y = np.subtract(y, rise, out=y if len(y) >= len(rise) else rise)
    # Σy² goes first: its routine draws the block into the cache fastest.
    return dot(y, y), dot(x, x), dot(x, y), total(y), total(x)


def _rounded(x: NDArray[Any], y: NDArray[Any], *line: Floats) -> tuple[Any, Any, Any]:
    """Least squares from raw sums or, given an earlier pass's line, on the residuals from that line."""
    n = x.shape[-1]
    if len(x) == 1 < len(y) and not line:  # one design for many rows is centred for nothing
        line = (np.mean(x, dtype=np.float64),)
    sum_yy, sum_xx, sum_xy, sum_y, sum_x = row_sums(_sums, [x, y], *line)
    mean_x, height = sum_x / n, sum_y / n
    sxx, sxy, syy = sum_xx - sum_x * mean_x, sum_xy - sum_y * mean_x, sum_yy - sum_y * height
    slope = sxy / sxx
    rss = syy - slope * sxy

    # How many times cancellation magnifies the rounding of Sxx and of RSS, and (squared) that of a
    # coefficient, against √(df) standard errors.
    sxx_loss, rss_loss = sum_xx / sxx, (sum_yy + slope * slope * sum_xx) / rss
    coefficient_loss = sxx_loss * rss_loss
    if len(line) == 3:
        removed = line[2] * line[2] * sum_xx / rss
        rss_loss, coefficient_loss = rss_loss + np.sqrt(removed), coefficient_loss + removed
        height, slope = line[1] + (height + line[2] * mean_x), slope + line[2]
    if line:
        centre = np.float64(line[0] + mean_x)  # rounded, so move the height to this very float
        height, mean_x = height + slope * (centre - line[0] - mean_x), centre
    intercept = height - slope * mean_x

    # Each coefficient's t²/df: one that is far from zero may be off by more standard errors.
    ratio = slope * slope * sxx / rss
    intercept_ratio = intercept * intercept / (rss * (1 / n + mean_x * mean_x / sxx))
    allowed = LOSS**2 * (np.minimum(ratio, intercept_ratio) + 1 / n) / coherence(x, y)
    trusted = (
        moderate(rss) & (rss_loss < LOSS) & (coefficient_loss < allowed) & (moderate(sxx) & (sxx_loss < LOSS))
    )
    fields = (
        intercept,
        slope,
        _OK,
        height,
        slope.copy(),
        np.log1p(ratio),
        mean_x,
        sxx,
        rss,
        _UNSCALED,
        _UNSCALED,
    )
    if everywhere(trusted):
        return fields, trusted, ()
    guess = (
        coarse(mean_x, sum_xx / n),
        coarse(height, sum_yy / n),
        np.where(abs(sxx_loss) < 1e10, np.float64(slope), 0),
    )
    return fields, trusted, guess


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
    centre = np.nan_to_num(np.ldexp(mean_x, x_unit))
    height = np.ldexp(*(intercept + n * sxy * Exact.of(centre)) / n_sxx)
    slope, slope_unit = sxy / sxx
    line = np.ldexp(*intercept / n_sxx), np.ldexp(slope, slope_unit)
    rise = np.ldexp(slope, slope_unit + x_unit)
    status = np.where(rss == 0, Status.PERFECT_FIT if n > 2 else Status.TWO_POINTS, Status.OK).astype(np.int8)
    status[np.isnan(rss)] = Status.CONSTANT_X
    log_ratio = exact.log1p(*explained / unexplained)
    return (*line, status, height, rise, log_ratio, mean_x, scaled_sxx, rss, x_unit, square_unit), True, ()


def _scaled_design(n: int, sum_x: Exact, n_sxx: Exact) -> tuple[Floats, Floats, exact.Exponents]:
    """The mean and Sxx, NaN if it is zero, of x in the units that bring Sxx near 1, and their exponent."""
    sxx, square_unit = n_sxx / (n * ONE)
    mean, unit = sum_x / (n * ONE)
    return np.ldexp(mean, unit - square_unit // 2), np.where(sxx > 0, sxx, np.nan), square_unit // 2
