"""Arithmetic on a block of problems.

Samples are rows of `x`. Everything else has the problems on its *last* axis: theta is (p, rows) and a matrix
is (p, p, rows), so that `mu, sigma = theta` unpacks and each entry is a contiguous vector.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fast.blocks import map_pieces
from fast.inputs import Floats
from fast.sums import PIECE

Index = NDArray[np.intp]
Record = TypeVar("Record", bound=tuple[Any, ...])

TILE = 2**15  # observations worked on at once, so that the temporaries stay in cache


def sum_tiles(
    sums: Callable[..., Sequence[Any]], x: Floats, *values: Floats, rows: Index | None = None
) -> Sequence[Floats]:
    """`sums(x[rows], *values)`, a tile at a time. `sums` reduces the last axis, and gets the values as columns."""
    count, step = len(x if rows is None else rows), max(1, TILE // x.shape[1])
    parts = []
    for first in range(0, max(count, 1), step):
        band = slice(first, first + step)
        if rows is None:
            tile = x[band]
        else:  # a row of its own may be too long to copy
            tile = x[rows[first], None] if step == 1 and count else x[rows[band]]
        parts.append(_sum_tile(sums, tile, [value[band, None] for value in values]))
    return parts[0] if len(parts) == 1 else [np.concatenate(p, axis=-1) for p in zip(*parts, strict=True)]


def _sum_tile(sums: Callable[..., Sequence[Any]], tile: Floats, columns: list[Floats]) -> list[Floats]:
    if tile.shape[1] <= 2 * PIECE:
        return [np.asarray(part) for part in sums(tile, *columns)]
    pieces = map_pieces(
        lambda x: sums(x, *[column[..., None] for column in columns]), [tile], 2 * PIECE, TILE
    )
    return [np.concatenate(part, axis=-1).sum(axis=-1) for part in zip(*pieces, strict=True)]


def take(record: Record, rows: Index) -> Record:
    """The named tuple for the given problems. Its field `x`, if any, is shared and reached through an index."""
    fields = record._asdict().items()  # type: ignore[attr-defined]
    return type(record)(
        *(v.take(rows, axis=-1) if isinstance(v, np.ndarray) and name != "x" else v for name, v in fields)
    )


def matrix(entries: Sequence[Sequence[Any]], rows: int) -> Floats:
    """A (p, p, rows) array from entries of which some are constants."""
    result = np.empty((len(entries), len(entries), rows))
    for j, line in enumerate(entries):
        for k, entry in enumerate(line):
            result[j, k] = entry
    return result


def inverse(matrices: Floats) -> Floats:
    """Gauss–Jordan inverses of symmetric matrices: NaN for each one that is not positive definite."""
    swept = matrices.copy()
    for k in range(len(swept)):
        reciprocal = np.where(swept[k, k] > 0, 1 / swept[k, k], np.nan)
        line = swept[k] * reciprocal
        swept -= swept[k, :, None] * line
        swept[k] = swept[:, k] = line
        swept[k, k] = -reciprocal
    return -swept


def quadratic_form(matrices: Floats, vectors: Floats) -> Floats:
    form: Floats = ((matrices * vectors).sum(axis=1) * vectors).sum(axis=0)
    return form
