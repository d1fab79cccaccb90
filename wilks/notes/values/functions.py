"""The special functions: in mpmath for one point, and in numpy for many replicates at once."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from mpmath import mp, mpc

from wilks.notes.steps import Unreadable

LARGEST = 100_000  # of an exponent, or an argument that acts as one
Table = dict[str, Callable[..., Any]]
RELATIONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge, "≠": operator.ne}


def _real(function: Callable[..., Any], bounded: slice) -> Callable[..., Any]:
    """NaN outside its domain. A tower of powers is refused before it is computed."""

    def apply(*values: Any) -> Any:
        if any(LARGEST < abs(value) < mp.inf for value in values[bounded]):
            raise Unreadable("Its value is too large to compute.")
        try:
            result = function(*values)
        except (ValueError, ZeroDivisionError):
            return mp.nan
        if isinstance(result, mpc):
            return mp.nan
        if result and mp.isfinite(result) and abs(mp.mag(result)) > 100 * LARGEST:
            raise Unreadable("Its value is too large to compute.")
        return mp.mpf(result)

    return apply


def _polygamma(order: Any, x: Any) -> Any:
    return mp.psi(int(order), x) if 0 <= order < 20 and x > 0 else mp.nan


_UNBOUNDED: Table = {
    "log": mp.ln, "sqrt": mp.sqrt, "abs": abs, "sign": mp.sign, "atan": mp.atan, "max": max, "min": min,
    "logit": lambda p: mp.ln(p / (1 - p)), "pi": lambda: +mp.pi, "e": lambda: +mp.e, "infinity": lambda: mp.inf,
    "euler": lambda: +mp.euler,
}  # fmt: skip
_BOUNDED: Table = {
    "exp": mp.exp, "sin": mp.sin, "cos": mp.cos, "tan": mp.tan, "sinh": mp.sinh, "cosh": mp.cosh, "tanh": mp.tanh,
    "erf": mp.erf, "expit": mp.sigmoid, "gamma": mp.gamma, "factorial": mp.factorial, "binomial": mp.binomial,
    "beta": mp.beta, "digamma": mp.digamma, "trigamma": lambda x: _polygamma(1, x), "polygamma": _polygamma,
    "normal_cdf": mp.ncdf, "normal_pdf": mp.npdf, "bessel": mp.besseli,
}  # fmt: skip
PRECISE: Table = (
    {name: _real(function, slice(0)) for name, function in _UNBOUNDED.items()}
    | {name: _real(function, slice(None)) for name, function in _BOUNDED.items()}
    | {"power": _real(operator.pow, slice(1, 2)), "over": lambda a, b: a / b if b else mp.nan}
    | {"float": mp.mpf}
    | {"number": lambda value: mp.mpf(value.numerator) / value.denominator, "where": lambda c, a, b: a if c else b}
)


@cache
def vectorised() -> Table:
    from scipy import special  # only expectations need it, and it is slow to load

    return {
        "log": np.log, "sqrt": np.sqrt, "abs": np.abs, "sign": np.sign, "atan": np.arctan, "max": np.maximum,
        "min": np.minimum, "logit": special.logit, "pi": lambda: np.pi, "e": lambda: np.e, "infinity": lambda: np.inf,
        "euler": lambda: np.euler_gamma, "exp": np.exp, "sin": np.sin, "cos": np.cos, "tan": np.tan, "sinh": np.sinh,
        "cosh": np.cosh, "tanh": np.tanh, "erf": special.erf, "expit": special.expit, "gamma": special.gamma,
        "factorial": lambda x: special.gamma(x + 1), "binomial": special.binom, "beta": special.beta,
        "digamma": special.digamma, "trigamma": lambda x: special.polygamma(1, x), "polygamma": special.polygamma,
        "normal_cdf": special.ndtr, "normal_pdf": lambda x: np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
        "bessel": special.iv, "power": np.power, "over": np.divide, "number": np.float64, "float": np.float64,
        "where": np.where,
    }  # fmt: skip
