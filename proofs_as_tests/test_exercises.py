"""Exercises 1.1, 1.3 and 1.4: the normal's information, the coefficient of variation, the gamma's profile."""

from hypothesis import example, given
from mpmath import mp

from proofs_as_tests import both, claim, holds
from proofs_as_tests.cases import built_in
from proofs_as_tests.harness.compare import DIGITS
from proofs_as_tests.notation import exact, mean
from proofs_as_tests.strategies import locations, nonzero_locations, samples, scales
from reference.calculus import gradient
from reference.expectations import expect

NORMAL, GAMMA = built_in("Normal"), built_in("Gamma")
X = [1.0, 2.0, 6.0]


@claim(
    "ex-1.1",
    "The normal's scores are s_μ = (x − μ)/σ² and s_σ = −1/σ + (x − μ)²/σ³",
    says=lambda e, sigma: [e / sigma**2, -1 / sigma + e**2 / sigma**3],
    twins={
        "the score of σ²": lambda e, sigma: [e / sigma**2, -1 / (2 * sigma**2) + e**2 / (2 * sigma**4)],
        "σ for σ²": lambda e, sigma: [e / sigma, -1 / sigma + e**2 / sigma**3],
    },
)
@given(x=locations(), mu=locations(), sigma=scales())
@example(x=3.0, mu=0.0, sigma=2.0)
def test_normal_score(says, x, mu, sigma):
    holds(both.score(NORMAL, [x], (mu, sigma)), says(mp.mpf(x) - mu, mp.mpf(sigma)), scale=1)


@claim(
    "ex-1.1",
    "E(Z² − 1)² = 2 and E Z(Z² − 1) = 0",
    says=[2, 0],
    twins={"3, which is E Z⁴": [3, 0], "−1, taking E Z for 1": [2, -1]},
)
def test_standard_normal_moments(says):
    holds(expect(NORMAL.reference, (0, 1), lambda z: [(z**2 - 1) ** 2, z * (z**2 - 1)], digits=DIGITS), says)


@claim(
    "ex-1.1",
    "In (μ, σ) the normal's information is diag(1/σ², 2/σ²)",
    says=lambda sigma: mp.diag([1 / sigma**2, 2 / sigma**2]),
    twins={
        "that of (μ, σ²)": lambda sigma: mp.diag([1 / sigma**2, 1 / (2 * sigma**4)]),
        "1/(2σ²)": lambda sigma: mp.diag([1 / sigma**2, 1 / (2 * sigma**2)]),
    },
    examples=4,
)
@given(mu=locations(), sigma=scales())
@example(mu=0.0, sigma=3.0)
def test_normal_information(says, mu, sigma):
    holds(both.information(NORMAL, (mu, sigma)), says(mp.mpf(sigma)))


@claim(
    "ex-1.1",
    "I(σ) = I(η)·(dη/dσ)², where η = σ² has information 1/(2σ⁴)",
    says=lambda I_eta, slope: I_eta * slope**2,
    twins={"not squared": lambda I_eta, slope: I_eta * slope, "dσ/dη": lambda I_eta, slope: I_eta / slope**2},
    examples=3,
)
@given(sigma=scales())
@example(sigma=3.0)
def test_change_of_parameter(says, sigma):
    eta = mp.mpf(sigma) ** 2
    I_eta = both.information(built_in("NormalVariance"), (0, eta))[1, 1]
    holds(I_eta, 1 / (2 * eta**2))
    holds(both.information(NORMAL, (0, sigma))[1, 1], says(I_eta, 2 * sigma))


def cv_gradient(mu, sigma):
    return gradient(lambda mu, sigma: sigma / mu, (mu, sigma))


@claim(
    "ex-1.3",
    "The gradient of c = σ/μ is (−σ/μ², 1/μ)",
    says=lambda mu, sigma: [-sigma / mu**2, 1 / mu],
    twins={"no minus sign": lambda mu, sigma: [sigma / mu**2, 1 / mu]},
)
@given(mu=nonzero_locations(), sigma=scales())
def test_cv_gradient(says, mu, sigma):
    holds(cv_gradient(mu, sigma), says(*exact([mu, sigma])))


@claim(
    "ex-1.3",
    "For μ ≠ 0 the delta method gives ĉ the variance c²(c² + ½)/n",
    says=lambda c, n: c**2 * (c**2 + 0.5) / n,
    twins={"c²(c² + 2)": lambda c, n: c**2 * (c**2 + 2) / n, "c²(c²/2 + 1)": lambda c, n: c**2 * (c**2 / 2 + 1) / n},
    examples=4,
)
@given(mu=nonzero_locations(), sigma=scales())
@example(mu=-2.0, sigma=3.0)
def test_cv_delta_variance(says, mu, sigma):
    variance = both.delta_variance(cv_gradient(mu, sigma), both.information(NORMAL, (mu, sigma)), 7)
    holds(variance, says(mp.mpf(sigma) / mu, 7))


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
