"""The density, likelihood, score, information, profile and likelihood ratio, by their usual letters."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from wilks.notes.meaning import laws, probability, symbols
from wilks.notes.meaning.coordinates import derivative, pivot, substituted
from wilks.notes.meaning.model import Distribution, gradient, hessian
from wilks.notes.meaning.multinomial import is_multinomial
from wilks.notes.meaning.scope import key, split_index
from wilks.notes.meaning.tree import ONE, TWO, ZERO, Choice, Expr, at, either, function, mean, named, symbol
from wilks.notes.parsing.syntax import Syntax
from wilks.notes.steps import Unreadable

if TYPE_CHECKING:
    from wilks.notes.meaning.reader import Reader

DENSITIES, LIKELIHOODS = ("f", "p", "P"), ("L", "ℓ", "l", "LL")
_PROFILES = ("p", "P", "prof", "profile")
_SCALES = {
    "log": "{name} is read as the log-likelihood.",
    "plain": "{name} is read as the likelihood.",
    "one": "{name} is read as that of one observation.",
    "mean": "{name} is read as the mean log-likelihood.",
    "negative": "{name} is read as minus the log-likelihood.",
}
INFORMATION = Choice(
    "information",
    (
        "The information is read as that of one observation.",
        "The information is read as that of the sample.",
        "The information is read as the observed one.",
    ),
)
_SCORE = Choice("score", ("The score is read as that of the sample.", "The score is read as that of one observation."))
_RATIO = Choice(
    "ratio",
    (
        "Λ is read as twice the log of the likelihood ratio.",
        "Λ is read as the likelihood ratio, the null above.",
        "Λ is read as the likelihood ratio, the null below.",
    ),
)


def quantity(reader: Reader, head: Syntax, inside: Syntax | None) -> Expr | None:
    dots = {"dot": 1, "ddot": 2}.get(head.text, 0) if head.kind == "accent" else 0
    if dots:
        head = head.parts[0]._replace(sub=head.sub or head.parts[0].sub, marks="'" * dots)
    letter, model = head.text, reader.model
    if not head.is_name or letter in reader.bound or (key(head) in reader.scope.definitions):
        return None
    given = inside and inside.kind == "list" and inside.text[0] in ";|" and letter not in (*DENSITIES, "E", "U")
    if inside and given and is_multinomial(head) and model.fixed:
        return _density(reader, head, inside._replace(parts=(inside.parts[0], inside.parts[-1])))
    if inside and given and laws.readings(letter, len(inside.parts) - 1):
        return _named_density(reader, letter, inside)
    if key(head) in model.kinds and not (inside and inside.kind in ("list", "relation")):
        return None
    if letter == "p" and inside and inside.kind in ("sum", "term"):
        return None
    if letter in DENSITIES and (inside or (letter == "f" and model.laws)):
        return _density(reader, head, inside)
    if letter in LIKELIHOODS:
        return _likelihood(reader, head, inside)
    if not model.parameters:
        return None
    if letter in ("I", "J", "H", "i") and (inside or letter == "I" or (letter == "H" and not head.sub)):
        return _information(reader, head, inside)
    if letter in ("s", "S", "U", "u") and (inside or (head.sub and _parametric(reader, head.sub))):
        return _score(reader, head, inside)
    return _ratio(reader, head, inside) if letter == "Λ" else None


def _parametric(reader: Reader, syntax: Syntax) -> bool:
    return all(part.text in reader.model.kinds for entry in syntax.items for part in entry.factors)


def _is_data(reader: Reader, part: Syntax) -> bool:
    if part.kind == "relation" or (part.kind == "bracket" and part.parts[0].kind == "list"):
        return _is_data(reader, part.parts[0].items[0])
    if part.kind == "dots" or part.text in ("D", "data", "Data"):
        return True
    return part.is_name and bool(reader.scope.sample(part.text) or reader.scope.sample(split_index(part)[0]))


def _sorted(reader: Reader, inside: Syntax | None) -> tuple[list[Syntax], list[Expr]]:
    """The arguments that are data, and the values of those that are parameters."""
    parts = inside.items if inside else ()
    rest = [part for part in parts if not _is_data(reader, part)]
    values = [value for part in rest for value in _values(reader, part)]
    constants = {symbol(name) for name, kind in reader.model.kinds.items() if kind == "n"} | {reader.model.size}
    return [part for part in parts if part not in rest], [value for value in values if value not in constants]


def _values(reader: Reader, part: Syntax) -> list[Expr]:
    if part.kind == "accent" and part.text == "hat" and part.parts[0].text == "θ" and not part.sub and not part.sup:
        targets = symbols.coordinates(reader, part.parts[0])
        return [symbols.estimate(reader, target) for target in targets]
    return symbols.coordinates(reader, part.parts[-1] if part.kind == "relation" and part.text == "=" else part)


def slots(reader: Reader, values: list[Expr]) -> list[Expr]:
    """The coordinate for which each argument stands: σ² for σ̂², μ for μ₀, and otherwise by its position."""
    found, usual = [], symbols.estimated_coordinates(reader)
    usual = usual if len(usual) == len(values) else reader.model.coordinates
    for k, value in enumerate(values):
        slot = value.rewritten(lambda node: _parameter_of(reader, node))
        if slot.samples or not slot.symbols or not slot.symbols <= {*reader.model.parameters}:
            if len(values) != len(usual) or not all(map(reader.scope.is_known, value.symbols)):
                raise Unreadable("Its arguments are not the model's parameters.")
            slot = usual[k]
        found.append(slot)
    if len({pivot(slot) for slot in found}) < len(found) and all(len(slot.symbols) == 1 for slot in found):
        raise Unreadable("Its arguments are not the model's parameters.")
    return found


def _parameter_of(reader: Reader, node: Expr) -> Expr | None:
    if node.op == "symbol" and (base := reader.scope.null_of(node.name)):
        return symbol(base)
    if node.op == "symbol" and node.name.endswith("_0") and node.name[:-2] in reader.scope.definitions:
        return reader.read(Syntax("name", node.name[:-2]))
    if node.op == "named" and (target := symbols.estimand(node)):
        return target
    held = node.op == "named" and node.name.startswith("hat(") and node.name[4] in reader.model.kinds
    return symbol(node.name[4]) if held else None


def _called(reader: Reader, head: Syntax, body: Expr, values: list[Expr], label: str) -> Expr:
    """With its primes as derivatives, at its arguments."""
    places = slots(reader, values)
    if head.marks:
        varied = places or symbols.layout(reader)
        if len(varied) == 1:
            body = reduce(derivative, varied * len(head.marks), body)
        else:
            body = (gradient if len(head.marks) == 1 else hessian)(body, varied)
        label = "∂"
    value = named(label, substituted(body, list(zip(places, values, strict=True))))
    return reader.scripted(value, head._replace(marks=""))


def _of_one(law: Distribution, observed: Expr) -> Expr:
    if observed.op == "item" and observed.name == law.sample:
        return at(law.density, {"i": observed.args[0]})
    return law.density.replaced({law.observation: observed})


def _density(reader: Reader, head: Syntax, inside: Syntax | None) -> Expr:
    model = reader.model
    first = inside.items[0] if inside else None
    if head.text == "P" and first and first.kind == "relation" and first.text != "=":
        model.require_laws()
        return mean(reader.read(first))
    if not model.parameters:
        model.require_laws()
    if first and not _is_data(reader, first) and first.kind != "number" and first.text not in reader.bound:
        raise Unreadable("The function {name} is not the model's density.", name=key(head))
    if head.sub and not (
        _is_data(reader, head.sub.items[0]) or _parametric(reader, head.sub) or head.sub.text in "θin"
    ):
        raise Unreadable("The function {name} is not the model's density.", name=key(head))
    data, values = _sorted(
        reader, inside._replace(parts=inside.parts[1:]) if inside and inside.kind == "list" else None
    )
    whole = function("exp", model.log_likelihood)
    if first and (first.sub or first.kind == "relation") and not data and not model.laws:
        model.require_laws()
    if any(part.kind == "dots" for part in data) or (first and first.kind in ("bold", "bracket")) or not model.laws:
        return _called(reader, head, whole, values, "L")
    variable, point = (first.parts if first.kind == "relation" else (first, first))[:2] if first else (None, None)
    sample = variable and (reader.scope.sample(split_index(variable)[0]) or reader.scope.sample(variable.text))
    law = next((law for law in model.laws if law.sample == sample), model.laws[0])
    if sample in model.covariates or any(_is_random(reader, part) for part in data):
        raise Unreadable("The function {name} is not the model's density.", name=key(head))
    if first and first.kind == "relation" and not law.discrete:
        raise Unreadable("The function {name} is not the model's density.", name=key(head))
    one = _called(reader, head, _of_one(law, reader.read(point) if point else law.observation), values, "f")
    if point and point.is_name and not point.sub and not reader.bound and model.sizes[law.sample] != ONE:
        return either(Choice(head), one, _called(reader, head, whole, values, "L"))
    return one


def _is_random(reader: Reader, part: Syntax) -> bool:
    return any(
        reader.scope.sample(node.text) == law.sample
        for node in part.walk()
        if node.is_name
        for law in reader.model.laws
    )


def _named_density(reader: Reader, name: str, inside: Syntax) -> Expr:
    """N(x; μ, σ²)"""
    observed = reader.read(inside.parts[0])
    readings = probability.named_law(reader, name, inside.parts[1:], "·")
    densities = [law.density.replaced({law.observation: observed}) for law, _, _ in readings]
    return either(Choice(("law", name)), *densities)


def _likelihood(reader: Reader, head: Syntax, inside: Syntax | None) -> Expr | None:
    model, label = reader.model, head.sub.spelling() if head.sub else ""
    if label not in ("", "n", "N", "i", "1", "x", "X", "y", "Y", "D", *_PROFILES):
        return None
    data, values = _sorted(reader, inside)
    whole, one = model.log_likelihood, model.log_density
    if label in _PROFILES:
        whole = one = model.held(whole, slots(reader, values), model.parameters)
    if label in ("i", "1") or (len(data) == 1 and split_index(data[0])[1]):
        whole = one
    plain = head.text == "L"
    scales = {
        "log": whole,
        "plain": function("exp", whole),
        "one": function("exp", one) if plain else one,
        "mean": whole / model.size,
        "negative": -whole,
    }
    order = ["plain", "log", "one", "mean", "negative"] if plain else list(scales)
    choice = Choice(head.text, tuple(_SCALES[scale] for scale in order), usual=3)
    return either(
        choice,
        *(
            _called(reader, head, scales[scale], values, "L" if scale == "plain" or (scale == "one" and plain) else "ℓ")
            for scale in order
        ),
    )


def _score(reader: Reader, head: Syntax, inside: Syntax | None) -> Expr | None:
    values = _sorted(reader, inside)[1]
    if inside and not values:
        return None
    varied = (
        symbols.coordinates(reader, head.sub) if head.sub and _parametric(reader, head.sub) else slots(reader, values)
    )
    bodies = (reader.model.log_likelihood, reader.model.log_density)
    return either(_SCORE, *(_called(reader, head, gradient(body, varied), values, "∂") for body in bodies))


def _information(reader: Reader, head: Syntax, inside: Syntax | None) -> Expr | None:
    model, values = reader.model, _sorted(reader, inside)[1]
    if inside and not values:
        return None
    places = slots(reader, values) or symbols.layout(reader)
    label = head.sub.spelling() if head.sub else ""
    upper = _entry(reader, head.sup, places) if head.sup else None
    lower = _entry(reader, head.sub, places) if head.sub else None
    if not lower and label not in ("", "n", "N", "1", "X", "x", "Y", "X_1", "X_i", "F"):
        return None
    observed = -hessian(model.log_likelihood, places)
    if head.text == "H" or not model.laws:
        readings = [-observed if head.text == "H" else observed]
        if head.text != "H":
            model.require_laws()
    else:
        readings = [model.information(*(lower or (places, places)), whole=whole) for whole in (False, True)]
        readings = readings[1:] if label in ("n", "N") else readings[:1] if label in ("1", "X_1") else readings
        readings += [] if lower else [observed]
    if head.text == "H" and lower:
        readings = [derivative(derivative(model.log_likelihood, lower[0][0]), lower[1][0])]
    if upper:
        row, column = (symbol("·") if one[0] not in places else one[0] for one in upper)
        picks = [gradient(one, places) for one in (row, column)]
        readings = [function("transpose", picks[0]) * (reading**-ONE * picks[1]) for reading in readings]
    head = head._replace(sup=None) if upper else head
    choice = INFORMATION if len(readings) > 2 or (lower and not label.startswith("n")) else Choice(head)
    return either(choice, *(_called(reader, head, reading, values, "I") for reading in readings))


def _entry(reader: Reader, script: Syntax, places: list[Expr]) -> tuple[list[Expr], list[Expr]] | None:
    """The row and column that I_{αβ} or I_{12} names."""
    digits = script.spelling().replace(",", "")
    if len(digits) == 2 and all(digit in "123456789"[: len(places)] for digit in digits):
        return [places[int(digits[0]) - 1]], [places[int(digits[1]) - 1]]
    parts = [part for entry in script.items for part in entry.factors]
    if not _parametric(reader, script) or len(parts) > 2:
        return None
    return [reader.read(parts[0])], [reader.read(parts[-1])]


def _ratio(reader: Reader, head: Syntax, inside: Syntax | None) -> Expr | None:
    model, values = reader.model, _sorted(reader, inside)[1]
    values = values or [symbol(name) for name in sorted(reader.scope.nulls)]
    if not values:
        return None
    places, free = slots(reader, values), reader.scope.estimated
    log_likelihood = model.log_likelihood

    def drop(free: list[str]) -> Expr:
        null = substituted(model.held(log_likelihood, places, free), list(zip(places, values, strict=True)))
        return model.fitted(log_likelihood, [*dict.fromkeys([*free, *map(pivot, places)])]) - null

    gap = either(Choice("Λ"), drop(model.parameters), drop(free), drop([]))
    readings = (TWO * gap, function("exp", ZERO - gap), function("exp", gap))
    return reader.scripted(named("Λ", either(_RATIO, *readings)), head)
