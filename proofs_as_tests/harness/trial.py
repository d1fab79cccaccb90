"""Trying one claim: its check on what it says, then on each twin with the same inputs."""

import inspect
import shlex
import time
import traceback
from ast import literal_eval
from contextlib import suppress
from copy import deepcopy
from functools import wraps
from typing import TYPE_CHECKING, Any

import hypothesis
import numpy as np
from mpmath import mp

from proofs_as_tests.harness import options
from proofs_as_tests.harness.evidence import Evidence, Fault, Mismatch, gathering

if TYPE_CHECKING:
    from proofs_as_tests.harness.claim import Claim

Input = dict[str, Any]
WORKING_DIGITS = 40
SHRINKING_SECONDS = 4  # Hypothesis alone would spend up to five minutes on each failing claim


def try_claim(claim: "Claim") -> dict[str, Any]:
    """The claim's record, as it appears in `wilks verify --json`."""
    started, trial = time.perf_counter(), _Trial(claim)
    status, failure = "holds", None
    twins = [{"name": name, "refuted": False, "witness": None} for name in claim.twins]
    with mp.workdps(WORKING_DIGITS), gathering() as evidence:
        try:
            trial.search()
            if not evidence.comparisons:
                raise Fault("the check compared nothing: call holds, at_most or a verdict")
            if options.replayed_input() is None:
                for twin, formula in zip(twins, claim.twins.values(), strict=True):
                    twin.update(trial.refute(str(twin["name"]), formula))
                if survivors := [repr(twin["name"]) for twin in twins if not twin["refuted"]]:
                    trial.at, trial.twin = {}, None
                    raise Fault(f"the check also passes for the twin {', '.join(survivors)}")
            else:
                twins = []  # one input need not refute them
        except Exception as error:
            status = "fails" if isinstance(error, AssertionError) else "error"
            failure = trial.describe(error)
    return {
        **outline(claim),
        "status": status,
        "twins": twins,
        "failure": failure,
        "inputs": len(trial.passed),
        "digits": evidence.digits,
        "fast_digits": evidence.fast_digits,
        "guarantee": _guarantee(evidence, twins),
        "data": evidence.data,
        "seconds": round(time.perf_counter() - started, 2),
    }


def outline(claim: "Claim") -> dict[str, Any]:
    """The part of a record that is known before the claim runs."""
    model = claim.case.name if claim.case else None
    return {
        "id": claim.id,
        "statement": claim.statement,
        "kind": claim.kind,
        "title": claim.title,
        "model": model,
    }


class _Trial:
    def __init__(self, claim: "Claim") -> None:
        self.claim, self.function = claim, claim.function
        self.fixed: Input = {"case": claim.case} if claim.case else {}
        self.passed: list[Input] = []
        self.at: Input = {}
        self.twin: str | None = None

    def run(self, says: Any, at: Input) -> None:
        self.at = at
        self.function(says=says, **self.fixed, **deepcopy(at))

    def search(self) -> None:
        claim, replayed = self.claim, options.replayed_input()
        if replayed is None and hypothesis.is_hypothesis_test(claim.check):
            self._draw(claim.check)
            return
        at_points = claim.case and "theta" in inspect.signature(self.function).parameters
        inputs = [{"theta": theta} for theta in claim.case.points] if claim.case and at_points else [{}]
        for at in inputs if replayed is None else [replayed]:
            self.run(claim.says, at)
            self.passed.append(at)

    def _draw(self, check: Any) -> None:
        failures: dict[str, Exception] = {}
        give_up = float("inf")

        @wraps(self.function)
        def attempt(*arguments: Any, **keywords: Any) -> None:
            nonlocal give_up
            given = inspect.signature(self.function).bind(*arguments, **keywords).arguments
            at = {name: value for name, value in given.items() if name not in ("says", *self.fixed)}
            if _text(at) not in failures and time.monotonic() < give_up:
                try:
                    self.run(self.claim.says, at)
                    self.passed.append(at)
                except hypothesis.errors.UnsatisfiedAssumption:
                    raise
                except Exception as error:
                    failures[_text(at)] = error
                    give_up = min(give_up, time.monotonic() + SHRINKING_SECONDS)
            if _text(at) in failures:
                self.at = at
                raise failures[_text(at)]

        check.hypothesis.inner_test = attempt
        try:
            hypothesis.seed(options.seed())(check)(says=self.claim.says, **self.fixed)
        finally:
            check.hypothesis.inner_test = self.function

    def refute(self, name: str, formula: Any) -> dict[str, Any]:
        """The shortest input on which the claim held and the twin does not."""
        self.twin = name
        for at in sorted(self.passed, key=lambda at: len(_text(at))):
            with gathering() as evidence, suppress(hypothesis.errors.UnsatisfiedAssumption):
                try:
                    self.run(formula, at)
                except Mismatch as mismatch:
                    # A twin escapes only if it passes every verdict, so the best bound is the one that counts.
                    miss = min((bound["miss"] for bound in evidence.guarantees), default=None)
                    witness = _text(at) or str(mismatch)
                    return {"refuted": True, "witness": witness, "mismatch": str(mismatch), "miss": miss}
        return {}

    def describe(self, error: Exception) -> dict[str, str]:
        expected = isinstance(error, AssertionError) and str(error)
        failure = {
            "problem": str(error) if expected else f"{type(error).__name__}: {error}",
            "twin": self.twin,
            "input": _text(self.at),
            "replay": self._replay(),
            "traceback": None if expected else "".join(traceback.format_exception(error, limit=-3)).strip(),
        }
        return {key: text for key, text in failure.items() if text}

    def _replay(self) -> str:
        words = ["wilks", "verify", self.claim.id, "--seed", str(options.seed())]
        if not self.function.__module__.startswith("proofs_as_tests."):
            words.insert(2, self.claim.location.rpartition(":")[0])
        if options.thorough():
            words.append("--thorough")
        if model := options.model_file():
            words += ["--model", model]
        with suppress(ValueError, SyntaxError):  # an input that is no literal is found again from the seed
            if self.twin is None and literal_eval(repr(self.at)):
                words += ["--input", repr(self.at).replace("'", '"')]
        return shlex.join(words)


def _text(at: Input) -> str:
    with np.printoptions(floatmode="unique", threshold=10**6):
        return ", ".join(f"{name}={value!r}" for name, value in at.items())


def _guarantee(evidence: Evidence, twins: list[dict[str, Any]]) -> dict[str, Any] | None:
    if not (bounds := evidence.guarantees):
        return None
    return {
        "false_alarm": sum(bound["false_alarm"] for bound in bounds),
        "miss": sum(twin.get("miss") or 0 for twin in twins),
        "basis": "proved" if all(bound["basis"] == "proved" for bound in bounds) else "margin",
        "replicates": max(bound["replicates"] for bound in bounds),
    }
