"""What can be told from the shape of a section's statements, before any is understood."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wilks.notes.finding.tokens import Token
from wilks.notes.meaning.likelihood import DENSITIES, LIKELIHOODS
from wilks.notes.meaning.model import Model
from wilks.notes.meaning.scope import Definition, Scope, arguments, is_call, key, rows, split_index, unwrapped
from wilks.notes.parsing.chains import Chain
from wilks.notes.parsing.notation import FUNCTIONS, INDICES, MLE_LABELS, NOISE, OPERATORS
from wilks.notes.parsing.syntax import Syntax

_RESERVED = {*FUNCTIONS.values(), *OPERATORS.values(), *LIKELIHOODS, *"∑∏∫∂∇πΓ∞"} - {"N"}


@dataclass(eq=False)
class Statement:
    chain: Chain
    place: int
    formula: int
    section: str
    given: bool = False

    @property
    def sides(self) -> list[Syntax | None]:
        return [side.syntax if isinstance(side.syntax, Syntax) else None for side in self.chain.sides]

    @property
    def signs(self) -> str:
        return "".join(relation.value for relation in self.chain.relations)

    def start(self, k: int) -> Token:
        """Where the right side of step k begins."""
        return [*self.chain.sides[k + 1].lexemes, self.chain.relations[k]][0].token


def nodes(statements: Sequence[Statement]) -> Iterator[Syntax]:
    return (node for statement in statements for side in statement.sides if side for node in side.walk())


def indexed(statements: Sequence[Statement]) -> set[str]:
    found = {split_index(node)[0] for node in nodes(statements) if node.is_name and split_index(node)[1]}
    found |= {node.text for node in nodes(statements) if node.is_name and node.sup and node.sup.spelling() == "(i)"}
    return {name.lower() if name.isascii() else name for name in found - _RESERVED}


def variate(statement: Statement) -> Syntax | None:
    """The X of X₁, …, Xₙ ~ law or of X | θ ~ law, or the y of y = … + ε."""
    left, right = [*statement.sides, None][:2]
    if left is None or right is None:
        return None
    if statement.signs[0] == "∼":
        left = left.parts[0] if left.kind == "bracket" else left
        before = left.items[: left.text.index("|") + 1] if left.kind == "list" and "|" in left.text else left.items
        last = before[-1].factors[-1]
        plain = last.is_name and not last.sup and len(last.text) == 1 and (last.text.isascii() or last.text == "ε")
        return last if plain and all(part.text in (last.text, "") or part.kind == "dots" for part in before) else None
    noise = right.parts[-1].parts if right.kind == "sum" and right.parts[-1].text == "+" else ()
    is_noise = (
        len(noise) == 1 and noise[0].text in NOISE and not noise[0].sup and (noise[0].sub or noise[0].text != "e")
    )
    fitted = any(node.kind == "accent" for node in right.walk())
    return (
        left
        if is_noise and statement.signs[0] == "=" and left.is_name and left.text in "yYxXzZ" and not fitted
        else None
    )


def size_of(sample: str, printed: Syntax | None, statements: Sequence[Statement]) -> Syntax | None:
    """The n of X₁, …, Xₙ, of a sum over the sample, or of a range of its index."""
    stem, index = split_index(printed) if printed else (sample, None)
    if printed and printed.sub and not index and stem != sample and printed.sub.kind != "number":
        return printed.sub
    limits: Counter[Syntax] = Counter()
    for row in (row for statement in statements for side in statement.sides if side for row in rows(side)):
        for k, head in enumerate(row):
            names = (split_index(node) for part in row[k + 1 :] for node in part.walk() if node.is_name)
            if head.text in ("∑", "∏") and head.sup and head.sup.is_name and head.sup.text != "∞":
                limits[head.sup] += any(name.lower() == sample and running for name, running in names)
    if +limits:
        return limits.most_common(1)[0][0]
    for statement in statements:
        first, last = statement.sides[0], statement.sides[-1]
        if index and first == index and last and statement.signs in ("=", "≤") and last.items[-1].is_name:
            return last.items[-1]
    return None


def bounds(name: str, statements: Sequence[Statement]) -> Iterator[tuple[Syntax | None, Syntax | None, bool]]:
    """The ranges that are stated for a symbol: low, high, and whether it takes whole numbers."""
    relations = [(statement.sides, statement.signs) for statement in statements]
    relations += [(list(node.parts), node.text) for node in nodes(statements) if node.kind == "relation"]
    for sides, signs in relations:
        found = [k for k, side in enumerate(sides) if side and name in (_plain(part) for part in side.items)]
        if not found or not all(sides) or not signs:
            continue
        k, last = found[0], sides[-1]
        if set(signs) <= set("<≤") or set(signs) <= set(">≥"):
            before, after = sides[k - 1] if k else None, sides[k + 1] if sides[k + 1 :] else None
            yield (before, after, False) if signs[0] in "<≤" else (after, before, False)
        elif last and k == 0 and signs in ("=", "∈"):
            listed = last.parts[0] if last.kind == "bracket" else last
            if listed.kind == "list":
                end = None if listed.parts[-1].kind == "dots" else listed.parts[-1]
                yield listed.parts[0], end, last.kind != "bracket" or last.text == r"\{"


def _plain(syntax: Syntax) -> str:
    name = split_index(syntax)[0] if syntax.is_name else ""
    return name.lower() if name.isascii() else name


def head_of(side: Syntax | None) -> tuple[Syntax, Syntax | None] | None:
    """A lone symbol, with its arguments if it has any."""
    if side is None or len(side.factors) > 2:
        return None
    head, *rest = side.factors
    head = unwrapped(head)
    symbolic = head.is_name or (head.kind == "accent" and head.parts[0].is_name)
    if not symbolic or (rest and not (is_call(rest[0]) and rest[0] == rest[0].base)):
        return None
    return head, arguments(rest[0]) if rest else None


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
        varied |= {key(after) for before, after in zip(row, row[1:], strict=False) if before.text in ("d", "∂")}
    for found in (head_of(side) for statement in statements for side in statement.sides):
        if found and found[0].text in LIKELIHOODS and (inside := found[1]):
            listed = inside.items[: len(inside.text) - len(inside.text.lstrip(",")) + 1]
            varied |= {key(part) for part in listed}
    scope.estimated = [name for name in model.parameters if name in varied] or model.parameters
    names = {key(node) for node in nodes(statements) if node.is_name and node.sub}
    scope.nulls = {name for name in names if scope.null_of(name)}
    return scope


def _note_calls(scope: Scope, statement: Statement) -> None:
    for row in (row for side in statement.sides if side for row in rows(side)):
        for head, bracket in zip(row, row[1:], strict=False):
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
    sides = statement.sides[: len(statement.signs) - len(statement.signs.lstrip("=")) + 1]
    for k in (0, len(sides) - 1):
        found, bodies = head_of(sides[k]), tuple(side for side in (sides[1:] if k == 0 else sides[-2::-1]) if side)
        if (
            found
            and bodies
            and _is_new(scope, *found, given=statement.given)
            and not (k and key(found[0]) in scope.definitions)
        ):
            if k and (found[1] or scope.is_known(key(found[0])) or found[0].kind == "accent" or head_of(bodies[0])):
                continue
            if not any(
                body.kind == "list" or any(node.kind == "dots" for node in body.walk() if body.kind == "bracket")
                for body in bodies
            ):
                definition = Definition(statement.place, *found, bodies, statement.given)
                scope.definitions.setdefault(key(found[0]), []).append(definition)


def _is_new(scope: Scope, head: Syntax, inside: Syntax | None, given: bool) -> bool:
    """Whether `head = …` introduces a symbol, rather than saying something of one that has a meaning."""
    model, stem = scope.model, split_index(head)[0]
    if head.marks or (head.sup and head.sup.text not in ("2", "*")) or head.text in INDICES[:2] or key(head) == "n":
        return False
    if key(head) in model.kinds or (scope.is_known(key(head)) and key(head) not in scope.definitions):
        return False
    if head.kind == "accent":
        inner = head.parts[0]
        if head.text == "hat":
            label = head.sub.spelling().lower() if head.sub else "n"
            names = {*model.kinds, *scope.definitions}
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
        return head.text not in _RESERVED - set(LIKELIHOODS) or given
    of_parameter = head.sub is not None and head.sub.text in model.kinds
    standard = (
        head.text in "IJΛ" or (head.text in DENSITIES and inside) or (head.text in "sU" and (inside or of_parameter))
    )
    return not (head.text in _RESERVED or standard or (head.text in ("V", "H") and inside))
