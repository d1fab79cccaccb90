"""`wilks verify FILE`, and the notes' own sheet of worked formulas."""

import json
import shutil
from pathlib import Path

import pytest

import wilks as package
from tests.command import wilks
from wilks.verification.documents import read_sheet
from wilks.verification.statements import worked_formulas

RIGHT = r"""\section{Waiting times}
Let $X_i \sim \mathrm{Exp}(\lambda)$ with $f(x;\lambda) = \lambda e^{-\lambda x}$ for $x > 0$.
\begin{align*}
\ell(\lambda) &= n \log \lambda - \lambda \sum x_i \\
\hat\lambda &= \frac{1}{\bar x}
\end{align*}
This line has a stray bracket: $\ell(1) = -n \bar x)$.
"""
WRONG = RIGHT.replace(r"\frac{1}{\bar x}", r"\frac{2}{\bar x}")


def verify(folder, files, *options, env=None):
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    run = wilks("verify", *files, *options, "--json", "out.json", cwd=folder, env=env)
    assert "Traceback" not in run.stderr
    return run, json.loads((folder / "out.json").read_text())


def test_a_right_page_passes_with_its_unchecked_count_and_loads_nothing_needless(tmp_path):
    run, result = verify(tmp_path, {"2강 노트.TEX": RIGHT}, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (run.returncode, result["passed"], result["claims"]) == (0, True, [])
    assert run.stdout.splitlines()[-1].endswith("Unchecked: 1.")
    assert "2강 노트.TEX:7: unchecked:" in run.stdout
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert not loaded & {"pytest", "hypothesis", "matplotlib"}


@pytest.mark.parametrize(
    ("lang", "line", "answer"), [("en", "fails", "one step is false"), ("ko", "실패", "틀린 단계가 1개")]
)
def test_a_misprint_is_given_at_its_line(tmp_path, lang, line, answer):
    run, result = verify(tmp_path, {"a.tex": WRONG}, "--lang", lang)
    assert (run.returncode, result["passed"]) == (1, False)
    assert f"\na.tex:5: {line}: " in run.stdout
    assert answer in run.stdout.splitlines()[-1]
    (step,) = [step for step in result["steps"] if step["status"] == "fails"]
    assert (step["file"], step["line"]) == ("a.tex", 5)
    assert step["text"]
    assert step["reason" if lang == "en" else "reason_ko"] in run.stdout


def test_a_file_with_nothing_checked_is_no_pass_even_beside_a_right_one(tmp_path):
    run, _ = verify(tmp_path, {"a.tex": RIGHT, "b.md": "Only words, and $x$."})
    assert run.returncode == 1
    assert "FAILED: nothing in b.md could be checked." in run.stdout


def test_an_unreadable_file_costs_no_other_its_result(tmp_path):
    run, result = verify(tmp_path, {"a.ipynb": "{", "b.tex": WRONG}, "absent.md")
    assert run.returncode == 2
    assert all(text in run.stdout for text in ("a.ipynb could not be read", "absent.md could not be", "b.tex:5: fails"))
    assert [document["fails"] for document in result["documents"]] == [0, 1, 0]


def test_a_document_cannot_drive_the_terminal(tmp_path):
    run, _ = verify(tmp_path, {"a.md": "$q = r + \x1b[2J z$ and [bold]$u = v$"})
    assert "a.md:1: unchecked" in run.stdout
    assert "\x1b" not in run.stdout


@pytest.mark.parametrize("statement", worked_formulas())
def test_every_line_of_the_sheet_is_judged(statement):
    steps = read_sheet(statement)
    assert {step["status"] for step in steps} == {"holds", "defines"}
    assert len({step["line"] for step in steps}) == len(worked_formulas()[statement])


def test_a_misprint_in_the_displayed_formula_fails_the_run(tmp_path):
    copy = shutil.copytree(Path(package.__file__).parent, tmp_path / "wilks")
    sheet, misprint = copy / "verification/texts/worked.tex", r"c^2 \left(c^2 + 7\right)"
    sheet.write_text(sheet.read_text("utf-8").replace(r"c^2 \left(c^2 + \frac{1}{2}\right)", misprint), "utf-8")
    planted = {"PYTHONPATH": str(tmp_path), "PYTEST_XDIST_AUTO_NUM_WORKERS": "0"}
    assert misprint in wilks("show", "ex-1.3", cwd=tmp_path, env=planted).stdout

    run = wilks("verify", "ex-1.3", "--html", "report.html", cwd=tmp_path, env=planted)
    line = 1 + sheet.read_text("utf-8").partition(misprint)[0].count("\n")
    assert run.returncode == 1
    assert f"worked.tex:{line}: fails" in run.stdout
    assert "FAILED: a printed formula did not hold (Exercise 1.3)." in run.stdout
    assert 'class="bad marked"' in (tmp_path / "report.html").read_text("utf-8")
