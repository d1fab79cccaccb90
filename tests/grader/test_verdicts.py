"""Each kind of reply gets its verdict, and the feedback has just the rows that the verdict calls for."""

from dataclasses import FrozenInstanceError

import pytest

from wilks.grader.judge import judge
from wilks.grader.key import Case, Key

CASES = [Case([n], 10.0 * n, 1, hard=n == 3, underflows=False) for n in (1, 2, 3)]
KEY = Key("tenfold", ["n"], ["answer"], "Theorem 1.2", 1e-6, CASES, [], [])
RIGHT = [{"value": case.value} for case in CASES]
EVIDENCE = {"Input", "Expected", "Your function"}


def rows(verdict):
    return {label for label, _, _ in verdict.details()} - {"Mistake"}


def test_right_answers_need_no_feedback():
    verdict = judge(KEY, RIGHT, "en")
    assert (verdict.verdict, bool(verdict), verdict.details()) == ("correct", True, [])


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        *[({"value": value}, "wrong") for value in (7.0, [20.0, 30.0], [[1], [1, 2]], "text", {}, 10**400, None)],
        ({"other": "'text'"}, "wrong"),
        ({"error": "ZeroDivisionError"}, "error"),
        ({"ended": "crash"}, "error"),
        ({"ended": "memory"}, "error"),
        ({"ended": "timeout"}, "timeout"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_failure_counts_on_an_ordinary_input_and_is_advice_on_a_hard_one(reply, kind):
    ordinary, hard = judge(KEY, [RIGHT[0], reply], "en"), judge(KEY, [*RIGHT[:2], reply], "en")
    assert (ordinary.verdict, bool(ordinary), ordinary.counterexample) == (kind, False, "tenfold(2)")
    assert (hard.verdict, bool(hard), hard.counterexample) == ("unstable", True, "tenfold(3)")
    assert (rows(ordinary), rows(hard)) == (EVIDENCE | {"Reread"}, EVIDENCE | {"Advice"})


@pytest.mark.parametrize(("error", "kind"), [(0.9e-6, "correct"), (1.1e-6, "wrong"), (-1.1e-6, "wrong")])
def test_the_tolerance_is_relative(error, kind):
    assert judge(KEY, [{"value": 10 * (1 + error)}, *RIGHT[1:]], "en").verdict == kind


@pytest.mark.parametrize(("record", "field"), [(KEY, "tolerance"), (CASES[0], "value")])
def test_a_key_that_a_class_shares_cannot_be_changed(record, field):
    with pytest.raises(FrozenInstanceError):
        setattr(record, field, 0)
