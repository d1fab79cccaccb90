"""Makes every single slip in a derivation: a wrong sign, name, function or bracket, or a part left out.

A derivation is a few assignments and then the answer, such as "c = sigma / mu; c**2 / n", using FUNCTIONS.
"""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, product
from types import CodeType
from typing import Any

import numpy as np
from scipy import special
from scipy.optimize import brentq

from wilks.grader.judging.answer_key import attempt


def root(f: Callable[[float], float], low: float = 1e-9, high: float = 1e9) -> Any:
    return np.exp(brentq(lambda t: f(np.exp(t)), np.log(low), np.log(high)))


NUMPY = "sum mean median var std sqrt log log10 exp diag outer array"
FUNCTIONS: dict[str, Any] = {
    **{name: getattr(np, name) for name in NUMPY.split()},
    **{name: getattr(special, name) for name in ("gammaln", "gamma", "digamma")},
    "trigamma": lambda a: special.polygamma(1, a),
    "chi2_quantile": lambda level, df: special.chdtri(df, 1 - level),
    "inv": np.linalg.inv,
    "solve": np.linalg.solve,
    "root": root,
}
CONFUSED = [
    ("sum", "mean", "median"),
    ("var", "std"),
    ("log", "log10", "exp"),
    ("gammaln", "gamma", "digamma", "trigamma"),
]
OPERATORS = {
    ast.Add: "+ - *",
    ast.Sub: "- +",
    ast.Mult: "* / +",
    ast.Div: "/ * //",
    ast.MatMult: "@ *",
    ast.Pow: "** *",
}
TWEAKS = ["-_", "_ ** 2", "sqrt(_)", "abs(_)", "1 / _", "2 * _", "_ / 2", "_ - 1", "_ + 1", "_ - 2"]
TWEAKS += ["_ * n", "_ / n", "_ * n / (n - 1)", "_ * (n - 1) / n", "diag(diag(_))", "_.T", "1 - _"]


def _text(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def _sign(node: ast.BinOp) -> str:
    return OPERATORS[type(node.op)].split()[0]


def _replacements(node: ast.expr, names: Sequence[str]) -> Iterator[str]:
    match node:
        case ast.Name() | ast.Constant():
            yield from [*names, "0", "1", *(["n - 1", "n - 2"] if "n" in names else [])]
        case ast.BinOp(left, operator, right):
            own, *others = OPERATORS[type(operator)].split()
            a, b = _text(left), _text(right)
            yield from [a, b, f"{b} {own} {a}", *(f"{a} {other} {b}" for other in others)]
            yield from [f"{ast.unparse(left)} {own} {b}", f"{a} {own} {ast.unparse(right)}"]  # a lost bracket
            words = re.split(r"(\w+)", ast.unparse(node))
            for one, other in combinations([name for name in names if name in words], 2):
                yield "".join({one: other, other: one}.get(word, word) for word in words)
            if isinstance(left, ast.BinOp):  # a stray bracket
                yield f"{_text(left.left)} {_sign(left)} ({_text(left.right)} {own} {b})"
        case ast.Call(ast.Name(function), args):
            given = ", ".join(map(_text, args))
            yield from (f"{other}({given})" for group in CONFUSED if function in group for other in group)
            yield from [_text(args[0]), f"1 / {_text(args[0])}", f"{function}({given}, ddof=1)"]
            yield f"{function}({', '.join(map(_text, args[::-1]))})"
            if isinstance(inside := args[0], ast.BinOp):  # its bracket closes too early
                yield f"{function}{_text(inside.left)} {_sign(inside)} {_text(inside.right)}"
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner) | ast.Subscript(value=inner):
            yield _text(inner)
        case ast.Slice(lower, upper):
            bound = _text(lower or upper or ast.Constant(None))
            yield from [f":{bound}", f"{bound}:", f"-{bound}:", f"1:{bound}", f"1:{bound} + 1", ":", bound]


def _tweaks(node: ast.expr, names: Sequence[str]) -> Iterator[str]:
    if not isinstance(node, ast.Slice | ast.List | ast.Tuple | ast.Lambda):
        yield from (tweak.replace("_", _text(node)) for tweak in TWEAKS)
    match node:  # taken term by term, as in log(a) / log(b) for log(a / b)
        case ast.Call(ast.Name(function), [ast.BinOp(left, _, right) as inside]):
            yield f"{function}{_text(left)} {_sign(inside)} {function}{_text(right)}"
        case ast.BinOp(ast.BinOp(left, _, right) as inside, ast.Pow(), power):
            yield f"{_text(left)} ** {_text(power)} {_sign(inside)} {_text(right)} ** {_text(power)}"


# A slip can be nonsense, such as 1[:r].
warnings.filterwarnings("ignore", module="<derivation>")


@cache
def _compiled(line: str) -> CodeType:
    return compile(line, "<derivation>", "exec")


@dataclass
class Slip:
    parameters: Sequence[str]
    lines: Sequence[str]
    wrong: str
    right: str
    outputs: dict[str, Any] = field(default_factory=dict)  # a class meets the same inputs again and again

    def _run(self, *args: Any) -> Any:
        names = FUNCTIONS | dict(zip(self.parameters, args, strict=True))
        for line in self.lines:
            exec(_compiled(line), names)
        return names["answer"]

    def output(self, args: str) -> Any:
        """What it gives on the arguments, which come as JSON; None if no number."""
        if args not in self.outputs:
            self.outputs[args] = attempt(self._run, json.loads(args))
        return self.outputs[args]

    def written(self) -> dict[str, str]:
        """The wrong line and the right one; of an answer with several entries, the entry that differs."""
        wrong, right = (ast.parse(line.removeprefix("answer = ")).body[0] for line in (self.wrong, self.right))
        match wrong, right:
            case ast.Expr(ast.List(ours)), ast.Expr(ast.List(theirs)):
                pairs = zip(map(ast.unparse, ours), map(ast.unparse, theirs), strict=True)
                return next({"wrong": one, "right": other} for one, other in pairs if one != other)
        return {"wrong": ast.unparse(wrong), "right": ast.unparse(right)}


Change = Callable[[ast.expr, Sequence[str]], Iterator[str]]


def _changed(derivation: str, parameters: Sequence[str], change: Change) -> Iterator[Slip]:
    *steps, answer = derivation.split("; ")
    lines = [*steps, f"answer = {answer}"]
    for k, line in reversed(list(enumerate(lines))):
        nodes = list(ast.walk(ast.parse(line)))
        names = [*parameters, *(step.split()[0] for step in lines[:k])]
        fixed = [node.func for node in nodes if isinstance(node, ast.Call)]
        for node in nodes:
            if isinstance(node, ast.expr) and node.col_offset > 0 and node not in fixed:
                for new in change(node, names):
                    part = new if isinstance(node, ast.Slice) else f"({new})"
                    wrong = line[: node.col_offset] + part + line[node.end_col_offset :]
                    yield Slip(parameters, [*lines[:k], wrong, *lines[k + 1 :]], wrong, line)


@cache
def slips(derivations: tuple[str, ...], parameters: tuple[str, ...]) -> list[Slip]:
    """The derivations with each slip. Several may give the same numbers, so the likelier kind comes first."""
    pairs = product([_replacements, _tweaks], derivations)
    return [slip for change, derivation in pairs for slip in _changed(derivation, parameters, change)]
