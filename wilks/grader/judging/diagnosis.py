"""Names a mistake, and only one that gives the student's own output on every ordinary input."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice, permutations
from typing import Any

import numpy as np

from wilks.grader.execution.inside.calls import Reply
from wilks.grader.judging import factors
from wilks.grader.judging.answer_key import Array, Key, entry_names, finite, numbers
from wilks.language import Say

Candidates = Iterator[tuple[str, Iterable[Any]]]  # a mistake's name, and what it gives on each case
FLOAT_ERRORS = ("ValueError", "ZeroDivisionError", "OverflowError")
LOOSEST = 1e-3  # however wide the exercise's own tolerance, a mistake must fit as well as this
MAX_ORDERS = 720  # every order of up to six entries


def _with_extras(right: Array, got: Array | None) -> Array:
    """What the student returned, with the right answer in its leading places."""
    if got is None or got.ndim != max(1, right.ndim):
        return right
    padded = got.copy()
    padded[tuple(map(slice, right.shape or (1,)))] = right
    return padded


class Diagnosis:
    def __init__(self, key: Key, replies: Sequence[Reply], say: Say) -> None:
        self.key, self.replies, self.say = key, replies, say
        self.cases = key.cases[: len(replies)]
        self.right: list[Any] = [numbers(case.value) for case in self.cases]
        self.got: list[Any] = [finite(reply.get("value")) for reply in replies]
        self.misses = [k for k, case in enumerate(self.cases) if not key.accepts(replies[k], case)]
        self.tolerance = min(LOOSEST, max(map(key.tolerance_for, replies)))
        pairs = zip(self.got, self.right, strict=True)
        self.well_shaped = all(got is not None and got.shape == right.shape for got, right in pairs)

    def name(self) -> str | None:
        if all(got is None for got in self.got):
            return self._no_numbers()
        known = ((self.say(name), outputs) for name, outputs in self.key.mistakes)
        with np.errstate(all="ignore"):
            return (
                self._first(known)
                or self._first(self._rearranged())
                or self._first(self._entrywise(True))
                or self._entry_by_entry()
                or self._underflow()
                or self._single_slip()
                or self._poor_search()
            )

    def _no_numbers(self) -> str | None:
        say = self.say
        signs = [
            ("other", "^None$", say("returns nothing: printing a result does not return it")),
            ("other", "^['\"]", say("returns text, not numbers")),
            ("other", "^{", say("returns a dict or a set: a tuple, list or array is asked for")),
            ("error", r"^TypeError.*(for \^:|bitwise_xor)", say("writes ^ for a power: in Python it is **")),
        ]
        for field, pattern, name in signs:
            if all(re.search(pattern, reply.get(field, "")) for reply in self.replies):
                return name
        return None

    def _gives(self, k: int, output: Any, where: Any = True) -> bool:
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

    def _fits(self, outputs: Iterable[Any], where: Any = True) -> bool:
        return all(self._gives(k, output, where) for k, output in enumerate(outputs))

    def _first(self, candidates: Candidates, where: Any = True) -> str | None:
        """The first candidate that reproduces the student's output, in the entries `where`."""
        for name, outputs in candidates:
            with suppress(ValueError, IndexError):  # such as the inverse of a vector
                if self._fits(outputs, where):
                    return name
        return None

    def _each(self, change: Callable[[Array], Any]) -> Iterator[Any]:
        return map(change, self.right)

    def _rearranged(self) -> Candidates:
        say, each = self.say, self._each
        yield say("keeps only the diagonal"), each(lambda v: np.diag(np.diag(v)) if v.ndim else v)
        yield say("keeps only the diagonal"), each(lambda v: np.diag(v) if v.ndim else v)
        yield say("returns only the first entry"), each(lambda v: v.flat[0])
        yield say("has the right numbers in the wrong shape"), each(lambda v: v.ravel() if v.ndim else v)
        yield say("returns the same value whatever the input"), each(lambda _: self.got[0])
        yield say("returns extra values beside the right answer"), map(_with_extras, self.right, self.got)
        if any(right.ndim == 2 for right in self.right):
            yield say("is the inverse of the right matrix"), each(lambda v: np.linalg.inv(v) if v.ndim else 1 / v)
        for order in islice(permutations(range(len(self.key.entries))), MAX_ORDERS):
            names = ", ".join(self.key.entries[k] for k in order)
            yield say("returns the entries in the order ({order})", order=names), each(partial(np.take, indices=order))
        yield say("has the entries in reverse order"), each(np.flip)

    def _entrywise(self, where: Any) -> Candidates:
        say, each = self.say, self._each
        yield say("has the wrong sign"), each(np.negative)
        yield say("loses its sign"), each(abs)
        yield say("is always 0"), each(np.zeros_like)
        yield say("is the square root of the right value"), each(np.sqrt)
        yield say("is the square of the right value"), each(np.square)
        yield say("is the reciprocal of the right value"), each(np.reciprocal)
        yield say("is the logarithm of the right value"), each(np.log)
        yield say("is the exponential of the right value"), each(np.exp)
        if not self.well_shaped:
            return
        yield say("is cut to a whole number, as in an array of integers"), each(np.trunc)
        for places in range(9):
            # Exactly, since with enough places the rounded value is within tolerance of anything close.
            if all((np.round(got, places) == got).all(where=where) for got in self.got):
                yield (
                    say("is rounded to {places} decimal places", places=places),
                    each(partial(np.round, decimals=places)),
                )
        largest = [np.argmax(np.where(where, abs(right), -1)) for right in self.right]
        got, right = (np.array(list(map(np.take, values, largest))) for values in (self.got, self.right))
        text, factor = factors.fit(got / right, self.quantities, self.tolerance / 10)
        yield say("is {factor} times the right value", factor=text), map(np.multiply, self.right, factor)
        text, term = factors.fit(got - right, self.quantities, self.tolerance / 10)
        if text.startswith("-"):
            name = say("is the right value minus {term}", term=text[1:].removeprefix("1 × "))
        else:
            name = say("is the right value plus {term}", term=text)
        yield name, map(np.add, self.right, term)

    @cached_property
    def quantities(self) -> dict[str, Array]:
        return factors.quantities(self.key.parameters, [case.args for case in self.cases])

    def _entry_by_entry(self) -> str | None:
        shape, *others = {right.shape for right in self.right}
        if others or not self.well_shaped or not 1 < np.prod(shape) <= 9:
            return None
        wrong: dict[str, list[str]] = {}
        for k, entry in enumerate(entry_names(self.cases[0].value, self.key.entries)):
            where = np.arange(np.prod(shape)).reshape(shape) == k
            if not self._fits(self.right, where):
                if not (name := self._first(self._entrywise(where), where)):
                    return None
                wrong.setdefault(name, []).append(entry)
        return "; ".join(f"{', '.join(entries)}: {name}" for name, entries in wrong.items())

    def _single_slip(self) -> str | None:
        from wilks.grader.judging.slips import slips  # scipy.optimize is slow to load, and seldom needed

        # Failing alike is too little evidence: a slip must first give one of the student's wrong numbers.
        k = next((k for k in self.misses if self.got[k] is not None), None)
        if k is None:
            return None
        ladder = [json.dumps(case.args) for case in self.cases]
        for slip in slips(tuple(self.key.derivations), tuple(self.key.parameters)):
            if self._gives(k, slip.output(ladder[k])) and self._fits(map(slip.output, ladder)):
                return self.say("works out as {wrong} in place of {right}", **slip.written())
        return None

    # Faults of arithmetic have no formula, but each leaves a pattern that is checked on every input.

    def _underflow(self) -> str | None:
        failed = [self.replies[k] for k in self.misses if self.got[k] is None]
        blown = any("value" in reply or reply.get("error", "").startswith(FLOAT_ERRORS) for reply in failed)
        if blown and all(self.cases[k].underflows for k in self.misses):
            return self.say("the product of the densities underflows or overflows: add their logarithms")
        return None

    def _poor_search(self) -> str | None:
        if not self.well_shaped:
            return None
        searching = self.tolerance >= 1e-4
        if searching and self.key.entries and (bound := self._bound()):
            return self.say("the search is stuck at its bound, {bound}", bound=f"{bound:.3g}")
        if searching and self.key.entries and (step := self._grid_step()):
            return self.say("searches a grid with steps of {step}, which is too coarse", step=f"{step:.3g}")
        triples = zip(self.got, self.right, self.cases, strict=True)
        errors = [np.max(abs(got - right).ravel() / case.scale) for got, right, case in triples]
        worst, typical = (0.25, 0.03) if searching else (1e-3, 1e-3)
        if max(errors) < worst and np.median(errors) < typical:
            return self.say("is close but not exact, as when a search stops early or an approximation is coarse")
        return None

    def _grid_step(self) -> float | None:
        """The step of an even grid that holds each first entry, at a point next to the right value."""
        got, right = np.array(self.got), np.array(self.right)
        gaps = np.diff(np.unique(got[:, 0].round(9)))
        if len(gaps) < 5:
            return None
        # Each other entry is on the grid too, or follows from the first and is out by the same ratio.
        ratios = abs(np.log(got / right))
        follows = ratios <= ratios[:, :1] + self.key.tolerance
        follows[:, 0] = False
        for step in gaps.min() / np.arange(1, 200):
            on_grid = np.allclose(gaps / step, np.round(gaps / step), rtol=0, atol=1e-2)
            if on_grid and ((abs(got - right) <= step) | follows).all():
                return float(step)
        return None

    def _bound(self) -> float | None:
        """The value at which one entry is clipped, from above or from below."""
        for got, right in zip(np.transpose(self.got), np.transpose(self.right), strict=True):
            for clip, bound in [(np.maximum, got.min()), (np.minimum, got.max())]:
                clipped = clip(right, bound)
                moved = abs(clipped / right - 1) > self.key.tolerance
                if moved.any() and np.allclose(clipped, got, rtol=self.key.tolerance, atol=0):
                    return float(bound)
        return None
