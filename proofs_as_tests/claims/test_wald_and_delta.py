"""What is exact in Corollary 1.4 and Exercise 1.7: the Wald form's ellipsoid, and the delta method's variance."""

from hypothesis import example, given
from hypothesis import strategies as st
from mpmath import mp

from proofs_as_tests import both, claim, holds
from proofs_as_tests.cases import built_in
from proofs_as_tests.notation import chi2_quantile, column, diagonal, form, power
from proofs_as_tests.strategies import directions, levels, partitions


def ellipsoid_point(theta_hat, I, n, radius2, angle):
    return theta_hat + mp.sqrt(radius2 / n) * power(I, -0.5) * column([mp.cos(angle), mp.sin(angle)])


def weibull_fit():
    weibull = built_in("Weibull")
    x = weibull.sample(weibull.points[0]) * 4  # enough data that the whole ellipse lies in the parameter space
    theta_hat = column(both.fit(weibull, x).theta)
    return weibull, x, theta_hat, both.information(weibull, list(theta_hat))


@claim(
    "cor-1.4",
    "(a) The confidence region is the ellipsoid about θ̂ with axes from I(θ̂), cut at the upper α point of χ²(p)",
    says=lambda I, p, alpha: (I, chi2_quantile(p, 1 - alpha)),
    twins={
        "the lower α point": lambda I, p, alpha: (I, chi2_quantile(p, alpha)),
        "p − 1 degrees of freedom": lambda I, p, alpha: (I, chi2_quantile(p - 1, 1 - alpha)),
        "axes along the parameters": lambda I, p, alpha: (mp.diag(diagonal(I)), chi2_quantile(p, 1 - alpha)),
    },
    group="Weibull",
    examples=3,
)
@given(level=levels(), angle=st.integers(0, 6))
@example(level=0.95, angle=1)
def test_region_is_an_ellipsoid(says, level, angle):
    weibull, x, theta_hat, I = weibull_fit()
    alpha = 1 - mp.mpf(level)
    shape, cutoff = says(I, 2, alpha)
    for opposite in (0, mp.pi):
        edge = ellipsoid_point(theta_hat, shape, len(x), cutoff, angle + opposite)
        holds(both.wald_test(weibull, x, dict(zip(weibull.names, edge, strict=True))).pvalue, alpha)


@claim(
    "cor-1.4",
    "(b) The delta variance is ∇g′I⁻¹∇g/n: the variance of the linear term ∇g′W, where Cov W = I⁻¹/n",
    says=lambda g, I, n: form(I**-1, g) / n,
    twins={
        "I for I⁻¹": lambda g, I, n: form(I, g) / n,
        "variances without covariances": lambda g, I, n: form(mp.diag(diagonal(I**-1)), g) / n,
        "√n for n": lambda g, I, n: form(I**-1, g) / mp.sqrt(n),
    },
)
@given(partition=partitions(), direction=directions(), n=st.integers(1, 1000))
@example(partition=([[2, 1], [1, 3]], 1), direction=[1, 2, 0, 0, 0, 0], n=4)
def test_delta_variance(says, partition, direction, n):
    I = mp.matrix(partition[0])
    g = direction[: I.rows]
    loadings = mp.cholesky(I) ** -1 * column(g) / mp.sqrt(n)  # ∇g′W in independent standard normals
    holds(both.delta_variance(g, I, n), says(g, I, n))
    holds(mp.norm(loadings) ** 2, says(g, I, n))


@claim(
    "ex-1.7",
    "(b) The Wald form is n·d′Id plus n·d′(I(θ̂) − I)d",
    says=lambda n, d, I, I_hat: n * form(I, d) + n * form(I_hat - I, d),
    twins={"without the second term": lambda n, d, I, I_hat: n * form(I, d)},
    group="Weibull",
)
def test_wald_form_splits(says):
    weibull, x, theta_hat, I_hat = weibull_fit()
    theta0 = weibull.points[1]
    wald = both.wald_test(weibull, x, dict(zip(weibull.names, theta0, strict=True)))
    holds(wald.statistic, says(len(x), theta_hat - column(theta0), both.information(weibull, theta0), I_hat))


@claim(
    "ex-1.7",
    "(d) The delta variance is positive exactly when the gradient is not zero",
    says=any,
    twins={"always": lambda g: True, "only if no component is zero": all},
)
@given(partition=partitions(), direction=directions())
@example(partition=([[2, 1], [1, 3]], 1), direction=[0] * 6)
@example(partition=([[2, 1], [1, 3]], 1), direction=[0, 1, 0, 0, 0, 0])
def test_variance_is_positive_iff_gradient_is_nonzero(says, partition, direction):
    I = mp.matrix(partition[0])
    g = direction[: I.rows]
    variance = both.delta_variance(g, I, 1)
    holds(variance > 0, says(g), what=f"∇g = {g}, ∇g′I⁻¹∇g = {mp.nstr(variance, 4)} > 0")
