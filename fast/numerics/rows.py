"""Arithmetic on a block of problems.

Samples are rows of `x`. Everything else has the problems on its *last* axis: theta is (p, rows) and a matrix
is (p, p, rows), so that `mu, sigma = theta` unpacks and each entry is a contiguous vector.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fast.model.inputs import Floats
from fast.numerics.blocks import BLOCK, stop_if_asked
from fast.numerics.sums import WIDEST, sum_pieces

Index = NDArray[np.intp]
Mask = NDArray[np.bool_]
Record = TypeVar("Record", bound=tuple[Any, ...])

_TILE = BLOCK // 2  # numbers; a formula holds several temporaries of that size in the cache


def sum_tiles(
    sums: Callable[..., Sequence[Any]], x: Floats, *values: Floats, rows: Index | None = None
) -> Sequence[Floats]:
    """`sums(x[rows], *values)` by tiles. `sums` adds along the last axis, and gets the values as columns."""
    if x.ndim == 1 and len(x) <= WIDEST:
        return sums(x, *values)
    if x.ndim == 1:
        return [part[0] for part in sum_tiles(sums, x[None], *[value[None] for value in values])]
    return sum_columns(sums, [x], values, rows)


def sum_columns(
    sums: Callable[..., Sequence[Any]], columns: Sequence[Floats], values: Sequence[Floats], rows: Index | None
) -> Sequence[Floats]:
    """`sum_tiles` for several columns of the samples. A column or a value of length 1 is shared by all problems."""
    count = next((len(a) for a in (*values, *(columns if rows is None else [rows])) if len(a) != 1), 1)
    step, parts = max(1, _TILE // columns[0].shape[1]), []
    for first in range(0, max(count, 1), step):
        band = slice(first, first + step)
        chosen = band if rows is None else rows[band]
        if rows is not None and step == 1 and count:  # too long a row to copy
            chosen = slice(rows[first], rows[first] + 1)
        tiles = [x if len(x) == 1 else x[chosen] for x in columns]
        if len(tiles) == 1:
            tiles = [np.broadcast_to(x, (min(step, count - first), x.shape[1])) if len(x) == 1 else x for x in tiles]
        numbers = [v[:, None] if len(v) == 1 else v[band, None] for v in values]
        parts.append([np.asarray(part) for part in sum_pieces(sums, tiles, numbers, _TILE)])
    return parts[0] if len(parts) == 1 else [np.concatenate(p, axis=-1) for p in zip(*parts, strict=True)]


def until_finished(
    state: Record, finish: Callable[[Record], Mask], advance: Callable[[Record, int], Record], steps: int
) -> Record:
    """Advance all problems together, and drop each once `finish` has recorded its result. Returns those left."""
    for step in range(1, steps + 1):
        finished = finish(state)
        if finished.any():
            state = take(state, np.flatnonzero(~finished))
        if finished.all() or step == steps:
            break
        stop_if_asked()
        state = advance(state, step)
    return state


def row_maxima(x: NDArray[Any]) -> Any:
    """On short rows, numpy finds the place of the maximum five times as fast as its value."""
    return x[np.arange(len(x)), x.argmax(axis=1)] if x.shape[1] < 1000 else x.max(axis=1)


def spans(n: int) -> list[slice]:
    """Stretches of a row of that length, for work whose temporaries must not be as long as the row."""
    return [slice(first, min(first + BLOCK, n)) for first in range(0, n, BLOCK)]


def take(record: Record, rows: Index | int) -> Record:
    """The named tuple for the given problems. Its `n` stays, and its `x`, which is reached by index."""
    fields = zip(record._fields, record, strict=True)  # type: ignore[attr-defined]
    return type(record)(*[v if name in ("n", "x") else v.take(rows, -1) for name, v in fields])


def put(record: Record, rows: Index, part: Record) -> None:
    """The reverse of `take`, for a named tuple of arrays."""
    for whole, some in zip(record, part, strict=True):
        whole[..., rows] = some


def tally(x: NDArray[Any], low: int, values: int) -> NDArray[np.intp]:
    """How often each of that many whole numbers from `low` occurs along the last axis."""
    rows, bits = x.size // x.shape[-1], x.shape[-1].bit_length()
    if bits * values < 64:  # one integer holds all of a row's counts, and is added up three times as fast
        places = x.astype(np.int64, copy=False) - low
        places *= bits
        packed = np.einsum("...i->...", np.left_shift(1, places, out=places))
        return packed[..., None] >> bits * np.arange(values) & 2**bits - 1  # type: ignore[no-any-return]
    bins = x.astype(np.intp, copy=False) + (values * np.arange(rows).reshape(*x.shape[:-1], 1) - low)
    return np.bincount(bins.ravel(), minlength=values * rows).reshape(*x.shape[:-1], values)


def matrix(entries: Sequence[Sequence[Any]], like: Floats) -> Floats:
    """A matrix for each problem in `like`, from entries of which some are constants."""
    result = np.empty((len(entries), len(entries), *like.shape))
    for j, line in enumerate(entries):
        for k, entry in enumerate(line):
            result[j, k] = entry
    return result


def quadratic_form(matrices: Floats, vectors: Floats) -> Floats:
    form: Floats = ((matrices * vectors).sum(axis=1) * vectors).sum(axis=0)
    return form
