"""The numerical methods alone, on functions whose answers are known."""

import math
from math import inf

import pytest
from gmpy2 import mpq
from mpmath import mp, mpf

from reference import PrecisionError
from reference.model import xp
from reference.model.data import Sample
from reference.numerics import tails
from reference.numerics.calculus import Chart, Stencil, gradient, hessian
from reference.numerics.maximiser import maximise
from reference.numerics.precision import Unresolved, decades, settle, ten_to
from tests.reference.checks import assert_digits

REAL, POSITIVE = (-inf, inf), (0, inf)


@pytest.fixture(autouse=True)
def thirty_digits():
    with mp.workdps(30):
        yield


@pytest.mark.parametrize("power", [1, 7, 60, 400])
def test_powers_of_ten(power):
    assert 0.7 < ten_to(power) / 10**power < 1.42
    assert 0.7 < ten_to(-power) * 10**power < 1.42
    assert decades(mpf(10) ** power) in (power, power + 1)
    assert decades(-(mpf(10) ** power)) in (power, power + 1)
    assert decades(mpf(10) ** -power) == decades(mp.zero) == 0


def test_a_samples_summaries():
    odd, even = (Sample([mpq(value) for value in x]) for x in ([11, 1, 2, 2, 4], [9, 1, 2, 4]))
    assert (odd.n, odd.mean, odd.median, even.mean, even.median) == (5, 4, 2, 4, 3)
    assert_digits([odd.spread(), even.spread(mpq(2))], [mp.sqrt(mpf(66) / 5), mp.sqrt(13.5)], 29)
    assert odd == Sample(odd.sorted[::-1]) != even != odd
    assert Sample([mpq(10**20 - 1), mpq(10**20 + 1)]).shared_digits == 20


@pytest.mark.parametrize("digits", [5, 40])
@pytest.mark.parametrize("slowness", [1, 2, 7])
def test_settling_outlasts_a_computation_that_loses_digits(digits, slowness):
    (third,) = settle(lambda: [(1 / mpf(3) + mpf(10) ** (-mp.dps / slowness), 0)], digits)
    assert_digits(third, mpq(1, 3), digits + 2)


@pytest.mark.parametrize("size", ["1e-40", 1, "1e40"])
@pytest.mark.parametrize("digits", [2, 8, 20, 45])
def test_a_value_is_zero_only_if_it_lies_fifty_digits_deeper_than_asked(size, digits):
    def small_part(depth):
        return settle(lambda: [(((1 + mpf(10) ** -depth / 3) - 1) * mpf(size), mpf(size))], digits)[0]

    with mp.workdps(70):
        for depth in 5, digits + 49:
            assert_digits(small_part(depth), mpf(size) * mpf(10) ** -depth / 3, digits)
    assert small_part(10**4) == 0


def test_settling_waits_for_enough_precision_and_gives_up_with_the_cause():
    def needing(digits):
        if mp.dps < digits:
            raise Unresolved("too blurred")
        return [(mp.one, 1)]

    assert settle(lambda: needing(1000), 10) == [1]
    with pytest.raises(PrecisionError, match="10 digits: too blurred"):
        settle(lambda: needing(10**4), 10)
    with pytest.raises(PrecisionError, match="does not settle"):
        settle(lambda: [(mp.one, 1), (mpf(mp.dps), 1)], 10)


@pytest.mark.parametrize(
    ("span", "coordinate"),
    [
        (REAL, lambda t: t / 7),
        ((-2, inf), lambda t: mp.log(t + 2)),
        ((-inf, 11), lambda t: -mp.log(11 - t)),
        ((-2, 11), lambda t: mp.log((t + 2) / (11 - t))),
    ],
)
@pytest.mark.parametrize("d", [-1.5, 0.25])
def test_a_chart_moves_in_a_length_a_logarithm_or_a_logit(span, coordinate, d):
    (moved,) = Chart([mpf(3)], [span], [mpf(2), mpf(7)]).curved([mpf(d)])
    assert_digits(coordinate(moved) - coordinate(mpf(3)), d, 27)


def test_a_chart_needs_room():
    with pytest.raises(Unresolved):
        Chart([mp.one], [(0, 1)], [mp.one])


@pytest.mark.parametrize("digits", [10, 45])
def test_one_stencil_gives_its_digits(digits):
    def f(a, b, c):
        return mp.exp(a + 2 * b - c / 2) / 3

    stencil, rates = Stencil(lambda step: step, 3, digits), mp.matrix([1, 2, -0.5])
    with mp.workdps(stencil.working):
        found = stencil.derivatives(f, f(0, 0, 0))
        assert_digits(found, [rates / 3, rates * rates.T / 3], digits - 2)


@pytest.mark.parametrize("constant", [0, "1e900"])
@pytest.mark.parametrize(("a", "b"), [("0.7", "1e-30"), ("-3", "1e30")])
def test_derivatives_at_any_scale_and_height(constant, a, b):
    def f(a, b):
        return mpf(constant) + mp.sin(a) * mp.log(b)

    slopes, bends = gradient(f, (a, b)), hessian(f, (a, b))
    with mp.workdps(50):
        a, b = mpf(a), mpf(b)
        assert_digits(slopes, [mp.cos(a) * mp.log(b), mp.sin(a) / b], 30)
        assert_digits(bends, [[-mp.sin(a) * mp.log(b), mp.cos(a) / b], [mp.cos(a) / b, -mp.sin(a) / b**2]], 30)


def test_derivatives_at_zero_and_of_exponential_growth():
    assert_digits(hessian(lambda a, b: mp.exp(a) + b * b, (0, 0)), [1, 0, 0, 2], 30)
    assert_digits(gradient(mp.exp, [10**9]), mp.exp(10**9), 29)


@pytest.mark.parametrize(("f", "cause"), [(xp.log, "at the point"), (xp.sqrt, "around the point")])
def test_no_derivative_where_the_function_is_not_finite(f, cause):
    with pytest.raises(PrecisionError, match=f"not finite {cause}"):
        gradient(f, [0])


@pytest.mark.parametrize(
    ("f", "start", "ranges", "top"),
    [
        (lambda a, b: -((3 * a - 1) ** 2) - 100 * (b - a * a) ** 2, (-1.2, 1), [REAL] * 2, [mpq(1, 3), mpq(1, 9)]),
        (lambda u, p: u**2 - u**4 / 2 + mp.log(p * (1 - p) ** 2), (0, 0.3), [REAL, (0, 1)], [1, mpq(1, 3)]),
        (lambda t: 3 * t - mp.exp(3 * t - 1), [1000], [REAL], [mpq(1, 3)]),
        (lambda t: -mp.log1p((3 * t - 1) ** 2), [1e9], [REAL], [mpq(1, 3)]),
        (lambda t: mp.log(2 - t) + 3 * t, [-1e9], [(-inf, 2)], [mpq(5, 3)]),
        (lambda t: mp.log(t) - 3 * t + mpf(10) ** 900, [5], [POSITIVE], [mpq(1, 3)]),
        (lambda t: 1 + (mp.log(t) - 3 * t) / 10**80, [5], [POSITIVE], [mpq(1, 3)]),
        (lambda t: (mp.log(t) - 3 * t) * 10**80, [5], [POSITIVE], [mpq(1, 3)]),
    ],
    ids=["valley", "saddle", "wall", "convex flank", "bounded above", "high", "flat", "sharp"],
)
def test_maxima(f, start, ranges, top):
    assert_digits([abs(value) for value in maximise(f, start, ranges)], top, 30)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_trough_is_left_on_the_side_that_rises(side):
    assert maximise(lambda t: -((t * t - 1) ** 2), [side * 0.01], [REAL]) == (side,)


@pytest.mark.parametrize("top", [600, 1100])
def test_a_long_rise_with_a_gentle_fall_behind_it_is_not_leapt(top):
    """In log t it climbs by about 1 a unit up to `top`, and then falls a thousand times as slowly."""
    with mp.workdps(10):
        (t,) = maximise(
            lambda t: -mp.log(mp.exp(top - mp.log(t)) + 1000 * mp.exp((mp.log(t) - top) / 1000)), [1], [POSITIVE]
        )
    assert_digits(mp.log(t), top, 9)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_rise_is_followed_for_500_decades_each_way(side):
    def peak(decades):
        (t,) = maximise(lambda t: -((mp.log10(t) - side * decades) ** 2), [1], [POSITIVE])
        return mp.log10(t)

    assert peak(400) == pytest.approx(side * 400)
    with pytest.raises(ArithmeticError):
        peak(600)


@pytest.mark.parametrize(
    ("f", "ranges"),
    [(lambda v: -1 / v, [POSITIVE]), (lambda t: mp.one, [REAL]), (lambda a, b: -((a - b) ** 2), [REAL] * 2)],
    ids=["supremum", "level", "ridge"],
)
def test_only_a_strict_maximum_is_one(f, ranges):
    with mp.workdps(10), pytest.raises(ArithmeticError, match="no strict maximum"):
        maximise(f, [1] * len(ranges), ranges)


@pytest.mark.parametrize("df", [1, 2, 5, 40])
@pytest.mark.parametrize("t", ["1e-30", "0.7", "1.9", "6", "13", "40", "1e30"])
def test_tails(t, df):
    found = [tails.log_t_tail(mpq(t) ** 2, df), tails.log_chi2_tail(mpf(t) ** 2, df)]
    with mp.workdps(150):
        square, a = mpf(t) ** 2, mpf(df) / 2
        student = mp.log(mp.betainc(a, 0.5, 0, df / (df + square), regularized=True))
        above, below = (mp.gammainc(a, *ends, regularized=True) for ends in ((square / 2, inf), (0, square / 2)))
        assert_digits(found, [student, mp.log(above) if above < 0.5 else mp.log1p(-below)], 28)


def test_a_t_tail_keeps_its_digits_where_its_complement_cancels():
    found = tails.log_t_tail(mpq(900), 10**4)
    with mp.workdps(60):
        assert_digits(found, mp.log(mp.betainc(5000, 0.5, 0, mpf(100) / 109, regularized=True)), 29)


@pytest.mark.parametrize("beyond", [mpq(1, 20), mpq(1, 3 * 10**25), mpq(1, 10**60)])
def test_a_quantile_inverts_the_tail(beyond):
    assert_digits(mp.erfc(mp.sqrt(tails.chi2_quantile(1 - beyond) / 2)), beyond, 27)


@pytest.mark.parametrize("name", "log log1p exp expm1 sqrt sin cos tan atan tanh erf erfc lgamma".split())  # noqa: SIM905
def test_xp_has_maths_functions(name):
    assert_digits(getattr(xp, name)(0.3), getattr(math, name)(0.3), 14)


@pytest.mark.parametrize("digits", [20, 400])
def test_xps_gamma_functions_follow_the_precision(digits):
    with mp.workdps(digits):
        assert_digits([xp.digamma(1), xp.trigamma(1)], [-xp.euler, xp.pi**2 / 6], digits - 1)
        assert_digits([xp.lgamma(0.5), xp.lgamma(-0.5)], [mp.log(mp.pi) / 2, mp.log(4 * mp.pi) / 2], digits - 1)
        for x in 1 / mpf(3), mpf(10) ** 10**7, mpf(10) ** -(10**4):
            assert_digits(xp.lgamma(x), mp.loggamma(x), digits - 1)
        assert all(map(mp.isnan, [xp.log(-1), xp.sqrt(-1), xp.lgamma(0), xp.digamma(-1)]))
    assert (xp.abs(-2), xp.where(True, 1, xp.log(-1)), xp.where(False, 1, 2)) == (2, 1, 2)
