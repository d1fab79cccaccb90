"""The models' special functions, against mpmath, in every decade of their range."""

import mpmath
import numpy as np
import pytest

from fast.model import xp
from fast.numerics import special
from reference.model import xp as exact_xp
from tests.agreement.rule import agrees, mp

SHAPES = np.r_[np.geomspace(1e-9, 1e9, 100), np.linspace(1, 12, 23)]


def digamma_gap(a):
    return mp.log(a) - mp.digamma(a)


def exactly(function, values):
    return [function(mp.mpf(value)) for value in values]


@pytest.mark.parametrize(
    ("function", "definition", "scale"),
    [
        (special.digamma_gap, digamma_gap, 0),
        (special.trigamma_gap, lambda a: a * a * mp.psi(1, a) - a, 0),
        (special.stirling_error, lambda a: mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2, 1),
    ],
    ids=["digamma_gap", "trigamma_gap", "stirling_error"],
)
def test_a_difference_does_not_cancel(function, definition, scale):
    agrees(function(SHAPES), exactly(definition, SHAPES), function.__name__, scale=scale, digits=13)
    large = np.array([10, 10.5, 12, 30, 1e4])
    agrees(function(large), exactly(definition, large), "its series", digits=15)


@pytest.mark.parametrize(
    ("inverse", "function", "digits"),
    [(special.inverse_digamma_gap, digamma_gap, 15), (special.inverse_digamma, mp.digamma, 14)],
    ids=["digamma_gap", "digamma"],
)
def test_an_inverse_returns_the_shape(inverse, function, digits):
    shapes = np.r_[SHAPES, np.linspace(0.05, 1, 20), 1e-200, 1e-17, 1e-16, 1e-15, 1e17]
    with np.errstate(all="ignore"):
        agrees(inverse(np.array(exactly(function, shapes), float)), shapes, inverse.__name__, digits=digits)


@pytest.mark.parametrize(("x", "y"), [(3, 3 + 1e-12), (1, 7), (1e-200, 3e200), (1e-308, 2), (17 * 10**17 + 1, 1.7e18)])
@np.errstate(all="ignore")
def test_the_log_of_a_ratio_near_and_far(x, y):
    agrees(special.log_ratio(np.array(x), np.float64(y)), mp.log(mp.mpf(x) / y), "log ratio", digits=15)
    agrees(special.log_ratio(np.array(y), np.float64(x)), mp.log(mp.mpf(y) / float(x)), "the reverse", digits=15)


@pytest.mark.parametrize(
    "name",
    [
        "log",
        "log1p",
        "exp",
        "expm1",
        "sqrt",
        "abs",
        "sin",
        "cos",
        "tan",
        "atan",
        "tanh",
        "erf",
        "erfc",
        "lgamma",
        "digamma",
    ],
)
def test_both_packages_give_a_user_the_same_function(name):
    with mpmath.workdps(20):
        agrees(getattr(xp, name)(0.3), getattr(exact_xp, name)(0.3), name)


def test_the_rest_of_a_users_namespace():
    agrees(xp.trigamma([1, 20]), [mp.psi(1, 1), mp.psi(1, 20)], "trigamma")
    x = np.array([[[1, 2, 6], [0, 0, 3]]])
    assert (xp.count(x), xp.mean(x)[0].tolist(), xp.sum(x)[0].tolist()) == (3, [[3], [1]], [[9], [3]])


def test_the_divergence_on_both_sides_of_its_series():
    ratios = 1 + np.r_[np.geomspace(1e-9, 10, 60), -np.geomspace(1e-9, 0.99, 60), np.linspace(-0.3, 0.3, 14)]
    exact = exactly(lambda r: r - 1 - mp.log(r), ratios)
    agrees(special.ratio_divergence(ratios, np.float64(1)), exact, "divergence", digits=14)
