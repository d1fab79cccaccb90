"""Theorem 1.8: Λ tends to χ²(r), however many nuisance parameters there are."""

from scipy.stats import chi2

from proofs_as_tests import claim
from proofs_as_tests.experiments import small_samples
from proofs_as_tests.experiments.large_samples import LOOSE, REGULAR, fits, if_built_in, large
from proofs_as_tests.experiments.small_samples import TIGHT
from proofs_as_tests.laws import exact
from proofs_as_tests.laws.law import converges, off_by
from proofs_as_tests.laws.notation import wilks
from proofs_as_tests.laws.verdict import follows

P_FOR_R = {"p degrees of freedom": lambda p, r: chi2(p)}


@claim(
    "thm-1.8",
    "Under H₀, Λ tends to χ²(r)",
    says=wilks,
    twins={**off_by(LOOSE, wilks), "no factor 2": lambda p, r: chi2(r, scale=0.5), **if_built_in(P_FOR_R)},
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
