"""Counts of successes."""
# ruff: noqa: RUF012

from typing import Any

from reference.model import inputs
from reference.model.base import BuiltIn


class Binomial(BuiltIn):
    """The number of successes in `m` trials, each with probability p."""

    parameters = {"p": (0, 1)}
    discrete = one_peak = True

    def __init__(self, m: int) -> None:
        self.m = inputs.whole_number(m, "m, the number of trials,", 1)
        self.support = (0, self.m)

    def __repr__(self) -> str:
        return f"Binomial({self.m})"

    def formula(self, xp: Any, x: Any, p: Any) -> Any:
        choices = xp.lgamma(self.m + 1) - xp.lgamma(x + 1) - xp.lgamma(self.m - x + 1)
        return choices + x * xp.log(p) + (self.m - x) * xp.log(1 - p)
