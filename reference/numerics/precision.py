"""How the package comes to be sure of its digits: it raises its precision until the answer settles.

Inputs stay exact rationals, and are rounded afresh at each working precision.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from math import log2
from typing import Any

from gmpy2 import mpq
from mpmath import libmp, matrix, mp, mpf

GUARD = 10
_MOST_EXTRA_DIGITS = 3000
# What is cheap to compute is told from 0 as far down as a float can be.
FLOAT_DEPTH = 350

Point = Sequence[mpf]
Rows = list[list[Any]]
# A value with its natural size, such as an estimate with its standard error.
Measured = tuple[mpf, mpf]


class PrecisionError(ArithmeticError):
    """The digits asked for cannot be delivered."""


class Unresolved(PrecisionError):
    """The working precision is too low to give even a rough answer."""


def real(value: Any) -> mpf:
    """A rational at the working precision."""
    return mp.fdiv(value.numerator, value.denominator) if isinstance(value, mpq) else value


def reals(values: Iterable[Any]) -> list[mpf]:
    return [real(value) for value in values]


def rational(value: Any) -> mpq:
    """A finite number exactly."""
    return mpq(*(libmp.to_rational(value._mpf_) if isinstance(value, mpf) else value.as_integer_ratio()))


def ten_to(power: float) -> mpf:
    """The power of two nearest 10 ** power. Multiplying by it is exact."""
    return mp.ldexp(1, round(power * log2(10)))


def decades(ratio: mpf) -> int:
    """The number of digits by which `ratio` exceeds 1, or one more."""
    # A bit is 0.302 digits. Integers, because the count of bits can itself be too large for a float.
    return int(mp.mag(ratio)) * 302 // 1000 if abs(ratio) > 1 else 0


def rounded(value: Any, digits: int) -> mpf:
    """A result as it is handed out, with spare digits so that rounding costs none of those asked for."""
    with mp.workdps(digits + 3):
        return +mpf(real(value))


def rounded_matrix(rows: Iterable[Iterable[Any]], digits: int) -> matrix:
    return matrix([[rounded(entry, digits) for entry in row] for row in rows])


def rounded_column(entries: Iterable[Any], digits: int) -> matrix:
    return matrix([rounded(entry, digits) for entry in entries])


def settle(compute: Callable[[], Sequence[Measured]], digits: int, depth: int = 50) -> list[mpf]:
    """Call `compute` at rising precision until two calls agree to `digits` on every value.

    No precision can show that a value is exactly 0, so one that is found to lie over `digits + depth` digits
    below its natural size is returned as 0.
    """
    earlier: Sequence[Measured] | None = None
    cause = "the answer does not settle"
    for attempt in count():
        # The precision doubles at every other attempt. In between, a few more digits check the last answer.
        working = (digits + GUARD) * 2 ** (attempt // 2) + GUARD * (attempt % 2)
        if working > 4 * digits + _MOST_EXTRA_DIGITS:
            break
        with mp.workdps(working):
            try:
                later = compute()
            except Unresolved as error:
                earlier, cause = None, str(error)
                continue
            if earlier is not None:
                pairs = zip(earlier, later, strict=True)
                values = [_agreed(rough, fine, size, digits, depth) for (rough, _), (fine, size) in pairs]
                if not any(value is None for value in values):
                    return values
            earlier = later
    raise PrecisionError(f"cannot deliver {digits} digits: {cause} at any precision tried")


def _agreed(rough: mpf, fine: mpf, size: mpf, digits: int, depth: int) -> mpf | None:
    """The value that two precisions vouch for, if they do."""
    # Two precisions that both round a small part away agree without being right, hence the term in `size`.
    error = abs(fine - rough) + ten_to(-mp.dps) * size
    if error <= ten_to(-digits - 3) * abs(fine):
        return fine
    return mp.zero if abs(fine) + error <= ten_to(-digits - depth) * size else None
