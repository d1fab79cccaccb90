"""Each kind of reply gets its verdict, and the feedback has just the rows that the verdict calls for."""

import json
from dataclasses import FrozenInstanceError, asdict, replace

import numpy as np
import pytest

from wilks.grader.judging.answer_key import Example, Key, attempt
from wilks.grader.judging.judge import Verdict, judge

CASES = [Example([n], 10.0 * n, 1, hard=n == 3, underflows=False) for n in (1, 2, 3)]
KEY = Key("tenfold", ["n"], ["answer"], "Lemma 1.5", 1e-6, CASES, [("doubles it", [20.0, 40.0])], [])
RIGHT = [{"value": case.value} for case in CASES]
EVIDENCE = {"Input", "Expected", "Your function"}


def rows(verdict):
    return {label for label, _, _ in verdict.details()} - {"Mistake"}


def judged(reply, value, scale=1, tolerance=1e-6):
    """The verdict on a ladder of one case."""
    cases = [Example([1], value, scale, hard=False, underflows=False)]
    return judge(replace(KEY, cases=cases, entries=[], mistakes=[], tolerance=tolerance), [reply], "en")


def test_right_answers_need_no_feedback():
    verdict = judge(KEY, RIGHT, "en")
    assert verdict == Verdict("tenfold", "correct")
    assert (bool(verdict), verdict.details(), str(verdict)) == (True, [], "tenfold: correct")


@pytest.mark.parametrize(
    ("reply", "kind", "got"),
    [
        ({"value": 7.0}, "wrong", "7"),
        ({"value": float("inf")}, "wrong", "Infinity"),
        ({"value": [20.0, 30.0]}, "wrong", "[20, 30]  (shape (2,), not ())"),
        *[({"value": value}, "wrong", json.dumps(value)) for value in ([[1], "text"], "text", {}, 10**400, None)],
        ({"other": "'text\x1b'"}, "wrong", r"'text\x1b'"),
        ({"error": "ZeroDivisionError"}, "error", "ZeroDivisionError"),
        ({"error": "NameError", "place": "hw.py:4"}, "error", "NameError (hw.py:4)"),
        ({"ended": "crash"}, "error", "It ended the Python process."),
        ({"ended": "unheard of"}, "error", "It ended the Python process."),
        ({"ended": "memory"}, "error", "It passed the memory limit."),
        ({"ended": "timeout"}, "timeout", "It passed the time limit."),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_failure_counts_on_an_ordinary_input_and_is_advice_on_a_hard_one(reply, kind, got):
    ordinary, hard = judge(KEY, [RIGHT[0], reply], "en"), judge(KEY, [*RIGHT[:2], reply], "en")
    assert (ordinary.verdict, bool(ordinary), ordinary.counterexample) == (kind, False, "tenfold(2)")
    assert (hard.verdict, bool(hard), hard.counterexample) == ("unstable", True, "tenfold(3)")
    assert (ordinary.expected, ordinary.got, hard.expected, hard.got) == ("20", got, "30", got)
    assert (rows(ordinary), rows(hard)) == (EVIDENCE | {"Reread"}, EVIDENCE | {"Advice"})


def test_one_right_value_does_not_pass_for_the_ladder_by_saying_that_the_process_ended():
    assert judge(KEY, [RIGHT[0] | {"ended": "crash"}], "en").verdict == "error"


def test_too_few_replies_are_a_fault_of_the_grader_and_never_a_pass():
    with pytest.raises(ValueError, match="shorter"):
        judge(KEY, RIGHT[:2], "en")


def test_the_first_miss_decides_and_a_mistake_needs_every_ordinary_reply():
    doubled = [{"value": 20.0}, {"value": 40.0}]
    assert judge(KEY, [*doubled, {"ended": "timeout"}], "en").mistake == "doubles it"
    cut_short = judge(KEY, [doubled[0], {"ended": "timeout"}], "en")
    assert (cut_short.verdict, cut_short.counterexample, cut_short.mistake) == ("wrong", "tenfold(1)", None)


def test_the_feedback_in_full():
    verdict = judge(KEY, [{"value": 20.0}, {"value": 40.0, "changed": True}, RIGHT[2]], "en")
    assert str(verdict).splitlines() == [
        "tenfold: wrong",
        "  Mistake: doubles it",
        "  Input: tenfold(1)",
        "  Expected: 10",
        "  Your function: 20",
        "  Reread: Lemma 1.5",
        "  Note: It changes an array that it was given. Work on a copy.",
    ]


def test_only_calls_and_values_are_shown_as_code():
    every_row = Verdict("f", "unstable", "slip", "f(1)", "2", "3", "Lemma 1.5", changes_arguments=True)
    assert {label for label, _, is_code in every_row.details() if is_code} == EVIDENCE
    assert Verdict("f", "missing", got="There is none.").details() == [("Your function", "There is none.", False)]


def test_the_feedback_is_in_the_students_language():
    verdict = judge(KEY, [{"ended": "timeout"}], "ko")
    assert str(verdict).startswith("tenfold: 시간 초과\n  입력: ")
    assert (verdict.got, verdict.reread) == ("제한 시간을 넘겼습니다.", "보조정리 1.5")
    assert judge(replace(KEY, statement=""), [{"ended": "timeout"}], "ko").reread is None


def test_values_are_shown_to_eight_digits_and_cut_at_1500_characters():
    assert judged({"value": [2 / 3, -1e-30 / 3]}, [1.0, 2.0]).got == "[0.66666667, -3.3333333e-31]"
    assert judged({"value": [7.0] * 999}, 1.0).got.startswith(str([7] * 999)[:1500] + "  (shape")


@pytest.mark.parametrize(("got", "value"), [([1.0, 1.0], [1.0, 1.0, 1.0]), ([1.0, 1.0], [[1.0, 1.0]] * 2), (1, [1, 1])])
def test_another_shape_is_wrong_even_if_it_would_broadcast(got, value):
    for one, other in [(got, value), (value, got)]:
        verdict = judged({"value": one}, other)
        assert verdict.verdict == "wrong" and verdict.got.endswith(f"(shape {np.shape(one)}, not {np.shape(other)})")


@pytest.mark.parametrize(
    ("value", "scale", "allowed"),
    [(8, 2, 0.5), (-8, 2, 0.5), (2, 16, 4), ([8, 0], [2, 4], [0.5, 1]), ([8, 0], 4, [1, 1])],
)
def test_an_error_is_measured_against_its_scale(value, scale, allowed):
    def is_right(error):
        return bool(judged({"value": np.add(value, error).tolist()}, value, scale, tolerance=0.25))

    for edge in (np.array(allowed), -np.array(allowed)):
        assert is_right(edge) and is_right(edge / 2)
        for entry in np.eye(edge.size).reshape(-1, *edge.shape):  # one entry past it is enough
            assert not is_right(edge + entry * np.copysign(1e-9, edge))


def test_a_mistaken_formula_gives_numbers_or_none():
    assert attempt(lambda x, n: x * n, [[1, 2], 3]) == [3, 6]
    assert attempt(lambda x: x[2], [[1, 2]]) is None
    assert attempt(lambda x: x * [1, np.inf], [[1, 2]]) is None


def test_the_call_is_written_as_python():
    assert KEY.line(replace(CASES[0], args=[[1.5, 2.0], 3, "a"])) == "tenfold(np.array([1.5, 2.0]), 3, 'a')"


def test_a_key_comes_back_whole_from_json():
    loaded = Key.load(json.loads(json.dumps(asdict(KEY))))
    assert loaded == replace(KEY, mistakes=[list(mistake) for mistake in KEY.mistakes])


@pytest.mark.parametrize(
    ("record", "field"), [(KEY, "tolerance"), (CASES[0], "value"), (Verdict("f", "wrong"), "verdict")]
)
def test_keys_and_verdicts_cannot_be_changed(record, field):
    with pytest.raises(FrozenInstanceError):
        setattr(record, field, 0)
