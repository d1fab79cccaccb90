"""A user's own model, passed straight to `fast`."""

import numpy as np
import pytest
from scipy import special

import fast
import reference
from fast import Status
from tests.agreement.rule import agrees, covariance_scale
from tests.fast.written_models import Beta, Exponential, InverseGaussian, NegativeBinomial, StudentT

pytestmark = pytest.mark.filterwarnings("error")


def each(*points):
    return pytest.mark.parametrize(("model", "theta"), points, ids=[f"{type(m).__name__}{t}" for m, t in points])


@each(
    (Beta(), [2, 3]),
    (InverseGaussian(), [1, 2]),
    (NegativeBinomial(), [3, 0.4]),
    (StudentT(), [2, 1, 3]),
    (Exponential(), [3]),
)
def test_it_agrees_with_the_reference(model, theta):
    x, name = fast.sample(model, theta, 30, rng=1), list(model.parameters)[-1]
    fit, exact = fast.fit(model, x), reference.fit(model, x, digits=15)
    agrees(fit.theta, list(exact.theta), "theta", digits=10)
    agrees(fit.stderr, list(exact.stderr), "stderr", digits=9)
    ratio = reference.lr_test(model, x, {name: theta[-1]}, digits=15).statistic
    agrees(fast.lr_test(model, x, {name: theta[-1]}).statistic, ratio, "Λ", scale=1, digits=10)
    low = fast.profile_interval(model, x, name, level=0.6).low
    agrees(reference.lr_test(model, x, {name: low}, digits=15).pvalue, 0.4, "p at the end", digits=9)


@each(
    (Beta(), [0.2, 0.3]),
    (Beta(), [1e6, 1e6]),
    (InverseGaussian(), [1e-30, 1e-28]),
    (InverseGaussian(), [1e40, 1e41]),
    (NegativeBinomial(), [20, 0.001]),
    (StudentT(), [1, 1e6, 0.01]),
    (StudentT(), [1, -50, 1e8]),
    (StudentT(), [0.5, 5, 1e-8]),
    (Exponential(), [1e-100]),
)
def test_the_maximum_is_found_far_from_the_start(model, theta):
    x = fast.sample(model, theta, (100, 100), rng=1)
    excess = fast.fit(model, x).log_likelihood - fast.log_likelihood(model, x, theta)
    assert excess.min() > 0
    assert 2 * excess.mean() == pytest.approx(len(theta), rel=0.4)


@pytest.mark.parametrize(("mu", "lam"), [(2, 3), (1e6, 1e3), (1e-20, 1e-12)])
def test_information_by_quadrature(mu, lam):
    exact = np.diag([lam / mu**3, 0.5 / lam**2])
    got = fast.information(InverseGaussian(), [mu, lam])
    agrees(got, exact, "information", scale=covariance_scale(exact), digits=10)


@pytest.mark.parametrize(("df", "loc"), [(4, 0), (0.5, 1e3), (30, -1e5)])
def test_information_with_heavy_tails(df, loc):
    got = fast.information(StudentT(), [df, loc, 2]).diagonal()[1:]
    agrees(got, np.array([df + 1, 2 * df]) / (df + 3) / 4, "information", digits=10)


@pytest.mark.parametrize(("r", "p"), [(3, 0.4), (0.3, 0.01), (1e5, 0.5)])
def test_information_by_summation(r, p):
    got = fast.information(NegativeBinomial(), [r, p])[1]
    agrees(got, [-1 / p, r / (p * p * (1 - p))], "information", digits=9)


def test_information_where_floats_cannot_reach_the_mass():
    exact = np.diag(special.polygamma(1, [0.1, 0.05])) - special.polygamma(1, 0.1 + 0.05)
    agrees(fast.information(Beta(), [0.1, 0.05]), exact, "information")


def test_a_density_of_the_wrong_mass_has_no_information():
    class Doubled(InverseGaussian):
        def log_density(self, xp, x, mu, lam):
            return super().log_density(xp, x, mu, lam) + xp.log(2)

    with pytest.warns(fast.NoAnswerWarning):
        assert np.isnan(fast.information(Doubled(), [1, 2])).all()


def test_a_supremum_at_infinity_is_no_fit():
    with pytest.warns(fast.NoAnswerWarning):
        lighter_than_normal = fast.fit(StudentT(), np.random.default_rng(0).random((20, 50)))
    assert np.isnan(lighter_than_normal.theta).all()


def test_an_interval_that_never_closes():
    model = NegativeBinomial()
    x = fast.sample(model, [50, 0.9], (60, 100), rng=1)
    x = x[x.var(axis=1) > 1.01 * x.mean(axis=1)]
    with pytest.warns(fast.NoAnswerWarning):
        interval = fast.profile_interval(model, x, "r")
    mean = x.mean(axis=1, keepdims=True)
    poisson = (x * np.log(mean) - mean - special.gammaln(x + 1)).sum(axis=1)
    endless = 2 * (fast.fit(model, x).log_likelihood - poisson) < special.chdtri(1, 0.05)
    assert np.array_equal(interval.high == np.inf, endless)
    assert np.array_equal(interval.high_status == Status.BOUNDARY, endless)


def test_grouping_repeated_counts_changes_nothing():
    model, theta = NegativeBinomial(), [3, 0.4]
    x = fast.sample(model, theta, (2, 1500), rng=0)
    for function in fast.log_likelihood, fast.score, fast.observed_information:
        one_by_one = function(model, x[..., None], theta).sum(axis=1)
        agrees(function(model, x, theta), one_by_one, function.__name__, scale=1500)


def test_a_sampler_that_leaves_the_support():
    class Negative(Exponential):
        def sample(self, rng, size, rate):
            return rng.normal(size=size)

    with pytest.raises(ValueError, match=r"support of Negative\(\).*draws\[1\] is -"):
        fast.sample(Negative(), [1], 10, rng=0)


def test_a_sampler_of_the_wrong_shape_or_type():
    class Single(Exponential):
        def sample(self, rng, size, rate):
            return rng.exponential(1 / rate)

    class Fractions(NegativeBinomial):
        def sample(self, rng, size, r, p):
            return rng.gamma(r, p, size)

    with pytest.raises(ValueError, match=r"shape \(10,\), not \(\)"):
        fast.sample(Single(), [1], 10, rng=0)
    with pytest.raises(ValueError, match="whole numbers"):
        fast.sample(Fractions(), [2, 0.5], 10, rng=0)


def test_what_is_lacking_is_named():
    class Bare:
        parameters, support, log_density = Beta.parameters, Beta.support, Beta.log_density

    class Short(Beta):
        def score(self, xp, x, a, b):
            return [x]

    assert fast.log_likelihood(Bare(), [0.5], [2, 2]) == pytest.approx(np.log(1.5))
    with pytest.raises(ValueError, match=r"`score` method, which Bare\(\) lacks"):
        fast.fit(Bare(), [0.2, 0.5])
    with pytest.raises(ValueError, match="`sample`"):
        fast.sample(Bare(), [2, 2], 3, rng=0)
    with pytest.raises(ValueError, match="list of 2 entries"):
        fast.fit(Short(), [0.2, 0.5])
