"""Cuts a formula into chains such as a = b = c, before any side is parsed: a broken side then costs only itself."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from wilks.notes.finding.tokens import latex
from wilks.notes.parsing.lexemes import Lexeme
from wilks.notes.parsing.syntax import ENDS_OPERAND, Syntax, parse
from wilks.notes.steps import Unreadable

_OPERATORS = ("SIGN", "TIMES", "OVER")
_SPACES = ("SPACE", "GAP", "_CELL")
_OPENERS, _CLOSERS = ("OPEN", "_LBRACE", "MATRIX", "CASES"), ("CLOSE", "_RBRACE", "_END")
# A bracket with all that it holds, or one lexeme outside every bracket.
Unit = list[Lexeme]


@dataclass
class Side:
    lexemes: list[Lexeme] = field(default_factory=list)
    cut_short: bool = False  # something follows that may belong to it

    @property
    def text(self) -> str:
        return latex(part.tex for part in self.lexemes)

    @cached_property
    def syntax(self) -> Syntax | Unreadable:
        try:
            return parse(self.lexemes)
        except Unreadable as error:
            return error


@dataclass
class Chain:
    """One more side than relations. The first side is empty if the chain goes on from an earlier formula."""

    sides: list[Side]
    relations: list[Lexeme]
    hypothesis: bool = False


def chains(formula: list[Lexeme]) -> list[Chain]:
    found: list[Chain] = []
    before: list[Unit] = []
    for row in _rows(formula):
        for piece in _pieces(_units(row)):
            chain = _chain(piece)
            chain.hypothesis = bool(before) and before[0][0].value == "H" and not _has_relation(before)
            if found and not chain.sides[0].lexemes:
                extend(found, chain)
            else:
                if found and not chain.relations:
                    found[-1].sides[-1].cut_short = True
                found.append(chain)
            before = piece
    return found


def extend(found: list[Chain], chain: Chain) -> None:
    """Join a chain that begins with a relation to the one that it continues, which a range or a remark may follow."""
    equations = [other for other in found[-3:] if len(other.relations) and not _is_aside(other)]
    last = equations[-1] if equations and (found[-1].relations or len(found) > 1) else found[-1]
    if not found[-1].relations and len(found[-1].sides[0].lexemes) > 5:
        last = found[-1]
    if not last.sides[-1].lexemes and last.relations:  # the sign was printed on both lines
        del last.sides[-1], last.relations[-1]
    last.sides += chain.sides[1:]
    last.relations += chain.relations


def _is_aside(chain: Chain) -> bool:
    return chain.relations[0].value not in "=∝≈" or chain.sides[0].text in ("i", "j")


def _rows(formula: list[Lexeme]) -> list[list[Lexeme]]:
    """The printed rows, with those joined that break an expression in two."""
    printed: list[list[Lexeme]] = [[]]
    depth = 0
    for part in formula:
        depth += (part.kind in ("MATRIX", "CASES", "_LBRACE")) - (part.kind in ("_END", "_RBRACE"))
        if part.kind == "_ROW" and depth <= 0:
            printed.append([])
        else:
            printed[-1].append(part)
    rows: list[list[Lexeme]] = []
    for row in printed:
        solid = [part for part in row if part.kind not in _SPACES]
        if not solid:
            continue
        last = next(part for part in reversed(rows[-1]) if part.kind not in _SPACES) if rows else None
        new_equation = solid[0].value == "-" and _has_relation(_units(row)) and row[0].kind != "_CELL"
        if last and last.kind in _OPERATORS and solid[0].kind == last.kind and solid[0].value == last.value:
            rows[-1] += solid[1:]
        elif (last and solid[0].kind != "RELATION" and last.kind in (*_OPERATORS, "RELATION")) or (last and solid[0].kind in _OPERATORS and not new_equation and not _aligned_equation(row)):
            rows[-1] += row
        else:
            rows.append(row)
    return rows


def _aligned_equation(row: list[Lexeme]) -> bool:
    kinds = [unit[0].kind for unit in _units(row)]
    return "RELATION" in kinds and "_CELL" in kinds[1 : kinds.index("RELATION") + 2] and kinds[0] not in _SPACES


def _units(row: list[Lexeme]) -> list[Unit]:
    """A bracket that is never closed stands alone."""
    ends, opened = {}, []
    for at, part in enumerate(row):
        if part.kind in _OPENERS:
            opened.append(at)
        elif part.kind in _CLOSERS:
            opener = {"CLOSE": ("OPEN",), "_RBRACE": ("_LBRACE",), "_END": ("MATRIX", "CASES")}[part.kind]
            while part.kind != "CLOSE" and opened and row[opened[-1]].kind not in opener:
                opened.pop()
            if opened and row[opened[-1]].kind in opener:
                ends[opened.pop()] = at
    units, at = [], 0
    while at < len(row):
        units.append(row[at : ends.get(at, at) + 1])
        at += len(units[-1])
    return units


def _has_relation(units: list[Unit]) -> bool:
    return any(unit[0].kind == "RELATION" for unit in units)


def _pieces(units: list[Unit]) -> Iterator[list[Unit]]:
    """The statements of a row. Commas part them too, except within a list such as i = 1, …, n or a, b > 0."""
    for clause in _clauses(units):
        items: list[list[Unit]] = [[]]
        for unit in clause:
            if unit[0].kind == "SEPARATOR" and unit[0].value in ",;":
                items.append([])
            items[-1].append(unit)
        pieces: list[list[Unit]] = []
        for item in items:
            body = item[1:] if pieces else item
            listed = pieces and body and not _has_relation(body) and _continues_list(pieces[-1], body)
            if pieces and body and (listed or (not _has_relation(pieces[-1]) and _is_symbol_list(pieces[-1]))):
                pieces[-1] += item
            else:
                pieces.append(body)
        yield from filter(None, pieces)


def _continues_list(piece: list[Unit], item: list[Unit]) -> bool:
    return bool(piece) and (item[0][0].kind in ("NUMBER", "DOTS") or piece[-1][0].kind == "DOTS")


def _is_symbol_list(piece: list[Unit]) -> bool:
    return bool(piece) and all(unit[0].kind in ("NAME", "DOTS", "SEPARATOR", "_SUB", "_LBRACE") for unit in piece)


def _clauses(units: list[Unit]) -> Iterator[list[Unit]]:
    """Cut at words, arrows, full stops and wide spaces."""
    clause: list[Unit] = []
    kinds = [unit[0].kind for unit in units]
    for at, unit in enumerate(units):
        kind = kinds[at]
        if kind not in (*_SPACES, "TEXT", "BREAK", "STOP") and unit[0].value != "→":
            clause.append(unit)
            continue
        rest = [other for other in units[at + 1 : at + 200] if other[0].kind not in _SPACES]
        after_operand = bool(clause) and (clause[-1][-1].kind in ENDS_OPERAND or clause[-1][-1].kind == "BAR")
        before_operand = bool(rest) and rest[0][0].kind not in ("RELATION", "SEPARATOR", *_OPERATORS)
        if kind == "TEXT":
            after_sign = bool(clause) and clause[-1][-1].kind in (*_OPERATORS, "RELATION", "_SUB", "_SUP")
            applied = bool(rest) and rest[0][0].kind in ("RELATION", "OPEN", "_SUB", "_SUP") and not after_operand
            if after_sign or applied:
                clause.append([unit[0]._replace(kind="NAME")])
                continue
            cut = not rest or rest[0][0].kind != "RELATION"
        elif kind == "RELATION":  # an arrow between equations means "so"
            cut = not clause or (_has_relation(clause) and _has_relation(rest)) or _next_relation(rest) == "="
            if not cut:
                clause.append(unit)
        elif kind in _SPACES:
            wide = kind != "SPACE" or kinds[at - 1] in _SPACES
            starts = _next_relation(rest) not in ("", "=", "∝", "≈") or _is_index_range(rest)
            negative = kind == "GAP" and bool(rest) and rest[0][0].value == "-" and starts
            cut = after_operand and _has_relation(clause) and (negative or (before_operand and (wide or starts)))
        else:
            cut = kind == "BREAK" or not rest or rest[0][0].kind != "RELATION"
        if cut:
            yield clause
            clause = []
    yield clause


def _next_relation(units: list[Unit]) -> str:
    """The relation that follows within a few symbols, if one does."""
    for unit in units[:8]:
        if unit[0].kind in ("RELATION", "SEPARATOR", "TEXT", "BREAK"):
            return unit[0].value if unit[0].kind == "RELATION" else ""
    return ""


def _is_index_range(units: list[Unit]) -> bool:
    return [unit[0].kind for unit in units[:4]] == ["NAME", "RELATION", "NUMBER", "SEPARATOR"]


def _chain(piece: list[Unit]) -> Chain:
    if len(piece) == 1 and piece[0][0].kind == "OPEN" and _has_relation(inside := _units(piece[0][1:-1])):
        piece = [unit for unit in inside if unit[0].kind not in (*_SPACES, "TEXT", "BREAK")]  # as in (i ≤ m)
    chain = Chain([Side()], [])
    for unit in piece:
        if unit[0].kind == "RELATION":
            chain.relations.append(unit[0])
            chain.sides.append(Side())
        else:
            chain.sides[-1].lexemes += unit
    return chain
