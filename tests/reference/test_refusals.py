"""Bad input raises, and a problem without an answer gives NaN, a status and one warning."""

from decimal import Decimal
from fractions import Fraction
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
    ],
)
def test_good_input(x):
    assert r.t_test(x) == r.t_test(X)


def test_a_matrix_may_be_a_data_frame():
    assert r.schur_complement(pd.DataFrame([[2, 1], [1, 2]], columns=["a", "b"]), 1)[0] == 1.5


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
        (lambda: r.t_test("123"), "must be a sequence"),
        (lambda: r.t_test([1]), "too few"),
        (lambda: r.t_test(X, digits=0), "digits"),
        (lambda: r.two_sample_t_test([1], [2]), "too few"),
        (lambda: r.regression(X, [1, 2]), "same length"),
        (lambda: r.regression_covariance(X, -1), "sigma2"),
        (lambda: r.fit(r.Normal(), [1]), "too few"),
        (lambda: r.fit(r.Normal, X), r"write Normal\(\)"),
        (lambda: r.fit("normal", X), "not a model"),
        (lambda: r.fit(r.Gamma(), [1, 0]), r"x\[1\] must lie in the support"),
        (lambda: r.fit(r.Categorical(3), [1, 2.5]), r"x\[1\] must lie in the support"),
        (lambda: r.fit(r.Categorical(3), X), r"x\[2\] must lie in the support"),
        (lambda: r.fit(r.Gamma(), X, fixed={"rate": 1}), "unknown parameter 'rate'.*shape, scale"),
        (lambda: r.fit(r.Gamma(), X, start=[1]), "start must have 2 entries"),
        (lambda: r.score(r.Normal(), X, [0, 0]), "sigma must lie in its range"),
        (lambda: r.information(r.Categorical(3), [0.5, 0.5]), "below 1"),
        (lambda: r.Categorical(1), "at least 2"),
        (lambda: r.lr_test(r.Normal(), X, {}), "empty"),
        (lambda: r.profile_interval(r.Normal(), X, "mu", level=95), "level"),
        (lambda: r.schur_complement([[1, 0], [0.5, 1]], 1), r"symmetric: info\[0, 1\]"),
        (lambda: r.schur_complement([[1, 0], [0, 1]], 3), "from 1 to 2"),
        (lambda: r.nuisance_cost([[1, 1], [1, 1]]), "positive definite"),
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


def test_a_constrained_fit_on_a_constant_sample():
    assert list(r.fit(r.Normal(), [3, 3], fixed={"mu": 1}).theta) == [1, 2]
    assert all_nan(warned(r.profile, r.Normal(), [3, 3], {"mu": 3}))


def test_a_cauchy_sample_that_is_half_tied():
    assert warned(r.fit, r.Cauchy(), [1, 1, 2, 5]).status is Status.COLLAPSED


def test_two_points():
    line = warned(r.regression, [0, 2], [1, 5])
    assert (line.intercept, line.slope, line.sigma2_mle, line.status) == (1, 2, 0, Status.TWO_POINTS)
    assert all_nan(line.sigma2_unbiased, line.slope_stderr, line.covariance, line.pvalue)
    assert (line.predict(3), list(line.predict([1, "0.5"]))) == (7, [3, 2])


def test_constant_x():
    line = warned(r.regression, [2, 2, 2], X)
    assert all_nan(line.slope, line.predict(1), warned(r.regression_covariance, [2, 2], 1))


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


class NegativeBinomial:
    parameters, support, discrete = {"size": (0, inf), "mean": (0, inf)}, (0, inf), True

    def log_density(self, xp, x, size, mean):
        choices = xp.lgamma(x + size) - xp.lgamma(size) - xp.lgamma(x + 1)
        return choices + x * xp.log(mean / size) - (x + size) * xp.log1p(mean / size)


def test_a_likelihood_that_rises_for_ever():
    assert warned(r.fit, NegativeBinomial(), [3, 4, 3, 4], digits=15).status is Status.NOT_CONVERGED


def test_a_profile_that_levels_off():
    interval = warned(r.profile_interval, NegativeBinomial(), [1, 3, 4, 8], "size", digits=15)
    assert (interval.low_status, interval.high, interval.high_status) == (Status.OK, inf, Status.BOUNDARY)
