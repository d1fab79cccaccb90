"""Exercise 1.4: the profile likelihood of the gamma shape."""

from hypothesis import example, given
from mpmath import mp

from proofs_as_tests import both, claim, holds
from proofs_as_tests.cases import built_in
from proofs_as_tests.notation import exact, mean
from proofs_as_tests.strategies import samples, scales

GAMMA = built_in("Gamma")
X = [1.0, 2.0, 6.0]


def statistics(x):
    """n, x̄ and the mean of log x"""
    return len(x), mean(x), mean(map(mp.log, x))


@claim(
    "ex-1.4",
    "ℓ = n[(α − 1) mean log x − log Γ(α) − α log β] − Σx/β",
    says=lambda n, xbar, logs, a, b: n * ((a - 1) * logs - mp.loggamma(a) - a * mp.log(b)) - n * xbar / b,
    twins={
        "β as a rate": lambda n, xbar, logs, a, b: n * ((a - 1) * logs - mp.loggamma(a) + a * mp.log(b) - xbar * b),
        "α for α − 1": lambda n, xbar, logs, a, b: n * (a * logs - mp.loggamma(a) - a * mp.log(b) - xbar / b),
    },
)
@given(x=samples(positive=True), alpha=scales(), beta=scales())
@example(x=X, alpha=3.0, beta=2.0)
def test_gamma_log_likelihood(says, x, alpha, beta):
    holds(both.log_likelihood(GAMMA, x, (alpha, beta)), says(*statistics(x), *exact([alpha, beta])), scale=1)


@claim(
    "ex-1.4",
    "∂ℓ/∂β = −nα/β + Σx/β²",
    says=lambda n, total, a, b: -n * a / b + total / b**2,
    twins={"the sign of Σx/β²": lambda n, total, a, b: -n * a / b - total / b**2},
)
@given(x=samples(positive=True), alpha=scales(), beta=scales())
def test_gamma_scale_derivative(says, x, alpha, beta):
    holds(both.score(GAMMA, x, (alpha, beta))[1], says(len(x), mp.fsum(x), *exact([alpha, beta])), scale=1)


@claim(
    "ex-1.4",
    "With α fixed, the MLE of β is x̄/α",
    says=lambda xbar, a: xbar / a,
    twins={"α/x̄": lambda xbar, a: a / xbar, "x̄": lambda xbar, a: xbar},
    examples=12,
)
@given(x=samples(positive=True), alpha=scales())
@example(x=X, alpha=4.0)
def test_gamma_scale_given_shape(says, x, alpha):
    holds(both.fit(GAMMA, x, fixed={"shape": alpha}).theta[1], says(mean(x), alpha))


@claim(
    "ex-1.4",
    "ℓₚ(α) = n[(α − 1) mean log x − log Γ(α) − α log(x̄/α) − α]",
    says=lambda n, xbar, logs, a: n * ((a - 1) * logs - mp.loggamma(a) - a * mp.log(xbar / a) - a),
    twins={
        "without log Γ(α)": lambda n, xbar, logs, a: n * ((a - 1) * logs - a * mp.log(xbar / a) - a),
        "without −α": lambda n, xbar, logs, a: n * ((a - 1) * logs - mp.loggamma(a) - a * mp.log(xbar / a)),
    },
    examples=12,
)
@given(x=samples(positive=True), alpha=scales())
@example(x=X, alpha=4.0)
def test_gamma_profile(says, x, alpha):
    holds(both.profile(GAMMA, x, {"shape": alpha}), says(*statistics(x), mp.mpf(alpha)), scale=1)


@claim(
    "ex-1.4",
    "ℓₚ′(α)/n = log α − ψ(α) − (log x̄ − mean log x), and the MLE of α is its root",
    says=lambda xbar, logs, a: mp.log(a) - mp.digamma(a) - (mp.log(xbar) - logs),
    twins={
        "a 1 left over": lambda xbar, logs, a: mp.log(a) - mp.digamma(a) - (mp.log(xbar) - logs) - 1,
        "1/(2α) for log α − ψ(α)": lambda xbar, logs, a: 1 / (2 * a) - (mp.log(xbar) - logs),
    },
    examples=8,
)
@given(x=samples(positive=True), alpha=scales())
def test_gamma_shape_equation(says, x, alpha):
    (n, xbar, logs), h = statistics(x), mp.mpf(2) ** -22 * alpha
    above, below = (both.profile(GAMMA, x, {"shape": alpha + step}) for step in (h, -h))
    holds((above - below) / (2 * h * n), says(xbar, logs, mp.mpf(alpha)), scale=1)
    holds(0, says(xbar, logs, both.fit(GAMMA, x).theta[0]), scale=mp.log(xbar) - logs)
