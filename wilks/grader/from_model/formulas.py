"""A model's formulas as plain Python, and their derivatives. They only explain a wrong answer, and judge none."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

SPELLINGS = {"lgamma": "gammaln", "count": "len"}
# The derivative of each function, with _ for its argument.
DERIVATIVES = {
    "log": "1 / _",
    "log1p": "1 / (1 + _)",
    "exp": "exp(_)",
    "expm1": "exp(_)",
    "softplus": "1 / (1 + exp(-_))",
    "sqrt": "1 / (2 * sqrt(_))",
    "abs": "_ / abs(_)",
    "sin": "cos(_)",
    "cos": "-sin(_)",
    "tanh": "1 - tanh(_) ** 2",
    "gammaln": "digamma(_)",
    "digamma": "trigamma(_)",
}
ZERO, ONE = ast.Constant(0), ast.Constant(1)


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


def _with(values: dict[str, ast.expr], text: str) -> ast.expr:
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
                values[name] = _with(values, ast.unparse(value))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)):
                pairs = zip(targets, parts, strict=True)
                values |= {ast.unparse(target): _with(values, ast.unparse(part)) for target, part in pairs}
            case ast.Return(ast.expr() as value):
                return _with(values, ast.unparse(value))
            case ast.Expr(ast.Constant()):
                continue
            case _:
                break
    raise ValueError("it is not a plain formula")


def _is(node: ast.expr, number: int) -> bool:
    return isinstance(node, ast.Constant) and node.value == number


def _negative(a: ast.expr) -> ast.expr:
    match a:
        case ast.UnaryOp(ast.USub(), inner):
            return inner
    return a if _is(a, 0) else ast.UnaryOp(ast.USub(), a)


def _sum(a: ast.expr, b: ast.expr) -> ast.expr:
    match a, b:
        case (ast.Constant(0), other) | (other, ast.Constant(0)):
            return other
        case ast.Constant(int(m)), ast.UnaryOp(ast.USub(), ast.Constant(int(n))) if m >= n:
            return ast.Constant(m - n)
        case _, ast.UnaryOp(ast.USub(), inner):
            return ast.BinOp(a, ast.Sub(), inner)
    return ast.BinOp(a, ast.Add(), b)


def _product(a: ast.expr, b: ast.expr) -> ast.expr:
    match a, b:
        case (ast.Constant(0), _) | (_, ast.Constant(0)):
            return ZERO
        case (ast.Constant(1), other) | (other, ast.Constant(1)):
            return other
        case (ast.UnaryOp(ast.USub(), one), other) | (other, ast.UnaryOp(ast.USub(), one)):
            return _negative(_product(one, other))
        case (ast.BinOp(above, ast.Div(), below), other) | (other, ast.BinOp(above, ast.Div(), below)):
            return _quotient(_product(above, other), below)
    return _power(a, ast.Constant(2)) if ast.dump(a) == ast.dump(b) else ast.BinOp(a, ast.Mult(), b)


def _quotient(a: ast.expr, b: ast.expr) -> ast.expr:
    match a:
        case ast.Constant(0):
            return a
        case ast.UnaryOp(ast.USub(), inner):
            return _negative(_quotient(inner, b))
        case ast.BinOp(above, ast.Div(), below):
            return _quotient(above, _product(below, b))
        case ast.BinOp(one, ast.Mult(), other) if ast.dump(one) == ast.dump(b):
            return other
    return ast.BinOp(a, ast.Div(), b)


def _power(a: ast.expr, b: ast.expr) -> ast.expr:
    return a if _is(b, 1) else ast.BinOp(a, ast.Pow(), b)


def derivative(node: ast.expr, name: str) -> ast.expr:
    """A ValueError says that a rule is lacking."""
    if not any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node)):
        return ZERO

    def d(part: ast.expr) -> ast.expr:
        return derivative(part, name)

    match node:
        case ast.Name():
            return ONE
        case ast.UnaryOp(ast.USub(), a):
            return _negative(d(a))
        case ast.BinOp(a, ast.Add(), b):
            return _sum(d(a), d(b))
        case ast.BinOp(a, ast.Sub(), b):
            return _sum(d(a), _negative(d(b)))
        case ast.BinOp(a, ast.Mult(), b):
            return _sum(_product(d(a), b), _product(a, d(b)))
        case ast.BinOp(a, ast.Div(), b):
            return _sum(_quotient(d(a), b), _negative(_quotient(_product(a, d(b)), _product(b, b))))
        case ast.BinOp(a, ast.Pow(), b):
            by_base = _product(_product(b, _power(a, _sum(b, _negative(ONE)))), d(a))
            return _sum(by_base, _product(_product(node, _with({"_": a}, "log(_)")), d(b)))
        case ast.Call(ast.Name("sum" | "mean") as function, [a]) if not isinstance(d(a), ast.Constant):
            return ast.Call(function, [d(a)], [])
        case ast.Call(ast.Name("where") as function, [condition, a, b]):
            return ast.Call(function, [condition, d(a), d(b)], [])
        case ast.Call(ast.Name(known), [a]) if known in DERIVATIVES:
            return _product(_with({"_": a}, DERIVATIVES[known]), d(a))
    raise ValueError(f"no rule differentiates {ast.unparse(node)}")
