"""Names a mistake, and only one that gives the student's own output on every ordinary input."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice, permutations, product
from typing import Any, TypeGuard

import numpy as np

from wilks.grader.execution.inside.calls import Reply
from wilks.grader.judging import factors
from wilks.grader.judging.answer_key import Array, Example, Key, entry_names, finite, numbers
from wilks.grader.judging.slips import RARITIES
from wilks.grader.judging.solutions import UNCHANGED, Editable, Solution, promising, solution
from wilks.grader.messages import printable
from wilks.language import Say

Candidates = Iterator[tuple[str, Iterable[Any]]]  # a mistake's name, and what it gives on each case
FLOAT_ERRORS = ("ValueError", "ZeroDivisionError", "OverflowError")
ERRORS_OF_ARITHMETIC = (*FLOAT_ERRORS, "IndexError", "numpy.linalg.LinAlgError")
LOOSEST = 1e-3  # however wide the exercise's own tolerance, a mistake must fit as well as this
MAX_ENTRIES = 36
MAX_SHOWN = 90  # characters of a formula that the student did not write
MAX_ORDERS = 720  # every order of up to six entries


def _with_extras(right: Array, got: Array | None) -> Array:
    """What the student returned, with the right answer in its leading places."""
    if got is None or got.ndim != max(1, right.ndim):
        return right
    padded = got.copy()
    padded[tuple(map(slice, right.shape or (1,)))] = right
    return padded


def _within(target: float, allowed: float, value: Any) -> bool:
    return isinstance(value, float) and abs(value - target) <= allowed


def _within_noise(got: Array, wanted: Array | None, right: Array, case: Example, errors: float) -> bool:
    """Both are simulated, and a larger value has the larger noise."""
    if wanted is None or wanted.shape != got.shape:
        return False
    growth = np.nan_to_num(abs(wanted / right), nan=1, posinf=1).ravel()
    noise = np.array(case.scale) * np.where(growth > 50, growth, np.sqrt(1 + growth))
    return bool((abs(got - wanted).ravel() <= errors * noise).all())


class Diagnosis:
    def __init__(self, key: Key, replies: Sequence[Reply], say: Say, function: Editable | None) -> None:
        self.key, self.replies, self.say, self.function = key, replies, say, function
        self.cases = key.cases[: len(replies)]
        self.right: list[Any] = [case.answer for case in self.cases]
        self.got: list[Any] = [finite(reply.get("value")) for reply in replies]
        self.misses = [k for k, case in enumerate(self.cases) if not key.accepts(replies[k], case)]
        self.tolerance = min(LOOSEST, max(map(key.tolerance_for, replies)))
        pairs = zip(self.got, self.right, strict=True)
        self.well_shaped = all(got is not None and got.shape == right.shape for got, right in pairs)

    def name(self) -> str | None:
        if all(numbers(reply.get("value")) is None for reply in self.replies):
            return self._no_numbers() or self._mended(RARITIES[:2])
        known = ((self.say(name), outputs) for name, outputs in self.key.mistakes)
        with np.errstate(all="ignore"):
            if self.key.simulated:
                return self._first(known) or self._chance() or self._slipped(RARITIES[:2]) or self._mended(RARITIES[:2])
            if all(got is None for got in self.got):
                return self._mended(RARITIES)
            return (
                self._first(known)
                or self._first(self._rearranged())
                or self._underflow()
                or self._mended(RARITIES[:2])
                or self._first((self.say(name), outputs) for name, outputs in self.key.guesses)
                or self._first(self._entrywise(True, terms=False))
                or self._slipped(RARITIES[:1])
                or self._entry_by_entry(terms=False)
                or self._slipped(RARITIES[1:])
                or self._mended(RARITIES[2:])
                or self._first(self._entrywise(True))
                or self._entry_by_entry(terms=True)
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
        yield say("has the wrong sign"), each(np.negative)
        yield say("has the right numbers in the wrong shape"), self.right
        yield (
            say("keeps only the diagonal, and so lacks the cross terms"),
            each(lambda v: np.diag(np.diag(v)) if v.ndim else v),
        )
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
        yield say("is the transpose of the right matrix"), each(np.transpose)
        yield say("has the entries in reverse order"), each(np.flip)

    def _entrywise(self, where: Any, terms: bool = True) -> Candidates:
        say, each = self.say, self._each
        yield say("has the wrong sign"), each(np.negative)
        yield say("is 1 minus the right value"), each(lambda v: 1 - v)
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
        if not terms:
            return
        text, term = factors.fit(got - right, self.quantities, self.tolerance / 10)
        if text.startswith("-"):
            name = say("is the right value minus {term}", term=text[1:].removeprefix("1 × "))
        else:
            name = say("is the right value plus {term}", term=text)
        yield name, map(np.add, self.right, term)

    @cached_property
    def quantities(self) -> dict[str, Array]:
        return factors.quantities(self.key.parameters, [case.args for case in self.cases])

    def _entry_by_entry(self, terms: bool) -> str | None:
        shape, *others = {right.shape for right in self.right}
        if others or not self.well_shaped or not 1 < np.prod(shape) <= MAX_ENTRIES:
            return None
        wrong: dict[str, list[str]] = {}
        for k, entry in enumerate(entry_names(self.cases[0].value, self.key.entries)):
            where = np.arange(np.prod(shape)).reshape(shape) == k
            if not self._fits(self.right, where):
                if not (name := self._first(self._entrywise(where, terms), where)):
                    return None
                wrong.setdefault(name, []).append(entry)
        return "; ".join(f"{', '.join(entries)}: {name}" for name, entries in wrong.items())

    def _first_wrong_number(self) -> tuple[int, int] | None:
        """An input, and an entry there. Failing alike is too little evidence, and so are a few wrong bools."""
        if self.key.boolean and len(self.misses) < 3:
            return None
        for k in self.misses:
            if numbers(self.replies[k].get("value")) is not None:
                return k, (self.key.wrong_entries(self.replies[k], self.cases[k]) or [0])[0]
        return None

    def _mended(self, rarities: Sequence[int]) -> str | None:
        """One edit that makes the student's own code right on every ordinary input."""
        raised = ((k, 0) for k in self.misses if self.replies[k].get("error", "").startswith(ERRORS_OF_ARITHMETIC))
        if not self.function or not (miss := self._first_wrong_number() or next(raised, None)):
            return None
        k, entry = miss
        target, searched = self.right[k].flat[entry], self.replies[k].get("searched", False)
        allowed = self.key.tolerance_for(self.replies[k]) * np.resize(self.cases[k].scale, self.right[k].size)[entry]
        for rarity in rarities:
            edits = promising(self.function, rarity, self.cases, k, entry, partial(_within, target, allowed))
            mends = ((edit, place) for edit, place, values in edits if self._accepts(values, searched))
            found = list(mends if self.key.simulated else islice(mends, 1))
            if len({edit.line for edit, _ in found}) > 1:  # within a simulation's noise, either may be chance
                return None
            for edit, place in sorted(found, key=lambda mend: mend[0].end - mend[0].start):
                wrong, right, place = map(printable, (*edit.shown(), place))
                if not right:
                    return self.say("is right without {wrong} ({place})", wrong=wrong, place=place)
                texts = {"wrong": wrong, "right": right, "place": place}
                return self.say("has {wrong} where {right} is needed ({place})", **texts)
        return None

    def _accepts(self, values: Sequence[Any], searched: bool = False) -> bool:
        replies = self.key.levelled([{"value": value, "searched": searched} for value in values])
        return len(values) == len(self.cases) and all(map(self.key.accepts, replies, self.cases))

    def _is_right(self, right: Solution | None) -> TypeGuard[Solution]:
        """A teacher's piece is a derivation too, and may be wrong."""
        [values] = right.outputs([UNCHANGED], self.cases, None) if right else [None]
        return self._accepts(values or [], searched=True)

    def _slipped(self, rarities: Sequence[int]) -> str | None:
        """One edit that makes a right solution give the student's output."""
        if not (wrong := self._first_wrong_number()) or self.got[wrong[0]] is None or not self.got[wrong[0]].size:
            return None
        k, entry = wrong
        got = self.got[k].flat[entry]
        allowed = self.tolerance * (abs(got) + np.max(self.cases[k].scale))
        solutions = list(filter(self._is_right, (solution(script, self.key.name) for script in self.key.solutions)))
        for rarity, right in product(rarities, solutions):
            for edit, _, values in promising(right, rarity, self.cases, k, entry, partial(_within, got, allowed)):
                if len(edit.before) <= MAX_SHOWN and self._fits(values):
                    before, after = edit.shown()
                    if not after:
                        return self.say("gives the numbers of a right solution without {right}", right=before)
                    return self.say("gives the numbers of {wrong}, where {right} is right", wrong=after, right=before)
        return None

    def _chance(self) -> str | None:
        """The one known mistake that a simulation's output fits, within its noise."""
        say, fitting = self.say, set()
        known = [(say(name), outputs) for name, outputs in self.key.mistakes]
        known += [(say("is 1 minus the right value"), [1 - right for right in self.right])]
        known += [(say("is in per cent"), [100 * right for right in self.right])]
        for name, outputs in known if self.well_shaped else ():
            rows = zip(self.got, map(finite, outputs), self.right, self.cases, strict=True)
            if all(_within_noise(*row, self.key.tolerance) for row in rows):
                fitting.add(name)
        return fitting.pop() if len(fitting) == 1 else None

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
            return self.say("is close to the right value, but not as close as is asked")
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
