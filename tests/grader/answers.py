"""Students' answers, and the files that they come in."""

import io
import json
import re
import zipfile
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
    """Labelled answers: code under lines of `### ... label | why`."""
    imports, *parts = re.split(r"(?m)^### ", path.read_text("utf-8"))
    for part in parts:
        heading, _, code = part.partition("\n")
        exercise = next(name for name in re.findall(r"def (\w+)", code) if name in BUILT_IN)
        yield Answer(exercise, *heading.split(" | ")[-2:], imports + code)


OWN = list(read(SAMPLES / "answers.txt"))

WALD = """\
def wald_statistic(theta_hat, theta0, info, n):
    d = theta_hat - theta0
    return n * d @ info @ d
"""
REGRESSION = """\
import numpy as np

def regression_mle(x, y):
    b = np.mean((x - x.mean()) * (y - y.mean())) / x.var()
    return y.mean() - b * x.mean(), b, np.var(y - b * x)
"""
RIGHT = WALD + REGRESSION
UNBIASED = RIGHT.replace("y - b * x)", "y - b * x, ddof=2)")


def wald_doing(statement):
    """Two right answers, but that the first does `statement` before it answers."""
    return RIGHT.replace("    d = ", f"    {statement}\n    d = ")


def notebook(*sources):
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": text} for text in sources]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def verdicts(record):
    return [exercise["verdict"] for exercise in record["exercises"].values()]
