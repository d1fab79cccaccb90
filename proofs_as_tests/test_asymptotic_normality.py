"""Theorem 1.3: √n(θ̂ − θ₀) tends to N(0, I⁻¹), and so does each step of its proof to what the notes say."""

import numpy as np
from numpy import sqrt
from numpy.linalg import inv
from scipy.stats import chi2, norm

from proofs_as_tests import claim
from proofs_as_tests.cases import built_in
from proofs_as_tests.laws import exact, small_samples
from proofs_as_tests.laws.experiment import information
from proofs_as_tests.laws.large_samples import LOOSE, REGULAR, fits, if_built_in, large, tends_to_normal
from proofs_as_tests.laws.law import converges, error, off_by, squared
from proofs_as_tests.laws.remainders import at_each_size, score_expansion
from proofs_as_tests.laws.small_samples import TIGHT
from proofs_as_tests.laws.verdict import follows, vanishes


@claim(
    "thm-1.3",
    "√n(θ̂ − θ₀) tends to N(0, I⁻¹)",
    says=inv,
    twins={**off_by(LOOSE, inv), **if_built_in({"I for its inverse": lambda I: I})},
    kind="limit",
    over=REGULAR,
    group=large,
)
def test_estimate_is_asymptotically_normal(says, case):
    run = fits(case)
    tends_to_normal(sqrt(run.n) * (run.estimate - run.theta), says(run.I), run, "√n·d")


def squared_error(a, n):
    return squared(error(exact.gamma_shape(a, n), a, n))


@claim(
    "thm-1.3",
    "At n = 20 the gamma shape's estimate has the exact law that its characteristic function gives",
    says=squared_error,
    twins={**off_by(TIGHT, squared_error), "the limit law already": lambda a, n: chi2(1, scale=6.9)},
    kind="law",
    group="gamma",
)
def test_exact_law_of_the_gamma_shape(says):
    run = small_samples.gamma()
    follows(run.n * (run.shape - run.a) ** 2, says(run.a, run.n), what="n(α̂ − α)²")
    follows(run.shape, exact.gamma_shape(run.a, run.n), what="α̂")


def first_variance(I):
    return inv(I)[0, 0]


@claim(
    "thm-1.3",
    "The exact law of √n(α̂ − α) at gamma shape 2 tends to N(0, I^αα) like 1/√n, and that of its square like 1/n",
    says=first_variance,
    twins={**off_by(TIGHT, first_variance), "the inverse of the block": lambda I: 1 / I[0, 0]},
    kind="limit",
    group="gamma",
)
def test_gamma_shape_tends_to_normal(says):
    variance = says(information(built_in("Gamma"), 2, 3))
    converges(lambda n: squared_error(2, n), chi2(1, scale=variance), within=1.9, curve="n(α̂ − α)²")
    limit = norm(0, sqrt(variance))
    converges(lambda n: error(exact.gamma_shape(2, n), 2, n), limit, within=0.6, rate=0.5, curve="√n(α̂ − α)")


def itself(I):
    return I


@claim(
    "thm-1.3",
    "Step 2: ∇ℓ(θ₀)/√n tends to N(0, I)",
    says=itself,
    twins={**off_by(LOOSE, itself), **if_built_in({"its inverse": inv})},
    kind="limit",
    over=REGULAR,
    group=large,
)
def test_score_is_asymptotically_normal(says, case):
    run = fits(case)
    tends_to_normal(run.score / sqrt(run.n), says(run.I), run, "∇ℓ/√n")


def diagonal(I):
    return np.diag(np.diag(I))


@claim(
    "thm-1.3",
    "Step 3: −∇²ℓ(θ₀)/n tends to I in probability",
    says=itself,
    twins={"its diagonal alone": diagonal, "its inverse": inv, "no minus sign": lambda I: -I},
    kind="limit",
    group="score expansion",
)
def test_hessian_tends_to_the_information(says):
    vanishes(at_each_size(score_expansion, lambda run: -run.hessian / run.n - says(run.I)), within=5.5)


@claim(
    "thm-1.3",
    "Step 4: (Hₙ − ∇²ℓ(θ₀))/n tends to 0 in probability",
    says=lambda n: n,
    twins={"over √n": sqrt},
    kind="limit",
    group="score expansion",
)
def test_averaged_hessian_is_near_the_hessian(says):
    vanishes(at_each_size(score_expansion, lambda run: (run.H - run.hessian) / says(run.n)), within=3.5)


@claim(
    "thm-1.3",
    "Step 5: −Hₙ/n tends to I in probability",
    says=itself,
    twins={"its diagonal alone": diagonal, "halved, as in Taylor's formula": lambda I: I / 2},
    kind="limit",
    group="score expansion",
)
def test_averaged_hessian_tends_to_the_information(says):
    vanishes(at_each_size(score_expansion, lambda run: -run.H / run.n - says(run.I)), within=3.5)


def inverse_if_definite(matrices):
    """NaN for the others, which then count against the claim."""
    definite = np.linalg.eigvalsh(matrices).min(axis=-1) > 0
    return inv(np.where(definite[:, None, None], matrices, np.nan))


@claim(
    "thm-1.3",
    "Step 6: −Hₙ/n is invertible with a probability that tends to 1, and its inverse tends to I⁻¹",
    says=inv,
    twins={"the inverse of each entry": lambda I: 1 / I, "the inverse of the diagonal": lambda I: inv(diagonal(I))},
    kind="limit",
    group="score expansion",
)
def test_inverse_tends_to_the_inverse(says):
    vanishes(at_each_size(score_expansion, lambda run: inverse_if_definite(-run.H / run.n) - says(run.I)), within=6.5)


@claim(
    "thm-1.3",
    "Step 7: I may replace −Hₙ/n: on the same sample, √n·d − I⁻¹∇ℓ(θ₀)/√n tends to 0",
    says=inv,
    twins={"I for its inverse": itself, "the inverse of the diagonal": lambda I: inv(diagonal(I))},
    kind="limit",
    group="score expansion",
)
def test_estimate_is_coupled_to_the_score(says):
    vanishes(
        at_each_size(score_expansion, lambda run: sqrt(run.n) * run.d - run.score @ says(run.I) / sqrt(run.n)), within=9
    )
