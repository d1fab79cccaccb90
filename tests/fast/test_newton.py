"""The safeguarded Newton search, on functions whose maxima are known."""

from math import inf

import numpy as np
import pytest

from fast import Status
from fast.model.protocol import POSITIVE, REAL, move
from fast.numerics.newton import Expansion, Objective, climb
from fast.status import codes
from tests.agreement.rule import agrees

RANGES = [REAL, POSITIVE, (-3, inf), (-inf, 4), (-2, 7)]


@np.errstate(all="ignore")
def search(function, starts, *, ranges=None, free=None, degenerate=lambda theta: theta[0] == inf):
    """`function` gives the value, gradient and Hessian. Returns the peaks, heights and statuses, a start a row."""
    start = np.array(starts, float).reshape(len(starts), -1).T

    def expand(_, theta):
        value, gradient, hessian = map(np.array, function(*theta))
        return Expansion(value, gradient, hessian, np.ones_like(theta), np.spacing(np.abs(value) + 1))

    def collapses(_, theta):
        return codes(degenerate(theta), Status.COLLAPSED)

    ranges, free = ranges or [REAL] * len(start), free or list(range(len(start)))
    summit = climb(Objective(expand, collapses, ranges, free, least_curvature=1e-13, has_limits=False), start)
    return summit.theta.T, np.where(summit.status, np.nan, summit.supremum), list(summit.status)


def two_peaks(t):
    return -((t * t - 1) ** 2), [4 * t * (1 - t * t)], [[4 - 12 * t * t]]


def valley(a, b):
    """Rosenbrock's, upside down."""
    value = -((1 - a) ** 2) - 100 * (b - a * a) ** 2
    gradient = [2 * (1 - a) + 400 * a * (b - a * a), -200 * (b - a * a)]
    return value, gradient, [[400 * b - 1200 * a * a - 2, 400 * a], [400 * a, 0 * a - 200]]


def wall(t):
    return t - np.exp(t), [1 - np.exp(t)], [[-np.exp(t)]]


def test_it_goes_uphill_even_from_a_trough():
    peaks, heights, status = search(two_peaks, [-30, -0.5, -1e-9, 1e-9, 0.577, 30, 0])
    agrees([*peaks[:-1, 0], abs(peaks[-1, 0])], [-1, -1, -1, 1, 1, 1, 1], "peaks")
    agrees(heights, [0] * 7, "heights", scale=1, digits=15)
    assert not any(status)


def test_it_follows_a_curved_valley():
    agrees(search(valley, [[-1.2, 1], [5, -30], [0, 9]])[0], np.ones((3, 2)), "peaks", digits=10)


def test_it_moves_only_the_free_parameters():
    agrees(search(valley, [[3, 0], [-2, 1e6]], free=[1])[0], [[3, 9], [-2, 4]], "peaks")


def test_it_comes_down_an_exponential_wall_and_up_a_straight_slope():
    peaks, heights, _ = search(wall, [700, 300, -50, -1e4, -1e7])
    agrees(peaks[:, 0], [0] * 5, "peaks", scale=1)
    agrees(heights, [-1] * 5, "heights", digits=15)


def test_a_hessian_that_is_singular_to_rounding_is_no_sign_of_a_peak():
    def slanted_wall(a, b):
        value, (slope,), ((bend,),) = wall(a + 0.7 * b)
        return value - b * b / 2, [slope, 0.7 * slope - b], [[bend, 0.7 * bend], [0.7 * bend, 0.49 * bend - 1]]

    peaks, _, status = search(slanted_wall, np.c_[np.linspace(35, 60, 50), np.ones(50)])
    assert np.abs(peaks[np.equal(status, Status.OK)]).max() < 1e-12


def test_it_takes_back_even_short_steps_that_lose():
    def cusp(t):  # Newton's bare step goes from t to about -1.5 t
        q = t * t + 1e-6
        return -(q**0.7), [-1.4 * t * q**-0.3], [[(0.84 * t * t - 1.4 * q) * q**-1.3]]

    agrees(search(cusp, [0.01, -0.1, 0.3, 5])[0], np.zeros((4, 1)), "peaks", scale=1)


def test_a_large_constant_does_not_hide_the_peak():
    def raised(t):
        value, gradient, hessian = wall(t)
        return value - 1e13, gradient, hessian

    agrees(search(raised, np.linspace(-3, 3, 20))[0], np.zeros((20, 1)), "peaks", scale=1)


def test_a_peak_between_two_floats_is_the_nearer():
    def far(t):
        return -((t - 1e15 - 0.03) ** 2), [-2 * (t - 1e15 - 0.03)], [[0 * t - 2]]

    assert search(far, [1e15 + 40])[0] == 1e15


@pytest.mark.parametrize("bounds", RANGES, ids=str)
def test_it_stays_in_range(bounds):
    def moved(t):
        assert np.all((bounds[0] < t) & (t < bounds[1]))
        return wall(t - 1)

    agrees(search(moved, [0.1, 0.5, 3.9], ranges=[bounds])[0], np.ones((3, 1)), "peaks")


def test_it_steps_back_from_where_the_function_is_undefined():
    def cut_off(t):
        value, gradient, hessian = wall(t)
        return np.where(t < 1e-3, value, np.nan), gradient, hessian

    agrees(search(cut_off, [-0.5, -3, -40])[0], np.zeros((3, 1)), "peaks", scale=1)


@pytest.mark.parametrize(
    "function",
    [
        lambda t: (t, [0 * t + 1], [[0 * t]]),
        lambda t: (0 * t, [0 * t], [[0 * t]]),
        lambda t: (t * t, [2 * t], [[0 * t + 2]]),
        lambda t: (t * np.nan, [-t], [[0 * t - 1]]),
        lambda t: (-t * t, [-2 * t], [[t * np.nan]]),
    ],
    ids=["a slope", "level", "a trough", "no value", "no curvature"],
)
def test_only_a_strict_maximum_is_one(function):
    peaks, heights, status = search(function, [0, 1])
    assert np.isnan([peaks[:, 0], heights]).all()
    assert status == [Status.NOT_CONVERGED] * 2


def test_a_search_that_fails_spoils_no_other():
    peaks, _, status = search(two_peaks, [np.nan, -3, -1, 3], degenerate=lambda theta: (theta[0] > -2) & (theta[0] < 0))
    agrees(peaks[:, 0], [np.nan, np.nan, np.nan, 1], "peaks")
    assert status == [Status.NOT_CONVERGED, Status.COLLAPSED, Status.COLLAPSED, Status.OK]


@pytest.mark.parametrize("bounds", RANGES, ids=str)
def test_a_move_is_its_change_to_first_order_and_stays_in_range(bounds):
    value = np.array([0.25, 3.5])
    agrees((move(value, 1e-6, bounds) - move(value, -1e-6, bounds)) / 2e-6, [1, 1], "slope", digits=8)
    assert np.all((bounds[0] < move(value, -5, bounds)) & (move(value, 5, bounds) < bounds[1]))
