"""Fits and profile intervals."""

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
