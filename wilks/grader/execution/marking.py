"""Marks one submission: runs it, starting afresh after whatever ends its process, and makes its record."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from wilks.grader.execution.inside.calls import Reply
from wilks.grader.execution.sandbox import Sandbox
from wilks.grader.intake import recovery
from wilks.grader.intake.recovery import Statement
from wilks.grader.intake.sources import Cell
from wilks.grader.judging.answer_key import Key
from wilks.grader.judging.judge import Verdict, describe, judge
from wilks.grader.messages import Unreadable, printable
from wilks.language import speaker

Record = dict[str, Any]
Code = Mapping[str, Sequence[Cell]]
MAX_RESTARTS = 40
MAX_PACKAGE_DEPTH = 3
# Loaded once for the class, not once for each student, when a submission mentions the package.
LIBRARIES = ("scipy.stats", "pandas", "matplotlib.pyplot", "seaborn", "sympy", "mpmath", "statsmodels.api")


@dataclass(frozen=True)
class Rules:
    points: dict[str, float]
    language: str = "en"
    time_limit: float = 10
    memory_limit: int = 1024
    unstable_credit: float = 1
    forbidden_imports: Sequence[str] = ()

    def credit(self, verdict: Verdict) -> float:
        shares = {"correct": 1, "unstable": self.unstable_credit}
        return self.points[verdict.exercise] * shares.get(verdict.verdict, 0)


def _definitions(statements: Sequence[Statement]) -> dict[str, Statement]:
    return {name: statement for statement in statements for name in statement.defines}


def _programs(code: Code, names: Sequence[str]) -> list[list[Statement]]:
    """The files to run. Of several, those that name an exercise; the rest can be imported."""
    files = [recovery.statements(cells) for cells in code.values()]
    if len(files) > 1:  # an untouched starter file beside the answers is no second answer
        files = [[s for s in file if not s.is_stub] for file in files]
    defined = list(map(_definitions, files))
    for name in names:
        versions = [found[name] for found in defined if name in found]
        if len({ast.dump(version.tree) if version.tree else version.code for version in versions}) > 1:
            places = ", ".join(version.label for version in versions)
            raise Unreadable("{name} is defined differently in {files}. Keep one.", name=name, files=places)
    # Not only by `def`: an answer may be an alias, an import, or a definition under `try`.
    answering = [file for file in files if any(name in statement.code for statement in file for name in names)]
    return answering or files


def _modules(code: Code) -> dict[str, str]:
    """The .py files by each path that an import may take to them: fit.py, lib/fit.py and hw/lib/fit.py."""
    modules: dict[str, str] = {}
    for path, cells in code.items():
        folders = PurePosixPath(path).parent.parts[-MAX_PACKAGE_DEPTH:]
        tails = [folders[k:] for k in range(len(folders) + 1) if all(map(str.isidentifier, folders[k:]))]
        for cell in cells:
            if cell.label.endswith(".py"):
                modules |= {"/".join([*tail, cell.label]): cell.code for tail in tails}
    return modules


def _run(
    program: Sequence[Statement], code: Code, keys: Sequence[Key], rules: Rules, sandbox: Sandbox
) -> tuple[dict[Statement, Reply], dict[str, list[Reply]]]:
    """What became of each statement, and each function's replies."""
    runnable = [statement for statement in program if statement.tree]
    needed = dict(zip(runnable, recovery.needed([s.tree for s in program if s.tree]), strict=True))
    text = "\n".join(statement.code for statement in runnable)
    libraries = [library for library in LIBRARIES if library.partition(".")[0] in text]
    modules = _modules(code) if len(code) > 1 else {}
    outcomes: dict[Statement, Reply] = {}
    answers: dict[str, list[Reply]] = {}
    while waiting := [key for key in keys if key.name not in answers]:
        restarts = len(needed) - len(runnable)
        if restarts > MAX_RESTARTS:
            raise Unreadable("More than 40 statements outside its functions hang or crash.")
        try_out = rules.time_limit / (5 if restarts < 3 else 50)  # a file of endless loops must not hold up the class
        job = {
            "statements": [(statement.label, statement.line, statement.code) for statement in runnable],
            "calls": {key.name: [case.args for case in key.cases] for key in waiting},
            "forbidden": rules.forbidden_imports,
            "memory": rules.memory_limit,
        }
        limits = [rules.time_limit if needed[statement] else try_out for statement in runnable]
        limits += [rules.time_limit for key in waiting for _ in key.cases]
        replies = sandbox.run(job, limits, libraries, modules)
        outcomes.update(zip(runnable, replies, strict=False))
        if len(replies) <= len(runnable):  # a statement ended the process: start again without it
            del runnable[len(replies) - 1]
            continue
        replies = replies[len(runnable) :]
        for key in waiting:
            own, replies = replies[: len(key.cases)], replies[len(key.cases) :]
            # What an earlier function left behind may have ended this one, which then goes first next time.
            if own and (key is waiting[0] or own[-1].get("ended") not in ("memory", "crash")):
                answers[key.name] = own
    return outcomes, answers


def _run_apart(
    programs: Sequence[Sequence[Statement]], code: Code, keys: Sequence[Key], rules: Rules, sandbox: Sandbox
) -> tuple[dict[Statement, Reply], dict[str, list[Reply]]]:
    """Each file in a process of its own, since two may give one name to different helpers."""
    owner = {name: program for program in programs for name in _definitions(program)}
    outcomes: dict[Statement, Reply] = {}
    answers: dict[str, list[Reply]] = {}
    for program in programs:
        unfound = [key for key in keys if key.name not in answers or answers[key.name][0].get("missing")]
        ran, replies = _run(
            program, code, [key for key in unfound if owner.get(key.name, program) is program], rules, sandbox
        )
        outcomes |= ran
        answers |= replies
    return outcomes, answers


def _skipped(program: Sequence[Statement], outcomes: Mapping[Statement, Reply], lang: str) -> dict[Statement, str]:
    reasons = {
        statement: describe(outcomes[statement], lang) if statement.tree else printable(statement.error)
        for statement in program
        if not statement.tree or outcomes.get(statement)
    }
    return {statement: reason or speaker(lang)("a notebook command") for statement, reason in reasons.items()}


def _redefined(program: Sequence[Statement], failed: Sequence[str]) -> Iterator[tuple[str, Statement]]:
    """Which of the `failed` functions and their helpers have several versions, each with its last.

    A notebook's cells are often run out of order, and two questions often give one name to different helpers.
    """
    last = _definitions(program)
    suspects = {used for name in failed if name in last for used in {name, *last[name].reads}}
    changed = {name for s in program for name in s.defines if not s.is_stub and s.code != last[name].code}
    return ((name, last[name]) for name in sorted(suspects & changed))


def _doubts(
    verdicts: Sequence[Verdict], programs: Sequence[Sequence[Statement]], skipped: Mapping[Statement, str], lang: str
) -> Iterator[str]:
    """Why the teacher may want to look at a graded submission."""
    say = speaker(lang)
    errors = [verdict.got or "" for verdict in verdicts if verdict.verdict == "error"]
    if not any(verdict or verdict.verdict == "wrong" for verdict in verdicts):
        yield say("No function returned an answer.")
    failed = [verdict.exercise for verdict in verdicts if not verdict]
    for name, last in chain.from_iterable(_redefined(program, failed) for program in programs):
        yield say("{name} is defined more than once. The last counted: {place}", name=name, place=last.place)
    if any("NameError" in error for error in errors):
        # Notebook commands come last, or they would crowd out the import that failed.
        reasons = [skipped[s] for s in sorted(skipped, key=lambda s: not (s.tree or s.error))]
        yield from (say("A function may depend on a skipped line: {reason}", reason=reason) for reason in reasons[:3])
    yield from dict.fromkeys(error for error in errors if "ModuleNotFoundError" in error)


def mark(code: Code, keys: Sequence[Key], rules: Rules, sandbox: Sandbox) -> Record:
    lang, say, names = rules.language, speaker(rules.language), [key.name for key in keys]
    programs = _programs(code, names)
    program = list(chain.from_iterable(programs))
    outcomes, answers = _run_apart(programs, code, keys, rules, sandbox)
    skipped, defined = _skipped(program, outcomes, lang), _definitions(program)
    spare = {name.lower(): name for name in defined if name not in names}
    verdicts, doubts = [], []
    for key in keys:
        if defined.get(key.name) in skipped:
            verdicts.append(Verdict(key.name, "error", got=skipped[defined[key.name]], language=lang))
        elif answers[key.name][0].get("missing"):
            advice = say("There is no function named {name}.", name=key.name)
            if near := get_close_matches(key.name, spare, 1):
                advice += " " + say("Is {near} meant to be it?", near=spare[near[0]])
                doubts.append(advice)
            verdicts.append(Verdict(key.name, "missing", got=advice, language=lang))
        else:
            verdicts.append(judge(key, answers[key.name], lang))
    if not defined and (skipped or not program) and all(verdict.verdict == "missing" for verdict in verdicts):
        raise Unreadable("It is empty, or holds no Python function.")
    return {
        "score": round(sum(map(rules.credit, verdicts)), 6),
        "review": None,
        "doubts": [*doubts, *_doubts(verdicts, programs, skipped, lang)],
        "exercises": {v.exercise: asdict(v) | {"score": rules.credit(v)} for v in verdicts},
        "skipped": [
            {"place": s.place, "code": printable(s.code.partition("\n")[0][:100]), "reason": reason}
            for s, reason in skipped.items()
        ],
    }


def unmarked(error: Exception, lang: str) -> Record:
    """The record of a submission that could not be read, or on which the grader itself failed."""
    if not isinstance(error, Unreadable):
        error = Unreadable("The grader itself failed on it: {error}", error=repr(error))
    return {"score": None, "review": error.reason(lang), "doubts": [], "exercises": {}, "skipped": []}


def verdicts_in(record: Record) -> list[Verdict]:
    stored = record["exercises"].values()
    return [Verdict(**{field: value for field, value in fields.items() if field != "score"}) for fields in stored]


def skipped_in(record: Record, lang: str) -> list[str]:
    return [speaker(lang)("Skipped {place}: {code} ({reason})", **line) for line in record["skipped"]]
