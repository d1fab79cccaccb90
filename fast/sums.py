"""Row sums in floating point, and the passes that redo a row whose sums cannot give 12 digits.

A statistic is tried first from the raw sums of the data and of their products, which reads the data once.
Each pass bounds its own rounding error row by row, and hands on just the rows that it cannot vouch for.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.blocks import BLOCK, map_pieces, map_rows
from fast.inputs import Floats, NotFinite, require_finite

# A sum of up to PIECE terms, and so a pairwise sum of such sums, is off by a few parts in 1e16 of its terms'
# size. Cancellation may magnify that by LOSS and leave 12 digits.
PIECE = 256
LOSS = 700.0

_BLOCK = 2**19  # larger than the usual block, as the first pass writes no temporary of this size
_MOST_ROWS = 2**14
_ONES = np.ones(2 * PIECE)

# A pass takes the operands and the last pass's guess. It gives the fields, the rows it trusts, and its guess.
Pass = Callable[..., tuple[Sequence[Any], Any, Sequence[Any]]]


def in_passes(
    passes: Sequence[Pass],
    finish: Callable[..., Sequence[Any]] = lambda *fields: fields,
    **operands: tuple[NDArray[Any], int],
) -> tuple[Any, ...]:
    """`finish` of each row's fields, from the first pass that trusts it. Operands are as for `map_rows`.

    No pass trusts a row with a NaN or an infinity, so only the last looks for them: it raises `NotFinite`.
    """
    width = sum(x.shape[-1] for x, core in operands.values() if core and x.size > x.shape[-1])
    try:
        return map_rows(
            lambda *block: finish(*_settle(passes, block)),
            *operands.values(),
            block=_BLOCK,
            width=max(width, _BLOCK // _MOST_ROWS),
        )
    except NotFinite:
        pass
    for name, (array, _) in operands.items():
        require_finite(array, name)
    raise ValueError("the input must lie within the range of float64")


def _settle(passes: Sequence[Pass], operands: Sequence[Any], guess: Sequence[Any] = ()) -> Sequence[Any]:
    fields, trusted, guess = passes[0](*operands, *guess)
    count = np.count_nonzero(trusted)
    if count == np.size(trusted):
        return fields
    if count == 0:
        return _settle(passes[1:], operands, guess)
    hard = np.flatnonzero(~trusted)
    fields = [
        field if np.shape(field) == trusted.shape else np.full(trusted.shape, field) for field in fields
    ]
    betters = _settle(passes[1:], _rows(operands, hard), _rows(guess, hard))
    for field, better in zip(fields, betters, strict=True):
        field[hard] = better
    return fields


def _rows(arrays: Sequence[Any], index: Any) -> list[Any]:
    """Those rows of each array, but for one that all rows share."""
    return [x[index] if x.ndim and len(x) > 1 else x for x in arrays]


def row_sums(sums: Callable[..., Sequence[Floats]], samples: Sequence[Any], *values: Any) -> Sequence[Any]:
    """`sums(*samples, *values)`, added up over the pieces of long rows. Each row has one of each value.

    A sum that all rows share comes back as a scalar, on which arithmetic is ten times as quick.
    """
    if samples[0].shape[-1] > 2 * PIECE:
        columns = [value[..., None, None] for value in values]
        parts = map_pieces(
            lambda *pieces: sums(*pieces, *columns), samples, PIECE, BLOCK * 2 if values else _BLOCK
        )
        results: Sequence[Any] = [
            np.concatenate(pieces, axis=-1).sum(axis=-1) for pieces in zip(*parts, strict=True)
        ]
    else:
        results = sums(*samples, *[value[..., None] for value in values])
    return [result[0] if len(result) == 1 else result for result in results]


def total(x: Floats) -> Floats:
    n = x.shape[-1]
    return x @ _ONES[:n] if n <= 64 else dot(x, _ONES[:n])


def dot(x: Floats, y: Floats) -> Floats:
    products: Floats = np.vecdot(x, y) if x.shape[-1] >= 16 or len(x) < 100 else np.einsum("...i,...i", x, y)
    return products


def deviations(x: NDArray[Any], centre: Floats | None = None) -> Floats:
    """x - centre in float64, with rows contiguous for BLAS. 64-bit integers are rounded only afterwards."""
    if centre is None:
        return x if x.dtype == np.float64 and x.strides[-1] == 8 else x.astype(np.float64, order="C")
    if x.dtype.kind in "iu" and x.itemsize == 8:
        low = x & 2047
        return deviations((x - low).astype(np.float64), centre) + low  # type: ignore[no-any-return]
    difference: Floats = np.subtract(x, centre, dtype=np.float64, order="C")
    return difference


def moderate(squares: Floats) -> NDArray[np.bool_]:
    """Whether a sum of squares is so far from overflow and underflow that a quotient of two is too."""
    return (squares > 1e-140) & (squares < 1e140)
