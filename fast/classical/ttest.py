"""Student's t tests, two-sided: of one mean, and of the difference of two with a pooled variance.

In both, t = gap / √(weight × ss / df). The gap is the estimate less its null value, and has the variance
weight × σ²; ss is the sum of squares about the means.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fast.classical.passes import Attempt, Pass, in_passes
from fast.model.inputs import Floats, numeric, observations
from fast.numerics import exact
from fast.numerics.blocks import Operand
from fast.numerics.exact import Exact, exact_moments
from fast.numerics.sums import LOSS, coarse, deviations, moderate, moments, rounding_of_mean, two_difference
from fast.numerics.tails import t_tail
from fast.status import Status, Statuses, public, warn_once
from fast.tables import Tabular

_CONSTANT = np.int8(Status.CONSTANT_SAMPLE)


@dataclass(frozen=True, repr=False)
class TTest(Tabular):
    """`lr` is the likelihood ratio statistic of the same hypothesis, n log(1 + t²/df)."""

    statistic: Any
    df: int
    pvalue: Any
    log_pvalue: Any
    lr: Any
    status: Statuses

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("statistic", "df", "pvalue", "log_pvalue", "lr", "status")}


def t_test(x: ArrayLike, mu0: ArrayLike = 0) -> TTest:
    """Test that the mean of `x` is `mu0`.

    Parameters
    ----------
    x : array_like
        Observations on the last axis, and any batch on the others.
    mu0 : array_like
        It broadcasts against the batch.

    Returns
    -------
    TTest
        t, its two-sided p-value, and the likelihood ratio statistic of the same hypothesis.

    Examples
    --------
    >>> print(t_test([1, 2, 4], mu0=1).pvalue.round(4))
    0.2697
    """
    x = observations(x, "x", 2)
    n = x.shape[-1]
    return _test([_one_sample, _one_sample, _one_sample_exactly], n, n - 1, x=(x, 1), mu0=(numeric(mu0, "mu0"), 0))


def two_sample_t_test(x: ArrayLike, y: ArrayLike, difference: ArrayLike = 0) -> TTest:
    """Test that the mean of `x` less that of `y` is `difference`, the variances being equal.

    Parameters
    ----------
    x, y : array_like
        Observations on the last axis, and any batch on the others. The two lengths may differ.
    difference : array_like
        It broadcasts against the batch.

    Returns
    -------
    TTest
        t, its two-sided p-value, and the likelihood ratio statistic of the same hypothesis.

    Examples
    --------
    >>> print(two_sample_t_test([1, 2, 3], [3, 5]).statistic.round(4))
    -1.8974
    """
    x, y = observations(x, "x", 1), observations(y, "y", 1)
    n = x.shape[-1] + y.shape[-1]
    if n < 3:
        raise ValueError("too few observations: x and y have 1 each and need at least 3 together")
    passes: list[Pass] = [_two_samples, _two_samples, _two_samples_exactly]
    return _test(passes, n, n - 2, x=(x, 1), y=(y, 1), difference=(numeric(difference, "difference"), 0))


def _test(passes: Sequence[Pass], n: int, df: int, **operands: Operand) -> TTest:
    """Each pass finds t and log(1 + t²/df), which outlives an overflow of t."""

    def finish(t: Floats, log_ratio: Floats) -> tuple[Any, ...]:
        return t, *t_tail(t, df, log_ratio), n * log_ratio, _CONSTANT * np.isnan(t)

    t, pvalue, log_pvalue, lr, status = in_passes(passes, finish, **operands)
    warn_once(status)
    return TTest(t, df, pvalue, log_pvalue, lr, public(status))


def _one_sample(x: NDArray[Any], mu0: NDArray[Any], centre: Any = None) -> Attempt:
    """From sums about zero or, the second time, about the mean that those gave."""
    n = x.shape[-1]
    mean, ss, squares = moments(x, centre)
    gap = mean - deviations(mu0, centre)
    fields, trusted = _studentised(gap, 1 / n, ss, n - 1, squares, rounding_of_mean(x, ss, squares))
    return Attempt(fields, trusted, lambda: [coarse(mean, squares / n)])


def _two_samples(
    x: NDArray[Any], y: NDArray[Any], difference: NDArray[Any], centre_x: Any = None, centre_y: Any = None
) -> Attempt:
    m, n = x.shape[-1], y.shape[-1]
    mean_x, ss_x, squares_x = moments(x, centre_x)
    mean_y, ss_y, squares_y = moments(y, centre_y)
    if centre_x is None:
        null = deviations(difference)
    else:  # the difference may all but cancel the distance between the centres, so that needs all its bits
        apart, apart_error = two_difference(centre_x, centre_y)
        null = deviations(difference, apart) - apart_error
    gap, ss = mean_x - mean_y - null, ss_x + ss_y
    rounded = rounding_of_mean(x, ss_x, squares_x) + rounding_of_mean(y, ss_y, squares_y)
    fields, trusted = _studentised(gap, 1 / m + 1 / n, ss, m + n - 2, squares_x + squares_y, rounded)
    return Attempt(fields, trusted, lambda: [coarse(mean_x, squares_x / m), coarse(mean_y, squares_y / n)])


def _studentised(gap: Floats, weight: float, ss: Floats, df: int, squares: Floats, rounded: Floats) -> tuple[Any, Any]:
    """The fields, and the rows in which they keep their digits.

    Rounding moves ss by about ε × `squares`, and the gap by about ε √(weight × `rounded`).
    """
    t = gap / np.sqrt(ss * (weight / df))
    ratio = gap * gap / (weight * ss)  # t²/df
    sure_of_ss = squares < LOSS * ss
    sure_of_gap = rounded < LOSS**2 * ss * (ratio + 1 / df)  # against √(gap² + its standard error²)
    return (t, np.log1p(ratio)), sure_of_ss & sure_of_gap & moderate(ss) & (ratio < 1e300)


def _one_sample_exactly(x: NDArray[Any], mu0: NDArray[Any], *_: Any) -> Attempt:
    n = x.shape[-1]
    sum_x, n_ss = exact_moments(x)
    return _studentised_exactly(sum_x - n * Exact.of(mu0), n_ss, n - 1)


def _two_samples_exactly(x: NDArray[Any], y: NDArray[Any], difference: NDArray[Any], *_: Any) -> Attempt:
    m, n = x.shape[-1], y.shape[-1]
    (sum_x, m_ss_x), (sum_y, n_ss_y) = exact_moments(x), exact_moments(y)
    gap = n * sum_x - m * sum_y - m * n * Exact.of(difference)
    return _studentised_exactly(gap, (m + n) * (n * m_ss_x + m * n_ss_y), m + n - 2)


def _studentised_exactly(gap: Exact, weighted_ss: Exact, df: int) -> Attempt:
    """To keep them whole, the gap comes multiplied by the samples' sizes, and weight × ss by their squares."""
    fraction, exponent = gap * gap / weighted_ss
    t = np.ldexp(np.sqrt(df * fraction), exponent // 2)
    return Attempt((np.where(gap.integers < 0, -t, t), exact.log1p(fraction, exponent)))
