"""A single trial."""
# ruff: noqa: RUF012

from typing import Any

from reference.model.base import BuiltIn


class Bernoulli(BuiltIn):
    """1 with probability p, and otherwise 0."""

    parameters = {"p": (0, 1)}
    support = (0, 1)
    discrete = one_peak = True

    def formula(self, xp: Any, x: Any, p: Any) -> Any:
        return xp.log(xp.where(x == 1, p, 1 - p))
