"""decisions.csv, in which the teacher settles doubts and appeals. The grader only ever adds rows to it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wilks.grader.execution.marking import Record
from wilks.grader.intake import tables
from wilks.grader.intake.mentions import spelling
from wilks.grader.intake.sheet import number, plain_id
from wilks.grader.messages import Refused, printable
from wilks.grader.output.folder import OutputFolder
from wilks.grader.output.gradebook import as_csv, as_text

NAME = "decisions.csv"
HEADING = ["id", "exercise", "score", "reason"]
WHOLE = ""  # in place of an exercise: the submission's final score
Decided = dict[str, dict[str, Any]]  # by exercise, a score and its reason


def _loosely(id: str) -> str:
    """Excel saves the id 0123 as 123."""
    return spelling(id) if id.isdigit() else id


class Decisions:
    def __init__(self, out: OutputFolder, points: Mapping[str, float], encoding: str | None) -> None:
        self.out, self.path, self.encoding = out, out.root / NAME, encoding
        self.limits = {**points, WHOLE: sum(points.values())}
        self.entries = list(self._entries(self._table()))

    def _table(self) -> tables.Table:
        table = tables.read(self.path, self.encoding)[0] if self.path.exists() else tables.Table([])
        return table if any(map(any, table.rows)) else tables.Table([HEADING])

    def _entries(self, table: tables.Table) -> Iterable[tuple[int, list[str]]]:
        heading = [cell.strip().lower() for cell in table.rows[0]]
        if heading[:4] != HEADING:
            raise Refused(f"the first line of {self.path} must be {','.join(HEADING)}")
        for line, row in enumerate(table.rows[1:], 2):
            id, exercise, score, reason = (re.sub(r"^'(?=[-=+@])", "", cell.strip()) for cell in [*row, *[""] * 4][:4])
            unquoted = row[4:] if len(heading) == 4 else []  # a reason typed with commas in a text editor
            yield line, [plain_id(id), exercise, score, table.delimiter.join(filter(None, [reason, *unquoted]))]

    def claims(self) -> dict[str, list[str]]:
        """The students to whom each unplaced submission belongs."""
        claims: dict[str, list[str]] = {}
        for _, (id, label, score, _) in self.entries:
            if id and not score and label not in self.limits and id not in claims.get(label, ()):
                claims.setdefault(label, []).append(id)
        return claims

    def scores(self, ids: Mapping[str, str]) -> dict[str, Decided]:
        """By id. `ids` maps each id that the teacher may have typed to the one that the grader uses."""
        known = {_loosely(typed): id for typed, id in ids.items()} | dict(ids)
        scores: dict[str, Decided] = {}
        for line, (typed, exercise, score, reason) in (entry for entry in self.entries if entry[1][2]):
            where, value = f"{self.path}, line {line}", number(score)
            if exercise not in self.limits:
                choices = ", ".join(filter(None, self.limits))
                raise Refused(f"{where}: a score needs one of {choices}, or none for the total, not {exercise!r}")
            if value is None or not 0 <= value <= self.limits[exercise] + 1e-9:
                raise Refused(f"{where}: the score must be from 0 to {self.limits[exercise]:g}, not {score!r}")
            if not (id := known.get(typed) or known.get(_loosely(typed))):
                raise Refused(f"{where}: no student or submission has the id {typed!r}")
            decided = scores.setdefault(id, {})
            if exercise in decided and decided[exercise]["score"] != value:
                raise Refused(f"{where}: an earlier line gives {id} another score for this. Keep one")
            decided[exercise] = {"score": value, "reason": printable(" ".join(reason.split()))}
        return scores

    def ask(self, records: Sequence[Record]) -> None:
        """Adds a row, with no score, for each open question that has none."""
        table = self._table()  # afresh: the teacher may have typed while the class was graded
        asked = {(_loosely(id), exercise) for _, (id, exercise, _, _) in self._entries(table)}
        questions = [
            ("", record["id"], "", record["review"])
            if record["unplaced"]
            else (record["id"], name, "", record["review"])
            for record in records
            for name in record["undecided"]
        ]
        new = [list(map(as_text, row)) for row in questions if (_loosely(row[0]), row[1]) not in asked]
        if new or not self.path.exists():
            self.out.replace(NAME, as_csv([*table.rows, *new], table.delimiter))
