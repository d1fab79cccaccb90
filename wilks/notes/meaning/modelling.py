"""Builds a section's model from its laws, its density or its likelihood. Each gives the readings that are possible."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product

from wilks.notes.meaning import survey
from wilks.notes.meaning.definitions import scope_of
from wilks.notes.meaning.likelihood import DENSITIES, LIKELIHOODS
from wilks.notes.meaning.model import INDEX, Distribution, Model
from wilks.notes.meaning.multinomial import is_multinomial, multinomial
from wilks.notes.meaning.probability import distributions
from wilks.notes.meaning.reader import Reader
from wilks.notes.meaning.refusals import not_known, symbolic_size
from wilks.notes.meaning.scope import Definition, Scope, key, split_index
from wilks.notes.meaning.survey import Statement, head_of, variate
from wilks.notes.meaning.tree import INFINITY, ONE, TWO, ZERO, Expr, function, resolved, symbol, total
from wilks.notes.parsing.notation import NOISE
from wilks.notes.parsing.syntax import Syntax, term

Statements = Sequence[Statement]
_SUPPORTS = [(ZERO, INFINITY, False), (ZERO, ONE, False), (-INFINITY, INFINITY, False), (ZERO, ONE, True)]
_SUPPORTS += [(ZERO, INFINITY, True), (ONE, INFINITY, True), (ONE, INFINITY, False), (-ONE, ONE, False)]
_N = Syntax("name", "n")
_VARIANCE = Syntax("name", "σ", sup=Syntax("number", "2"))
_NORMAL_NOISE = term(
    (Syntax("name", "N"), Syntax("bracket", "(", (Syntax("list", ",", (Syntax("number", "0"), _VARIANCE)),)))
)


def sample_name(printed: Syntax) -> str:
    stem, index = split_index(printed)
    return (stem if index else printed.text).lower()


def _of_data(statements: Statements, samples: Collection[str]) -> dict[str, list[Definition]]:
    """The definitions that a model may use: those in indexed symbols, such as μᵢ = α + βxᵢ or k = Σxᵢ."""
    return {
        name: found
        for name, found in scope_of(Model(), statements).definitions.items()
        if found[0].head.is_name
        and found[0].head.text not in (*LIKELIHOODS, *NOISE)
        and (name.endswith("•") or (name.isascii() and found[0].bodies[0].factors[0].text == "∑"))
        and not found[0].arguments
        and sample_name(found[0].head) not in samples
    }


def _names(parts: Sequence[Syntax], definitions: dict[str, list[Definition]]) -> list[Syntax]:
    """The symbols of the parts, with those of its definition in place of one that has any."""
    printed = [node for part in parts for node in part.walk() if node.is_name]
    bodies = [definitions[key(node)][0].bodies[0] for node in printed if key(node) in definitions]
    inner = [node for body in bodies for node in body.walk() if node.is_name]
    return [node for node in (*printed, *inner) if key(node) not in definitions]


def _reader(samples: dict[str, Syntax | None], statements: Statements, inside: Sequence[Syntax]) -> Reader:
    """Knows the samples, the covariates among `inside`, and the definitions that a model may use."""
    indexed, definitions = survey.indexed(statements), _of_data(statements, samples)
    names = _names(inside, definitions)
    if any(
        node.kind == "bold" or node.text in ("Σ", "I", "⊤") or (node.sup and node.sup.text == "T") for node in names
    ):
        raise symbolic_size()
    averaged = any(node.text in ("bar", "∑", "∏") and node.sub is None for node in survey.nodes(statements))
    sizes = {}
    for name, printed in samples.items():
        size = survey.size_of(name, printed, statements)
        single = size is None and name not in indexed and not (printed and printed.sub) and not averaged
        # The Xᵢ beside X ~ Bin(n, p) are its trials, not a sample from it.
        is_total = printed and not printed.sub and (size or _N) == _N and _N in names
        sizes[name] = ONE if single or is_total else symbol(key(size or _N))
    first = next(iter(sizes.values()), symbol("n"))
    bare = {node for node in names if not node.sub and node.text.isascii() and node.text.lower() in {*indexed, "x"}}
    covariates = [sample_name(node) for node in names if split_index(node)[1] or node in bare]
    model = Model(sizes=sizes | {name: first for name in covariates if name not in (*sizes, *NOISE)})
    return Reader(Scope(model, definitions, indexed, scope_of(model, statements).aliases))


def _finished(model: Model, trees: Sequence[Expr], kinds: dict[str, str], statements: Statements) -> Model:
    sizes = {name for size in model.sizes.values() for name in size.symbols}
    symbols = [node for tree in trees for node in tree.walk() if node.op == "symbol" and node.name in tree.symbols]
    names = [name for name in dict.fromkeys(node.name for node in symbols) if name not in ("i", "const")]
    if any(len(name) > 1 and name[1] != "_" for name in names) or len(names) > 6:
        raise not_known(max(names, key=len))
    clash = {name for name in sizes if kinds.get(name) == "n" or (name in names and not model.stated)}
    model.sizes = {name: symbol("#") if size.name in clash else size for name, size in model.sizes.items()}
    model.kinds = {
        name: kinds.get(name) or _stated_kind(name, statements) for name in names if name not in sizes - clash
    }
    complements = {node.args[1] for tree in trees for node in tree.walk() if node.op == "add" and node.args[0] == ONE}
    if model.stated:  # a likelihood with a factor 1 − θ is in a probability
        model.kinds |= {name: "u" for name in model.parameters if -symbol(name) in complements}
    squares = {node.args[0] for tree in trees for node in tree.walk() if node.op == "power" and node.args[1] == TWO}
    model.coordinates = [
        symbol(name) ** TWO if symbol(name) in squares and name[0] in "στ" else symbol(name)
        for name in model.parameters
    ]
    return model


def _stated_kind(name: str, statements: Statements) -> str:
    if name in ("n", "m", "N"):
        return "n"
    for low, high, _ in survey.bounds(name, statements):
        if low and low.text == "0":
            return "u" if high and high.text == "1" else "+"
    return "+" if name[0] in "στ" else "r"


def from_laws(openers: Statements, statements: Statements) -> list[Model]:
    laws = {
        sample_name(printed): (printed, one.sides[-1])
        for one in openers
        if one.signs[0] == "∼" and (printed := variate(one))
    }
    for sample, (_, printed_law) in laws.items():
        if printed_law and is_multinomial(printed_law):
            return [multinomial(sample, printed_law)]
    equation = next((one for one in openers if one.signs[0] == "="), None)
    centre = noise = None
    if equation and (printed := variate(equation)) and (right := equation.sides[1]):
        centre, noise = right._replace(parts=right.parts[:-1]), right.parts[-1].parts[0]
        laws = {sample_name(printed): (printed, laws.get(noise.text, (None, _NORMAL_NOISE))[1])}
    if not all(law for _, law in laws.values()) or any(printed.kind == "bold" for printed, _ in laws.values()):
        raise symbolic_size()
    inside = [part for _, law in laws.values() if law for part in law.factors[1:]] + ([centre] if centre else [])
    reader = _reader({name: printed for name, (printed, _) in laws.items()}, statements, inside)
    shift = resolved(reader.read(centre), {}) if centre else None
    readings = [distributions(reader, law, name) for name, (_, law) in laws.items() if law]
    alike = len({len(found) for found in readings}) == 1
    models = []
    for chosen in zip(*readings, strict=True) if alike else product(*readings):
        model, trees = Model(sizes=dict(reader.model.sizes)), [shift] if shift else []
        kinds: dict[str, str] = {}
        for law, row, printed_values in chosen:
            values = [resolved(value, {}) for value in printed_values]
            density, low, high = (resolved(tree, {}) for tree in (law.density, law.low, law.high))
            if shift and noise:
                density = density.replaced({law.observation: law.observation - shift})
                model.errors = dict.fromkeys(("", noise.text), law.observation - shift)
            elif values[0].samples and row.arguments == "r+":
                model.errors = {"": law.observation - values[0]}
            model.laws.append(Distribution(law.sample, density, low, high, law.discrete))
            model.reading = row.reading if len(readings[0]) > 1 else ""
            for value, kind in zip(values, row.arguments, strict=True):
                if kind != "r" and len(value.symbols - {"i"}) == 1 and "add" not in value.ops:
                    kinds |= dict.fromkeys(value.symbols, kind)
            trees += values
        models.append(_finished(model, trees, kinds, statements))
    return models


def subject(statement: Statement) -> str | None:
    """Whether it opens with a density or a likelihood, by its letter."""
    first = statement.sides[0]
    if first and first.factors[0].text == "log" and first.factors[1:]:
        inner = term(first.factors[1:])
        found = head_of(inner.parts[0] if inner.kind == "bracket" else inner)
        return "ℓ" if found and found[0].text in LIKELIHOODS else None
    found = head_of(first)
    if not found or found[0].marks or found[0].sup or statement.signs[:1] not in ("=", "∝"):
        return None
    profile = found[0].text in LIKELIHOODS and found[0].sub and found[0].sub.text not in ("n", "N")
    hatted = any(node.kind == "accent" for node in first.walk()) if first else False
    wanted = (found[0].text in LIKELIHOODS or (found[0].text in DENSITIES and found[1])) and not profile and not hatted
    posterior = found[0].text in DENSITIES and found[1] and not found[1].items[0].text.isascii()
    return found[0].text if wanted and not posterior else None


def from_formula(statement: Statement, side: Syntax, statements: Statements) -> Iterator[tuple[Model, bool]]:
    """The models that a printed density or likelihood may be, each with whether its support is stated."""
    letter, found = subject(statement), head_of(statement.sides[0])
    first = found[1].items[0] if found and found[1] and letter in DENSITIES else None
    first = first.parts[0] if first and first.kind == "relation" else first
    names = _names([side], _of_data(statements, ()))
    data = [node for node in names if split_index(node)[1] and node.text.isascii()]
    data += [node for node in names if node.text in "xXyY" and not node.sub]
    whole = letter in LIKELIHOODS or any(node.text in ("∑", "∏") for node in names)
    printed = data[0] if whole and data else first if first and first.is_name and first.text.isascii() else None
    if printed is None and not whole:
        return
    samples: dict[str, Syntax | None] = {sample_name(printed): printed if whole else None} if printed else {}
    reader = _reader(samples, statements, [side])
    tree = resolved(reader.read(side), {})
    logged = letter in ("ℓ", "l", "LL") or (letter == "L" and any(node.text == "log" for node in names))
    factor = None if whole else tree

    if tree.op in ("product", "sum") and (tree.op == "sum") == logged:
        factor = function("exp", tree.args[0]) if logged else tree.args[0]
        factor = factor.replaced({symbol(tree.name): INDEX})
    if factor and samples and factor.samples & {*samples}:
        yield from _densities(reader, factor, next(iter(samples)), statement, statements)
    if whole and not {"compare", "cases"} & tree.ops:
        model = Model(sizes=dict(reader.model.sizes), stated=tree if logged else function("log", tree))
        listed = {key(node) for node in statement.sides[0].walk() if node.is_name} if statement.sides[0] else set()
        counts = {name: "n" for name in tree.symbols if name.isascii() and name not in listed and name not in "pq"}
        if _finished(
            model, [tree], {name: kind for name, kind in counts.items() if symbol(name) != model.size}, statements
        ).parameters:
            yield model, False


def from_squares(statements: Statements) -> Model | None:
    """A sum of squares such as Σ(yᵢ − α − βxᵢ)², whose minimum gives the estimates."""
    for row in (side.factors for statement in statements for side in statement.sides if side):
        square = row[-1]
        if len(row) != 2 or row[0].text != "∑" or square.kind != "bracket" or square.sup != _VARIANCE.sup:
            continue
        terms = square.parts[0].parts if square.parts[0].kind == "sum" else ()
        if terms and split_index(response := terms[0].parts[0])[1] and all(n.kind != "accent" for n in square.walk()):
            reader = _reader({sample_name(response): response}, statements, [square])
            error = resolved(reader.read(square.parts[0]), {})
            model = Model(sizes=reader.model.sizes, stated=-total(error**TWO, reader.model.size), errors={"": error})
            if len(error.samples) > 1 and _finished(model, [error], {}, statements).parameters:
                return model
    return None


def _densities(
    reader: Reader, density: Expr, sample: str, statement: Statement, statements: Statements
) -> Iterator[tuple[Model, bool]]:
    near = [other for other in statements if -2 <= other.place - statement.place <= 4]
    stated = []
    for name in (sample, *reader.scope.aliases):
        for *printed, discrete in survey.bounds(name, near):
            ends = [resolved(reader.read(end), {}) if isinstance(end, Syntax) else None for end in printed]
            if not any(end and end.samples for end in ends):
                stated.append((ends[0] or -INFINITY, ends[1] or INFINITY, discrete))
    counts = [(ZERO, symbol(name), True) for name in sorted(density.symbols & {"n", "m", "N"})]
    for low, high, discrete in dict.fromkeys([*stated, *counts, *_SUPPORTS]):
        law = Distribution(sample, density, low, high, discrete)
        model = _finished(Model([law], dict(reader.model.sizes)), [density, low, high], {}, statements)
        yield model, stated[:1] == [(low, high, discrete)]


def with_density(model: Model, density: Expr) -> Model:
    return replace(model, laws=[replace(model.laws[0], density=density)])
