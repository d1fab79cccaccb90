"""Collects what a section defines, and which of its parameters it estimates."""

from collections.abc import Sequence
from itertools import pairwise

from wilks.notes.meaning.likelihood import DENSITIES, LIKELIHOODS
from wilks.notes.meaning.model import Model
from wilks.notes.meaning.scope import Definition, Scope, arguments, is_call, key, rows, split_index, unwrapped
from wilks.notes.meaning.survey import RESERVED, Statement, head_of, indexed, nodes, variate
from wilks.notes.parsing.notation import INDICES, MLE_LABELS
from wilks.notes.parsing.syntax import Syntax, term


def scope_of(model: Model, statements: Sequence[Statement]) -> Scope:
    scope = Scope(model, indexed=indexed(statements))
    for statement in statements:
        _note_calls(scope, statement)
    for statement in statements:
        if statement.signs.startswith("=") and not statement.chain.hypothesis and variate(statement) is None:
            _note_definition(scope, statement)
    hats = [unwrapped(node) for node in nodes(statements) if node.kind == "accent" and node.text == "hat"]
    varied = {name for hat in hats for name in (hat.parts[0].text, key(hat.parts[0]._replace(sub=hat.sub)))}
    for row in (row for statement in statements for side in statement.sides if side for row in rows(side)):
        varied |= {key(after) for before, after in pairwise(row) if before.text in ("d", "∂")}
    for found in (head_of(side) for statement in statements for side in statement.sides):
        if found and found[0].text in LIKELIHOODS and (inside := found[1]):
            listed = inside.items[: len(inside.text) - len(inside.text.lstrip(",")) + 1]
            varied |= {key(part) for part in listed}
    scope.estimated = [name for name in model.parameters if name in varied or model.fixed] or model.parameters
    names = {key(node) for node in nodes(statements) if node.is_name and node.sub}
    scope.nulls = {name for name in names if scope.null_of(name)}
    return scope


def _note_calls(scope: Scope, statement: Statement) -> None:
    for row in (row for side in statement.sides if side for row in rows(side)):
        for head, bracket in pairwise(row):
            if not (head.is_name and is_call(bracket)):
                continue
            first = arguments(bracket).items[0]
            if head.text == "I" and first.kind != "relation":
                scope.layouts.append((statement.place, arguments(bracket)))
            if head.text in DENSITIES and first.kind == "relation" and first.text == "=":
                variable, value = first.parts
                if value.is_name and not value.sub and value.text not in (*scope.model.kinds, "n", "i"):
                    scope.aliases[value.text] = scope.sample(split_index(variable)[0]) or ""


def _note_definition(scope: Scope, statement: Statement) -> None:
    """The new symbol stands first, or last in a longer chain."""
    count = len(statement.signs) - len(statement.signs.lstrip("="))
    first, *middle, last = statement.sides[: count + 1]
    found = []
    if first and last and not middle and (linked := _linked(first, last)):
        found.append(Definition(statement.place, linked[0], None, linked[1:], statement.given))
    elif head := head_of(first):
        found.append(Definition(statement.place, *head, tuple(filter(None, [*middle, last])), statement.given))
    backward = middle or statement.chain.relations[0].tex in ("=:", r"\eqqcolon", r"\equiv")
    if backward and last and last.is_name and not last.sup and key(last) not in scope.definitions:
        bodies = tuple(filter(None, [*reversed(middle), first]))
        found.append(Definition(statement.place, last, None, bodies, statement.given, count - 1))
    for one in found:
        listed = any(
            body.kind == "list" or (body.kind == "bracket" and _has_dots(body.parts[0])) for body in one.bodies
        )
        if one.bodies and not listed and _is_new(scope, one.head, one.arguments, statement.given):
            scope.definitions.setdefault(key(one.head), []).append(one)


def _has_dots(inside: Syntax) -> bool:
    return any(part.kind == "dots" for part in inside.items)


def _linked(left: Syntax, right: Syntax) -> tuple[Syntax, Syntax] | None:
    """The mean that log λᵢ = … or logit pᵢ = … defines, with its formula."""
    link, *rest = left.factors
    if link.text not in ("log", "logit") or len(rest) != 1:
        return None
    inside = arguments(rest[0]) if is_call(rest[0]) else rest[0]
    odds = inside.kind == "fraction" and inside.parts[1].spelling() == f"1+-{inside.parts[0].spelling()}"
    mean = inside.parts[0] if odds else inside
    if not mean.is_name or not split_index(mean)[1]:
        return None
    inverse = Syntax("name", "expit" if odds or link.text == "logit" else "exp")
    return mean, term((inverse, Syntax("bracket", "(", (right,))))


def _is_new(scope: Scope, head: Syntax, inside: Syntax | None, given: bool) -> bool:
    """Whether `head = …` introduces a symbol, rather than saying something of one that has a meaning."""
    model, stem = scope.model, split_index(head)[0]
    if head.marks or (head.sup and head.sup.text not in ("2", "*")) or head.text in INDICES[:2] or key(head) == "n":
        return False
    if inside and any(part.kind in ("sum", "term", "number", "fraction") for part in inside.items):
        return False
    if key(head) in (*model.kinds, *model.fixed) or (scope.is_known(key(head)) and key(head) not in scope.definitions):
        return False
    if head.kind == "accent":
        inner = head.parts[0]
        if head.text == "hat":
            label = head.sub.spelling().lower() if head.sub else "n"
            if not model.parameters and inner.text not in "xXyYeε" and not given:
                return False  # an estimate of a model that is not stated
            names = {*model.kinds, *model.fixed, *scope.definitions}
            held = head.sub is not None and head.sub.text in names
            return not (
                key(inner._replace(sub=head.sub)) in names or (inner.text in names and (label in MLE_LABELS or held))
            )
        return head.text not in ("dot", "ddot") and not (head.text == "bar" and not head.sub)
    if (
        scope.sample(stem)
        or stem in model.errors
        or (scope.sample(head.text) and head.sub and head.sub.kind == "bracket")
    ):
        return False
    if head.text in model.kinds and head.sub and head.sub.spelling().lower() in MLE_LABELS:
        return False
    if given or not model.parameters:
        return head.text not in RESERVED - set(LIKELIHOODS) or given
    of_parameter = head.sub is not None and head.sub.text in model.kinds
    standard = (
        head.text in "IΛ" or (head.text in DENSITIES and inside) or (head.text in "sUJ" and (inside or of_parameter))
    )
    return not (head.text in RESERVED or standard or (head.text in ("V", "H") and inside))
