"""Likelihoods with locations, whose derivatives are written out: they are several times as quick as the jet.

For a density f(z)/σ, where z = (x - μ)/σ and ρ = -log f, one observation adds, in units of σ,

    to the score:    ρ′,  z ρ′ - 1
    to the Hessian:  -ρ″ for (μ, μ),  -ρ′ - z ρ″ for (μ, σ),  1 - 2 z ρ′ - z² ρ″ for (σ, σ).
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fast.inference.likelihood import Fixed, Peak
from fast.inference.searched import Searched
from fast.inference.shortcuts.moments import mean_and_sd
from fast.model.inputs import Floats
from fast.numerics.newton import LAST_STEP, Expansion
from fast.numerics.rows import Index, Mask, sum_tiles
from fast.numerics.sums import WIDEST, deviations, dot, total


class Samples(NamedTuple):
    n: int
    x: Floats  # less the origin
    row: Index  # each problem's row of x
    origin: Floats
    middle: Floats  # a rough location of x
    spread: Floats  # a rough scale; 0 only for a constant sample


def by_moments(x: Floats) -> tuple[Floats, Floats]:
    moments = mean_and_sd(x)
    return moments.centre, moments.sd


def centred(x: Floats, locate: Callable[[Floats], tuple[Floats, Floats]]) -> Samples:
    """`locate` gives the middle and spread. Only samples far from zero are moved: there that is exact."""
    moved = deviations(x)
    middle, spread = locate(moved)
    origin = np.where(np.abs(middle) > 16 * spread, middle, 0)
    if origin.any():
        moved = deviations(x, origin[:, None])
        middle, spread = (middle - origin, spread) if x.dtype.kind == "f" else locate(moved)
    return Samples(x.shape[1], moved, np.arange(len(x)), origin, middle, spread)


class Located(Searched[Samples]):
    """Its own coordinates are theta with the origin taken off the locations."""

    locations: tuple[int, ...] = (0,)

    @abstractmethod
    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        """The log-likelihood of a tile, then its score, then its Hessian, each computed only if asked for."""

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        if x.dtype.kind != "f":  # 64-bit integers: take off a location before they are rounded
            origin = theta[self.locations[0]]
            x = deviations(x, origin[:, None])
            theta = np.array([value - origin * (j in self.locations) for j, value in enumerate(theta)])
        return sum_tiles(lambda *a: list(islice(self.sums(*a), order, order + 1)), x, *theta)[0]

    def loglik(self, data: Samples, point: Floats) -> Floats:
        return sum_tiles(lambda *a: [next(self.sums(*a))], data.x, *point, rows=data.row)[0]

    def expand(self, data: Samples, point: Floats) -> Expansion:
        value, gradient, hessian = sum_tiles(lambda *a: list(self.sums(*a)), data.x, *point, rows=data.row)
        return Expansion(value, gradient, hessian, self.units(point), 1e-15 * (np.abs(value) + data.n))

    def is_constant(self, data: Samples) -> Mask:
        constant: Mask = data.spread == 0
        return constant

    def inward(self, data: Samples, values: Fixed) -> Fixed:
        return {j: deviations(value, data.origin * (j in self.locations)) for j, value in values.items()}

    def outward(self, data: Samples, point: Floats) -> Floats:
        theta = point.copy()
        theta[list(self.locations)] += data.origin
        return theta


class LocationScale(Located):
    least_curvature = 1e-6  # with less, the estimates would not keep 10 digits

    @abstractmethod
    def standard(self, z: Floats) -> Iterator[Floats]:
        """The row sums of log f(z); then, for each observation, ρ′ and ρ″."""

    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        (loc, scale), n = theta, x.shape[-1]
        z = x - loc
        z /= scale
        standard = self.standard(z)
        yield next(standard) - n * np.log(scale[..., 0])

        slope = next(standard)
        slopes, z_slopes = total(slope), dot(slope, z)
        yield [slopes, z_slopes - n]

        bend = next(standard)
        bends = total(bend)
        bend *= z
        mixed = -slopes - total(bend)
        yield [[-bends, mixed], [mixed, n - 2 * z_slopes - dot(bend, z)]]

    def units(self, theta: Floats) -> Floats:
        return theta[[1, 1]]

    def best_of(self, data: Samples, fixed: Fixed, starts: Sequence[Floats]) -> Peak:
        one_small_fit = len(data.row) == len(starts) == 1 and not fixed and data.n <= WIDEST
        peak = self._bare_newton(data.x[data.row[0]], starts[0].copy()) if one_small_fit else None
        return peak or super().best_of(data, fixed, starts)

    def _bare_newton(self, x: Floats, theta: Floats) -> Peak | None:
        """Newton's steps in plain floats, at a third of the cost, unless one of them needs a safeguard."""
        for _ in range(8):
            value, (g, h), ((a, b), (_, c)) = self.sums(x, theta[0], theta[1])
            c += h  # the step is in log σ
            determinant = a * c - b * b
            shift, growth = (b * h - c * g) / determinant, (b * g - a * h) / determinant
            length = abs(shift) + abs(growth)
            if not (a < 0 and determinant > 1e-3 * len(x) ** 2 and length < 2):
                break
            loc, scale = theta[:, 0].tolist()
            theta[:, 0] = loc + shift * scale, scale * math.exp(growth)
            if length < LAST_STEP:
                loglik = np.array([value + (g * shift + h * growth) / 2])
                return Peak(theta, np.zeros(1, np.int8), theta.copy(), loglik)
        return None
