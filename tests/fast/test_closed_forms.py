"""Known values of the t tests, the regression and the tails: hard inputs, public data and long samples."""

import json

import numpy as np
import pytest

import fast
import reference
from fast import Status
from fast.numerics import tails
from tests.agreement.rule import agrees, agrees_in_pvalue, mp

pytestmark = pytest.mark.filterwarnings("error", "ignore::fast.NoAnswerWarning")


@pytest.fixture(scope="module")
def cases(shared):
    kinds = json.loads((shared / "cases" / "hard_inputs.json").read_text())

    def of(task):
        found = [(c["input"], c["expected"]) for kind in kinds for c in kind["cases"] if c["task"] == task]
        assert found
        return found

    return of


def test_t_at_extreme_scales(cases):
    for given, expected in cases("t_one_sample"):
        test = fast.t_test(**given)
        agrees([test.statistic, test.df, test.pvalue, test.lr], [expected[k] for k in ("t", "df", "p", "lr")], "t")


def test_two_samples_of_one_constant(cases):
    for given, _ in cases("t_two_sample_pooled"):
        with pytest.warns(fast.NoAnswerWarning):
            test = fast.two_sample_t_test(**given)
        assert np.isnan([test.statistic, test.pvalue, test.log_pvalue, test.lr]).all()
        assert (test.status, test.df) == (Status.CONSTANT_SAMPLE, 27)


def test_hard_regressions(cases):
    for given, expected in cases("regression"):
        if "masked_value" in given:
            with pytest.raises(ValueError, match=r"masked.*x\[2\]"):
                fast.regression(*[np.ma.masked_equal(given[name], given["masked_value"]) for name in "xy"])
            continue
        line = fast.regression(**given)
        rss = line.sigma2_mle * len(given["x"])
        got = {
            "slope": line.slope,
            "intercept": line.intercept,
            "rss": rss,
            "se_slope": line.slope_stderr,
            "p": line.pvalue,
        }
        for name in got.keys() & expected.keys():
            agrees(got[name], np.nan if expected[name] == "undefined" else expected[name], name)


@np.errstate(all="ignore")
def test_tails_beyond_underflow(cases):
    for given, expected in cases("chi2_tail"):
        p, log_p = tails.chi2_tail(np.array([given["statistic"]]), given["df"])
        agrees([p[0], log_p[0]], [expected["p"], expected["log_p"]], "chi-square tail")
    for given, expected in cases("t_tail_two_sided"):
        t, df = np.array([given["t"]]), given["df"]
        p, log_p = tails.t_tail(t, df, np.log1p(t**2 / df))
        agrees([p[0], log_p[0]], [expected["p"], expected["log_p"]], "t tail")


def test_students_sleep_data(shared):
    data = np.genfromtxt(shared / "data" / "sleep.csv", delimiter=",", names=True)
    x, y = data["extra"].reshape(2, 10)
    paired, pooled = fast.t_test(x - y), fast.two_sample_t_test(x, y)
    assert (round(paired.statistic, 4), round(paired.pvalue, 6)) == (-4.0621, 0.002833)
    assert (round(pooled.statistic, 3), round(pooled.pvalue, 5)) == (-1.861, 0.07919)


def test_nists_norris_data(shared):
    y, x = np.loadtxt(shared / "data" / "nist" / "Norris.dat", skiprows=60).T
    line = fast.regression(x, y)
    certified = [-0.262323073774029, 1.00211681802045, 0.232818234301152, 0.429796848199937e-3]
    agrees([line.intercept, line.slope, line.intercept_stderr, line.slope_stderr], certified, "Norris")


def test_a_field_overflows_alone():
    x, mu0 = [1e-200, 2e-200, 4e-200], -1e200
    test, exact = fast.t_test(x, mu0), reference.t_test(x, mu0)
    assert (test.statistic, test.pvalue, test.status) == (np.inf, 0, Status.OK)
    agrees([test.lr, test.log_pvalue], [exact.lr, exact.log_pvalue], "lr and log p")

    line = fast.regression([1, 2, 3], [1e200, 3e200, 2e200])
    assert (line.sigma2_mle, line.status) == (np.inf, Status.OK)
    agrees([line.slope, line.slope_stderr, line.pvalue], [0.5e200, 0.75**0.5 * 1e200, 2 / 3], "the rest")


def test_one_last_bit_tells_a_perfect_fit_from_a_nearly_perfect_one():
    with pytest.warns(fast.NoAnswerWarning, match="1 of 2 rows"):
        line = fast.regression([0, 3, 6], [[0, 1, 2], [5e-324, 1, 2]])
    assert line.status.tolist() == [Status.PERFECT_FIT, Status.OK]
    assert line.slope.tolist() == [1 / 3, 1 / 3]


@pytest.mark.parametrize("period", [2, 7, 1000])
@pytest.mark.parametrize("offset", [0, 3, 1e9])
def test_long_samples_whose_rounding_errors_repeat(period, offset):
    """Copies of a pattern have the pattern's line and mean, and errors that follow from the count."""
    rng = np.random.default_rng(period)
    x = offset + rng.normal(size=2 * period)
    y = 2 * x + rng.normal(size=2 * period)
    copies = 1_100_000 // len(x)
    shrink = mp.sqrt(mp.mpf(len(x) - 2) / (copies * len(x) - 2))

    exact, line = reference.regression(x, y), fast.regression(np.tile(x, copies), np.tile(y, copies))
    agrees(line.slope, exact.slope, "slope", scale=exact.slope_stderr * shrink)
    agrees(line.intercept, exact.intercept, "intercept", scale=exact.intercept_stderr * shrink)
    agrees([line.sigma2_mle, line.slope_stderr], [exact.sigma2_mle, shrink * exact.slope_stderr], "errors")

    mu0 = x.mean() + 1e-3
    t = mp.mpf(reference.t_test(x, mu0).statistic) * mp.sqrt(mp.mpf(copies * len(x) - 1) / (len(x) - 1))
    agrees(fast.t_test(np.tile(x, copies), mu0).statistic, t, "t", scale=1)


def test_a_long_sample_of_distinct_values():
    rng = np.random.default_rng(0)
    x = np.linspace(0, 10, 2**17)
    y = 2 * x + rng.normal(size=len(x))
    line, exact = fast.regression(x, y), reference.regression(x, y)
    agrees(line.intercept, exact.intercept, "intercept", scale=exact.intercept_stderr)
    agrees([line.slope, line.sigma2_mle], [exact.slope, exact.sigma2_mle], "slope and variance")
    assert line.slope.dtype == line.sigma2_mle.dtype == line.predict(x[:2]).dtype == np.float64
    agrees_in_pvalue(fast.t_test(y, y.mean() + 0.01).pvalue, reference.t_test(y, y.mean() + 0.01).log_pvalue)


@pytest.mark.parametrize("n", [64, 384])
def test_runs_of_equal_values_at_the_edge_of_the_first_pass(n):
    """They round alike, which is a sum's worst case. Scaled by 2**600, the same rows are summed exactly."""
    rng = np.random.default_rng(n)
    x, noise = np.repeat(rng.normal(size=(2, 1000, 3)), n // 3 + 1, axis=-1)[..., :n]
    x = x + x.std(axis=-1, keepdims=True) * rng.uniform(10, 30, (1000, 1))
    y = x / 2 + noise
    quick, exact = fast.t_test(x), fast.t_test(x * 2.0**600)
    assert np.abs(quick.log_pvalue / exact.log_pvalue - 1).max() < 1e-12
    quick, exact = fast.regression(x, y), fast.regression(x * 2.0**600, y)
    assert np.abs(quick.sigma2_mle / exact.sigma2_mle - 1).max() < 1e-12
