"""The math namespace that a log-density is written against, in mpmath at the working precision.

A whole sample, as a model's `mle` gets it, is a numpy array of mpf. Outside its real domain a function gives
NaN, as numpy's do, so that the unused branch of a `where` is harmless.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from mpmath import mp, mpc, mpf

pi = mp.pi
euler = mp.euler


def _elementwise(function: Callable[[mpf], Any]) -> Callable[[Any], Any]:
    def apply(x: Any) -> Any:
        if type(x) is not mpf:
            return np.frompyfunc(apply, 1, 1)(x) if isinstance(x, np.ndarray) else apply(mpf(x))
        try:
            value = function(x)
        except ValueError:  # a pole
            return mp.nan
        return mp.nan if type(value) is mpc else value

    return apply


def _remembered(function: Callable[[mpf], Any]) -> Callable[[mpf], Any]:
    """A log-density takes the same function of a parameter again for every observation."""
    at_precision = lru_cache(maxsize=4096)(lambda bits, _: function(mp.make_mpf(bits)))
    return lambda x: at_precision(x._mpf_, mp.prec)


log = _elementwise(_remembered(mp.ln))
log1p = _elementwise(mp.log1p)
exp = _elementwise(mp.exp)
expm1 = _elementwise(mp.expm1)
sqrt = _elementwise(mp.sqrt)
abs = _elementwise(mp.fabs)
sin = _elementwise(mp.sin)
cos = _elementwise(mp.cos)
tan = _elementwise(mp.tan)
atan = _elementwise(mp.atan)
tanh = _elementwise(mp.tanh)
erf = _elementwise(mp.erf)
erfc = _elementwise(mp.erfc)
lgamma = _elementwise(_remembered(lambda x: mp.loggamma(x).real))
digamma = _elementwise(_remembered(mp.digamma))
trigamma = _elementwise(_remembered(lambda x: mp.psi(1, x)))


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    if isinstance(condition, np.ndarray):
        return np.frompyfunc(where, 3, 1)(condition, if_true, if_false)
    chosen = if_true if condition else if_false
    return chosen if isinstance(chosen, np.ndarray) else mpf(chosen)


def count(x: Any) -> mpf:
    return mpf(len(x))


def sum(x: Any) -> mpf:
    return mp.fsum(x.tolist())


def mean(x: Any) -> mpf:
    return sum(x) / count(x)
