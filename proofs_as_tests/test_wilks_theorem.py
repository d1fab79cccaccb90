"""Theorem 1.8: Λ tends to χ²(r), and the steps of its proof."""

import numpy as np
from numpy import sqrt
from numpy.linalg import inv, norm
from scipy.stats import chi2, halfnorm

import fast
from proofs_as_tests import claim
from proofs_as_tests.laws import exact, small_samples
from proofs_as_tests.laws.large_samples import LOOSE, NON_ORTHOGONAL, REGULAR, fits, if_built_in, large, tends_to_normal
from proofs_as_tests.laws.law import converges, off_by
from proofs_as_tests.laws.remainders import SIZES, at_each_size, likelihood_expansion
from proofs_as_tests.laws.small_samples import TIGHT
from proofs_as_tests.laws.verdict import follows, happens, vanishes


def wilks(p, r):
    return chi2(r)


P_FOR_R = {"p degrees of freedom": lambda p, r: chi2(p)}


@claim(
    "thm-1.8",
    "Under H₀, Λ tends to χ²(r)",
    says=wilks,
    twins={**off_by(LOOSE, wilks), "without the factor 2": lambda p, r: chi2(r, scale=0.5), **if_built_in(P_FOR_R)},
    kind="limit",
    over=REGULAR,
    group=large,
)
def test_lr_tends_to_chi_square(says, case):
    run = fits(case)
    follows(run.lr, says(len(run.theta), 1), margin=run.margin, what="Λ")


@claim(
    "thm-1.8",
    "At n = 20, Λ for the gamma shape has the exact law that the characteristic function gives",
    says=exact.gamma_lr,
    twins={**off_by(TIGHT, exact.gamma_lr), "the limit law already": lambda a, n: chi2(1)},
    kind="law",
    group="gamma",
)
def test_exact_law_of_the_gamma_lr(says):
    run = small_samples.gamma()
    follows(run.lr, says(run.a, run.n), what="Λ")


@claim(
    "thm-1.8",
    "The exact law of Λ at gamma shape 2 tends to χ²(1) like 1/n",
    says=wilks,
    twins={**off_by(TIGHT, wilks), **P_FOR_R},
    kind="limit",
    group="gamma",
)
def test_gamma_lr_tends_to_chi_square(says):
    converges(lambda n: exact.gamma_lr(2, n), says(2, 1), within=0.47, curve="Λ")


def by_f(n, r):
    return exact.normal_lr(n, r, df=n - 2)


@claim(
    "thm-1.8",
    "In a regression with x̄ ≠ 0, Λ for the slope is n log(1 + F/(n − 2)) with F ~ F(1, n − 2): (p, r) = (3, 1)",
    says=by_f,
    twins={**off_by(TIGHT, by_f), "p − r for r": lambda n, r: by_f(n, 3 - r)},
    kind="law",
    group="regression",
)
def test_exact_law_for_the_slope(says):
    run = small_samples.regression()
    follows(run.slope_lr, says(run.n, 1), what="Λ")


@claim(
    "thm-1.8",
    "In that regression, Λ for the whole line is n log(1 + 2F/(n − 2)) with F ~ F(2, n − 2): (p, r) = (3, 2)",
    says=by_f,
    twins={**off_by(TIGHT, by_f), "p − r for r": lambda n, r: by_f(n, 3 - r)},
    kind="law",
    group="regression",
)
def test_exact_law_for_the_line(says):
    run = small_samples.regression()
    follows(run.line_lr, says(run.n, 2), what="Λ")


@claim(
    "thm-1.8",
    "The limit has r degrees of freedom however many nuisance parameters there are: p = 2, 3 and 6 in normal models",
    says=wilks,
    twins={
        **off_by(TIGHT, wilks),
        **P_FOR_R,
        "p − r for r": lambda p, r: chi2(p - r),
        "always one degree of freedom": lambda p, r: chi2(1),
    },
    kind="limit",
)
def test_degrees_of_freedom(says):
    for p, r in (2, 1), (3, 1), (3, 2), (6, 1), (6, 2):
        converges(lambda n, p=p, r=r: exact.normal_lr(n, r, df=n - (p - 1)), says(p, r), within=0.45 * p)


def schur(I):
    return fast.schur_complement(I, 1)[0, 0]


BLOCK_FOR_SCHUR = {"I_ψψ for S": lambda I: I[0, 0]}


@claim(
    "thm-1.8",
    "Step 1: ℓ(θ) = ℓ(θ̂) − (n/2)(θ − θ̂)′I(θ − θ̂) + o_P(1), uniformly within K/√n of θ̂",
    says=lambda I: I / 2,
    twins={"without the ½": lambda I: I, "without the cross term": lambda I: np.diag(np.diag(I)) / 2},
    kind="limit",
    group="likelihood expansion",
)
def test_quadratic_expansion(says):
    def largest_remainder(run):
        quadratic = run.top[:, None] - run.n * np.sum(run.steps @ says(run.I) * run.steps, axis=-1)
        return np.abs(run.around - quadratic).max(axis=-1)

    vanishes(at_each_size(likelihood_expansion, largest_remainder), within=8)


@claim(
    "thm-1.8",
    "Step 2: ψ̂ − ψ₀, and the constrained fit less the free one, are O_P(1/√n): times √n, their medians stay put",
    says=sqrt,
    twins={"O_P(1/n)": lambda n: n, "n^¼": lambda n: n**0.25},
    kind="limit",
    group="likelihood expansion",
)
def test_both_fits_are_root_n_close(says):
    for run in map(likelihood_expansion, reversed(SIZES)):
        median = halfnorm.median() / sqrt(schur(run.I))
        ridge = norm([1, run.I[0, 1] / run.I[1, 1]])  # along which the constrained fit moves as ψ does
        happens(says(run.n) * abs(run.u), at_most=median, probability=0.5, margin=0.05, what="√n|ψ̂ − ψ₀|")
        apart = says(run.n) * norm(run.constrained, axis=-1)
        happens(apart, at_most=median * ridge, probability=0.5, margin=0.05, what="√n‖θ̂₀ − θ̂‖")


@claim(
    "thm-1.8",
    "Step 3: ℓₚ(ψ₀) = ℓ(θ̂) − (n/2)·(the form's minimum over v) + o_P(1)",
    says=lambda I: -I[1, 0] / I[1, 1],
    twins={"the form at v = 0": lambda I: 0, "v with the wrong sign": lambda I: I[1, 0] / I[1, 1]},
    kind="limit",
    group="likelihood expansion",
)
def test_profile_is_the_minimum_of_the_form(says):
    def remainder(run):
        uv = np.outer(run.u, [1, says(run.I)])
        return run.profile - (run.top - run.n / 2 * np.sum(uv @ run.I * uv, axis=-1))

    vanishes(at_each_size(likelihood_expansion, remainder), within=8)


@claim(
    "thm-1.8",
    "Step 5: on the same sample, Λ − n·u′Su tends to 0 in probability",
    says=schur,
    twins={**BLOCK_FOR_SCHUR, "I^ψψ for S": lambda I: inv(I)[0, 0]},
    kind="limit",
    group="likelihood expansion",
)
def test_lr_is_coupled_to_the_wald_form(says):
    vanishes(at_each_size(likelihood_expansion, lambda run: run.lr - run.n * says(run.I) * run.u**2), within=16)


def inverse_of_schur(I):
    return 1 / schur(I)


@claim(
    "thm-1.8",
    "Steps 6 and 7: √n(ψ̂ − ψ₀) tends to N(0, S⁻¹), so that S^½ standardises it",
    says=inverse_of_schur,
    twins={**off_by(LOOSE, inverse_of_schur), **if_built_in({"I_ψψ for S": lambda I: 1 / I[0, 0]})},
    kind="limit",
    over=NON_ORTHOGONAL,
    group=large,
)
def test_estimate_of_psi_is_asymptotically_normal(says, case):
    run = fits(case)
    tends_to_normal(sqrt(run.n) * (run.estimate[:, 0] - run.theta[0]), says(run.I), run, "√n(ψ̂ − ψ₀)")


@claim(
    "thm-1.8",
    "The price is a wider interval: √n times the profile interval's width tends to 2z/√S, not to 2z/√I_ψψ",
    says=schur,
    twins=BLOCK_FOR_SCHUR,
    kind="limit",
    group="likelihood expansion",
)
def test_width_of_the_interval(says):
    vanishes(
        at_each_size(
            likelihood_expansion, lambda run: sqrt(run.n) * run.width - 2 * sqrt(chi2.isf(0.05, 1) / says(run.I))
        ),
        within=36,
    )
