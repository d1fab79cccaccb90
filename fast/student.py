"""Student's t tests, two-sided: of one mean, and of the difference of two with a pooled variance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fast import exact
from fast.exact import Exact, exact_sums
from fast.inputs import Floats, numeric, require_observations
from fast.passes import in_passes
from fast.status import Status, Statuses, public, warn_once
from fast.sums import LOSS, coarse, coherence, deviations, dot, moderate, row_sums, total
from fast.tails import t_tail

_CONSTANT = np.int8(Status.CONSTANT_SAMPLE)


@dataclass(frozen=True)
class TTest:
    """`lr` is the likelihood ratio statistic of the same hypothesis, n log(1 + t²/df)."""

    statistic: Any
    df: int
    pvalue: Any
    log_pvalue: Any
    lr: Any
    status: Statuses


def t_test(x: ArrayLike, mu0: ArrayLike = 0) -> TTest:
    """Test that the mean of `x` is `mu0`."""
    x = numeric(x, "x")
    require_observations(x, "x", 2)
    return _test([x.shape[-1]], x=(x, 1), mu0=(numeric(mu0, "mu0"), 0))


def two_sample_t_test(x: ArrayLike, y: ArrayLike, difference: ArrayLike = 0) -> TTest:
    """Test that the mean of `x` less that of `y` is `difference`, the variances being equal."""
    x, y = numeric(x, "x"), numeric(y, "y")
    require_observations(x, "x", 1)
    require_observations(y, "y", 1)
    sizes = [x.shape[-1], y.shape[-1]]
    if sum(sizes) < 3:
        raise ValueError("too few observations: x and y have 1 each and need at least 3 together")
    return _test(sizes, x=(x, 1), y=(y, 1), difference=(numeric(difference, "difference"), 0))


def _test(sizes: list[int], **operands: tuple[NDArray[Any], int]) -> TTest:
    n, groups = sum(sizes), len(sizes)
    df = n - groups

    def rounded(*arguments: Any) -> tuple[Any, Any, Any]:
        return _rounded(arguments[:groups], arguments[groups], arguments[groups + 1 :], df)

    def exactly(*arguments: Any) -> tuple[Any, Any, Any]:
        return _exactly(arguments[:groups], arguments[groups], df), True, tuple

    def finish(t: Floats, log_ratio: Floats) -> tuple[Any, ...]:
        status = _CONSTANT * np.isnan(t)
        return t, *t_tail(t, df, log_ratio), n * log_ratio, status

    t, pvalue, log_pvalue, lr, status = in_passes([rounded, rounded, exactly], finish, **operands)
    warn_once(status)
    return TTest(t, df, pvalue, log_pvalue, lr, public(status))


def moments(x: NDArray[Any], *centre: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean of x - centre, its sum of squares about that mean, and its sum of squares about zero."""
    squares, sum_x = row_sums(_sums, [x], *centre)
    mean = sum_x / x.shape[-1]
    return mean, squares - sum_x * mean, squares


def _sums(x: NDArray[Any], centre: Floats | None = None) -> tuple[Floats, Floats]:
    x = deviations(x, centre)
    return dot(x, x), total(x)


def _rounded(samples: Any, null: NDArray[Any], centres: Any, df: int) -> tuple[Any, Any, Any]:
    """t and log(1 + t²/df) from sums about zero or, the second time, about the means that those gave."""
    x, m = samples[0], samples[0].shape[-1]
    gap, ss, squares = moments(x, *centres[:1])
    means, weight = [(gap, squares / m)], 1 / m
    size = squares * coherence(x)  # gap's rounding error is proportional to √(size × weight)
    if len(samples) == 2:
        y, n = samples[1], samples[1].shape[-1]
        mean_y, ss_y, squares_y = moments(y, *centres[1:])
        means.append((mean_y, squares_y / n))
        gap, ss, squares, weight = gap - mean_y, ss + ss_y, squares + squares_y, weight + 1 / n
        size = size + squares_y * coherence(y)

    if len(centres) == 2:
        apart = centres[0] - centres[1]
        gap, size = gap - deviations(null, apart), size + apart * apart / weight
    else:
        gap = gap - deviations(null, *centres)

    ratio = gap * gap / (weight * ss)
    t = gap / np.sqrt(ss * (weight / df))
    trusted = (squares < LOSS * ss) & (size < LOSS**2 * ss * (ratio + 1 / df)) & moderate(ss) & (ratio < 1e300)
    return (t, np.log1p(ratio)), trusted, lambda: [coarse(*mean) for mean in means]


def _exactly(samples: Any, null: NDArray[Any], df: int) -> tuple[Floats, Floats]:
    """As `_rounded`, with the gap and the sum of squares multiplied by the sizes to keep them whole."""
    m = samples[0].shape[-1]
    sum_x, sum_xx = exact_sums(samples[0])
    gap, ss = sum_x - m * Exact.of(null), m * sum_xx - sum_x * sum_x
    if len(samples) == 2:
        n = samples[1].shape[-1]
        sum_y, sum_yy = exact_sums(samples[1])
        gap = n * gap - m * sum_y
        ss = (m + n) * (n * ss + m * (n * sum_yy - sum_y * sum_y))
    fraction, exponent = gap * gap / ss
    t = np.ldexp(np.sqrt(df * fraction), exponent // 2)
    return np.where(gap.integers < 0, -t, t), exact.log1p(fraction, exponent)
