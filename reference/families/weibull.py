"""The Weibull family."""
# ruff: noqa: RUF012

from typing import Any

from mpmath import log, mp

from reference.model.base import Fixed, Regular
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE
from reference.numerics.humps import Hump
from reference.numerics.precision import Point, real


class Weibull(Regular):
    """The Weibull law, by its shape and scale."""

    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    one_peak = True
    centre, concentration = "scale", "shape"

    def formula(self, xp: Any, x: Any, shape: Any, scale: Any) -> Any:
        power = shape * (xp.log(x) - xp.log(scale))
        return xp.log(shape) - xp.log(x) + power - xp.exp(power)

    def humps(self, theta: Point) -> list[Hump]:
        shape, scale = theta
        return [(log(scale), 1 / shape)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        # From the largest observation, no term of the likelihood starts out exponentially large.
        scale = fixed.get("scale", x.sorted[-1])
        distances = [abs(log(value / real(scale))) for value in x.distinct()]
        return [(2 / (max(distances) or mp.one), scale)]
