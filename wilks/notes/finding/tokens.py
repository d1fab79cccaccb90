"""TeX's tokens, each with its place."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wilks.notes.steps import Remark

PARAGRAPH = "\n\n"
GIVEN, END_GIVEN = r"\begin{wilks}", r"\end{wilks}"

_TOKEN = r"\\(?:begin|end) *\{[\w*]*\}|\\[a-zA-Z]+(?:<[\d+,.-]+>)?|\\.|\s+|[가-힣]+|."
_WITH_COMMENTS = re.compile(r"%.*(?:\n[ \t]*(?=\S))?|\\verb\*?([^\sa-z]).*?\1|" + _TOKEN)
_WITHOUT_COMMENTS = re.compile(_TOKEN)
_UNPRINTED = re.compile(r" +(?=\{)|\*(?=\})|<.*>")  # the last is the overlay of a slide
_GIVEN = re.compile(r"%+\s*wilks\s*:(.*)")


class Token(NamedTuple):
    text: str
    line: int
    file: str
    fault: Remark | None = None  # it stands for something that could not be read


def tokens(text: str, file: str = "", line: int = 1, *, comments: bool = True) -> list[Token]:
    """Comments are dropped, except that one addressed to Wilks becomes an environment."""
    found = []
    for match in (_WITH_COMMENTS if comments else _WITHOUT_COMMENTS).finditer(text):
        piece = match[0]
        if comments and (given := _GIVEN.match(piece)):
            found += tokens(GIVEN + given[1].replace("$", "") + END_GIVEN, file, line, comments=False)
        elif piece.isspace():
            found.append(Token(PARAGRAPH if piece.count("\n") > 1 else " ", line, file))
        elif not (comments and piece.startswith(("%", r"\verb"))):
            found.append(Token(piece if len(piece) < 3 else _UNPRINTED.sub("", piece), line, file))
        line += piece.count("\n")
    return found


def closing_braces(found: Sequence[Token]) -> dict[int, int]:
    """Where each brace closes, if it does."""
    pairs, opened = {}, []
    for at, token in enumerate(found):
        if token.text == "{":
            opened.append(at)
        elif token.text == "}" and opened:
            pairs[opened.pop()] = at
    return pairs


def latex(pieces: Iterable[str]) -> str:
    """The pieces joined, with a space where a command would run into a letter."""
    text: list[str] = []
    for piece in filter(None, pieces):
        if text and piece[0].isalpha() and re.search(r"\\[a-zA-Z]+$", text[-1]):
            text.append(" ")
        text.append(piece)
    return " ".join("".join(text).split())
