"""Sums along rows in floating point, and what bounds their rounding errors."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.model.inputs import Floats
from fast.numerics.blocks import BLOCK, map_pieces

# A sum of about PIECE terms, and so a pairwise sum of such sums, is off by a few parts in 1e16 of its
# terms' size. Cancellation may magnify that by LOSS and leave 12 digits.
PIECE = 256
WIDEST = 384  # the longest row that is summed whole
LOSS = 400.0

WIDE_BLOCK = 3 * 2**17  # for a pass that writes no temporary; on more, OpenBLAS would start threads of its own
LONG = 2**17  # observations; from here on a standard error is so small that the totals need extra bits
# The squared rounding error of a long row's total, against a float64's. Windows and Apple Silicon have no wider type.
TOTAL_ROUNDING = float(np.finfo(np.longdouble).eps / np.finfo(np.float64).eps) ** 2
_PROBE = 4096  # observations of a long row that are searched for equal values
_ONES = np.ones(2 * PIECE)


def moments(x: NDArray[Any], centre: Any) -> tuple[Floats, Floats, Floats]:
    """The mean of x - centre, its sum of squares about that mean, and its sum of squares about zero."""
    squares, sum_x = row_sums(_squares_and_total, [x], centre)
    mean = sum_x / x.shape[-1]
    return mean, squares - sum_x * mean, squares


def _squares_and_total(x: NDArray[Any], centre: Floats | None = None) -> tuple[Floats, Floats]:
    x = deviations(x, centre)
    return dot(x, x), total(x)


def row_sums(sums: Callable[..., Sequence[Floats]], samples: Sequence[Any], *guess: Any) -> Sequence[Any]:
    """`sums(*samples, *guess)`, added up over the pieces of long rows.

    `guess` has numbers to take off, one of each for a row; the last of them may be None, and are left out.
    A sum that all rows share comes back as a scalar, on which arithmetic is ten times as quick.
    """
    columns = [value[..., None] for value in guess if value is not None]
    copies = columns or not all(map(_is_contiguous_float, samples))  # and every thread holds its own
    block = 2 * (BLOCK if copies else WIDE_BLOCK)
    results = sum_pieces(sums, samples, columns, block, extended=samples[0].shape[-1] >= LONG)
    return [result[0] if len(result) == 1 else result for result in results]


def sum_pieces(
    sums: Callable[..., Sequence[Any]], rows: Sequence[Any], columns: list[Any], block: int, *, extended: bool = False
) -> Sequence[Any]:
    """`sums(*rows, *columns)`. Long rows are cut into pieces, whose sums are added in extra precision if `extended`."""
    n = rows[0].shape[-1]
    if n <= WIDEST:
        return sums(*rows, *columns)
    parts = map_pieces(lambda *pieces: sums(*pieces, *[c[..., None] for c in columns]), rows, _piece(n), block)
    by_piece = [np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)]
    return [_long_total(pieces) if extended else pieces.sum(axis=-1) for pieces in by_piece]


def _long_total(pieces: Floats) -> Any:
    """Each row's sum, rounded once: the terms' leading bits add up exactly, and the rest are too small to matter."""
    large = 2 * np.abs(pieces).sum(axis=-1, keepdims=True)
    leading = (pieces + large) - large
    return leading.sum(axis=-1).astype(np.longdouble) + (pieces - leading).sum(axis=-1)


@lru_cache(maxsize=64)
def _piece(n: int) -> int:
    """A length near PIECE, and one that leaves no remainder if there is one."""
    return next((length for length in range(WIDEST, PIECE // 2, -1) if n % length == 0), PIECE)


def coherence(x: NDArray[Any]) -> Any:
    """The part of a sum's worst squared rounding error that is left after averaging over a long row.

    Equal values round alike, but the errors of distinct ones cancel: so it is the chance that two are equal.
    """
    n = x.shape[-1]
    if n < LONG:
        return 1.0

    def chance(row: NDArray[Any]) -> Any:
        counts = np.unique_counts(row[:: n // _PROBE]).counts
        return counts @ counts / counts.sum() ** 2

    return np.array([chance(row) for row in x])


def rounding_of_mean(x: NDArray[Any], ss: Floats, squares: Floats) -> Any:
    """Rounding moves the mean by about ε √(this / n). `ss` is about the mean, and `squares` about zero."""
    if x.shape[-1] < LONG:
        return squares
    return np.maximum(squares * coherence(x), (squares - ss) * TOTAL_ROUNDING)


def coarse(centre: Any, mean_square: Any) -> Any:
    """`centre` without its last bits, which every subtraction would round off in the same direction."""
    large = np.float64(mean_square**0.5 * 2**12)
    return (np.float64(centre) + large) - large


def total(x: Floats) -> Floats:
    """Each row's Σx, for rows of up to 2 × PIECE. BLAS is several times as quick as np.sum on short rows."""
    n = x.shape[-1]
    return x @ _ONES[:n] if n <= 64 else np.vecdot(x, _ONES[:n])


def dot(x: Floats, y: Floats) -> Any:
    """Each row's Σxy, by the quickest route for its shape."""
    if len(y) < 100 or y.shape[-1] > 64:
        return np.vecdot(x, y)
    if x.shape[:-1] == (1,):
        return y @ x[0]
    return np.vecdot(x, y) if y.shape[-1] >= 16 else np.einsum("...i,...i", x, y)


def _is_contiguous_float(x: NDArray[Any]) -> bool:
    return x.dtype == np.float64 and x.strides[-1] == 8


def deviations(x: NDArray[Any], centre: Floats | None = None) -> Floats:
    """x - centre in float64, with rows contiguous for BLAS. 64-bit integers are rounded only afterwards."""
    if centre is None:
        return x if _is_contiguous_float(x) else x.astype(np.float64, order="C")
    if x.dtype.kind in "iu" and x.itemsize == 8:
        low = np.sign(x) * (np.abs(x) & 2047)  # without these 11 bits, the rest is a float, and no larger than x
        return deviations((x - low).astype(np.float64), centre) + low  # type: ignore[no-any-return]
    difference: Floats = np.subtract(x, centre, dtype=np.float64, order="C")
    return difference


def two_difference(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a - b rounded, and its rounding error (Knuth)."""
    difference = a - b
    back = difference - a
    return difference, (a - (difference - back)) - (b + back)


def two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a·b rounded, and its rounding error (Dekker)."""
    product = a * b
    a_high, b_high = (np.ldexp(np.rint(np.ldexp(f, 26)), e - 26) for f, e in (np.frexp(a), np.frexp(b)))
    a_low, b_low = a - a_high, b - b_high
    return product, (a_high * b_high - product + a_high * b_low + a_low * b_high) + a_low * b_low


def moderate(squares: Floats) -> NDArray[np.bool_]:
    """Whether a sum of squares is so far from overflow and underflow that a quotient of two is too."""
    return (squares > 1e-140) & (squares < 1e140)
