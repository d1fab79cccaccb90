"""The normal family."""
# ruff: noqa: RUF012

from typing import Any

from mpmath import sqrt

from reference.model.base import Fixed, Regular
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.humps import Hump
from reference.numerics.precision import Point


class Normal(Regular):
    """The normal law, by its mean and standard deviation."""

    parameters = {"mu": REAL_LINE, "sigma": POSITIVE}
    one_peak = True
    centre, concentration = "mu", "sigma"

    def formula(self, xp: Any, x: Any, mu: Any, sigma: Any) -> Any:
        return -xp.log(sigma) - (xp.log(2 * xp.pi) + ((x - mu) / sigma) ** 2) / 2

    def humps(self, theta: Point) -> list[Hump]:
        mu, sigma = theta
        return [(mu, sigma)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [(x.mean, x.spread(fixed.get("mu")))]


class NormalVariance(Regular):
    """The normal law, by its mean and variance."""

    parameters = {"mu": REAL_LINE, "sigma2": POSITIVE}
    one_peak = True
    centre, concentration = "mu", "sigma2"

    def formula(self, xp: Any, x: Any, mu: Any, sigma2: Any) -> Any:
        return -(xp.log(2 * xp.pi * sigma2) + (x - mu) ** 2 / sigma2) / 2

    def humps(self, theta: Point) -> list[Hump]:
        mu, sigma2 = theta
        return [(mu, sqrt(sigma2))]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [(x.mean, x.spread(fixed.get("mu")) ** 2)]
