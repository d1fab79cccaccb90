"""Makes the exercise of one piece of a model."""

import ast
import inspect
import keyword
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import reference
from reference.model.base import Model
from reference.model.user_model import as_model
from wilks.grader import scales
from wilks.grader.exercise import SEARCH_TOLERANCE, Exercise, Formula
from wilks.grader.from_model import pieces, subject
from wilks.grader.messages import Refused, unknown
from wilks.language import speaker

PIECES = {
    "score": pieces.Score,
    "hessian": pieces.Hessian,
    "information": pieces.Information,
    "mle": pieces.Estimate,
    "profile": pieces.Profile,
    "em_step": pieces.EmStep,
}


@dataclass(frozen=True, eq=False)
class ModelExercise(Exercise):
    reference: pieces.Piece

    def description(self, lang: str) -> str:
        say, piece, model = speaker(lang), self.reference, self.reference.model
        names = ", ".join(map(piece.as_argument, piece.names))
        whose = say("the sample") if model.columns else say("one observation")
        tasks = {
            "score": say("The score of {whose}, in the parameters ({names}).", whose=whose, names=names),
            "hessian": say("The Hessian of the log-likelihood of {whose}, in ({names}).", whose=whose, names=names),
            "information": say("The expected information of {whose}, in ({names}).", whose=whose, names=names),
            "mle": say("The maximum-likelihood estimates ({names}).", names=names),
            "profile": say("The sample's profile log-likelihood of {names}.", names=", ".join(piece.numbers)),
            "em_step": say("The parameters ({names}) after one step of EM.", names=names),
        }
        constants = say("Constants may be dropped.") if self.up_to_constant else say("Drop no constant.")
        parts = [tasks[piece.piece], constants if piece.piece == "profile" else ""]
        return " ".join(filter(None, [*parts, say("Model: {model}", model=_in_words(model))]))


def _in_words(model: Model) -> str:
    if isinstance(model, reference.Linear):
        predictor = " + ".join(["intercept", *(f"b_{name} * {name}" for name in model.covariates)])
        family = f"{type(model.family.source).__name__}({', '.join(model.family.parameters)})"
        return f"{model.response} ~ {family}; {model.link}({model.of}) = {predictor}"
    if isinstance(model, reference.NormalMixture):
        return "weight * N(mu1, sigma1²) + (1 - weight) * N(mu2, sigma2²)"
    if model.source is model:
        with suppress(ValueError):
            return f"{model!r}, log f = {ast.unparse(pieces.log_density(model))}"
    return f"{model!r}. {inspect.cleandoc(type(model.source).__doc__ or '')}".strip()


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()


def _name(model: Model) -> str:
    if not isinstance(model, reference.Linear):
        return snake_case(type(model.source).__name__)
    binary = {"logit": "logistic", "probit": "probit"} if isinstance(model.family, reference.Bernoulli) else {}
    return f"{binary.get(model.link, _name(model.family))}_regression"


def _as_reference(model: Any) -> Model:
    """`model`, or the namesake in `reference` of one that is built into `fast`."""
    if isinstance(model, type):
        model = model()
    if type(model).__module__.startswith("fast."):
        from wilks.grader.from_model.names import built

        model = built(repr(model), {})
    return as_model(model)


def _held(model: Model, parameter: str | Sequence[str] | None) -> list[str]:
    """The parameters of a profile: those given, or those that the model's own `profile` takes, or the first."""
    if parameter:
        return [parameter] if isinstance(parameter, str) else list(parameter)
    if hasattr(model.source, "profile"):
        return list(inspect.signature(model.source.profile).parameters)[1 + (len(model.columns) or 1) :]
    return list(model.parameters)[:1]


def exercise_of(
    given: Any, piece: str, name: str | None, parameter: str | Sequence[str] | None, options: dict[str, Any]
) -> Exercise:
    if piece not in PIECES:
        raise unknown("piece", piece, PIECES)
    model = _as_reference(given)
    name = name or f"{_name(model)}_{piece}"
    if piece == "em_step" and not model.latent:
        raise Refused(f"{model!r} has no latent class, and so no em_step")
    if parameter and piece != "profile":
        raise Refused("only a profile takes a parameter")
    for word in [name, *model.columns, *model.parameters]:
        if not word.isidentifier() or keyword.iskeyword(word):
            raise Refused(f"{word!r} cannot be a name in the students' Python")
    function = PIECES[piece](model, piece, name, *([_held(model, parameter)] if piece == "profile" else []))
    guesses: dict[str, list[Formula]] = defaultdict(list)
    for mistake, formula in subject.slips(function):
        guesses[mistake].append(formula)
    defaults: dict[str, Any] = {"inputs": function.draw, "entries": function.entries, "derivations": function.derived()}
    if isinstance(function, pieces.Estimate):
        defaults |= {"tolerance": SEARCH_TOLERANCE, "scale": function.scale}
        defaults |= {"equivalents": function.relabelled} if model.latent else {}
    if isinstance(function, pieces.Profile):
        may_drop = bool(model.columns) or hasattr(model.source, "profile")
        defaults |= {"scale": scales.at_least_one, "up_to_constant": may_drop}
    if isinstance(model, reference.Weibull):
        defaults["symbols"] = {"k": "shape", r"\lambda": "scale"} if function.numbers == function.names else {}
    if piece == "em_step" and isinstance(model, reference.NormalMixture):
        defaults["derivations"] = subject.MIXTURE_STEPS
    return ModelExercise(function, guesses=guesses, **defaults | options)
