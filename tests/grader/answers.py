"""Reads labelled answers: code under lines of `### ... label | why`."""

import re
from pathlib import Path
from typing import NamedTuple

from wilks.grader.exercises import BUILT_IN

SAMPLES = Path(__file__).with_name("samples")


class Answer(NamedTuple):
    exercise: str
    label: str
    why: str
    code: str

    def function(self):
        names = {}
        exec(self.code, names)
        return names[self.exercise]


def read(path):
    imports, *parts = re.split(r"(?m)^### ", path.read_text("utf-8"))
    for part in parts:
        heading, _, code = part.partition("\n")
        exercise = next(name for name in re.findall(r"def (\w+)", code) if name in BUILT_IN)
        yield Answer(exercise, *heading.split(" | ")[-2:], imports + code)


OWN = list(read(SAMPLES / "answers.txt"))
