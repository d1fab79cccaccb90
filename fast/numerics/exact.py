"""Exact sums of floats and of their products, in Python's integers: the last resort, which no cancellation defeats."""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.model.inputs import Floats, NotFinite

_BLOCK = 2**13  # numbers held as integers at a time; the square of one may take 600 bytes
_LONG = 2**9  # observations; in a longer row it pays to count equal values
_bit_length = np.frompyfunc(int.bit_length, 1, 1)

Exponents = NDArray[np.int32]


@dataclass(frozen=True)
class Exact:
    """An array of Python integers, times 2**exponent."""

    integers: Any
    exponent: int

    @staticmethod
    def of(values: NDArray[Any]) -> "Exact":
        if values.dtype.kind != "f":
            return Exact(values.astype(object) + 0, 0)  # + 0 turns booleans into integers
        values = values.astype(np.float64)
        if not np.isfinite(values).all():
            raise NotFinite
        fractions, exponents = np.frexp(values)
        least = int(exponents.min()) if exponents.size else 0
        return Exact(np.ldexp(fractions, 53).astype(np.int64).astype(object) << (exponents - least), least - 53)

    def __add__(self, other: "Exact") -> "Exact":
        exponent = min(self.exponent, other.exponent)
        return Exact(self.in_units(exponent) + other.in_units(exponent), exponent)

    def __sub__(self, other: "Exact") -> "Exact":
        exponent = min(self.exponent, other.exponent)
        return Exact(self.in_units(exponent) - other.in_units(exponent), exponent)

    def __mul__(self, other: "Exact") -> "Exact":
        return Exact(self.integers * other.integers, self.exponent + other.exponent)

    def __rmul__(self, factor: int) -> "Exact":
        return Exact(factor * self.integers, self.exponent)

    def __truediv__(self, other: "Exact") -> tuple[Floats, Exponents]:
        """The rounded quotient as f × 2**e, with e even and f near 1 or 0. Over zero, f is NaN."""
        shift = (_bit_length(self.integers) - _bit_length(other.integers)).astype(np.int32)
        shift += (shift + self.exponent - other.exponent) % 2  # so that a square root can halve e
        undefined = other.integers == 0
        top = self.integers << np.maximum(-shift, 0)
        bottom = np.where(undefined, top | 1, other.integers << np.maximum(shift, 0))
        fractions = np.where(undefined, np.nan, (top / bottom).astype(np.float64))
        return fractions, shift + self.exponent - other.exponent

    def sum(self) -> "Exact":
        """Of each row."""
        return Exact(self.integers.sum(axis=-1), self.exponent)

    def in_units(self, exponent: int) -> Any:
        return self.integers if exponent == self.exponent else self.integers << self.exponent - exponent


ONE = Exact(np.ones(1, dtype=object), 0)


def log1p(fractions: Floats, exponents: Exponents) -> Floats:
    """log(1 + f × 2**e), where that may overflow."""
    value = np.ldexp(fractions, exponents)
    return np.where(value < np.inf, np.log1p(value), np.log(fractions) + exponents * np.log(2))


def exact_moments(x: NDArray[Any]) -> tuple[Exact, Exact]:
    """Each row's Σx, and n Σ(x - x̄)², which the factor n keeps whole."""
    sum_x, sum_xx = exact_sums(x)
    return sum_x, x.shape[-1] * sum_xx - sum_x * sum_x


def exact_sums(*samples: NDArray[Any]) -> list[Exact]:
    """Σx and Σx² of each row; for two samples Σx, Σy, Σx², Σxy and Σy²."""
    samples = np.broadcast_arrays(*samples)
    rows, n = samples[0].shape
    if n <= _LONG or not rows:
        step = max(1, _BLOCK // n)
        return _joined([_sums([x[i : i + step] for x in samples]) for i in range(0, max(rows, 1), step)])
    return _joined([_sums_of_long_row([x[i] for x in samples]) for i in range(rows)])


def _sums(samples: list[NDArray[Any]], counts: NDArray[np.intp] | None = None) -> list[Exact]:
    values = [Exact.of(x) for x in samples]
    weighted = values if counts is None else [Exact.of(counts) * x for x in values]
    pairs = combinations_with_replacement(range(len(values)), 2)
    return [term.sum() for term in (*weighted, *(weighted[j] * values[k] for j, k in pairs))]


def _sums_of_long_row(samples: list[NDArray[Any]]) -> list[Exact]:
    """Most long rows come here because they have few distinct values, so each of those is taken once."""
    blocks = []
    for start in range(0, len(samples[0]), 2**16):
        distinct, counts = _counted([x[start : start + 2**16] for x in samples])
        for i in range(0, len(counts), _BLOCK):
            blocks.append(_sums([x[None, i : i + _BLOCK] for x in distinct], counts[i : i + _BLOCK]))
    return [reduce(Exact.__add__, parts) for parts in zip(*blocks, strict=True)]


def _counted(samples: list[NDArray[Any]]) -> tuple[list[NDArray[Any]], NDArray[np.intp]]:
    """The distinct values of x, or the distinct pairs of x and y, and how often each occurs."""
    if len(samples) == 1:
        values, counts = np.unique_counts(samples[0])
        return [values], counts
    x, y = samples
    xs, ys = np.unique(x), np.unique(y)
    pairs, counts = np.unique_counts(np.searchsorted(xs, x) * len(ys) + np.searchsorted(ys, y))
    return [xs[pairs // len(ys)], ys[pairs % len(ys)]], counts


def _joined(blocks: list[list[Exact]]) -> list[Exact]:
    """The sums of all rows, from those of blocks of rows."""
    sums = []
    for parts in zip(*blocks, strict=True):
        least = min(part.exponent for part in parts)
        sums.append(Exact(np.concatenate([part.in_units(least) for part in parts]), least))
    return sums
