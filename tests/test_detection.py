"""A `fast` function that is wrong by one part in a million fails a claim, whichever field and model it is."""

import inspect
from functools import partial

import pytest

import fast
from proofs_as_tests.cases import POINTS
from proofs_as_tests.harness import trial
from wilks.verification.catalogue import select

RESULTS = {
    "fit": fast.Fit,
    "lr_test": fast.Test,
    "wald_test": fast.Test,
    "profile_interval": fast.Interval,
    "t_test": fast.TTest,
    "two_sample_t_test": fast.TTest,
    "regression": fast.Regression,
}
NO_REAL_NUMBERS = {"status", "low_status", "high_status", "df", "to_frame"}
FIELDS = {
    name: {field for field in (*result.__dataclass_fields__, *dir(result)) if field[0] != "_"} - NO_REAL_NUMBERS
    for name, result in RESULTS.items()
}
FUNCTIONS = [name for name in fast.__all__ if inspect.isfunction(getattr(fast, name)) and name != "sample"]


def targets():
    for name in FUNCTIONS:
        models = POINTS if "model" in inspect.signature(getattr(fast, name)).parameters else [None]
        yield from ((name, model, field) for model in models for field in FIELDS.get(name, [None]))


class Saboteur:
    """Stands between the claims and `fast`: notes what they read, and spoils one target."""

    def __init__(self, monkeypatch):
        self.read, self.target = set(), None
        for name in FUNCTIONS:
            monkeypatch.setattr(fast, name, partial(self.call, name, getattr(fast, name)))

    def call(self, name, function, /, *arguments, **keywords):
        result, model = function(*arguments, **keywords), type(arguments[0] if arguments else None).__name__
        spoil = partial(self.spoil, name, model if model in POINTS else None)
        return Spied(result, spoil) if name in FIELDS else spoil(None, result)

    def spoil(self, name, model, field, value):
        self.read.add((name, model, field))
        if (name, model, field) != self.target:
            return value
        return (lambda x: value(x) * (1 + 1e-6)) if callable(value) else value * (1 + 1e-6)


class Spied:
    def __init__(self, record, spoil):
        self.record, self.spoil = record, spoil

    def __getattr__(self, field):
        return self.spoil(field, getattr(self.record, field))


@pytest.mark.xdist_group("detection")
def test_one_part_in_a_million_fails_a_claim(monkeypatch):
    claims = [claim for claim in select([]) if claim.kind == "exact" and not claim.thorough]
    claims = [claim for claim in claims if claim.statement != "em" and (not claim.case or claim.case.name in POINTS)]
    undetected, saboteur = set(targets()), Saboteur(monkeypatch)
    monkeypatch.setattr(trial, "SHRINKING_SECONDS", 0)
    for claim in claims:
        saboteur.read, saboteur.target = set(), None
        assert trial.try_claim(claim)["status"] == "holds", claim.id
        for target in undetected & saboteur.read:
            saboteur.target = target
            if trial.try_claim(claim)["status"] == "fails":
                undetected.remove(target)
    assert not undetected
