"""The gradebook, and the teacher's own exported sheet with the grades filled in."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from wilks.grader.execution.marking import Record
from wilks.grader.intake import sources
from wilks.grader.messages import Refused, Unreadable

GRADE_HEADINGS = re.compile(r".*\(\d+\)|grade|score|성적|점수", re.IGNORECASE)  # Canvas's is "Title (id)"


def _csv(rows: Iterable[Sequence[str]], delimiter: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles Hangul


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value  # never a formula
    return "" if value is None else f"{value:.10g}"


def gradebook(records: Sequence[Record], names: Sequence[str]) -> bytes:
    rows = [["id", "name", "score", *names, "review"]]
    for record in records:
        scores = [record["exercises"].get(name, {}).get("score") for name in names]
        rows.append(list(map(_cell, [record["id"], record["name"], record["score"], *scores, record["review"]])))
    return _csv(rows)


class Sheet:
    """An export from Canvas, Moodle or elsewhere. Only cells of the grade column ever change."""

    def __init__(self, path: Path, column: str | None, system: str, ids: Sequence[str], encoding: str | None):
        try:
            text = sources.decode(path.read_bytes(), path.name, encoding)
            self.delimiter = max(",;\t", key=text.count)
            self.rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter, strict=True))
        except (Unreadable, csv.Error) as error:
            raise Refused(f"cannot read {path} as CSV: {error}") from None
        # The heading is the first row to name a grade column: a title may stand above it.
        names_grade = (lambda heading: _names(column, heading)) if column else GRADE_HEADINGS.fullmatch
        headings = [[cell.strip() for cell in row] for row in self.rows]
        top = next((k for k, row in enumerate(headings) if len(row) > 1 and any(map(names_grade, row))), 0)
        self.heading = headings[top] if headings else []
        columns = [k for k, heading in enumerate(self.heading) if names_grade(heading)]
        if len(columns) != 1:
            choices = ", ".join(repr(heading) for heading in [self.heading[k] for k in columns] or self.heading)
            raise Refused(f"say with --column which column of {path} takes the grades: {choices}")
        self.column, self.factor = columns[0], 1.0
        self.canvas_ids = [k for k, heading in enumerate(self.heading) if heading.upper() == "ID"]
        self.body = self.rows[top + 1 :]
        self.row_of = self._match(system, set(ids))
        if not self.row_of:
            raise Refused(f"no row of {path} has the id of a submission, such as {ids[0]}")

    def _match(self, system: str, ids: set[str]) -> dict[str, list[str]]:
        """The number in a Canvas or Moodle file name is that system's own, never the student number."""
        if system == "canvas":
            columns = self.canvas_ids
        elif system == "moodle":
            columns = [0]
        else:
            columns = [k for k in range(len(self.heading)) if k != self.column]
        prefix = r"^\D+" if system == "moodle" else "^"  # "Participant 123", in any language
        found = {
            k: [(key, row) for row in self.body if k < len(row) and (key := re.sub(prefix, "", row[k].strip())) in ids]
            for k in columns
        }
        matches = max(found.values(), key=len, default=[])
        if len(row_of := dict(matches)) < len(matches):
            raise Refused(f"the sheet has two rows for {next(key for key, row in matches if row is not row_of[key])}")
        rivals = [k for k in columns if dict(found[k]).keys() == row_of.keys()]
        if any(dict(found[k]) != row_of for k in rivals):
            headings = " and ".join(repr(self.heading[k]) for k in rivals)
            raise Refused(f"the sheet's columns {headings} hold the same ids in different rows. Remove the wrong one")
        return row_of

    def maximum(self) -> float | None:
        """What the grade is out of: Canvas says so under the heading, and Moodle in the next column."""
        beside = "".join(self.heading[self.column + 1 :][:1]).lower() in ("maximum grade", "최고 성적")
        # Canvas's "Points Possible" may be translated, but its row is above the first that has an ID.
        ids = self.canvas_ids
        no_students = takewhile(lambda row: ids and not "".join(row[ids[0] :][:1]).strip(), self.body)
        for row in self.body if beside else no_students:
            with suppress(ValueError, IndexError):
                return float(row[self.column + beside].replace(",", "."))
        return None

    def fit(self, total: float, rescale: bool | None) -> None:
        """A sheet out of another total is ambiguous: the rest may be for a part that is marked by hand."""
        maximum = self.maximum()
        if total and maximum and math.isfinite(maximum) and not math.isclose(maximum, total):
            if rescale is None:
                raise Refused(
                    f"the sheet is out of {maximum:g} and the assignment out of {total:g}. "
                    "Pass --rescale to convert the scores, or --no-rescale to enter them as they are"
                )
            self.factor = maximum / total if rescale else 1

    def filled(self, records: Sequence[Record]) -> bytes:
        for record in records:
            if record["id"] in self.row_of and record["score"] is not None:
                row, grade = self.row_of[record["id"]], _cell(round(record["score"] * self.factor, 2))
                row += [""] * (self.column + 1 - len(row))
                row[self.column] = grade.replace(".", ",") if self.delimiter == ";" else grade
        return _csv(self.rows, self.delimiter)


def _names(column: str, heading: str) -> bool:
    return re.fullmatch(rf"{re.escape(column)}( \(\d+\))?", heading) is not None
