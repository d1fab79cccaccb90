"""Mistakes that show in the values alone: their order, sign or factor, or no values at all."""

import re
from functools import partial
from itertools import islice, permutations
from typing import Any

import numpy as np

from wilks.grader.judging import factors
from wilks.grader.judging.answer_key import Array, Example, entry_names, finite
from wilks.grader.judging.outputs import Candidates, Outputs

MAX_ENTRIES = 36
MAX_ORDERS = 720  # every order of up to six entries


def no_numbers(outputs: Outputs) -> str | None:
    say = outputs.say
    signs = [
        ("other", "^None$", say("returns nothing: printing a result does not return it")),
        ("other", "^['\"]", say("returns text, not numbers")),
        ("other", "^{", say("returns a dict or a set: a tuple, list or array is asked for")),
        ("error", r"^TypeError.*(for \^:|bitwise_xor)", say("writes ^ for a power: in Python it is **")),
    ]
    for field, pattern, name in signs:
        if all(re.search(pattern, reply.get(field, "")) for reply in outputs.replies):
            return name
    return None


def _with_extras(right: Array, got: Array | None) -> Array:
    """What the student returned, with the right answer in its leading places."""
    if got is None or got.ndim != max(1, right.ndim):
        return right
    padded = got.copy()
    padded[tuple(map(slice, right.shape or (1,)))] = right
    return padded


def rearranged(outputs: Outputs) -> Candidates:
    say, each = outputs.say, outputs.each
    yield say("has the wrong sign"), each(np.negative)
    yield say("has the right numbers in the wrong shape"), outputs.right
    yield (
        say("keeps only the diagonal, and so lacks the cross terms"),
        each(lambda v: np.diag(np.diag(v)) if v.ndim else v),
    )
    yield say("keeps only the diagonal"), each(lambda v: np.diag(v) if v.ndim else v)
    yield say("returns only the first entry"), each(lambda v: v.flat[0])
    yield say("has the right numbers in the wrong shape"), each(lambda v: v.ravel() if v.ndim else v)
    yield say("returns the same value whatever the input"), each(lambda _: outputs.got[0])
    yield say("returns extra values beside the right answer"), map(_with_extras, outputs.right, outputs.got)
    if any(right.ndim == 2 for right in outputs.right):
        yield say("is the inverse of the right matrix"), each(lambda v: np.linalg.inv(v) if v.ndim else 1 / v)
    for order in islice(permutations(range(len(outputs.key.entries))), MAX_ORDERS):
        names = ", ".join(outputs.key.entries[k] for k in order)
        yield say("returns the entries in the order ({order})", order=names), each(partial(np.take, indices=order))
    yield say("is the transpose of the right matrix"), each(np.transpose)
    yield say("has the entries in reverse order"), each(np.flip)


def entrywise(outputs: Outputs, where: Any, terms: bool) -> Candidates:
    say, each = outputs.say, outputs.each
    yield say("has the wrong sign"), each(np.negative)
    yield say("is 1 minus the right value"), each(lambda v: 1 - v)
    yield say("loses its sign"), each(abs)
    yield say("is always 0"), each(np.zeros_like)
    yield say("is the square root of the right value"), each(np.sqrt)
    yield say("is the square of the right value"), each(np.square)
    yield say("is the reciprocal of the right value"), each(np.reciprocal)
    yield say("is the logarithm of the right value"), each(np.log)
    yield say("is the exponential of the right value"), each(np.exp)
    if not outputs.well_shaped:
        return
    yield say("is cut to a whole number, as in an array of integers"), each(np.trunc)
    for places in range(9):
        # Exactly, since with enough places the rounded value is within tolerance of anything close.
        if all((np.round(got, places) == got).all(where=where) for got in outputs.got):
            yield (
                say("is rounded to {places} decimal places", places=places),
                each(partial(np.round, decimals=places)),
            )
    largest = [np.argmax(np.where(where, abs(right), -1)) for right in outputs.right]
    got, right = (np.array(list(map(np.take, values, largest))) for values in (outputs.got, outputs.right))
    text, factor = factors.fit(got / right, outputs.quantities, outputs.tolerance / 10)
    yield say("is {factor} times the right value", factor=text), map(np.multiply, outputs.right, factor)
    if not terms:
        return
    text, term = factors.fit(got - right, outputs.quantities, outputs.tolerance / 10)
    if text.startswith("-"):
        name = say("is the right value minus {term}", term=text[1:].removeprefix("1 × "))
    else:
        name = say("is the right value plus {term}", term=text)
    yield name, map(np.add, outputs.right, term)


def entry_by_entry(outputs: Outputs, terms: bool) -> str | None:
    shape, *others = {right.shape for right in outputs.right}
    if others or not outputs.well_shaped or not 1 < np.prod(shape) <= MAX_ENTRIES:
        return None
    wrong: dict[str, list[str]] = {}
    for k, entry in enumerate(entry_names(outputs.cases[0].value, outputs.key.entries)):
        where = np.arange(np.prod(shape)).reshape(shape) == k
        if not outputs.fits(outputs.right, where):
            if not (name := outputs.first(entrywise(outputs, where, terms), where)):
                return None
            wrong.setdefault(name, []).append(entry)
    return "; ".join(f"{', '.join(entries)}: {name}" for name, entries in wrong.items())


def _within_noise(got: Array, wanted: Array | None, right: Array, case: Example, errors: float) -> bool:
    """Both are simulated, and a larger value has the larger noise."""
    if wanted is None or wanted.shape != got.shape:
        return False
    growth = np.nan_to_num(abs(wanted / right), nan=1, posinf=1).ravel()
    noise = np.array(case.scale) * np.where(growth > 50, growth, np.sqrt(1 + growth))
    return bool((abs(got - wanted).ravel() <= errors * noise).all())


def chance(outputs: Outputs) -> str | None:
    """The one known mistake that a simulation's output fits, within its noise."""
    say, fitting = outputs.say, set()
    known = [(say(name), values) for name, values in outputs.key.mistakes]
    known += [(say("is 1 minus the right value"), [1 - right for right in outputs.right])]
    known += [(say("is in per cent"), [100 * right for right in outputs.right])]
    for name, values in known if outputs.well_shaped else ():
        rows = zip(outputs.got, map(finite, values), outputs.right, outputs.cases, strict=True)
        if all(_within_noise(*row, outputs.key.tolerance) for row in rows):
            fitting.add(name)
    return fitting.pop() if len(fitting) == 1 else None
