"""Holding, varying and maximising in a coordinate: a parameter, or a function of them such as σ² or μ₁ − μ₂."""

from collections.abc import Sequence

from wilks.notes.meaning.tree import ONE, Expr, Hat, at, symbol
from wilks.notes.steps import Unreadable

_DUMMY = "·"


def pivot(coordinate: Expr) -> str:
    """The symbol that moves when the coordinate does."""
    for node in () if "cases" in coordinate.ops else coordinate.walk():
        if node.op == "symbol" and node.name in coordinate.symbols:
            return str(node.name)
    raise Unreadable("A constant stands where a variable must.")


def solved(coordinate: Expr, value: Expr) -> Expr:
    """The pivot's value where the coordinate has `value`."""
    plain = coordinate.bare
    if plain.op == "symbol":
        return value
    if plain.op == "power" and plain.args[1].op == "number":
        return solved(plain.args[0], value ** (ONE / plain.args[1]))
    return at(Expr("root", (plain - symbol(_DUMMY),), pivot(plain)), {_DUMMY: value})


def _is_variable(coordinate: Expr) -> bool:
    return not coordinate.samples and not {"argmax", "mean"} & coordinate.ops


def substituted(body: Expr, pairs: Sequence[tuple[Expr, Expr]]) -> Expr:
    """`body` where each coordinate, observation or estimate has the value beside it."""
    changed = [(old, new) for old, new in pairs if old != new]
    if others := {old: new for old, new in changed if not _is_variable(old)}:
        body = body.replaced(others)
    return at(body, {pivot(old): solved(old, new) for old, new in changed if _is_variable(old)})


def derivative(body: Expr, coordinate: Expr) -> Expr:
    if not _is_variable(coordinate):
        inner = coordinate.args[0] if coordinate.op == "power" else coordinate
        dummy = symbol(f"{_DUMMY}{inner.digest}")
        moved = derivative(body.replaced({inner: dummy}), coordinate.replaced({inner: dummy}))
        return at(moved, {dummy.name: inner})
    name, places = pivot(coordinate), []

    def opened(node: Expr) -> Expr | None:
        if isinstance(node.name, Hat):
            place = node if node.name.target == symbol(name) else None
            places.extend([place] if place else [])
            return symbol(name) if place else node
        if node.op != "at" or name not in node.name:
            return None
        values = dict(zip(node.name, node.args[1:], strict=True))
        places.append(values.pop(name))
        return at(node.args[0], values)

    # In ∂ℓ(θ̂)/∂θ the argument says where the derivative is taken.
    if name not in body.symbols and name in (general := body.rewritten(opened)).symbols and len(set(places)) == 1:
        return at(derivative(general, coordinate), {name: places[0]})
    slope = Expr("derivative", (body,), name)
    return slope if coordinate.bare.op == "symbol" else slope / Expr("derivative", (coordinate,), name)


def at_maximum(body: Expr, objective: Expr, free: Sequence[str]) -> Expr:
    """`body` where the `free` symbols maximise the objective."""
    places = {name: Expr("argmax", (objective,), (tuple(free), k)) for k, name in enumerate(free)}
    return places.get(body.name, body) if body.op == "symbol" else at(body, places)
