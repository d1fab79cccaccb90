"""results.json: what an earlier run left, and this run's records. Another job's results are never replaced."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wilks.grader.assignment import Assignment, new_seed
from wilks.grader.execution.marking import Record
from wilks.grader.intake.submissions import Submission
from wilks.grader.messages import Refused, printable
from wilks.grader.output.folder import OutputFolder

VERSION = 1


class Results:
    def __init__(self, out: OutputFolder, task: Assignment, source: Path) -> None:
        stored = json.loads(out.read("results.json") or "{}")
        self.out, self.source = out, source
        self.seed: int = stored.get("seed", new_seed()) if task.seed is None else task.seed
        self.heading: dict[str, Any] = {
            "version": VERSION,
            "title": task.title,
            "source": printable(str(source.resolve())),
            "seed": self.seed,
            "drawn_with": {library: version(library) for library in ("numpy", "hypothesis")},
            "rules": asdict(task.rules),
            "column": stored.get("column"),
        }
        if stored.get("version", VERSION) > VERSION:
            raise self._refusal("a newer Wilks")
        if stored and stored["seed"] != self.seed:
            raise self._refusal("another seed")
        if stored and stored["rules"]["points"].keys() != task.rules.points.keys():
            raise self._refusal("other exercises")
        self.same_source = stored.get("source") == self.heading["source"]
        self.earlier: dict[str, Record] = {record["id"]: record for record in stored.get("submissions", [])}
        self.records: dict[str, Record | None] = {}

    def _refusal(self, what: str) -> Refused:
        return Refused(f"{self.out.root} holds results from {what}. Choose another --out")

    def begin(self, submissions: Sequence[Submission]) -> list[str]:
        """Returns the ids whose grades have gone with their files. A few may, but not a class's."""
        names = {submission.id: submission.name for submission in submissions}
        paths = {file.path for submission in submissions for file in submission.files}
        # Version 0.1.1 listed only the code, by its path below the folder that wraps the class.
        tails = {path.split("/", k)[k] for path in paths for k in range(path.count("/") + 1)}

        def is_here(record: Record) -> bool:
            if record["id"] in names and (record["name"] == names[record["id"]] or not record["name"]):
                return True
            if "files" in record:
                return not paths.isdisjoint(record["files"])
            first = record["file"].partition(".zip/")
            return first[0] + first[1][:-1] in tails or not tails.isdisjoint(record["file"].split(", "))

        graded = [record for record in self.earlier.values() if record["score"] is not None]
        gone = [record["id"] for record in graded if not is_here(record)]
        # In a folder the teacher may rename a file. In a zip, some gone and some new is another class.
        exchanged = not self.source.is_dir() and names.keys() - self.earlier.keys()
        if gone and (exchanged or not self.same_source or 2 * len(gone) >= len(graded)):
            raise self._refusal(f"other submissions, such as {gone[0]}")
        self.records = {id: self.earlier.get(id) for id in names}
        return gone

    @property
    def content(self) -> dict[str, Any]:
        return self.heading | {"submissions": list(filter(None, self.records.values()))}

    def save(self, complete: bool) -> None:
        self.heading["complete"] = complete
        self.out.write("results.json", json.dumps(self.content, ensure_ascii=False, indent=1).encode())
