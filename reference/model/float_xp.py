"""`xp` on arrays of floats, for a rough look at many parameter points at once. No digit of a result comes from it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from reference.model.xp import count as count

pi, euler = np.pi, np.euler_gamma
log, log1p, exp, expm1, logaddexp, sqrt, abs = np.log, np.log1p, np.exp, np.expm1, np.logaddexp, np.sqrt, np.abs
sin, cos, tan, atan, tanh, where = np.sin, np.cos, np.tan, np.atan, np.tanh, np.where
erf, erfc, normal_cdf, log_normal_cdf = special.erf, special.erfc, special.ndtr, special.log_ndtr
lgamma, digamma, bessel_i = special.gammaln, special.digamma, special.iv
softplus, trigamma = partial(np.logaddexp, 0), partial(special.polygamma, 1)


def _reduction(reduce: Any, of_two: Any = None) -> Callable[..., Any]:
    return lambda a, b=None: reduce(np.atleast_1d(a), axis=-1, keepdims=True) if b is None else of_two(a, b)


sum, mean, median = _reduction(np.sum), _reduction(np.mean), _reduction(np.median)
min, max = _reduction(np.min, np.minimum), _reduction(np.max, np.maximum)
