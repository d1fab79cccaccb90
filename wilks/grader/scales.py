"""The size that an answer's error is measured against."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wilks.grader.judging.answer_key import Array, attempt, numbers

NUDGE = 1e-9
TINY = 1e-9


def at_least_one(value: Array, *args: Any) -> Any:
    """For a log-likelihood or a test statistic, whose unit is 1."""
    return np.maximum(1, abs(value))


def itself(value: Array, *args: Any) -> Any:
    """Each entry's own size. In a square matrix that is at least the geometric mean of its two diagonal entries."""
    if value.ndim == 2 and len(value) == len(value.T):
        root = np.sqrt(abs(np.diag(value)))
        return np.maximum(abs(value), np.outer(root, root))
    return abs(value)


def _nudged(stored: Any, rng: np.random.Generator) -> Any:
    if isinstance(stored, list | float):
        return (stored * (1 + NUDGE * rng.uniform(-1, 1, np.shape(stored)))).tolist() if stored else stored
    return stored


def _zeros(value: Array, args: Sequence[Any], reference: Callable[..., Any]) -> Array:
    """Which entries are 0, or mere rounding: unlike a truly small one, these change wholly when the input is nudged."""
    suspects = abs(value) < TINY
    if not suspects.any():
        return np.asarray(suspects)
    rng = np.random.default_rng(0)
    moved = numbers(attempt(reference, [_nudged(stored, rng) for stored in args]))
    if moved is None or moved.shape != value.shape:
        return np.asarray(value == 0)
    return np.asarray(suspects & (abs(moved - value) >= 0.01 * abs(value)))


def natural(values: Sequence[Array], ladder: Sequence[Sequence[Any]], reference: Callable[..., Any]) -> list[Array]:
    """Each answer's own size, unless it is small by cancellation: then the size that is usual for it, up to 1.

    An entry is small by cancellation where it is 0, and everywhere if it takes both signs over the ladder.
    """
    zeros = [_zeros(value, args, reference) for value, args in zip(values, ladder, strict=True)]
    sound = [np.where(zero, 0, value) for value, zero in zip(values, zeros, strict=True)]
    pooled = np.concatenate([value.ravel() for value in sound])
    if len({value.shape for value in values}) == 1:
        columns = np.reshape(sound, (len(sound), -1)).T
        usual = np.reshape([_usual(column if column.any() else pooled) for column in columns], values[0].shape)
        signed = np.reshape([_takes_both_signs(column) for column in columns], values[0].shape)
    else:
        usual, signed = np.array(_usual(pooled)), np.array(_takes_both_signs(pooled))
    sizes = map(itself, sound)
    return [np.maximum(size, np.where(signed | (size == 0), usual, 0)) for size in sizes]


def _usual(values: Array) -> float:
    return min(1, float(np.median(abs(values[values != 0])))) if values.any() else 1


def _takes_both_signs(values: Array) -> bool:
    return bool(values.min() < 0 < values.max())


def standard_errors(runs: Sequence[Array]) -> list[Array]:
    """Of one more run about the mean of these, on each input; `runs` has a row for each run.

    A share that was the same in every run may still differ by its smallest step, so none is below that.
    """
    steps = np.concatenate([np.diff(np.sort(rows, axis=0), axis=0).ravel() for rows in runs])
    if not steps.any():
        raise ValueError("it gives the same value for every generator. Give its standard error as scale")
    step = steps[steps > 1e-9 * steps.max()].min()
    return [np.maximum(rows.std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(rows)), step) for rows in runs]
