"""Names a mistake, and only one that gives the student's own output on every ordinary input."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np

from wilks.grader.inside.calls import Reply
from wilks.grader.key import Array, Case, Key, close, finite
from wilks.grader.messages import Say

Change = Callable[[Array, Case], Any]  # from the right answer to what the mistake would give
Candidates = Iterator[tuple[str, Change]]
FLOAT_ERRORS = ("ValueError", "ZeroDivisionError", "OverflowError")


def _number(value: float) -> str:
    fraction = Fraction(value).limit_denominator(16)
    return str(fraction) if abs(fraction - value) < 1e-4 * abs(value) < 1 else f"{value:.4g}"


class Diagnosis:
    def __init__(self, key: Key, replies: Sequence[Reply], say: Say) -> None:
        self.key, self.replies, self.say = key, replies, say
        self.cases = key.cases[: len(replies)]
        self.right = [np.array(case.value) for case in self.cases]
        self.got = [finite(reply.get("value")) for reply in replies]
        self.misses = [
            k
            for k, case in enumerate(self.cases)
            if not close(self.got[k], self.right[k], case, key.tolerance)
        ]

    def name(self) -> str | None:
        if all(reply.get("other") == "None" for reply in self.replies):
            return self.say("returns nothing: printing a result does not return it")
        if all(got is None for got in self.got):
            return None
        for name, outputs in self.key.mistakes:
            if self._reproduces(map(finite, outputs)):
                return self.say(name)
        with np.errstate(all="ignore"):
            for name, change in self._general():
                if self._reproduces(self._changed(change)):
                    return name
        return self._numerical()

    def _reproduces(self, outputs: Iterator[Array | None]) -> bool:
        triples = zip(self.got, outputs, self.cases, strict=True)
        return all(close(got, output, case, self.key.tolerance) for got, output, case in triples)

    def _changed(self, change: Change) -> Iterator[Array | None]:
        for right, case in zip(self.right, self.cases, strict=True):
            try:
                yield finite(change(right, case))
            except (ValueError, IndexError):  # such as the inverse of a vector
                yield None

    def _general(self) -> Candidates:
        say = self.say
        yield from self._entrywise(np.array(True))
        yield say("is the inverse of the right matrix"), lambda v, _: np.linalg.inv(v) if v.ndim else 1 / v
        yield say("keeps only the diagonal"), lambda v, _: np.diag(np.diag(v)) if v.ndim else v
        yield say("keeps only the diagonal"), lambda v, _: np.diag(v) if v.ndim else v
        yield say("returns only the first entry"), lambda v, _: v.flat[0]
        yield say("has the right numbers in the wrong shape"), lambda v, _: v.ravel() if v.ndim else v
        yield say("has the entries in reverse order"), lambda v, _: np.flip(v)
        yield say("returns the same value whatever the input"), lambda *_: self.got[0]
        if len({array.shape if array is not None else None for array in [*self.right, *self.got]}) > 1:
            return
        if self.key.entries and self.right[0].ndim == 1:
            for order in map(list, permutations(range(len(self.key.entries)))):
                names = ", ".join(self.key.entries[k] for k in order)
                yield say("returns the entries in the order ({order})", order=names), _reordered(order)
        wrong = (self._errors() > self.key.tolerance).any(axis=0)
        labels = self.key.entries or [str(list(index)) for index in np.ndindex(wrong.shape)]
        part = ", ".join(label for label, is_wrong in zip(labels, wrong.flat, strict=True) if is_wrong)
        for name, change in self._entrywise(wrong):
            yield f"{part}: {name}", _confined(change, wrong)

    def _entrywise(self, wrong: Any) -> Candidates:
        say = self.say
        yield say("has the wrong sign"), lambda v, _: -v
        yield say("loses its sign"), lambda v, _: abs(v)
        yield say("is always 0"), lambda v, _: 0 * v
        yield say("is the square root of the right value"), lambda v, _: np.sqrt(v)
        yield say("is the square of the right value"), lambda v, _: v**2
        yield say("is the reciprocal of the right value"), lambda v, _: 1 / v
        yield say("is the logarithm of the right value"), lambda v, _: np.log(v)
        yield say("is the exponential of the right value"), lambda v, _: np.exp(v)
        for places in range(9):
            # Exactly, since with enough places the rounded value is within tolerance of anything close.
            if all(got is not None and (np.round(got, places) == got).all() for got in self.got):
                yield say("is rounded to {places} decimal places", places=places), _rounded(places)
        # A constant is fitted where the right value is largest among the misses, then tried on every input.
        fits = [
            (abs(right), got, right, self.cases[k])
            for k in self.misses
            if (output := self.got[k]) is not None and output.shape == self.right[k].shape
            for got, right, used in np.broadcast(output, self.right[k], wrong)
            if used and right
        ]
        if fits:
            _, got, right, case = max(fits, key=lambda fit: fit[0])
            for label, factor in self._factors():
                if np.isfinite(constant := got / (right * factor(case))):
                    text = f"{_number(constant)} × {label}".removeprefix("1 × ").removesuffix(" × 1")
                    yield (
                        say("is {factor} times the right value", factor=text),
                        _affine(constant, factor, True),
                    )
                if np.isfinite(constant := (got - right) / factor(case)):
                    text = f"{_number(constant)} × {label}".removeprefix("1 × ").removesuffix(" × 1")
                    yield say("is the right value plus {term}", term=text), _affine(constant, factor, False)

    def _factors(self) -> Iterator[tuple[str, Callable[[Case], Any]]]:
        """1, expressions in the sample size, and powers of each scalar argument."""
        yield "1", lambda _: 1.0
        kinds = dict(enumerate(self.cases[0].args))
        scalars = {self.key.parameters[k]: k for k, arg in kinds.items() if isinstance(arg, int | float)}
        if vectors := [k for k, arg in kinds.items() if np.ndim(arg) == 1]:
            scalars.setdefault("n", vectors[0])
        for name, k in scalars.items():
            for label, formula in (POWERS | (IN_N if name == "n" else {})).items():
                yield label.replace("n", name), _of_argument(formula, k)

    def _errors(self) -> Array:
        scales = [
            np.maximum(case.scale, abs(right)) for case, right in zip(self.cases, self.right, strict=True)
        ]
        return np.array(abs(np.array(self.got) - self.right) / scales, dtype=float)

    def _numerical(self) -> str | None:
        """Faults of the arithmetic, which no formula reproduces but which leave a pattern of their own."""
        failed = [self.replies[k] for k in self.misses if self.got[k] is None]
        blown = [
            reply for reply in failed if "value" in reply or reply.get("error", "").startswith(FLOAT_ERRORS)
        ]
        if blown and all(self.cases[k].underflows for k in self.misses):
            return self.say("the product of the densities underflows or overflows: add their logarithms")
        if failed or any(np.shape(self.got[k]) != self.right[k].shape for k in self.misses):  # type: ignore[arg-type]
            return None
        if self.key.tolerance >= 1e-4 and (bound := self._bound()):
            return self.say("the search is stuck at its bound, {bound}", bound=f"{bound:.3g}")
        if self.key.tolerance >= 1e-4 and self._reproduces_within(100):
            return self.say("is close but not exact, as when a search stops early or its grid is coarse")
        return None

    def _reproduces_within(self, tolerances: float) -> bool:
        triples = zip(self.got, self.right, self.cases, strict=True)
        return all(close(got, right, case, tolerances * self.key.tolerance) for got, right, case in triples)

    def _bound(self) -> float | None:
        """A value at which one entry is clipped, from above or below, in every miss and nowhere else."""
        got, right = (
            np.reshape(np.array(values), (len(self.cases), -1)) for values in (self.got, self.right)
        )
        for column in range(right.shape[1]):
            for clip, bound in [(np.maximum, got[:, column].min()), (np.minimum, got[:, column].max())]:
                clipped = clip(right[:, column], bound)
                moved = np.flatnonzero(abs(clipped / right[:, column] - 1) > self.key.tolerance)
                if len(moved) > 1 and np.allclose(
                    clipped, got[:, column], rtol=self.key.tolerance, atol=1e-4
                ):
                    return float(bound)
        return None


POWERS: dict[str, Callable[[Any], Any]] = {
    "n": lambda n: n,
    "1/n": lambda n: 1 / n,
    "n²": lambda n: n**2,
    "1/n²": lambda n: 1 / n**2,
    "√n": np.sqrt,
    "1/√n": lambda n: 1 / np.sqrt(n),
}
IN_N: dict[str, Callable[[Any], Any]] = {
    "n/(n - 1)": lambda n: n / (n - 1),
    "(n - 1)/n": lambda n: (n - 1) / n,
    "n/(n - 2)": lambda n: n / (n - 2),
    "(n - 2)/n": lambda n: (n - 2) / n,
    "n/(n + 1)": lambda n: n / (n + 1),
    "(n + 1)/n": lambda n: (n + 1) / n,
}


def _of_argument(formula: Callable[[Any], Any], k: int) -> Callable[[Case], Any]:
    return lambda case: formula(np.float64(len(arg) if isinstance(arg := case.args[k], list) else arg))


def _affine(constant: float, factor: Callable[[Case], Any], multiply: bool) -> Change:
    return lambda v, case: v * constant * factor(case) if multiply else v + constant * factor(case)


def _confined(change: Change, wrong: Any) -> Change:
    return lambda v, case: np.where(wrong, change(v, case), v)


def _reordered(order: list[int]) -> Change:
    return lambda v, _: v[order]


def _rounded(places: int) -> Change:
    return lambda v, _: np.round(v, places)
