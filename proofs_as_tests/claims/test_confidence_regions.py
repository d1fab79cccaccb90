"""Corollary 1.4(a) with Exercise 1.7(a) to (c): the limit law of the Wald form, and the confidence ellipsoid."""

import numpy as np
from numpy import sqrt
from scipy.linalg import sqrtm
from scipy.stats import chi2

import fast
from proofs_as_tests import claim
from proofs_as_tests.cases import built_in
from proofs_as_tests.experiments import small_samples
from proofs_as_tests.experiments.large_samples import LOOSE, REGULAR, fits, if_built_in, large
from proofs_as_tests.experiments.remainders import COARSE, at_each_size, score_expansion
from proofs_as_tests.experiments.small_samples import TIGHT
from proofs_as_tests.laws.law import off_by
from proofs_as_tests.laws.notation import diagonal_part, form, itself
from proofs_as_tests.laws.verdict import follows, follows_normal, happens, vanishes

GAMMA, WEIBULL = built_in("Gamma"), built_in("Weibull")


@claim(
    "cor-1.4",
    "(a) If I(·) is continuous, n·d′I(θ̂)d tends to χ²(p)",
    says=chi2,
    twins={
        **off_by(LOOSE, chi2),
        **if_built_in({"one degree of freedom": lambda p: chi2(1), "χ²(p + 1)": lambda p: chi2(p + 1)}),
    },
    kind="limit",
    over=REGULAR,
    group=large,
)
def test_wald_form_tends_to_chi_square(says, case):
    run = fits(case)
    follows(run.wald, says(len(run.theta)), margin=run.wald_margin, what="n·d′I(θ̂)d")


@claim(
    "cor-1.4",
    "(a) With the gamma's scale known p is 1, and the form tends to χ²(1)",
    says=chi2,
    twins={**off_by(LOOSE, chi2), "χ²(p + 1)": lambda p: chi2(p + 1)},
    kind="limit",
    group=large(GAMMA),
)
def test_wald_form_of_one_parameter(says):
    run = fits(GAMMA)
    I = fast.information(run.model, np.stack(np.broadcast_arrays(run.known, run.theta[1]), axis=-1))[:, 0, 0]
    follows(run.n * I * (run.known - run.theta[0]) ** 2, says(1), margin=run.margin, what="n·d′I(θ̂)d")


@claim(
    "cor-1.4",
    "(a) The ellipsoid cut at the upper α point of χ²(p) covers θ₀ with a probability that tends to 1 − α",
    says=lambda alpha: 1 - alpha,
    twins={"α": lambda alpha: alpha, **if_built_in({"1 − α/2": lambda alpha: 1 - alpha / 2})},
    kind="limit",
    over=REGULAR,
    group=large,
)
def test_coverage_of_the_ellipsoid(says, case):
    run = fits(case)
    for alpha in 0.05, 0.2:
        cutoff = chi2.isf(alpha, len(run.theta))
        happens(run.wald, at_most=cutoff, probability=says(alpha), margin=run.wald_margin, what="n·d′I(θ̂)d")


@claim(
    "ex-1.7",
    "(a) If W is N(0, I⁻¹), then I^½W is N(0, 1ₚ)",
    says=np.eye,
    twins={**off_by(TIGHT, np.eye), "correlated components": lambda p: 0.95 * np.eye(p) + 0.05},
    kind="law",
    group="normal vector",
)
def test_standardising(says):
    run = small_samples.normal_vector()
    follows_normal(run.W @ sqrtm(run.I), says(len(run.I)), what="I^½W")


@claim(
    "ex-1.7",
    "(a) If W is N(0, I⁻¹), then W′IW is χ²(p)",
    says=chi2,
    twins={**off_by(TIGHT, chi2), "χ²(p − 1)": lambda p: chi2(p - 1)},
    kind="law",
    group="normal vector",
)
def test_form_of_a_normal_vector(says):
    run = small_samples.normal_vector()
    follows(form(run.I, run.W), says(len(run.I)), what="W′IW")


@claim(
    "ex-1.7",
    "(b) I(θ̂) tends to I in probability, so the form differs from n·d′Id by a term that tends to 0",
    says=itself,
    twins={**off_by(COARSE, itself), "its diagonal alone": diagonal_part},
    kind="limit",
    group="score expansion",
)
def test_fitted_information_may_replace_the_true(says):
    def gap(run):
        return run.fitted_I - says(run.I)

    vanishes(at_each_size(score_expansion, gap), within=4.5)
    vanishes(at_each_size(score_expansion, lambda run: run.n * form(gap(run), run.d)), within=20)


@claim(
    "ex-1.7",
    "(c) The θ₀ that satisfy the inequality are a confidence region, whose level tends to 1 − α",
    says=lambda alpha: 1 - alpha,
    twins={"1 − α/2": lambda alpha: 1 - alpha / 2, "(1 − α)²": lambda alpha: (1 - alpha) ** 2},
    kind="limit",
    group=large(WEIBULL),
)
def test_inverting_the_form(says):
    run, alpha = fits(WEIBULL), 0.1
    radius = sqrt(chi2.isf(alpha, 2) / run.n)
    root = np.linalg.cholesky(fast.information(run.model, run.estimate))  # takes the ellipsoid to a ball
    distance = np.linalg.norm(np.einsum("rij,ri->rj", root, run.theta - run.estimate), axis=-1)
    happens(distance, at_most=radius, probability=says(alpha), margin=run.wald_margin, what="‖I(θ̂)^½(θ₀ − θ̂)‖")
