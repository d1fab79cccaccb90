"""What a claim can run over: a model in both packages, with the parameter points at which it is checked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Point = tuple[float, ...]
Sampler = Callable[[Point, tuple[int, int], np.random.Generator], Any]  # gives a batch of that size


@dataclass(frozen=True, eq=False)  # caches go by identity: a user's model need not be hashable
class Case:
    name: str
    reference: Any
    fast: Any
    points: tuple[Point, ...]
    from_user: bool = False
    sample: Callable[[Point], Any] = lambda theta: []  # data with a proper fit, the same for every claim
    observations: Callable[[Point], Any] = lambda theta: []  # a few, from across the law
    draw: Sampler = lambda theta, size, rng: []
    meets: Callable[[str], bool] = lambda need: True

    @property
    def names(self) -> list[str]:
        return list(self.fast.parameters)

    @property
    def is_whole_sample(self) -> bool:
        return hasattr(self.fast, "columns")

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Cases:
    """The models of one claim. `needs` are what a user's model must bring to it."""

    members: tuple[Case, ...]
    needs: tuple[str, ...] = ()
    least_parameters: int = 1

    def lacked_by(self, case: Case) -> tuple[str, ...]:
        """The first need that is not met: the later ones may take long to find out, and may rest on it."""
        if len(case.names) < self.least_parameters:
            return ("a second parameter",)
        return next(((need,) for need in self.needs if not case.meets(need)), ())
