"""Reading a user's model file, and refusing one that cannot be used."""

import inspect
from numbers import Real
from pathlib import Path
from typing import Any

from proofs_as_tests.model_checks.formulas import raised_in
from proofs_as_tests.model_checks.pieces import DEFINITIONS, PIECES, definition, due_arguments, held_by_profile, states
from proofs_as_tests.user_file import run_file
from reference.model.base import Model
from reference.model.inputs import columns
from reference.model.user_model import read_model

_COMPANIONS = {
    "asymptotic_variance": "estimand",
    "estimand": "asymptotic_variance",
    "posterior": "log_joint",
    "em_step": "log_joint",
    "log_joint": "latent",
}


def load(path: str) -> Model:
    """The file's model; the user's instance is its `.source`. A file that cannot be used raises ValueError."""
    names = run_file(Path(path))
    try:
        source = _the_model(names)
        _check_support(source)
        model = read_model(source)
        _check_methods(model)
        _check_data(model)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return model


def _is_model(value: Any) -> bool:
    return not inspect.ismodule(value) and any(hasattr(value, method) for method in DEFINITIONS)


def _the_model(names: dict[str, Any]) -> Any:
    found = list({id(value): value for value in names.values() if _is_model(value)}.values())
    instances = [model for model in found if not isinstance(model, type)]
    bases = {base for model in found if isinstance(model, type) for base in model.__mro__[1:]}
    candidates = instances or [model for model in found if model not in bases]
    if not candidates:
        raise ValueError("there is no class with a `log_density`, `log_likelihood` or `log_joint` method in it")
    if len(candidates) > 1:
        raise ValueError("it holds several models: choose one with a single line such as `model = Beta()`")
    if instances:
        return instances[0]
    try:
        return candidates[0]()
    except Exception as error:
        name = candidates[0].__name__
        raise ValueError(f"{name}() failed ({error}): add a line such as `model = {name}(...)`") from None


def _check_support(source: Any) -> None:
    support, names = getattr(source, "support", ()), [*getattr(source, "parameters", ())]
    ends = support if isinstance(support, tuple | list) else [support]
    if any(callable(end) or (not isinstance(end, Real) and end in names) for end in ends):
        raise ValueError("the support moves with the parameter, and the theorems need two fixed numbers (low, high)")


def _check_methods(model: Model) -> None:
    for method, companion in _COMPANIONS.items():
        if states(model, method) and not states(model, companion):
            raise ValueError(f"`{method}` is of no use without `{companion}`")
    for method in (definition(model), "log_density", *PIECES, "estimand", "sample"):
        if states(model, method):
            _check_signature(model, method)


def _check_signature(model: Model, method: str) -> None:
    """Arguments go by position, so the right names in another order are a slip too."""
    if not callable(function := getattr(model.source, method)):
        raise ValueError(f"`{method}` must be a method")
    due = due_arguments(model, method)
    try:
        given = list(inspect.signature(function).bind(*due).arguments)
    except TypeError:
        given = None
    reordered = given != due and sorted(given or ()) == sorted(due)
    if given is None or reordered or (method == "profile" and not held_by_profile(model)):
        raise ValueError(f"`{method}` must be a method with the arguments (self, {', '.join(due)})")


def _check_data(model: Model) -> None:
    if model.columns and not (states(model, "example") or states(model, "sample")):
        raise ValueError("a model with `columns` needs data to be checked on: add `sample`, or an `example`")
    if states(model, "example"):
        try:
            columns(model.source.example, model.columns) if model.columns else model.read_data(model.source.example)
        except ValueError as error:
            raise ValueError(f"`example` cannot be used: {error}") from None
    if states(model, "start"):
        try:
            model.read_theta(model.source.start, "start")
        except Exception as error:
            if isinstance(error, ValueError) and not raised_in(model, definition(model), error):
                raise  # an error in the user's formula is left to that formula's check
