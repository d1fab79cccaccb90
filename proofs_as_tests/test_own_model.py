"""What is asked of a user's own model before any theorem is tried on it. These run only under --model."""

from proofs_as_tests import claim, own_checks
from proofs_as_tests.cases import by_model, own_cases
from proofs_as_tests.own_model import DENSITY


@claim(
    "model",
    "The log-density is that of a law: precise, on a fixed support, and of total mass 1",
    says=lambda mass: mass,
    twins={"a millionth more mass": lambda mass: 1.000001 * mass},
    over=own_cases(),
    group=by_model,
)
def test_density(says, case, theta):
    own_checks.density(says, case.own, theta, case.points)


@claim(
    "model",
    "Your score is the gradient of log f in θ",
    says=lambda gradient: gradient,
    twins={"with the opposite sign": lambda gradient: -gradient},
    over=own_cases(needs=("score", DENSITY)),
    group=by_model,
)
def test_score(says, case, theta):
    own_checks.score(says, case.own, theta)


@claim(
    "model",
    "Your Hessian holds the second derivatives of log f in θ",
    says=lambda H: H,
    twins={"with the opposite sign": lambda H: -H},
    over=own_cases(needs=("hessian", DENSITY)),
    group=by_model,
)
def test_hessian(says, case, theta):
    own_checks.hessian(says, case.own, theta)


@claim(
    "model",
    "Your information matrix is E ss′",
    says=lambda E_ss: E_ss,
    twins={"with the opposite sign": lambda E_ss: -E_ss},
    over=own_cases(needs=("information", DENSITY)),
    group=by_model,
)
def test_information(says, case, theta):
    own_checks.information(says, case.own, theta)


@claim(
    "model",
    "Your estimate maximises the likelihood",
    says=lambda maximiser: maximiser,
    twins={"a millionth larger": lambda maximiser: 1.000001 * maximiser},
    over=own_cases(needs=("mle", DENSITY)),
    group=by_model,
)
def test_mle(says, case, theta):
    own_checks.mle(says, case.own, theta)


@claim(
    "model",
    "Your sampler draws from the density",
    says=lambda chance: chance,
    twins={"2% of the mass lies beyond every draw": lambda chance: 0.98 * chance},
    kind="law",
    over=own_cases(needs=("sample", DENSITY)),
    group=by_model,
)
def test_sampler(says, case, theta):
    own_checks.sample(says, case.own, theta)
