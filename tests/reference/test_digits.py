"""Searches and differences give the digits asked for, by closed forms and estimating equations."""

import pickle
import re
from functools import partial

import numpy as np
import pytest
from gmpy2 import mpq
from mpmath import mp, mpf

import reference
from reference import Categorical, Cauchy, Gamma, GammaMean, Logistic, Normal, NormalMixture, NormalVariance, Weibull
from tests.reference.checks import as_mpf, assert_digits

X = np.array([0.8, 2.9, 7.4, 3.3, 1.7, 5.125])
SAMPLES = {"plain": X, "huge": X * 1e200, "tiny": X * 1e-200, "stamps": X + 1.7e15, "wide": X**60}
every_sample = pytest.mark.parametrize("x", SAMPLES.values(), ids=SAMPLES)


def mean(values):
    values = list(values)
    return mp.fsum(values) / len(values)


@every_sample
@pytest.mark.parametrize("digits", [15, 200])
def test_normal(x, digits):
    fit = reference.fit(Normal(), x, digits=digits)
    interval = reference.profile_interval(Normal(), x, "mu", level="0.9", digits=digits)
    test = reference.lr_test(Normal(), x, {"mu": x[0]}, digits=digits)
    with mp.workdps(digits + 50):
        n, mu = len(x), mean(map(mpf, x))
        sigma = mp.sqrt(mean((mpf(value) - mu) ** 2 for value in x))
        half = sigma * mp.sqrt(mp.expm1(2 * mp.erfinv(mpf("0.9")) ** 2 / n))
        lr = n * mp.log1p(((mu - x[0]) / sigma) ** 2)
        assert_digits([fit.theta, interval.low, interval.high], [mu, sigma, mu - half, mu + half], digits)
        assert_digits(fit.log_likelihood, -n * (mp.log(2 * mp.pi * sigma**2) + 1) / 2, digits)
        assert_digits([test.statistic, test.pvalue], [lr, mp.erfc(mp.sqrt(lr / 2))], digits)


@every_sample
def test_gamma(x):
    fit, wald = reference.fit(Gamma(), x, digits=25), reference.wald_test(Gamma(), x, {"shape": 2}, digits=25)
    with mp.workdps(120):
        n, centre = len(x), mean(map(mpf, x))
        gap = mp.log(centre) - mean(map(mp.log, x))
        a = mp.exp(mp.findroot(lambda u: (u - mp.digamma(mp.exp(u))) / gap - 1, mp.log(fit.theta[0])))
        b, det = centre / a, n * (a * mp.psi(1, a) - 1)
        assert_digits(fit.theta, [a, b], 25)
        assert_digits(fit.covariance, [a / det, -b / det, -b / det, b**2 * mp.psi(1, a) / det], 25)
        assert_digits([fit.stderr[0], wald.statistic], [mp.sqrt(a / det), (a - 2) ** 2 * det / a], 25)
        assert_digits(reference.fit(GammaMean(), x, digits=25).theta, [a, centre], 25)


@every_sample
def test_weibull(x):
    shape, scale = reference.fit(Weibull(), x, digits=60).theta
    with mp.workdps(80):
        logs = [shape * mp.log(value / scale) for value in map(mpf, x)]
        assert_digits([mean(map(mp.exp, logs)), mean(z * mp.expm1(z) for z in logs)], [1, 1], 40)


@every_sample
@pytest.mark.parametrize(
    ("model", "psi"), [(Logistic(), lambda z: mp.tanh(z / 2)), (Cauchy(), lambda z: 2 * z / (1 + z**2))]
)
def test_location_and_scale(x, model, psi):
    loc, scale = reference.fit(model, x, digits=60).theta
    with mp.workdps(80):
        z = [(value - loc) / scale for value in map(mpf, x)]
        assert_digits([1 + mean(map(psi, z)), mean(each * psi(each) for each in z)], [1, 1], 40)


@pytest.mark.parametrize("model", [Gamma(), Weibull(), Logistic()])
def test_a_distant_start(model):
    assert_digits(reference.fit(model, X, start=(1e6, 1e-9), digits=20).theta, reference.fit(model, X).theta, 20)


def test_a_logistic_location_on_a_plateau():
    with mp.workdps(70):
        scale = mpf(2) ** -12
        expected = 2 + scale * mp.log(2) / 2  # two observations pull from below, one from above
    assert_digits(reference.fit(Logistic(), [1, 1, 3, 9], fixed={"scale": scale}).theta[0], expected, 50)


@pytest.mark.parametrize("scale", [1, 2**-5, 2**-9])
def test_a_logistic_location_solves_its_equation_however_wide_the_middle_gap(scale):
    x = [1 - 3 * scale, 1 - scale, 1, 3, 3 + scale / 2, 4]
    loc = reference.fit(Logistic(), x, fixed={"scale": scale}, digits=25).theta[0]
    with mp.workdps(50):  # the score, Σ tanh(z/2), with the ±1 that cancel taken out
        pulls = [1 / (1 + mp.exp(abs(value - loc) / scale)) for value in x]
        assert_digits(sum(pulls[:3]), sum(pulls[3:]), 20)


@pytest.mark.parametrize("x", [[0, 1, 1e3, 1e3 + 5], [-3e-9, 4e-9, 7, 7 + 1e-12], [-1e15, 2 - 1e15, 5e14, 5e14 + 9]])
def test_a_cauchy_fit_of_four_points(x):
    """Ferguson's closed form. Two tight pairs leave the likelihood a long thin ridge."""
    a, b, c, d = map(mpq, x)
    with mp.workdps(40):
        width = d - c + b - a
        expected = [(b * d - a * c) / width, mp.sqrt(as_mpf((d - c) * (c - b) * (d - a) * (b - a) / width**2))]
    assert_digits(reference.fit(Cauchy(), x, digits=15).theta, expected, 15)


@pytest.mark.parametrize("model", [Normal(), NormalVariance(), Gamma(), GammaMean(), Weibull(), Logistic(), Cauchy()])
@pytest.mark.parametrize("x", [[2], [2, 2, 2], [0.5, 2, 7, 3e-9, 4e9]], ids=str)
@pytest.mark.parametrize("held", [0, 1])
def test_a_fit_with_one_parameter_fixed_has_no_slope_in_the_other(model, x, held):
    fit = reference.fit(model, x, fixed={list(model.parameters)[held]: 3}, digits=30)
    slope = reference.score(model, x, fit.theta, digits=5)[1 - held]
    bend = reference.observed_information(model, x, fit.theta, digits=5)[1 - held, 1 - held]
    assert (fit.status, fit.theta[held]) == (0, 3)
    assert abs(slope) < 1e-20 * mp.sqrt(bend)


@pytest.mark.parametrize("x", [[0, 1], [-3, 0, 0, 1], [-1, 2, 4, 9], [0, 0, 3e-251, 1, 2, 1e100]], ids=str)
def test_a_cauchy_scale_between_middle_distances_far_apart(x):
    loc = 8.29251217968952e-251
    scale = reference.fit(Cauchy(), x, fixed={"loc": loc}, digits=20).theta[1]
    with mp.workdps(600):  # the score changes sign within 20 digits of it
        squares = [(mpf(value) - loc) ** 2 for value in x]
        below, above = (
            sum((d - s**2) / (d + s**2) for d in squares) for s in (scale - scale / 1e20, scale + scale / 1e20)
        )
    assert below > 0 > above


def test_fixed_parameters_have_no_error():
    one, both = (reference.fit(Normal(), [1, 3], fixed=held, digits=15) for held in ({"mu": 2}, {"mu": 2, "sigma": 1}))
    assert_digits([one.theta, one.covariance, one.stderr], [2, 1, 0, 0, 0, 0.25, 0, 0.5], 15)
    assert_digits([both.theta, both.covariance, both.log_likelihood], [2, 1, 0, 0, 0, 0, -1 - mp.log(2 * mp.pi)], 14)


def test_a_gamma_scale_under_a_minute_shape():
    assert_digits(reference.fit(Gamma(), [1, 5], fixed={"shape": "1e-200"}, digits=15).theta[1], "3e200", 15)


def test_a_cauchy_location_takes_the_highest_peak():
    loc = reference.fit(Cauchy(), [-9, -6, -3, 0, 3, 20, 20.1, 20.2], fixed={"scale": 0.1}).theta[0]
    assert 20 < loc < 20.2


def test_zeros_are_exact_and_small_values_are_not_zeros():
    assert reference.fit(Logistic(), [-3, -1, 1, 3]).theta[0] == 0
    assert list(reference.score(Normal(), [-1, 1], (0, 1))) == [0, 0]
    for test in reference.lr_test, reference.wald_test:
        result = test(Normal(), [1, 3], {"mu": 2}, digits=20)
        assert (result.statistic, result.pvalue, result.log_pvalue) == (0, 1, 0)
    assert reference.fit(Normal(), [1e200, -1e200, 3]).theta[0] == 1
    assert reference.fit(Normal(), [1, 2, 6], fixed={"sigma": 1e200}, digits=10).theta[0] == 3
    assert_digits(reference.fit(Logistic(), [1, 2, 6], fixed={"scale": 1e100}).theta[0], 3, 50)
    assert reference.fit(Normal(), [1, 2, 6], fixed={"sigma": 1e100}).theta[0] == 3
    assert_digits(reference.fit(Normal(), [1, 2], fixed={"mu": "1e-200"}, digits=5).theta[0], "1e-200", 5)
    for x in 1e-200, 1e200:
        assert_digits(reference.score(Normal(), [x], (0, 1))[0], x, 50)
    with mp.workdps(70):
        assert_digits(reference.observed_information(Logistic(), [300], (0, 1))[0, 0], mp.sech(150) ** 2 / 2, 50)


@pytest.mark.parametrize("test", [reference.lr_test, reference.wald_test])
@pytest.mark.parametrize("mu", ["0.3", "20.1", "1000000.1", "31000000.1"])
def test_a_pvalue_keeps_its_digits_under_a_large_statistic(test, mu):
    result = test(Normal(), [-1, 1], {"sigma": 1, "mu": mu}, digits=12)
    with mp.workdps(60):
        half = mpf(mu) ** 2
        assert_digits([result.statistic, result.pvalue, result.log_pvalue], [2 * half, mp.exp(-half), -half], 12)
    assert result.df == 2


def test_a_pvalue_below_the_least_is_given_by_its_logarithm():
    assert reference.lr_test(Normal(), [-1, 1], {"mu": 32 * 10**6, "sigma": 1}).pvalue == 0
    far = reference.lr_test(Normal(), [-1, 1], {"mu": 10**20, "sigma": 1})
    assert (far.pvalue, far.log_pvalue) == (0, -(10**40))


def test_categorical():
    x = [1, 1, 1, 2, 3, 3, 4, 4]
    assert list(reference.fit(Categorical(4), x).theta) == [3 / 8, 1 / 8, 2 / 8]
    held = reference.fit(Categorical(4), x, fixed={"p1": 0.375})
    assert list(held.theta) == [3 / 8, 1 / 8, 2 / 8]
    assert_digits(held.covariance[:, 1], [0, mpq(1, 80), mpq(-1, 160)], 50)


def test_a_categorical_likelihood_near_certainty():
    with mp.workdps(150):
        rare = mpf(10) ** -100
        for x, p in ([1], 1 - mpq(1, 10**100)), ([2], "1e-100"):
            assert_digits(reference.log_likelihood(Categorical(2), x, [p], digits=15), mp.log1p(-rare), 15)
    near_one = [mpq(1, 3), mpq(2, 3) - mpq(1, 10**100)]
    assert_digits(reference.score(Categorical(3), [3], near_one, digits=15), [-(10**100)] * 2, 15)


def test_the_t_tests_and_the_line_on_two_degrees_of_freedom():
    """There the p-value is 1 − |t| / √(2 + t²)."""
    line = reference.regression([0, 1, 2, 3], [1, 0, 4, 5])
    one, two = reference.t_test([1, 2, 6], 1), reference.two_sample_t_test([1, 2, 6], [-3], 1)
    assert_digits(
        [line.intercept, line.slope, line.sigma2_mle, line.sigma2_unbiased], ["0.1", "1.6", "1.05", "2.1"], 50
    )
    assert_digits(line.covariance, ["1.47", "-0.63", "-0.63", "0.42"], 50)
    with mp.workdps(70):
        t = [2 / mp.sqrt(mpf(7) / 3), 5 / mp.sqrt(mpf(28) / 3), mpf("1.6") / mp.sqrt("0.42")]
        p = [1 - each / mp.sqrt(2 + each**2) for each in t]
        assert_digits([one.statistic, two.statistic, line.slope / line.slope_stderr], t, 50)
        assert_digits([one.pvalue, two.pvalue, line.pvalue, one.log_pvalue], [*p, mp.log(p[0])], 50)
        assert_digits([one.lr, two.lr], [3 * mp.log1p(t[0] ** 2 / 2), 4 * mp.log1p(t[1] ** 2 / 2)], 50)
        assert_digits([line.intercept_stderr**2, one.df, two.df], ["1.47", 2, 2], 50)


def test_a_mixtures_labels():
    x = [-1.3, -0.6, -0.1, 0.2, 0.8, 1.1, 4.2, 4.9, 5.3, 6.1]
    free = reference.fit(NormalMixture(), x, start=(0.4, 5, 0, 1, 1), digits=15).theta
    assert free[1] < free[2]
    with pytest.warns(reference.NoAnswerWarning):
        held = reference.fit(NormalMixture(), x, fixed={"mu1": free[2]}, digits=15)
    assert held.theta[1] <= held.theta[2]
    assert held.status is reference.Status.BOUNDARY


def test_matrices_are_exact():
    hilbert = [[mpq(1, j + k + 1) * mpq(10) ** (100 * (j + k)) for k in range(3)] for j in range(3)]
    assert_digits(reference.schur_complement(hilbert, 1), [mpq(1, 9)], 50)
    assert_digits(reference.block_inverse(hilbert, 2)[0, :], [9, "-36e-100", "30e-200"], 50)
    assert list(reference.nuisance_cost(hilbert)) == [9, 64, 36]
    assert reference.delta_variance([1, 10**100, 0], hilbert, 3) == 43
    assert_digits(reference.regression_covariance([0, 1, 2], 6), [5, -3, -3, 3], 50)


def test_the_callers_precision_is_neither_used_nor_changed():
    def everything(x):
        fit, line = reference.fit(Gamma(), x, digits=18), reference.regression(x, x[::-1], digits=18)
        interval = reference.profile_interval(Gamma(), x, "scale", digits=18)
        tests = [test(Gamma(), x, {"shape": "0.3"}, digits=18) for test in (reference.lr_test, reference.wald_test)]
        results = [fit.theta, fit.stderr, interval.low, interval.high, line.pvalue, line.predict("0.1")]
        results += [reference.observed_information(Gamma(), x, ["0.3", "0.7"], digits=18)]
        return [*results, *(test.pvalue for test in tests), reference.t_test(x, digits=18).lr]

    found = []
    for dps, nudge in (3, "0"), (300, "1"):  # the nudge keeps the second round out of the caches
        with mp.workdps(dps):
            found.append(everything(["0.8", "2.9", "7.4" + "0" * 40 + nudge]))
            assert mp.dps == dps
    assert_digits(*found, 18)


def test_results_are_frozen():
    x, normal = [1, 2, 4], partial(reference.fit, Normal(), digits=5)
    interval = reference.profile_interval(Normal(), x, "mu", digits=5)
    test = reference.lr_test(Normal(), x, {"mu": 0}, digits=5)
    for result in normal(x), interval, test, reference.t_test(x), reference.regression(x, x[::-1]):
        assert not re.search(r"\b_", repr(result))
        with pytest.raises(AttributeError):
            result.status = 1
    assert normal(x) == normal(x[::-1])


def test_a_fit_can_be_sent_to_another_process():
    fit = reference.fit(Normal(), [1, 3], digits=15)
    assert_digits(pickle.loads(pickle.dumps(fit)).covariance, [0.5, 0, 0, 0.25], 15)
