"""Tail probabilities of the chi-square and t laws, with logarithms that survive their underflow."""

import math
from functools import lru_cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import special

from fast.inputs import Floats

_FAR = 12.0  # from this |t| on, twenty terms of the series in 1/t² reach rounding level for any df
_MANY = 400  # values; for fewer, one call of scipy's stdtr beats the many calls of a polynomial
_BEND = 4.0  # s = _BEND / (_BEND + |t|) maps the half-line to (0, 1]


def chi2_tail(statistic: Floats, df: int) -> tuple[Floats, Floats]:
    """P(χ²_df ≥ statistic) and its logarithm. Call it inside a kernel, where log 0 is quiet."""
    half = statistic / 2
    if df == 1:
        log_p = np.log(special.erfcx(np.sqrt(half))) - half
    elif df == 2:
        log_p = 0.0 - half
    else:
        log_p = np.log(special.chdtrc(df, statistic))
        far = (log_p < -600) & np.isfinite(half)
        if far.any():
            # Two more degrees of freedom add h^a e^-h / Γ(a + 1) to the tail, where a = df / 2.
            log_far = chi2_tail(statistic[far], 2 - df % 2)[1]
            for a in np.arange(2 - df % 2, df, 2) / 2:
                log_far = np.logaddexp(log_far, a * np.log(half[far]) - half[far] - math.lgamma(a + 1))
            log_p[far] = log_far
    return np.exp(log_p), log_p


def t_tail(t: Floats, df: int, log_ratio: Floats) -> tuple[Floats, Floats]:
    """P(|T_df| ≥ |t|) and its logarithm, given log_ratio = log(1 + t²/df), which outlives an overflow of t.

    The tail is (1 + t²/df)^(-df/2) times a factor that falls slowly from 1.
    """
    size = np.abs(t)
    if size.size >= _MANY:
        log_p = np.log(_interpolated_factor(size, df)) - df / 2 * log_ratio
        np.minimum(log_p, 0, out=log_p)
    else:
        log_p = np.log(_near_tail(size, df))
        far = size >= _FAR
        if np.count_nonzero(far):
            log_p[far] = np.log(_far_factor(size[far], df)) - df / 2 * log_ratio[far]
    return np.exp(log_p), log_p


def _far_factor(t: Floats, df: int) -> Floats:
    """√(1 + df/t²) ₂F₁(½, 1; a + 1; -df/t²) / (a B(a, ½)), where a = df/2."""
    z = df / (t * t)
    ratios, constant = _far_series(df)
    series: Floats = 1 + np.cumprod(np.multiply.outer(z, ratios), axis=-1).sum(axis=-1)
    return constant * np.sqrt(1 + z) * series


@lru_cache(maxsize=256)
def _far_series(df: int) -> tuple[Floats, float]:
    k, a = np.arange(20), df / 2
    # scipy's beta loses digits at large a, so take the constant from the tail itself where the series starts.
    ratios = -(k + 0.5) / (k + a + 1)
    z = df / _FAR**2
    series = 1 + np.cumprod(z * ratios).sum()
    return ratios, float(_near_factor(np.array(_FAR), df) / (math.sqrt(1 + z) * series))


def _near_factor(t: Floats, df: int) -> Floats:
    return _near_tail(t, df) * np.exp(df / 2 * np.log1p(t * t / df))


def _near_tail(t: Floats, df: int) -> Floats:
    # scipy's stdtr keeps only 9 digits near t = 0 at one degree of freedom.
    return 2 / np.pi * np.arctan2(1, t) if df == 1 else 2 * special.stdtr(df, -t)


def _interpolated_factor(t: Floats, df: int) -> Floats:
    s = _BEND / (_BEND + t)
    u = 2 * s - 1
    highest, *others = _coefficients(df)
    value = np.full_like(u, highest)
    for coefficient in others:
        value *= u
        value += coefficient
    return value * _envelope(s, df)


def _envelope(s: Floats, df: int) -> Floats:
    """s √(1 + t²/df). The factor over this is like Mills's ratio: smooth in s on all of [0, 1], for any df."""
    return np.sqrt(s * s + (1 - s) ** 2 * (_BEND**2 / df))


@lru_cache(maxsize=256)
def _coefficients(df: int) -> list[float]:
    """The polynomial in 2s - 1 through factor / envelope at Chebyshev's points, highest power first."""

    def smooth(u: Floats) -> Floats:
        s = (u + 1) / 2
        t = _BEND / s - _BEND
        factor = np.where(t < _FAR, _near_factor(t, df), _far_factor(t, df))
        return factor / _envelope(s, df)

    series = Chebyshev.interpolate(smooth, 28)
    return [float(c) for c in series.convert(kind=Polynomial).coef[::-1]]
