"""Two mixed normal laws. The likelihood is unbounded, so a fit is the best interior local maximum."""
# ruff: noqa: RUF012

from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
from gmpy2 import mpq
from mpmath import mp, mpf

from reference.families.mixture_starts import em_starts
from reference.model import inputs
from reference.model.base import Fixed, Regular, Search
from reference.model.data import Sample
from reference.model.forms import Latent
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.humps import Hump
from reference.numerics.precision import Point, real, reals
from reference.status import NoAnswer, Status


class NormalMixture(Latent, Regular):
    """`weight` is the first component's. A fit has mu1 <= mu2.

    With parameters fixed, the supremum may be on an edge of that space: the means are equal, or one normal is left.
    """

    parameters = {"weight": (0, 1), "mu1": REAL_LINE, "mu2": REAL_LINE, "sigma1": POSITIVE, "sigma2": POSITIVE}
    latent = (0, 1)

    def log_joint(self, xp: Any, x: Any, z: int, weight: Any, mu1: Any, mu2: Any, sigma1: Any, sigma2: Any) -> Any:
        share, mu, sigma = (weight, mu1, sigma1) if z == 0 else (1 - weight, mu2, sigma2)
        return xp.log(share / sigma) - (xp.log(2 * xp.pi) + ((x - mu) / sigma) ** 2) / 2

    def formula(self, xp: Any, x: Any, *theta: Any) -> Any:
        """The sum over the two classes, which is twice as quick when it is written out."""
        weight, mu1, mu2, sigma1, sigma2 = theta
        first = weight / sigma1 * xp.exp(((x - mu1) / sigma1) ** 2 / -2)
        second = (1 - weight) / sigma2 * xp.exp(((x - mu2) / sigma2) ** 2 / -2)
        return xp.log((first + second) / xp.sqrt(2 * xp.pi))

    def humps(self, theta: Point) -> list[Hump]:
        _, mu1, mu2, sigma1, sigma2 = theta
        return [(mu1, sigma1), (mu2, sigma2)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        centre, spread = real(x.mean), x.spread()
        shifts, scales = (0, centre, centre, 0, 0), (1, spread, spread, spread, spread)
        z = np.array([float(real(value - x.mean) / spread) for value in x.sorted])
        given = zip(self.parameters, shifts, scales, strict=True)
        held = np.array([float((real(fixed.get(name, mp.nan)) - a) / b) for name, a, b in given])
        ends = em_starts(z, held, ordered=not _is_symmetric(fixed))
        mixed = [[a + b * mpf(value) for value, a, b in zip(end, shifts, scales, strict=True)] for end in ends]
        single = [theta for weight in (mp.one, mp.zero) if (theta := _one_normal(x, fixed, weight))]
        least = max((self.log_likelihood(x, theta) for theta in single), default=mp.ninf)
        return [theta for theta in mixed if not fixed or self.log_likelihood(x, theta) > least + 1e-7] + single

    def search(self, x: Sample, fixed: Fixed, start: Point) -> Search:
        """A start on an edge of the space asks for the maximum on that edge."""
        weight, mu1, mu2, sigma1, sigma2 = start
        if weight in (0, 1) or (mu1, sigma1) == (mu2, sigma2):
            if not fixed or not _one_normal(x, fixed, weight):
                raise NoAnswer(Status.COLLAPSED)
            if len(fixed) < len(self.parameters):
                return Search([], [], lambda _: _one_normal(x, fixed, weight), status=Status.BOUNDARY)
        if not fixed or (_is_symmetric(fixed) and mu1 != mu2) or real(mu1) < real(mu2) or {"mu1", "mu2"} <= set(fixed):
            return super().search(x, fixed, start)
        leader, follower = (2, 1) if "mu2" in fixed else (1, 2)
        search = super().search(x, {**fixed, f"mu{follower}": mpq(0)}, start)

        def theta(values: Point) -> Point:
            point = list(search.theta(values))
            point[follower] = point[leader]
            return point

        return Search(search.start, search.ranges, theta, status=Status.BOUNDARY)

    def require_maximum(self, x: Sample, fixed: Fixed) -> None:
        if x.is_constant and not fixed:
            raise NoAnswer(Status.CONSTANT_SAMPLE)

    def require_hope(self, x: Sample, fixed: Fixed, theta: Point) -> None:
        """A component far narrower than any gap in the data holds one value at most, and only shrinks.

        One that has lost its weight, or has merged with the other, leaves no strict maximum either.
        """
        marks = sorted({*x.counts, *(fixed[name] for name in ("mu1", "mu2") if name in fixed)})
        gap = real(min((b - a for a, b in pairwise(marks)), default=mpq(0)))
        for name, sigma in zip(("sigma1", "sigma2"), theta[3:], strict=True):
            if name not in fixed and sigma < gap / (100 * x.n):
                raise NoAnswer(Status.COLLAPSED)
        weight, mu1, mu2, sigma1, sigma2 = theta
        merged = abs(mu1 - mu2) + abs(sigma1 - sigma2) < 1e-4 * sigma1
        if merged or ("weight" not in fixed and not 1e-9 < weight < 1 - 1e-9):
            raise NoAnswer(Status.COLLAPSED)

    def labelled(self, theta: Point, fixed: Fixed) -> Point:
        weight, mu1, mu2, sigma1, sigma2 = theta
        if mu1 > mu2 and _is_symmetric(fixed):
            return [mp.fsub(1, weight, exact=True), mu2, mu1, sigma2, sigma1]
        if mu1 > mu2:
            raise NoAnswer(Status.COLLAPSED)
        return theta

    def read_fixed(self, fixed: Any) -> dict[str, mpq]:
        values = super().read_fixed(fixed)
        if {"mu1", "mu2"} <= set(values) and values["mu1"] > values["mu2"]:
            first, second = inputs.shown(values["mu1"]), inputs.shown(values["mu2"])
            raise ValueError(f"mu1 must not exceed mu2: they are fixed at {first} and {second}")
        return values


def _is_symmetric(fixed: Fixed) -> bool:
    """Whether the components can change places without moving a fixed parameter."""
    twins = (("mu1", "mu2"), ("sigma1", "sigma2"))
    return bool(fixed.get("weight", 0.5) == 0.5) and all(fixed.get(a) == fixed.get(b) for a, b in twins)


def _one_normal(x: Sample, fixed: Fixed, weight: mpf) -> Point:
    """The best point at which the mixture is one normal, or nothing if `fixed` allows none.

    A free weight goes to 1 or 0, and leaves one component. Under a fixed weight the two must coincide.
    """
    kept = ("1", "2") if "weight" in fixed else ("1",) if weight > 0.5 else ("2",)
    means, sigmas = ({fixed[name + k] for k in kept if name + k in fixed} for name in ("mu", "sigma"))
    in_order = min(max(x.mean, fixed.get("mu1", x.mean)), fixed.get("mu2", inf))
    mu = min(means, default=in_order)
    if len(means) > 1 or len(sigmas) > 1 or (not sigmas and x.is_constant and mu == x.mean):
        return []
    sigma = min(sigmas, default=x.spread(mu))
    point = {"weight": mpf(kept == ("1",)), "mu1": mu, "mu2": mu, "sigma1": sigma, "sigma2": sigma}
    return reals({**point, **fixed}.values())
