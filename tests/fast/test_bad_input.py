"""What the closed-form functions refuse, what they accept, and how they report a missing answer."""

import dataclasses
import pickle
import re
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import fast
from fast import Status
from fast.status import collecting

pytestmark = pytest.mark.filterwarnings("error")

GOOD = [1.0, 2.0, 4.0]
CALLS = {
    "t_test": fast.t_test,
    "two_sample_t_test": lambda x: fast.two_sample_t_test(x, GOOD),
    "regression": lambda x: fast.regression(x, GOOD),
    "regression_covariance": lambda x: fast.regression_covariance(x, 1),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1, np.nan, np.nan], "x[1] is nan"),
        ([GOOD, [1, 2, -np.inf]], "x[1, 2] is -inf"),
        ([1, 10**400, 2], "x[1] is too large"),
        ([1, None, 2], "real numbers: x[1] is None"),
        ([1, 2, "3"], "real numbers: x[2] is '3'"),
        ([1, 2j, 3], "real numbers: x[1] is 2j"),
        (pd.Series([1, None, 2], dtype="Int64"), "x[1] is"),
        (np.arange(3).astype("datetime64[s]"), "convert the times"),
        ([GOOD, [1, 2]], "ragged: x[0] has length 3 but x[1] has length 2"),
        ([1, [2, 3], 4], "ragged: x[0] is a single value but x[1] has length 2"),
        (np.ma.masked_equal(GOOD, 2), "masked entries, first x[1]"),
        ([GOOD, np.ma.masked_equal(GOOD, 4)], "masked entries, first x[1, 2]"),
        ([], "too few observations"),
        (3.0, "not a single number"),
    ],
)
def test_a_bad_sample(call, x, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call(x)


SKEW = np.array([[2, 1], [1.001, 2]])


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (fast.t_test, ([1],), "x has 1 and needs at least 2"),
        (fast.t_test, (GOOD, [0, np.inf]), "mu0[1] is inf"),
        (fast.t_test, ([GOOD] * 2, [0, 1, 2]), "(2,) and (3,) do not broadcast"),
        (fast.two_sample_t_test, ([1], [2]), "at least 3"),
        (fast.two_sample_t_test, (GOOD, GOOD, np.nan), "difference is nan"),
        (fast.regression, (GOOD, [1, 2]), "same length"),
        (fast.regression, ([1, 1, 1], [1, 2, np.nan]), "y[2] is nan"),
        (fast.regression(GOOD, [1, 3, 2]).predict, ([np.nan],), "x[0] is nan"),
        (fast.regression_covariance, (GOOD, -1), "sigma2 must not be negative"),
        (fast.schur_complement, (np.eye(2), 0), "r must be a whole number from 1 to 2"),
        (fast.block_inverse, (np.eye(2), 3), "r must be"),
        (fast.block_inverse, (np.eye(2), 1.5), "r must be"),
        (fast.nuisance_cost, (np.ones((2, 3)),), "square"),
        (fast.nuisance_cost, (SKEW * 1e-200,), "symmetric: info[0, 1] is 1e-200"),
        (fast.delta_variance, ([1, 2, 3], np.eye(2), 5), "each of the 2 parameters"),
        (fast.delta_variance, ([1, 2], np.eye(2), 0), "n must be positive"),
    ],
)
def test_other_bad_arguments(function, arguments, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        function(*arguments)


@pytest.mark.parametrize("count", [2, 100])
@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (SKEW, "symmetric: info[1, 0, 1] is 1.0 but info[1, 1, 0] is 1.001"),
        ([[1, 2], [2, 1]], "info[1] is not positive definite"),
        ([[-1, 0], [0, 1]], "info[1] is not positive definite"),
        ([[7, 21], [21, 63]], "info[1] is not positive definite"),
        ([[0, 0], [0, 0]], "info[1] is not positive definite"),
        ([[np.inf, 0], [0, 1]], "info[1, 0, 0] is inf"),
        ([[1, 0], [np.nan, 1]], "info[1, 1, 0] is nan"),
    ],
)
def test_a_bad_matrix_among_good_ones(count, matrix, message):
    info = np.array([np.eye(2)] + [matrix] * (count - 1))
    with pytest.raises(ValueError, match=re.escape(message)):
        fast.schur_complement(info, 1)


def test_asymmetry_from_rounding_is_averaged():
    assert fast.schur_complement([[2, 1], [1 + 2**-40, 2]], 2).tolist() == [[2, 1 + 2**-41], [1 + 2**-41, 2]]


def test_the_place_is_the_first_in_the_whole_batch():
    x = np.random.default_rng(0).normal(size=(6, 10_000, 5))
    x[3, 17, 4] = x[5, 0, 0] = np.nan
    with pytest.raises(ValueError, match=re.escape("x[3, 17, 4] is nan")):
        fast.t_test(x)


@pytest.mark.parametrize(
    "x",
    [
        (1, 2, 4),
        [Fraction(1), Decimal(2), 4],
        pd.Series(GOOD, index=[5, 3, 1]),
        pd.Series([1, 2, 4], dtype="Int64"),
        np.ma.array(GOOD),
        np.array([4.0, 0, 2, 0, 1])[::-2],
        np.array(GOOD, ">f8"),
        np.array(GOOD, np.longdouble),
    ],
)
def test_other_forms_of_a_good_sample(x):
    assert fast.t_test(x).statistic == pytest.approx(7**0.5, rel=1e-14)
    assert fast.regression(x, [1, 3, 2]).slope == pytest.approx(3 / 14, rel=1e-14)


def test_an_empty_batch_gives_empty_fields():
    none = np.empty((0, 3))
    assert fast.t_test(none).pvalue.shape == fast.regression(GOOD, none).pvalue.shape == (0,)
    assert fast.regression(none[:, :2], none[:, :2]).covariance.shape == (0, 2, 2)
    assert fast.schur_complement(np.empty((0, 3, 3)), 2).shape == (0, 2, 2)


def test_a_result_does_not_follow_later_changes():
    x, y = np.array(GOOD), np.array([[1.0, 3, 2], [1e9, 1e9, 1e9 + 1]])
    expected, line = repr(fast.regression(x, y)), fast.regression(x, y)
    assert (x.tolist(), y[0].tolist()) == (GOOD, [1, 3, 2])
    x[:], y[:] = 0, 0
    assert repr(pickle.loads(pickle.dumps(line))) == repr(line) == expected
    with pytest.raises(dataclasses.FrozenInstanceError):
        line.pvalue = 0


def test_one_warning_names_every_reason_and_the_callers_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        line = fast.regression([GOOD, [5, 5, 5], GOOD, GOOD], [[1, 3, 2], [1, 3, 2], GOOD, GOOD])
        repr(line)
    (warning,) = caught
    assert (warning.category, warning.filename) == (fast.NoAnswerWarning, __file__)
    assert "(CONSTANT_X) in 1 of 4 rows, first at [1]" in str(warning.message)
    assert "(PERFECT_FIT) in 2 of 4 rows, first at [2]" in str(warning.message)
    assert line.status.dtype == np.int8
    assert line.status.tolist() == [Status.OK, Status.CONSTANT_X, Status.PERFECT_FIT, Status.PERFECT_FIT]
    assert np.isnan(line.slope).tolist() == [False, True, False, False]


def test_statuses_can_be_collected_in_place_of_the_warning():
    with collecting() as statuses:
        fast.t_test([GOOD, [5, 5, 5]])
    assert np.array_equal(statuses, [[Status.OK, Status.CONSTANT_SAMPLE]])
    with pytest.warns(fast.NoAnswerWarning):
        fast.t_test([5, 5, 5])


def test_one_sample_gives_scalars_and_a_status():
    test = fast.t_test(GOOD)
    assert isinstance(test.pvalue, float)
    assert test.status is Status.OK


def test_the_callers_floating_point_settings_do_not_matter():
    x = np.random.default_rng(0).normal(size=(40_000, 3))
    x[::5000] *= 1e200
    with np.errstate(all="raise"):
        assert np.isfinite(fast.t_test(x).lr).all()
        assert np.isinf(fast.regression(GOOD, x).sigma2_mle).sum() == 8
