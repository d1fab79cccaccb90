"""Two mixed normal laws. The likelihood is unbounded, so a fit is the best interior local maximum."""
# ruff: noqa: RUF012

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from mpmath import mp, mpf

from reference.model.base import Fixed, Floats, Regular
from reference.model.data import Sample
from reference.model.forms import Latent
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.humps import Hump
from reference.numerics.precision import Point, real
from reference.status import NoAnswer, Status


class NormalMixture(Latent, Regular):
    """`weight` is the first component's. A fit has mu1 <= mu2, unless that would move a fixed parameter."""

    parameters = {"weight": (0, 1), "mu1": REAL_LINE, "mu2": REAL_LINE, "sigma1": POSITIVE, "sigma2": POSITIVE}
    latent = (0, 1)

    def log_joint(self, xp: Any, x: Any, z: int, weight: Any, mu1: Any, mu2: Any, sigma1: Any, sigma2: Any) -> Any:
        share, mu, sigma = (weight, mu1, sigma1) if z == 0 else (1 - weight, mu2, sigma2)
        return xp.log(share / sigma) - (xp.log(2 * xp.pi) + ((x - mu) / sigma) ** 2) / 2

    def humps(self, theta: Point) -> list[Hump]:
        _, mu1, mu2, sigma1, sigma2 = theta
        return [(mu1, sigma1), (mu2, sigma2)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        """Where EM leads, in floats, from splits of the data into two sides, or a middle and its flanks.

        With parameters fixed, it follows the free fit's peak, and takes another only with mu1 <= mu2.
        """
        centre, spread = real(x.mean), x.spread()
        shifts, scales = (0, centre, centre, 0, 0), (1, spread, spread, spread, spread)
        z = np.array([float(real(value - x.mean) / spread) for value in x.sorted])
        rank = (np.arange(x.n) + 0.5) / x.n
        sides = [rank < cut for cut in (0.5, 0.25, 0.75, 0.1, 0.9)] + [abs(rank - 0.5) < 0.25]
        splits = [np.where(side, 0.99, 0.01) for side in sides]
        ends = _best_first(_em(z, split, np.full(5, np.nan)) for split in splits)
        if fixed:
            given = zip(self.parameters, shifts, scales, strict=True)
            held = np.array([float((real(fixed.get(name, mp.nan)) - a) / b) for name, a, b in given])
            followed = [_em(z, end.share if end.is_ordered else 1 - end.share, held) for end in ends[:1]]
            followed = _best_first(followed)
            others = (_em(z, share, held) for split in splits for share in (split, 1 - split))
            allowed = (end for end in others if end.is_ordered or not followed or _is_symmetric(fixed))
            ends = _best_first([*followed, *allowed])
        return [[a + b * mpf(value) for value, a, b in zip(end.theta, shifts, scales, strict=True)] for end in ends]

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
        merged = abs(mu1 - mu2) + abs(sigma1 - sigma2) < 1e-6 * sigma1
        if "weight" not in fixed and (merged or not 1e-9 < weight < 1 - 1e-9):
            raise NoAnswer(Status.COLLAPSED)

    def labelled(self, theta: Point, fixed: Fixed) -> Point:
        weight, mu1, mu2, sigma1, sigma2 = theta
        if mu1 > mu2 and _is_symmetric(fixed):
            return [mp.fsub(1, weight, exact=True), mu2, mu1, sigma2, sigma1]
        return theta


def _is_symmetric(fixed: Fixed) -> bool:
    """Whether the components can change places without moving a fixed parameter."""
    twins = (("mu1", "mu2"), ("sigma1", "sigma2"))
    return bool(fixed.get("weight", 0.5) == 0.5) and all(fixed.get(a) == fixed.get(b) for a, b in twins)


class _End(NamedTuple):
    """Where EM stopped. `share` is the first component's of each point; `height` is NaN after a collapse."""

    height: float
    theta: Floats
    share: Floats

    @property
    def is_ordered(self) -> bool:
        return bool(self.theta[1] <= self.theta[2])


def _best_first(ends: Iterable[_End]) -> list[_End]:
    distinct: list[_End] = []
    for end in ends:
        if np.isfinite(end.height) and all(abs(end.height - other.height) > 1e-4 for other in distinct):
            distinct.append(end)
    return sorted(distinct, key=lambda end: -end.height)


def _em(z: Floats, share: Floats, held: Floats) -> _End:
    """`held` has the values of the fixed parameters, and NaN for the free ones."""
    shares, height = np.array([share, 1 - share]), -np.inf
    with np.errstate(all="ignore"):
        for _ in range(500):
            sizes = shares.sum(axis=1)
            weight = sizes[0] / len(z) if np.isnan(held[0]) else held[0]
            mu = np.where(np.isnan(held[1:3]), shares @ z / sizes, held[1:3])
            squares = (z - mu[:, None]) ** 2
            sigma = np.where(np.isnan(held[3:]), np.sqrt((shares * squares).sum(axis=1) / sizes), held[3:])
            logs = np.log(np.array([weight, 1 - weight]) / sigma)[:, None] - squares / (2 * sigma[:, None] ** 2)
            total = np.logaddexp(*logs)
            shares, gain, height = np.exp(logs - total), total.sum() - height, total.sum()
            if not gain > 1e-9:
                break
    return _End(height, np.array([weight, *mu, *sigma]), shares[0])
