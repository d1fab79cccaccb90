"""The math namespace that a log-density is written against, in mpmath at the working precision.

Outside its real domain a function gives NaN, so that the unused branch of a `where` is harmless.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import gmpy2
from mpmath import mp, mpc, mpf

from reference.numerics.precision import rational

pi = mp.pi
euler = mp.euler


def _real(function: Callable[[mpf], Any]) -> Callable[[Any], mpf]:
    def apply(x: Any) -> mpf:
        try:
            value = function(x if type(x) is mpf else mpf(x))
        except ValueError:  # a pole
            return mp.nan
        return mp.nan if type(value) is mpc else value

    return apply


def _remembered(function: Callable[[mpf], Any]) -> Callable[[mpf], Any]:
    """A log-density takes the same function of a parameter again for every observation."""
    at_precision = lru_cache(maxsize=4096)(lambda bits, _: function(mp.make_mpf(bits)))
    return lambda x: at_precision(x._mpf_, mp.prec)


def _log_gamma(x: mpf) -> mpf:
    if mp.prec < 500 or not 0 < x < 10**1000:
        return mp.loggamma(x).real
    # At each new high precision mpmath spends up to half a second on tables. MPFR needs none.
    exact = gmpy2.mpfr(rational(x), precision=x.bc + 1)
    mantissa, exponent = gmpy2.context(precision=mp.prec).lngamma(exact).as_mantissa_exp()
    return mpf((mantissa, int(exponent)))


log = _real(_remembered(mp.ln))
log1p = _real(mp.log1p)
exp = _real(mp.exp)
expm1 = _real(mp.expm1)
sqrt = _real(mp.sqrt)
abs = _real(mp.fabs)
sin = _real(mp.sin)
cos = _real(mp.cos)
tan = _real(mp.tan)
atan = _real(mp.atan)
tanh = _real(mp.tanh)
erf = _real(mp.erf)
erfc = _real(mp.erfc)
lgamma = _real(_remembered(_log_gamma))
digamma = _real(_remembered(mp.digamma))
trigamma = _real(_remembered(lambda x: mp.psi(1, x)))


def where(condition: Any, if_true: Any, if_false: Any) -> mpf:
    return mpf(if_true if condition else if_false)
