"""`wilks grade` from a cold start, on a class of model-written answers. Half hand in notebooks."""

import json
import random
import subprocess
import sys

import pytest

from tests.grader.answers import OWN, notebook, verdicts, zipped
from wilks.grader.exercises import BUILT_IN

CLOSED_FORM = ["schur_complement", "normal_profile_lr", "regression_mle"]


@pytest.mark.parametrize(
    ("students", "exercises"),
    [(200, CLOSED_FORM), (2000, CLOSED_FORM), (200, list(BUILT_IN))],
    ids=["200x3", "2000x3", "200x14"],
)
def test_grade_a_class(benchmark, tmp_path, size, students, exercises):
    exercises = exercises[: size(len(exercises), few=1)]
    rng = random.Random(1)
    honest = {name: [a for a in OWN if a.exercise == name and a.label == "correct"] for name in exercises}
    anyone = {name: [a for a in OWN if a.exercise == name] for name in exercises}
    work = {
        str(k): [rng.choice(rng.choice([honest, anyone])[name]) for name in exercises]
        for k in range(size(students, few=2))
    }
    files = {}
    for id, answers in work.items():
        cells = [f"student = {id}", *(answer.code for answer in answers)]
        files |= {f"{id}.py": "\n".join(cells)} if int(id) % 2 else {f"{id}.ipynb": notebook(*cells)}
    (tmp_path / "class.zip").write_bytes(zipped(files))
    (tmp_path / "hw.toml").write_text(f"exercises = {exercises}\nseed = 1")
    command = [sys.executable, "-m", "wilks", "grade", "class.zip", "--assignment", "hw.toml"]
    command += [] if sys.platform == "linux" else ["--trust"]

    benchmark.pedantic(subprocess.run, [command], {"cwd": tmp_path, "check": True}, rounds=1)

    records = json.loads((tmp_path / "graded" / "results.json").read_bytes())["submissions"]
    passed = {r["id"]: [verdict in ("correct", "unstable") for verdict in verdicts(r)] for r in records}
    assert passed == {id: [a.label in ("correct", "unstable") for a in answers] for id, answers in work.items()}
