"""The class summary: what the teacher must look at, then each exercise's verdicts with who got them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from wilks.grader.execution.marking import Record
from wilks.grader.output.feedback import TONES
from wilks.grader.output.gradebook import Upload, score_of
from wilks.pages import render

SHOWN = 15
Groups = dict[str, list[Record]]


def _commonest_first(groups: Groups) -> list[tuple[str, list[Record]]]:
    return sorted(groups.items(), key=lambda group: (not group[0], -len(group[1])))


def tally(records: Sequence[Record], name: str) -> dict[str, Any]:
    """An exercise's students by verdict, by mistake and by error."""
    verdicts: Groups = {verdict: [] for verdict in TONES}
    mistakes: Groups = {}
    errors: Groups = {}
    for record in (record for record in records if record["exercises"]):
        answer = record["exercises"][name]
        verdicts[answer["verdict"]].append(record)
        if answer["mistake"] or answer["verdict"] == "wrong":
            mistakes.setdefault(answer["mistake"] or "", []).append(record)
        if answer["verdict"] == "error":
            errors.setdefault(re.sub(r" \(.*:\d+\)$", "", answer["got"] or "?"), []).append(record)
    return {
        "verdicts": {verdict: students for verdict, students in verdicts.items() if students},
        "mistakes": _commonest_first(mistakes),
        "errors": _commonest_first(errors),
    }


def page(results: dict[str, Any], links: Mapping[str, str], upload: Upload | None) -> str:
    records, points = results["submissions"], results["rules"]["points"]
    return render(
        "summary.html",
        results["rules"]["language"],
        results=results,
        points=points,
        links=links,
        tones=TONES,
        tallies={name: tally(records, name) for name in points},
        upload=upload,
        clashes=upload.clashes(records) if upload else [],
        score_of=score_of,
    )


def _listed(heading: str, entries: Sequence[str]) -> list[str]:
    more = [f"and {len(entries) - SHOWN} more"] if len(entries) > SHOWN else []
    return [f"{heading} ({len(entries)}):", *(f"  {entry}" for entry in [*entries[:SHOWN], *more])] if entries else []


def lines(results: dict[str, Any], upload: Upload | None, out: Path) -> Iterator[str]:
    """The summary in short, for the terminal."""
    records, total = results["submissions"], sum(results["rules"]["points"].values())
    scores = [record["score"] for record in records if not record["review"]]
    mean = f", mean {sum(scores) / len(scores):.1f} of {total:g}" if scores else ""
    yield f"Graded {len(scores)} of {len(records)}{mean}. Seed {results['seed']}, isolation {results['isolation']}."
    yield from results["warnings"]
    review = [f"{record['id']}: {record['review']}" for record in records if record["review"]]
    yield from _listed(f"To review, and decide in {out / 'decisions.csv'}", review)
    if upload:
        cells = [f"{record['id']}: {cell}, graded here as {grade:g}" for record, cell, grade in upload.clashes(records)]
        yield from _listed("Replaced in the sheet" if upload.replace else "Kept in the sheet, without --replace", cells)
    yield from _listed("No submission", [f"{student['id']} {student['name']}" for student in results["absent"]])
    yield from _listed("Late", [f"{record['id']} {record['name']}" for record in records if record["late"]])
    yield from _listed(
        "Resubmitted", [f"{record['id']}: {record['notes'][0]}" for record in records if record["notes"]]
    )
    to_upload = f", and upload {out / 'upload.csv'} (column {results['column']!r})" if upload else ""
    yield f"See {out / 'summary.html'}{to_upload}"
