"""A formula as it looks from outside its brackets."""

from wilks.notes.parsing.lexemes import Lexeme

SPACES = ("SPACE", "GAP", "_CELL")
OPERATORS = ("SIGN", "TIMES", "OVER")
_OPENERS = {"CLOSE": ("OPEN",), "_RBRACE": ("_LBRACE",), "_END": ("MATRIX", "CASES")}
# A bracket with all that it holds, or one lexeme outside every bracket.
Unit = list[Lexeme]


def units(row: list[Lexeme]) -> list[Unit]:
    """A bracket that is never closed stands alone."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for at, part in enumerate(row):
        if part.kind in ("OPEN", "_LBRACE", "MATRIX", "CASES"):
            opened.append(at)
        elif part.kind in _OPENERS:
            while part.kind != "CLOSE" and opened and row[opened[-1]].kind not in _OPENERS[part.kind]:
                opened.pop()
            if opened and row[opened[-1]].kind in _OPENERS[part.kind]:
                ends[opened.pop()] = at
    found, at = [], 0
    while at < len(row):
        found.append(row[at : ends.get(at, at) + 1])
        at += len(found[-1])
    return found


def relations(found: list[Unit]) -> list[str]:
    return [unit[0].value for unit in found if unit[0].kind == "RELATION"]
