"""Splits cells into top-level statements that can be run, or skipped, one at a time."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wilks.grader.messages import Unreadable
from wilks.grader.sources import Cell

MAX_BROKEN = 300
BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
MAGIC = re.compile(
    r"(?m)^([ \t]*)(?:%time[ \t]+|((?:\w+[ \t]*=[ \t]*)?(?:%%?[A-Za-z]|![^=\n]).*|[\w.]+\?\??$))"
)
UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")
FUNCTIONS = (ast.FunctionDef, ast.Lambda)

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
    def defines(self) -> list[str]:
        match self.tree:
            case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda()):
                return [name]
            case None:
                return re.findall(r"(?m)^\s*def\s+(\w+)", self.code)
        return []


def _parse(code: str) -> ast.Module | SyntaxError:
    try:
        return ast.parse(code, "<submission>")
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(type(error).__name__)


def _split(label: str, offset: int, code: str, module: ast.Module) -> Iterator[Statement]:
    lines = code.encode().splitlines(keepends=True)  # the tree's columns count bytes
    for node in module.body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if isinstance(node, ast.Import | ast.ImportFrom):  # one missing name must not cost the others
            for alias in list(node.names):
                single = type(node)(**vars(node) | {"names": [alias]})
                yield Statement(label, offset + first, ast.unparse(single), single)
        else:
            *whole, last = lines[first - 1 : node.end_lineno]
            text = b"".join([*whole, last[: node.end_col_offset]])[node.col_offset :]
            yield Statement(label, offset + first, text.decode(), node)


def _recover(cell: Cell) -> Iterator[Statement]:
    """Takes a cell that does not parse block by block, where a block starts at the left margin."""
    lines = re.findall(r".*\n|.+", cell.code)
    starts = [
        k for k in range(1, len(lines)) if BLOCK_START.match(lines[k]) and not lines[k - 1].startswith("@")
    ]
    ends = [*starts, len(lines)]
    start = index = 0
    while index < len(ends):
        # A string or bracket may run on past the margin; if it never closes, only the first block is lost.
        for last in range(index, min(index + MAX_BROKEN, len(ends))):
            code = textwrap.dedent("".join(lines[start : ends[last]]))
            parsed = _parse(code)
            magics = list(MAGIC.finditer(code)) if isinstance(parsed, SyntaxError) else []
            if magics:
                code = MAGIC.sub(lambda magic: magic[1] + ("pass" if magic[2] else ""), code)
                parsed = _parse(code)
            if last == index:
                first_try = parsed
            if not (isinstance(parsed, SyntaxError) and any(words in parsed.msg for words in UNFINISHED)):
                break
        if isinstance(parsed, ast.Module):
            for magic in (magic for magic in magics if magic[2]):
                yield Statement(cell.label, start + 1 + magic.string.count("\n", 0, magic.start()), magic[2])
            yield from _split(cell.label, start, code, parsed)
            index = last
        else:
            assert isinstance(first_try, SyntaxError)
            error = f"SyntaxError: {first_try.msg} ({cell.label}:{start + (first_try.lineno or 1)})"
            yield Statement(cell.label, start + 1, "".join(lines[start : ends[index]]), error=error)
        start, index = ends[index], index + 1


def statements(cells: Sequence[Cell]) -> list[Statement]:
    found: list[Statement] = []
    broken = 0
    for cell in cells:
        parsed = _parse(cell.code)
        for statement in (
            _split(cell.label, 0, cell.code, parsed) if isinstance(parsed, ast.Module) else _recover(cell)
        ):
            found.append(statement)
            broken += bool(statement.error)
            if broken > MAX_BROKEN:
                raise Unreadable("{file} does not read as Python.", file=cell.label)
    return found


def _names(tree: ast.AST, context: type) -> set[str]:
    return {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)
    }


def needed(trees: Sequence[ast.AST]) -> list[bool]:
    """Which statements import, define, or touch a variable that a function reads. The rest are try-outs."""
    read: set[str] = set()
    variables: set[str] = set()
    for tree in trees:
        if isinstance(tree, ast.FunctionDef):
            parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
            read |= _names(tree, ast.Load) - _names(tree, ast.Store) - parameters
        else:
            variables |= _names(tree, ast.Store)
    return [
        any(isinstance(node, (ast.Import, ast.ImportFrom, *FUNCTIONS)) for node in ast.walk(tree))
        or bool(_names(tree, ast.expr_context) & read & variables)
        for tree in trees
    ]
