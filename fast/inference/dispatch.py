"""Chooses how a model's likelihood is computed: by its family's short cut if it has one, or else from its formula."""

from collections.abc import Callable
from typing import Any

from fast import families
from fast.inference.derived import Derived
from fast.inference.likelihood import Likelihood
from fast.inference.shortcuts import categorical, cauchy, gamma, glm, linear, logistic, mixture, normal, weibull
from fast.model.differences import Unrecorded
from fast.model.protocol import require_model

# By exact type, since a subclass may have another density. These have no state, so one of each serves all calls.
_STATELESS: list[Likelihood[Any]] = [
    normal.NormalLikelihood(families.Normal()),
    normal.NormalLikelihood(families.NormalVariance()),
    gamma.ByScale(families.Gamma()),
    gamma.ByMean(families.GammaMean()),
    weibull.WeibullLikelihood(families.Weibull()),
    logistic.LogisticLikelihood(families.Logistic()),
    cauchy.CauchyLikelihood(families.Cauchy()),
    mixture.MixtureLikelihood(families.NormalMixture()),
]
_SHARED = {type(likelihood.model): likelihood for likelihood in _STATELESS}
_MADE: dict[type, Callable[[Any], Likelihood[Any]]] = {
    families.Categorical: categorical.CategoricalLikelihood,
    families.Linear: lambda model: _regression(model, likelihood_of(model.family)),
}


def _regression(model: families.Linear, family: Likelihood[Any]) -> Likelihood[Any]:
    if isinstance(family, Derived) and isinstance(family.density(), Unrecorded):
        raise ValueError(f"the family of a Linear must be written with xp's functions, and {family!r} is not")
    if linear.has_usual_link(model) and isinstance(model.family, families.Normal | families.NormalVariance):
        return glm.LeastSquares(model, family)
    if linear.has_usual_link(model) and model.link == "logit":
        return glm.LogisticRegression(model, family)
    return linear.LinearLikelihood(model, family)


def likelihood_of(model: Any) -> Likelihood[Any]:
    if shared := _SHARED.get(type(model)):
        return shared
    require_model(model)
    return _MADE.get(type(model), Derived)(model)
