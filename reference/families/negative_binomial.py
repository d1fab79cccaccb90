"""The negative binomial family."""
# ruff: noqa: RUF012

from typing import Any

from reference.model.base import BuiltIn
from reference.numerics.calculus import POSITIVE


class NegativeBinomial(BuiltIn):
    """Counts with the variance mean + mean² / size. As the size grows, the law tends to the Poisson."""

    parameters = {"mean": POSITIVE, "size": POSITIVE}
    support = POSITIVE
    discrete = True

    def formula(self, xp: Any, x: Any, mean: Any, size: Any) -> Any:
        choices = xp.lgamma(x + size) - xp.lgamma(size) - xp.lgamma(x + 1)
        return choices + x * xp.log(mean / size) - (x + size) * xp.log1p(mean / size)
