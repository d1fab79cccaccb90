"""Runs a computation over a batch in cache-sized blocks of rows, on threads."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

BLOCK = 2**16  # numbers in a block: 512 KB, so that it and a temporary stay in a core's cache
MOST_THREADS = 8  # by default; each one holds its own block's temporaries

Kernel = Callable[..., Sequence[NDArray[Any]]]
Operand = tuple[NDArray[Any], int]
Result = TypeVar("Result")

# Set in a thread that works for another: it starts no threads, and gives up once the event is set.
_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)

# glibc hands freed memory back to the system, and faults it in again for the next block, until it has once
# seen a larger array freed. These pages are never touched. Without this, temporaries cost five times as much.
np.empty(2**21)


def map_rows(kernel: Kernel, *operands: Operand, block: int = BLOCK, width: int | None = None) -> tuple[Any, ...]:
    """Apply `kernel` to every row of a batch, about `block` input numbers at a time.

    An operand is an array and the number of its last axes that make one row: 1 for a sample, 0 for a
    scalar, 2 for a matrix. The other axes broadcast. A row counts as `width` numbers, by default those of
    the widest operand.

    The kernel gets each operand with one leading axis, as long as the block, or of length 1 if all rows share
    it, and must not write to it. Floating-point warnings are off inside it. It returns arrays with that
    leading axis, or numpy scalars that hold for the whole block. They come back with the batch's axes, or
    as numpy scalars for one sample.
    """
    shapes = [array.shape[: array.ndim - core] for array, core in operands]
    if not any(shapes):
        parts = _quietly(kernel, [array[None] for array, _ in operands])
        return tuple([part[0] if part.ndim else part for part in parts])

    batch = batch_shape(*shapes)
    rows = math.prod(batch)
    readers = [_reader(array, core, batch) for array, core in operands]
    width = width or max(math.prod(array.shape[array.ndim - core :]) for array, core in operands)
    step = max(1, block // max(1, width))

    outputs: list[NDArray[Any]] = []
    lock = threading.Lock()

    def compute(start: int) -> None:
        parts = _quietly(kernel, [read(slice(start, min(start + step, rows))) for read in readers])
        with lock:  # the first block to finish tells the outputs' types and shapes
            if not outputs:
                outputs.extend(np.empty((rows, *part.shape[1:]), part.dtype) for part in parts)
        for output, part in zip(outputs, parts, strict=True):
            output[start : start + step] = part

    _spread(compute, range(0, max(rows, 1), step))
    return tuple(output.reshape(batch + output.shape[1:]) for output in outputs)


def map_pieces(kernel: Callable[..., Result], samples: Sequence[NDArray[Any]], piece: int, block: int) -> list[Result]:
    """Cut long rows into pieces, and apply `kernel` to each block of shape (rows, pieces, piece)."""
    n = samples[0].shape[-1]
    whole = n - n % piece
    step = piece * max(1, block // piece // max(1, *map(len, samples)))
    spans = [(start, min(start + step, whole)) for start in range(0, whole, step)] + [(whole, n)] * (whole < n)
    results = {}

    def compute(i: int) -> None:
        start, stop = spans[i]
        length = min(piece, stop - start)
        views = [x[:, start:stop].reshape(len(x), (stop - start) // length, length) for x in samples]
        results[i] = _quietly(kernel, views)

    _spread(compute, range(len(spans)))
    return [results[i] for i in range(len(spans))]


def take_rows(rows: NDArray[np.intp], *operands: Operand) -> list[NDArray[Any]]:
    """The block of these rows of the flattened batch, as a kernel would get it."""
    batch = batch_shape(*[array.shape[: array.ndim - core] for array, core in operands])
    return [_reader(array, core, batch)(rows) for array, core in operands]


def batch_shape(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    if len(distinct := set(shapes) - {()}) == 1:
        return distinct.pop()
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(str(shape) for shape in shapes if shape)
        raise ValueError(f"the batch shapes {listed} do not broadcast together") from None


@contextmanager
def one_thread(stop: threading.Event | None = None) -> Iterator[None]:
    """For callers that are workers themselves. Within this the thread starts no others, and obeys `stop`."""
    token = _stop.set(stop or threading.Event())
    try:
        yield
    finally:
        _stop.reset(token)


def stop_if_asked() -> None:
    """Only the main thread hears Ctrl-C, so a long computation calls this between its steps."""
    if (stop := _stop.get()) and stop.is_set():
        raise CancelledError


def thread_count() -> int:
    setting = os.environ.get("WILKS_THREADS")
    if not setting:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MOST_THREADS)
    if not setting.strip().isdecimal() or int(setting) < 1:
        raise ValueError(f"WILKS_THREADS must be a positive whole number, not {setting!r}")
    return int(setting)


@np.errstate(all="ignore")
def _quietly(kernel: Callable[..., Result], arguments: list[NDArray[Any]]) -> Result:
    return kernel(*arguments)


def _reader(array: NDArray[Any], core: int, batch: tuple[int, ...]) -> Callable[[Any], NDArray[Any]]:
    """A function from a slice or an array of rows to those of the broadcast array. It copies no others."""
    row = array.shape[array.ndim - core :]
    if array.size == math.prod(row) and 0 not in batch:
        shared = array.reshape(1, *row)
        return lambda _: shared
    whole = array if array.shape == batch + row else np.broadcast_to(array, batch + row)
    try:
        flat = whole.reshape((math.prod(batch), *row), copy=False)
    except ValueError:
        return lambda rows: whole[np.unravel_index(np.r_[rows], batch)]
    return lambda rows: flat[rows]


def _spread(task: Callable[[int], None], starts: range) -> None:
    """Run every task. Threads live for one call, so that a fork finds no pool in a bad state."""
    helpers = 0 if len(starts) < 4 or _stop.get() else min(thread_count(), len(starts) // 2) - 1
    queue = iter(starts)

    def work() -> None:
        for start in queue:
            stop_if_asked()
            task(start)

    if helpers:
        _on_threads(work, helpers)
    else:
        work()


def _on_threads(work: Callable[[], None], helpers: int) -> None:
    """Run `work` here and on other threads. The first error, or Ctrl-C, stops them all."""
    stop = threading.Event()

    def share_the_work() -> None:
        try:
            with one_thread(stop):
                work()
        except BaseException as error:
            if not (stop.is_set() and isinstance(error, CancelledError)):  # else another thread has the cause
                stop.set()
                raise

    with ThreadPoolExecutor(helpers) as pool:
        futures = [pool.submit(share_the_work) for _ in range(helpers)]
        try:
            share_the_work()
            for future in futures:
                future.result()
        finally:
            stop.set()  # after Ctrl-C, do not wait for the others to finish their blocks
