"""Classes as paths and rows, for the tests that run no student's code."""

import csv
import io
import re

from wilks.grader.intake.enrolment import enrol
from wilks.grader.intake.files import File
from wilks.grader.intake.sheet import Sheet
from wilks.language import speaker

ROSTER = [["순번", "학번", "성명", "점수"], *([k + 1, 20261201 + k, f"학생{c}", ""] for k, c in enumerate("가나다라"))]


def as_csv(rows, encoding="utf-8-sig", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def sheet_of(folder, rows, **options):
    (folder / "sheet.csv").write_bytes(as_csv(rows))
    return Sheet(folder / "sheet.csv", None, **options)


def enrolled(files, sheet=None, pattern=None):
    files = [File(file, bytes) if isinstance(file, str) else file for file in files]
    return enrol(files, sheet, pattern and re.compile(pattern), {}, speaker("en")).submissions
