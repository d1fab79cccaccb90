"""Grades a class on every core, saving results as they come and reusing those of an interrupted run."""

import json
import queue
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import asdict
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wilks.grader.assignment import Assignment, new_seed
from wilks.grader.execution.marking import Record, mark, unmarked, verdicts_in
from wilks.grader.execution.sandbox import Access, Sandbox
from wilks.grader.intake.submissions import Submission
from wilks.grader.messages import Refused, printable
from wilks.grader.output.folder import OutputFolder
from wilks.language import speaker

VERSION = 1
SAVE_SECONDS = 0.5
Results = dict[str, Any]


def _digest(*parts: Any) -> str:
    return sha256(json.dumps(parts, default=vars).encode()).hexdigest()[:32]


def begin(out: OutputFolder, assignment: Assignment, source: Path, ids: Sequence[str]) -> Results:
    """This run's heading, and the records already in `out`. Another job's results are never replaced."""
    stored = out.read("results.json")
    earlier: Results = json.loads(stored) if stored else {"seed": new_seed(), "submissions": []}
    results = {
        "version": VERSION,
        "title": assignment.title,
        "source": printable(str(source.resolve())),
        "seed": earlier["seed"] if assignment.seed is None else assignment.seed,
        "drawn_with": {library: version(library) for library in ("numpy", "hypothesis")},
        "rules": asdict(assignment.rules),
    }
    if stored:
        others = {record["id"] for record in earlier["submissions"]} - set(ids)
        conflicts = {
            "a newer Wilks": earlier["version"] > VERSION,
            "another seed": earlier["seed"] != results["seed"],
            "other exercises": earlier["rules"]["points"].keys() != assignment.rules.points.keys(),
            "other submissions": others and earlier["source"] != results["source"],
        }
        if what := next(filter(conflicts.get, conflicts), None):
            raise Refused(f"{out.root} holds results from {what}. Choose another --out")
    return results | {"submissions": earlier["submissions"]}


def grade(
    submissions: Sequence[Submission],
    assignment: Assignment,
    begun: Results,
    access: Access,
    out: OutputFolder,
    *,
    encoding: str | None,
    jobs: int,
    advance: Callable[[], None],
) -> Results:
    keys, rules = [exercise.key(begun["seed"]) for exercise in assignment.exercises], assignment.rules
    grader = [path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    # Installing the package that a student's code lacked must lead to a new mark.
    installed = [sorted(path.name for path in Path(folder).glob("*")) for folder in access.import_path]
    conditions = _digest(keys, rules, access.isolation, grader, installed)
    say = speaker(rules.language)
    earlier = {record["id"]: record for record in begun["submissions"]}
    records = {submission.id: earlier.get(submission.id) for submission in submissions}
    idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
    finished: queue.SimpleQueue[Future[Record]] = queue.SimpleQueue()

    def record_of(submission: Submission) -> Record:
        about: Record = {"id": submission.id, "name": submission.name, "file": submission.files[0].path}
        sandbox = idle.get()
        try:
            code = submission.code(encoding)
            about |= {"file": ", ".join(code), "digest": _digest(conditions, code)}
            known: Record = earlier.get(submission.id, {})
            if known.get("digest") == about["digest"] and not known["review"]:
                return known
            record = about | mark(code, keys, rules, sandbox)
            missing = any(verdict.verdict == "missing" for verdict in verdicts_in(record))
            if missing and (unread := ", ".join(submission.unread(encoding))):
                record["doubts"].append(say("A missing function may be in {files}, which was not read.", files=unread))
            return record
        except Exception as error:
            return about | unmarked(error, rules.language)
        finally:
            idle.put(sandbox)

    def save(complete: bool) -> Results:
        heading = {name: value for name, value in begun.items() if name != "submissions"}
        results = heading | {"isolation": access.isolation, "complete": complete}
        results["submissions"] = list(filter(None, records.values()))
        out.write("results.json", json.dumps(results, ensure_ascii=False, indent=1).encode())
        return results

    waiting, unsaved, due = len(submissions), False, 0.0
    with ExitStack() as stack:  # unwinds from the bottom: end the students' processes, drop the queue, save
        stack.callback(lambda: waiting and save(complete=False))
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        for _ in range(jobs):
            idle.put(stack.enter_context(Sandbox(access)))
        for submission in submissions:
            pool.submit(record_of, submission).add_done_callback(finished.put)
        while waiting:
            with suppress(queue.Empty):
                record = finished.get(timeout=SAVE_SECONDS).result()
                records[record["id"]], waiting, unsaved = record, waiting - 1, True
                advance()
            if unsaved and (started := time.monotonic()) > due:
                save(complete=False)
                # The file grows with the class, so saving is held to a twentieth of the time.
                unsaved, due = False, started + max(SAVE_SECONDS, 20 * (time.monotonic() - started))
    return save(complete=True)
