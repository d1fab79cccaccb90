"""Differences of special functions, in forms that do not cancel."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import special

from fast.model.inputs import Floats, everywhere
from fast.numerics.sums import deviations

_LARGE = 10  # from here on, Stirling's series reaches rounding level within the Bernoulli numbers B₂ … B₁₈
_BERNOULLI = np.array([1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798])
_EVEN = np.arange(2, 20, 2)
_NEAR = 0.25  # as far as these terms of the series of atanh reach
_ATANH = 2 / np.arange(3, 19, 2)
_KNOTS = 8192  # of the table that inverts digamma_gap
LOG_ROOT_2PI = 0.9189385332046728


def log_ratio(x: Floats, y: Floats) -> Floats:
    """log(x / y), to full precision however near or far the ratio is from 1."""
    difference = deviations(x, y)
    size = np.log1p(np.abs(difference) / np.minimum(x, y))
    if not everywhere(size < np.inf):  # the ratio overflowed
        size = np.where(size < np.inf, size, np.log(x) - np.log(y))
    signed: Floats = np.copysign(size, difference)
    return signed


def divergence(d: Floats, log: Floats) -> Floats:
    """r - 1 - log r, from d = r - 1 and log r."""
    near = abs(d) < _NEAR
    return d - log if everywhere(~near) else np.where(near, _near_divergence(d), d - log)


def ratio_divergence(x: Floats, y: Floats) -> Floats:
    """r - 1 - log r at r = x / y."""
    d = deviations(x, y) / y
    return _near_divergence(d) if everywhere(abs(d) < _NEAR) else divergence(d, log_ratio(x, y))


def stirling_error(a: Floats, order: int = 0) -> Floats:
    """log Γ(a) - (a - ½) log a + a - ½ log 2π, or its first or second derivative."""
    if order == 1:
        return _by_size(a, lambda a: 0.5 / a - digamma_gap(a), lambda a: -_horner(_BERNOULLI / _EVEN, a**-2) / a / a)
    if order == 2:
        return _by_size(a, lambda a: (trigamma_gap(a) - 0.5) / a / a, lambda a: _horner(_BERNOULLI, a**-2) / a**3)
    return _by_size(
        a,
        lambda a: special.gammaln(a) - (a - 0.5) * np.log(a) + a - LOG_ROOT_2PI,
        lambda a: _horner(_BERNOULLI / (_EVEN * (_EVEN - 1)), 1 / (a * a)) / a,
    )


def digamma_gap(a: Floats) -> Floats:
    """log a - ψ(a), which falls from 1/a to 1/(2a)."""
    return _by_size(
        a, lambda a: np.log(a) - special.digamma(a), lambda a: (0.5 + _horner(_BERNOULLI / _EVEN, 1 / (a * a)) / a) / a
    )


def trigamma_gap(a: Floats) -> Floats:
    """a² ψ′(a) - a, which falls from 1 to ½."""

    def large(a: Floats) -> Floats:
        return 0.5 + _horner(_BERNOULLI, 1 / (a * a)) / a

    def small(a: Floats) -> Floats:
        # ψ′(b) - 1/b is ψ′(b + 1) - 1/(b + 1) plus 1/(b²(b + 1)), so only positive terms are added.
        b = a + _LARGE
        rest = large(b) / (b * b)
        for k in range(_LARGE - 1, 0, -1):
            above, b = b, a + k
            rest += 1 / (b * b * above)
        return 1 / b + a * a * rest

    return _by_size(a, small, large)


def trigamma(a: Any) -> Any:
    """ψ′(a) = Σ 1/(a + k)² for k up to 9, plus Stirling's series for ψ′(a + 10). scipy's is many times as slow."""
    a = np.asarray(a, np.float64)
    far = 1 / (a + _LARGE)
    result = far + far * far * (0.5 + far * _horner(_BERNOULLI, far * far))
    # Two terms share a division: 1/u² + 1/v² = ((u + v)/uv)² - 2/uv, for u = a + k and v = a + 9 - k.
    both, product = 2 * a + 9, a * (a + 9)
    for k in range(4, -1, -1):
        reciprocal = 1 / (product + k * (9 - k))
        result += (both * reciprocal) ** 2 - 2 * reciprocal
    return result


def inverse_digamma_gap(s: Floats) -> Floats:
    """The a with log a - ψ(a) = s, from a table of a·s that is exact to rounding."""
    position = -_KNOTS * np.expm1(np.log1p(s) / -4)  # 1 - (1 + s)^(-1/4), in knots
    knot = np.floor(position)
    return _horner(_cubics().take(knot.astype(np.intp), axis=1, mode="clip"), position - knot) / s


def inverse_digamma(y: Floats) -> Floats:
    """The a with ψ(a) = y, by Newton's steps in log a."""
    a = np.where(y > -2.22, np.exp(y) + 0.5, -1 / (y + np.euler_gamma))  # Minka's start
    for _ in range(5):
        a *= np.exp((y - special.digamma(a)) / (1 + trigamma_gap(a) / a))
    return a


@cache
def remainder_rule(points: int) -> tuple[Floats, Floats]:
    """Gauss's nodes and weights for the remainder in Taylor's theorem, ∫₀¹ (1 - t) f″(t) dt."""
    nodes, weights = np.polynomial.legendre.leggauss(points)
    return (1 + nodes) / 2, weights * (1 - nodes) / 4


@cache
def _cubics() -> Floats:
    """Hermite's cubic for a·s between each two knots, which are evenly spaced in u = (1 + s)^(-1/4).

    As u falls from 1 to 0, a·s rises from ½ to 1, with about the same fourth derivative all the way.
    """
    u = np.arange(_KNOTS - 1, 0, -1) / _KNOTS
    s = (1 - u**4) / u**4
    a = 0.7 / s
    for _ in range(6):  # Newton's steps in 1/a
        a /= 1 - (digamma_gap(a) - s) * a / trigamma_gap(a)
    # A long sample's Λ magnifies the last bits, so end with log a - ψ(a) as a sum of positive terms.
    steps = 1 / (a + np.arange(_LARGE)[:, None])
    gap = digamma_gap(a + _LARGE) + divergence(steps, np.log1p(steps)).sum(axis=0)
    a /= 1 - (gap - s) * a / trigamma_gap(a)
    value = np.r_[1 / 2, a * s, 1, 1]  # the last piece is for an s so large that u rounds to 0
    slope = np.r_[1 / 6, a * (1 - a * s / trigamma_gap(a)) / u**5, 0, 0] * 4 / _KNOTS  # d(a·s)/ds times ds a knot
    rise, left, right = np.diff(value), slope[:-1], slope[1:]
    return np.array([value[:-1], left, 3 * rise - 2 * left - right, left + right - 2 * rise])


def _near_divergence(d: Floats) -> Floats:
    u = d / (2 + d)  # log(1 + d) is 2 atanh u
    square = u * u
    return u * (d - square * _horner(_ATANH, square))


def _horner(coefficients: Floats, x: Floats) -> Floats:
    value = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        value += coefficient
        value *= x
    result: Floats = value + coefficients[0]
    return result


def _by_size(a: Floats, small: Callable[[Floats], Floats], large: Callable[[Floats], Floats]) -> Floats:
    below = a < _LARGE
    if everywhere(below):
        return small(a)
    return large(a) if everywhere(~below) else np.where(below, small(a), large(a))
