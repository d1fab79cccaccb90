"""Hands a likelihood its problems block by block, laid out as `fast.numerics.rows` says, and checks their support."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.inference.arguments import Columns
from fast.inference.likelihood import Fixed, Likelihood
from fast.model.inputs import Floats, require, require_finite
from fast.model.protocol import Column
from fast.numerics.blocks import Operand, map_rows
from fast.numerics.rows import take

# Far more than a cache holds: likelihoods go through the observations in tiles, and the arithmetic on their sums
# wants many rows at once.
_BLOCK = 2**19
_SEARCHES = 2  # at once: each holds up to 30 MB, and spends much of its time in the interpreter

Kernel = Callable[..., Sequence[Any]]


@np.errstate(all="ignore")
def in_scalars(likelihood: Likelihood[Any], kernel: Kernel, x: NDArray[Any]) -> Sequence[Any]:
    """The kernel on one sample with no batch axis: numpy's scalars are far quicker than arrays of one."""
    return kernel(_checked(likelihood, likelihood.columns[0], x, x))


def map_samples(likelihood: Likelihood[Any], kernel: Kernel, x: Columns, *others: Operand) -> tuple[Any, ...]:
    """`map_rows` for a kernel that takes checked samples, and all else with the problems last."""
    n = x[0].shape[-1]

    def prepared(*blocks: NDArray[Any]) -> Sequence[Any]:
        columns = [_checked(likelihood, *each) for each in zip(likelihood.columns, blocks, x, strict=False)]
        if n >= 100:  # numpy copies a broadcast column into any buffer that holds several rows
            np.setbufsize(96)
        # A value that all problems share is repeated for each. A shared sample stays one row.
        count = next((len(block) for block in blocks if len(block) != 1), 1)
        values = [v.T.repeat(1 if len(v) == count else count, axis=-1) for v in blocks[len(x) :]]
        return [part.T for part in kernel(columns if likelihood.whole_sample else columns[0], *values)]

    operands = [*[(column, 1) for column in x], *others]
    numbers = n * sum(column.ndim > 1 for column in x)
    if likelihood.sufficient:
        return map_rows(prepared, *operands, block=_BLOCK, width=likelihood.width(numbers))

    turns = threading.Semaphore(_SEARCHES)

    def in_turn(*blocks: NDArray[Any]) -> Sequence[Any]:
        with turns:
            return prepared(*blocks)

    return map_rows(in_turn, *operands, block=_BLOCK, width=likelihood.width(max(n, numbers)))


def map_problems(
    likelihood: Likelihood[Any], kernel: Kernel, x: Columns, fixed: Fixed, *others: Operand
) -> tuple[Any, ...]:
    """As `map_samples`, for a kernel that takes the summary of the samples and the fixed values."""

    def summarised(block: Any, *values: Floats) -> Sequence[Any]:
        data = likelihood.summarise(block)
        shared = all(len(column) == 1 for column in (block if likelihood.whole_sample else [block]))
        if values and shared:  # one sample, summarised once for all problems
            data = take(data, np.zeros(values[0].shape[-1], np.intp))
        return kernel(data, dict(zip(fixed, values, strict=False)), *values[len(fixed) :])

    likelihood.check_data(x, fixed)
    return map_samples(likelihood, summarised, x, *[(value, 0) for value in fixed.values()], *others)


def map_points(kernel: Kernel, theta: Floats, *others: NDArray[Any]) -> tuple[Any, ...]:
    """`map_rows` for a kernel of theta and other vectors, with the problems last."""

    def turned(*blocks: Floats) -> list[Any]:
        return [part.T for part in kernel(*[np.ascontiguousarray(block.T) for block in blocks])]

    width = max(2 * theta.shape[-1] ** 2, *[vector.shape[-1] for vector in (theta, *others)])
    return map_rows(turned, *[(vector, 1) for vector in (theta, *others)], width=width)


def _checked(likelihood: Likelihood[Any], column: Column, block: NDArray[Any], x: NDArray[Any]) -> Floats:
    """A block of `x` as the likelihood takes it, if it lies in the support."""
    if not block.size:
        return block.astype(np.float64)
    whole = block.dtype.kind != "f"
    block = np.ascontiguousarray(block, None if whole else np.float64)
    if block.size < 4096:  # quicker to start, but it copies a read-only array
        least, most = block.item(block.argmin()), block.item(block.argmax())
    else:
        least, most = block.min().item(), block.max().item()
    if not _in_support(column, least, most) or (column.discrete and not whole and np.any(np.rint(block) != block)):
        _refuse(likelihood, column, x)
    if whole and not (likelihood.takes_integers and (column.discrete or max(-least, most) > 2**53)):
        return block.astype(np.float64)
    return block


def _in_support(column: Column, least: Any, most: Any) -> Any:
    low, high = column.support
    if column.discrete:
        return (low <= least) & (most <= high) & np.isfinite(1.0 * most - least)
    return (low < least) & (most < high)


def _refuse(likelihood: Likelihood[Any], column: Column, x: NDArray[Any]) -> None:
    """Name the first bad place in the whole of `x`, which a block cannot know."""
    values, (name, (low, high), discrete) = x.astype(np.float64, copy=False), column
    require_finite(values, name)
    good = _in_support(column, values, values)
    if discrete:
        require(good & (np.rint(values) == values), x, name, f"hold whole numbers from {low:g} to {high:g}")
    require(good, x, name, f"lie in the support of {likelihood!r}, ({low:g}, {high:g})")
