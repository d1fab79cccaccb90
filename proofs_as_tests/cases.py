"""The models that general theorems run over, and the parameter points at which they are checked."""

from functools import cache, partial
from typing import Any
from zlib import crc32

import numpy as np

import fast
import reference
from proofs_as_tests.harness import options
from proofs_as_tests.harness.case import Case as Case
from proofs_as_tests.harness.case import Cases as Cases
from proofs_as_tests.harness.case import Point
from proofs_as_tests.model_checks import inputs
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


def by_model(case: Case) -> str:
    """The `group` of claims that share one model's quadrature and fits."""
    return case.name


@cache
def built_in(name: str) -> Case:
    arguments = (3,) if name == "Categorical" else ()
    points = POINTS[name] if options.thorough() else POINTS[name][:-1]
    model = getattr(fast, name)(*arguments)
    return Case(name, getattr(reference, name)(*arguments), model, points, sample=partial(_stratified, name, model))


def _stratified(name: str, model: Any, theta: Point) -> list[float]:
    """One draw from each of n slices of equal probability, so that every seed's data have a proper fit."""
    n = 10 * len(theta) + 1
    rng = np.random.default_rng([options.seed(), crc32(repr((name, theta)).encode())])
    slices = np.sort(fast.sample(model, theta, 400 * n, rng=rng)).reshape(n, -1)
    return [float(rng.choice(draws)) for draws in slices]


@cache
def user_case(path: str) -> Case:
    """The model in a user's file. One that cannot be used raises ValueError."""
    model = load(path)
    sample, meets = partial(inputs.sample, model), partial(has, model)
    return Case(type(model.model).__name__, model, model.model, inputs.points(model), True, sample, meets)


own = user_case


def cases(*names: str, needs: tuple[str, ...] = (), least_parameters: int = 1) -> Cases:
    """The named built-in models, or all of them. Under `--model`, the user's model takes their place."""
    if options.model_file():
        return own_cases(needs=(*needs, SOUND), least_parameters=least_parameters)
    return Cases(tuple(map(built_in, names or POINTS)), needs, least_parameters)


def own_cases(*, needs: tuple[str, ...] = (), least_parameters: int = 1) -> Cases:
    """The user's model under `--model`, and nothing otherwise."""
    path = options.model_file()
    return Cases((user_case(path),) if path else (), needs, least_parameters)
