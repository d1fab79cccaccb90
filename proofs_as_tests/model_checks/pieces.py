"""The methods that a user's model may have: the one that is believed, and the pieces derived from it."""

import inspect
from functools import cache
from typing import Any

from reference.model.base import Model

DEFINITIONS = ("log_joint", "log_likelihood", "log_density")
PIECES = ("score", "hessian", "information", "mle", "profile", "asymptotic_variance", "posterior", "em_step")


def states(model: Model, piece: str) -> bool:
    value = getattr(model.source, piece, None)
    return value is not None and value is not False


def definition(model: Model) -> str:
    """The name of the method that everything else is held against."""
    return "log_likelihood" if model.columns else "log_joint" if model.latent else "log_density"


def arguments(model: Model, method: str) -> list[str]:
    return list(inspect.signature(getattr(model.source, method)).parameters)


def due_arguments(model: Model, method: str) -> list[str]:
    data, theta = list(model.columns or ["x"]), list(model.parameters)
    match method:
        case "sample":
            return ["rng", "size", *theta]
        case "log_joint" | "posterior":
            return ["xp", "x", "z", *theta]
        case "mle":
            return ["xp", *data]
        case "profile":
            return ["xp", *data, *(held_by_profile(model) or theta[:1])]
        case "information":
            return ["xp", *model.columns, *theta]
        case "estimand":
            return ["xp", *theta]
        case "asymptotic_variance":
            return ["xp", *(model.columns if variance_takes_columns(model) else ()), *theta]
    return ["xp", *data, *theta]


def held_by_profile(model: Model) -> list[str]:
    """The parameters that `profile` is a function of, which the names of its last arguments tell."""
    after_the_data = arguments(model, "profile")[1 + len(model.columns or ["x"]) :]
    return after_the_data if set(after_the_data) <= set(model.parameters) else []


def variance_takes_columns(model: Model) -> bool:
    """With the columns, `asymptotic_variance` is that of the estimate. Without, it is n times that."""
    return bool(model.columns) and len(arguments(model, "asymptotic_variance")) > 1 + len(model.parameters)


class _WithoutPieces:
    def __init__(self, source: Any) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        if name in PIECES:
            raise AttributeError(name)
        return getattr(self._source, name)


@cache
def believed(model: Model) -> Any:
    """The user's object for `fast`, with its pieces hidden, so that a slip in one cannot spoil another check."""
    named_as_the_users = type(type(model.source).__name__, (_WithoutPieces,), {})
    return named_as_the_users(model.source)
