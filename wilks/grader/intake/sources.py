"""Turns the bytes of a .py or .ipynb file into cells of code."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import decode_source

from wilks.grader.messages import Unreadable

MAX_LINES = 20_000
MAX_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Cell:
    label: str  # "hw.py", or "hw.ipynb[3]" for a notebook's third cell
    code: str


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """UTF-8, and a .py file as Python reads it. The teacher's `encoding` is for the rest, since a class has both."""
    try:
        return decode_source(data) if name.lower().endswith(".py") else data.decode("utf-8-sig")
    except (SyntaxError, UnicodeError, LookupError) as error:
        if encoding:
            with suppress(UnicodeError):
                return data.decode(encoding)
        raise Unreadable(
            "{file} is not {encoding} text ({error}). Give its encoding with --encoding "
            "(Korean Windows: cp949; saved as Unicode: utf-16).",
            file=name,
            encoding=encoding or "UTF-8",
            error=error,
        ) from None


def _notebook(text: str, name: str) -> list[Cell]:
    import nbformat  # slow to load, and many classes hand in no notebook

    try:
        # Not `nbformat.reads`, whose validation is slow and objects to much that does not matter here.
        notebook = nbformat.reader.reads(text)  # type: ignore[no-untyped-call]
        if notebook.nbformat not in (3, 4):
            raise ValueError(f"its format is {notebook.nbformat}, and only 3 and 4 are read")
        numbered = enumerate(nbformat.convert(notebook, 4).cells, 1)  # type: ignore[no-untyped-call]
        return [Cell(f"{name}[{k}]", "".join(cell.source)) for k, cell in numbered if cell.cell_type == "code"]
    except Exception as error:  # nbformat raises whatever a malformed field happens to cause
        raise Unreadable("{file} is not a valid notebook: {error}", file=name, error=str(error)[:100]) from None


def cells(data: bytes, name: str, encoding: str | None) -> list[Cell]:
    text = decode(data, name, encoding)
    is_notebook = name.lower().endswith(".ipynb") or re.match(r'{\s*"(cells|metadata|nbformat)"', text)
    found = _notebook(text, name) if is_notebook else [Cell(name, text)]
    found = [Cell(cell.label, io.StringIO(cell.code, newline=None).read()) for cell in found]
    code = "\n".join(cell.code for cell in found)
    if "\0" in code:
        raise Unreadable("{file} is not plain text. If it is UTF-16, give --encoding utf-16.", file=name)
    if len(code) > MAX_CHARACTERS or code.count("\n") > MAX_LINES:
        raise Unreadable("{file} is past the limit of 20,000 lines or 1 MB of code.", file=name)
    return found
