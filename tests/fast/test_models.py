"""The models on worked cases and public data, at the edges, and through their samplers."""

import copy
import json
import pickle
import re
import tracemalloc
import warnings
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats

import fast
from fast import Status
from tests.agreement.rule import agrees, covariance_scale

pytestmark = pytest.mark.filterwarnings("error")

MIXTURE = fast.NormalMixture()
POINTS = [
    (fast.Normal(), [1, 2]),
    (fast.NormalVariance(), [1, 2]),
    (fast.Gamma(), [2, 3]),
    (fast.GammaMean(), [2, 3]),
    (fast.Weibull(), [1.5, 2]),
    (fast.Logistic(), [1, 2.5]),
    (fast.Cauchy(), [1, 2]),
    (MIXTURE, [0.3, 0, 4, 1, 1.5]),
    (fast.Categorical(4), [0.2, 0.3, 0.1]),
]
CONTINUOUS = POINTS[:-1]


def each(points):
    return pytest.mark.parametrize(("model", "theta"), points, ids=[repr(model) for model, _ in points])


@pytest.fixture(scope="module")
def hard(shared):
    kinds = json.loads((shared / "cases/hard_inputs.json").read_text(encoding="utf-8"))
    return {kind["kind"]: [(case["input"], case["expected"]) for case in kind["cases"]] for kind in kinds}


def test_gamma_of_large_shape(hard):
    *fits, (constant, _), (point, density) = hard["gamma-large-shape"]
    for given, expected in fits:
        fit = fast.fit(fast.Gamma(), given["x"])
        agrees([*fit.theta, fit.log_likelihood], [expected[k] for k in ("shape", "scale", "loglik")], "fit")
    with pytest.warns(fast.NoAnswerWarning):
        assert fast.fit(fast.Gamma(), constant["x"]).status is Status.CONSTANT_SAMPLE
    got = fast.log_likelihood(fast.Gamma(), [point["x"]], [point["shape"], point["scale"]])
    agrees(got, density["logpdf"], "log-density")


def test_interval_from_three_observations(hard):
    ((given, expected),) = hard["profile-interval"]
    interval = fast.profile_interval(fast.Gamma(), given["x"], "shape", level=given["level"])
    agrees([interval.low, interval.high], [expected["lower"], expected["upper"]], "ends")


def test_overlapping_components(hard):
    ((given, expected),) = hard["mixture-early-stop"]
    fit = fast.fit(MIXTURE, given["x"])
    agrees([*fit.theta, fit.log_likelihood], list(expected.values()), "fit", scale=0.1, digits=10)


def test_collapsing_component(hard):
    ((given, _),) = hard["mixture-collapse"]
    with pytest.warns(fast.NoAnswerWarning, match="collapsed"):
        fit = fast.fit(MIXTURE, given["x"])
    assert fit.status is Status.COLLAPSED
    assert np.isnan([*fit.theta, fit.log_likelihood, *fit.stderr]).all()


def test_information_matrices(shared):
    for case in json.loads((shared / "cases/information.json").read_text(encoding="utf-8")):
        got = fast.information(getattr(fast, case["model"])(), list(map(float, case["theta"])))
        agrees(got, case["information"], case["model"], scale=covariance_scale(case["information"]))


def test_pearsons_crabs(shared):
    crabs = pd.read_csv(shared / "data/pearson.txt", sep=r"\s+").replace(np.inf, 0.6955)
    fit = fast.fit(MIXTURE, np.repeat(crabs["ratio"], crabs["freq"]))
    theta = [0.43274399570270898, 0.63374076683983, 0.65657919087064964, 0.018311180752689528, 0.0126188879126045]
    agrees([*fit.theta, fit.log_likelihood], [*theta, 2567.578898987133], "fit", digits=10)


def test_published_interval_for_a_gamma_mean(shared):
    x = pd.read_csv(shared / "data/tccb_reference.csv").iloc[:, -1]
    assert fast.profile_interval(fast.GammaMean(), x, "mean", level=0.8).high == pytest.approx(0.6527009, abs=1e-6)


@each([*CONTINUOUS, (fast.Gamma(), [0.08, 3]), (fast.GammaMean(), [0.08, 3]), (fast.Weibull(), [0.08, 3])])
def test_the_sampler_follows_the_density(model, theta):
    x = np.sort(fast.sample(model, theta, 100_000, rng=0))
    y = np.log(x) if model.support[0] == 0 else np.arcsinh(x)
    grid = np.linspace(y[5000], y[95_000], 2001)
    points, slopes = (np.exp(grid),) * 2 if model.support[0] == 0 else (np.sinh(grid), np.cosh(grid))
    density = np.exp(fast.log_likelihood(model, points[:, None], theta)) * slopes
    mass = integrate.cumulative_trapezoid(density, grid, initial=0)
    assert np.abs(np.searchsorted(y, grid) / len(y) - 0.05 - mass).max() < 0.007


@each(CONTINUOUS)
def test_the_information_is_the_variance_of_the_score(model, theta):
    y = np.linspace(-30, 30, 6001)
    x, slope = (np.exp(y),) * 2 if model.support[0] == 0 else (np.sinh(y), np.cosh(y))
    mass = np.exp(fast.log_likelihood(model, x[:, None], theta)) * slope * (y[1] - y[0])
    scores = fast.score(model, x[:, None], theta)
    assert fast.information(model, theta) == pytest.approx(mass * scores.T @ scores, abs=1e-11)


@pytest.mark.parametrize(("k", "batch"), [(2, ()), (4, ()), (300, ()), (4, (1,)), (256, (1,))])
def test_the_categorical_sampler(k, batch):
    p = np.arange(1, k + 1) / (k * (k + 1) / 2)
    x = fast.sample(fast.Categorical(k), p[:-1].reshape(*batch, -1), 500_000, rng=0)
    counts = np.bincount(x.ravel(), minlength=k + 1)
    assert (counts[0], x.dtype) == (0, np.int64)
    assert stats.chisquare(counts[1:], 500_000 * p).pvalue > 1e-4


@each(POINTS)
def test_a_short_cut_gives_what_the_familys_formula_does(model, theta):
    plain = copy.copy(model)
    plain.__class__ = type("Plain", (type(model),), {})  # a subclass is a user's model
    x = fast.sample(model, theta, (2, 60), rng=0)
    for function in fast.log_likelihood, fast.score, fast.observed_information:
        assert function(plain, x, theta) == pytest.approx(function(model, x, theta), rel=1e-11, abs=1e-11)
    assert fast.information(plain, theta) == pytest.approx(fast.information(model, theta), abs=1e-9)


def test_theta_by_name():
    x, expected = [1, 2, 4], fast.score(fast.Gamma(), [1, 2, 4], [2, 3])
    for theta in {"scale": 3, "shape": 2}, pd.Series({"scale": 3, "shape": 2}), pd.Series([2, 3]):
        assert np.array_equal(fast.score(fast.Gamma(), x, theta), expected)
    assert np.array_equal(fast.score(fast.Gamma(), x, {"scale": [1, 3], "shape": 2})[1], expected)


@pytest.mark.parametrize("model", [fast.Normal(), fast.Logistic()], ids=repr)
def test_a_fixed_time_stamp_is_not_rounded(model):
    start, x, name = 17 * 10**17, np.array([1, 5, 2, 9, 300]), next(iter(model.parameters))
    got, near = fast.lr_test(model, start + x, {name: start + 100}), fast.lr_test(model, x, {name: 100})
    agrees(got.statistic, near.statistic, "Λ", digits=10)


@each(POINTS)
def test_the_shape_of_a_sample(model, theta):
    assert fast.sample(model, theta, (3, 4), rng=0).shape == (3, 4)
    assert fast.sample(model, [theta] * 3, 4, rng=0).shape == (3, 4)
    assert fast.sample(model, [theta] * 3, (2, 1, 4), rng=0).shape == (2, 3, 4)
    assert fast.sample(model, [[theta] * 3] * 2, (), rng=0).shape == (2, 3, 1)
    assert fast.sample(model, theta, 0, rng=0).shape == (0,)
    assert np.array_equal(*[fast.sample(model, theta, 5, rng=rng) for rng in (7, np.random.default_rng(7))])


def test_each_row_is_drawn_at_its_own_point():
    x = fast.sample(fast.Normal(), [[0, 1], [1000, 1]], (2, 2), rng=0)
    assert np.abs(x - [[0], [1000]]).max() < 10


@pytest.mark.parametrize("model", [fast.Gamma(), fast.GammaMean(), fast.Weibull()], ids=repr)
def test_draws_at_a_tiny_shape_can_be_fitted(model):
    x = fast.sample(model, [0.01, 1], 50_000, rng=0)
    assert fast.fit(model, x).theta[0] == pytest.approx(0.01, rel=0.03)


@pytest.mark.parametrize("model", [fast.Gamma(), fast.Weibull()], ids=repr)
def test_a_large_scale_keeps_draws_from_underflow(model):
    # P(X < 1e-300) is 1e-5 here, though that of the standard draw is 1e-3.
    assert np.sum(fast.sample(model, [0.01, 1e200], 50_000, rng=0) < 1e-300) < 5


def test_the_logistic_quantile_is_finite_at_the_ends_of_the_uniforms():
    ends = SimpleNamespace(random=lambda size: np.array([0, 1 - 2.0**-53]))
    low, high = fast.Logistic().sample(ends, (2,), 0, 1)
    assert -low == pytest.approx(high, abs=1)


@each([(fast.Gamma(), [2, 1e308]), (fast.Weibull(), [0.001, 1]), (fast.Cauchy(), [0, 1e308])])
def test_a_draw_beyond_float64_is_the_nearest_float_in_the_support(model, theta):
    x = fast.sample(model, theta, 100, rng=0)
    assert x.max() == np.finfo(float).max
    assert x.min() > model.support[0]


@each(CONTINUOUS)
def test_a_constant_row_spoils_no_other(model, theta):
    x = fast.sample(model, theta, (3, 60), rng=0)
    x[1] = 0.1
    name = next(iter(model.parameters))
    for function, arguments, fields in [
        (fast.fit, (), ["theta", "log_likelihood", "stderr", "covariance"]),
        (fast.lr_test, ({name: theta[0]},), ["statistic", "pvalue", "log_pvalue"]),
        (fast.wald_test, ({name: theta[0]},), ["statistic", "pvalue"]),
        (fast.profile_interval, (name,), ["low", "high"]),
    ]:
        with pytest.warns(fast.NoAnswerWarning, match="constant") as caught:
            result = function(model, x, *arguments)
        assert [warning.filename for warning in caught] == [__file__]
        for field in fields:
            assert np.isnan(getattr(result, field)[1]).all()
            assert np.isfinite(getattr(result, field)[::2]).all()


@each(CONTINUOUS[:-1])
def test_one_constant_sample_has_no_fit(model, theta):
    with pytest.warns(fast.NoAnswerWarning, match="constant"):
        fit = fast.fit(model, [3, 3, 3])
    assert fit.status is Status.CONSTANT_SAMPLE
    assert np.isnan([*fit.theta, fit.log_likelihood, *fit.stderr]).all()


def test_a_constant_sample_can_have_a_constrained_fit():
    fit = fast.fit(fast.Normal(), [3, 3, 3], fixed={"mu": 1})
    assert (list(fit.theta), fit.status) == ([1, 2], Status.OK)
    assert fit.covariance == pytest.approx(np.array([[0, 0], [0, 4 / 6]]))


@pytest.mark.parametrize("x", [[3], [3, 3, 3]], ids=len)
@pytest.mark.parametrize(
    ("model", "fixed", "theta"),
    [
        (fast.Gamma(), {"shape": 2}, [2, 1.5]),
        (fast.Weibull(), {"shape": 2}, [2, 3]),
        (fast.Logistic(), {"scale": 2}, [3, 2]),
        (fast.Cauchy(), {"scale": 2}, [3, 2]),
        (fast.Cauchy(), {"loc": 1}, [1, 2]),
    ],
    ids=str,
)
def test_one_value_is_enough_for_one_parameter(model, fixed, theta, x):
    fit = fast.fit(model, x, fixed=fixed)
    assert fit.status is Status.OK
    agrees([*fit.theta, fit.log_likelihood], [*theta, fast.log_likelihood(model, x, theta)], "fit")


def test_an_empty_cell():
    model, x = fast.Categorical(3), [1.0, 1.0, 3.0, 3.0, 3.0]
    with pytest.warns(fast.NoAnswerWarning, match="edge"):
        fit, interval = fast.fit(model, x), fast.profile_interval(model, x, "p2")
    assert (list(fit.theta), fit.status) == ([0.4, 0], Status.BOUNDARY)
    assert np.isnan(fit.stderr).all()
    assert (interval.low, interval.low_status, interval.high_status) == (0, Status.BOUNDARY, Status.OK)
    agrees(interval.high, -np.expm1(-stats.chi2.ppf(0.95, 1) / 10), "high")
    agrees(fast.lr_test(model, x, {"p2": 0.5}).statistic, 10 * np.log(2), "Λ")


def test_a_profile_stands_where_cells_are_empty():
    model = fast.Categorical(4)
    agrees(fast.profile(model, [1, 1, 2], {"p1": 0.25}), 2 * np.log(0.25) + np.log(0.75), "one free cell has all")
    agrees(fast.profile(model, [1, 1], {"p1": 0.25}), 2 * np.log(0.25), "no free cell has any")
    with pytest.warns(fast.NoAnswerWarning, match="edge"):
        assert list(fast.fit(model, [1, 1], fixed={"p1": 0.25}).theta) == [0.25, 0, 0]


@pytest.mark.parametrize("x", [[1, 2], [0, 1, 1, 5], [1, 1, 1, 2, 3]])
@pytest.mark.parametrize("fixed", [{}, {"loc": 1}], ids=str)
def test_a_cauchy_sample_half_on_one_value(x, fixed):
    with pytest.warns(fast.NoAnswerWarning):
        assert fast.fit(fast.Cauchy(), x, fixed=fixed).status is Status.COLLAPSED


def test_the_highest_of_the_cauchys_peaks():
    model = fast.Cauchy()
    x = np.random.default_rng(0).uniform(0, 10, (100, 9))
    grid = np.stack([np.linspace(0, 10, 1001), np.full(1001, 0.1)], axis=-1)
    best = fast.log_likelihood(model, x[:, None], grid).max(axis=1)
    assert np.all(fast.profile(model, x, {"scale": 0.1}) >= best)
    near = fast.fit(model, [0, 0.01, 0.02, 9], fixed={"scale": 0.1}, start=[9, 1]).theta[0]
    assert near == pytest.approx(9, abs=0.01)


@pytest.mark.parametrize("clusters", [2, 3, 7])
def test_the_highest_of_the_cauchys_hills_of_nearly_equal_height(clusters):
    model, rng, rows = fast.Cauchy(), np.random.default_rng(0), 300
    x = np.arange(7 * clusters) % clusters + rng.normal(size=(rows, 7 * clusters)) * np.geomspace([1e-3], [0.1], rows)
    scale, starts = rng.uniform(0.05, 0.4, rows), np.c_[np.arange(clusters), np.ones(clusters)]
    hills = fast.fit(model, x[:, None], fixed={"scale": scale[:, None]}, start=starts).log_likelihood
    assert np.all(fast.profile(model, x, {"scale": scale}) > hills.max(axis=1) - 1e-10)


def test_the_highest_of_many_narrow_peaks():
    model, fixed = fast.Cauchy(), {"scale": 0.003}
    for x in np.random.default_rng(0).uniform(0, 10, (4, 400)):
        peaks = fast.fit(model, x, fixed=fixed, start=np.c_[x, np.ones(400)])
        agrees(fast.profile(model, x, fixed), peaks.log_likelihood.max(), "profile")


@pytest.mark.parametrize("scale", [1e-2, 1e-3])
def test_a_logistic_location_in_a_wide_gap_is_no_fit_but_has_a_profile(scale):
    with pytest.warns(fast.NoAnswerWarning):
        assert fast.fit(fast.Logistic(), [0, 0, 2, 7], fixed={"scale": scale}).status is Status.NOT_CONVERGED
    agrees(fast.profile(fast.Logistic(), [0, 0, 2, 7], {"scale": scale}), -9 / scale - 4 * np.log(scale), "profile")


def test_a_logistic_scale_finer_than_the_datas_rounding():
    agrees(fast.profile(fast.Logistic(), [-0.3, -0.5, -0.3], {"scale": 1e-20}), -0.2e20, "profile")


def test_a_mixture_is_not_left_below_a_constrained_fit():
    x = fast.sample(MIXTURE, [0.4, 0, 2, 1, 1.5], (300, 25), rng=0)
    with warnings.catch_warnings(action="ignore"):
        free, held = fast.fit(MIXTURE, x), fast.fit(MIXTURE, x, fixed={"weight": 0.15})
        test = fast.lr_test(MIXTURE, x, {"weight": 0.15})
        beaten = held.log_likelihood > free.log_likelihood
        restarted = fast.fit(MIXTURE, x[beaten], start=held.theta[beaten])
    assert np.any(restarted.status == 0)
    agrees(test.statistic[beaten], 2 * (restarted.log_likelihood - held.log_likelihood[beaten]), "Λ", scale=1)
    assert not np.any(free.theta[:, 1] > free.theta[:, 2])


def test_a_mixture_with_an_outlier_is_fitted_from_the_starts_in_reserve():
    x = np.c_[fast.sample(MIXTURE, [0.4, 0, 4, 1, 1], (50, 100), rng=1), np.full(50, 50)]
    with warnings.catch_warnings(action="ignore"):
        fit = fast.fit(MIXTURE, x)
    found = fit.status == 0
    assert found.mean() > 0.5
    assert np.abs(fast.score(MIXTURE, x[found], fit.theta[found])).max() < 1e-8
    assert np.linalg.eigvalsh(fast.observed_information(MIXTURE, x[found], fit.theta[found])).min() > 0


def test_a_mixtures_fixed_values_are_not_met_by_relabelling():
    x = fast.sample(MIXTURE, [0.3, 0, 8, 1, 1], 400, rng=0)
    assert fast.lr_test(MIXTURE, x, {"weight": 0.7}).statistic > 100


@each(POINTS)
def test_fits_and_tests_meet_their_definitions_whatever_is_fixed(model, theta):
    n, names = 80, list(model.parameters)
    x = fast.sample(model, theta, (2, n), rng=1)
    top = fast.fit(model, x)
    variance = np.linalg.inv(fast.information(model, top.theta)) / n
    assert top.covariance == pytest.approx(variance, abs=1e-13)
    for held in (list(some) for size in {1, 2, len(names)} for some in combinations(range(len(names)), size)):
        fixed, free = {names[j]: theta[j] for j in held[::-1]}, [j for j in range(len(names)) if j not in held]
        fit = fast.fit(model, x, fixed=fixed)
        assert np.all(fit.theta[:, held] == np.array(theta)[held])
        assert fast.score(model, x, fit.theta)[:, free] == pytest.approx(0, abs=1e-10)
        assert fit.log_likelihood == pytest.approx(fast.log_likelihood(model, x, fit.theta), rel=1e-13)

        covariance, block = np.zeros_like(variance), np.ix_([0, 1], free, free)
        covariance[block] = np.linalg.inv(fast.information(model, fit.theta)[block]) / n
        assert fit.covariance == pytest.approx(covariance, abs=1e-13)
        assert fit.stderr**2 == pytest.approx(covariance.diagonal(0, 1, 2), abs=1e-13)

        d = (top.theta - theta)[:, held, None]
        wald = (d * np.linalg.solve(variance[np.ix_([0, 1], held, held)], d)).sum(axis=(1, 2))
        for test, statistic in (fast.wald_test, wald), (fast.lr_test, 2 * (top.log_likelihood - fit.log_likelihood)):
            result = test(model, x, fixed)
            assert result.statistic == pytest.approx(statistic, abs=1e-10)
            assert result.pvalue == pytest.approx(stats.chi2.sf(statistic, len(held)), abs=1e-8)
            assert result.log_pvalue == pytest.approx(np.log(result.pvalue))


@each(POINTS)
def test_one_sample_or_point_serves_a_batch_of_the_other(model, theta):
    x, points = fast.sample(model, theta, (3, 120), rng=0), np.outer([0.9, 1, 1.1], theta)
    for function in fast.log_likelihood, fast.score, fast.observed_information:
        table = np.array([[function(model, row, point) for point in points] for row in x])
        assert function(model, x[0], points) == pytest.approx(table[0], abs=1e-10)
        assert function(model, x, points[0]) == pytest.approx(table[:, 0], abs=1e-10)
    fit = fast.fit(model, x[0], fixed={}, start=points)
    assert fit.theta == pytest.approx(np.array([fast.fit(model, x[0], start=point).theta for point in points]))


@each(POINTS)
def test_an_interval_lies_around_the_estimate_and_ends_at_the_cut_off(model, theta):
    x, levels = fast.sample(model, theta, 80, rng=1), np.array([0.3, 0.95])
    for name, estimate in zip(model.parameters, fast.fit(model, x).theta, strict=True):
        interval = fast.profile_interval(model, x, name, level=levels)
        assert np.all((interval.low < estimate) & (estimate < interval.high))
        agrees(fast.lr_test(model, x, {name: [interval.low, interval.high]}).pvalue, [1 - levels] * 2, "p", digits=10)


def test_a_weibull_shape_for_one_outlier_in_a_long_sample():
    # At the moments' estimate the outlier's exp z overflows. The score is 0 where n + z = z exp z.
    n = 300_000
    z = fast.fit(fast.Weibull(), np.append(np.ones(n - 1), 2), fixed={"scale": 1}).theta[0] * np.log(2)
    agrees(z * np.expm1(z), n, "score", digits=10)


@each(POINTS)
def test_lambda_near_the_estimate_is_the_quadratic(model, theta):
    x = fast.sample(model, theta, 200, rng=0)
    fit = fast.fit(model, x)
    step = 1e-5 * fit.stderr[0]
    ratios = fast.lr_test(model, x, {next(iter(model.parameters)): fit.theta[0] + np.array([0, step])}).statistic
    variance = np.linalg.inv(fast.observed_information(model, x, fit.theta))[0, 0]
    assert 0 <= ratios[0] < 1e-20
    agrees(ratios[1], step**2 / variance, "Λ", digits=4)


@each(POINTS)
def test_fixed_values_broadcast_against_the_batch(model, theta):
    x, name = fast.sample(model, theta, (3, 1, 80), rng=0), list(model.parameters)[-1]
    values = theta[-1] * np.array([0.9, 1.1])
    one_by_one = [[fast.profile(model, row[0], {name: value}) for value in values] for row in x]
    agrees(fast.profile(model, x, {name: values}), one_by_one, "profile")
    agrees(fast.profile(model, x[0, 0], {name: values}), one_by_one[0], "profile")
    assert fast.fit(model, x[:0], fixed={name: values}).covariance.shape == (0, 2, len(theta), len(theta))


@each(POINTS)
def test_a_profile_is_the_maximum_over_the_rest(model, theta):
    x, name = fast.sample(model, theta, 80, rng=1), next(iter(model.parameters))
    search = optimize.minimize(
        lambda rest: -fast.log_likelihood(model, x, [theta[0], *rest]), theta[1:], method="Nelder-Mead", tol=1e-6
    )
    assert 0 <= fast.profile(model, x, {name: theta[0]}) + search.fun + 1e-12 < 1e-6


@each(POINTS)
def test_late_fields_do_not_see_later_changes(model, theta):
    x = fast.sample(model, theta, (2, 60), rng=0)
    before = x.copy()
    fit = fast.fit(model, x)
    assert np.array_equal(x, before)
    x[:] = 1
    with pytest.raises(ValueError, match="read-only"):
        fit.theta[0] = 1
    assert np.array_equal(pickle.loads(pickle.dumps(fit)).stderr, fast.fit(model, before).stderr)


def test_results_are_frozen_and_print_as_tables():
    x = [[1, 2, 4], [1, 3, 9]]
    fit, test = fast.fit(fast.Gamma(), x), fast.lr_test(fast.Gamma(), x, {"shape": 1})
    for result in fit, test:
        assert list(result.to_frame().status) == ["OK"] * len(result.to_frame())
        with pytest.raises(AttributeError):
            result.status = 0
    assert fit.to_frame().loc[(1, "scale"), "stderr"] == fit.stderr[1, 1]
    assert re.search(r"Gamma\(\), log-likelihood.*\n.*estimate +stderr", repr(fast.fit(fast.Gamma(), x[0])))
    assert f"{test.pvalue[0]:.6g}" in test._repr_html_()
    with pytest.raises(ValueError, match="read-only"):
        test.statistic[0] = 0
    assert fast.Test.__test__ is False  # or pytest would collect it in a user's tests


@each(POINTS)
def test_any_layout_gives_the_same_fit(model, theta):
    x = fast.sample(model, theta, (4, 60), rng=0).astype(np.float32)
    expected = fast.fit(model, x.astype(np.float64)).theta
    for same in x, x.tolist(), pd.DataFrame(x).to_numpy(), np.asfortranarray(x), np.repeat(x, 2, axis=1)[:, ::2]:
        assert np.array_equal(fast.fit(model, same).theta, expected)


GAMMA, CELLS, X = fast.Gamma(), fast.Categorical(3), [1.0, 2.0, 4.0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fast.fit(GAMMA, [1, 0, 2]), r"support of Gamma\(\).*x\[1\] is 0"),
        (lambda: fast.fit(GAMMA, [X, [1, 2, np.nan]]), r"finite.*x\[1, 2\] is nan"),
        (lambda: fast.fit(fast.Normal(), np.r_[np.ones(599_999), np.inf].reshape(-1, 3)), r"x\[199999, 2\]"),
        (lambda: fast.fit(fast.Normal(), np.ma.masked_equal(X, 2)), "masked"),
        (lambda: fast.fit(GAMMA, [X, [1]]), "ragged"),
        (lambda: fast.fit(GAMMA, np.r_[np.ones(5000), 0]), r"x\[5000\] is 0"),
        (lambda: fast.fit(GAMMA, [1]), "too few observations"),
        (lambda: fast.profile(MIXTURE, X, {"weight": 0.5}), "needs at least 4"),
        (lambda: fast.profile(GAMMA, [], {"shape": 1, "scale": 1}), "needs at least 1"),
        (lambda: fast.fit(CELLS, []), "needs at least 1"),
        (lambda: fast.fit(CELLS, [1, 4]), r"x\[1\] is 4"),
        (lambda: fast.fit(CELLS, [1], fixed={"p1": 1}), r"p1 must lie in \(0, 1\)"),
        (lambda: fast.fit(CELLS, [1], fixed={"p1": 0.5, "p2": 0.75}), "sum is 1.25"),
        (lambda: fast.fit(CELLS, [1], fixed={"p1": [0.1] * 2, "p2": [0.1] * 3}), "do not broadcast"),
        (lambda: fast.Categorical(2.5), "whole number"),
        (lambda: fast.information(GAMMA, [1]), "2 parameters"),
        (lambda: fast.fit(GAMMA, X, fixed=[]), "must be a dict"),
        (lambda: fast.sample(GAMMA, [1, 1], (2, -1), rng=0), "none negative"),
        (lambda: fast.lr_test(MIXTURE, X, {"weight": 0.5}), "needs at least 5"),
        (lambda: fast.score(GAMMA, [], [1, 1]), "too few observations"),
        (lambda: fast.fit(CELLS, [1, 2.5]), r"whole numbers from 1 to 3: x\[1\] is 2.5"),
        (lambda: fast.fit(CELLS, [1, 0]), r"whole numbers from 1 to 3: x\[1\] is 0"),
        (lambda: fast.information(CELLS, [0.5, 0.5]), "below 1"),
        (lambda: fast.profile(CELLS, [1], {"p1": 0.7, "p2": [0.1, 0.4]}), r"below 1.*\[1\]"),
        (lambda: fast.Categorical(1), "at least 2"),
        (lambda: fast.information(GAMMA, [1, 2, 3]), "shape, scale"),
        (lambda: fast.log_likelihood(GAMMA, X, [[1, 1], [1, -1]]), r"scale\[1\] is -1"),
        (lambda: fast.fit(GAMMA, X, start=[0, 1]), "in start"),
        (lambda: fast.fit(GAMMA, X, fixed={"rate": 1}), "unknown parameter 'rate'.*shape, scale"),
        (lambda: fast.fit(GAMMA, X, fixed={"shape": np.inf}), "shape must be finite"),
        (lambda: fast.fit(GAMMA, [X, X], fixed={"shape": [1, 2, 3]}), "do not broadcast"),
        (lambda: fast.lr_test(GAMMA, X, {}), "at least one parameter"),
        (lambda: fast.wald_test(GAMMA, X, 2.0), "must be a dict"),
        (lambda: fast.profile_interval(GAMMA, X, "shape", level=95), r"level must lie in \(0, 1\)"),
        (lambda: fast.fit(fast.Gamma, X), r"instance, such as Gamma\(\)"),
        (lambda: fast.fit(GAMMA, pd.DataFrame([X, X])), r"x.to_numpy\(\).T for one sample a column"),
        (lambda: fast.fit(GAMMA, pd.DataFrame({"mass": X})), r"x\['mass'\]"),
        (lambda: fast.fit(GAMMA, {"x": X}), "not a dict"),
        (lambda: fast.score(GAMMA, X, {"shape": 1, "rate": 1}), "must name the parameters.*not shape, rate"),
        (lambda: fast.profile(MIXTURE, X * 2, {"mu1": 2, "mu2": 1}), "mu1 must not be above mu2"),
        (lambda: fast.profile_interval(GAMMA, X, "shape", fixed={"shape": 1}), "must be free"),
        (lambda: fast.profile_interval(GAMMA, X, lambda xp, a: a), r"\(xp, shape, scale\)"),
        (lambda: fast.profile_interval(GAMMA, X, lambda xp, a, b: a, fixed={"shape": 1}), "not fixed"),
        (lambda: fast.Binomial(0), "at least 1"),
        (lambda: fast.fit(X, GAMMA), "model must be"),
        (lambda: fast.sample(GAMMA, [1, 1], 1e3, rng=0), "size must be a whole number"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning")
@pytest.mark.parametrize(
    ("model", "theta", "shape"),
    [
        (GAMMA, [1e6, 3], (300_000, 4)),
        (fast.Normal(), [1, 2], (20_000_000,)),
        (fast.Weibull(), [1.5, 2], (20_000, 500)),
        (fast.Beta(), [2, 3], (16_000, 20)),
        (MIXTURE, [0.4, 0, 8, 1, 1], (3000, 200)),
    ],
    ids=str,
)
def test_working_memory(monkeypatch, model, theta, shape):
    monkeypatch.setenv("WILKS_THREADS", "8")
    x = fast.sample(model, theta, shape, rng=0)
    x.flags.writeable = False  # as pandas hands it over: numpy's argmin would copy it
    tracemalloc.start()
    try:
        interval = fast.profile_interval(model, x, next(iter(model.parameters)))
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert np.all(interval.low < interval.high)
    assert peak - kept < 64e6


@each(CONTINUOUS[4:])
def test_a_long_sample_is_copied_at_most_once(monkeypatch, model, theta):
    monkeypatch.setenv("WILKS_THREADS", "1")
    x = fast.sample(model, theta, 2_000_000, rng=0)
    tracemalloc.start()
    try:
        assert fast.fit(model, x).status is Status.OK
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * x.nbytes
