"""Reads an exercise's name: weibull_information, or spelt out, Binomial(10).mle or Gamma.profile(scale)."""

import ast
import re
from collections.abc import Mapping
from typing import Any

import reference
from reference.model.base import Model
from wilks.grader.exercise import Exercise
from wilks.grader.from_model.exercise import PIECES, snake_case
from wilks.grader.messages import Refused, unknown

SHORT = re.compile(rf"(?P<model>\w+?)_(?P<piece>{'|'.join(PIECES)})")
SPELT_OUT = re.compile(r"(?P<model>.+)\.(?P<piece>\w+)(\((?P<held>[\w, ]+)\))?")


def _models(included: Mapping[str, Any]) -> dict[str, Any]:
    families = {
        name: kind for name, kind in vars(reference).items() if isinstance(kind, type) and issubclass(kind, Model)
    }
    methods = ("log_density", "log_likelihood", "log_joint")
    return families | {
        name: value
        for name, value in included.items()
        if (any(hasattr(value, method) for method in methods) and hasattr(value, "parameters"))
        or isinstance(value, Model)
    }


def built(text: str, included: Mapping[str, Any]) -> Any:
    """The model that `text` spells. It is read, not run: it may hold only models and plain values."""
    models = _models(included)

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Name(name) if name not in models:
                raise unknown("model", name, models)
            case ast.Name(name):
                return models[name]() if isinstance(models[name], type) else models[name]
            case ast.Call(ast.Name(name), args, keywords) if name in models:
                return models[name](*map(value, args), **{str(word.arg): value(word.value) for word in keywords})
        return ast.literal_eval(node)

    try:
        return value(ast.parse(text, mode="eval").body)
    except (SyntaxError, TypeError, ValueError) as error:
        raise Refused(f"cannot make the model {text}: {error}") from None


def named(name: str, included: Mapping[str, Any]) -> Exercise | None:
    """The exercise of a built-in model, or of one among the names of the teacher's file; None if it is neither."""
    if spelt := SPELT_OUT.fullmatch(name):
        model, held = built(spelt["model"], included), re.findall(r"\w+", spelt["held"] or "")
        return Exercise.of(model, spelt["piece"], parameter=held)
    models = {snake_case(known): known for known in _models(included)}
    if (short := SHORT.fullmatch(name)) and short["model"] in models:
        return Exercise.of(built(models[short["model"]], included), short["piece"], name=name)
    return None
