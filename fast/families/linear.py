"""Regression: one parameter of an independent model follows a linear predictor."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from fast.model.protocol import (
    POSITIVE,
    PROBABILITY,
    REAL,
    Family,
    Range,
    is_whole_sample,
    log_density,
    name_of,
    ranges_of,
    require_model,
)
from fast.model.rules import expit


class Link(NamedTuple):
    predictor: Callable[[Any], Any]  # η from the parameter
    inverse: Callable[[Any], Any]
    slope: Callable[[Any], Any]  # of the inverse
    reach: Range


def _logistic_density(eta: Any) -> Any:
    return expit(eta) * expit(-eta)


def _normal_density(eta: Any) -> Any:
    return np.exp(-eta * eta / 2) / np.sqrt(2 * np.pi)


LINKS = {
    "identity": Link(np.positive, np.positive, np.ones_like, REAL),
    "log": Link(np.log, np.exp, np.exp, POSITIVE),
    "logit": Link(special.logit, expit, _logistic_density, PROBABILITY),
    "probit": Link(special.ndtri, special.ndtr, _normal_density, PROBABILITY),
}


class Linear(Family):
    """A regression, in which link(parameter) = intercept + Σ slope × covariate.

    Its parameters are `intercept`, each covariate's name, and then the family's other parameters.

    Parameters
    ----------
    family : model
        The law of one response: any model of independent observations, built in or your own.
    response : str
        The name of the response's column.
    covariates : sequence of str
        The names of the covariates' columns.
    of : str, optional
        The family's parameter that follows the predictor. By default it is the first.
    link : {"identity", "log", "logit", "probit"}, optional
        By default it is the identity on the real line, the log on (0, inf) and the logit on (0, 1).

    Examples
    --------
    >>> model = fast.Linear(fast.Poisson(), "count", ["dose"])
    >>> fast.fit(model, {"dose": [0, 0, 1, 1], "count": [1, 1, 2, 4]}).theta[1].round(4).item()
    1.0986
    """

    def __init__(
        self, family: Any, response: str, covariates: Sequence[str], of: str | None = None, link: str | None = None
    ) -> None:
        require_model(family)
        if is_whole_sample(family):
            raise ValueError("family must be a model of independent observations, not of a whole sample")
        ranges = ranges_of(family)
        self.family, self.response, self.of = family, response, next(iter(ranges)) if of is None else of
        self.covariates = (covariates,) if isinstance(covariates, str) else tuple(covariates)
        self.columns = (response, *self.covariates)
        if self.of not in ranges:
            raise ValueError(f"unknown parameter {of!r}: {name_of(family)} has {', '.join(ranges)}")
        self.place, self.span = list(ranges).index(self.of), ranges.pop(self.of)
        self.link = link or next((name for name in LINKS if LINKS[name].reach == self.span), "")
        if self.link not in LINKS:
            raise ValueError(f"link must be one of {', '.join(LINKS)} for {self.of} in {self.span}, not {link!r}")
        for names in self.columns, ("intercept", *self.covariates, *ranges):
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the names of a regression must differ: {twice[0]!r} is used twice")
        self.parameters = dict.fromkeys(["intercept", *self.covariates], REAL) | ranges

    def log_likelihood(self, xp: Any, y: Any, *covariates_and_theta: Any) -> Any:
        k = len(self.covariates)
        return xp.sum(self.log_density_at(xp, y, *self.predicted(covariates_and_theta[:k], covariates_and_theta[k:])))

    def predicted(self, covariates: Sequence[Any], theta: Sequence[Any]) -> list[Any]:
        """The predictor η, and then the family's other parameters."""
        intercept, *slopes = theta[: len(self.columns)]
        return [intercept + sum(b * x for b, x in zip(slopes, covariates, strict=True)), *theta[len(self.columns) :]]

    def family_theta(self, eta: Any, *others: Any) -> list[Any]:
        return [*others[: self.place], LINKS[self.link].inverse(eta), *others[self.place :]]

    def log_density_at(self, xp: Any, y: Any, eta: Any, *others: Any) -> Any:
        theta, (low, high), (least, most) = self.family_theta(eta, *others), self.span, LINKS[self.link].reach
        term = log_density(self.family, y, *theta)
        if low <= least and most <= high:
            return term
        return term + xp.where((low < theta[self.place]) & (theta[self.place] < high), 0, np.nan)

    def __repr__(self) -> str:
        return f"Linear({name_of(self.family)}, {self.response!r}, {list(self.covariates)}, {self.of!r}, {self.link!r})"
