"""Reading a user's model file, and refusing one that cannot be used."""

import inspect
import runpy
import sys
import traceback
from numbers import Real
from pathlib import Path
from typing import Any

from reference.model.user_model import Own

# The arguments of each method that come before the parameters.
_LEADING = {
    "log_density": ["xp", "x"],
    "score": ["xp", "x"],
    "hessian": ["xp", "x"],
    "information": ["xp"],
    "mle": ["xp", "x"],
    "sample": ["rng", "size"],
}


def load(path: str) -> Own:
    """The file's model; the user's instance is its `.model`. A file that cannot be used raises ValueError."""
    try:
        model = _the_model(_run(Path(path)))
        _check_support(model)
        own = Own(model)
        for method, leading in _LEADING.items():
            if hasattr(model, method):
                _check_signature(model, method, leading + ([] if method == "mle" else list(own.parameters)))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return own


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


def _check_support(model: Any) -> None:
    support = getattr(model, "support", ())
    ends = support if isinstance(support, tuple | list) else [support]
    if any(callable(end) or (not isinstance(end, Real) and end in [*getattr(model, "parameters", ())]) for end in ends):
        raise ValueError("the support moves with the parameter, and the theorems need two fixed numbers (low, high)")


def _check_signature(model: Any, method: str, expected: list[str]) -> None:
    """Arguments go by position, so the right names in another order are a slip too."""
    try:
        given = list(inspect.signature(getattr(model, method)).bind(*expected).arguments)
    except TypeError:
        given = None
    if given is None or (given != expected and sorted(given) == sorted(expected)):
        raise ValueError(f"`{method}` must be a method with the arguments (self, {', '.join(expected)})")
