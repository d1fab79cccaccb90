"""Turns the bytes of a script or a notebook into cells of code, whatever its extension."""

import io
import math
import re
from dataclasses import dataclass

from charset_normalizer import from_bytes

from wilks.grader.messages import Unreadable

MAX_LINES = 20_000
MAX_CHARACTERS = 1_000_000
NOTEBOOK = re.compile(r'\s*{\s*"(cells|metadata|nbformat\w*)"')
DEFINITION = re.compile(r"(?m)^def \w+\(")


@dataclass(frozen=True)
class Cell:
    label: str  # "hw.py", or "hw.ipynb[3]" for a notebook's third cell
    code: str


def text_of(data: bytes, encodings: list[str]) -> str | None:
    """In the first of `encodings` that fits. The library's own ranking takes a lone λ in UTF-8 for CP949."""
    # No threshold: code and markup look like noise to the library, which would refuse them.
    matches = {match.encoding: match for match in from_bytes(data, cp_isolation=encodings, threshold=math.inf)}
    return next((str(matches[name]) for name in [*encodings, *matches] if name in matches), None)


def decode(data: bytes, name: str, encoding: str | None) -> str:
    """UTF-8, UTF-16 or CP949, in whose place the teacher may name another `encoding`."""
    legacy = encoding or "CP949"
    text = text_of(data, ["utf_8", "utf_16", legacy])
    if text is None or "\0" in text:
        raise Unreadable("{file} is not text in UTF-8, UTF-16 or {encoding}.", file=name, encoding=legacy)
    return text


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
    is_notebook = NOTEBOOK.match(text) or (name.lower().endswith(".ipynb") and not DEFINITION.search(text))
    found = _notebook(text, name) if is_notebook else [Cell(name, text)]
    found = [Cell(cell.label, io.StringIO(cell.code, newline=None).read()) for cell in found]
    code = "\n".join(cell.code for cell in found)
    if "\0" in code:
        raise Unreadable("{file} is not plain text.", file=name)
    if len(code) > MAX_CHARACTERS or code.count("\n") > MAX_LINES:
        raise Unreadable("{file} is past the limit of 20,000 lines or 1 MB of code.", file=name)
    return found
