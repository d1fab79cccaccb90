"""Functions whose source is known, and the search among their single edits for one that gives some outputs."""

import ast
import inspect
import json
import sys
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any, Protocol

import numpy as np

from wilks.grader.execution.inside import variants
from wilks.grader.execution.inside.variants import Change
from wilks.grader.judging.answer_key import Example
from wilks.grader.judging.slips import Slips
from wilks.grader.judging.source import Edit

SECONDS = 3  # of work on the edits of one rarity
WINDOW = 25  # numbers of an answer, by which edits are sifted
MAX_EDITS = 6000  # of one rarity
MAX_PROMISING = 12  # of those, in each of a few batches
UNCHANGED = (0, 0, 0, "")
MAX_SOURCE = 6000  # characters
LIBRARIES = "math numpy numpy.linalg scipy.special scipy.stats scipy.optimize scipy.linalg scipy.integrate statistics"
Tried = list[list[Any] | None]
_one_at_a_time = threading.Lock()


class Editable(Protocol):
    @property
    def sources(self) -> Sequence[str]:
        """Of the function, and of its helpers."""

    def place(self, source: int, line: int) -> str: ...

    def outputs(self, changes: Sequence[Change], cases: Sequence[Example], window: tuple[int, int] | None) -> Tried:
        """As `variants.outputs` gives them."""


class Solution:
    """A script that defines the function `name`, run in this process."""

    def __init__(self, script: str, name: str) -> None:
        self.name = name
        self.names = dict(variants.functions())
        exec(script, self.names)
        statements = ast.parse(script).body
        self.sources = [ast.unparse(node) for node in statements if isinstance(node, ast.FunctionDef)]
        self.sifted: dict[str, Tried] = {}  # a class meets the same inputs again and again

    def place(self, source: int, line: int) -> str:
        return self.sources[source].removeprefix("def ").partition("(")[0]

    def outputs(self, changes: Sequence[Change], cases: Sequence[Example], window: tuple[int, int] | None) -> Tried:
        ladder = [case.args for case in cases]
        with _one_at_a_time, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if (question := json.dumps([hash(tuple(changes)), ladder, window])) not in self.sifted:
                found = variants.outputs(self.names, self.name, self.sources, changes, ladder, window, SECONDS)
                self.sifted[question] = found
            return self.sifted[question]


@cache
def solution(script: str, name: str) -> Solution | None:
    """None if it does not run here, as when it imports what Gradescope lacks."""
    with suppress(Exception):
        return Solution(script, name)
    return None


def script_of(derivation: str, name: str, parameters: Sequence[str]) -> str:
    """A derivation such as "c = sigma / mu; c**2 / n" as a function, unless it is one already."""
    if derivation.startswith("def "):
        return derivation
    *steps, answer = derivation.split("; ")
    return "\n    ".join([f"def {name}({', '.join(parameters)}):", *steps, f"return {answer}"])


def _binding(name: str, value: Any) -> str:
    """A statement that gives `name` its value, which is a module, a library's own, or plain data."""
    if isinstance(value, ModuleType):
        return f"import {value.__name__} as {name}"
    for library in filter(sys.modules.__contains__, LIBRARIES.split()):
        for known, found in vars(sys.modules[library]).items():
            if found is value and not known.startswith("_"):
                return f"from {library} import {known} as {name}"
    if isinstance(value, np.ndarray | np.generic):
        return f"{name} = array({value.tolist()})"
    return f"{name} = {ast.literal_eval(repr(value))!r}"


def _definition(function: FunctionType) -> ast.FunctionDef:
    """Its source, with a lambda written as a def."""
    if function.__code__.co_name == "<lambda>":
        file = ast.parse("".join(inspect.findsource(function)[0]))
        on_its_line = (n for n in ast.walk(file) if getattr(n, "lineno", 0) == function.__code__.co_firstlineno)
        [found] = [node for node in on_its_line if isinstance(node, ast.Lambda)]
        text = f"def function({ast.unparse(found.args)}): return {ast.unparse(found.body)}"
    else:
        text = textwrap.dedent(inspect.getsource(function))
    [tree] = ast.parse(text).body
    if not isinstance(tree, ast.FunctionDef) or tree.decorator_list:
        raise ValueError("only a plain function stands alone")
    return tree


def _gather(name: str, value: Any, statements: dict[str, str]) -> None:
    if name in statements:
        return
    if not isinstance(value, FunctionType) or value.__module__.startswith(("numpy", "scipy")):
        statements[name] = _binding(name, value)
        return
    tree = _definition(value)
    tree.name, tree.returns = name, None
    for argument in tree.args.args:
        argument.annotation = None
    statements[name] = ast.unparse(tree)
    outside = {**value.__globals__, **inspect.getclosurevars(value).nonlocals}
    for used in sorted({node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & outside.keys()):
        if used not in value.__code__.co_varnames + value.__code__.co_cellvars:
            _gather(used, outside[used], statements)


def standalone(function: Callable[..., Any], name: str) -> str | None:
    """A script that defines `function` as `name`, with all that it uses. None if that cannot be written down."""
    statements: dict[str, str] = {}
    try:
        _gather(name, function, statements)
    except (OSError, ValueError, SyntaxError, AttributeError):
        return None
    return "\n".join(reversed(statements.values())) if statements[name].startswith("def ") else None


@lru_cache(maxsize=64)
def _edits(sources: tuple[str, ...], rarity: int) -> tuple[list[Change], list[Edit]]:
    short = [(k, source) for k, source in enumerate(sources) if len(source) <= MAX_SOURCE]
    edits = list(islice(((k, edit) for k, source in short for edit in Slips(source).edits(rarity)), MAX_EDITS))
    return [(k, edit.start, edit.end, edit.new) for k, edit in edits], [edit for _, edit in edits]


def promising(
    function: Editable, rarity: int, cases: Sequence[Example], first: int, entry: int, near: Callable[[float], bool]
) -> Iterator[tuple[Edit, str, list[Any]]]:
    """The edits that bring one `entry` on the `first` case `near`, each with its place and its output on every case."""
    changes, edits = _edits(tuple(function.sources), rarity)
    start = entry - entry % WINDOW
    sifted = function.outputs([UNCHANGED, *changes], [cases[first]], (start, start + WINDOW)) if changes else []
    kept = [k for k, found in enumerate(sifted, -1) if found and any(map(near, (found[0] or [])[entry - start :][:1]))]
    if -1 in kept:  # it is there with no edit, so none would be the cause
        return
    for at in range(0, min(len(kept), 5 * MAX_PROMISING), MAX_PROMISING):
        batch = kept[at : at + MAX_PROMISING]
        for k, values in zip(batch, function.outputs([changes[k] for k in batch], cases, None), strict=False):
            if values:
                yield edits[k], function.place(changes[k][0], edits[k].line), values
