"""A model's formulas as plain Python, and their derivatives. They only explain a wrong answer, and judge none."""

import ast
import inspect
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

SPELLINGS = {"lgamma": "gammaln", "count": "len"}
# Derivatives, where a and b are the arguments, and da and db theirs.
OF_OPERATORS: dict[type, str] = {
    ast.Add: "da + db",
    ast.Sub: "da - db",
    ast.Mult: "da * b + a * db",
    ast.Div: "da / b - a * db / b**2",
    ast.Pow: "a**b * (b * da / a + db * log(a))",
}
OF_FUNCTIONS = {
    "sum": "sum(da)",
    "mean": "mean(da)",
    "log": "da / a",
    "log1p": "da / (1 + a)",
    "exp": "da * exp(a)",
    "expm1": "da * exp(a)",
    "softplus": "da / (1 + exp(-a))",
    "sqrt": "da / (2 * sqrt(a))",
    "abs": "da * a / abs(a)",
    "sin": "da * cos(a)",
    "cos": "-da * sin(a)",
    "tanh": "da * (1 - tanh(a) ** 2)",
    "gammaln": "da * digamma(a)",
    "digamma": "da * trigamma(a)",
}


class _Plain(ast.NodeTransformer):
    """Writes xp.log as log, and self.m as its value."""

    def __init__(self, xp: str, owner: Any) -> None:
        self.xp, self.owner = xp, owner

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        match node.value:
            case ast.Name(self.xp):
                return ast.Name(SPELLINGS.get(node.attr, node.attr), ast.Load())
            case ast.Name("self") if isinstance(value := getattr(self.owner, node.attr, None), int | float):
                return ast.Constant(value)
        return self.generic_visit(node)


class _Substituted(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self.values.get(node.id, node)


def substituted(values: dict[str, ast.expr], text: str) -> ast.expr:
    return _Substituted(values).visit(ast.parse(text, mode="eval").body)  # type: ignore[no-any-return]


def plain_function(method: Callable[..., Any], name: str) -> ast.FunctionDef:
    """A model's method without `self` and `xp`. A ValueError says that it has no such source."""
    try:
        [tree] = ast.parse(textwrap.dedent(inspect.getsource(method))).body
    except (OSError, TypeError, SyntaxError) as error:
        raise ValueError(error) from None
    if not isinstance(tree, ast.FunctionDef) or len(tree.args.args) < 2:
        raise ValueError("it is not a method")
    _, xp, *given = tree.args.args
    tree.name, tree.returns, tree.args.args = name, None, [ast.arg(argument.arg) for argument in given]
    _Plain(xp.arg, getattr(method, "__self__", None)).visit(tree)
    return tree


def expression(function: ast.FunctionDef, names: Sequence[str]) -> ast.expr:
    """What a function of assignments returns, as one expression in these `names` for its arguments."""
    values: dict[str, ast.expr] = {a.arg: ast.Name(name) for a, name in zip(function.args.args, names, strict=True)}
    for step in function.body:
        match step:
            case ast.Assign([ast.Name(name)], value):
                values[name] = substituted(values, ast.unparse(value))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)):
                pairs = zip(targets, parts, strict=True)
                values |= {ast.unparse(target): substituted(values, ast.unparse(part)) for target, part in pairs}
            case ast.Return(ast.expr() as value):
                return substituted(values, ast.unparse(value))
            case ast.Expr(ast.Constant()):
                continue
            case _:
                break
    raise ValueError("it is not a plain formula")


# A sum of terms. A term is its factors, each as text with its power, and has a coefficient.
Term = tuple[tuple[str, int], ...]
Terms = dict[Term, Fraction]


def _times(a: Terms, b: Terms) -> Terms:
    result: Terms = defaultdict(Fraction)
    for (one, m), (other, n) in product(a.items(), b.items()):
        powers = Counter(dict(one))
        powers.update(dict(other))
        result[tuple(sorted((factor, power) for factor, power in powers.items() if power))] += m * n
    return result


def _raised(base: ast.expr, power: int) -> Terms:
    """A power of a sum stays whole, as (x - mu) ** 2 does on paper."""
    if len(terms := _terms(base)) != 1:
        return {((f"({_written(terms)})", power),) if power else (): Fraction(1)}
    [(term, coefficient)] = terms.items()
    return {tuple((factor, own * power) for factor, own in term if power): coefficient**power}


def _terms(node: ast.expr) -> Terms:
    """`node` multiplied out, with like terms gathered."""
    found: Terms
    match node:
        case ast.Constant(int(value) | float(value)):
            found = {(): Fraction(str(value))}
        case ast.UnaryOp(ast.USub(), a):
            found = _times(_terms(a), {(): Fraction(-1)})
        case ast.BinOp(a, ast.Add() | ast.Sub() as sign, b):
            found = defaultdict(Fraction, _terms(a))
            for term, coefficient in _terms(b).items():
                found[term] += coefficient if isinstance(sign, ast.Add) else -coefficient
        case ast.BinOp(a, ast.Mult(), b):
            found = _times(_terms(a), _terms(b))
        case ast.BinOp(a, ast.Div(), b):
            found = _times(_terms(a), _raised(b, -1))
        case ast.BinOp(a, ast.Pow(), ast.Constant(int(power))):
            found = _terms(a) if power == 1 else _raised(a, power)
        case ast.Call(ast.Name("sum" | "mean" as function), [a]):
            inside = _written(_terms(a))
            found = {((f"{function}({inside})", 1),): Fraction(inside != "0")}
        case _:
            found = {((f"({ast.unparse(node)})", 1),): Fraction(1)}
    return {term: coefficient for term, coefficient in found.items() if coefficient}


def _written(terms: Terms) -> str:
    def side(number: int, factors: Sequence[tuple[str, int]]) -> str:
        parts = [str(number)] * (number != 1) + [f"{text} ** {k}" if k > 1 else text for text, k in factors if k > 0]
        return " * ".join(parts) or "1"

    text = ""
    for term, coefficient in terms.items():
        below = side(coefficient.denominator, [(factor, -power) for factor, power in term])
        text += f" {'-' if coefficient < 0 else '+'} {side(abs(coefficient.numerator), term)} / ({below})"
    return text.replace(" / (1)", "").removeprefix(" +").strip() or "0"


def _slope(node: ast.expr, name: str) -> ast.expr:
    if not any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node)):
        return ast.Constant(0)

    def by_rule(rule: str, a: ast.expr, b: ast.expr | None = None) -> ast.expr:
        return substituted({"a": a, "da": _slope(a, name)} | ({"b": b, "db": _slope(b, name)} if b else {}), rule)

    match node:
        case ast.Name():
            return ast.Constant(1)
        case ast.UnaryOp(ast.USub(), a):
            return by_rule("-da", a)
        case ast.BinOp(a, ast.Pow(), ast.Constant(int(power))):
            return by_rule(f"{power} * a ** {power - 1} * da", a)
        case ast.BinOp(a, operator, b) if type(operator) in OF_OPERATORS:
            return by_rule(OF_OPERATORS[type(operator)], a, b)
        case ast.Call(ast.Name("where"), [condition, a, b]):
            parts = (derivative(part, name) for part in (a, b))
            return ast.Call(ast.Name("where"), [condition, *parts], [])
        case ast.Call(ast.Name(function), [a]) if function in OF_FUNCTIONS:
            return by_rule(OF_FUNCTIONS[function], a)
    raise ValueError(f"no rule differentiates {ast.unparse(node)}")


def counted(node: ast.expr, columns: Sequence[str]) -> ast.expr:
    """`node`, with n times a term wherever it sums one that is the same for every observation."""

    class Counted(ast.NodeTransformer):
        def visit_Call(self, call: ast.Call) -> ast.AST:
            names = {part.id for part in ast.walk(call) if isinstance(part, ast.Name)}
            if ast.unparse(call.func) != "sum" or names & set(columns):
                return self.generic_visit(call)
            return substituted({"term": call.args[0]}, f"len({columns[0]}) * term")

    return Counted().visit(node)  # type: ignore[no-any-return]


def derivative(node: ast.expr, name: str) -> ast.expr:
    """As a sum of simple terms. A ValueError says that a rule is lacking."""
    return ast.parse(_written(_terms(_slope(node, name))), mode="eval").body
