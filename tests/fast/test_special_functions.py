"""The gamma model's special functions, against mpmath, in every decade of their range."""

import numpy as np
import pytest

from fast.models import special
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


@pytest.mark.parametrize(
    ("inverse", "function"),
    [(special.inverse_digamma_gap, digamma_gap), (special.inverse_digamma, mp.digamma)],
    ids=["digamma_gap", "digamma"],
)
def test_an_inverse_returns_the_shape(inverse, function):
    with np.errstate(all="ignore"):
        agrees(inverse(np.array(exactly(function, SHAPES), float)), SHAPES, inverse.__name__, digits=13)


def test_the_divergence_on_both_sides_of_its_series():
    ratios = 1 + np.r_[np.geomspace(1e-9, 10, 60), -np.geomspace(1e-9, 0.99, 60), np.linspace(-0.3, 0.3, 14)]
    exact = exactly(lambda r: r - 1 - mp.log(r), ratios)
    agrees(special.ratio_divergence(ratios, np.float64(1)), exact, "divergence", digits=14)
