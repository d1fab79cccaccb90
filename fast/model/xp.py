"""The mathematics that a user's model is written against, on numpy arrays."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from fast.numerics.special import trigamma_gap

pi, euler = np.pi, np.euler_gamma
log, log1p, exp, expm1, sqrt, abs = np.log, np.log1p, np.exp, np.expm1, np.sqrt, np.abs
sin, cos, tan, atan, tanh, where = np.sin, np.cos, np.tan, np.atan, np.tanh, np.where
erf, erfc, lgamma, digamma = special.erf, special.erfc, special.gammaln, special.digamma

# These keep the samples' axis, so that `x - xp.mean(x)` works on a batch.
mean, sum = partial(np.mean, axis=-1, keepdims=True), partial(np.sum, axis=-1, keepdims=True)


def count(values: Any) -> int:
    return int(np.shape(values)[-1])


def trigamma(a: Any) -> Any:
    a = np.asarray(a, np.float64)
    return (1 + trigamma_gap(a) / a) / a
