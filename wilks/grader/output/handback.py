"""All the feedback in one zip: named by student, or laid out as Moodle takes it back."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from wilks.grader.intake.submissions import Submission
from wilks.grader.output import feedback


def file_names(texts: Iterable[str]) -> Iterator[str]:
    """A safe name for each page, distinct even where the file system ignores case."""
    seen: Counter[str] = Counter()
    for text in texts:
        stem = re.sub(r"[^\w-]", "_", text)[:60]
        seen[stem.casefold()] += 1
        yield f"{stem}{f'~{seen[stem.casefold()]}'.removesuffix('~1')}.html"


def _team_page(team: Sequence[Submission], results: dict[str, Any]) -> str | None:
    """Moodle shows a team's files to all of it, so there is none if one member has a decision of their own."""
    ids = {member.id for member in team}
    first, *others = (record for record in results["submissions"] if record["id"] in ids)
    if any(record["decisions"] != first["decisions"] or record["score"] != first["score"] for record in others):
        return None
    return feedback.page(first | {"id": "", "name": team[0].team or team[0].name}, results)


def zipped(submissions: Sequence[Submission], pages: Mapping[str, str], results: dict[str, Any]) -> bytes:
    """`pages` are by id. Work whose student is not known is left out: it could reach the wrong one."""
    placed = [submission for submission in submissions if not submission.unplaced]
    folders: dict[str, list[Submission]] = {}
    for submission in placed:
        folder = max((file.moodle_folder for file in submission.files), default="")
        folders.setdefault(folder, []).append(submission)
    others = folders.pop("", [])
    names = file_names(f"{submission.id} {submission.name}".strip() for submission in others)
    files: dict[str, str | None] = {name: pages[each.id] for name, each in zip(names, others, strict=True)}
    for folder, team in folders.items():
        files[f"{folder}/feedback.html"] = pages[team[0].id] if len(team) == 1 else _team_page(team, results)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in files.items():
            if page:
                archive.writestr(zipfile.ZipInfo(name), page, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
