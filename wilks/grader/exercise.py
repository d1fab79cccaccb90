"""What an exercise is, and how its answer key is drawn from a seed."""

import inspect
import json
import warnings
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, field
from typing import Any
from unittest.mock import patch

import numpy as np

from wilks.grader.execution.inside.calls import arguments, plain
from wilks.grader.judging.answer_key import Array, Example, Key, attempt, finite
from wilks.grader.messages import Refused

DIGITS = 20
EXAMPLES = 40
# It draws on the literals of whichever local modules are loaded, which defeats the seed. No setting stops it.
DRAWS_LITERALS = "hypothesis.internal.conjecture.providers.HypothesisProvider._maybe_draw_constant"
Formula = Callable[..., Any]
Inputs = Iterable[tuple[Any, ...]]


def at_least_one(value: Array, *args: Any) -> Any:
    return max(1, abs(value).max()) if value.ndim == 2 else np.maximum(1, abs(value))


def itself(value: Array, *args: Any) -> Any:
    return abs(value).max() if value.ndim == 2 else abs(value)


def recast(mistakes: Mapping[str, Sequence[Formula]], change: Callable[[Formula], Formula]) -> dict[str, list[Formula]]:
    """Mistakes that several exercises share, put in the terms of one of them."""
    return {name: list(map(change, formulas)) for name, formulas in mistakes.items()}


@dataclass(frozen=True, eq=False)
class Exercise:
    """A function for students to write, which takes its name, arguments and description from `reference`.

    `inputs` is a Hypothesis strategy of argument tuples, or a function from a numpy Generator to such tuples.
    A miss on `hard`, given the same way, is only `unstable`. `mistakes` maps a mistake's name to a function
    that makes it, or to a list of them. An answer is right within `tolerance` of `scale(answer, *args)`.
    """

    reference: Formula
    inputs: Any
    mistakes: Mapping[str, Formula | Sequence[Formula]] = field(default_factory=dict)
    _: KW_ONLY
    hard: Any = lambda rng: ()
    derivations: Sequence[str] = ()  # right solutions, in which every single slip is tried: see slips.py
    statement: str = ""  # what to reread
    domain: str = ""  # the inputs, in words, for the starter file
    entries: Sequence[str] = ()  # names for the parts of the answer
    tolerance: float = 1e-6
    scale: Formula = at_least_one
    underflows: Callable[..., Any] = lambda *args: False

    @property
    def name(self) -> str:
        return self.reference.__name__

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.reference).parameters)

    def key(self, seed: int) -> Key:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            ordinary = [self._case(args, hard=False) for args in self._draw(self.inputs, seed)]
            hard = [self._case(args, hard=True) for args in self._draw(self.hard, seed)]
            mistakes = [
                (name, [attempt(formula, case.args) for case in ordinary])
                for name, formulas in self.mistakes.items()
                for formula in (formulas if isinstance(formulas, Sequence) else [formulas])
            ]
        if not ordinary:
            raise Refused(f"the exercise {self.name} has no inputs")
        about = self.name, self.parameters, list(self.entries), self.statement, self.tolerance
        return Key(*about, ordinary + hard, mistakes, list(self.derivations))

    def _draw(self, inputs: Any, seed: int) -> list[list[Any]]:
        """Distinct argument lists, the shortest to write first."""
        try:
            rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
            drawn = inputs(rng) if callable(inputs) else _examples(inputs, seed)
            tuples = [args if isinstance(args, tuple) else (args,) for args in drawn]
            texts = dict.fromkeys(json.dumps([np.asarray(value).tolist() for value in args]) for args in tuples)
        except Exception as error:
            cause = error if isinstance(error, Refused) else repr(error)
            raise Refused(f"cannot draw inputs for {self.name}: {cause}") from error
        return [json.loads(text) for text in sorted(texts, key=len)]

    def _case(self, args: list[Any], hard: bool) -> Example:
        try:
            value = np.array(plain(self.reference(*arguments(args))), dtype=float)
            if finite(value) is None:
                raise ValueError(f"it returned {value}")
            scale = np.asarray(self.scale(value, *arguments(args)), dtype=float)
        except Exception as error:
            raise Refused(f"the reference for {self.name} fails on {args}: {error!r}") from error
        return Example(args, value.tolist(), scale.tolist(), hard, bool(self.underflows(*arguments(args))))


def _examples(strategy: Any, seed: int) -> list[Any]:
    import hypothesis

    drawn: list[Any] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(args: Any) -> None:
        drawn.append(args)

    with ExitStack() as stack:
        try:
            stack.enter_context(patch(DRAWS_LITERALS, lambda *args, **kwargs: None))
        except (ImportError, AttributeError):
            raise Refused(
                f"under Hypothesis {hypothesis.__version__} a seed may not give the same inputs twice. "
                "Install hypothesis==6.179.0, or give the inputs as a function of a numpy Generator"
            ) from None
        collect()
    return drawn
