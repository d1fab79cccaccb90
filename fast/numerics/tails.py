"""Tail probabilities of the chi-square and t laws, with logarithms that survive their underflow."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import special

from fast.model.inputs import Floats

MOST_VALUES = 7400  # for one call of t_tail; on more, OpenBLAS would start threads of its own
_FAR = 12.0  # from this |t| on, twenty terms of the series in 1/t² reach rounding level for any df
_MANY = 400  # values; for fewer, one call of scipy's stdtr beats the many calls of a polynomial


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
    size = abs(t)
    if size.size >= _MANY:
        log_p = _interpolated_log_factor(size, df) - df / 2 * log_ratio
    elif size.ndim:
        log_p = np.log(_near_tail(size, df))
        if (far := size >= _FAR).any():
            log_p[far] = _log_far_tail(size[far], df, log_ratio[far])
    else:
        log_p = np.log(_near_tail(size, df)) if size < _FAR else _log_far_tail(size, df, log_ratio)
    return np.exp(log_p), log_p


def _log_far_tail(t: Floats, df: int, log_ratio: Floats) -> Floats:
    return np.log(_far_factor(t, df)) - df / 2 * log_ratio


def _far_factor(t: Floats, df: int) -> Floats:
    """√(1 + df/t²) ₂F₁(½, 1; a + 1; -df/t²) / (a B(a, ½)), where a = df/2."""
    return _far_constant(df) * _far_series(df / (t * t), df)


def _far_series(z: Any, df: int) -> Floats:
    series = 1.0
    for k in reversed(range(20)):
        series = 1 - z * series * ((k + 0.5) / (k + df / 2 + 1))
    return series * (1 + z) ** 0.5  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _far_constant(df: int) -> float:
    # scipy's beta loses digits at large a, so take the constant from the tail itself where the series starts.
    return float(_near_factor(np.array(_FAR), df) / _far_series(df / _FAR**2, df))


def _near_factor(t: Floats, df: int) -> Floats:
    return _near_tail(t, df) * np.exp(df / 2 * np.log1p(t * t / df))


def _near_tail(t: Floats, df: int) -> Floats:
    # scipy's stdtr keeps only 9 digits near t = 0 at one degree of freedom.
    return 2 / np.pi * np.arctan2(1, t) if df == 1 else 2 * special.stdtr(df, -t)


def _interpolated_log_factor(t: Floats, df: int) -> Floats:
    """The factor's logarithm, from a polynomial that is fitted once for each df."""
    bend, coefficients = _interpolant(df)
    s = bend / (bend + t)  # from 1 at t = 0 to 0 at infinity
    # Horner's rule in u⁵, its coefficients from one matrix product: a third of the usual passes.
    u = 2 * s - 1
    powers = np.empty((6, len(u)))
    powers[0], powers[1] = 1, u
    for k in range(2, 6):
        np.multiply(powers[k - 1], u, out=powers[k])
    value, *lower = coefficients @ powers[:5]
    for term in lower:
        value *= powers[5]
        value += term
    return (1 - s) * value + _log_envelope(s, bend, df)  # type: ignore[no-any-return]


def _log_envelope(s: Floats, bend: float, df: int) -> Floats:
    """log of s √(1 + t²/df). The factor over this is like Mills's ratio: smooth in s, for any df."""
    return np.log(s * s + (1 - s) ** 2 * (bend**2 / df)) / 2


@lru_cache(maxsize=256)
def _interpolant(df: int) -> tuple[float, Floats]:
    """The bend in s = bend / (bend + t), and log(factor / envelope) / (1 - s) as a polynomial in 2s - 1."""
    bend = min(math.sqrt(df), 3.5)

    def smooth(u: Floats) -> Floats:
        s = (u + 1) / 2
        t = bend / s - bend
        factor = np.where(t < _FAR, _near_factor(t, df), _far_factor(t, df))
        return (np.log(factor) - _log_envelope(s, bend, df)) / (1 - s)

    series = Chebyshev.interpolate(smooth, 34 if df < 9 else 24)
    in_fives = series.convert(kind=Polynomial).coef.reshape(-1, 5)
    return bend, in_fives[::-1].astype(np.float64)
