"""The mathematics that a model is written against, on numpy arrays and on the stand-ins that record a formula."""

from typing import Any

import numpy as np
from scipy import special

from fast.model import graph
from fast.model.trace import Traced, traceable
from fast.numerics import special as stable

pi, euler = np.pi, np.euler_gamma
log, log1p, exp, expm1, sqrt, abs = np.log, np.log1p, np.exp, np.expm1, np.sqrt, np.abs
sin, cos, tan, atan, tanh, where = np.sin, np.cos, np.tan, np.atan, np.tanh, np.where
erf, erfc, lgamma, digamma = special.erf, special.erfc, special.gammaln, special.digamma
normal_cdf, log_normal_cdf, bessel_i = special.ndtr, special.log_ndtr, special.iv
trigamma = traceable(stable.trigamma)


@traceable
def softplus(u: Any) -> Any:
    """log(1 + exp u)."""
    return np.maximum(u, 0) + np.log1p(np.exp(-np.abs(u)))


@traceable
def logaddexp(a: Any, b: Any) -> Any:
    """log(exp a + exp b). numpy's own takes five times as long."""
    larger = np.maximum(a, b)
    with np.errstate(invalid="ignore"):
        return larger + np.log1p(np.exp(np.fmin(np.minimum(a, b) - larger, 0)))


# The reductions keep the samples' axis, so that `x - xp.mean(x)` works on a batch.


def sum(values: Any) -> Any:
    return np.sum(values, axis=-1, keepdims=True)


def mean(values: Any) -> Any:
    return np.mean(values, axis=-1, keepdims=True)


def median(values: Any) -> Any:
    return values.median() if isinstance(values, Traced) else graph.median(values)


def min(values: Any, other: Any = None) -> Any:
    """The least of the observations, or the lesser of two values."""
    return graph.smallest(values) if other is None else np.minimum(values, other)


def max(values: Any, other: Any = None) -> Any:
    """The greatest of the observations, or the greater of two values."""
    return graph.largest(values) if other is None else np.maximum(values, other)


def count(values: Any) -> int:
    return int(np.shape(values)[-1])
