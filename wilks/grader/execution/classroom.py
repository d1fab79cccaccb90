"""Grades a class on every core, saving results as they come and reusing those of an interrupted run."""

import json
import queue
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from wilks.grader.assignment import Assignment
from wilks.grader.execution.marking import Record, mark, unmarked
from wilks.grader.execution.sandbox import Access, Sandbox
from wilks.grader.intake.submissions import Submission
from wilks.grader.intake.work import Work, work_in
from wilks.grader.output.results import Results

SAVE_SECONDS = 0.5


def _digest(*parts: Any) -> str:
    def plain(value: Any) -> Any:
        return sha256(value).hexdigest() if isinstance(value, bytes) else vars(value)

    return sha256(json.dumps(parts, default=plain).encode()).hexdigest()[:32]


class Marker:
    """Marks a submission, unless an earlier run has marked the same work under the same conditions."""

    def __init__(self, task: Assignment, results: Results, access: Access, encoding: str | None) -> None:
        self.keys, self.rules = [exercise.key(results.seed) for exercise in task.exercises], task.rules
        self.access, self.encoding = access, encoding
        self.earlier: Mapping[str, Record] = results.earlier
        grader = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
        # Installing the package that a student's code lacked must lead to a new mark.
        installed = [sorted(path.name for path in Path(folder).glob("*")) for folder in access.import_path]
        self.conditions = _digest(self.keys, self.rules, access.isolation, grader, installed)

    def _mark(self, id: str, work: Work, sandbox: Sandbox) -> Record:
        digest, known = _digest(self.conditions, work), self.earlier.get(id, {})
        if known.get("digest") == digest and known["exercises"] and not known["review"]:
            return known
        marks = work.with_doubts(mark(work.code, self.keys, self.rules, sandbox, work.data), self.rules.language)
        return marks | {"digest": digest}

    def marks(self, submission: Submission, sandbox: Sandbox) -> Record:
        about: Record = {"file": ", ".join(file.path for file in submission.files), "notes": []}
        try:
            work = work_in(submission, list(self.rules.points), self.encoding)
            about = {"file": ", ".join(work.code), "notes": work.notes(self.rules.language)}
            return self._mark(submission.id, work, sandbox) | about
        except Exception as error:
            return unmarked(error, self.rules.language) | about


def grade(
    submissions: Sequence[Submission],
    marker: Marker,
    results: Results,
    *,
    settle: Callable[[Record, Submission], Record],
    jobs: int,
    advance: Callable[[int], None],
) -> None:
    """Fills in `results`. `settle` makes a student's record from the marks, which a team's members share."""
    teams: dict[tuple[str, ...], list[Submission]] = {}
    for submission in submissions:
        teams.setdefault(tuple(file.path for file in submission.files), []).append(submission)
    idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
    finished: queue.SimpleQueue[Future[list[Record]]] = queue.SimpleQueue()

    def records_of(team: list[Submission]) -> list[Record]:
        sandbox = idle.get()
        try:
            marks = marker.marks(team[0], sandbox)
        finally:
            idle.put(sandbox)
        return [settle(marks, member) for member in team]

    waiting, unsaved, due = len(teams), False, 0.0
    with ExitStack() as stack:  # unwinds from the bottom: end the students' processes, drop the queue, save
        stack.callback(lambda: results.save(complete=not waiting))
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        for _ in range(jobs):
            idle.put(stack.enter_context(Sandbox(marker.access)))
        for team in teams.values():
            pool.submit(records_of, team).add_done_callback(finished.put)
        while waiting:
            with suppress(queue.Empty):
                records = finished.get(timeout=SAVE_SECONDS).result()
                results.records |= {record["id"]: record for record in records}
                waiting, unsaved = waiting - 1, True
                advance(len(records))
            if unsaved and (started := time.monotonic()) > due:
                results.save(complete=False)
                # The file grows with the class, so saving is held to a twentieth of the time.
                unsaved, due = False, started + max(SAVE_SECONDS, 20 * (time.monotonic() - started))
