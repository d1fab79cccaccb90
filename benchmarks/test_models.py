"""Fits, regressions and profile intervals."""

from math import inf
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats

import fast
import reference


def shape_and_scale(fit):
    shape, _, scale = fit
    return shape, scale


@pytest.mark.parametrize(
    ("name", "peer", "theta", "job", "rows", "some", "aim", "same"),
    [
        ("Gamma", stats.gamma, (2, 3), "gamma fit, 1e5 × 50", 100_000, 1000, 200, 9),
        ("Gamma", stats.gamma, (1e6, 3), "gamma fit, 1e5 × 50, shape 1e6", 100_000, 1000, None, 5),
        ("Weibull", stats.weibull_min, (1.5, 2), "Weibull fit, 1e4 × 50", 10_000, 50, 500, 3),
    ],
    ids=["gamma", "gamma-large-shape", "weibull"],
)
def test_fit_of_positive_data(race, size, rng, name, peer, theta, job, rows, some, aim, same):
    model, some = getattr(fast, name)(), size(some, 5)
    x = fast.sample(model, theta, (size(rows), 50), rng=rng)
    race(
        job,
        f"`{peer.name}.fit` loop",
        ours=lambda: (fast.fit(model, x).theta,),
        peer=lambda: (np.array([shape_and_scale(peer.fit(row, floc=0)) for row in x[:some]]),),
        exact=lambda i: (list(reference.fit(getattr(reference, name)(), x[i]).theta),),
        rows=len(x),
        peer_rows=some,
        aim=aim,
        same=same,
    )


@pytest.mark.parametrize(
    ("name", "peer"), [("Logistic", stats.logistic), ("Cauchy", stats.cauchy)], ids=["logistic", "cauchy"]
)
def test_fit_of_location_and_scale(race, size, rng, name, peer):
    model, some = getattr(fast, name)(), size(50, 5)
    x = fast.sample(model, (5, 2), (size(10_000), 50), rng=rng)
    race(
        f"{name} fit, 1e4 × 50",
        f"`{peer.name}.fit` loop",
        ours=lambda: (fast.fit(model, x).theta,),
        peer=lambda: (np.array([peer.fit(row) for row in x[:some]]),),
        exact=lambda i: (list(reference.fit(getattr(reference, name)(), x[i]).theta),),
        rows=len(x),
        peer_rows=some,
        same=3,
    )


def test_gamma_interval(race, size, rng):
    iminuit = pytest.importorskip("iminuit")
    x, some = rng.gamma(2, 3, (size(100_000), 50)), size(100, 5)

    def minos(row):
        n, total, logs = len(row), row.sum(), np.log(row).sum()

        def cost(shape, scale):
            return total / scale - (shape - 1) * logs + n * (special.gammaln(shape) + shape * np.log(scale))

        search = iminuit.Minuit(cost, shape=row.mean() ** 2 / row.var(), scale=row.var() / row.mean())
        search.errordef, search.limits = iminuit.Minuit.LIKELIHOOD, (1e-9, None)
        error = search.migrad().minos("shape", cl=0.95).merrors["shape"]
        return search.values["shape"] + error.lower, search.values["shape"] + error.upper

    def ends(interval):
        return interval.low, interval.high

    race(
        "gamma shape's interval, 1e5 × 50",
        "iminuit MIGRAD and MINOS loop",
        ours=lambda: ends(fast.profile_interval(fast.Gamma(), x, "shape")),
        peer=lambda: tuple(np.transpose([minos(row) for row in x[:some]])),
        exact=lambda i: ends(reference.profile_interval(reference.Gamma(), x[i], "shape", digits=20)),
        rows=len(x),
        peer_rows=some,
        aim=500,
        same=2,
    )


@pytest.mark.filterwarnings("ignore:Best performing initialization did not converge")
@pytest.mark.parametrize("mu2", [2, 5])
def test_mixture_fit(race, size, rng, mu2):
    mixture = pytest.importorskip("sklearn.mixture")
    model, some = fast.NormalMixture(), size(100, 2)
    x = fast.sample(model, (0.4, 0, mu2, 1, 1.5), (size(500, 4), size(500, 60)), rng=rng)
    found = fast.fit(model, x)
    heights = {}

    def em(i):
        column = x[i, :, None]
        fitted = mixture.GaussianMixture(2, tol=1e-10, random_state=0).fit(column)
        heights[i] = fitted.score(column) * len(column)
        return heights[i]

    def exact(i):
        return (reference.fit(reference.NormalMixture(), x[i], start=found.theta[i], digits=17).log_likelihood,)

    race(
        f"mixture fit, 500 × 500, μ₂ = {mu2}",
        "`GaussianMixture` loop",
        ours=lambda: (fast.fit(model, x).log_likelihood,),
        peer=lambda: (np.array([em(i) for i in range(some)]),),
        exact=exact,
        rows=len(x),
        peer_rows=some,
        aim=100,
        same=2 if len(x) > 100 else 1,
    )
    assert np.mean(found.log_likelihood[:some] >= np.array(list(heights.values())) - 1e-9) >= 0.99


def test_one_gamma_fit(race, rng):
    x = rng.gamma(2, 3, 30)
    race(
        "one gamma fit, n = 30",
        "`gamma.fit`",
        ours=lambda: (fast.fit(fast.Gamma(), x).theta,),
        peer=lambda: (shape_and_scale(stats.gamma.fit(x, floc=0)),),
        exact=lambda: (list(reference.fit(reference.Gamma(), x).theta),),
        aim=1,
    )


class Beta:
    parameters, support, one_peak = {"a": (0, inf), "b": (0, inf)}, (0, 1), True

    def log_density(self, xp, x, a, b):
        return (a - 1) * xp.log(x) + (b - 1) * xp.log1p(-x) - xp.lgamma(a) - xp.lgamma(b) + xp.lgamma(a + b)

    def sample(self, rng, size, a, b):
        return rng.beta(a, b, size)


class InverseGaussian:
    parameters, support, one_peak = {"mu": (0, inf), "lam": (0, inf)}, (0, inf), True

    def log_density(self, xp, x, mu, lam):
        return xp.log(lam / (2 * xp.pi * x**3)) / 2 - lam * (x - mu) ** 2 / (2 * mu**2 * x)

    def sample(self, rng, size, mu, lam):
        return rng.wald(mu, lam, size)


class Gumbel:
    parameters, support, one_peak = {"loc": (-inf, inf), "scale": (0, inf)}, (-inf, inf), True

    def log_density(self, xp, x, loc, scale):
        z = (x - loc) / scale
        return -xp.log(scale) - z - xp.exp(-z)

    def sample(self, rng, size, loc, scale):
        return rng.gumbel(loc, scale, size)


def jax_newton(log_likelihood, start):
    """Six Newton steps for each sample, compiled on first use. `log_likelihood` takes xp, a sample and theta."""
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    xp = SimpleNamespace(**vars(jax.numpy), lgamma=jax.scipy.special.gammaln, softplus=jax.nn.softplus)

    def solve(x):
        def f(theta):
            return log_likelihood(xp, x, theta)

        theta = xp.array(start, float)
        for _ in range(6):
            theta -= xp.linalg.solve(jax.hessian(f)(theta), jax.grad(f)(theta))
        return theta

    batched = jax.jit(jax.vmap(solve))
    return lambda x: np.asarray(batched(x))


@pytest.mark.parametrize("model", [Beta(), InverseGaussian(), Gumbel()], ids=lambda model: type(model).__name__)
def test_a_users_model(race, size, rng, model):
    x = fast.sample(model, (2, 3), (size(20_000), 50), rng=rng)
    # JAX's steps have no safeguard, so they start just below the truth, and the few that stray are not compared.
    newton = jax_newton(lambda xp, x, theta: model.log_density(xp, x, *theta).sum(), (1.5, 2))
    settled = np.abs(newton(x) / fast.fit(model, x).theta - 1).max(axis=1) < 1e-3
    assert settled.mean() > 0.9
    race(
        f"a user's {type(model).__name__} fit, 2e4 × 50",
        "JAX, six Newton steps",
        ours=lambda: (fast.fit(model, x).theta[settled],),
        peer=lambda: (newton(x)[settled],),
        exact=lambda i: (list(reference.fit(model, x[settled][i], digits=17).theta),),
        rows=len(x),
        aim=2,
        same=2,
    )


@pytest.mark.parametrize("family", [Beta, Gumbel])
def test_a_users_model_without_one_peak(race, size, rng, family):
    declared, undeclared = family(), family()
    undeclared.one_peak, x = False, fast.sample(declared, (2, 3), (size(20_000), 50), rng=rng)
    race(
        f"a user's {family.__name__} fit without `one_peak`",
        "itself with it",
        ours=lambda: (fast.fit(undeclared, x).theta,),
        peer=lambda: (fast.fit(declared, x).theta,),
        exact=lambda i: (list(reference.fit(declared, x[i], digits=17).theta),),
        rows=len(x),
        aim=0.25,
    )


class Regressions:
    """Responses to one design with three covariates."""

    def __init__(self, family, theta, rows, rng):
        self.covariates = dict(zip("abc", rng.normal(size=(3, 100)), strict=True))
        self.design = np.column_stack([np.ones(100), *self.covariates.values()])
        self.model, self.slow = (p.Linear(getattr(p, family)(), "y", list("abc")) for p in (fast, reference))
        self.y = fast.sample(self.model, theta, (rows, 100), rng=rng, design=self.covariates)["y"].astype(float)

    def ours(self):
        return (fast.fit(self.model, self.covariates | {"y": self.y}).theta[:, :4],)

    def exact(self, i):
        return (list(reference.fit(self.slow, self.covariates | {"y": self.y[i]}, digits=17).theta)[:4],)


@pytest.mark.parametrize("peer", ["JAX", "statsmodels"])
def test_logistic_regression(race, size, rng, peer):
    job, some = Regressions("Bernoulli", (0.3, 0.5, -0.5, 0.2), size(20_000), rng), None
    if peer == "JAX":
        solve = jax_newton(
            lambda xp, y, beta: (y * (job.design @ beta) - xp.softplus(job.design @ beta)).sum(), [0] * 4
        )
    else:
        logit, some = pytest.importorskip("statsmodels.api").Logit, size(200, 5)

        def solve(y):
            return np.array([logit(row, job.design).fit(disp=False).params for row in y[:some]])

    race(
        "logistic regression, 2e4 × 100, p = 4",
        "JAX, six Newton steps" if peer == "JAX" else "statsmodels `Logit` loop",
        ours=job.ours,
        peer=lambda: (solve(job.y),),
        exact=job.exact,
        rows=len(job.y),
        peer_rows=some,
        aim=4 if peer == "JAX" else 100,
        scale=0.2,
        same=3,
    )


def test_multiple_regression(race, size, rng):
    job = Regressions("Normal", (1, 0.5, -0.5, 0.2, 1), size(80_000), rng)
    race(
        "multiple regression, 8e4 × 100, p = 4",
        "`numpy.linalg.lstsq`",
        ours=job.ours,
        peer=lambda: (np.linalg.lstsq(job.design, job.y.T)[0].T,),
        exact=job.exact,
        rows=len(job.y),
        aim=4,
        scale=0.1,
    )
