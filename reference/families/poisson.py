"""The Poisson family."""
# ruff: noqa: RUF012

from typing import Any

from reference.model.base import BuiltIn
from reference.numerics.calculus import POSITIVE


class Poisson(BuiltIn):
    """The Poisson law, by its mean."""

    parameters = {"rate": POSITIVE}
    support = POSITIVE
    discrete = one_peak = True

    def formula(self, xp: Any, x: Any, rate: Any) -> Any:
        return x * xp.log(rate) - rate - xp.lgamma(x + 1)
