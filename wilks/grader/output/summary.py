"""Writes what people read: a page for each student, the class summary and the spreadsheets."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from wilks.grader.execution.marking import Record
from wilks.grader.output.feedback import TONES, page
from wilks.grader.output.folder import OutputFolder
from wilks.grader.output.gradebook import Sheet, gradebook
from wilks.language import speaker
from wilks.pages import render


def page_names(ids: Sequence[str]) -> dict[str, str]:
    """A safe file name for each id, distinct even where the file system ignores case."""
    names = {}
    seen: Counter[str] = Counter()
    for id in ids:
        stem = re.sub(r"[^\w-]", "_", id)[:60]
        seen[stem.casefold()] += 1
        names[id] = f"feedback/{stem}{f'~{seen[stem.casefold()]}'.removesuffix('~1')}.html"
    return names


def file_names(ids: Sequence[str], sheet: Sheet | None) -> list[str]:
    return ["gradebook.csv", "summary.html", *(["upload.csv"] if sheet else []), *page_names(ids).values()]


def to_review(results: dict[str, Any], sheet: Sheet | None) -> list[tuple[Record, list[str]]]:
    """Submissions with their reasons, the ungraded first."""
    off_sheet = speaker(results["rules"]["language"])("The sheet has no row for this id.")
    listed = []
    for record in sorted(results["submissions"], key=lambda record: not record["review"]):
        reasons = [record["review"]] if record["review"] else list(record["doubts"])
        if sheet and record["id"] not in sheet.row_of:
            reasons.append(off_sheet)
        if reasons:
            listed.append((record, reasons))
    return listed


def tally(records: Sequence[Record], name: str) -> tuple[Counter[str], list[tuple[str, list[str]]]]:
    """An exercise's count of each verdict, and its mistakes with who made them, the commonest first."""
    answers = {record["id"]: record["exercises"][name] for record in records if not record["review"]}
    mistakes: dict[str, list[str]] = {}
    for id, answer in answers.items():
        if answer["mistake"] or answer["verdict"] == "wrong":
            mistakes.setdefault(answer["mistake"] or "", []).append(id)
    verdicts = Counter(answer["verdict"] for answer in answers.values())
    return verdicts, sorted(mistakes.items(), key=lambda item: (not item[0], -len(item[1])))


def publish(results: dict[str, Any], out: OutputFolder, sheet: Sheet | None) -> None:
    records, points, lang = results["submissions"], results["rules"]["points"], results["rules"]["language"]
    pages = page_names([record["id"] for record in records])
    common = {"title": results["title"], "points": points, "total": sum(points.values()), "tones": TONES}
    for record in records:
        out.write(pages[record["id"]], page(record, results).encode())
    out.prune("feedback/*.html", keep=pages.values())
    tallies = {name: tally(records, name) for name in points}
    review = to_review(results, sheet)
    summary = render("summary.html", lang, results=results, pages=pages, tallies=tallies, review=review, **common)
    out.write("summary.html", summary.encode())
    out.write("gradebook.csv", gradebook(records, list(points)))
    if sheet:
        out.write("upload.csv", sheet.filled(records))
    else:
        out.prune("upload.csv", keep=[])  # an earlier run's would hold the old grades
