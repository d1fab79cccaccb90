"""Runs a computation over a batch in cache-sized blocks of rows, on threads."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 2**16  # numbers in a block: 512 KB, so that it and a temporary stay in a core's cache
MOST_THREADS = 8  # by default; each one holds its own block's temporaries

Kernel = Callable[..., Sequence[NDArray[Any]]]
Operand = tuple[NDArray[Any], int]


def map_rows(kernel: Kernel, *operands: Operand, block: int = BLOCK) -> tuple[Any, ...]:
    """Apply `kernel` to every row of a batch, about `block` input numbers at a time.

    An operand is an array and the number of its last axes that make one row: 1 for a sample, 0 for a
    scalar, 2 for a matrix. The other axes broadcast. The kernel gets each operand with one leading axis, as
    long as the block, or of length 1 if all rows share it, and must not write to it. It returns arrays
    with that leading axis, which come back with the batch's axes instead: numpy scalars for one sample.
    Floating-point warnings are off inside the kernel.
    """
    shapes = [array.shape[: array.ndim - core] for array, core in operands]
    if not any(shapes):
        return tuple([part[0] for part in _quietly(kernel, [array[None] for array, _ in operands])])

    batch = batch_shape(*shapes)
    rows = math.prod(batch)
    readers = [_reader(array, core, batch) for array, core in operands]
    width = max(math.prod(array.shape[array.ndim - core :]) for array, core in operands)
    step = max(1, block // max(1, width))

    def compute(start: int) -> Sequence[NDArray[Any]]:
        return _quietly(kernel, [read(start, min(start + step, rows)) for read in readers])

    # The first block tells the outputs' types and shapes.
    parts = compute(0)
    outputs = [np.empty((rows, *part.shape[1:]), part.dtype) for part in parts]

    def store(start: int, parts: Sequence[NDArray[Any]]) -> None:
        for output, part in zip(outputs, parts, strict=True):
            output[start : start + step] = part

    store(0, parts)
    _spread(lambda start: store(start, compute(start)), range(step, rows, step))
    return tuple(output.reshape(batch + output.shape[1:]) for output in outputs)


def batch_shape(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(str(shape) for shape in shapes if shape)
        raise ValueError(f"the batch shapes {listed} do not broadcast together") from None


def thread_count() -> int:
    setting = os.environ.get("WILKS_THREADS")
    if not setting:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MOST_THREADS)
    if not setting.strip().isdecimal() or int(setting) < 1:
        raise ValueError(f"WILKS_THREADS must be a positive whole number, not {setting!r}")
    return int(setting)


@np.errstate(all="ignore")
def _quietly(kernel: Kernel, arguments: list[NDArray[Any]]) -> Sequence[NDArray[Any]]:
    return kernel(*arguments)


def _reader(array: NDArray[Any], core: int, batch: tuple[int, ...]) -> Callable[[int, int], NDArray[Any]]:
    """A function giving rows start to stop of the broadcast array, which copies no more than those."""
    row = array.shape[array.ndim - core :]
    if array.size == math.prod(row) and math.prod(batch):
        shared = array.reshape(1, *row)
        return lambda start, stop: shared
    whole = array if array.shape == batch + row else np.broadcast_to(array, batch + row)
    try:
        flat = whole.reshape((math.prod(batch), *row), copy=False)
    except ValueError:
        return lambda start, stop: whole[np.unravel_index(np.arange(start, stop), batch)]
    return lambda start, stop: flat[start:stop]


def _spread(task: Callable[[int], None], starts: range) -> None:
    """Run every task. Threads live for one call, so a fork or a nested call finds no pool in a bad state."""
    queue = iter(starts)

    def work() -> None:
        try:
            for start in queue:
                task(start)
        finally:
            for _ in queue:  # after an error or Ctrl-C, leave the other threads nothing to take
                pass

    helpers = min(thread_count(), len(starts) // 2) - 1 if starts else 0
    if helpers < 1:
        work()
        return
    with ThreadPoolExecutor(helpers) as pool:
        futures = [pool.submit(work) for _ in range(helpers)]
        work()
    for future in futures:
        future.result()
