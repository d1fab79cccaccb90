"""The t tests and the regression agree with `reference`, alone and in a batch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fast
import reference
from tests.agreement.properties import covers, examples
from tests.agreement.rule import agrees, agrees_in_pvalue, covariance_scale, mp
from tests.agreement.strategies import (
    EXTREME,
    OTHER_TYPES,
    POSITIVE,
    REAL,
    batches,
    generators,
    near_the_mean,
    response,
    samples,
    sizes,
)

pytestmark = pytest.mark.filterwarnings("error", "ignore::fast.NoAnswerWarning", "ignore::reference.NoAnswerWarning")

FLOATS = REAL | EXTREME | {"small shape": POSITIVE["small shape"]}
ANY_TYPE = FLOATS | OTHER_TYPES


def any_sizes(least=2):
    """Mostly small, but also on each side of the lengths at which a row is summed in another way."""
    return sizes(least=least) | sizes(least=least, most=80) | sizes(least=least) | st.sampled_from([384, 389])


def same_test(got, exact, row=()):
    assert (np.asarray(got.status)[row], got.df) == (exact.status, exact.df)
    for name in ("statistic", "lr", "log_pvalue"):
        agrees(getattr(got, name)[row], getattr(exact, name), name, scale=1)
    agrees_in_pvalue(got.pvalue[row], exact.log_pvalue)


def same_line(got, exact, row=()):
    assert np.asarray(got.status)[row] == exact.status
    agrees(got.intercept[row], exact.intercept, "intercept", scale=exact.intercept_stderr)
    agrees(got.slope[row], exact.slope, "slope", scale=exact.slope_stderr)
    for name in ("sigma2_mle", "sigma2_unbiased", "intercept_stderr", "slope_stderr"):
        agrees(getattr(got, name)[row], getattr(exact, name), name)
    agrees(got.covariance[row], exact.covariance, "covariance", scale=covariance_scale(exact.covariance))
    agrees_in_pvalue(got.pvalue[row], mp.log(exact.pvalue))


def repeated(batch):
    """Enough copies of the rows to take the routes that only a large batch takes."""
    return np.concatenate([batch] * 180)


@covers("t_test")
@examples(200)
@given(x=samples(kinds=ANY_TYPE, size=any_sizes()), rng=generators())
def test_t_test(x, rng):
    mu0 = x[0] if rng.random() < 0.2 else near_the_mean(rng, x)
    same_test(fast.t_test(x, mu0), reference.t_test(x, mu0))


@covers("two_sample_t_test")
@examples(200)
@given(pool=samples(kinds=ANY_TYPE, size=any_sizes(3)), other=samples(kinds=ANY_TYPE), rng=generators())
def test_two_sample_t_test(pool, other, rng):
    x, y = np.split(pool, [rng.integers(1, len(pool))])
    if rng.random() < 0.3:
        y = other
    difference = rng.choice([0, np.nan_to_num(near_the_mean(rng, x) - near_the_mean(rng, y))])
    same_test(fast.two_sample_t_test(x, y, difference), reference.two_sample_t_test(x, y, difference))


@examples(100)
@given(x=samples(), other=samples(kinds={"ordinary": REAL["ordinary"]}))
def test_a_null_difference_may_cancel_the_distance_between_the_samples(x, other):
    difference = x.mean() - other.mean()
    same_test(fast.two_sample_t_test(x, other, difference), reference.two_sample_t_test(x, other, difference))


@pytest.mark.parametrize("whole", [-1, 1, -2049, 2**53 + 1, -(2**63)])
def test_a_whole_null_difference_is_not_rounded(whole):
    x, y = np.full(3, whole), np.array([1e-9, -2e-9, 4e-9])
    same_test(fast.two_sample_t_test(x + y, y[:2], whole), reference.two_sample_t_test(x + y, y[:2], whole))
    same_test(fast.two_sample_t_test(x, y, whole), reference.two_sample_t_test(x, y, whole))


@covers("regression")
@examples(300)
@given(x=samples(kinds=ANY_TYPE, size=any_sizes()), rng=generators())
def test_regression(x, rng):
    y = OTHER_TYPES[rng.choice(list(OTHER_TYPES))](rng, len(x)) if rng.random() < 0.1 else response(rng, x)
    same_line(fast.regression(x, y), reference.regression(x, y))


@examples(100)
@given(x=samples(kinds=REAL | OTHER_TYPES, size=sizes(least=3)), rng=generators())
def test_prediction(x, rng):
    y = response(rng, x)
    exact = reference.regression(x, y)
    agrees(fast.regression(x, y).predict(x), list(exact.predict(x)), "prediction", scale=np.abs(y).max())
    agrees(fast.regression(x, y).predict(0), exact.predict(0), "prediction at 0", scale=exact.intercept_stderr)


@covers("regression_covariance")
@examples(100)
@given(x=samples(kinds=ANY_TYPE, size=any_sizes()), sigma2=st.floats(0, 10) | st.floats(0, 1e300))
def test_regression_covariance(x, sigma2):
    exact = reference.regression_covariance(x, sigma2)
    agrees(fast.regression_covariance(x, sigma2), exact, "covariance", scale=covariance_scale(exact))


@examples(25)
@given(x=batches(kinds=REAL), rng=generators())
def test_a_batch_of_t_tests_equals_its_rows(x, rng):
    mu0 = np.array([near_the_mean(rng, row) for row in x])
    for copies in (np.asarray, repeated):
        one, shared = fast.t_test(copies(x), copies(mu0)), fast.t_test(x[0], copies(mu0))
        two = fast.two_sample_t_test(copies(x), x[1, 1:], copies(mu0))
        for row in range(-len(x), 0):
            same_test(one, reference.t_test(x[row], mu0[row]), row)
            same_test(shared, reference.t_test(x[0], mu0[row]), row)
            same_test(two, reference.two_sample_t_test(x[row], x[1, 1:], mu0[row]), row)


@examples(25)
@given(x=batches(kinds=REAL), shared=st.sampled_from(["neither", "x", "y"]), rng=generators())
def test_a_batch_of_regressions_equals_its_rows(x, shared, rng):
    x = x[:1] if shared == "x" else x
    y = np.array([response(rng, x[row % len(x)]) for row in range(1 if shared == "y" else 6)])
    for copies in (np.asarray, repeated):
        got = fast.regression(*[side[0] if len(side) == 1 else copies(side) for side in (x, y)])
        for row in range(-6, 0):
            same_line(got, reference.regression(x[row % len(x)], y[row % len(y)]), row)


@examples(20)
@given(x=batches(kinds=FLOATS), rng=generators())
def test_a_batch_of_covariances_equals_its_rows(x, rng):
    sigma2 = 10.0 ** rng.choice([-200, 0, 1, 200], (2, 1))
    got = fast.regression_covariance(x, sigma2)
    for i, row in np.ndindex(2, len(x)):
        exact = reference.regression_covariance(x[row], sigma2[i, 0])
        agrees(got[i, row], exact, "covariance", scale=covariance_scale(exact))


@examples(15)
@given(odd=batches(size=8), offset=st.sampled_from([1e2, 1e6, 1e12]), rng=generators())
def test_odd_rows_in_a_simulation_far_from_zero(odd, offset, rng):
    x = offset + np.arange(8.0)
    y = np.concatenate([offset + 30 * np.arange(8) + rng.normal(size=(1100, 8)), odd])
    lines, tests = fast.regression(x, y), fast.t_test(y, offset + 100)
    for row in range(-10, 2):
        same_line(lines, reference.regression(x, y[row]), row)
        same_test(tests, reference.t_test(y[row], offset + 100), row)


@examples(10)
@given(odd=batches(size=4), rng=generators())
def test_rare_hard_rows_in_a_batch_of_several_axes(odd, rng):
    x = np.concatenate([rng.normal(size=(600, 4)), odd])
    mu0, designs = np.array([[0.0], [1.0]]), rng.normal(size=(2, 1, 4))
    lines, tests = fast.regression(designs, x), fast.t_test(x, mu0)
    for i, row in np.ndindex(2, 7):
        same_line(lines, reference.regression(designs[i, 0], x[-row]), (i, -row))
        same_test(tests, reference.t_test(x[-row], mu0[i, 0]), (i, -row))
