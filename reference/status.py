"""Why a problem has no answer, and the one warning that a call gives about it."""

import sys
import warnings
from enum import IntEnum


class Status(IntEnum):
    """0 is success."""

    OK = 0
    CONSTANT_SAMPLE = 1
    CONSTANT_X = 2
    TWO_POINTS = 3
    PERFECT_FIT = 4
    COLLAPSED = 5
    BOUNDARY = 6
    NOT_CONVERGED = 7


class NoAnswerWarning(RuntimeWarning):
    """Some fields of the result have no answer; its status says why."""


class NoAnswer(ArithmeticError):
    """Carries a status from deep in a search to the public function, which turns it into NaN."""

    def __init__(self, status: Status) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return _REASONS[self.status]


_REASONS = {
    Status.CONSTANT_SAMPLE: "the sample is constant",
    Status.CONSTANT_X: "x is constant",
    Status.TWO_POINTS: "two points leave no residual variance",
    Status.PERFECT_FIT: "the line fits perfectly",
    Status.COLLAPSED: "the density collapses onto tied observations",
    Status.BOUNDARY: "the answer is at the edge of the parameter's range",
    Status.NOT_CONVERGED: "the search found no strict maximum",
}


def warn_once(*statuses: Status) -> None:
    """Give the call's one warning if a status is not OK. An interval passes both of its sides."""
    reasons = [f"{_REASONS[status]} ({status.name})" for status in dict.fromkeys(statuses) if status]
    if reasons:
        warnings.warn("no answer: " + "; ".join(reasons), NoAnswerWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """The stack level of the nearest frame outside this package: the warning names the user's line."""
    level = 1
    while sys._getframe(level).f_globals.get("__name__", "").startswith("reference."):
        level += 1
    return level
