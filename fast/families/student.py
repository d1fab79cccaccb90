"""Student's t distribution, and the Cauchy, which is the t with one degree of freedom."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fast.model.protocol import POSITIVE, REAL, Family, Range
from fast.model.rules import log_rising_ratio


class StudentT(Family):
    """Student's t with `df` degrees of freedom, moved to `loc` and stretched by `scale`."""

    parameters: Mapping[str, Range] = {"loc": REAL, "scale": POSITIVE, "df": POSITIVE}

    def log_density(self, xp: Any, x: Any, loc: Any, scale: Any, df: Any) -> Any:
        constant = log_rising_ratio(df / 2, 1 / 2) - xp.log(2 * xp.pi) / 2
        return constant - xp.log(scale) - (df + 1) / 2 * xp.log1p(((x - loc) / scale) ** 2 / df)

    def information(self, xp: Any, loc: Any, scale: Any, df: Any) -> Any:
        mixed = -2 / (scale * (df + 1) * (df + 3))
        in_df = (xp.trigamma(df / 2) - xp.trigamma((df + 1) / 2)) / 4 - (df + 5) / (2 * df * (df + 1) * (df + 3))
        in_df = xp.where(df < 1e3, in_df, (7 / 2 - 13 / df + 79 / 2 / df**2 - 119 / df**3) / df**4)  # or it cancels
        return [
            [(df + 1) / (df + 3) / scale**2, 0, 0],
            [0, 2 * df / (df + 3) / scale**2, mixed],
            [0, mixed, in_df],
        ]

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], loc: Any, scale: Any, df: Any) -> Any:
        return loc + scale * rng.standard_t(df, size)


class Cauchy(Family):
    """The Cauchy with median `loc` and quartiles loc ± `scale`."""

    parameters: Mapping[str, Range] = {"loc": REAL, "scale": POSITIVE}

    def log_density(self, xp: Any, x: Any, loc: Any, scale: Any) -> Any:
        return -xp.log(xp.pi * scale) - xp.log1p(((x - loc) / scale) ** 2)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...], loc: Any, scale: Any) -> Any:
        return loc + scale * np.tan(rng.uniform(-np.pi / 2, np.pi / 2, size))
