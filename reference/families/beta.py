"""The beta family."""
# ruff: noqa: RUF012

from typing import Any

from reference.model.base import BuiltIn, Fixed
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE
from reference.numerics.precision import Point


class Beta(BuiltIn):
    """The beta law on (0, 1), whose mean is a / (a + b)."""

    parameters = {"a": POSITIVE, "b": POSITIVE}
    support = (0, 1)
    one_peak = True

    def formula(self, xp: Any, x: Any, a: Any, b: Any) -> Any:
        return (a - 1) * xp.log(x) + (b - 1) * xp.log(1 - x) + xp.lgamma(a + b) - xp.lgamma(a) - xp.lgamma(b)

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        total = x.mean * (1 - x.mean) / x.variance if x.variance else 1
        return [(total * x.mean, total * (1 - x.mean))]
