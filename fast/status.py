"""Why a row has no answer, and the one warning that a call gives about it."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.model.inputs import first


class Status(IntEnum):
    """0 is success. In a batch, a status is an int8 array of these values."""

    OK = 0
    CONSTANT_SAMPLE = 1
    CONSTANT_X = 2
    TWO_POINTS = 3
    PERFECT_FIT = 4
    COLLAPSED = 5
    BOUNDARY = 6
    NOT_CONVERGED = 7


class NoAnswerWarning(RuntimeWarning):
    """Some fields of some rows have no answer; the result's status says why."""


Codes = NDArray[np.int8]
Statuses = Status | Codes

_REASONS = {
    Status.CONSTANT_SAMPLE: "the sample is constant",
    Status.CONSTANT_X: "x is constant",
    Status.TWO_POINTS: "two points leave no residual variance",
    Status.PERFECT_FIT: "the line fits perfectly",
    Status.COLLAPSED: "a component collapsed",
    Status.BOUNDARY: "the answer is at the edge of the parameter's range",
    Status.NOT_CONVERGED: "the search did not converge",
}

_collected: ContextVar[list[Any] | None] = ContextVar("collected", default=None)


@contextmanager
def collecting() -> Iterator[list[Any]]:
    """Within this, the calling thread's calls add to a list the statuses that they would have warned of."""
    statuses: list[Any] = []
    token = _collected.set(statuses)
    try:
        yield statuses
    finally:
        _collected.reset(token)


def codes(failed: NDArray[np.bool_], status: Status) -> Codes:
    """`status` where `failed`, and OK elsewhere."""
    return np.int8(int(status)) * failed


def public(status: Any) -> Statuses:
    """A status as results hold it: a `Status` for one sample, the array for a batch."""
    return status if isinstance(status, np.ndarray) and status.ndim else Status(int(status))


def warn_once(*statuses: Any) -> None:
    """Give the call's one warning if a status is not OK. An interval passes both of its sides."""
    if not any(status.any() if isinstance(status, np.ndarray) else status for status in statuses):
        return
    if (collected := _collected.get()) is not None:
        collected.extend(statuses)
        return
    reasons = []
    for code, reason in _REASONS.items():
        rows = np.any([np.equal(status, code) for status in statuses], axis=0)
        if rows.any():
            where = f" in {rows.sum()} of {rows.size} rows, first at {list(first(rows))}" if rows.ndim else ""
            reasons.append(f"{reason} ({code.name}){where}")
    warnings.warn("no answer: " + "; ".join(reasons), NoAnswerWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """The stack level of the nearest frame outside this package: the warning names the user's line."""
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    return level
