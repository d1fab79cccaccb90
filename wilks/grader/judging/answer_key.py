"""An exercise's answer key, as plain data: inputs, right answers, and what each known mistake gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wilks.grader.execution.inside.calls import Reply, arguments, plain

Array = NDArray[np.float64]


def numbers(value: Any) -> Array | None:
    """`value` as an array, or None unless it is numbers. Parts of different shapes are laid end to end."""
    try:
        return None if value is None else np.array(value, dtype=float)
    except (TypeError, OverflowError):
        return None
    except ValueError:
        parts = [numbers(part) for part in value] if isinstance(value, list) else [None]
        whole = [part.ravel() for part in parts if part is not None]
        return np.concatenate(whole) if len(whole) == len(parts) else None


def finite(value: Any) -> Array | None:
    """`value` as an array, or None unless it is all finite numbers."""
    found = numbers(value)
    return found if found is not None and np.isfinite(found).all() else None


def shape_of(value: Any) -> tuple[Any, ...]:
    """numpy's shape, or for parts of different shapes, a tuple of theirs."""
    try:
        return tuple(np.shape(value))
    except ValueError:
        return tuple(map(shape_of, value))


def entry_names(value: Any, given: Sequence[str] = ()) -> list[str]:
    """A name for each number of `value`, in order. `given` names either those, or its parts."""
    if not isinstance(value, list):
        return [""]
    inner = [entry_names(part) for part in value]
    if sum(map(len, inner)) == len(given):
        return list(given)
    outer = given if len(given) == len(value) else [f"[{k}]" for k in range(len(value))]
    return [head + tail for head, tails in zip(outer, inner, strict=True) for tail in tails]


@dataclass(frozen=True)
class Example:
    args: list[Any]
    value: Any  # a float, or nested lists of them
    scale: Any  # what an error is measured against: one number, or a flat list of one for each entry
    hard: bool
    underflows: bool  # the likelihood itself is outside float64's range
    equivalents: list[Any] = field(default_factory=list)  # other values that are as right

    @property
    def answer(self) -> Array:
        return np.asarray(numbers(self.value))

    def errors(self, value: Any) -> Array | None:
        """How far each entry of `value` is from the answer; None if it is not numbers in the answer's shape."""
        got, right = numbers(value), self.answer
        if got is None or got.shape != right.shape:
            return None
        if got.ndim == 1 and shape_of(value) != shape_of(self.value):  # either may be parts laid end to end
            return None
        nearest = (
            min([right, *self.equivalents], key=lambda answer: abs(got - answer).sum()) if self.equivalents else right
        )
        return np.ravel(abs(got - nearest))


@dataclass(frozen=True)
class Key:
    name: str
    parameters: list[str]
    entries: list[str]
    statement: str
    tolerance: float
    cases: list[Example]  # the ordinary ones from small to large, then the hard ones
    mistakes: list[tuple[str, list[Any]]]  # its output on each ordinary case; None where it gives no number
    solutions: list[str]  # right ones, as scripts, in which every single slip is tried
    search_tolerance: float = 0  # for what an optimiser found, where that is wider
    guesses: list[tuple[str, list[Any]]] = field(default_factory=list)  # as `mistakes`, but less sure
    advice: str = ""  # on a hard input
    boolean: bool = False
    simulated: bool = False  # then a scale is a standard error
    up_to_constant: bool = False
    symbols: dict[str, str] = field(default_factory=dict)  # of a formula, each with its meaning; none if none is taken

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Key":
        return replace(cls(**stored), cases=[Example(**case) for case in stored["cases"]])

    @property
    def ordinary(self) -> list[Example]:
        return [case for case in self.cases if not case.hard]

    def line(self, case: Example) -> str:
        """The call, to paste."""
        return f"{self.name}({', '.join(map(_written, case.args))})"

    def levelled(self, replies: Sequence[Reply]) -> list[Reply]:
        """If a constant may be dropped, the replies with it put back, as the first on each sample shows it."""
        constants: dict[str, float] = {}
        levelled = list(replies)
        for k, (case, reply) in enumerate(zip(self.cases, replies, strict=False)):
            if self.up_to_constant and isinstance(value := reply.get("value"), float):
                sample = str([argument for argument in case.args if isinstance(argument, list)])
                levelled[k] = reply | {"value": value + constants.setdefault(sample, case.value - value)}
        return levelled

    def tolerance_for(self, reply: Reply) -> float:
        return max(self.tolerance, self.search_tolerance) if reply.get("searched") else self.tolerance

    def wrong_entries(self, reply: Reply, case: Example) -> list[int] | None:
        """Their places, counted in order; None if the reply cannot be compared entry by entry."""
        # Student code can write its own reply, and one right value beside "ended" must not stand for the whole ladder.
        if "ended" in reply or (errors := case.errors(reply.get("value"))) is None:
            return None
        is_right = errors <= np.multiply(self.tolerance_for(reply), case.scale)
        return [] if is_right.all() else list(map(int, np.flatnonzero(~is_right)))

    def accepts(self, reply: Reply, case: Example) -> bool:
        return self.wrong_entries(reply, case) == []


def _written(stored: Any) -> str:
    if isinstance(stored, dict):
        return f"np.random.default_rng({stored['seed']})"
    return f"np.array({stored})" if isinstance(stored, list) else repr(stored)


def attempt(formula: Callable[..., Any], stored: Sequence[Any]) -> Any:
    """What a mistaken formula gives. It may well raise, as the student's code then does: that is None."""
    try:
        value = plain(formula(*arguments(stored)))
    except Exception:
        return None
    return None if finite(value) is None else value
