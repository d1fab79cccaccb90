"""Regression: one parameter of an independent model follows a linear predictor."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from mpmath import mp, mpf
from scipy import special

from reference.classical.matrices import NotDefinite, block, inverse
from reference.model import float_xp, xp
from reference.model.base import Fixed
from reference.model.data import Table
from reference.model.forms import WholeSample
from reference.model.user_model import as_model
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.precision import Point, real
from reference.numerics.scouting import Floats


class Link(NamedTuple):
    """A parameter from its predictor, in mpmath and in floats, and the predictor from the parameter."""

    inverse: Callable[[mpf], mpf]
    float_inverse: Callable[[Floats], Floats]
    predictor: Callable[[mpf], mpf]


def _from_lower_tail(cdf: Callable[[mpf], mpf]) -> Callable[[mpf], mpf]:
    """A symmetric distribution function, with enough digits that 1 − p keeps its own."""

    def probability(eta: mpf) -> mpf:
        tail = cdf(-abs(eta))
        return tail if eta < 0 else mp.fsub(1, tail, prec=mp.prec + min(-mp.mag(tail), 10**5))

    return probability


_LINKS = {
    "identity": Link(lambda eta: eta, np.asarray, mpf),
    "log": Link(xp.exp, np.exp, mp.log),
    "logit": Link(_from_lower_tail(lambda eta: 1 / (1 + mp.exp(-eta))), special.expit, lambda p: mp.log(p / (1 - p))),
    "probit": Link(_from_lower_tail(xp.normal_cdf), special.ndtr, lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1)),
}
_USUAL_LINKS = {REAL_LINE: "identity", POSITIVE: "log", (0, 1): "logit"}


class Linear(WholeSample):
    """A regression, in which link(parameter) = intercept + Σ slope × covariate.

    Parameters
    ----------
    family : model
        The law of one response: any model of independent observations, built in or your own.
    response : str
        The name of the response's column.
    covariates : sequence of str
        The names of the covariates' columns. Each also names its slope.
    of : str, optional
        The family's parameter that follows the predictor. By default it is the first.
    link : {"identity", "log", "logit", "probit"}, optional
        By default it is the identity on the real line, the log on (0, inf) and the logit on (0, 1).

    Examples
    --------
    >>> import reference
    >>> list(reference.Linear(reference.Normal(), "y", ["dose"]).parameters)
    ['intercept', 'dose', 'sigma']
    """

    def __init__(
        self, family: Any, response: str, covariates: Sequence[str], of: str | None = None, link: str | None = None
    ) -> None:
        self.family = as_model(family)
        if self.family.columns:
            raise ValueError("family must be a model of independent observations, not of a whole sample")
        self.response, self.covariates = response, (covariates,) if isinstance(covariates, str) else tuple(covariates)
        self.columns = (response, *self.covariates)
        self.of = next(iter(self.family.parameters)) if of is None else self.family.read_name(of)
        self.place, self.span = list(self.family.parameters).index(self.of), self.family.parameters[self.of]
        self.link = _USUAL_LINKS.get(self.span, "") if link is None else link
        if self.link not in _LINKS:
            raise ValueError(f"link must be one of {', '.join(_LINKS)} for {self.of} in {self.span}, not {link!r}")
        others = {name: span for name, span in self.family.parameters.items() if name != self.of}
        for names in self.columns, ("intercept", *self.covariates, *others):
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the names of a regression must differ: {twice[0]!r} is used twice")
        self.parameters = dict.fromkeys(["intercept", *self.covariates], REAL_LINE) | others

    def __repr__(self) -> str:
        return f"Linear({self.family!r}, {self.response!r}, {list(self.covariates)}, {self.of!r}, {self.link!r})"

    def inverse_link(self, eta: mpf) -> mpf:
        return _LINKS[self.link].inverse(eta)

    def predictors(self, x: Table, theta: Point) -> list[mpf]:
        intercept, *slopes = theta[: len(self.columns)]
        terms = (column * slope for column, slope in zip(x.arrays()[1:], slopes, strict=True))
        return list(sum(terms, xp.column([intercept] * x.n)).tolist())

    def family_theta(self, value: Any, theta: Sequence[Any]) -> list[Any]:
        """The family's parameters, where the one that follows the predictor is `value`."""
        others = list(theta[len(self.columns) :])
        return [*others[: self.place], value, *others[self.place :]]

    def log_likelihood(self, x: Table, theta: Point) -> mpf:
        values, (low, high) = [self.inverse_link(eta) for eta in self.predictors(x, theta)], self.span
        if not low <= min(values) <= max(values) <= high:
            return mp.nan
        return mp.fsum(self.family.log_densities(x.arrays()[0].tolist(), self.family_theta(xp.column(values), theta)))

    def float_log_likelihood(self, x: Table) -> Callable[[Floats], Floats]:
        y, *covariates = (np.array([float(real(value)) for value in column]) for column in x.columns.values())
        design = np.array([np.ones(x.n), *covariates])

        def log_likelihood(points: Floats) -> Any:
            values = _LINKS[self.link].float_inverse(points[:, : len(design)] @ design)
            terms = self.family.formula(float_xp, y, *self.family_theta(values, list(points.T[..., None])))
            return np.where((self.span[0] <= values) & (values <= self.span[1]), terms, np.nan).sum(axis=-1)

        return log_likelihood

    def starts(self, x: Table, fixed: Fixed) -> list[Point]:
        """No slopes, and the family's own start for the responses."""
        others = [real(value) for value in self.family.starts(x.margins[0], {})[0]]
        intercept = xp.real_or_nan(_LINKS[self.link].predictor(others.pop(self.place)))
        return [[intercept if mp.isfinite(intercept) else mp.zero, *[mp.zero] * len(self.covariates), *others]]

    def reported(self, limit: Point) -> Point:
        """Separated data send the coefficients off together, in no one direction."""
        count = len(self.columns)
        return limit if all(map(mp.isfinite, limit[:count])) else [*[mp.nan] * count, *limit[count:]]

    def require_maximum(self, x: Table, fixed: Fixed) -> None:
        design = {"intercept": [mpq(1)] * x.n} | {name: x.columns[name] for name in self.covariates}
        free = {name: column for name, column in design.items() if name not in fixed}
        products = [[sum(a * b for a, b in zip(u, v, strict=True)) for v in free.values()] for u in free.values()]
        for j, name in enumerate(free):
            try:
                inverse(block(products, range(j + 1)))
            except NotDefinite:
                raise ValueError(
                    f"the design is collinear: {name!r} is constant, or a combination of the columns before it"
                ) from None

    def read_data(self, x: Any) -> Table:
        table = super().read_data(x)
        self.family.in_support(table.columns[self.response], self.response)
        return table
