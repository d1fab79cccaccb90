"""The starter checks a student's work with numpy alone, and gives nothing away."""

import ast
import contextlib
import io
import json
import re
import subprocess
import sys
from pathlib import Path

from tests.grader.answers import OWN, REGRESSION, RIGHT, UNBIASED, write
from wilks.grader import assignment
from wilks.grader.output.starter import starters

CHECK = "def self_check"


def filled(starter, answers):
    return starter.replace(CHECK, f"{answers}\n{CHECK}")


def outcomes(*cells):
    names = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for cell in cells:
            exec(cell, names)
    return dict(re.findall(r"(?m)^(\w+): (.*)", printed.getvalue()))


def test_the_self_check_agrees_with_the_labels_and_holds_no_graded_input():
    names = ["schur_complement", "regression_mle", "normal_information", "two_sample_lr"]
    task = assignment.load(None, exercises=names, seed=5)
    script = starters(task)[".py"]
    assert set(outcomes(script).values()) == {"not written yet"}
    assert "wilks" not in script.lower() and re.findall(r"(?m)^ *(?:import|from) .*", script) == ["import numpy as np"]
    for key in (exercise.key(5) for exercise in task.exercises):
        assert script.count(f"{key.name}(") == 4 and not any(key.line(case) in script for case in key.cases)

    answers = [answer for answer in OWN if answer.exercise in names and answer.label in ("correct", "wrong")]
    said = {answer: outcomes(filled(script, answer.code))[answer.exercise] for answer in answers}
    assert [a.why for a in answers if said[a].startswith(("right", "close")) != (a.label == "correct")] == []


def test_a_student_fills_in_either_starter_and_is_graded_on_it(wilks, grade):
    import nbformat  # slow to load

    assert wilks("starter --assignment hw.toml --lang ko").exit_code == 0
    script, notebook = Path("hw_starter.py").read_text("utf-8"), nbformat.read("hw_starter.ipynb", 4)
    nbformat.validate(notebook)
    notebook.cells.insert(-1, nbformat.v4.new_code_cell(UNBIASED))
    said = outcomes(*(cell["source"] for cell in notebook.cells if cell["cell_type"] == "code"))
    assert "맞습니다" in said["wald_statistic"] and "regression_mle(np.array(" in said["regression_mle"]

    write("in", {"a.py": filled(script, RIGHT), "b.ipynb": json.dumps(notebook), "c.py": filled(script, REGRESSION)})
    assert [record["score"] for record in grade("in").values()] == [2, 1, 1]
    ast.parse(script, feature_version=(3, 8))
    alone = "import runpy, sys; sys.modules.update(wilks=None, scipy=None); runpy.run_path('in/a.py', {}, '__main__')"
    run = subprocess.run([sys.executable, "-X", "utf8", "-c", alone], capture_output=True, encoding="utf-8")
    assert run.stdout.count("맞습니다") == 2
