"""The models that general theorems run over, and the parameter points at which they are checked."""

from dataclasses import dataclass
from functools import cache
from typing import Any
from zlib import crc32

import numpy as np

import fast
import reference
from proofs_as_tests.harness import options
from proofs_as_tests.model_checks import inputs
from proofs_as_tests.model_checks.inputs import Point
from proofs_as_tests.model_checks.loading import load
from proofs_as_tests.model_checks.needs import SOUND, has

DERIVED = ("sample", "score", "hessian")  # what it takes to draw data from a model and to fit it with `fast`

# No scale is 1, which would hide a wrong power, and no gamma shape is 1 or 2, where log Γ vanishes.
# The last point of each is for --thorough, because quadrature is dear.
POINTS: dict[str, tuple[Point, ...]] = {
    "Normal": ((1.5, 0.75), (-20.0, 3.0)),
    "NormalVariance": ((-2.0, 2.5), (7.0, 0.125)),
    "Gamma": ((2.5, 3.0), (0.625, 0.25), (40.0, 7.0)),
    "GammaMean": ((3.5, 1.75), (0.5, 12.0)),
    "Weibull": ((1.5, 2.0), (0.75, 0.375), (8.0, 30.0)),
    "Logistic": ((1.0, 2.5), (-6.0, 0.25)),
    "Cauchy": ((-1.0, 1.5), (9.0, 0.125)),
    "Categorical": ((0.25, 0.4375), (0.5, 0.125), (0.1875, 0.625)),
    "NormalMixture": ((0.375, 0.0, 5.0, 0.75, 1.25), (0.625, -4.0, 3.0, 1.5, 0.5)),
}


@dataclass(frozen=True, eq=False)  # caches go by identity: a user's model need not be hashable
class Case:
    """One model in both packages. If it is a user's `own`, then `fast` is the user's object."""

    name: str
    reference: Any
    fast: Any
    points: tuple[Point, ...]
    own: bool = False

    @property
    def names(self) -> list[str]:
        return list(self.fast.parameters)

    def lacks(self, *pieces: str) -> list[str]:
        return [piece for piece in pieces if self.own and not has(self.reference, piece)]

    def sample(self, theta: Point) -> list[float]:
        """One draw from each of n slices of equal probability, so that every seed's data have a proper fit.

        They depend on the run's seed alone, so claims share the reference's work on them.
        """
        if self.own:
            return inputs.sample(self.reference, theta)
        n = 10 * len(theta) + 1
        rng = np.random.default_rng([options.seed(), crc32(repr((self.name, theta)).encode())])
        slices = np.sort(fast.sample(self.fast, theta, 400 * n, rng=rng)).reshape(n, -1)
        return [float(rng.choice(draws)) for draws in slices]

    def __repr__(self) -> str:
        return self.name


def by_model(case: Case) -> str:
    """The `group` of claims that share one model's quadrature and fits."""
    return case.name


@dataclass(frozen=True)
class Cases:
    """What a claim runs over. `needs` are the derived pieces that a user's model must bring."""

    members: tuple[Case, ...]
    needs: tuple[str, ...] = ()
    least_parameters: int = 1

    def lacked_by(self, case: Case) -> tuple[str, ...]:
        too_few = len(case.names) < self.least_parameters
        return (*case.lacks(*self.needs), *(["a second parameter"] if too_few else []))


@cache
def built_in(name: str) -> Case:
    arguments = (3,) if name == "Categorical" else ()
    points = POINTS[name] if options.thorough() else POINTS[name][:-1]
    return Case(name, getattr(reference, name)(*arguments), getattr(fast, name)(*arguments), points)


@cache
def own(path: str) -> Case:
    loaded = load(path)
    return Case(type(loaded.model).__name__, loaded, loaded.model, inputs.points(loaded), own=True)


def cases(*names: str, needs: tuple[str, ...] = (), least_parameters: int = 1) -> Cases:
    """The named built-in models, or all of them. Under `--model`, the user's model takes their place."""
    if options.model_file():
        return own_cases(needs=(*needs, SOUND), least_parameters=least_parameters)
    return Cases(tuple(map(built_in, names or POINTS)), needs, least_parameters)


def own_cases(*, needs: tuple[str, ...] = (), least_parameters: int = 1) -> Cases:
    """The user's model under `--model`, and nothing otherwise."""
    path = options.model_file()
    return Cases((own(path),) if path else (), needs, least_parameters)
