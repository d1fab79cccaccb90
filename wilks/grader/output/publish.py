"""Writes a graded class into its folder."""

from collections.abc import Sequence
from typing import Any

from wilks.grader.intake.submissions import Submission
from wilks.grader.output import feedback, handback, summary
from wilks.grader.output.folder import OutputFolder
from wilks.grader.output.gradebook import Upload, gradebook

FOR_THE_CLASS = ("gradebook.csv", "summary.html", "feedback.zip")
UPLOADS = ("upload.csv", "upload.xlsx")


def _links(ids: Sequence[str]) -> dict[str, str]:
    return {id: f"feedback/{name}" for id, name in zip(ids, handback.file_names(ids), strict=True)}


def claim(out: OutputFolder, ids: Sequence[str], upload: Upload | None) -> None:
    """Refuses before the class is graded, and not after, if a file is in the way."""
    uploads = UPLOADS[: 1 + bool(upload.sheet.table.places)] if upload else ()
    out.claim([*FOR_THE_CLASS, *uploads, *_links(ids).values()])


def publish(
    results: dict[str, Any], submissions: Sequence[Submission], out: OutputFolder, upload: Upload | None
) -> None:
    records = results["submissions"]
    uploads = upload.files(records) if upload else {}
    for name, data in uploads.items():
        out.write(name, data)
    out.prune("upload.*", keep=uploads)  # an earlier run's would hold the old grades
    links = _links([record["id"] for record in records])
    pages = {record["id"]: feedback.page(record, results) for record in records}
    for id, page in pages.items():
        out.write(links[id], page.encode())
    out.prune("feedback/*.html", keep=links.values())
    out.write("feedback.zip", handback.zipped(submissions, pages, results))
    out.write("summary.html", summary.page(results, links, upload).encode())
    out.write("gradebook.csv", gradebook(records, list(results["rules"]["points"])))
