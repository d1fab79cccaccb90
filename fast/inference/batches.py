"""Hands a model its problems block by block, laid out as `fast.numerics.rows` says and checked against its support."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.model.base import Fixed, Model
from fast.model.inputs import Floats, require, require_finite
from fast.numerics.blocks import map_rows
from fast.numerics.rows import take

# Far more than a cache holds: models go through the observations in tiles, and the arithmetic on their sums
# wants many rows at once.
_BLOCK = 2**19
_SEARCHES = 2  # at once: each holds up to 30 MB, and spends much of its time in the interpreter


@np.errstate(all="ignore")
def in_scalars(model: Model[Any], kernel: Callable[[Floats], Sequence[Any]], x: NDArray[Any]) -> Sequence[Any]:
    """The kernel on one sample with no batch axis: numpy's scalars are far quicker than arrays of one."""
    return kernel(_checked(model, x, x))


def map_samples(
    model: Model[Any], kernel: Callable[..., Sequence[Any]], x: NDArray[Any], *others: tuple[Floats, int]
) -> tuple[Any, ...]:
    """`map_rows` for a kernel that takes checked samples, and all else with the problems last."""

    def prepared(block: NDArray[Any], *values: Floats) -> Sequence[Any]:
        block = _checked(model, block, x)
        if x.shape[-1] >= 100:  # numpy copies a broadcast column into any buffer that holds several rows
            np.setbufsize(96)
        # A value that all problems share is repeated for each. A shared sample stays one row.
        count = next((len(array) for array in (block, *values) if len(array) != 1), 1)
        values = tuple(v.T.repeat(1 if len(v) == count else count, axis=-1) for v in values)
        return [part.T for part in kernel(block, *values)]

    p, n = len(model.parameters), x.shape[-1]  # a width is about how many numbers a problem holds at once
    if model.sufficient:
        width = max(n if x.ndim > 1 else 0, 32 * p)
        return map_rows(prepared, (x, 1), *others, block=_BLOCK, width=width)

    turns = threading.Semaphore(_SEARCHES)

    def in_turn(*block: NDArray[Any]) -> Sequence[Any]:
        with turns:
            return prepared(*block)

    return map_rows(in_turn, (x, 1), *others, block=_BLOCK, width=n + 25 * p * p)


def map_problems(
    model: Model[Any], kernel: Callable[..., Sequence[Any]], x: NDArray[Any], fixed: Fixed, *others: tuple[Floats, int]
) -> tuple[Any, ...]:
    """As `map_samples`, for a kernel that takes the model's summary of the samples and the fixed values."""

    def summarised(block: Floats, *values: Floats) -> Sequence[Any]:
        data = model.summarise(block)
        if values and len(block) != values[0].shape[-1]:  # one sample, summarised once for all problems
            data = take(data, np.zeros(values[0].shape[-1], np.intp))
        return kernel(data, dict(zip(fixed, values, strict=False)), *values[len(fixed) :])

    return map_samples(model, summarised, x, *[(value, 0) for value in fixed.values()], *others)


def map_points(kernel: Callable[..., Sequence[Any]], theta: Floats, *others: Floats) -> tuple[Any, ...]:
    """`map_rows` for a kernel of theta and other vectors, with the problems last."""

    def turned(*blocks: Floats) -> list[Any]:
        return [part.T for part in kernel(*[np.ascontiguousarray(block.T) for block in blocks])]

    return map_rows(turned, *[(vector, 1) for vector in (theta, *others)], width=2 * theta.shape[-1] ** 2)


def _checked(model: Model[Any], block: NDArray[Any], x: NDArray[Any]) -> Floats:
    """A block of `x` as the model takes it, if it lies in the support."""
    if not block.size:
        return block.astype(np.float64)
    whole = block.dtype.kind != "f"
    block = np.ascontiguousarray(block, None if whole else np.float64)
    if block.size < 4096:  # quicker to start, but it copies a read-only array
        least, most = block.item(block.argmin()), block.item(block.argmax())
    else:
        least, most = block.min().item(), block.max().item()
    if not _in_support(model, least, most) or (model.discrete and not whole and np.any(np.rint(block) != block)):
        _refuse(model, x)
    if whole and not (model.takes_integers and (model.discrete or max(-least, most) > 2**53)):
        return block.astype(np.float64)
    return block


def _in_support(model: Model[Any], least: Any, most: Any) -> Any:
    low, high = model.support
    if model.discrete:
        return (low <= least) & (most <= high) & np.isfinite(1.0 * most - least)
    return (low < least) & (most < high)


def _refuse(model: Model[Any], x: NDArray[Any]) -> None:
    """Name the first bad place in the whole of `x`, which a block cannot know."""
    values = x.astype(np.float64, copy=False)
    require_finite(values, "x")
    low, high = model.support
    good = _in_support(model, values, values)
    if model.discrete:
        require(good & (np.rint(values) == values), x, "x", f"hold whole numbers from {low:g} to {high:g}")
    require(good, x, "x", f"lie in the support of {model!r}, ({low:g}, {high:g})")
