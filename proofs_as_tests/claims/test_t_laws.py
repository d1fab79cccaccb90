"""Example 1.9 and Exercise 1.5: the t law is exact, and χ²(1) only its limit."""

import numpy as np
from numpy import log1p, sqrt
from scipy.stats import chi2, f, t

from proofs_as_tests import both, claim, holds
from proofs_as_tests.cases import built_in
from proofs_as_tests.experiments.small_samples import TIGHT, normal
from proofs_as_tests.laws import exact
from proofs_as_tests.laws.law import converges, off_by
from proofs_as_tests.laws.verdict import follows, happens

CHI2_CUTOFF = chi2.isf(0.05, 1)


def t_cutoff(n):
    """The value of Λ at which |t| is at its upper 2.5% point."""
    return n * log1p(t.isf(0.025, n - 1) ** 2 / (n - 1))


def t_squared(n):
    return f(1, n - 1)


@claim(
    "exa-1.9",
    "In a normal sample, t has the law t(n − 1) exactly",
    says=t_squared,
    twins={**off_by(TIGHT, t_squared), "the normal law": lambda n: chi2(1), "n degrees of freedom": lambda n: f(1, n)},
    kind="law",
    group="normal",
)
def test_t_law(says):
    run = normal()
    follows(run.t**2, says(run.n), what="t²")
    follows(run.t, t(run.n - 1), what="t")


@claim(
    "exa-1.9",
    "With the cut-off for Λ taken from t(n − 1), the size is exactly 5%",
    says=0.05,
    twins={"2.5%, one tail's share": 0.025, "7%, as with the cut-off from χ²(1)": 0.0703},
    kind="law",
    group="normal",
)
def test_t_cutoff_is_exact(says):
    run = normal()
    happens(run.lr, at_most=t_cutoff(run.n), probability=1 - says, what="Λ")


@claim(
    "exa-1.9",
    "With the cut-off from χ²(1), the true size is 9.79%, 7.03%, 5.60% and 5.17% at n = 5, 10, 30 and 100",
    says={5: 0.0979, 10: 0.0703, 30: 0.0560, 100: 0.0517},
    twins={"5% at every n": dict.fromkeys((5, 10, 30, 100), 0.05)},
    kind="law",
    group="normal",
)
def test_chi_square_cutoff_is_approximate(says):
    run = normal()
    sizes = {n: 1 - exact.normal_lr(n, 1, df=n - 1).cdf(CHI2_CUTOFF) for n in says}
    happens(run.lr, at_most=CHI2_CUTOFF, probability=1 - sizes[run.n], what="Λ")
    holds(np.round(list(sizes.values()), 4), list(says.values()))


@claim(
    "exa-1.9",
    "The exact law of Λ tends to χ²(1) like 1/n, so the two cut-offs agree in the limit",
    says=chi2,
    twins={**off_by(TIGHT, chi2), "p degrees of freedom": lambda r: chi2(2)},
    kind="limit",
)
def test_cutoffs_agree_in_the_limit(says):
    converges(lambda n: exact.normal_lr(n, 1, df=n - 1), says(1), within=0.4)


def like_michelson():
    """Λ depends on the data only through n, x̄ and s. These are NIST's for Michelson's speeds of light."""
    z = np.arange(100.0) - 49.5
    return (299.8524 + 0.0790105478190518 * z / z.std(ddof=1)).tolist()


@claim(
    "exa-1.9",
    "For Michelson's 100 speeds, the profile interval is x̄ ± 1.9690 s/√n with the χ² cut-off, "
    "and the t interval, ± 1.9842 s/√n, with the exact one",
    says=(1.9690, 1.9842),
    twins={"1.96, as if σ were known": (1.96, 1.9842), "the same with either cut-off": (1.9842, 1.9842)},
    kind="law",
)
def test_michelson(says):
    x, n = like_michelson(), 100
    for cutoff, said in zip((CHI2_CUTOFF, t_cutoff(n)), says, strict=True):
        interval = both.profile_interval(built_in("Normal"), x, "mu", level=chi2.cdf(cutoff, 1))
        half_widths = np.array([np.mean(x) - interval.low, interval.high - np.mean(x)], float)
        holds(np.round(half_widths / (np.std(x, ddof=1) / sqrt(n)), 4), [said, said])


def pooled(m, n):
    return exact.normal_lr(m + n, 1, df=m + n - 2)


@claim(
    "ex-1.5",
    "For two normal samples, the t in Λ has the law t(m + n − 2) exactly",
    says=pooled,
    twins={**off_by(TIGHT, pooled), "m + n − 1": lambda m, n: exact.normal_lr(m + n, 1, df=m + n - 1)},
    kind="law",
    group="normal",
)
def test_two_sample_law(says):
    follows(normal().two_sample_lr, says(3, 7), what="Λ")
