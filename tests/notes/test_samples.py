"""Whole documents, as they stand and with misprints planted in them."""

import re
from pathlib import Path
from random import Random

import pytest

from wilks.notes.checking import check

PROOFS = Path(__file__).with_name("documents") / "proofs.md"
MISPRINTS = [(r"(?<= )-(?= )", "+"), (r"\^2", "^3"), (r"(?<=\\frac\{)n", "2n"), (r"(?<=\\)mu\b", "sigma")]


def lines_that(status, steps):
    return [step.line for step in steps if step.status == status]


@pytest.mark.parametrize(
    ("name", "fails", "unchecked"),
    [
        ("lecture10.tex", [], []),
        ("bin-mle.md", [], []),
        ("poiss-mle.md", [], []),
        ("slr-mle.md", [45], [91]),
        ("slr-ols.md", [123], []),
    ],
)
def test_the_samples(shared, name, fails, unchecked):
    steps = check(shared / "cases" / "documents" / name)
    assert (lines_that("fails", steps), lines_that("unchecked", steps)) == (fails, unchecked)
    assert len(lines_that("holds", steps)) > 10


def test_right_proofs_hold():
    steps = check(PROOFS)
    assert [step.text for step in steps if step.status in ("fails", "unchecked")] == []


@pytest.mark.parametrize("section", ["Normal sample", "Counts with exposure"])
def test_a_planted_misprint_fails_at_its_own_line_alone(tmp_path, section):
    lines = PROOFS.read_text("utf-8").split("\n")
    steps = check(PROOFS, sections=[section])
    judged = set(lines_that("holds", steps)) - set(lines_that("defines", steps))
    sites = [
        (line, match.span(), new)
        for line in sorted(judged)
        for old, new in MISPRINTS
        for match in re.finditer(old, lines[line - 1])
        if match.start() > lines[line - 1].rindex("= ")
    ]
    for line, (start, end), new in Random(0).sample(sites, 4):
        planted = lines[line - 1][:start] + new + lines[line - 1][end:]
        (tmp_path / "planted.md").write_text("\n".join([*lines[: line - 1], planted, *lines[line:]]), "utf-8")
        assert lines_that("fails", check(tmp_path / "planted.md", sections=[section])) == [line], planted
