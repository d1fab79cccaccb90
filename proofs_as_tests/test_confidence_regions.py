"""Corollary 1.4 with Exercises 1.3 and 1.7: the confidence ellipsoid and the delta method."""

import numpy as np
from numpy import sqrt
from numpy.linalg import inv
from scipy.linalg import sqrtm
from scipy.stats import chi2, norm

import fast
from proofs_as_tests import claim
from proofs_as_tests.cases import built_in
from proofs_as_tests.laws import exact, small_samples
from proofs_as_tests.laws.large_samples import LOOSE, REGULAR, fits, if_built_in, large, tends_to_normal
from proofs_as_tests.laws.law import converges, error, off_by, squared
from proofs_as_tests.laws.remainders import at_each_size, score_expansion
from proofs_as_tests.laws.small_samples import TIGHT
from proofs_as_tests.laws.verdict import follows, follows_normal, happens, vanishes

GAMMA, WEIBULL = built_in("Gamma"), built_in("Weibull")


def form(matrix, vectors):
    return np.einsum("...i,...ij,...j", vectors, matrix, vectors)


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


def delta(gradient, I):
    return fast.delta_variance(gradient, I, 1)


@claim(
    "cor-1.4",
    "(b) √n(g(θ̂) − g(θ₀)) tends to N(0, ∇g′I⁻¹∇g), here for g the squared distance from a point",
    says=delta,
    twins={**off_by(LOOSE, delta), **if_built_in({"I for its inverse": lambda gradient, I: form(I, gradient)})},
    kind="limit",
    over=REGULAR,
    group=large,
)
def test_delta_method(says, case):
    run = fits(case)
    units = sqrt(np.diag(inv(run.I)))
    point = run.theta + units * 3 * (-2) ** np.arange(len(units))

    def g(theta):
        return np.sum(((theta - point) / units) ** 2, axis=-1)

    gradient = 2 * (run.theta - point) / units**2
    tends_to_normal(sqrt(run.n) * (g(run.estimate) - g(run.theta)), says(gradient, run.I), run, "√n(ĝ − g)")


@claim(
    "cor-1.4",
    "(b) For the gamma's standard deviation √α·β, the delta variance needs the whole of I⁻¹",
    says=delta,
    twins={
        **off_by(LOOSE, delta),
        "without the covariances": lambda gradient, I: gradient**2 @ np.diag(inv(I)),
        "the inverse of the diagonal": lambda gradient, I: gradient**2 @ (1 / np.diag(I)),
    },
    kind="limit",
    group=large(GAMMA),
)
def test_delta_method_with_correlated_estimates(says):
    run = fits(GAMMA)
    (a, b), (shape, scale) = run.theta, run.estimate.T
    gradient = np.array([b / (2 * sqrt(a)), sqrt(a)])
    tends_to_normal(sqrt(run.n) * (sqrt(shape) * scale - sqrt(a) * b), says(gradient, run.I), run, "√n(ĝ − g)")


def squared_error_of_variation(c, n):
    return squared(error(exact.variation(c, n), c, n))


@claim(
    "ex-1.3",
    "In a normal sample of 10, the MLE ĉ = σ̂/X̄ is √(n − 1) over a noncentral t",
    says=squared_error_of_variation,
    twins={
        **off_by(TIGHT, squared_error_of_variation),
        "the limit law already": lambda c, n: chi2(1, scale=of_variation(c)),
    },
    kind="law",
    group="normal",
)
def test_exact_law_of_the_coefficient_of_variation(says):
    run = small_samples.normal()
    follows(run.n * (run.variation - run.c) ** 2, says(run.c, run.n), what="n(ĉ − c)²")
    follows(run.variation, exact.variation(run.c, run.n), what="ĉ")


def of_variation(c):
    return c**2 * (c**2 + 1 / 2)


@claim(
    "ex-1.3",
    "For μ ≠ 0, √n(ĉ − c) tends to N(0, c²(c² + ½)), though ĉ has no variance at any n",
    says=of_variation,
    twins={**off_by(TIGHT, of_variation), "c²/2": lambda c: c**2 / 2, "c²(c² + 1)": lambda c: c**2 * (c**2 + 1)},
    kind="limit",
)
def test_coefficient_of_variation_tends_to_normal(says):
    c = 0.75
    converges(lambda n: squared_error_of_variation(c, n), chi2(1, scale=says(c)), within=0.5)
    converges(lambda n: error(exact.variation(c, n), c, n), norm(0, sqrt(says(c))), within=0.5, rate=0.5)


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
    follows(np.sum(run.W @ run.I * run.W, axis=-1), says(len(run.I)), what="W′IW")


@claim(
    "ex-1.7",
    "(b) I(θ̂) tends to I in probability, so the form differs from n·d′Id by a term that tends to 0",
    says=lambda I: I,
    twins={"its inverse": inv, "its diagonal alone": lambda I: np.diag(np.diag(I))},
    kind="limit",
    group="score expansion",
)
def test_fitted_information_may_replace_the_true(says):
    vanishes(at_each_size(score_expansion, lambda run: run.fitted_I - says(run.I)), within=4.5)
    vanishes(
        at_each_size(score_expansion, lambda run: run.n * (form(run.fitted_I, run.d) - form(says(run.I), run.d))),
        within=20,
    )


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


@claim(
    "ex-1.7",
    "(d) On the same sample, √n(g(θ̂) − g(θ₀)) − ∇g′√n·d tends to 0, here for g = θ₁θ₂",
    says=lambda theta: theta[::-1],
    twins={"the gradient's entries swapped": lambda theta: theta, "θ₂ taken as known": lambda theta: [theta[1], 0]},
    kind="limit",
    group="score expansion",
)
def test_linearising(says):
    def remainder(run):
        return sqrt(run.n) * ((run.theta + run.d).prod(axis=-1) - run.theta.prod() - run.d @ says(run.theta))

    vanishes(at_each_size(score_expansion, remainder), within=4.5)


def second_order(curvature, variance):
    return chi2(1, scale=curvature * variance / 2)


@claim(
    "ex-1.7",
    "(d) Where ∇g = 0 the second order decides: for g = 1 − cos(ψ − ψ₀), n·g(θ̂) tends to ½g″I^ψψ·χ²(1)",
    says=second_order,
    twins={**off_by(LOOSE, second_order), "without the ½": lambda curvature, variance: second_order(2, variance)},
    kind="limit",
    group=large(WEIBULL),
)
def test_second_order(says):
    run = fits(WEIBULL)
    g = 1 - np.cos(run.estimate[:, 0] - run.theta[0])
    follows(run.n * g, says(1, inv(run.I)[0, 0]), margin=run.margin, what="n·g(θ̂)")
