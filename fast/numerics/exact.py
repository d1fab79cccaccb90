"""Exact sums of floats and of their products: the last resort, which no scale or cancellation defeats.

Each number is cut into digits so short that BLAS sums their products without rounding (Ozaki's scheme).
Only the few sums of a row become Python integers.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.model.inputs import Floats, NotFinite
from fast.numerics.blocks import map_pieces
from fast.numerics.sums import deviations

_PIECE = 2**11
_BITS = 21  # of a digit: 2·21 + 11 = 53
_BLOCK = 2**15
_MOST_DIGITS = 101 * _PIECE  # held at once: 101 cover the whole range of float64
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
        return _aligned(np.ldexp(fractions, 53).astype(np.int64).astype(object), exponents - 53)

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
    step = max(1, _BLOCK // n)
    if rows > step:
        return _joined([exact_sums(*[x[i : i + step] for x in samples]) for i in range(0, rows, step)])
    return _added(map_pieces(_sums_of_pieces, samples, _PIECE, _BLOCK))


def _sums_of_pieces(*samples: NDArray[Any]) -> list[Exact]:
    """The samples have shape (rows, pieces, piece)."""
    cut = [digits for x in samples if (digits := _digits(x))]
    if len(cut) < len(samples):  # a row spans so many scales that its digits would fill the memory
        axis, combine = (0, _joined) if len(samples[0]) > 1 else (1, _added)
        halves = zip(*[np.array_split(x, 2, axis) for x in samples], strict=True)
        return combine([_sums_of_pieces(*half) for half in halves])
    sums = [_from_digits(np.einsum("...i->...", digits).astype(np.int64), unit) for digits, unit in cut]
    for (left, left_unit), (right, right_unit) in combinations_with_replacement(cut, 2):
        columns = np.zeros((len(left) + len(right) - 1, *left_unit.shape), np.int64)
        for i, digit in enumerate(left):  # long multiplication
            columns[i : i + len(right)] += np.vecdot(digit, right).astype(np.int64)
        sums.append(_from_digits(columns, left_unit + right_unit))
    return sums


def _digits(x: NDArray[Any]) -> tuple[Floats, Exponents] | None:
    """The signed digits of x on a new first axis, highest first, and each piece's exponent of the last.

    None if there are too many to hold.
    """
    rest = x.astype(np.float64, order="C")
    largest = np.abs(rest).max(axis=-1, keepdims=True)
    if not np.isfinite(largest).all():
        raise NotFinite
    # What a 64-bit integer loses as a float fits in again once the first digit is gone.
    rounded_off = deviations(x, rest) if x.dtype.kind in "iu" else None
    unit = np.frexp(largest)[1]
    digits: list[Floats] = []
    while not digits or rest.view(np.uint64).max(initial=0):  # rest.any(), but quicker
        if len(digits) * x.size >= _MOST_DIGITS:
            return None
        unit = unit - _BITS
        digit = np.ldexp(rest, -unit)
        digits.append(np.trunc(digit, out=digit))
        rest -= np.ldexp(digit, unit)
        if rounded_off is not None and len(digits) == 1:
            rest += rounded_off
    return np.array(digits), unit[..., 0]


def _from_digits(digits: NDArray[np.int64], unit: Exponents) -> Exact:
    pieces = _aligned(reduce(lambda high, low: (high << _BITS) + low, digits.astype(object)), unit)
    return Exact(pieces.integers.sum(axis=-1), pieces.exponent)


def _aligned(integers: Any, exponents: NDArray[Any]) -> Exact:
    least = int(exponents.min()) if exponents.size else 0
    return Exact(integers << (exponents - least), least)


def _added(blocks: list[list[Exact]]) -> list[Exact]:
    """The sums of whole rows, from those of blocks of their columns."""
    return [reduce(Exact.__add__, parts) for parts in zip(*blocks, strict=True)]


def _joined(blocks: list[list[Exact]]) -> list[Exact]:
    """The sums of all rows, from those of blocks of rows."""
    sums = []
    for parts in zip(*blocks, strict=True):
        least = min(part.exponent for part in parts)
        sums.append(Exact(np.concatenate([part.in_units(least) for part in parts]), least))
    return sums
