"""The teacher's sheet: its heading, its students' rows, and the column that takes the grades."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from wilks.grader.intake import tables
from wilks.grader.messages import Refused

ID = re.compile(
    r"(?i).*학\s*번.*|(.*[ _])?id|id number|student[ _]?(id|no\.?|number)|user ?name|identifier|식별자|아이디"
)
NAME = re.compile(r"(?i)(.*[ _])?name|(full|last|first|sur)name|student|.*(성\s*명|이\s*름).*|학생명?|성")
GRADE = re.compile(
    r"(?i).*(\(\d+\)|\|\d+)|.*(grade|score|points|marks?\b|homework|assignment|hw|성적|점수|과제|숙제).*"
)
MAXIMUM = re.compile(r"(?i)max(imum|\.)?( (grade|score|points))?|(최고|최대) ?(성적|점수)|만점|배점")
NOT_A_GRADE = re.compile(
    r"(?i).*(remark|note|comment|feedback|modified|changed|status|mail|phone|total$|비고|메모|피드백|수정|변경|상태"
    r"|메일|연락처|전화|합계|총점|서명|일시).*"
)
OUT_OF = re.compile(r"(\d+(?:\.\d+)?) ?(?:점|pts|points)|Total Pts: (?:up to )?(\d+(?:\.\d+)?)")  # 과제3 (10점)
CANVAS_ASSIGNMENT = re.compile(r".*\(\d+\)")
MOODLE_IDENTIFIER = re.compile(r"([^\W\d_]{3}\D*)(\d+)")  # "Participant 123", in any language
TITLE_ROWS = 30


def number(text: str) -> float | None:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def plain_id(text: str) -> str:
    """An id without what a spreadsheet adds: 20261201.0, '20261201, ="20261201" or 20,261,201."""
    text = re.sub(r"""^'|^="(.*)"$""", r"\1", text)
    text = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)
    return re.sub(r"\D", "", text) if re.fullmatch(r"\d{1,3}([,. ]\d{3}){2,}|\d{1,3},\d{3}", text) else text


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).replace("\u200b", "").split())


def _heading_row(rows: Sequence[Sequence[str]], column: str | None) -> tuple[int, int]:
    """How many headings are recognised in the likeliest row, and that row. A title may stand above it."""

    def recognised(row: Sequence[str]) -> int:
        cells = [_tidy(cell) for cell in row if cell.strip()]
        if len(cells) < 2:
            return -1
        people = sum(bool(ID.fullmatch(cell) or NAME.fullmatch(cell)) for cell in cells)
        return 2 * people + any(cell == column or GRADE.fullmatch(cell) for cell in cells)

    counts = [recognised(row) for row in rows[:TITLE_ROWS]] or [-1]
    return max(counts), counts.index(max(counts))


class Sheet:
    """An export from Canvas or Moodle, or any roster. Rows and columns are numbered from 0, as in the file."""

    def __init__(self, path: Path, encoding: str | None, column: str | None = None, earlier: str | None = None):
        """`column` is the heading that the teacher named, and `earlier` the one that the last run filled in."""
        found = [(table, *_heading_row(table.rows, column)) for table in tables.read(path, encoding)]
        self.path = path
        self.table, recognised, self.top = max(found, key=lambda entry: min(entry[1], 2))
        if recognised < 0:
            raise Refused(f"{path} has no row of headings, such as 학번, 성명, 점수")
        self.heading = self._heading()
        self.rows = [k for k in range(self.top + 1, len(self.table.rows)) if "".join(self.table.rows[k]).strip()]
        self.system = self._system()
        if self.system == "canvas":  # above its students are the points possible, and how grades are posted
            self.rows = [row for row in self.rows if self.cell(row, self.heading.index("ID"))]
        self.column = self._named(column) if column else self._grade_column(earlier)
        self.column_is_new = self.column >= max(map(len, self.table.rows))
        self.maximum = self._maximum()

    def cell(self, row: int, column: int) -> str:
        return _tidy("".join(self.table.rows[row][column : column + 1]))

    @cached_property
    def ids(self) -> set[str]:
        """Every cell, as it would be if it were an id."""
        return {plain_id(value) for column in range(len(self.heading)) for value in self._values(column)}

    def columns(self, kind: re.Pattern[str]) -> list[int]:
        return [k for k, heading in enumerate(self.heading) if kind.fullmatch(heading)]

    def name(self, row: int) -> str:
        columns = [k for k in self.columns(NAME) if k not in self.columns(ID)]
        if not columns and self.system == "moodle" and len(self._values(1)) > len(self.rows) / 2:
            columns = [1]
        parts = [k for k in columns if re.search(r"(?i)last|first|sur|family|given|^성$", self.heading[k])]
        return " ".join(self.cell(row, k) for k in (columns[:2] if parts else columns[:1])).strip()

    def lms_id(self, row: int) -> str:
        """The number in a Canvas or Moodle file name, which is never the student number."""
        if self.system == "canvas":
            return plain_id(self.cell(row, self.heading.index("ID")))
        return re.sub(r"^\D+", "", self.cell(row, 0))

    def holds(self, row: int) -> str:
        """What the row's grade cell has in it already."""
        return "" if self.cell(row, self.column) == "-" else self.cell(row, self.column)

    def _heading(self) -> list[str]:
        upper, lower = ([*map(_tidy, row)] for row in [*self.table.rows[self.top : self.top + 2], []][:2])
        pairs = list(zip_longest(upper, lower, fillvalue=""))
        # Merged cells make two rows of it: 학번 fills both, and 과제 stands over 1, 2 and 3.
        under_people = [below for above, below in pairs if ID.fullmatch(above) or NAME.fullmatch(above)]
        if under_people and not any(under_people) and any(below and not above for above, below in pairs):
            self.top += 1
            spread = [next(filter(None, reversed(upper[: k + 1])), "") for k in range(len(pairs))]
            return [f"{over} {below}" if below else above for over, (above, below) in zip(spread, pairs, strict=True)]
        return upper

    def _values(self, column: int) -> set[str]:
        return {self.cell(row, column) for row in self.rows}

    def _system(self) -> str:
        from_canvas = self.heading[0] in ("Student", "LastName") or {"SIS User ID", "Section"} & set(self.heading)
        if from_canvas and "ID" in self.heading[1:3] and self.columns(CANVAS_ASSIGNMENT):
            return "canvas"
        identifiers = [MOODLE_IDENTIFIER.fullmatch(cell) for cell in self._values(0)]
        words = {match and match[1].strip() for match in identifiers}
        named = self.heading[0].lower() in ("identifier", "식별자")
        return "moodle" if len(words) == 1 and None not in words and (named or self._before_maximum()) else "files"

    def _before_maximum(self) -> list[int]:
        """Moodle puts the maximum, or the scale with a word on each line, in every row of the next column."""
        return [
            k - 1
            for k in range(2, len(self.heading))
            if len(values := self._values(k)) == 1 and (number(min(values)) or self._is_scale(k))
        ]

    def _is_scale(self, column: int) -> bool:
        lines = "".join(self.table.rows[self.rows[0]][column : column + 1]).strip().splitlines()
        return len(lines) > 1 or "".join(self.heading[column : column + 1]).lower() in ("scale", "척도")

    def _named(self, column: str) -> int:
        exact = re.compile(re.escape(_tidy(column)))
        return self._only(self.columns(exact) or self.columns(re.compile(rf"(?i){exact.pattern} ?([(\[].*)?")))

    def _is_open(self, column: int) -> bool:
        """Whether it waits for grades, though a few may have been typed or excused."""
        cells = [cell for row in self.rows if (cell := self.cell(row, column)).upper() not in ("EX", "N/A")]
        return 2 * sum(cell in ("", "-") for cell in cells) >= len(cells)

    def _grade_column(self, earlier: str | None) -> int:
        if self.system == "moodle":
            return self._only(self.columns(re.compile(r"(?i)grade|성적")) or self._before_maximum()[:1])
        if earlier and self.heading.count(earlier) == 1:  # after an upload, the empty column is the next homework's
            return self.heading.index(earlier)
        others = {k for kind in (ID, NAME, MAXIMUM, NOT_A_GRADE) for k in self.columns(kind)}
        if self.system == "canvas":
            possible = graded = self.columns(CANVAS_ASSIGNMENT)
        else:
            possible = [k for k, heading in enumerate(self.heading) if heading and k not in others]
            graded = [k for k in self.columns(GRADE) if k in possible]
        empty = list(filter(self._is_open, possible))
        if not graded and not empty:  # a bare roster
            width = max(map(len, self.table.rows))
            self.heading += [""] * (width - len(self.heading))
            self.heading.append("점수" if re.search("[가-힣]", "".join(self.heading)) else "Score")
            return width
        return self._only([k for k in graded if k in empty] or sorted([*graded, *empty]))

    def _only(self, columns: Sequence[int]) -> int:
        if len(columns) != 1:
            choices = ", ".join(map(repr, filter(None, [self.heading[k] for k in columns] or self.heading)))
            raise Refused(f"say with --column which column of {self.path} takes the grades: {choices}")
        return columns[0]

    def _maximum(self) -> float | None:
        if not self.rows:
            raise Refused(f"{self.path} has no students under its headings")
        beside = self.column + 1
        if self.system == "canvas":
            return next(filter(None, (number(self.cell(k, self.column)) for k in range(self.top, self.rows[0]))), None)
        if self.system == "moodle" and self._is_scale(beside):
            raise Refused(
                f"{self.path} grades on a scale of words, and Moodle would skip numbers. "
                "Set the assignment's grade type to Point, and download the worksheet again"
            )
        if self.system == "moodle" or beside in self.columns(MAXIMUM):
            return number(self.cell(self.rows[0], beside))
        stated = OUT_OF.search(self.heading[self.column])
        return float(stated[1] or stated[2]) if stated else None

    def factor(self, total: float, rescale: bool | None) -> float:
        """A sheet out of another total is ambiguous: the rest may be for a part that is marked by hand."""
        if not total or not self.maximum or math.isclose(self.maximum, total):
            if rescale and not self.maximum:
                raise Refused(f"{self.path} does not say what the grade is out of. Set the assignment's points instead")
            return 1
        if rescale is None:
            raise Refused(
                f"the sheet is out of {self.maximum:g} and the assignment out of {total:g}. "
                "Pass --rescale to convert the scores, or --no-rescale to enter them as they are"
            )
        return self.maximum / total if rescale else 1
