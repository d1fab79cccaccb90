"""Running one of a user's formulas as `fast` will, and saying in the user's own terms where it is wrong."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from fast.model import xp
from proofs_as_tests.harness.compare import holds
from proofs_as_tests.harness.evidence import Fault, Finding, Mismatch
from proofs_as_tests.model_checks.inputs import Point
from reference.model.user_model import Own


def on_arrays(own: Own, piece: str, depth: int, theta: Point, *x: Any) -> Any:
    """One of the user's formulas, which returns lists `depth` deep. The result has a first axis for x."""
    shape = (2, len(x[0]) if x else 1)  # a batch of two samples

    def stacked(value: Any, depth: int) -> Any:
        if depth:
            return np.stack([stacked(entry, depth - 1) for entry in listed(own, piece, value)], axis=1)
        return np.broadcast_to(np.asarray(value, float), shape)[0]

    with running(own, piece):
        arguments = [*(np.tile(values, (2, 1)) for values in x), *(np.full((2, 1), value) for value in theta)]
        return stacked(getattr(own.model, piece)(xp, *arguments), depth)


def listed(own: Own, piece: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple) or len(value) != len(own.parameters):
        raise Fault(
            "{piece} must return a plain list with one entry for each of {names}; a matrix is a list of such lists",
            piece=piece,
            names=", ".join(own.parameters),
        )
    return value


@contextmanager
def running(own: Own, piece: str) -> Iterator[None]:
    """An exception in the user's code becomes a message with its line."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Finding:
        raise
    except Exception as error:
        file = getattr(getattr(getattr(own.model, piece), "__code__", None), "co_filename", None)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        cause = f"{type(error).__name__}: {error}"
        if not frames:
            raise Fault("{piece} gave an unusable result ({cause})", piece=piece, cause=cause) from None
        fields = {"piece": piece, "line": frames[-1].lineno, "cause": cause}
        if isinstance(error, TypeError | ValueError) and piece != "sample":
            raise Fault(
                "{piece} failed at line {line} ({cause}). It must work on arrays and at high precision: "
                "use xp's functions, not math, numpy or scipy, and xp.where, not `if`",
                **fields,
            ) from None
        raise Fault("{piece} failed at line {line} ({cause})", **fields) from None


def compare(entry: str, place: str, yours: Any, definition: Any, scale: Any, slip: float = 0) -> None:
    """A `slip` moves the definition by that share of its size, so that it shows where the value is 0 too."""
    definition += slip * max(abs(definition), scale)
    try:
        holds(definition, yours, scale=scale)
    except Finding:
        yours, given = told_apart(yours, definition)
        raise Mismatch(
            "{entry} at {place}: yours {yours}, the definition gives {given}",
            entry=entry,
            place=place,
            yours=yours,
            given=given,
        ) from None


def told_apart(a: Any, b: Any) -> tuple[str, str]:
    """Two numbers to three digits, or to as many as it takes to show that they differ."""
    shown = [(f"{float(a) + 0:.{digits}g}", f"{float(b):.{digits}g}") for digits in range(3, 17)]
    return next((pair for pair in shown if pair[0] != pair[1]), shown[0])


def describe(own: Own, theta: Point, x: float | None = None) -> str:
    named = [*zip(own.parameters, theta, strict=True), *([] if x is None else [("x", x)])]
    return ", ".join(f"{name}={value:.15g}" for name, value in named)
