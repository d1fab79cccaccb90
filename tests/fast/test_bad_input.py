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
        ([[GOOD], [GOOD[1:]]], "ragged: x[0, 0] has length 3 but x[1, 0] has length 2"),
        ([np.ones((2, 3)), np.ones((2, 4))], "ragged: x[0] has length 2 × 3 but x[1] has length 2 × 4"),
        ([[], GOOD], "ragged: x[0] has length 0 but x[1] has length 3"),
        (pd.Series([GOOD, GOOD]), "ragged or nested: x[0] is [1.0, 2.0, 4.0]"),
        ([np.ma.masked_equal(GOOD, 1), 1.0], "masked entries, first x[0, 0]"),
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
        (fast.two_sample_t_test, ([GOOD] * 2, GOOD, [0, 1, 2]), "shapes (2,) and (3,) do not"),
        (fast.two_sample_t_test, ([1], [2]), "at least 3"),
        (fast.two_sample_t_test, (GOOD, []), "y has 0 and needs at least 1"),
        (fast.two_sample_t_test, (GOOD, GOOD, np.nan), "difference is nan"),
        (fast.regression, ([1], [1]), "x has 1 and needs at least 2"),
        (fast.regression, (GOOD, [1]), "y has 1 and needs at least 2"),
        (fast.regression, (GOOD, [1, 2]), "same length: x has 3 observations and y has 2"),
        (fast.regression, ([[1, 2]], [GOOD]), "same length: x has 2 observations and y has 3"),
        (fast.regression, ([1, 1, 1], [1, 2, np.nan]), "y[2] is nan"),
        (fast.regression(GOOD, [1, 3, 2]).predict, ([np.nan],), "x[0] is nan"),
        (fast.regression(GOOD, [[1, 3, 2]] * 2).predict, (np.ones((3, 2)),), "(2,) and (3,) do not broadcast"),
        (fast.regression_covariance, ([1], 1), "x has 1 and needs at least 2"),
        (fast.regression_covariance, (GOOD, -1e-300), "sigma2 must not be negative"),
        (fast.schur_complement, (np.eye(2), 0), "r must be a whole number from 1 to 2"),
        (fast.block_inverse, ([[np.eye(2)] * 3], 3), "r must be a whole number from 1 to 2, not 3"),
        (fast.block_inverse, (np.eye(2), 1.5), "r must be"),
        (fast.nuisance_cost, (np.ones((2, 3)),), "square"),
        (fast.nuisance_cost, (np.ones((3, 2)),), "square"),
        (fast.nuisance_cost, (np.ones((2, 0, 0)),), "square"),
        (fast.nuisance_cost, (np.ones((1, 3, 2, 3)),), "square"),
        (fast.nuisance_cost, (np.ones((1, 3, 3, 2)),), "square"),
        (fast.nuisance_cost, (GOOD,), "square"),
        (fast.nuisance_cost, (SKEW * 1e-200,), "symmetric: info[0, 1] is 1e-200"),
        (fast.delta_variance, ([1, 2, 3], np.eye(2), 5), "each of the 2 parameters"),
        (fast.delta_variance, ([1], np.eye(2), 5), "each of the 2 parameters"),
        (fast.delta_variance, ([1, 2], np.eye(2), 0), "n must be positive"),
        (fast.delta_variance, ([1, 2], np.eye(2), [0.5, -1]), "n must be positive: n[1] is -1"),
        (fast.delta_variance, ([[1, 2]] * 3, -np.eye(2), 5), "info is not positive definite"),
        (fast.delta_variance, ([[[1, 2]]] * 3, [np.eye(2), SKEW], 5), "symmetric: info[1, 0, 1] is"),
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


def test_the_matrix_named_is_the_one_refused():
    """Rounding decides whether a singular matrix is refused, and the sound one beside it is never to blame."""
    blamed = set()
    for scores in np.random.default_rng(0).normal(size=(200, 5, 4)):
        try:
            fast.block_inverse([np.eye(5), scores @ scores.T], 1)
        except ValueError as error:
            blamed.add(str(error).split()[0])
    assert blamed == {"info[1]"}


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("unit", [2.0**-40, 2.0**40])
def test_the_limits_of_symmetry_and_definiteness_hold_in_any_units(count, unit):
    def cost(upper, lower):
        return fast.nuisance_cost([[[4, 2 * upper * unit], [2 * lower * unit, unit**2]]] * count)

    assert cost(0.5 - 0.45e-10, 0.5 + 0.45e-10) == pytest.approx(4 / 3, rel=1e-13)
    with pytest.raises(ValueError, match="symmetric"):
        cost(0.5 - 0.55e-10, 0.5 + 0.55e-10)
    assert cost(1 - 2**-50, 1 - 2**-50) == pytest.approx(2**49, rel=1e-13)
    with pytest.raises(ValueError, match="singular to rounding"):
        cost(1 - 2**-51, 1 - 2**-51)


def test_asymmetry_from_rounding_is_averaged():
    assert fast.schur_complement([[2, 1], [1 + 2**-40, 2]], 2).tolist() == [[2, 1 + 2**-41], [1 + 2**-41, 2]]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_the_place_is_the_first_in_the_whole_batch(bad):
    x = np.random.default_rng(0).normal(size=(6, 10_000, 5))
    x[3, 17, 4] = x[5, 0, 0] = bad
    with pytest.raises(ValueError, match=re.escape(f"x[3, 17, 4] is {bad}")):
        fast.t_test(x)


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp == np.finfo(float).maxexp, reason="needs a wider long double")
def test_long_doubles_beyond_float64():
    with pytest.raises(ValueError, match="range of float64"):
        fast.t_test(np.array(GOOD, np.longdouble) * np.longdouble("1e400"))


def test_a_list_that_holds_itself():
    x = []
    x.append(x)
    with pytest.raises(ValueError, match="ragged"):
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
    assert fast.delta_variance(none, np.eye(3), 5).shape == (0,)
    assert fast.t_test(np.tile(GOOD, (2000, 1)), mu0=np.empty((0, 1))).pvalue.shape == (0, 2000)


def test_a_result_does_not_follow_later_changes():
    x, y = np.array(GOOD), np.array([[1.0, 3, 2], [1e9, 1e9, 1e9 + 1]])
    expected, line = repr(fast.regression(x, y)), fast.regression(x, y)
    assert (x.tolist(), y[0].tolist()) == (GOOD, [1, 3, 2])
    x[:], y[:] = 0, 0
    assert repr(pickle.loads(pickle.dumps(line))) == repr(line) == expected
    for result in (line, fast.t_test(GOOD)):
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.pvalue = 0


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
    with pytest.warns(fast.NoAnswerWarning, match=r"^no answer: the sample is constant \(CONSTANT_SAMPLE\)$"):
        fast.t_test([5, 5, 5])


def test_the_covariance_of_a_constant_design_says_why_it_is_missing():
    with pytest.warns(fast.NoAnswerWarning, match=re.escape("(CONSTANT_X) in 2 of 6 rows, first at [0, 1]")):
        fast.regression_covariance([GOOD, [5, 5, 5], GOOD], [[1], [2]])


def test_a_large_batch_of_lines_through_two_points():
    with pytest.warns(fast.NoAnswerWarning, match="TWO_POINTS"):
        line = fast.regression([0, 2], np.arange(1000).reshape(500, 2))
    assert (line.slope == 0.5).all()
    assert np.isnan(line.pvalue).all()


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
