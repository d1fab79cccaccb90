"""What OK promises: the highest of several peaks, limits at the edges, and intervals that end at true crossings."""

from math import inf

import numpy as np
import pytest
from mpmath import mp
from scipy import stats

import reference as r
from reference import Status
from reference.inference.fitting import supremum
from tests.reference.checks import assert_digits, assert_printed, user_model

pytestmark = pytest.mark.filterwarnings("ignore::reference.NoAnswerWarning")
REAL, POSITIVE = (-inf, inf), (0, inf)
CUTOFF = stats.chi2.ppf(0.95, 1)
EVEN = np.linspace(1, 4, 9)
LAPLACE = user_model({"mu": REAL, "b": POSITIVE}, REAL, lambda xp, x, mu, b: -xp.abs(x - mu) / b - xp.log(2 * b))


def ends(interval):
    return [interval.low, interval.high]


@pytest.mark.parametrize("log", [None, mp.log], ids=["on arrays", "on numbers only"])
def test_the_highest_of_several_peaks(log):
    model = user_model({"m": REAL}, REAL, lambda xp, x, m: -(log or xp.log)(1 + (x - m) ** 2))
    x = [2.0, 99.1, 99.6, 100.0, 100.2, 100.5, 101.3]
    assert_printed(r.fit(model, x, digits=8).theta[0], "100.08")
    assert_printed(r.fit(model, x, start=[0], digits=8).theta[0], "2.06")


def test_an_inflection_is_no_maximum():
    def skew_normal(xp, x, loc, scale, alpha):
        return xp.log_normal_cdf(alpha * (x - loc) / scale) - ((x - loc) / scale) ** 2 / 2 - xp.log(scale)

    model = user_model({"loc": REAL, "scale": POSITIVE, "alpha": REAL}, REAL, skew_normal)
    x = stats.skewnorm.ppf((np.arange(30) + 0.5) / 30, -3, 50, 4)
    alpha, loc, scale = stats.skewnorm.fit(x, -3)
    assert_digits(r.fit(model, x, digits=8).theta, [loc, scale, alpha], 3)
    from_the_inflection = r.fit(model, x, start=[x.mean(), x.std(), 0], digits=5)
    assert from_the_inflection.status or from_the_inflection.theta[2] < -1


def test_a_t_law_tends_to_the_normal():
    fit, normal = r.fit(r.StudentT(), EVEN, digits=12), r.fit(r.Normal(), EVEN, digits=12)
    assert (fit.status, fit.theta[2]) == (Status.BOUNDARY, inf)
    assert_digits([fit.theta[:2], fit.log_likelihood], [normal.theta, normal.log_likelihood], 12)
    through_the_limit = r.profile_interval(r.StudentT(), EVEN, "scale", digits=6)
    assert_digits(through_the_limit.high, r.profile_interval(r.Normal(), EVEN, "sigma", digits=6).high, 6)
    assert_digits(r.lr_test(r.StudentT(), EVEN, {"scale": through_the_limit.low}, digits=6).statistic, CUTOFF, 5)


def test_a_negative_binomials_mean_is_tested_through_the_poisson():
    got, limit = (
        r.lr_test(model, [3, 4, 3, 4, 5], fixed, digits=12)
        for model, fixed in [(r.NegativeBinomial(), {"mean": 3}), (r.Poisson(), {"rate": 3})]
    )
    assert got.status is Status.OK
    assert_digits(got.statistic, limit.statistic, 12)


@pytest.mark.parametrize(
    ("name", "scale", "edge"),
    [("p", float, 0), (lambda xp, p: p / (1 - p), lambda p: p / (1 - p), 0), (lambda xp, p: xp.log(p), np.log, -inf)],
    ids=["p", "odds", "log p"],
)
def test_no_successes(name, scale, edge):
    interval = r.profile_interval(r.Bernoulli(), [0] * 20, name, digits=10)
    assert (interval.low_status, interval.high_status, interval.low) == (Status.BOUNDARY, Status.OK, edge)
    assert_digits(interval.high, scale(-np.expm1(-CUTOFF / 40)), 10)


def test_a_flat_top_has_a_supremum_but_no_estimate():
    def two_poissons(xp, x, w, a, b):
        return xp.log(w * a**x * xp.exp(-a) + (1 - w) * b**x * xp.exp(-b)) - xp.lgamma(x + 1)

    model, x = user_model({"w": (0, 1), "a": POSITIVE, "b": POSITIVE}, POSITIVE, two_poissons, True), [3, 4, 3, 4, 5]
    assert r.fit(model, x, digits=10).status is not Status.OK
    assert_digits(supremum(model, x, digits=10), r.fit(r.Poisson(), x).log_likelihood, 10)


def test_maxima_at_a_kink_and_at_a_wall():
    assert_digits(r.fit(LAPLACE, [1, 2, 7, 3.5, 9], digits=15).theta, [3.5, "2.6"], 15)
    assert r.fit(LAPLACE, [1, 2, 7, 4], digits=10).status is Status.NOT_CONVERGED  # every median is as good
    assert_digits(supremum(LAPLACE, [1, 2, 7, 4], digits=10), -4 * (mp.log(4) + 1), 10)
    uniform = user_model({"c": POSITIVE}, POSITIVE, lambda xp, x, c: xp.where(x < c, -xp.log(c), -inf))
    fit = r.fit(uniform, [1, 2, 7], digits=10)
    assert (fit.theta[0], fit.status) == (7, Status.BOUNDARY)


def test_a_ridge_of_kinks_gives_no_false_maximum():
    x = {"x": [1, 2, 3, 4, 5, 6, 7], "y": [1.1, 2.7, 2.9, 4.6, 4.8, 7.3, 6.7]}
    fit = r.fit(r.Linear(LAPLACE, "y", ["x"]), x, start=[0, 1.1, 1], digits=6)
    assert fit.status is Status.NOT_CONVERGED


def test_separated_data():
    model, x = r.Linear(r.Bernoulli(), "y", ["x"]), {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 0, 1, 1, 1]}
    fit, slope = r.fit(model, x, digits=10), r.profile_interval(model, x, "x", digits=8)
    assert (fit.status, fit.log_likelihood, mp.isnan(fit.theta[1])) == (Status.BOUNDARY, 0, True)
    assert_digits(r.lr_test(model, x, {"x": 0}, digits=10).statistic, 12 * mp.log(2), 10)
    assert (slope.low_status, slope.high, slope.high_status) == (Status.OK, inf, Status.BOUNDARY)
    assert_digits(r.lr_test(model, x, {"x": slope.low}, digits=8).statistic, CUTOFF, 7)


def test_the_interval_of_a_function_is_that_of_the_same_quantity_as_a_parameter():
    mean = r.profile_interval(r.Gamma(), [1, 2, 9], lambda xp, shape, scale: shape * scale, digits=20)
    assert_digits(ends(mean), ends(r.profile_interval(r.GammaMean(), [1, 2, 9], "mean", digits=20)), 20)


def test_an_interval_with_another_parameter_fixed():
    half = 2 * np.sqrt(CUTOFF / len(EVEN))
    mu = r.profile_interval(r.Normal(), EVEN, "mu", fixed={"sigma": 2}, digits=12)
    assert_digits(ends(mu), [2.5 - half, 2.5 + half], 12)
    square = r.profile_interval(r.Normal(), EVEN, lambda xp, mu, _: (mu - 2) ** 2, fixed={"sigma": 2}, digits=8)
    assert (square.low, square.low_status) == (0, Status.BOUNDARY)
    assert_digits(square.high, (0.5 + half) ** 2, 8)


def test_an_interval_does_not_end_where_a_second_peak_takes_over():
    x = [-0.3, 0, 0.2, 0.35, 6, 6.1, 6.15, 15]
    for end in ends(r.profile_interval(r.Cauchy(), x, "scale", level=0.999, digits=8)):
        assert_digits(r.lr_test(r.Cauchy(), x, {"scale": end}, digits=8).pvalue, "0.001", 6)


def test_a_mixtures_small_cluster_is_found():
    rng = np.random.default_rng(2)
    x = np.append(rng.normal(0.5, 0.02, 12), rng.normal(0, 1, 188)).round(2)
    aided = r.fit(r.NormalMixture(), x, start=[0.94, 0, 0.5, 1, 0.02], digits=5)
    assert r.fit(r.NormalMixture(), x, digits=5).log_likelihood > aided.log_likelihood - 0.01


def test_any_weight_will_do_where_one_normal_does():
    x = [-1.9, -1.4, -1.1, -0.8, -0.5, 0, 0.5, 1, 1.2, 1.5, 1.7, 2.4]
    top, one = (r.fit(model, x, digits=5).log_likelihood for model in (r.NormalMixture(), r.Normal()))
    assert 0 < 2 * (top - one) < CUTOFF
    interval = r.profile_interval(r.NormalMixture(), x, "weight", digits=5)
    assert (*ends(interval), interval.low_status, interval.high_status) == (0, 1, Status.BOUNDARY, Status.BOUNDARY)


@pytest.mark.parametrize("weight", [0.1, 0.7])
def test_a_fixed_weight_is_not_met_by_relabelling(weight):
    x = [-1, -0.3, 0.2, 0.9, 4.1, 4.4, 4.9, 5, 5.3, 5.6, 6.2, 6.5]
    theta = r.fit(r.NormalMixture(), x, fixed={"weight": weight}, digits=5).theta
    assert theta[1] <= theta[2]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_cauchy_peak_far_from_the_median(sign):
    x = sign * np.array([0, 100, 200, 300, 400, *(900 + np.arange(5) / 1000), *(1e22 * np.arange(1, 12))])
    assert abs(sign * r.fit(r.Cauchy(), x, fixed={"scale": 0.001}, digits=10).theta[0] - 900.002) < 1e-6


def test_of_peaks_that_tie_the_same_is_taken_at_any_precision():
    fits = [r.fit(r.Cauchy(), ["-4.9", "5.1"], fixed={"scale": 3}, digits=digits) for digits in range(5, 40, 7)]
    assert all(fit.theta[0] < 0 for fit in fits)
