"""Models with density f(z)/σ, where z = (x - μ)/σ.

With ρ = -log f, one observation adds, in units of σ,

    to the score:    ρ′,  z ρ′ - 1
    to the Hessian:  -ρ″ for (μ, μ),  -ρ′ - z ρ″ for (μ, σ),  1 - 2 z ρ′ - z² ρ″ for (σ, σ).
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fast.inference.searched import Samples, Searched
from fast.model.base import POSITIVE, REAL, Fixed, Peak, Range
from fast.model.inputs import Floats
from fast.numerics.newton import LAST_STEP
from fast.numerics.rows import WIDEST
from fast.numerics.sums import dot, total


class LocationScale(Searched):
    parameters: Mapping[str, Range] = {"loc": REAL, "scale": POSITIVE}
    locations: tuple[int, ...] = (0,)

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
            if not (a < 0 and determinant > 0 and length < 2):
                break
            loc, scale = theta[:, 0].tolist()
            theta[:, 0] = loc + shift * scale, scale * math.exp(growth)
            if length < LAST_STEP:
                height = np.array([value + (g * shift + h * growth) / 2])
                return Peak(theta, np.zeros(1, np.int8), theta, height)
        return None
