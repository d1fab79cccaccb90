"""Random inputs with chosen features, so that every seed reaches the same corners. All are short to write."""

from typing import Any

import numpy as np
from numpy.random import Generator

from wilks.grader.judging.answer_key import Array

SHIFTS = (1e4, 1e6, 1e8)  # of hard samples, in standard deviations
CENTRE = "Subtract the mean from the data before you square or multiply them."


def short(values: Any, digits: int = 4) -> Any:
    return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values)[()]


def near(rng: Generator, value: float) -> float:
    """Up to a tenth nearer to zero than `value`."""
    return float(short(value * rng.uniform(0.9, 1), 3))


def whole(rng: Generator, low: int, high: int) -> float:
    return float(rng.integers(low, high + 1))


def integers(rng: Generator, n: int, low: int = 1, high: int = 9) -> Array:
    """Distinct, and in no order."""
    return rng.choice(np.arange(low, high + 1.0), n, replace=False)


def standardised(values: Array) -> Array:
    return np.asarray((values - values.mean()) / values.std(ddof=1))


def sample(rng: Generator, n: int, mean: float, sd: float) -> Array:
    """Its own mean and standard deviation are near those given."""
    return np.round(near(rng, mean) + near(rng, sd) * standardised(rng.normal(size=n)), 3 if sd < 1 else 2)


def small_information(rng: Generator, p: int) -> Array:
    """Small integers, of both signs if p > 2, with no zero that could hide a mistake."""
    upper = np.triu(rng.choice([-2.0, -1.0, 1.0, 2.0], (p, p)), 1)
    off_diagonal = upper + upper.T
    return np.asarray(off_diagonal + np.diag(abs(off_diagonal).sum(axis=0) + integers(rng, p, 1, 6)))


def information(rng: Generator, p: int, size: float, condition: float) -> Array:
    """Its eigenvalues run from near `size` down by the factor `condition`."""
    rotation = np.linalg.qr(rng.normal(size=(p, p))).Q
    matrix = rotation * np.geomspace(near(rng, size), size / condition, p) @ rotation.T
    return np.asarray(short((matrix + matrix.T) / 2, 3 + round(np.log10(condition))))
