"""The Cauchy family."""
# ruff: noqa: RUF012

import math
from collections import Counter
from dataclasses import replace
from typing import Any

from mpmath import log, mp, mpf, sqrt

from reference.model.base import Fixed, Regular, Search
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.humps import Hump
from reference.numerics.precision import Point, rational, real, reals
from reference.status import NoAnswer, Status


class Cauchy(Regular):
    """The Cauchy law, by its location and scale."""

    parameters = {"loc": REAL_LINE, "scale": POSITIVE}
    centre, concentration = "loc", "scale"

    def formula(self, xp: Any, x: Any, loc: Any, scale: Any) -> Any:
        return -xp.log(xp.pi * (scale + (x - loc) ** 2 / scale))

    def humps(self, theta: Point) -> list[Hump]:
        loc, scale = theta
        return [(loc, scale)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        lower, upper = Sample(x.sorted[: x.n // 2 or 1]), Sample(x.sorted[x.n // 2 :])
        if not fixed and lower.n == upper.n:
            gap, ratio = real(upper.mean - lower.mean), lower.spread() / upper.spread()
            if lower.spread() + upper.spread() < gap / 100:
                # Two tight halves are joined by a semicircular ridge, too thin to be followed far.
                return [(lower.mean + rational(gap * ratio / (1 + ratio)), gap * sqrt(ratio) / (1 + ratio))]
        loc = fixed.get("loc", x.median)
        deviation = sorted(abs(value - loc) for value in x.sorted)[x.n // 2]
        return self._peaks(x, fixed) or [(loc, deviation or x.spread())]

    def _peaks(self, x: Sample, fixed: Fixed) -> list[Point]:
        """With the scale fixed there are several peaks, each within one scale of an observation.

        They are sought on a grid of eighths of the scale. Only an observation that near bends ℓ down, by
        2 / scale² at most, so for each of those the grid can miss a peak's height by 1/256.
        """
        if set(fixed) != {"scale"}:
            return []
        # Whole numbers of a fine unit are quick, and keep their differences however far apart the data are.
        scale, step = 2**23, 2**20
        unit = fixed["scale"] / scale
        z = [int((value - x.median) / unit) for value in x.sorted]
        grid = {(value // step + k) * step for value in z for k in range(-8, 10)}
        depth = {loc: math.fsum([math.log(scale * scale + (value - loc) ** 2) for value in z]) for loc in grid}
        least = min(depth.values())

        def may_be_highest(loc: int) -> bool:
            is_peak = all(depth[loc] <= depth.get(beside, math.inf) for beside in (loc - step, loc + step))
            return is_peak and depth[loc] <= least + sum(abs(value - loc) < 2 * scale for value in z) / 256

        return [(x.median + loc * unit, fixed["scale"]) for loc in sorted(filter(may_be_highest, grid))]

    def search(self, x: Sample, fixed: Fixed, start: Point) -> Search:
        """At a fixed location, ℓ is all but level between two middle distances that are many decades apart.

        Half of the terms are about −log scale and half about +log scale. Those parts cancel, and are left out.
        """
        search = super().search(x, fixed, start)
        if set(fixed) != {"loc"} or x.n % 2:
            return search
        distances = sorted(abs(value - fixed["loc"]) for value in x.sorted)
        near, far = Counter(distances[: x.n // 2]), Counter(distances[x.n // 2 :])

        def the_rest(scale: mpf) -> mpf:
            ratios = [*(d / scale for d in reals(near)), *(scale / d for d in reals(far))]
            return -log(mp.fdot([mp.log1p(ratio**2) for ratio in ratios], [*near.values(), *far.values()]))

        return replace(search, start=[sqrt(real(max(near) * min(far)))], objective=the_rest)

    def require_maximum(self, x: Sample, fixed: Fixed) -> None:
        super().require_maximum(x, fixed)
        tied = x.counts[fixed["loc"]] if "loc" in fixed else max(x.counts.values())
        if "scale" not in fixed and 2 * tied >= x.n:
            raise NoAnswer(Status.COLLAPSED)
