"""The families that have no short cut, against scipy."""

import numpy as np
import pytest
from scipy import stats

import fast

FAMILIES = [
    (fast.Bernoulli(), [0.3], stats.bernoulli(0.3)),
    (fast.Binomial(7), [0.3], stats.binom(7, 0.3)),
    (fast.Poisson(), [3], stats.poisson(3)),
    (fast.NegativeBinomial(), [3, 2], stats.nbinom(2, 2 / 5)),
    (fast.Exponential(), [2], stats.expon(scale=1 / 2)),
    (fast.LogNormal(), [1, 0.5], stats.lognorm(0.5, scale=np.e)),
    (fast.Beta(), [2, 3], stats.beta(2, 3)),
    (fast.StudentT(), [1, 2, 5], stats.t(5, 1, 2)),
    (fast.StudentT(), [1, 2, 2000], stats.t(2000, 1, 2)),
]


@pytest.mark.parametrize(("model", "theta", "law"), FAMILIES, ids=[f"{m!r}{theta}" for m, theta, _ in FAMILIES])
def test_the_density_the_sampler_and_the_information(model, theta, law):
    x, discrete = fast.sample(model, theta, 50_000, rng=0), hasattr(law, "pmf")
    log_density = law.logpmf if discrete else law.logpdf
    assert fast.log_likelihood(model, x, theta) == pytest.approx(log_density(x).sum(), rel=1e-12)
    cuts = law.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    assert np.mean(x[:, None] <= cuts, axis=0) == pytest.approx(law.cdf(cuts), abs=0.008)

    if discrete:
        nodes = np.arange(law.isf(1e-16) + 1)
        weights = law.pmf(nodes)
    else:  # the trapezoidal rule in the normal score
        z = np.linspace(-7.5, 7.5, 301)
        nodes, weights = law.ppf(stats.norm.cdf(z)), stats.norm.pdf(z) / 20
    scores, information = fast.score(model, nodes[:, None], theta), fast.information(model, theta)
    roots = np.sqrt(information.diagonal())
    assert (weights * scores.T @ scores - information) / roots / roots[:, None] == pytest.approx(0, abs=1e-7)
