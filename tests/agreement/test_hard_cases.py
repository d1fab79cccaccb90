"""Likelihood problems too rare for the properties' usual examples to meet."""

import numpy as np
import pytest

import fast
import reference
from tests.agreement.rule import agrees, covariance_scale, mp

pytestmark = pytest.mark.filterwarnings("error", "ignore::fast.NoAnswerWarning", "ignore::reference.NoAnswerWarning")

X = np.array([1.0, 2.0, 7.0, 4.5])
HUMPS = np.array([0.5, 1.25, 1.5, 2.25, 2.5, 3.25, 3.75, 4, 4.5, 6.5, 6.75, 7, 7.5, 7.75, 8.5, 9.25])
STAMPS = 17 * 10**17 + np.array([3, 1001, 2500, 1777, 90])


def both(name, function, *arguments, **options):
    return (
        getattr(fast, function)(getattr(fast, name)(), *arguments, **options),
        getattr(reference, function)(getattr(reference, name)(), *arguments, **options, digits=15),
    )


@pytest.mark.parametrize(
    ("name", "x"),
    [("NormalVariance", X * 1e200), ("NormalVariance", X * 1e-200), ("NormalMixture", HUMPS + 9e12 + 1 / 3)],
    ids=["variance overflows", "variance underflows", "means are rounded"],
)
def test_errors_do_not_depend_on_the_rounding_of_theta(name, x):
    got, exact = both(name, "fit", x)
    agrees(got.stderr, list(exact.stderr), "stderr")
    agrees(got.covariance, exact.covariance, "covariance", scale=covariance_scale(exact.covariance))


@pytest.mark.parametrize(
    ("name", "x", "parameter", "level"),
    [
        ("NormalVariance", X * 1e200, "mu", 0.95),
        ("NormalVariance", X * 1e-200, "mu", 0.95),
        ("NormalVariance", X * 7e153, "sigma2", 0.95),  # only the lower end is in range
        ("GammaMean", X[:2] * 1e200, "mean", 1 - 1e-7),
        ("Cauchy", [0, 1e-3, 1, 3], "scale", 0.95),  # Λ is level for decades, and then rises
        ("Gamma", [0.04652005, 0.19939558, 0.12757894, 0.16742903], "scale", 1 - 1e-9),  # the upper end is 1e36
    ],
)
def test_intervals(name, x, parameter, level):
    got, exact = both(name, "profile_interval", x, parameter, level=level)
    assert (got.low_status, got.high_status) == (exact.low_status, exact.high_status) == (0, 0)
    agrees([got.low, got.high], [exact.low, exact.high], "ends")


@pytest.mark.parametrize(
    ("x", "fixed"), [([1.62, 1.83, 1e115], {}), ([-2, 0, 1e-9, 1, 4], {}), ([-3, 2, 1e20], {"loc": 1})]
)
def test_a_cauchy_likelihood_with_a_long_slope(x, fixed):
    got, exact = both("Cauchy", "fit", x, fixed=fixed)
    agrees(got.theta, list(exact.theta), "theta", scale=got.stderr, digits=10)
    for unit in -(2.0**-300), 2.0**300:
        scaled = fast.fit(fast.Cauchy(), unit * np.array(x), fixed={name: unit * fixed[name] for name in fixed})
        agrees(scaled.theta / [unit, abs(unit)], list(exact.theta), "in other units", scale=got.stderr, digits=10)


@pytest.mark.parametrize(
    "x",
    [[0, 1e-4, 1, 1.0002], [0, 1e-9, 1, 1 + 2e-9], [0, 1e-14, 1, 3], [-3, -1, -1e-14, 0], [-4, -1, 0, 1e-12, 3e-12, 2]],
)
def test_a_cauchy_ridge_too_flat_for_float64_is_no_fit(x):
    assert fast.fit(fast.Cauchy(), x).status == fast.Status.NOT_CONVERGED
    got, exact = both("Cauchy", "lr_test", x, {"loc": 5})
    agrees(got.statistic, np.nan if got.status else exact.statistic, "Λ", digits=10)


@pytest.mark.parametrize(
    ("name", "x", "fixed"),
    [
        ("Cauchy", [0, 1e-8, 1, 3], {}),
        ("Cauchy", [1.26, 1.5e11], {"loc": 1}),
        ("Cauchy", [-3e20, -0.5, 2, 1e20], {"loc": 1}),
        ("Cauchy", [0, 1], {"loc": 1e-250}),
        ("Logistic", [0, 0.01, 0.03, 1, 1.05, 1.1], {"scale": 0.02}),
    ],
)
def test_a_top_too_flat_for_float64_is_no_fit(name, x, fixed):
    assert fast.fit(getattr(fast, name)(), x, fixed=fixed).status == fast.Status.NOT_CONVERGED


def along_the_ridge(width, unit, name):
    x = unit * (np.arange(8) % 2 + width * np.array([-0.16, 3.54, 0.67, 0.45, -0.93, 0.22, 0.97, 0.26]))
    return both("Cauchy", "lr_test", x, {name: 0.3126 * unit})


@pytest.mark.parametrize(("width", "unit", "name"), [(1e-3, 1e200, "loc"), (1e-2, 1, "scale")])
def test_a_cauchy_p_value_along_the_ridge(width, unit, name):
    got, exact = along_the_ridge(width, unit, name)
    agrees(got.log_pvalue, exact.log_pvalue, "log_pvalue", scale=1, digits=10)


@pytest.mark.parametrize(("width", "unit", "name"), [(1e-5, 1, "loc"), (1e-5, 1, "scale"), (1e-9, 1e-100, "loc")])
def test_along_a_ridge_too_flat_to_fit_lambda_is_right_or_has_a_status(width, unit, name):
    got, exact = along_the_ridge(width, unit, name)
    agrees(got.statistic, np.nan if got.status else exact.statistic, "Λ", scale=1, digits=10)


@pytest.mark.parametrize("name", ["Normal", "Gamma", "GammaMean", "Weibull", "Logistic", "Cauchy"])
@pytest.mark.parametrize("x", [STAMPS, STAMPS - STAMPS[0] + 2**53 + 1], ids=["nanoseconds", "past 2^53"])
def test_integers_are_not_rounded(name, x):
    got, exact = both(name, "fit", x)
    agrees([*got.theta, got.log_likelihood], [*exact.theta, exact.log_likelihood], "fit")


@pytest.mark.parametrize("name", ["Normal", "Logistic", "Cauchy"])
def test_negative_integers_that_all_round_to_one_float(name):
    got, exact = both(name, "fit", -(2**60) - np.array([3, 10, 25, 17, 9]))
    agrees([*got.theta, got.log_likelihood], [*exact.theta, exact.log_likelihood], "fit")


def test_a_weibull_score_overflows_alone():
    got, exact = both("Weibull", "score", [1.5e200, 1.4e200], [129, 5.6e197])
    assert np.isfinite(got[1])
    agrees(got, list(exact), "score", digits=10)


@pytest.mark.parametrize(
    ("name", "x", "theta"),
    [
        ("Weibull", [1.5e200, 1.4e200], [129, 5.6e197]),  # exp z overflows
        ("Weibull", X * 1e200, [0.002, 1e-150]),  # x/b overflows
        ("Weibull", X * 1e-200, [0.002, 1e120]),  # x/b is subnormal
        ("Weibull", X + 1e9, [3e8, 1e9 + 5]),  # x/b is rounded
        ("Weibull", [1, 3.1 - 1.3e-9, 3.1 + 0.7e-9], [1e9, 3.1]),
        ("Weibull", X + 1e9, [2, 1e9]),
        ("Cauchy", [1, 2.5, 1e200, -1e180], [2, 3]),  # z² overflows
        ("Logistic", [1, 2.5, 1e5, -1e4], [2, 3]),  # exp z overflows
        ("Logistic", STAMPS, [17e17 + 1024, 700]),
        ("Gamma", X + 1e7, [3e13, 1e7 / 3e13]),  # a·b is rounded
        ("Gamma", X, [1e3, 1e9]),  # x̄/μ - 1 is rounded
        ("GammaMean", X, [1e3, 1e12]),
        ("GammaMean", X + 1e12, [3e23, 1e12 + 2]),
    ],
)
def test_derivatives_where_the_plain_formula_fails(name, x, theta):
    for function in "log_likelihood", "score", "observed_information":
        got, exact = both(name, function, x, theta)
        agrees(got, list(exact) if function == "score" else exact, function, digits=10)
        among_others = getattr(fast, function)(getattr(fast, name)(), x, [[1, 1], theta, theta])
        agrees(among_others[2], got, "in a batch")


@pytest.mark.parametrize(
    ("name", "x", "fixed"),
    [
        ("Normal", X * 1e-100, {"mu": 1e100}),  # t² overflows
        ("Weibull", X, {"shape": 1e-9}),  # each x^k is nearly 1
        ("Weibull", X, {"shape": 0.05}),
        ("Weibull", X, {"scale": 1e-100}),
        ("Weibull", X, {"scale": 1e100}),
        ("Weibull", X + 1e9, {"scale": 1e9}),
        ("Weibull", [1e-300, 1e-290, 1e-280, 1e-270, 1e-260, 1e300], {"shape": 1e-4}),  # b over the largest underflows
        ("Logistic", [0, 0.01, 0.03, 1, 1.05, 1.1], {"scale": 0.047}),  # in a gap of 20 scales
        ("Logistic", [0, 0.01, 0.03, 1, 1.05, 1.1], {"scale": 0.05}),
        ("Logistic", [0, 1, 3, 7, 15, 16, 30], {"scale": 1e-3}),
        ("Logistic", [-5, 0.3, 1, 1.001, 9], {"scale": 1e-3}),
    ],
)
def test_a_fixed_value_far_from_the_estimate(name, x, fixed):
    got, exact = both(name, "fit", x, fixed=fixed)
    agrees([*got.theta, got.log_likelihood], [*exact.theta, exact.log_likelihood], "fit", digits=10)
    got, exact = both(name, "lr_test", x, fixed)
    agrees(got.statistic, exact.statistic, "Λ", digits=10)


@pytest.mark.parametrize("name", ["Gamma", "Weibull", "Logistic", "Cauchy"])
def test_lambda_keeps_its_digits_as_it_nears_zero(name):
    model, x, copies = getattr(fast, name)(), X * 1e200, 5000  # at that scale ℓ is large, and so is its rounding
    first, estimate = next(iter(model.parameters)), fast.fit(model, x).theta[0]
    for change in 1e-4, 5e-3, 0.2, -0.8:
        fixed = {first: estimate * (1 + change)}
        got, exact = both(name, "lr_test", x, fixed)
        agrees(got.statistic, exact.statistic, "Λ", digits=6)
        long = fast.lr_test(model, np.tile(x, copies), fixed).statistic
        agrees(long, copies * exact.statistic, "a long sample's Λ", scale=1, digits=12 if name == "Gamma" else 10)


@pytest.mark.parametrize(("name", "parameter"), [("GammaMean", "mean"), ("Weibull", "scale"), ("Logistic", "loc")])
def test_a_wald_test_sees_what_the_estimate_rounds_away(name, parameter):
    # So far from zero, a shift changes the statistic by a part in 1e11, but the estimate's rounding a hundredfold.
    near, far = (fast.wald_test(getattr(fast, name)(), X + at, {parameter: at + 2}).statistic for at in (1e12, 1e15))
    agrees(far, near, "statistic", digits=10)


def test_probabilities_that_leave_little_or_nearly_all():
    model, x = fast.Categorical(3), [1, 2, 3, 3]
    for p in [0.1, 0.9 - 1e-13], [1e-13, 2e-13]:
        last = 1 - mp.mpf(p[0]) - p[1]
        agrees(fast.log_likelihood(model, [3], p), mp.log(last), "log-likelihood")
        agrees(fast.score(model, x, p), [1 / mp.mpf(share) - 2 / last for share in p], "score")


def test_a_category_with_nearly_all_of_a_long_sample():
    n, model = 10**6, fast.Categorical(2)
    x = np.append(np.ones(n - 1), 2)
    fit, rare = fast.fit(model, x), mp.mpf(1) / n
    variance = rare * (1 - rare) / n
    agrees(fit.log_likelihood, (n - 1) * mp.log(1 - rare) + mp.log(rare), "log-likelihood")
    agrees(fit.covariance[0, 0], variance, "variance")
    agrees(fast.wald_test(model, x, {"p1": 0.999998}).statistic, (1 - rare - 0.999998) ** 2 / variance, "Wald")


@pytest.mark.parametrize("x", [[1], [2], [1, 2, 2, 2], [1] * 25 + [2]], ids=len)
@pytest.mark.parametrize("level", [0.99, 1 - 1e-9])
def test_an_interval_that_ends_near_a_probability_of_0_or_1(x, level):
    got = fast.profile_interval(fast.Categorical(2), x, "p1", level=level)
    exact = reference.profile_interval(reference.Categorical(2), x, "p1", level=level, digits=15)
    assert (got.low_status, got.high_status) == (exact.low_status, exact.high_status)
    agrees([got.low, got.high], [exact.low, exact.high], "ends")


def test_a_profile_that_turns_back_and_rises_without_bound():
    # Before Λ reaches so high a cut-off, the first component shrinks onto one observation.
    x = [9.56, 16.32, 16.76, 18.34, 17.29, 11, 16.19, 12.37, 16.94, 16.95, 9.44, 10.95, 17.77, 10.17]
    got, exact = both("NormalMixture", "profile_interval", x, "sigma1", level=1 - 1e-9)
    assert got.low_status == exact.low_status == fast.Status.COLLAPSED
    agrees([got.low, got.high], [exact.low, exact.high], "ends", digits=10)


@pytest.mark.parametrize("name", ["Logistic", "Cauchy"])
def test_an_interval_for_nanoseconds_is_as_fine_as_floats_are(name):
    got, exact = both(name, "profile_interval", 17 * 10**17 + (HUMPS * 10**4).astype(np.int64), "loc")
    agrees([got.low, got.high], [exact.low, exact.high], "ends", digits=15)


@pytest.mark.parametrize("largest", [82011, 82100], ids=["rounds down", "rounds up"])
def test_a_weibull_shape_finer_than_the_rounding_of_its_time_stamps(largest):
    got, exact = both("Weibull", "fit", 17 * 10**17 + np.array([61691, 4851, largest]), fixed={"shape": 5.8e24})
    agrees(got.theta, list(exact.theta), "theta", digits=10)
    agrees(got.log_likelihood, exact.log_likelihood, "log_likelihood", digits=10)


def test_the_cauchys_highest_peak_between_two_floats():
    x = 17 * 10**17 + np.array([0, 1, 11, 1, 17, 13, 10, 1, 6, 9])
    got, exact = both("Cauchy", "fit", x, fixed={"scale": 1.7941780955106867})
    agrees(got.log_likelihood, exact.log_likelihood, "log_likelihood", digits=10)


def test_the_cauchys_higher_hill_when_the_best_observations_are_on_the_other():
    near = [
        -1.41583575e-03,
        1.15916651e-03,
        -8.95794770e-05,
        -2.82191517e-03,
        -5.88288513e-04,
        4.64817822e-04,
        2.61e-05,
    ]
    far = [0.990262215, 0.997621312, 0.997933181, 1.00115864, 1.01017033, 0.998299373, 1.00692445]
    x, fixed = np.array(near + far), {"scale": 0.3014128376750657}
    got, exact = both("Cauchy", "lr_test", x, fixed)
    mirrored = fast.lr_test(fast.Cauchy(), -x, fixed)
    agrees([got.statistic, mirrored.statistic], [exact.statistic] * 2, "Λ", scale=1, digits=10)


def test_the_gammas_wald_form_at_a_large_shape():
    shape, scale = fast.fit(fast.Gamma(), X + 1e6).theta
    got, exact = both("Gamma", "wald_test", X + 1e6, {"shape": shape * 1.001, "scale": scale / 1.001})
    agrees(got.statistic, exact.statistic, "statistic")


@pytest.mark.parametrize("shape", [5e-12, 1e-3, 0.9, 1.1, 1e9])
def test_the_gammas_wald_form_far_from_the_estimate(shape):
    got, exact = both("Gamma", "wald_test", X, {"shape": shape, "scale": 3e-12})
    agrees(got.statistic, exact.statistic, "statistic")


def test_a_far_end_of_a_gamma_interval_at_a_huge_scale():
    x = [4.7389758040922305e196, 5.393681285157972e192, 2.9067328700462332e194, 2.8251901768514667e195]
    x += [8.711220123486716e195, 2.280584126479914e196, 1.5819484769590152e194, 7.916122224342559e195]
    got, exact = both("Gamma", "profile_interval", x, "scale", level=1 - 1e-9)
    agrees(got.high, exact.high, "upper end")
