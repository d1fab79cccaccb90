"""`wilks verify --model`: a right model passes, and each slip is named, alone."""

import inspect
import json
import re
from pathlib import Path

import pytest

import reference
from proofs_as_tests.harness.evidence import Finding, Mismatch
from proofs_as_tests.model_checks.density import check_density
from proofs_as_tests.model_checks.inputs import points, sample
from proofs_as_tests.model_checks.loading import load
from proofs_as_tests.model_checks.needs import SOUND, has
from proofs_as_tests.model_checks.pieces import CHECKS
from tests.command import wilks
from tests.fast.written_models import NegativeBinomial

BETA = (Path(__file__).parent.parent / "examples/beta.py").read_text("utf-8")
EXPONENTIAL = """
import math
from dataclasses import dataclass
from math import inf
import numpy as np
@dataclass  # so it has no hash
class Exponential:
    parameters = {"mean": (0, inf)}
    support = (0, inf)
    start = (2,)

    def log_density(self, xp, x, mean):
        return -xp.log(mean) - x / mean

    def score(self, xp, x, mean):
        return [(x - mean) / mean**2]

    def mle(self, xp, x):
        return [xp.sum(x) / xp.count(x)]

    def sample(self, rng, size, mean):
        return rng.exponential(mean, size)
"""
WIDE_NORMAL = """
from math import inf

class WideNormal:
    parameters = {"mu": (-inf, inf)}
    support = (-inf, inf)
    start = (0,)

    def log_density(self, xp, x, mu):
        return -((x - mu) ** 2) / 2e8 - xp.log(2e8 * xp.pi) / 2

    def score(self, xp, x, mu):
        return [(x - mu) / 1e8]

    def hessian(self, xp, x, mu):
        return [[-1e-8]]

    def information(self, xp, mu):
        return [[1e-8]]

    def mle(self, xp, x):
        return [xp.mean(x)]
"""
NEGATIVE_BINOMIAL = "from math import inf\nfrom typing import ClassVar\n" + inspect.getsource(NegativeBinomial)


@pytest.fixture
def written(tmp_path):
    def write(source, old="", new=""):
        assert old in source
        (tmp_path / "mine.py").write_text(source.replace(old, new, 1), "utf-8")
        return str(tmp_path / "mine.py")

    return write


def verify(file, *options):
    out = Path(file).with_suffix(".json")
    run = wilks("verify", "--model", file, "--json", out, *options)
    assert out.exists(), run.stderr
    return run, json.loads(out.read_text("utf-8"))


def test_the_example_passes_every_general_theorem(written):
    run, result = verify(written(BETA))
    assert run.returncode == 0, run.stdout
    assert {"model", "thm-1.2", "thm-1.3", "thm-1.6", "thm-1.8"} <= {c["statement"] for c in result["claims"]}
    assert [(claim["id"], claim["needs"]) for claim in result["not_run"]] == [("model/mle/Beta", ["mle"])]
    own = [claim for claim in result["claims"] if claim["statement"] == "model"]
    assert [[twin["refuted"] for twin in claim["twins"]] for claim in own] == [[True]] * 5


def test_what_cannot_run_says_what_it_needs(written):
    run, result = verify(written(EXPONENTIAL))
    assert run.returncode == 0, run.stdout
    needs = {claim["id"]: claim["needs"] for claim in result["not_run"]}
    assert needs["thm-1.8/likelihood-ratio-statistic/Exponential"] == ["hessian"]
    assert "thm-1.2/score-has-mean-zero/Exponential" not in needs


def test_one_slip_is_one_failure(written):
    run, result = verify(written(BETA, "- both, -both]", "- both, both]"))
    assert run.returncode == 1
    assert [claim["id"] for claim in result["claims"] if claim["failure"]] == ["model/information/Beta"]
    assert "information[0, 1] at a=2, b=3: yours 0.221, the definition gives -0.221" in run.stdout


def test_a_wrong_density_is_not_blamed_on_the_derivations(written):
    run, result = verify(written(BETA, " - log_beta", ""), "--lang", "ko")
    assert [claim["id"] for claim in result["claims"]] == ["model/density/Beta"]
    assert "a=2, b=3에서 밀도의 적분이 1이 아니라 0.0833입니다" in run.stdout


def check(file, piece, slip=0):
    own = load(file)
    for theta in points(own):
        {"density": check_density, **CHECKS}[piece](own, theta, slip)


DENSITY = "-xp.log(mean) - x / mean"


@pytest.mark.parametrize(
    ("source", "old", "new", "piece", "message"),
    [
        (EXPONENTIAL, "-xp.log(mean)", "", "density", "does not integrate to 1 at mean=2: its total mass is 2"),
        (EXPONENTIAL, "xp.log", "math.log", "density", "drops to float precision in mean"),
        (EXPONENTIAL, "x / mean", "float(x) / mean", "density", "drops to float precision in x"),
        (EXPONENTIAL, DENSITY, f"{DENSITY} + xp.log(3) - math.log(3)", "density", "constant of float precision"),
        (EXPONENTIAL, "xp.log", "np.log", "density", "log_density failed at line 13 .* use xp's functions"),
        (EXPONENTIAL, DENSITY, f"{DENSITY} if x > 0 else -inf", "density", "line 13 .* xp.where, not `if`"),
        (EXPONENTIAL, "x / mean", "x / mu", "density", r"line 13 \(NameError: name 'mu' is not defined\)$"),
        (EXPONENTIAL, DENSITY, "xp.where(x < mean, -xp.log(mean), -inf)", "density", "the support moves"),
        (EXPONENTIAL, DENSITY, "-xp.log(mean)", "density", "cannot be integrated .* does not move"),
        (BETA, "support = (0, 1)", "support = (0, inf)", "density", "not finite at x=.* narrower"),
        (EXPONENTIAL, "/ mean**2", "/ mean", "score", r"score\[0\] at mean=2, x=[\d.]+: yours"),
        (EXPONENTIAL, "[(x - mean) / mean**2]", "(x - mean) / mean**2", "score", "must return a plain list"),
        (EXPONENTIAL, "mean**2]", "math.pow(mean, 2)]", "score", "score failed at line 16"),
        (EXPONENTIAL, "mean**2]", "mean**2 * 1.0000001]", "score", r"yours -?\d\.\d{6,}, the definition"),
        (BETA, "[both, both -", "[-both, both -", "hessian", r"hessian\[1, 0\] at a=2, b=3, x="),
        (BETA, "[-both, xp", "[both, xp", "information", r"information\[1, 0\] at a=2, b=3"),
        (EXPONENTIAL, "xp.count(x)", "(xp.count(x) - 1)", "mle", r"mle\[0\] at x=\[.*\]: yours"),
        (EXPONENTIAL, "[xp.sum(x) / xp.count(x)]", "xp.mean(x)", "mle", "must return a plain list"),
        (EXPONENTIAL, "exponential(mean", "exponential(1 / mean", "sample", "sampler does not match .* in its draws"),
        (EXPONENTIAL, "exponential(mean", "exponential(1.03 * mean", "sample", "sampler does not match"),
        (EXPONENTIAL, "rng.exponential(mean", "rng.normal(mean, mean", "sample", "outside the support"),
        (NEGATIVE_BINOMIAL, "(r, p, size)", "(r, p, size) + 1", "sample", "sampler does not match"),
        (NEGATIVE_BINOMIAL, "support = (0", "support = (1", "density", "does not integrate to 1"),
        (NEGATIVE_BINOMIAL, "- x / (1 - p)]", "+ x / (1 - p)]", "score", r"score\[1\] at r="),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_a_slip_gets_its_own_message(written, source, old, new, piece, message):
    with pytest.raises(Finding, match=message):
        check(written(source, old, new), piece)


def test_a_right_discrete_model_passes_its_own_checks(written):
    assert has(load(written(NEGATIVE_BINOMIAL)), SOUND)


@pytest.mark.parametrize("piece", ["density", "score", "hessian", "information", "mle"])
@pytest.mark.parametrize("centre", [0, 1e6])
def test_the_twins_slip_shows_in_a_value_far_smaller_or_larger_than_its_error(written, piece, centre):
    file = written(WIDE_NORMAL, "start = (0,)", f"start = ({centre},)")
    check(file, piece)
    with pytest.raises(Mismatch):
        check(file, piece, slip=1e-6)


def test_the_exact_claims_get_a_sample_with_a_proper_fit(written):
    model = load(written(NEGATIVE_BINOMIAL))
    x = sample(model, (20, 0.8))  # so near to Poisson that many small samples have no MLE
    assert reference.profile_interval(model, x, "r", digits=10).high_status is reference.Status.OK


def test_a_start_of_ones_hides_no_slip(written):
    source = EXPONENTIAL.replace("(2,)", "(1,)")
    assert not has(load(written(source, "/ mean**2", "/ mean")), SOUND)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("class Beta:", "class Beta", "could not be loaded: SyntaxError"),
        ("from math import inf", "", "could not be loaded at line 7: NameError"),
        ("from math import inf", "raise SystemExit", "could not be loaded at line 3"),
        ("def log_density", "def logpdf", "no class with a `log_density` method"),
        ("support = (0, 1)", "", "it has no `support`"),
        ("support = (0, 1)", 'support = (0, "a")', "the support moves with the parameter"),
        ("support = (0, 1)", "support = lambda self, a, b: (0, a)", "the support moves with the parameter"),
        ('"b": (0, inf)', '"b": (inf, 0)', "the range of b must be two fixed numbers"),
        ("start = (2, 3)", "start = (2, -3)", "b must lie in its range"),
        ("score(self, xp, x, a, b)", "score(self, x, a, b)", "arguments (self, xp, x, a, b)"),
        ("information(self, xp, a, b)", "information(self, xp, b, a)", "arguments (self, xp, a, b)"),
        ("class Beta:", "class Beta:\n    def __init__(self, n): ...", "such as `model = Beta(...)`"),
        ("class Beta:", "class Other:\n    log_density = None\nclass Beta:", "several models"),
    ],
)
def test_a_file_that_cannot_be_used(written, old, new, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        load(written(BETA, old, new))


def test_the_model_is_the_instance_or_else_the_last_heir(written):
    heir = BETA + "class Heir(Beta): ...\n"
    assert type(load(written(heir)).model).__name__ == "Heir"
    assert type(load(written(heir + "model = Beta()\n")).model).__name__ == "Beta"
