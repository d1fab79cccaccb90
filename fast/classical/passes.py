"""Tries a statistic in passes of rising cost, so that only the hard rows pay for their digits.

The first pass works from the raw sums of the data and of their products, which reads the data once. Each
pass bounds its own rounding error row by row, and hands on just the rows that it cannot vouch for.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fast.model.inputs import NotFinite, everywhere, require_finite
from fast.numerics.blocks import Kernel, Operand, map_rows, take_rows
from fast.numerics.sums import WIDE_BLOCK
from fast.numerics.tails import MOST_VALUES

_PILOT_ROWS = 16
_PILOT_LENGTH = 2048
_RARE = 1 / 32  # a block leaves a smaller share of hard rows to be done with those of the other blocks


class Attempt(NamedTuple):
    """What a pass makes of a block."""

    fields: Sequence[Any]
    trusted: Any = True  # the rows whose fields keep their digits
    guess: Callable[[], Sequence[Any]] = tuple  # where the next pass should start; worked out only if there is one


Pass = Callable[..., Attempt]  # of the operands, and then the last pass's guess


def in_passes(passes: Sequence[Pass], finish: Kernel | None = None, **named: Operand) -> Sequence[Any]:
    """As `map_rows`: each row's fields, or `finish` of them, from the first pass that trusts the row.

    No pass trusts a row with a NaN or an infinity, so only the last looks for them: it raises `NotFinite`.
    """
    try:
        return _in_passes(passes, finish, list(named.values()))
    except NotFinite:
        pass
    for name, (array, _) in named.items():
        require_finite(array, name)
    raise ValueError("the input must lie within the range of float64")


def _in_passes(passes: Sequence[Pass], finish: Kernel | None, operands: list[Operand]) -> Sequence[Any]:
    batched = [x for x, core in operands if core and x.size > x.shape[-1]]  # the samples that rows do not share
    if len(passes) > 1 and (excerpt := _excerpt(operands, batched)):
        passes = [*_pilot(passes[0], excerpt), *passes]

    def kernel(*block: Any, rare: float = _RARE) -> Sequence[Any]:
        fields, left = _settle(passes, block, rare)
        return left, *(finish(*fields) if finish else fields)

    # Short rows count as wider than they are, so that no block has more rows than `t_tail` should get.
    width = max(sum(x.shape[-1] for x in batched), WIDE_BLOCK // MOST_VALUES + 1)
    block = WIDE_BLOCK * (2 if width > 1000 else 1)  # spreads a block's fixed cost over more long rows
    left, *outputs = map_rows(kernel, *operands, block=block, width=width)
    if left.ndim and left.any():
        hard = np.flatnonzero(left)
        _, *betters = map_rows(
            lambda rows: kernel(*take_rows(rows, *operands), rare=0), (hard, 0), block=block, width=width
        )
        for output, better in zip(outputs, betters, strict=True):
            output[np.unravel_index(hard, left.shape)] = better
    return outputs


def _excerpt(operands: list[Operand], batched: list[Any]) -> list[Any]:
    """Rows from all over a large batch, or observations from all over one long sample. Of a small job, nothing."""
    if batched:
        rows = max(x.size // x.shape[-1] for x in batched)
        if rows < 64 * _PILOT_ROWS or not all(x.size for x, _ in operands):
            return []
        return take_rows(np.arange(_PILOT_ROWS) * (rows // _PILOT_ROWS), *operands)
    if operands[0][0].size < 512 * _PILOT_LENGTH or any(x.ndim > core for x, core in operands):
        return []
    return [x[None, :: max(1, len(x) // _PILOT_LENGTH)] if core else x[None] for x, core in operands]


@np.errstate(all="ignore")
def _pilot(first: Pass, excerpt: Sequence[Any]) -> list[Pass]:
    """A pass that starts every row from the first row's guess, if that serves much better than no guess.

    A simulation's samples, or a long sample's parts, lie around one mean or line, so this saves reading
    them twice. Each row still answers to its own error bound.
    """
    _, trusted, guess = first(*excerpt)
    if everywhere(trusted):
        return []
    shared = [value[0] if value.ndim else value for value in guess()]
    if first(*excerpt, *shared).trusted.mean() < trusted.mean() + 0.25:
        return []
    return [lambda *block: first(*block, *shared)._replace(guess=tuple)]  # a row that it fails starts afresh


def _settle(passes: Sequence[Pass], operands: Sequence[Any], rare: float) -> tuple[list[Any], Any]:
    """A block's fields, and which rows it has left for later."""
    settled: list[Any] = []
    start: Sequence[Any] = ()
    hard = None  # the rows still in hand, once they are not all of them
    for attempt in passes:
        fields, trusted, guess = attempt(*(operands if hard is None else _rows(operands, hard)), *start)
        if hard is None:  # a long row's fields are long doubles
            settled = [field.astype(np.float64) if field.dtype.char == "g" else field for field in fields]
        else:
            for whole, field in zip(settled, fields, strict=True):
                whole[hard] = field
        if everywhere(trusted):
            break
        doubted = ~trusted
        if everywhere(doubted):
            start = guess()
            continue
        if hard is None:
            if np.count_nonzero(doubted) < rare * len(doubted):
                return settled, doubted
            hard = np.arange(len(doubted))
            settled = [np.full(hard.shape, field) for field in settled]  # copies, with an entry for each row
        hard, start = hard[doubted], _rows(guess(), doubted)
    return settled, np.False_


def _rows(arrays: Sequence[Any], index: Any) -> list[Any]:
    """Those rows of each array, but for one that all rows share."""
    return [x[index] if x.ndim and len(x) > 1 else x for x in arrays]
