"""An exercise's answer key, as plain data: inputs, right answers, and what each known mistake gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wilks.grader.execution.inside.calls import arguments, plain

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Example:
    args: list[Any]
    value: Any  # a float, or nested lists of them
    scale: Any  # what an error is measured against: one number, or one for each entry
    hard: bool
    underflows: bool  # the likelihood itself is outside float64's range


@dataclass(frozen=True)
class Key:
    name: str
    parameters: list[str]
    entries: list[str]
    statement: str
    tolerance: float
    cases: list[Example]  # the ordinary ones from small to large, then the hard ones
    mistakes: list[tuple[str, list[Any]]]  # its output on each ordinary case; None where it gives no number
    derivations: list[str]

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Key":
        return replace(cls(**stored), cases=[Example(**case) for case in stored["cases"]])

    def line(self, case: Example) -> str:
        """The call, to paste."""
        shown = [f"np.array({value})" if isinstance(value, list) else repr(value) for value in case.args]
        return f"{self.name}({', '.join(shown)})"


def finite(value: Any) -> Array | None:
    """`value` as an array, or None unless it is all finite numbers."""
    try:
        numbers = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return None
    return numbers if np.isfinite(numbers).all() else None


def attempt(formula: Callable[..., Any], stored: Sequence[Any]) -> Any:
    """What a mistaken formula gives. It may well raise, as the student's code then does: that is None."""
    try:
        numbers = finite(plain(formula(*arguments(stored))))
    except Exception:
        return None
    return None if numbers is None else numbers.tolist()


def close(got: Array | None, wanted: Array | None, case: Example, tolerance: float) -> bool:
    """Whether `got` has the shape and the numbers of `wanted`. No number is close only to no number."""
    if got is None or wanted is None:
        return got is wanted
    if got.shape != wanted.shape:
        return False
    size = abs(wanted)
    if np.shape(case.scale) in ((), wanted.shape):  # a mistake's output may have another shape than the answer
        size = np.maximum(case.scale, size)
    return bool((abs(got - wanted) <= tolerance * size).all())
