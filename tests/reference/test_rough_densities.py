"""Densities with kinks, several humps or awkward ends: their integrals, and points from all over them."""

from math import inf, pi

import numpy as np
import pytest
from mpmath import mp
from scipy import stats

import reference
from reference.inference.expectations import mass_below, score_moments
from reference.inference.points import kinks, quantiles, spread_points
from reference.model.user_model import as_model
from tests.reference.checks import assert_digits, user_model

REAL, POSITIVE = (-inf, inf), (0, inf)


def normal(xp, x, mu, sigma):
    return xp.exp(-(((x - mu) / sigma) ** 2) / 2) / (sigma * xp.sqrt(2 * xp.pi))


def poisson(xp, x, rate):
    return xp.exp(x * xp.log(rate) - rate - xp.lgamma(x + 1))


def huber_mass(xp):
    return xp.sqrt(2 * xp.pi) * xp.erf(1 / xp.sqrt(2)) + 2 * xp.exp(-0.5)


def huber(xp, x, mu):
    return -xp.where(abs(x - mu) < 1, (x - mu) ** 2 / 2, abs(x - mu) - 0.5) - xp.log(huber_mass(xp))


def three_humps(xp, x, mu):
    return xp.log((normal(xp, x, mu, 2**-7) + normal(xp, x, 0, 1) + normal(xp, x, 70, 2)) / 3)


def inflated(xp, x, w):
    return xp.log(w * (x == 0) + (1 - w) * poisson(xp, x, 300))


def triangle(xp, x, c):
    return xp.log(2 * (x / c if x < c else (1 - x) / (1 - c)))


def von_mises(xp, x, mu):
    return 2 * xp.cos(x - mu) - xp.log(2 * xp.pi * xp.bessel_i(0, 2))


LAPLACE = user_model({"mu": REAL}, REAL, lambda xp, x, mu: -xp.abs(x - mu) / 2 - xp.log(4))
HUBER = as_model(user_model({"mu": REAL}, REAL, huber))  # read once, so that its kinks are found once
HUMPS = user_model({"mu": REAL}, REAL, three_humps)
INFLATED = user_model({"w": (0, 1)}, POSITIVE, inflated, True)


@pytest.mark.parametrize(
    ("model", "theta", "closed_form"),
    [
        (LAPLACE, 0.3, lambda: 0.25),
        (HUBER, 5, lambda: 1 - 2 * mp.exp(-0.5) / huber_mass(mp)),
        (user_model({"c": (0, 1)}, (0, 1), triangle), 0.25, lambda: mp.mpf(16) / 3),
        (HUMPS, -40, lambda: mp.mpf(2**14) / 3),
        (INFLATED, 0.25, lambda: mp.mpf(16) / 3),
        (user_model({"mu": (-pi, pi)}, (-pi, pi), von_mises), 0.4, lambda: 2 * mp.besseli(1, 2) / mp.besseli(0, 2)),
    ],
    ids=["Laplace", "Huber", "triangle", "three humps", "an atom far from the rest", "pi in the support"],
)
def test_the_information(model, theta, closed_form):
    with mp.workdps(30):
        assert_digits(reference.information(model, [theta], digits=18), closed_form(), 18)


def test_a_float_constant_is_divided_out():
    model = user_model({"mu": REAL}, REAL, lambda xp, x, mu: -((x - mu) ** 2) / 2 - np.log(2 * pi) / 2)
    assert_digits(reference.information(model, [1], digits=25), 1, 25)


def test_the_two_forms_of_the_information_agree_in_a_sum_too_long_to_add():
    found = score_moments(reference.Poisson(), [1e6], digits=10)
    assert_digits([found.score_products, -found.mean_hessian], ["1e-6"] * 2, 10)


def test_the_expectation_of_a_kink_and_of_a_jump():
    found = reference.expect(reference.Normal(), (0, 1), lambda x: [abs(x), x > 1.5], digits=12)
    assert_digits(found, [mp.sqrt(2 / mp.pi), mp.ncdf(-1.5)], 12)


def test_points_lie_on_both_sides_of_each_kink():
    assert kinks(HUBER, [5]) == [4, 6]
    assert kinks(HUMPS, [2]) == []
    points = np.array(spread_points(HUBER, [5]))
    for kink in 4, 6:
        assert 0 < min(points[points >= kink]) - kink < 0.05
        assert 0 < kink - max(points[points <= kink]) < 0.05


def test_points_lie_in_every_hump_and_both_tails():
    points = np.array(spread_points(HUMPS, [2]))
    assert all(min(abs(points - mu)) < sigma for mu, sigma in [(0, 1), (2, 2**-7), (70, 2)])
    assert min(points) < -6 < 82 < max(points)
    assert {0, 300} < set(spread_points(INFLATED, [0.25]))
    assert spread_points(reference.Binomial(40), [0.01]) == list(range(41))


@pytest.mark.parametrize(
    ("model", "theta", "law"),
    [
        (LAPLACE, [1], stats.laplace(1, 2)),
        (reference.Beta(), [0.5, 3], stats.beta(0.5, 3)),
        (user_model({"a": POSITIVE}, (-inf, 2), lambda xp, x, a: a * x), [1], stats.weibull_max(1, 2)),
        (reference.Poisson(), [7], stats.poisson(7)),
        (reference.NegativeBinomial(), [1e5, 2], stats.nbinom(2, 2 / (2 + 1e5))),
    ],
    ids=["a kink", "bounded", "no constant", "counts", "a wide law of counts"],
)
def test_quantiles(model, theta, law):
    levels = [0.01, 0.3, 0.9]
    assert quantiles(model, theta, levels) == pytest.approx(law.ppf(levels), rel=1e-2)


def test_the_mass_below_a_point_beside_a_kink():
    assert_digits(mass_below(LAPLACE, [0.3], 0.3 + 2**-50, digits=10), 0.5, 10)
