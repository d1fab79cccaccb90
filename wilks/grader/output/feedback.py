"""The page that a student reads."""

from typing import Any

from wilks.grader.execution.marking import Record, verdicts_in
from wilks.grader.judging.judge import VERDICTS
from wilks.pages import render

TONES = dict.fromkeys(VERDICTS, "bad") | {"correct": "good", "unstable": "warn", "missing": ""}


def page(record: Record, results: dict[str, Any]) -> str:
    points = results["rules"]["points"]
    about = {"title": results["title"], "points": points, "total": sum(points.values()), "tones": TONES}
    return render("feedback.html", results["rules"]["language"], record=record, verdicts=verdicts_in(record), **about)
