"""The gamma family."""
# ruff: noqa: RUF012

from typing import Any

from mpmath import log, mp, mpf, sqrt

from reference.model.base import Fixed, Regular
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE
from reference.numerics.humps import Hump
from reference.numerics.precision import Point, real
from reference.status import NoAnswer, Status


class _GammaLaw(Regular):
    support = POSITIVE
    one_peak = True

    def lengths(self, theta: Point) -> list[mpf]:
        """A large shape makes the likelihood sharp and a small one makes it flat. Both cost digits."""
        return [mp.one, 1 / sqrt(theta[0])]


class Gamma(_GammaLaw):
    """The gamma law, by its shape and scale."""

    parameters = {"shape": POSITIVE, "scale": POSITIVE}

    def formula(self, xp: Any, x: Any, shape: Any, scale: Any) -> Any:
        return (shape - 1) * xp.log(x) - x / scale - shape * xp.log(scale) - xp.lgamma(shape)

    def humps(self, theta: Point) -> list[Hump]:
        shape, scale = theta
        return [(log((shape + 1) * scale), 1 / sqrt(shape + 1))]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        mean = real(x.mean)
        if "scale" in fixed:
            return [(max(mean / real(fixed["scale"]), mp.one), fixed["scale"])]
        shape = real(fixed.get("shape", (mean / x.spread()) ** 2))
        return [(shape, mean / shape)]

    def require_maximum(self, x: Sample, fixed: Fixed) -> None:
        if x.is_constant and not fixed:
            raise NoAnswer(Status.CONSTANT_SAMPLE)


class GammaMean(_GammaLaw):
    """The gamma law, by its shape and mean, which are orthogonal."""

    parameters = {"shape": POSITIVE, "mean": POSITIVE}
    centre, concentration = "mean", "shape"

    def formula(self, xp: Any, x: Any, shape: Any, mean: Any) -> Any:
        rate = shape / mean
        return (shape - 1) * xp.log(x) - rate * x + shape * xp.log(rate) - xp.lgamma(shape)

    def humps(self, theta: Point) -> list[Hump]:
        shape, mean = theta
        return [(log((shape + 1) * mean / shape), 1 / sqrt(shape + 1))]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        mean = fixed.get("mean", x.mean)
        return [(real(mean * x.mean) / x.spread(mean) ** 2, mean)]
