"""Splits cells into top-level statements that can be run, or skipped, one at a time."""

import ast
import re
import textwrap
import warnings
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass

from wilks.grader.intake.sources import Cell
from wilks.grader.messages import Unreadable

MAX_BROKEN = 100
MAX_RUN_ON = 200
BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
MAGIC = re.compile(r"(?m)^([ \t]*)(?:%time[ \t]+|((?:\w+[ \t]*=[ \t]*)?(?:%%?[A-Za-z]|![^=\n]).*|[\w.]+\?\??$))")
OTHER_LANGUAGE = re.compile(r"\s*%%(script|bash|sh|html|markdown|latex|javascript|js|R|sql)\b")
# What a web page or a word processor puts in pasted code: wide and non-breaking spaces, and invisible marks.
PASTED = str.maketrans("\xa0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\u200c\u200d\u2060\ufeff")
UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)

# Python would print these, with the student's line, on the teacher's terminal.
warnings.filterwarnings("ignore", module="<submission>")


@dataclass(frozen=True)
class Statement:
    label: str
    line: int
    code: str
    tree: ast.AST | None = None  # None if it cannot run: a notebook command, or else see `error`
    error: str = ""

    @property
    def place(self) -> str:
        return f"{self.label}:{self.line}"

    @property
    def defines(self) -> list[str]:
        match self.tree:
            case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda()):
                return [name]
            case None:
                return re.findall(r"(?m)^[ \t]*def\s+(\w+)", self.code)
        return []

    @property
    def reads(self) -> set[str]:
        """The names that it takes from outside itself."""
        return _free_names(self.tree) if self.tree else set()

    @property
    def is_stub(self) -> bool:
        """Whether it is a starter function that was never answered. An answer may stand above the `raise`."""
        if not isinstance(self.tree, ast.FunctionDef) or not self.code.endswith("raise NotImplementedError"):
            return False
        return not any(isinstance(node, ast.Return) for node in ast.walk(self.tree))


def _parse(code: str) -> ast.Module | SyntaxError:
    try:
        return ast.parse(code, "<submission>")
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(type(error).__name__)


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def _top_level(module: ast.Module) -> Iterator[ast.stmt]:
    """Of what stands under `if __name__ == "__main__":`, only the imports and definitions."""
    for node in module.body:
        if isinstance(node, ast.If) and _is_main_guard(node.test) and not node.orelse:
            yield from (inner for inner in node.body if isinstance(inner, DECLARATIONS))
        else:
            yield node


def _split(label: str, offset: int, code: str, module: ast.Module) -> Iterator[Statement]:
    lines = code.encode().splitlines(keepends=True)  # the tree's columns count bytes
    for node in _top_level(module):
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if isinstance(node, ast.Import | ast.ImportFrom):  # one missing name must not cost the others
            for alias in node.names:
                single = copy(node)
                single.names = [alias]
                yield Statement(label, offset + first, ast.unparse(single), single)
        elif node.col_offset and isinstance(node, ast.FunctionDef | ast.ClassDef):
            # It is indented under a guard, and dedenting its text would alter any long string in it.
            yield Statement(label, offset + first, ast.unparse(node), node)
        else:
            *whole, last = lines[first - 1 : node.end_lineno]
            text = b"".join([*whole, last[: node.end_col_offset]])[node.col_offset :]
            yield Statement(label, offset + first, text.decode(), node)


def _without_magics(code: str) -> tuple[str, list[tuple[int, str]]]:
    """The code with `pass` for each notebook command, and each command with its line."""
    commands = [(code.count("\n", 0, magic.start()) + 1, magic[2]) for magic in MAGIC.finditer(code) if magic[2]]
    return MAGIC.sub(lambda magic: magic[1] + ("pass" if magic[2] else ""), code), commands


def _block(label: str, offset: int, lines: Sequence[str]) -> list[Statement] | SyntaxError:
    code = textwrap.dedent("".join(lines))
    commands: list[tuple[int, str]] = []
    if isinstance(parsed := _parse(code), SyntaxError) and MAGIC.search(code):
        code, commands = _without_magics(code)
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
    if OTHER_LANGUAGE.match(cell.code):
        return [Statement(cell.label, 1, cell.code.lstrip().partition("\n")[0])]
    parsed = _parse(cell.code)
    if isinstance(parsed, ast.Module):
        return _split(cell.label, 0, cell.code, parsed)
    cleaned = cell.code.translate(PASTED)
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


def _names(tree: ast.AST, context: type) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def _free_names(tree: ast.AST) -> set[str]:
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    return _names(tree, ast.Load) - _names(tree, ast.Store) - parameters


def needed(trees: Sequence[ast.AST]) -> list[bool]:
    """Which statements import, define, or touch a variable that a function reads. The rest are try-outs."""
    read: set[str] = set()
    variables: set[str] = set()
    for tree in trees:
        if isinstance(tree, ast.FunctionDef):
            read |= _free_names(tree)
        else:
            variables |= _names(tree, ast.Store)
    return [
        any(isinstance(node, (*DECLARATIONS, ast.Lambda)) for node in ast.walk(tree))
        or bool(_names(tree, ast.expr_context) & read & variables)
        for tree in trees
    ]
