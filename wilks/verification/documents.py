"""Checking printed formulas, in a user's documents and in the notes' own sheet, as records of a result."""

from collections import Counter
from pathlib import Path

from wilks.language import LANGUAGES
from wilks.notes.steps import Step, Unreadable
from wilks.verification.console import progress
from wilks.verification.result import Record
from wilks.verification.statements import SHEET

STATUSES = ("holds", "defines", "fails", "unchecked")


def read(path: Path, lang: str) -> tuple[Record, list[Record]]:
    """A document's summary and its steps. One that cannot be read costs no other its result."""
    from wilks.notes.checking import check

    steps, problem = [], None
    try:
        with progress(path.name, lang) as shown:
            steps = check(path, shown.update)
    except Unreadable as error:
        problem = {language: error.say(language) for language in LANGUAGES}
    counts = Counter(str(step.status) for step in steps)
    summary = {"file": str(path), "passed": bool(counts["holds"]) and not counts["fails"], "problem": problem}
    return summary | {status: counts[status] for status in STATUSES}, [_record(step, str(path)) for step in steps]


def read_sheet(statement: str) -> list[Record]:
    from wilks.notes.checking import check

    return [_record(step, None) for step in check(SHEET, sections=[statement])]


def _record(step: Step, document: str | None) -> Record:
    shown = ("file", "line", "section", "text", "status", "left", "relation", "right", "continues")
    fields = {name: getattr(step, name) for name in shown}
    return {"document": document, **fields, "reason": step.reason("en"), "reason_ko": step.reason("ko")}
