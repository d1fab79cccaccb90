"""A function's outputs on the ordinary inputs, and whether a mistake would give the same."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from wilks.grader.execution.inside.calls import Reply
from wilks.grader.judging import factors
from wilks.grader.judging.answer_key import Array, Key, finite, numbers
from wilks.language import Say

Candidates = Iterator[tuple[str, Iterable[Any]]]  # a mistake's name, and what it gives on each case
LOOSEST = 1e-3  # however wide the exercise's own tolerance, a mistake must fit as well as this


class Outputs:
    def __init__(self, key: Key, replies: Sequence[Reply], say: Say) -> None:
        self.key, self.replies, self.say = key, replies, say
        self.cases = key.cases[: len(replies)]
        self.right: list[Any] = [case.answer for case in self.cases]
        self.got: list[Any] = [finite(reply.get("value")) for reply in replies]
        self.misses = [k for k, case in enumerate(self.cases) if not key.accepts(replies[k], case)]
        self.tolerance = min(LOOSEST, max(map(key.tolerance_for, replies)))
        pairs = zip(self.got, self.right, strict=True)
        self.well_shaped = all(got is not None and got.shape == right.shape for got, right in pairs)

    @cached_property
    def quantities(self) -> dict[str, Array]:
        return factors.quantities(self.key.parameters, [case.args for case in self.cases])

    def gives(self, k: int, output: Any, where: Any = True) -> bool:
        """Whether `output` is the student's on input `k`, in the entries `where`. No number is like only no number."""
        got, right, wanted = self.got[k], self.right[k], finite(output)
        if got is None or wanted is None:
            return got is wanted
        if got.shape != wanted.shape:
            return False
        allowed = self.tolerance * abs(wanted)
        if got.shape == right.shape:
            scale = np.resize(self.cases[k].scale, right.shape)
            # It must account for nearly all of a miss, even of one that is hardly more than the tolerance.
            allowed, miss = np.maximum(allowed, self.tolerance * scale), abs(got - right)
            missed = miss > self.key.tolerance_for(self.replies[k]) * scale
            allowed = np.where(missed, np.minimum(allowed, miss / 20), allowed)
        return bool((abs(got - wanted) <= allowed).all(where=where))

    def fits(self, outputs: Iterable[Any], where: Any = True) -> bool:
        return all(self.gives(k, output, where) for k, output in enumerate(outputs))

    def first(self, candidates: Candidates, where: Any = True) -> str | None:
        """The first candidate that reproduces the student's output, in the entries `where`."""
        for name, outputs in candidates:
            with suppress(ValueError, IndexError):  # such as the inverse of a vector
                if self.fits(outputs, where):
                    return name
        return None

    def each(self, change: Callable[[Array], Any]) -> Iterator[Any]:
        return map(change, self.right)

    def accepts(self, values: Sequence[Any], searched: bool = False) -> bool:
        replies = self.key.levelled([{"value": value, "searched": searched} for value in values])
        return len(values) == len(self.cases) and all(map(self.key.accepts, replies, self.cases))

    def first_wrong_number(self) -> tuple[int, int] | None:
        """An input, and an entry there. Failing alike is too little evidence, and so are a few wrong bools."""
        if self.key.boolean and len(self.misses) < 3:
            return None
        for k in sorted(self.misses, key=lambda k: self.got[k] is None):  # a NaN says least
            if numbers(self.replies[k].get("value")) is not None:
                return k, (self.key.wrong_entries(self.replies[k], self.cases[k]) or [0])[0]
        return None
