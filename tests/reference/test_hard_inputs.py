"""Inputs of kinds that broke other libraries."""

import json

import numpy as np
import pytest
from gmpy2 import mpq
from mpmath import mp

import reference
from reference import Gamma, NoAnswerWarning, Normal, NormalMixture, Status
from reference.numerics import tails
from tests.reference.checks import assert_digits


@pytest.fixture(scope="module")
def cases(shared):
    kinds = json.loads((shared / "cases/hard_inputs.json").read_text())
    return {kind["kind"]: [(case["input"], case["expected"]) for case in kind["cases"]] for kind in kinds}


def check(expected, **got):
    for name, value in got.items():
        assert_digits(value, expected[name], 24)


def test_constant_samples(cases):
    ((given, _),) = cases["t-constant-samples"]
    with pytest.warns(NoAnswerWarning):
        test = reference.two_sample_t_test(**given)
    assert test.status is Status.CONSTANT_SAMPLE
    assert mp.isnan(test.statistic)
    assert mp.isnan(test.pvalue)


def test_extreme_scales(cases):
    for given, expected in cases["t-extreme-scale"]:
        test = reference.t_test(**given)
        check(expected, t=test.statistic, df=test.df, p=test.pvalue, lr=test.lr)
        check(expected, lr=reference.lr_test(Normal(), given["x"], {"mu": 0}).statistic)


def test_regression_without_an_answer(cases):
    (constant_x, _), (constant_y, level) = cases["regression-constant-x-or-y"]
    with pytest.warns(NoAnswerWarning, match="x is constant"):
        assert mp.isnan(reference.regression(**constant_x).slope)
    for given, expected in (constant_y, level), cases["regression-perfect-fit"][0]:
        with pytest.warns(NoAnswerWarning, match="fits perfectly"):
            line = reference.regression(**given)
        check(expected, slope=line.slope, intercept=line.intercept, rss=line.sigma2_mle, se_slope=line.slope_stderr)
        assert mp.isnan(line.pvalue)


def test_regression_near_the_edge(cases):
    for given, expected in cases["regression-large-offset"][0], cases["regression-perfect-fit"][1]:
        line = reference.regression(**given)
        check(expected, slope=line.slope, intercept=line.intercept, se_slope=line.slope_stderr, p=line.pvalue)
        check(expected, rss=mp.fmul(line.sigma2_mle, len(given["x"]), exact=True))


def test_large_gamma_shapes(cases):
    *fits, (constant, _), (point, density) = cases["gamma-large-shape"]
    for given, expected in fits:
        fit = reference.fit(Gamma(), given["x"])
        check(expected, shape=fit.theta[0], scale=fit.theta[1], loglik=fit.log_likelihood)
    with pytest.warns(NoAnswerWarning):
        assert reference.fit(Gamma(), constant["x"]).status is Status.CONSTANT_SAMPLE
    check(density, logpdf=reference.log_likelihood(Gamma(), [point["x"]], [point["shape"], point["scale"]]))


def test_tiny_pvalues(cases):
    with mp.workdps(30):
        for given, expected in cases["p-value-underflow"]:
            log_p = tails.log_chi2_tail(mp.mpf(given["statistic"]), given["df"])
            check(expected, log_p=log_p, p=tails.pvalue(log_p))
        ((given, expected),) = cases["mpmath-betainc-no-convergence"]
        log_p = tails.log_t_tail(mpq(given["t"]) ** 2, given["df"])
        check(expected, log_p=log_p, p=tails.pvalue(log_p))


def test_profile_interval(cases):
    ((given, expected),) = cases["profile-interval"]
    interval = reference.profile_interval(Gamma(), given["x"], "shape", level=str(given["level"]))
    check(expected, shape=reference.fit(Gamma(), given["x"]).theta[0], lower=interval.low, upper=interval.high)


def test_overlapping_mixture(cases):
    ((given, expected),) = cases["mixture-early-stop"]
    fit = reference.fit(NormalMixture(), given["x"], digits=25)
    check(expected, **dict(zip(["p1", "mu1", "mu2", "sd1", "sd2"], fit.theta, strict=True)))
    check(expected, loglik=fit.log_likelihood)


@pytest.mark.parametrize("start", [None, (0.6, 0, 5.5, 1, 1)])
def test_collapsing_mixture(cases, start):
    ((given, _),) = cases["mixture-collapse"]
    with pytest.warns(NoAnswerWarning):
        fit = reference.fit(NormalMixture(), given["x"], start=start)
    assert fit.status is Status.COLLAPSED
    assert all(map(mp.isnan, [*fit.theta, fit.log_likelihood, *fit.stderr]))


def test_masked_input(cases):
    (pairs, _), (sample, _) = cases["masked-input"]
    with pytest.raises(ValueError, match=r"x\[2\] is masked"):
        reference.regression(np.ma.masked_equal(pairs["x"], -999), np.ma.masked_equal(pairs["y"], -999))
    with pytest.raises(ValueError, match=r"x\[2\] is masked"):
        reference.fit(Normal(), np.ma.masked_equal(sample["x"], -999))


def test_a_distant_narrow_peak(cases):
    ((given, expected),) = cases["quadrature-misses-peak"]
    check(expected, value=reference.information(Normal(), [given["mu"], given["sd"]])[0, 0])


@pytest.mark.parametrize(("near", "far"), [("1e-50", "1e200"), ("1e-300", "1e-100")])
def test_a_cauchy_scale_is_the_geometric_mean_of_two_distances(near, far):
    fit = reference.fit(reference.Cauchy(), [near, far], fixed={"loc": 0}, digits=10)
    assert_digits(fit.theta[1], mp.sqrt(mp.mpf(near) * mp.mpf(far)), 10)
