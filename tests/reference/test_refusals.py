"""Bad input raises, and a problem without an answer gives NaN, a status and one warning."""

from decimal import Decimal
from fractions import Fraction
from functools import partial
from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from mpmath import mp

import reference as r
from reference import Status
from tests.reference.checks import assert_digits, flat

X = [1, 2, 4]


@pytest.mark.parametrize(
    "x",
    [
        (1.0, "2", Fraction(4)),
        [Decimal(1), mp.mpf(2), np.float32(4)],
        np.array(X, np.int8),
        np.array([1.0, 0, 2, 0, 4])[::2],
        np.ma.masked_array(X),
        pd.Series(X, index=[7, 8, 9], dtype="Int64"),
        mp.matrix(X),
        mp.matrix([X]),
        [np.True_, np.array(2.0), np.longdouble(4)],
        (value for value in X),
    ],
)
def test_good_input(x):
    assert r.t_test(x) == r.t_test(X)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("kind", [pd.DataFrame, np.matrix, mp.matrix])
def test_kinds_of_matrix(kind):
    assert r.schur_complement(kind([[2, 1], [1, 2]]), 1)[0] == 1.5


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_a_matrix_need_be_symmetric_only_to_rounding(unit):
    def info(slip):
        return np.array([[4, 6 + 10 * slip], [6, 25]]) * unit

    assert_digits(r.schur_complement(info(0.9e-10), 2) / unit, [4, 6 + 4.5e-10, 6 + 4.5e-10, 25], 14)
    with pytest.raises(ValueError, match="symmetric"):
        r.schur_complement(info(1.1e-10), 2)


def test_input_at_its_limits():
    for digits in 1, 1000:
        assert_digits(r.delta_variance([1], [[3]], 0.5, digits=digits), Fraction(2, 3), digits)
    for size in "1e100000", "1e-100000", mp.mpf("1e99000"), mp.mpf("1e-99000"):
        assert r.t_test([0, size], digits=5).statistic == 1
    assert r.two_sample_t_test([1], [2, 4]).df == 1
    assert not any(r.regression_covariance([1, 2], 0))
    assert r.fit(r.Categorical(4), [4], fixed={"p1": 0.25, "p2": 0.25, "p3": 0.25}).status is Status.OK


def test_floats_are_exact_and_strings_are_decimals():
    assert r.t_test(["0.1", "0.3"], "0.2").statistic == 0
    assert r.t_test([0.1, 0.3], 0.2).statistic < 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: r.t_test([1, nan, inf]), r"x\[1\] must be finite"),
        (lambda: r.t_test([1, "inf"]), r"x\[1\] must be finite"),
        (lambda: r.t_test([1, "one"]), r"x\[1\] must be a real number"),
        (lambda: r.t_test([1, 2j]), r"x\[1\] must be a real number"),
        (lambda: r.t_test([1, None]), r"x\[1\] must be a real number"),
        (lambda: r.t_test(np.array([1, 2], "m8[s]")), "convert times"),
        (lambda: r.t_test([1, [2, 3]]), r"x\[1\] .* ragged"),
        (lambda: r.t_test([1, "1e999999999"]), r"x\[1\] must have a size"),
        *((partial(r.t_test, [1, x]), "must have a size") for x in ["1e100001", "1e-100001", mp.mpf("1e-101000")]),
        *((partial(r.t_test, [1, x]), r"x\[1\] must be finite") for x in [mp.nan, -mp.inf, "snan", np.float32(-inf)]),
        *((partial(r.t_test, x), "must be a sequence") for x in ["123", b"123", {1, 2}, {1: 2, 3: 4}, 5]),
        (lambda: r.t_test(mp.ones(2)), "nested"),
        (lambda: r.t_test(np.ma.masked_equal(X, 2)), r"x\[1\] is masked"),
        (lambda: r.log_likelihood(r.Normal(), [], [0, 1]), "too few"),
        (lambda: r.regression([1], [1]), "too few"),
        (lambda: r.regression_covariance([1], 1), "too few"),
        (lambda: r.t_test([1]), "too few"),
        *((partial(r.t_test, X, digits=digits), "digits .* from 1 to 1000") for digits in [0, 1001, True, 5.0]),
        (lambda: r.two_sample_t_test([1], [2]), "too few"),
        (lambda: r.regression(X, [1, 2]), "same length"),
        (lambda: r.regression([1, 2], X), "same length"),
        (lambda: r.regression_covariance(X, -0.1234567890123), "sigma2 .* it is -0.1234567890123$"),
        (lambda: r.fit(r.Normal(), [1]), "too few"),
        (lambda: r.fit(r.Normal, X), r"write Normal\(\)"),
        (lambda: r.fit("normal", X), "not a model"),
        (lambda: r.fit(r.Gamma(), [1, 0]), r"x\[1\] must lie in the support"),
        (lambda: r.fit(r.Categorical(3), [1, 2.5]), r"x\[1\] must lie in the support"),
        (lambda: r.fit(r.Categorical(3), X), r"x\[2\] must lie in the support"),
        (lambda: r.fit(r.Gamma(), X, fixed={"rate": 1}), "unknown parameter 'rate'.*shape, scale"),
        (lambda: r.fit(r.Categorical(3), [1, 0]), r"x\[1\] must lie in the support"),
        (lambda: r.fit(r.Gamma(), X, fixed=[("shape", 1)]), "fixed must be a dict"),
        (lambda: r.profile_interval(r.Gamma(), X, ["shape"]), "unknown parameter"),
        (lambda: r.fit(r.Gamma(), X, fixed={"shape": -1}), "shape must lie in its range"),
        (lambda: r.fit(r.Categorical(4), X, fixed={"p1": 0.5, "p3": 0.75}), r"p1 \+ p3 must be below 1"),
        (lambda: r.lr_test(r.Normal(), [1], {"mu": 0}), "too few"),
        (lambda: r.score(r.Normal(), X, [0, 1, 1]), "theta must have 2 entries"),
        (lambda: r.fit(r.Gamma(), X, start=[1]), "start must have 2 entries"),
        (lambda: r.score(r.Normal(), X, [0, 0]), "sigma must lie in its range"),
        (lambda: r.information(r.Categorical(3), [0.5, 0.5]), "below 1"),
        (lambda: r.Categorical(1), "at least 2"),
        (lambda: r.lr_test(r.Normal(), X, {}), "empty"),
        (lambda: r.profile_interval(r.Normal(), X, "mu", level=1), "level"),
        (lambda: r.schur_complement([[1, 0], [0.5, 1]], 1), r"symmetric: info\[0, 1\]"),
        (lambda: r.schur_complement([[1, 0], [0, 1]], 3), "from 1 to 2"),
        (lambda: r.block_inverse([[1, 0], [0, 1]], 0), "from 1 to 2"),
        (lambda: r.nuisance_cost([[1, 1], [1, 1]]), "positive definite: its leading 2 × 2 block"),
        (lambda: r.nuisance_cost([[-1, 0], [0, 1]]), "positive definite: its leading 1 × 1 block"),
        (lambda: r.nuisance_cost([]), "empty"),
        (lambda: r.nuisance_cost([[1, 0]]), "square"),
        (lambda: r.delta_variance([1, 2], [[1]], 5), "gradient must have 1"),
        *((partial(r.delta_variance, [1], [[1]], n), "n must be positive") for n in [0, -1]),
        (lambda: r.block_inverse([[1, 0], [0]], 1), "square"),
        (lambda: r.delta_variance([1], [[1, 0], [0, 1]], 5), "gradient must have 2"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def warned(call, *arguments, **keywords):
    with pytest.warns(r.NoAnswerWarning) as caught:
        result = call(*arguments, **keywords)
    (warning,) = caught
    assert warning.filename == __file__
    return result


def all_nan(*values):
    return all(map(mp.isnan, flat(values)))


@pytest.mark.parametrize(
    "model", [r.Normal(), r.NormalVariance(), r.Gamma(), r.GammaMean(), r.Weibull(), r.Logistic(), r.Cauchy()]
)
def test_a_constant_sample(model):
    x, first = [0.1] * 5, next(iter(model.parameters))
    fit, interval = warned(r.fit, model, x), warned(r.profile_interval, model, x, first)
    tests = [warned(test, model, x, {first: 2}) for test in (r.lr_test, r.wald_test)]
    assert all_nan(fit.theta, fit.log_likelihood, fit.covariance, interval.low, [test.pvalue for test in tests])
    assert {fit.status, interval.high_status, *(test.status for test in tests)} == {Status.CONSTANT_SAMPLE}
    assert r.fit(model, x, fixed={first: 2}, digits=15).status is Status.OK


def test_a_warning_gives_each_cause_once():
    with pytest.warns(r.NoAnswerWarning, match=r"^no answer: the sample is constant \(CONSTANT_SAMPLE\)$"):
        r.profile_interval(r.Normal(), [1, 1], "mu")


def test_a_constrained_fit_on_a_constant_sample():
    assert list(r.fit(r.Normal(), [3, 3], fixed={"mu": 1}).theta) == [1, 2]
    assert all_nan(warned(r.profile, r.Normal(), [3, 3], {"mu": 3}))


def test_the_t_tests_on_constant_samples():
    for test in warned(r.t_test, [2, 2, 2], 1), warned(r.two_sample_t_test, [1, 1], [2, 2]):
        assert (test.df, test.status) == (2, Status.CONSTANT_SAMPLE)
        assert all_nan(test.statistic, test.pvalue, test.log_pvalue, test.lr)


def test_a_cauchy_sample_that_is_half_tied():
    cauchy = partial(r.fit, r.Cauchy(), digits=10)
    for x, fixed in ([1, 1, 2, 5], {}), ([1, 1, 1, 5], {}), ([1, 1, 2, 5], {"loc": 1}):
        assert warned(cauchy, x, fixed=fixed).status is Status.COLLAPSED
    for x, fixed in ([1, 1, 2, 5, 7], {}), ([1, 1, 1, 5], {"loc": 5}), ([1, 1, 2, 5], {"scale": 1}):
        assert cauchy(x, fixed=fixed).status is Status.OK


def test_two_points():
    line = warned(r.regression, [0, 2], [1, 5])
    assert (line.intercept, line.slope, line.sigma2_mle, line.status) == (1, 2, 0, Status.TWO_POINTS)
    assert all_nan(line.sigma2_unbiased, line.slope_stderr, line.covariance, line.pvalue)
    assert (line.predict(3), list(line.predict([1, "0.5"]))) == (7, [3, 2])


def test_a_perfect_fit():
    line = warned(r.regression, X, [1, 4, 10])
    assert (line.intercept, line.slope, line.status) == (-2, 3, Status.PERFECT_FIT)
    assert not any([line.sigma2_unbiased, line.intercept_stderr, *line.covariance])
    assert all_nan(line.pvalue)
    assert line.predict("0.5") == line.predict(np.array(0.5)) == line.predict(np.array([0.5]))[0] == -0.5


def test_constant_x():
    line = warned(r.regression, [2, 2, 2], X)
    unknown = warned(r.regression_covariance, [2, 2], 1)
    assert all_nan(line.slope, line.predict(1), line.covariance, unknown)
    assert (line.status, np.shape(line.covariance.tolist()), np.shape(unknown.tolist())) == (2, (2, 2), (2, 2))


def test_an_empty_cell():
    die, x = r.Categorical(3), [2, 2, 2, 3]
    fit = warned(r.fit, die, x)
    assert (list(fit.theta), fit.status) == ([0, 0.75], Status.BOUNDARY)
    assert all_nan(fit.stderr, warned(r.wald_test, die, x, {"p1": 0.5}).statistic)
    interval, mirrored = (warned(r.profile_interval, die, data, "p1", level="0.95") for data in (x, [1] * 4))
    assert (interval.low, interval.low_status, interval.high_status) == (0, Status.BOUNDARY, Status.OK)
    with mp.workdps(70):
        end = mp.exp(-(mp.erfinv(mp.mpf("0.95")) ** 2) / 4)
        assert_digits([interval.high, mirrored.low, mirrored.high], [1 - end, end, 1], 50)
        assert_digits(r.lr_test(die, x, {"p1": 0.5}).statistic, 8 * mp.log(2), 50)


def test_a_discrete_fit_needs_only_one_observation():
    assert list(warned(r.fit, r.Categorical(4), [2]).theta) == [0, 1, 0]


def test_empty_cells_beside_a_fixed_one():
    for x, theta in ([1, 1], [0.25, 0]), ([1, 2], [0.25, 0.75]), ([3], [0.25, 0]):
        fit = warned(r.fit, r.Categorical(3), x, fixed={"p1": 0.25}, digits=10)
        assert (list(fit.theta), fit.status) == (theta, Status.BOUNDARY)
    assert r.fit(r.Categorical(3), [2, 3], fixed={"p1": 0.25}, digits=10).status is Status.OK


def test_models_are_equal_only_if_they_are_the_same():
    assert r.Categorical(3) == r.Categorical(3) != r.Categorical(4)
    assert r.Logistic() == r.Logistic() != r.Cauchy()
    assert repr([r.Gamma(), r.Categorical(3)]) == "[Gamma(), Categorical(3)]"


class NegativeBinomial:
    parameters, support, discrete = {"size": (0, inf), "mean": (0, inf)}, (0, inf), True

    def log_density(self, xp, x, size, mean):
        choices = xp.lgamma(x + size) - xp.lgamma(size) - xp.lgamma(x + 1)
        return choices + x * xp.log(mean / size) - (x + size) * xp.log1p(mean / size)


def test_a_likelihood_that_rises_to_a_limit():
    fit = warned(r.fit, NegativeBinomial(), [3, 4, 3, 4], digits=15)
    assert (list(fit.theta), fit.status) == ([inf, 3.5], Status.BOUNDARY)
    assert_digits(fit.log_likelihood, r.log_likelihood(r.Poisson(), [3, 4, 3, 4], [3.5]), 15)
    assert all_nan(fit.stderr, warned(r.wald_test, NegativeBinomial(), [3, 4, 3, 4], {"mean": 3}).pvalue)
    assert warned(r.fit, NegativeBinomial(), [0, 0], digits=5).log_likelihood == 0


def test_a_profile_that_levels_off():
    interval = warned(r.profile_interval, NegativeBinomial(), [1, 3, 4, 8], "size", digits=15)
    assert (interval.low_status, interval.high, interval.high_status) == (Status.OK, inf, Status.BOUNDARY)
