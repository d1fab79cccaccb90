"""A user's model may put its data and its parameters on any interval, wherever the ends lie."""

from math import inf

import numpy as np
import pytest

import fast
import reference
from tests.agreement.rule import agrees


class Moved:
    """An increasing or falling function u of x is exponential, at a rate that is a function of theta.

    Both functions map an interval onto (0, inf). The information is (rate′ / rate)², whatever the support.
    """

    def __init__(self, support, bounds):
        self.support, self.parameters = support, {"theta": bounds}

    def log_density(self, xp, x, theta):
        (u, slope, _), (rate, _, _) = onto(xp, x, *self.support), self.rate(xp, theta)
        return xp.log(rate) - rate * u + xp.log(xp.abs(slope))

    def score(self, xp, x, theta):
        rate, slope, _ = self.rate(xp, theta)
        return [slope * (1 / rate - onto(xp, x, *self.support)[0])]

    def hessian(self, xp, x, theta):
        rate, slope, bend = self.rate(xp, theta)
        return [[bend * (1 / rate - onto(xp, x, *self.support)[0]) - (slope / rate) ** 2]]

    def rate(self, xp, theta):
        return onto(xp, theta, *self.parameters["theta"])


def onto(xp, value, low, high):
    """The map of the interval onto (0, inf), and its two derivatives."""
    if (low, high) == (-inf, inf):
        return (xp.exp(value),) * 3
    if high == inf:
        return value - low, 1, 0
    if low == -inf:
        return high - value, -1, 0
    room = high - value
    return (value - low) / room, (high - low) / room**2, 2 * (high - low) / room**3


def back(u, low, high):
    if (low, high) == (-inf, inf):
        return np.log(u)
    return low + u if high == inf else high - u if low == -inf else (low + high * u) / (1 + u)


INTERVALS = [(2, 7), (-5, -3), (-3, inf), (3, inf), (-inf, 4), (-inf, -4), (-inf, inf)]
pytestmark = [
    pytest.mark.parametrize("package", [fast, reference], ids=["fast", "reference"]),
    pytest.mark.filterwarnings("error"),
]


def call(package, name, *arguments):
    return getattr(package, name)(*arguments, **({"digits": 12} if package is reference else {}))


@pytest.mark.parametrize("support", INTERVALS, ids=str)
def test_the_information_on_any_support(package, support):
    got = call(package, "information", Moved(support, (0, inf)), [1.5])
    agrees(got[0, 0], 1 / 1.5**2, "information", digits=10)


@pytest.mark.parametrize("bounds", INTERVALS, ids=str)
@pytest.mark.parametrize("rate", [1e-3, 1.5, 1e3])
def test_the_fit_in_any_range(package, bounds, rate):
    x = np.array([0.25, 0.5, 2.25]) / rate
    fit = call(package, "fit", Moved((0, inf), bounds), x)
    agrees(fit.theta[0], back(rate, *bounds), "theta", digits=10)
    agrees(fit.log_likelihood, 3 * (np.log(rate) - 1), "log_likelihood", digits=10)
