"""Markdown as the LaTeX that has the same mathematics and headings on the same lines."""

import json
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from wilks.notes.finding.formulas import HEADINGS
from wilks.notes.finding.laws import with_whole_laws
from wilks.notes.finding.tokens import END_GIVEN, GIVEN, Token, tokens
from wilks.notes.steps import Unreadable

# Indented lines are formulas far more often than code.
_BLOCKS = MarkdownIt("commonmark").use(front_matter_plugin).disable(["code", "inline", "html_block", "reference"])
_COMMENT = re.compile(r"<!--(?:\s*wilks\s*:(?P<given>.*?)|.*?)(?:-->|\Z)", re.DOTALL)
# GitHub puts backticks inside the dollars, and blogdown outside.
_CODE = re.compile(r"\$`(?P<github>[^`\n]+)`\$|`(?P<blogdown>\$[^`]+\$)`|`[^`\n]+`")
_TIGHT_HEADING = re.compile(r"^(#{2,6})(?=[^\s#])", re.MULTILINE)
# The fenced blocks that hold text: raw LaTeX, bookdown's theorems and MyST's boxes.
_TEXT_FENCE = re.compile(
    r"""\{(?: =latex | =tex | example | exercise | solution | theorem | lemma | corollary | proposition | definition
    | proof | remark | prf | admonition | dropdown | toggle | note | tip | hint | important | warning | margin )\b""",
    re.VERBOSE,
)
_JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
# What authors escape to get a formula past Markdown and HTML.
_ESCAPES = {r"\_": "_", r"\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&", "<br>": " ", "<br/>": " "}
_DOUBLED = re.compile(
    r"""\\\\\( (?:(?!\\\\\().)*? \\\\\) | \\\\\[ (?:(?!\\\\\[).)*? \\\\\] | ^[ ]*\\\\[\[\]][ ]*$
    | (?<=\\left)\\\\\{ | (?<=\\right)\\\\\}""",
    re.MULTILINE | re.VERBOSE,
)
_BOOKDOWN_LABEL = re.compile(r"\(\\#eq:[^()\n]*\)")


def markdown(text: str, file: str) -> list[Token]:
    text = _TIGHT_HEADING.sub(r"\1 ", re.sub(r"\\part\b", r"\\partial", text))  # Typora's short form
    lines = text.split("\n")
    blocks = _BLOCKS.parse(text)
    for at, block in enumerate(blocks):
        first, last = block.map or (0, 0)
        if block.type == "fence" and block.info.strip() in ("math", "{math}"):
            lines[first] = lines[last - 1] = "$$"
        elif block.type == "front_matter":  # it may define macros
            lines[first:last] = [line if r"\newcommand" in line else "" for line in lines[first:last]]
        elif block.type == "fence" and _TEXT_FENCE.match(block.info.strip()):
            lines[first], lines[last - 1] = "", lines[last - 1].replace(block.markup, "")
        elif block.type == "fence":
            lines[first:last] = [""] * (last - first)
        elif block.type == "heading_open" and _is_heading(block.markup, lines[first:last]):
            lines[first:last] = [""] * (last - first)
            lines[first] = f"{HEADINGS[int(block.tag[1]) - 1]}{{{blocks[at + 1].content}}}"
        elif block.type == "blockquote_open":
            lines[first:last] = [re.sub(r"^\s*>", "", line) for line in lines[first:last]]
    text = _CODE.sub(_code, _BOOKDOWN_LABEL.sub("", "\n".join(lines)))
    text = _DOUBLED.sub(lambda formula: formula[0].replace("\\\\", "\\"), _COMMENT.sub(_comment, text))
    for escaped, plain in _ESCAPES.items():
        text = text.replace(escaped, plain)
    return tokens(with_whole_laws(text), file, comments=False)


def _is_heading(markup: str, lines: list[str]) -> bool:
    """A lone = or - inside a formula underlines nothing."""
    return markup.startswith("#") or (len(lines) == 2 and len(lines[1].strip()) > 2 and not set("$\\") & set(lines[0]))


def _code(code: re.Match[str]) -> str:
    """Code leaves knitr's mark for it, since it may compute a part of a formula."""
    return f"${code['github']}$" if code["github"] else code["blogdown"] or r"\Sexpr "


def _comment(comment: re.Match[str]) -> str:
    if comment["given"] is None:
        return "\n" * comment[0].count("\n")
    before = comment.string[comment.start() : comment.start("given")]
    return "\n" * before.count("\n") + GIVEN + comment["given"].replace("$", "") + END_GIVEN


def notebook(text: str, file: str) -> list[Token]:
    """The Markdown cells, at the lines that they have in the file."""
    try:
        cells = [cell["source"] for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"]
        sources = [[cell] if isinstance(cell, str) else [piece + "" for piece in cell] for cell in cells]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Unreadable("It is not a notebook in Jupyter's format 4.") from None
    strings, found = _strings(text), []
    for pieces in sources:
        places = [1]
        for piece in pieces:
            line = next((line for line, string in strings if string == piece), places[-1])
            places[-1:] = [line] * (piece.count("\n") + 1)
        cell = markdown("".join(pieces) + "\n\n", file)
        found += [token._replace(line=places[min(token.line, len(places)) - 1]) for token in cell]
    return found


def _strings(text: str) -> Iterator[tuple[int, str]]:
    for line, content in enumerate(text.split("\n"), 1):
        yield from ((line, json.loads(string)) for string in _JSON_STRING.findall(content))
