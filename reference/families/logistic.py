"""The logistic family."""
# ruff: noqa: RUF012

from dataclasses import replace
from typing import Any

from mpmath import exp, log, mp, mpf

from reference.model.base import Fixed, Regular, Search
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.humps import Hump
from reference.numerics.precision import Point, real, reals


class Logistic(Regular):
    """The logistic law, by its location and scale."""

    parameters = {"loc": REAL_LINE, "scale": POSITIVE}
    one_peak = True
    centre, concentration = "loc", "scale"

    def formula(self, xp: Any, x: Any, loc: Any, scale: Any) -> Any:
        z = xp.abs(x - loc) / scale  # the law is symmetric, and on this side nothing cancels
        return -z - 2 * xp.log(1 + xp.exp(-z)) - xp.log(scale)

    def humps(self, theta: Point) -> list[Hump]:
        loc, scale = theta
        return [(loc, 2 * scale)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [(x.median, x.spread(fixed.get("loc")) / 2)]

    def search(self, x: Sample, fixed: Fixed, start: Point) -> Search:
        """Between two middle observations many scales apart, Σ|z| is constant and swamps what is not."""
        search, (below, above) = super().search(x, fixed, start), x.middle
        if set(fixed) != {"scale"} or above - below < 100 * fixed["scale"]:
            return search

        def the_rest(loc: mpf) -> mpf:
            distances = (abs(value - loc) / real(fixed["scale"]) for value in reals(x.sorted))
            return -log(mp.fsum(mp.log1p(exp(-z)) for z in distances))

        return replace(search, start=[x.median], objective=the_rest)
