"""Models with density f(z)/σ, where z = (x - μ)/σ."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fast.inputs import Floats
from fast.models.base import POSITIVE, REAL, Fixed, Peak, Range
from fast.models.newton import LAST_STEP
from fast.models.rows import WIDEST
from fast.models.searched import Samples, Searched
from fast.sums import dot, total


class LocationScale(Searched):
    parameters: Mapping[str, Range] = {"loc": REAL, "scale": POSITIVE}
    locations: tuple[int, ...] = (0,)

    @abstractmethod
    def standard(self, z: Floats) -> Iterator[Floats]:
        """The row sums of log f(z); then, for each observation, -(log f)′ and -(log f)″."""

    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        (loc, scale), n = theta, x.shape[-1]
        z = x - loc
        z /= scale
        standard = self.standard(z)
        yield next(standard) - n * np.log(scale[..., 0])
        slope = next(standard)
        first, second = total(slope), dot(slope, z)
        yield [first, second - n]
        bend = next(standard)
        level = total(bend)
        bend *= z
        mixed = -first - total(bend)
        yield [[-level, mixed], [mixed, n - 2 * second - dot(bend, z)]]

    def units(self, theta: Floats) -> Floats:
        return theta[[1, 1]]

    def best_of(self, data: Samples, fixed: Fixed, starts: Sequence[Floats]) -> Peak:
        """One small sample first tries Newton's bare steps in floats: the safeguards cost thrice as much."""
        if len(data.row) == len(starts) == 1 and not fixed and data.n <= WIDEST:
            x, theta = data.x[data.row[0]], starts[0].copy()
            for _ in range(8):
                value, (g, h), ((a, b), (_, c)) = self.sums(x, theta[0], theta[1])
                c += h  # the step is in log scale
                determinant = a * c - b * b
                shift, growth = (b * h - c * g) / determinant, (b * g - a * h) / determinant
                if not (a < 0 and determinant > 0 and abs(shift) + abs(growth) < 2):
                    break
                loc, scale = theta[:, 0].tolist()
                theta[:, 0] = loc + shift * scale, scale * math.exp(growth)
                if abs(shift) + abs(growth) < LAST_STEP:
                    height = np.array([value + (g * shift + h * growth) / 2])
                    return Peak(theta, np.zeros(1, np.int8), theta, height)
        return super().best_of(data, fixed, starts)
