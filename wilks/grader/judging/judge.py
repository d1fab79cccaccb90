"""From what a function returned on the ladder of inputs to its verdict. Every way of grading ends here."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wilks.grader.execution.inside.calls import Reply
from wilks.grader.judging.answer_key import Example, Key, close, finite
from wilks.grader.judging.diagnosis import Diagnosis
from wilks.grader.messages import printable
from wilks.language import speaker, translate

VERDICTS = ("correct", "unstable", "wrong", "error", "timeout", "missing")
MAX_SHOWN = 1500
ENDINGS = {
    "timeout": "It passed the time limit.",
    "memory": "It passed the memory limit.",
    "crash": "It ended the Python process.",
}


@dataclass(frozen=True)
class Verdict:
    """True if the function is right on every ordinary input. It prints as the student's feedback."""

    exercise: str
    verdict: str
    mistake: str | None = None
    counterexample: str | None = None
    expected: str | None = None
    got: str | None = None
    reread: str | None = None
    changes_arguments: bool = False
    language: str = "en"

    def __bool__(self) -> bool:
        return self.verdict in ("correct", "unstable")

    def details(self) -> list[tuple[str, str, bool]]:
        """The feedback, a row each: its label, its text, and whether that is code."""
        say = speaker(self.language)
        advice = say(
            "Right on ordinary inputs, but it loses its digits or fails on this hard one. Centre data before "
            "squaring, work with logarithms (gammaln), and give a search room."
        )
        changed = say("It changes an array that it was given. Work on a copy.")
        rows = [
            (say("Mistake"), self.mistake, False),
            (say("Advice"), advice if self.verdict == "unstable" else None, False),
            (say("Input"), self.counterexample, True),
            (say("Expected"), self.expected, True),
            (say("Your function"), self.got, bool(self.counterexample)),
            (say("Reread"), self.reread, False),
            (say("Note"), changed if self.changes_arguments else None, False),
        ]
        return [(label, text, is_code) for label, text, is_code in rows if text]

    def __repr__(self) -> str:
        head = f"{self.exercise}: {translate(self.verdict, self.language)}"
        return "\n".join([head, *(f"  {label}: {text}" for label, text, _ in self.details())])


def _shown(value: object) -> str:
    """Numbers to eight digits, which is enough to see a miss of one part in a million."""
    text = re.sub(r"\d+\.\d+(e[+-]\d+)?", lambda number: f"{float(number.group()):.8g}", json.dumps(value))
    return text[:MAX_SHOWN]


def _failed(reply: Reply) -> bool:
    return "ended" in reply or "error" in reply


def describe(reply: Reply, lang: str) -> str:
    """How a step failed to return."""
    if "ended" in reply:
        return translate(ENDINGS.get(reply["ended"], ENDINGS["crash"]), lang)
    return printable(reply.get("error", "?") + (f" ({reply['place']})" if "place" in reply else ""))


def _outcome(reply: Reply, case: Example, lang: str) -> str:
    if _failed(reply):
        return describe(reply, lang)
    got = finite(reply.get("value"))
    if got is not None and got.shape != np.shape(case.value):
        shapes = {"got": got.shape, "expected": np.shape(case.value)}
        return f"{_shown(reply['value'])}  " + translate("(shape {got}, not {expected})", lang, **shapes)
    return printable(_shown(reply["value"]) if "value" in reply else str(reply.get("other")))


def _is_right(reply: Reply, case: Example, tolerance: float) -> bool:
    # Student code can write its own reply, and one right value beside "ended" must not stand for the whole ladder.
    return "ended" not in reply and close(finite(reply.get("value")), np.array(case.value), case, tolerance)


def _kind_of_miss(reply: Reply) -> str:
    if reply.get("ended") == "timeout":
        return "timeout"
    return "error" if _failed(reply) else "wrong"


def judge(key: Key, replies: Sequence[Reply], lang: str) -> Verdict:
    """`replies` follow `key.cases`, and stop early only after one that says the process ended."""
    changed = any(reply.get("changed") for reply in replies)
    verdict = partial(Verdict, key.name, changes_arguments=changed, language=lang)
    for case, reply in zip(key.cases, replies, strict=True):
        if not _is_right(reply, case, key.tolerance):
            break
    else:
        return verdict("correct")
    evidence = key.line(case), _shown(case.value), _outcome(reply, case, lang)
    if case.hard:
        return verdict("unstable", None, *evidence)
    ordinary = replies[: sum(not case.hard for case in key.cases)]
    finished = not any("ended" in each for each in ordinary)
    mistake = Diagnosis(key, ordinary, speaker(lang)).name() if finished else None
    return verdict(_kind_of_miss(reply), mistake, *evidence, translate(key.statement, lang) or None)
