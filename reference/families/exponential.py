"""Exponential waiting times."""
# ruff: noqa: RUF012

from typing import Any

from reference.model.base import BuiltIn, Fixed
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE
from reference.numerics.precision import Point


class Exponential(BuiltIn):
    """The exponential law, whose mean is 1 / rate."""

    parameters = {"rate": POSITIVE}
    support = POSITIVE
    one_peak = True

    def formula(self, xp: Any, x: Any, rate: Any) -> Any:
        return xp.log(rate) - rate * x

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [[1 / x.median]]
