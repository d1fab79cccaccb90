"""Reads a .csv or .xlsx file as rows of text."""

import csv
import io
import warnings
import zipfile
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import mode

from wilks.grader.intake import sources
from wilks.grader.messages import Refused, Unreadable

MAX_ROWS = 100_000
MAX_BYTES = 100 << 20
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    delimiter: str = ","
    places: list[tuple[str, int]] = field(default_factory=list)  # in a workbook, each row's worksheet and number


def _delimiter(text: str) -> str:
    """The one that splits most of the first rows, and into most cells. A cell may be full of the others."""

    def evidence(delimiter: str) -> tuple[int, int]:
        widths = [len(row) for row in islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), 50)]
        return -widths.count(1), mode([width for width in widths if width] or [0])

    return max(",;\t", key=evidence)


def _csv(data: bytes, name: str, encoding: str | None) -> Table:
    text = sources.decode(data, name, encoding)
    if text.lstrip().startswith("<"):
        raise ValueError("it is a web page under another extension. Open it in Excel, and save it as .xlsx")
    csv.field_size_limit(MAX_BYTES)  # Moodle exports a student's whole online text
    delimiter = _delimiter(text)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    return Table(list(islice(rows, MAX_ROWS + 1)), delimiter)


def _workbook(data: bytes) -> list[Table]:
    import openpyxl  # slow to load

    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
        raise ValueError("it is past the limit of 100 MB unpacked")
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        tables = []
        for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
            sheet.reset_dimensions()  # some programs write them wrongly
            values = islice(sheet.iter_rows(values_only=True), MAX_ROWS + 1)
            rows = [["" if value is None else str(value) for value in row] for row in values]
            while rows and not any(rows[-1]):
                rows.pop()
            tables.append(Table(rows, places=[(sheet.title, k + 1) for k in range(len(rows))]))
    return tables


def read(path: Path, encoding: str | None) -> list[Table]:
    """The file's one table, or each worksheet's with the one that was open first."""
    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"{path} is past the limit of 100 MB")
    data = path.read_bytes()
    if data.startswith(OLD_EXCEL):
        raise Refused(f"{path} is an old .xls workbook, or has a password. Save it as .xlsx without one")
    try:
        tables = _workbook(data) if data.startswith(b"PK\x03\x04") else [_csv(data, "it", encoding)]
    except Unreadable as error:
        raise Refused(f"cannot read {path}: {error} Name its encoding with --encoding") from None
    except Exception as error:  # openpyxl raises whatever a malformed part happens to cause
        raise Refused(f"cannot read {path}: {error}") from None
    if any(len(table.rows) > MAX_ROWS for table in tables):
        raise Refused(f"{path} is past the limit of {MAX_ROWS:,} rows")
    return tables
