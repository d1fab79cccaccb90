"""The introduction and Theorem 1.6 on data: what moments cost, and what unknown parameters cost."""

from numpy import sqrt
from numpy.linalg import inv
from scipy.stats import chi2

import fast
from proofs_as_tests import claim, holds
from proofs_as_tests.cases import built_in
from proofs_as_tests.harness.evidence import keep
from proofs_as_tests.laws import exact, small_samples
from proofs_as_tests.laws.experiment import information
from proofs_as_tests.laws.large_samples import LOOSE, NON_ORTHOGONAL, fits, if_built_in, large, tends_to_normal
from proofs_as_tests.laws.law import converges, error, off_by, squared
from proofs_as_tests.laws.small_samples import TIGHT
from proofs_as_tests.laws.verdict import follows

GAMMA = built_in("Gamma")


def by_moments(a):
    return 2 * a * (a + 1)


@claim(
    "intro",
    "Moments can be less efficient: for the gamma shape n·Var tends to 2α(α + 1), "
    "and at α = 2 the MLE needs 57.5% of it",
    says=by_moments,
    twins={**off_by(LOOSE, by_moments), "as good as the MLE": lambda a: 6.9},
    kind="limit",
    group=large(GAMMA),
)
def test_moments_are_less_efficient(says):
    run = fits(GAMMA)
    a, (mean, variance) = run.theta[0], run.moments.T
    tends_to_normal(sqrt(run.n) * (mean**2 / variance - a), says(a), run, "√n(x̄²/σ̂² − α)")
    holds(round(inv(run.I)[0, 0] / says(a), 3), 0.575)


def price(I):
    return fast.nuisance_cost(I)[0]


@claim(
    "intro",
    "The price of a nuisance parameter is in the inverse of I: not knowing it multiplies a variance by I₁₁(I⁻¹)₁₁",
    says=price,
    twins={**off_by(LOOSE, price), "there is no price": lambda I: 1},
    kind="limit",
    group=large(GAMMA),
)
def test_price_is_in_the_inverse(says):
    run = fits(GAMMA)
    a, if_known = run.theta[0], 1 / run.I[0, 0]
    tends_to_normal(sqrt(run.n) * (run.known - a), if_known, run, "√n(α̃ − α)")
    tends_to_normal(sqrt(run.n) * (run.estimate[:, 0] - a), says(run.I) * if_known, run, "√n(α̂ − α)")


def block_of_the_inverse(I):
    return inv(I)[0, 0]


def inverse_of_the_block(I):
    return 1 / I[0, 0]


@claim(
    "thm-1.6",
    "With λ unknown, the asymptotic variance of ψ̂ is I^ψψ/n",
    says=block_of_the_inverse,
    twins={**off_by(LOOSE, block_of_the_inverse), **if_built_in({"the inverse of the block": inverse_of_the_block})},
    kind="limit",
    over=NON_ORTHOGONAL,
    group=large,
)
def test_variance_with_the_nuisance_unknown(says, case):
    run = fits(case)
    tends_to_normal(sqrt(run.n) * (run.estimate[:, 0] - run.theta[0]), says(run.I), run, "√n(ψ̂ − ψ₀)")


@claim(
    "thm-1.6",
    "With λ known, the asymptotic variance of ψ̂ is I_ψψ⁻¹/n",
    says=inverse_of_the_block,
    twins={**off_by(LOOSE, inverse_of_the_block), **if_built_in({"the block of the inverse": block_of_the_inverse})},
    kind="limit",
    over=NON_ORTHOGONAL,
    group=large,
)
def test_variance_with_the_nuisance_known(says, case):
    run = fits(case)
    tends_to_normal(sqrt(run.n) * (run.known - run.theta[0]), says(run.I), run, "√n(ψ̃ − ψ₀)")
    if case is GAMMA:
        settings = {"theta": run.theta.tolist(), "n": run.n, "information": run.I.tolist()}
        keep("nuisance-ellipse", {**settings, "free": run.estimate[:400].tolist(), "known": run.known[:400].tolist()})


def squared_error_given_scale(a, n):
    return squared(error(exact.gamma_shape_given_scale(a, n), a, n))


@claim(
    "thm-1.6",
    "With the scale known, the gamma shape's estimate at n = 20 has the exact law that Σ log x gives it",
    says=squared_error_given_scale,
    twins={
        **off_by(TIGHT, squared_error_given_scale),
        "the law with the scale unknown": lambda a, n: squared(error(exact.gamma_shape(a, n), a, n)),
    },
    kind="law",
    group="gamma",
)
def test_exact_law_with_the_scale_known(says):
    run = small_samples.gamma()
    follows(run.n * (run.known - run.a) ** 2, says(run.a, run.n), what="n(α̃ − α)²")
    follows(run.known, exact.gamma_shape_given_scale(run.a, run.n), what="α̃")


@claim(
    "thm-1.6",
    "At gamma shape 2 the exact laws tend to normals of variance 1.55 with the scale known, "
    "and 4.45 times that without",
    says=inverse_of_the_block,
    twins={**off_by(TIGHT, inverse_of_the_block), "the block of the inverse": block_of_the_inverse},
    kind="limit",
    group="gamma",
)
def test_exact_laws_tend_to_the_two_variances(says):
    variance = says(information(GAMMA, 2, 3))
    converges(lambda n: squared_error_given_scale(2, n), chi2(1, scale=variance), within=0.1)
    converges(lambda n: squared(error(exact.gamma_shape(2, n), 2, n)), chi2(1, scale=4.45 * variance), within=1.9)
    holds(round(variance, 2), 1.55)
