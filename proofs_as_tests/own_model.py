"""A user's model file: reading it, choosing parameter points, and telling which claims it is fit for."""

import inspect
import runpy
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import cache, partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from mpmath import mp

import fast
from proofs_as_tests import own_checks
from proofs_as_tests.harness import options
from proofs_as_tests.harness.compare import DIGITS
from proofs_as_tests.harness.evidence import Lacking, gathering
from proofs_as_tests.own_checks import Point
from reference.calculus import Chart
from reference.models.own import Own
from reference.precision import reals

# What a claim may need besides a method. One slip is then one failure, and its consequences are not run.
DENSITY = "a valid density"
SOUND = "a model that passes its own checks"

# The arguments of each method that come before the parameters.
_LEADING = {
    "log_density": ["xp", "x"],
    "score": ["xp", "x"],
    "hessian": ["xp", "x"],
    "information": ["xp"],
    "mle": ["xp", "x"],
    "sample": ["rng", "size"],
}


def load(path: str) -> Any:
    """The file's model, as an instance. A file that cannot be used raises ValueError with the cause."""
    try:
        model = _the_model(_run(Path(path)))
        _check_declarations(model)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return model


@cache
def points(model: Any) -> tuple[Point, ...]:
    """The model's `start`, and points around it with no equal or unit values, which would hide slips."""
    own = Own(model)
    chart = Chart(reals(own.start), own.parameters.values(), [mp.one])

    def moved(j: int, distance: float) -> float:
        value = chart.moved(j, mp.mpf(distance) * (1 + j / 3) * (-1) ** j)
        return round(float(value), 2 - int(mp.floor(mp.log10(chart.units[j]))))

    distances = (0.3, -0.7, 1.1) if options.thorough() else (0.3, -0.7)
    around = [tuple(moved(j, distance) for j in range(len(own.start))) for distance in distances]
    return (*([] if getattr(model, "start", None) is None else [tuple(map(float, own.start))]), *around)


@cache
def sample(model: Any, theta: Point) -> list[float]:
    """Data for the exact claims, which need a proper fit. A small sample from a t law often has none."""
    rng = np.random.default_rng(options.seed())
    for growth in (1, 4, 16):
        x = np.sort(fast.sample(model, theta, (20, 10 * growth * len(theta) + 1), rng=rng))
        with warnings.catch_warnings(action="ignore", category=fast.NoAnswerWarning):
            x = x[fast.fit(model, x).status == 0]
            for name in reversed(model.parameters):  # a shape, the likeliest to stay open, is usually last
                ends = fast.profile_interval(model, x, name)
                x = x[(ends.low_status == 0) & (ends.high_status == 0)]
        if len(x):
            return [float(value) for value in x[0]]
    raise Lacking("a start at which a few hundred observations pin down every parameter")


@cache
def has(model: Any, need: str) -> bool:
    if need == DENSITY:
        return _passes(partial(own_checks.density, points=points(model)), model)
    if need == SOUND:
        derived = (check for piece, check in own_checks.PIECES.items() if has(model, piece))
        return has(model, DENSITY) and all(_passes(check, model) for check in derived)
    return hasattr(model, need)


def _passes(check: Callable[..., None], model: Any) -> bool:
    """What is wrong is left to the claim that makes the same check to report."""
    with mp.workdps(2 * DIGITS), gathering():
        try:
            for theta in points(model):
                check(lambda definition: definition, model, theta)
        except Exception:
            return False
    return True


def _run(file: Path) -> list[Any]:
    """What the file defines that has a log-density."""
    sys.path.append(str(file.resolve().parent))  # last, so that its neighbours shadow nothing
    try:
        names = runpy.run_path(str(file), run_name="wilks_model")
    except (Exception, SystemExit) as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(file)]
        where = f" at line {lines[-1]}" if lines else ""
        raise ValueError(f"could not be loaded{where}: {type(error).__name__}: {error}") from None
    models = {id(value): value for value in names.values() if hasattr(value, "log_density")}
    return [model for model in models.values() if not inspect.ismodule(model)]


def _the_model(found: list[Any]) -> Any:
    instances = [model for model in found if not isinstance(model, type)]
    bases = {base for model in found if isinstance(model, type) for base in model.__mro__[1:]}
    candidates = instances or [model for model in found if model not in bases]
    if not candidates:
        raise ValueError("there is no class with a `log_density` method in it")
    if len(candidates) > 1:
        raise ValueError("it holds several models: choose one with a single line such as `model = Beta()`")
    if instances:
        return instances[0]
    try:
        return candidates[0]()
    except Exception as error:
        name = candidates[0].__name__
        raise ValueError(f"{name}() failed ({error}): add a line such as `model = {name}(...)`") from None


def _check_declarations(model: Any) -> None:
    support = getattr(model, "support", ())
    ends = support if isinstance(support, tuple | list) else [support]
    if any(callable(end) or (not isinstance(end, Real) and end in [*getattr(model, "parameters", ())]) for end in ends):
        raise ValueError("the support moves with the parameter, and the theorems need two fixed numbers (low, high)")
    names = list(Own(model).parameters)
    for method, leading in _LEADING.items():
        if hasattr(model, method):
            _check_signature(model, method, leading + ([] if method == "mle" else names))


def _check_signature(model: Any, method: str, expected: list[str]) -> None:
    """Arguments go by position, so the right names in another order are a slip too."""
    try:
        given = list(inspect.signature(getattr(model, method)).bind(*expected).arguments)
    except TypeError:
        given = None
    if given is None or (given != expected and sorted(given) == sorted(expected)):
        raise ValueError(f"`{method}` must be a method with the arguments (self, {', '.join(expected)})")
