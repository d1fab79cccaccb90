"""Student's t family."""
# ruff: noqa: RUF012

from typing import Any

from mpmath import mpf

from reference.model.base import BuiltIn, Fixed
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.precision import Point


class StudentT(BuiltIn):
    """Student's t law, moved and scaled. As df grows, it tends to the normal."""

    parameters = {"loc": REAL_LINE, "scale": POSITIVE, "df": POSITIVE}
    centre, concentration = "loc", "scale"

    def formula(self, xp: Any, x: Any, loc: Any, scale: Any, df: Any) -> Any:
        constant = xp.lgamma((df + 1) / 2) - xp.lgamma(df / 2) - xp.log(df * xp.pi) / 2 - xp.log(scale)
        return constant - (df + 1) / 2 * xp.log1p(((x - loc) / scale) ** 2 / df)

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [(x.median, x.spread(fixed.get("loc")), mpf(5))]
