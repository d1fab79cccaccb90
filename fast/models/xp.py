"""The mathematics that a user's model is written against, on numpy arrays."""

from typing import Any

import numpy as np

from fast.models.special import trigamma_gap

__all__ = [
    *("abs", "atan", "cos", "exp", "expm1", "log", "log1p", "pi", "sin", "sqrt", "tan", "tanh", "where"),
    *("count", "digamma", "erf", "erfc", "euler", "lgamma", "mean", "sum", "trigamma"),
]


def trigamma(a: Any) -> Any:
    a = np.asarray(a, np.float64)
    return (1 + trigamma_gap(a) / a) / a


def mean(values: Any) -> Any:
    return np.mean(values, axis=-1, keepdims=True)


def sum(values: Any) -> Any:
    return np.sum(values, axis=-1, keepdims=True)


def count(values: Any) -> int:
    return int(np.shape(values)[-1])
