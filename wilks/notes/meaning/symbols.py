"""What a letter means: an observation, a parameter, an estimate, one of the section's definitions, or unknown."""

from __future__ import annotations

from functools import reduce
from operator import mul
from typing import TYPE_CHECKING

from wilks.notes.meaning import likelihood, statistics
from wilks.notes.meaning.coordinates import derivative, substituted
from wilks.notes.meaning.model import gradient
from wilks.notes.meaning.refusals import not_known, not_read, symbolic_size, too_large
from wilks.notes.meaning.scope import Definition, key, split_index
from wilks.notes.meaning.tree import INFINITY, ONE, Choice, Expr, Hat, at, either, function, item, named, symbol
from wilks.notes.parsing.notation import MLE_LABELS
from wilks.notes.parsing.syntax import Syntax
from wilks.notes.steps import Unreadable

if TYPE_CHECKING:
    from wilks.notes.meaning.reader import Reader

MOST_DEFINITIONS = 12
_CONSTANTS = {"π": function("pi"), "e": function("e"), "∞": INFINITY, "const": symbol("const")}
_SPECIAL = {"Γ": "gamma", "ψ": "digamma", "Ψ": "digamma", "Φ": "normal_cdf", "φ": "normal_pdf", "B": "beta"}
KNOWN_ONLY = Choice("estimated", ("", "The parameters that carry no hat are read as estimated too."))


def value(reader: Reader, syntax: Syntax) -> Expr:
    """A symbol with no arguments, and its power."""
    if syntax.text == "e" and syntax.sup and not syntax.sub and "e" not in reader.model.kinds:
        return function("exp", reader.read(syntax.sup))
    if syntax.sup and syntax.sup.kind == "bracket" and syntax.sup.parts[0].spelling() == "i":  # x^{(i)}
        syntax = syntax._replace(sub=syntax.sup.parts[0], sup=None)
    if found := likelihood.quantity(reader, syntax, None):
        return found
    starred = syntax.sup == Syntax("name", "*")
    return reader.scripted(_plain(reader, syntax), syntax._replace(sup=None) if starred else syntax)


def _plain(reader: Reader, syntax: Syntax) -> Expr:
    scope, (stem, index) = reader.scope, split_index(syntax)
    name = key(syntax)
    if name in reader.bound or (index and stem in reader.bound) or name in reader.model.kinds:
        return symbol(stem if index else name)
    if name in reader.model.fixed:
        return named(name, at(reader.model.fixed[name], {"i": reader.read(index)} if index else {}))
    if found := _observation(reader, syntax) or _estimate(reader, syntax):
        return found
    if stem in reader.model.errors and syntax.kind != "accent":
        return named(stem, at(reader.model.errors[stem], {"i": reader.read(index) if index else reader.index}))
    usual = statistics.statistic(reader, syntax)
    if (definition := _definition(reader, name)) and not definition.given and usual:
        return either(Choice(name), _defined(reader, definition, syntax, None), usual)
    if definition:
        return _defined(reader, definition, syntax, None)
    if usual:
        return usual
    if name == "N" and reader.model.sizes and not scope.is_known(name):
        return named("N", reader.model.size)
    if syntax.kind == "bold" or name in ("⊤", "∂"):
        raise symbolic_size()
    if index:
        return item(stem.lower() if stem.isascii() else stem, reader.read(index))
    return _CONSTANTS.get(name, symbol(name))


def _definition(reader: Reader, name: str) -> Definition | None:
    return None if name in reader.opened else reader.scope.definition(name, reader.place)


def _observation(reader: Reader, syntax: Syntax) -> Expr | None:
    if not syntax.is_name or syntax.sup == Syntax("name", "*"):
        return None
    stem, index = split_index(syntax)
    if sample := reader.scope.sample(stem):
        if syntax.kind == "bold":
            raise symbolic_size()
        if index and reader.model.sizes[sample] == ONE:
            raise not_known(syntax.spelling())
        return item(sample, reader.read(index) if index else reader.index)
    sample = reader.scope.sample(syntax.text)
    if not sample or not syntax.sub or key(syntax) in reader.scope.definitions:
        return None
    if syntax.sub.kind == "bracket":  # an order statistic
        return named(key(syntax), Expr("ordered", (reader.read(syntax.sub), item(sample, ONE)), sample))
    return item(sample, reader.read(syntax.sub))


def _estimate(reader: Reader, syntax: Syntax) -> Expr | None:
    """θ̂, β̂₀, θ̂_MLE, β̂_α with α held, and the estimate of any function of the parameters."""
    if syntax.text != "hat" or syntax.kind != "accent" or not reader.model.parameters:
        labelled = syntax.is_name and syntax.sub and syntax.sub.spelling().lower() in MLE_LABELS - {"n"}
        return _estimate(reader, Syntax("accent", "hat", (syntax.base,))) if labelled else None
    inner, label = syntax.parts[0], syntax.sub
    if label and label.items[-1].spelling().lower() in MLE_LABELS:
        label = label.parts[0] if label.kind == "list" else None
    if not inner.is_name or inner.sub or inner.sup:
        target = reader.read(inner)
    elif label and not _is_parametric(reader, reader.read(inner._replace(sub=label))):
        target, held = reader.read(inner), reader.read(label)
        null = reader.scope.null_of(held.name) if held.op == "symbol" else None
        if not _is_parametric(reader, target) or not (null or _is_parametric(reader, held)):
            return None
        fitted = reader.model.held(target, [symbol(null) if null else held], reader.model.parameters)
        return named(key(syntax), at(fitted, {null: held}) if null else fitted)
    else:
        target = reader.read(inner._replace(sub=label))
    if not _is_parametric(reader, target):
        return None
    return estimate(reader, target)


def estimate(reader: Reader, target: Expr) -> Expr:
    model = reader.model
    free = [name for name in model.parameters if name in reader.scope.estimated or name in target.symbols]
    fits = either(KNOWN_ONLY, model.fitted(target, free), model.fitted(target, model.parameters))
    return Expr("named", (fits,), Hat(target))


def estimand(estimator: Expr) -> Expr | None:
    """What θ̂ or σ̂² estimates."""
    if estimator.op == "power" and (base := estimand(estimator.args[0])):
        return base ** estimator.args[1]
    return estimator.name.target if isinstance(estimator.name, Hat) else None


def asymptotic_variance(reader: Reader, estimator: Expr) -> Expr | None:
    target = estimand(estimator)
    free = [symbol(name) for name in reader.scope.estimated]
    if target is None or any(law.high.symbols - {"n"} or law.low.symbols for law in reader.model.laws):
        return None
    slope = gradient(target, free)
    return function("transpose", slope) * (reader.model.information(free, free, whole=True) ** -ONE * slope)


def _is_parametric(reader: Reader, target: Expr) -> bool:
    return bool(target.symbols & {*reader.model.parameters}) and all(map(reader.scope.is_known, target.symbols))


def _defined(reader: Reader, definition: Definition, use: Syntax, inside: Syntax | None) -> Expr:
    name, head = key(use), definition.head
    if len(reader.opened) >= MOST_DEFINITIONS:
        raise too_large()
    outside = reader.bound, reader.place
    reader.bound, reader.place = [], definition.place
    reader.opened.append(name)
    try:
        body = _best_body(reader, definition)
        formals = _entries(reader, definition.arguments) if inside and definition.arguments else []
    finally:
        reader.bound, reader.place = outside
        reader.opened.pop()
    if head.sup and head.sup.kind == "number":
        body = body ** (ONE / reader.read(head.sup))
    if (formal := split_index(head)[1]) and (actual := split_index(use)[1]):
        body = at(body, {formal.text: reader.read(actual)})
    if inside and definition.arguments:
        actuals = _entries(reader, inside)
        if len(actuals) != len(formals):
            raise Unreadable("The arguments of {name} are not understood.", name=name)
        if use.marks and len(formals) == 1:
            body = reduce(derivative, formals * len(use.marks), body)
        body = substituted(body, list(zip(formals, actuals, strict=True)))
    return named(name, body)


def _entries(reader: Reader, inside: Syntax) -> list[Expr]:
    return [reader.read(part) for part in inside.items if part.kind != "dots"]


def _best_body(reader: Reader, definition: Definition) -> Expr:
    """The first side of its chain in which every symbol is known, or else the first that can be read."""
    read, errors = [], []
    for body in definition.bodies:
        try:
            read.append(reader.read(body))
        except Unreadable as error:
            errors.append(error)
            continue
        if all(map(reader.scope.is_known, read[-1].symbols)):
            return read[-1]
    if not read:
        raise errors[0]
    return read[0]


def call(reader: Reader, head: Syntax, inside: Syntax, bracket: str) -> Expr | None:
    """head(inside), or None if that is a product."""
    name, kinds = key(head), reader.model.kinds
    listed = inside.kind in ("list", "relation")
    if head.text in ("I", "𝟙") and (inside.kind == "relation" or (head.sub and head.sub.kind == "bracket")):
        return _indicator(reader, head, inside)
    definition = _definition(reader, name)
    if definition and definition.arguments:
        own = reader.scripted(_defined(reader, definition, head, inside), head._replace(marks=""))
        is_usual = name in ("ψ", "Φ", "φ") and not listed and not definition.given
        return either(Choice(name), own, _special(reader, head, [reader.read(inside)])) if is_usual else own
    if (name in kinds or name in reader.bound or definition) and not listed and head.text not in "ψΓ":
        return None
    if found := likelihood.quantity(reader, head, inside):
        return found
    if head.text in _SPECIAL and head.kind == "name" and name not in kinds and not definition:
        return _special(reader, head, [reader.read(part) for part in inside.items])
    if head.text == "I" and head.sub and head.sub.kind == "number":
        return function("bessel", reader.read(head.sub), reader.read(inside))
    if not listed and (bracket != "(" or not (inside.is_name or inside.kind == "accent")):
        return None
    if head.kind == "accent" and _estimate(reader, head) and (listed or reader.scope.sample(inside.text)):
        return value(reader, head)  # θ̂(x₁, …, xₙ)
    if not listed and (head.kind == "accent" or reader.scope.is_known(name) or _observation(reader, head)):
        return None
    raise Unreadable(
        "The function {name} is not known. A comment such as wilks: {name}(x) := … would define it.", name=name
    )


def _special(reader: Reader, head: Syntax, inside: list[Expr]) -> Expr:
    name, order = _SPECIAL[head.text], len(head.marks)
    script = head.sub or (head.sup.parts[0] if head.sup and head.sup.kind == "bracket" else None)
    if name == "digamma" and (order or script):
        return function("polygamma", reader.read(script or Syntax("number", str(order))), *inside)
    if script or (head.sup and head.sup.kind != "number"):
        raise not_read(head.spelling())
    if order:
        return at(reduce(derivative, [symbol("·")] * order, function(name, symbol("·"))), {"·": inside[0]})
    return reader.scripted(function(name, *inside), head)


def _indicator(reader: Reader, head: Syntax, inside: Syntax) -> Expr:
    if head.sub is None or head.sub.parts[0].kind != "list":
        return reduce(mul, map(reader.read, inside.items))
    low, high = (reader.read(end) for end in (head.sub.parts[0].parts[0], head.sub.parts[0].parts[-1]))
    return Expr("compare", (low, reader.read(inside)), "≤") * Expr("compare", (reader.read(inside), high), "≤")


def coordinates(reader: Reader, inside: Syntax) -> list[Expr]:
    """The entries of a list of parameters. A θ that the model does not have stands for them all."""
    found: list[Expr] = []
    for part in inside.items:
        general = part.is_name and part.text in "θΘ" and part.text not in reader.model.kinds and not part.sub
        if f"{key(part)}_•" in reader.model.fixed:
            found += reader.model.coordinates
        elif general and part.text not in reader.scope.definitions and reader.model.parameters:
            found += estimated_coordinates(reader)
        else:
            read = reader.read(part._replace(kind="name") if part.kind == "bold" else part)
            vector = read.bare.args[0].bare if read.bare.name == "transpose" else read.bare
            found += vector.args if vector.op == "matrix" else [read]
    return found


def estimated_coordinates(reader: Reader) -> list[Expr]:
    return [one for one in reader.model.coordinates if one.symbols <= {*reader.scope.estimated}]


def layout(reader: Reader) -> list[Expr]:
    """The parameters of a bare I or ∇: as the section last listed them."""
    listed = [inside for place, inside in reader.scope.layouts if place <= reader.place]
    if listed:
        return likelihood.slots(reader, coordinates(reader, listed[-1]))
    if not reader.model.parameters:
        reader.model.require_laws()
    return (
        coordinates(reader, Syntax("name", "θ")) if "θ" in reader.scope.definitions else estimated_coordinates(reader)
    )
