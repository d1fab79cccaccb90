"""The log-normal family."""
# ruff: noqa: RUF012

from typing import Any

from mpmath import log

from reference.model.base import BuiltIn, Fixed
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.precision import Point, rational, reals


class LogNormal(BuiltIn):
    """The law of exp(Y), for a normal Y of mean mu and standard deviation sigma."""

    parameters = {"mu": REAL_LINE, "sigma": POSITIVE}
    support = POSITIVE
    one_peak = True

    def formula(self, xp: Any, x: Any, mu: Any, sigma: Any) -> Any:
        return -xp.log(sigma) - xp.log(x) - (xp.log(2 * xp.pi) + ((xp.log(x) - mu) / sigma) ** 2) / 2

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        logs = Sample([rational(log(value)) for value in reals(x.sorted)])
        return [(logs.mean, logs.spread(fixed.get("mu")))]
