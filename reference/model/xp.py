"""The mathematics that a model is written against, in mpmath at the working precision.

A function takes a number or an array of numbers. Outside its real domain it gives NaN, so that the unused
branch of a `where` is harmless.
"""

import builtins
import statistics
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import gmpy2
import numpy as np
from mpmath import mp, mpc, mpf

from reference.numerics.precision import rational

pi = mp.pi
euler = mp.euler


class Column(np.ndarray[Any, Any]):
    """An array of mpmath numbers."""

    def __repr__(self) -> str:
        # Before it lets numpy work out `number * array`, mpmath prints the array into an error that it discards.
        return f"<column of {self.size}>"

    __str__ = __repr__


def column(values: Any) -> Column:
    return np.asarray(values, object).view(Column)


def real_or_nan(value: Any) -> mpf:
    if type(value) is mpf:
        return value
    number = mp.convert(value.item() if isinstance(value, np.generic | np.ndarray) else value)
    return mp.nan if type(number) is mpc and number.imag else +number.real


def _elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*values: Any) -> Any:
        for value in values:
            if type(value) is mpf:
                continue
            if any(isinstance(each, np.ndarray) and each.ndim for each in values):
                with np.errstate(all="ignore"):
                    return column(np.frompyfunc(apply, len(values), 1)(*values))
            return apply(*map(real_or_nan, values))
        try:
            result = function(*values)
        except (ValueError, ZeroDivisionError):  # a pole
            return mp.nan
        return result if type(result) is mpf else real_or_nan(result)

    return apply


def _reduction(function: Callable[[list[mpf]], mpf]) -> Callable[[Any], Any]:
    def apply(values: Any) -> Any:
        values = np.atleast_1d(values)
        if values.ndim > 1:
            return column([[apply(row)] for row in values])
        return function([real_or_nan(value) for value in values.tolist()])

    return apply


def _extreme(choose: Callable[[Any], mpf]) -> Callable[..., Any]:
    """Of the observations, or entry by entry of two arguments."""

    def of(values: Any) -> mpf:
        return mp.nan if any(map(mp.isnan, values)) else choose(values)

    of_one, of_two = _reduction(of), _elementwise(lambda a, b: of([a, b]))
    return lambda *values: of_one(*values) if len(values) == 1 else of_two(*values)


def _remembered(function: Callable[[mpf], Any]) -> Callable[[mpf], Any]:
    """A log-density takes the same function of a parameter again for every observation."""
    at_precision = lru_cache(maxsize=2**14)(lambda bits, _: function(mp.make_mpf(bits)))
    return lambda x: at_precision(x._mpf_, mp.prec)


def _log_gamma(x: mpf) -> mpf:
    if mp.prec < 500 or not 0 < x < 10**1000:
        return mp.loggamma(x).real
    # At each new high precision mpmath spends up to half a second on tables. MPFR needs none.
    exact = gmpy2.mpfr(rational(x), precision=x.bc + 1)
    mantissa, exponent = gmpy2.context(precision=mp.prec).lngamma(exact).as_mantissa_exp()
    return mpf((mantissa, int(exponent)))


def _exp(x: mpf) -> mpf:
    """Far in a tail, exp(−exp(z)) has an exponent that would itself fill the memory."""
    if x.exp + x.bc > 10_000:
        return mp.inf if x > 0 else mp.zero
    return mp.exp(x)


def _log_add_exp(a: mpf, b: mpf) -> mpf:
    low, high = (a, b) if a < b else (b, a)
    if low == mp.ninf:
        return high
    ratio = _exp(low - high)
    return high + (mp.ln(1 + ratio) if high else mp.log1p(ratio))  # the first is thrice as quick


def _erfc(x: mpf) -> mpf:
    if builtins.abs(x) > 1e100 and mp.isfinite(x):  # where mpmath's own overflows a float
        return mp.exp(-x * x) * mp.hyp2f0(0.5, 1, -1 / (x * x)) / (x * mp.sqrt(pi)) if x > 0 else mpf(2)
    return mp.erfc(x)


@lru_cache(maxsize=256)
def _bessel_i(order: mpf, x: mpf, _precision: int) -> Any:
    return mp.besseli(order, x)


def _normal_cdf(x: mpf) -> mpf:
    return _erfc(-x / mp.sqrt(2)) / 2


log = _elementwise(_remembered(mp.ln))
log1p = _elementwise(mp.log1p)
exp = _elementwise(_exp)
expm1 = _elementwise(mp.expm1)
softplus = _elementwise(lambda x: _log_add_exp(mp.zero, x))
logaddexp = _elementwise(_log_add_exp)
sqrt = _elementwise(mp.sqrt)
abs = _elementwise(mp.fabs)
sin = _elementwise(mp.sin)
cos = _elementwise(mp.cos)
tan = _elementwise(mp.tan)
atan = _elementwise(mp.atan)
tanh = _elementwise(mp.tanh)
erf = _elementwise(mp.erf)
erfc = _elementwise(_erfc)
normal_cdf = _elementwise(_normal_cdf)
log_normal_cdf = _elementwise(lambda x: mp.log1p(-_normal_cdf(-x)) if x > 0 else mp.ln(_normal_cdf(x)))
lgamma = _elementwise(_remembered(_log_gamma))
digamma = _elementwise(_remembered(mp.digamma))
trigamma = _elementwise(_remembered(lambda x: mp.psi(1, x)))
bessel_i = _elementwise(lambda order, x: _bessel_i(order, x, mp.prec))
where = _elementwise(lambda condition, if_true, if_false: if_true if condition else if_false)

sum = _reduction(mp.fsum)
mean = _reduction(lambda values: mp.fsum(values) / len(values))
median = _reduction(statistics.median)
min = _extreme(builtins.min)
max = _extreme(builtins.max)


def count(values: Any) -> int:
    return int(np.shape(values)[-1])
