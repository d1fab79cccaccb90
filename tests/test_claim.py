"""The harness, tried on claims that are broken on purpose."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from proofs_as_tests import agree, at_most, claim, holds
from proofs_as_tests.cases import Case, Cases
from proofs_as_tests.harness import trial
from proofs_as_tests.harness.evidence import Fault, Lacking, Mismatch, gathering, guarantee
from proofs_as_tests.harness.trial import try_claim


def square(a):
    return a * a


def tried(says=square, twin=lambda a: 2 * a, compare=lambda says, a: holds(a**2, says(a))):
    @claim("own-1", "A square", says=says, twins={"slip": twin})
    @given(a=st.integers(0, 1000))
    @example(a=3)
    def test_square(says, a):
        compare(says, a)

    return try_claim(test_square.claims[0])


def test_a_true_claim_holds_and_its_twin_has_a_witness():
    record = tried(twin=lambda a: 0 if a == 3 else a * a)
    assert (record["id"], record["status"], record["digits"]) == ("own-1/square", "holds", 20)
    assert [(twin["refuted"], twin["witness"]) for twin in record["twins"]] == [(True, "a=3")]


def test_a_failure_has_both_values_the_shrunk_input_and_a_replay():
    record = tried(says=lambda a: a * a + (a >= 7))
    assert record["status"] == "fails"
    assert record["failure"]["problem"] == "definition 49.0, formula 50.0"
    assert record["failure"]["input"] == "a=7"
    assert record["failure"]["replay"].endswith("""own-1/square --seed 1 --input '{"a": 7}'""")


@pytest.mark.parametrize(
    ("twin", "status", "problem"),
    [
        (square, "fails", "also passes for a false twin: slip"),
        (lambda a: math.nan, "fails", "not finite"),
        (lambda a: 1j, "fails", "not finite real"),
        (lambda a: [a, a], "fails", "shapes differ"),
        (lambda a: 1 / 0, "error", "ZeroDivisionError"),
    ],
)
def test_only_a_finite_mismatch_refutes_a_twin(twin, status, problem):
    record = tried(twin=twin)
    assert (record["status"], record["twins"][0]["refuted"]) == (status, False)
    assert problem in record["failure"]["problem"]


def test_a_disagreement_of_the_packages_refutes_nothing():
    record = tried(compare=lambda says, a: (agree(a**2, says(a)), holds(1, 1)))
    assert (record["status"], record["twins"][0]["refuted"]) == ("fails", False)


def test_a_check_that_compares_nothing_fails():
    assert "compared nothing" in tried(compare=lambda says, a: None)["failure"]["problem"]


def test_a_check_may_assume():
    assert tried(compare=lambda says, a: (assume(a % 2), holds(a**2, says(a))))["status"] == "holds"


def test_error_bounds_add_over_verdicts_and_twins():
    @claim("own-1", "A law", says=True, twins={"one": False, "two": False}, kind="law")
    def test_law(says):
        guarantee(false_alarm=0.25, miss=0.5, basis="proved", replicates=10)
        guarantee(false_alarm=0.125, miss=0.0625, basis="margin", replicates=20)
        holds(True, says)

    bounds = try_claim(test_law.claims[0])["guarantee"]
    assert bounds == {"false_alarm": 0.375, "miss": 0.125, "basis": "margin", "replicates": 20}


def test_a_claim_needs_a_twin_and_a_known_kind():
    with pytest.raises(ValueError, match="needs a false twin"):
        claim("own-1", "A square", says=square, twins={})
    with pytest.raises(ValueError, match="kind is 'lemma'"):
        claim("own-1", "A square", says=square, twins={"slip": abs}, kind="lemma")


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_one_part_in_a_hundred_million_is_a_mismatch_at_any_size(size):
    holds(size, size * (1 + 1e-11))
    with pytest.raises(Mismatch):
        holds(size, size * (1 + 1e-8))


@pytest.mark.parametrize(("a", "b"), [(math.nan, math.nan), (math.inf, math.inf), (1, [1, 1]), ([], [])])
def test_void_comparisons(a, b):
    for compare in (holds, agree, at_most):
        with pytest.raises(Fault):
            compare(a, b)


def test_the_loewner_order_is_not_entry_by_entry():
    at_most(np.zeros((2, 2)), [[1, -1], [-1, 1]])
    for larger, strictly in [([[1, 2], [2, 1]], False), ([[1, -1], [-1, 1]], True), (np.zeros((2, 2)), True)]:
        with pytest.raises(Mismatch):
            at_most(np.zeros((2, 2)), larger, strictly=strictly)


@pytest.mark.parametrize("value", [[1, 2], [[1, 2], [0, 1]]])
def test_only_numbers_and_symmetric_matrices_are_ordered(value):
    with pytest.raises(Fault, match="symmetric"):
        at_most(np.zeros_like(value), value)


def test_a_check_that_lacks_something_is_neither_held_nor_failed():
    def lacking(says, a):
        raise Lacking("a sampler")

    assert tried(compare=lacking) == {
        "id": "own-1/square",
        "statement": "own-1",
        "title": "A square",
        "needs": ("a sampler",),
    }


@pytest.mark.parametrize("kind", ["exact", "law", "limit", "counterexample", "erratum"])
@pytest.mark.parametrize("own", [None, "a user's model"])
def test_a_twin_may_coincide_only_in_an_exact_claim_on_a_users_model(kind, own):
    over = Cases((Case("Model", None, SimpleNamespace(parameters=["a"]), (), own),))

    @claim("own-1", "One", says=1, twins={"the same": 1, "two": 2}, kind=kind, over=over)
    def test_one(says, case):
        holds(1, says)

    record = try_claim(test_one.claims[0])
    excused = own and kind == "exact"
    assert (record["status"], record["coinciding_twins"]) == (("holds", ["the same"]) if excused else ("fails", []))


def test_shrinking_stops_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(trial, "SHRINKING_SECONDS", 0)
    seen = []
    record = tried(says=lambda a: a * a + (a >= 7), compare=lambda says, a: (seen.append(a), holds(a**2, says(a))))
    assert [a for a in seen if a >= 7] == seen[-1:]
    assert record["failure"]["input"] == f"a={seen[-1]}"


def test_an_error_shows_the_last_three_frames_and_a_mismatch_none():
    lines = tried(says=lambda a: 1 / 0)["failure"]["traceback"].splitlines()
    assert sum(line.startswith("  File") for line in lines) == 3
    assert "traceback" not in tried(says=lambda a: -1)["failure"]


def test_the_fewest_digits_are_reported():
    with gathering() as evidence:
        for error in 0, 1e-11, 1e-13:
            holds(1, 1 + error)
            agree(1, 1 + error / 10)
    assert (evidence.digits, evidence.fast_digits, evidence.comparisons) == (11, 12, 3)


@pytest.mark.parametrize("model", ["", "beta.py"])
@pytest.mark.parametrize("asked", ["", "1"])
@pytest.mark.parametrize("thorough", [False, True])
def test_which_claims_are_in_a_run(monkeypatch, model, asked, thorough):
    """A user's own claim always is, unless it waits for --thorough. With --model, one on no model is not."""
    monkeypatch.setenv("WILKS_MODEL", model)
    monkeypatch.setenv("WILKS_THOROUGH", asked)
    for module in "mine", "proofs_as_tests.test_topic":

        def test_one(says):
            holds(1, says)

        test_one.__module__ = module
        test = claim("own-1", "One", says=1, twins={"two": 2}, thorough=thorough)(test_one)
        assert test.__test__ == bool((asked or not thorough) and (module == "mine" or not model))


def test_a_witness_has_every_entry_and_digit_of_an_array():
    x = np.arange(1, 2001) / 7

    @claim("own-1", "A length", says=len, twins={"one": lambda x: 1})
    @given(x=st.just(x))
    def test_length(says, x):
        holds(x.size, says(x))

    witness = try_claim(test_length.claims[0])["twins"][0]["witness"]
    assert np.array_equal(eval(witness.removeprefix("x="), {"array": np.array}), x)
