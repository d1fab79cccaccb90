"""Splits cells into top-level statements that can be run, or skipped, one at a time."""

import ast
import re
import textwrap
import warnings
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass

from wilks.grader.intake import magics
from wilks.grader.intake.sources import Cell
from wilks.grader.messages import Unreadable

MAX_BROKEN = 100
MAX_RUN_ON = 200
BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
MAIN_GUARD = re.compile("__name__ == '__main__'|'__main__' == __name__")
# What a web page or a word processor puts in pasted code: wide and non-breaking spaces, and invisible marks.
PASTED = str.maketrans("\xa0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\u200c\u200d\u2060\ufeff")
UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")

# Python would print these, with the student's line, on the teacher's terminal.
warnings.filterwarnings("ignore", module="<submission>")


@dataclass(frozen=True, eq=False)
class Statement:
    label: str
    line: int
    code: str
    tree: ast.AST | None = None  # None if it cannot run: a notebook command, or else see `error`
    error: str = ""
    guarded: bool = False  # under `if __name__ == "__main__":`

    @property
    def place(self) -> str:
        return f"{self.label}:{self.line}"

    @property
    def is_command(self) -> bool:
        return not self.tree and not self.error

    @property
    def defines(self) -> list[str]:
        """The names that it gives to a function, or to a text, which may be a formula."""
        match self.tree:
            case ast.FunctionDef(name=name) | ast.Assign([ast.Name(name)], ast.Lambda() | ast.Constant(str())):
                return [name]
            case None if self.error:
                return re.findall(r"(?m)^[ \t]*def\s+(\w+)", self.code)
        return []

    @property
    def is_stub(self) -> bool:
        """Whether it is a starter's place for an answer, never filled in. An answer may stand above the `raise`."""
        match self.tree:
            case ast.Assign(value=ast.Constant(str(text))):
                return not text.strip()
            case ast.FunctionDef(body=body):
                given_up = isinstance(body[-1], ast.Raise) and "NotImplementedError" in ast.unparse(body[-1])
                if given_up:
                    return not any(isinstance(node, ast.Return) for node in ast.walk(self.tree))
                return all(map(_is_placeholder, body))
        return False


def _is_placeholder(node: ast.stmt) -> bool:
    """`pass`, a docstring, `...`, or the return of nothing."""
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
            return True
        case ast.Return(ast.Constant(value)):
            return value in (None, ...)
    return False


def _parse(code: str) -> ast.Module | SyntaxError:
    try:
        return ast.parse(code, "<submission>")
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(type(error).__name__)


def _top_level(module: ast.Module) -> Iterator[tuple[ast.stmt, bool]]:
    """Each statement, and whether it stands under the main guard."""
    for node in module.body:
        match node:
            case ast.If(ast.Compare(_, [ast.Eq()]) as test) if MAIN_GUARD.fullmatch(ast.unparse(test)):
                yield from ((inner, True) for inner in node.body)
            case _:
                yield node, False


def _split(label: str, offset: int, code: str, module: ast.Module) -> Iterator[Statement]:
    lines = code.encode().splitlines(keepends=True)  # the tree's columns count bytes
    for node, guarded in _top_level(module):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if isinstance(node, ast.Import | ast.ImportFrom):  # one missing name must not cost the others
            for alias in node.names:
                single = copy(node)
                single.names = [alias]
                yield Statement(label, offset + first, ast.unparse(single), single)
        elif guarded:  # dedenting its text would alter any long string in it
            yield Statement(label, offset + first, ast.unparse(node), node, guarded=True)
        elif cell := magics.exported(node):
            yield from _in_cell(Cell(label, "\n" * (offset + first - 1) + cell))
        else:
            *whole, last = lines[first - 1 : node.end_lineno]
            text = b"".join([*whole, last[: node.end_col_offset]])[node.col_offset :]
            yield Statement(label, offset + first, text.decode(), node)


def _block(label: str, offset: int, lines: Sequence[str]) -> list[Statement] | SyntaxError:
    code = textwrap.dedent("".join(lines))
    commands: list[tuple[int, str]] = []
    if isinstance(parsed := _parse(code), SyntaxError):
        code, commands = magics.as_python(code)
        parsed = _parse(code)
    if isinstance(parsed, SyntaxError):
        return parsed
    skipped = [Statement(label, offset + line, command) for line, command in commands]
    return [*skipped, *_split(label, offset, code, parsed)]


def _recover(cell: Cell) -> Iterator[Statement]:
    """Takes a cell that does not parse block by block, where a block starts at the left margin."""
    lines = re.findall(r".*\n|.+", cell.code)
    ends = [k for k in range(1, len(lines)) if BLOCK_START.match(lines[k]) and lines[k - 1][0] != "@"]
    ends.append(len(lines))
    start = 0
    while start < len(lines):
        end, *later = ends[bisect(ends, start) :][:MAX_RUN_ON]
        in_function = lines[start].lstrip().startswith(("def ", "@"))
        first = found = _block(cell.label, start, lines[start:end])
        if isinstance(first, SyntaxError) and first.msg == "unexpected indent" and not in_function:
            later = [start + max(1, (first.lineno or 1) - 1)]  # a stray indent must not cost the line above
        elif not _unfinished(first):
            later = []
        for other in later:  # a string or bracket may run on past the margin
            found = _block(cell.label, start, lines[start:other])
            if not _unfinished(found):
                end = other if isinstance(found, list) else end
                break
        if isinstance(found, list):
            yield from found
        elif isinstance(first, SyntaxError):
            error = f"SyntaxError: {first.msg} ({cell.label}:{start + (first.lineno or 1)})"
            yield Statement(cell.label, start + 1, "".join(lines[start:end]), error=error)
        start = end


def _unfinished(found: list[Statement] | SyntaxError) -> bool:
    return isinstance(found, SyntaxError) and any(words in found.msg for words in UNFINISHED)


def _in_cell(cell: Cell) -> Iterable[Statement]:
    if magics.NOT_RUN_HERE.match(cell.code):
        return [Statement(cell.label, 1, cell.code.lstrip())]
    parsed = _parse(cell.code)
    if isinstance(parsed, ast.Module):
        return _split(cell.label, 0, cell.code, parsed)
    cleaned = magics.without_prompts(cell.code.translate(PASTED))
    return _recover(cell) if cleaned == cell.code else _in_cell(Cell(cell.label, cleaned))


def statements(cells: Sequence[Cell]) -> list[Statement]:
    found: list[Statement] = []
    broken = 0
    for cell in cells:
        for statement in _in_cell(cell):
            found.append(statement)
            broken += bool(statement.error)
            if broken > MAX_BROKEN:
                raise Unreadable("{file} does not read as Python.", file=cell.label)
    return found
