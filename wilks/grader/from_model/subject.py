"""The slips of the subject, which any model's pieces invite."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import fmin

import reference
from reference.inference.covariance import sample_information
from wilks.grader.exercise import Formula
from wilks.grader.from_model.inputs import as_data
from wilks.grader.from_model.pieces import EmStep, Estimate, Hessian, Information, Piece, Profile, Score, floats
from wilks.grader.judging.answer_key import Array

Slips = Iterator[tuple[str, Formula]]
_E_STEP = (
    "n = len(x); density = lambda mu, sigma: exp(-((x - mu) ** 2) / (2 * sigma**2)) / (sigma * sqrt(2 * pi)); "
    "first = weight * density(mu1, sigma1); second = (1 - weight) * density(mu2, sigma2); "
    "r = first / (first + second); n1 = sum(r); n2 = sum(1 - r); "
)
# The M-step for each component, where a slip may spoil one; and for both at once.
MIXTURE_STEPS = [
    _E_STEP + "m1 = sum(r * x) / n1; m2 = sum((1 - r) * x) / n2; "
    "[n1 / n, m1, m2, sqrt(sum(r * (x - m1) ** 2) / n1), sqrt(sum((1 - r) * (x - m2) ** 2) / n2)]",
    _E_STEP + "centre = lambda r: sum(r * x) / sum(r); "
    "spread = lambda r, new_mean, old_mean: sqrt(sum(r * (x - new_mean) ** 2) / sum(r)); "
    "[n1 / n, centre(r), centre(1 - r), spread(r, centre(r), mu1), spread(1 - r, centre(1 - r), mu2)]",
]


@dataclass(frozen=True)
class Reading:
    """Parameters with these `names` are taken for their own `power`."""

    mistake: str
    names: str
    power: float


READINGS = [
    Reading("gives what comes of taking the scale for a rate", r"scale\d*", -1),
    Reading("gives what comes of taking the rate for a scale", r"rate\d*", -1),
    Reading("gives what comes of taking a parameter for its reciprocal", r"(lam|lambda_|beta|theta)\d*", -1),
    Reading("gives what comes of using the variance for the standard deviation", r"(sigma|sd|tau)\d*", 2),
    Reading("gives what comes of using the standard deviation for the variance", r"var|variance", 0.5),
]
MISTAKES = {
    "mean": "gives the value for one observation, not for the sample",
    "observed": "gives the observed information, not the expected",
    "expected": "gives the expectation of the Hessian, not its value at the data",
    "plug-in": "holds the other parameters at their MLE, where the profile fits them anew",
    "origin": "leaves out the intercept",
    "ridge": "adds a penalty, as scikit-learn does unless it is told not to",
    "link": "uses another link function",
    "squares": "gives the least-squares line, not the MLE",
    "newton": "stops after one step of Newton's method",
}


def _misread(piece: Piece, powers: Array, given: bool, returned: bool, *args: Any) -> Any:
    """The answer if the arguments are `given`, or the result is `returned`, in terms of θ to the `powers`."""
    columns, numbers = piece.split(args)
    theta = np.array(numbers)
    if given and numbers:
        theta = theta ** (1 / powers[[piece.names.index(name) for name in piece.numbers]])
    value = piece(*columns, *theta.tolist())
    if not returned or isinstance(piece, Profile):
        return value
    if isinstance(piece, Estimate | EmStep):
        return value**powers
    slopes = theta ** (1 - powers) / powers
    if isinstance(piece, Score):
        return slopes * value
    value = np.outer(slopes, slopes) * value
    if isinstance(piece, Hessian):
        score = Score(piece.model, "score", "")(*columns, *theta.tolist())
        value += np.diag(score * (1 - powers) * slopes**2 / theta)
    return value


def _readings(piece: Piece) -> Slips:
    positive = [span == (0, np.inf) for span in piece.model.parameters.values()]
    # Beside sigma1, sigma2 is a second standard deviation, and alone it is a variance.
    names = ["variance" if name == "sigma2" and "sigma1" not in piece.names else name for name in piece.names]
    for reading in READINGS:
        named = [bool(re.fullmatch(reading.names, name)) for name in names]
        if (chosen := np.logical_and(named, positive)).any():
            for given, returned in [(True, True), (False, True), (True, False)]:
                yield reading.mistake, partial(_misread, piece, np.where(chosen, reading.power, 1.0), given, returned)


def _maximum(objective: Callable[[Array], Any], start: Array) -> Array:
    def loss(theta: Array) -> float:
        return -float(objective(theta))

    return np.asarray(fmin(loss, start, xtol=1e-7, ftol=1e-12, maxfun=5000, disp=False))


def _in_regression(piece: Estimate, model: reference.Linear) -> Slips:
    slopes = slice(1, len(model.columns))

    def loglik(law: reference.Linear, columns: Any) -> Callable[[Array], float]:
        at_points = law.float_log_likelihood(law.read_data(as_data(law, columns)))
        return lambda theta: float(np.nan_to_num(at_points(theta[np.newaxis])[0], nan=-np.inf))

    def through_origin(*columns: Array) -> Array:
        full = loglik(model, columns)
        return _maximum(lambda rest: full(np.r_[0, rest]), piece(*columns)[1:])

    def penalised(*columns: Array) -> Array:
        unpenalised = loglik(model, columns)
        return _maximum(lambda theta: unpenalised(theta) - theta[slopes] @ theta[slopes] / 2, piece(*columns))

    def relinked(*columns: Array) -> Array:
        link = {"logit": "probit", "probit": "logit"}[model.link]
        other = reference.Linear(model.family, model.response, model.covariates, model.of, link)
        return _maximum(loglik(other, columns), piece(*columns))

    def one_step(*columns: Array) -> Any:
        at_zero = (*columns, *[0.0] * len(piece.names))
        return -np.linalg.solve(Hessian(model, "hessian", "")(*at_zero), Score(model, "score", "")(*at_zero))

    yield MISTAKES["origin"], through_origin
    yield MISTAKES["origin"], lambda *columns: np.r_[0, through_origin(*columns)]
    yield MISTAKES["ridge"], penalised
    yield MISTAKES["link"], relinked
    yield MISTAKES["squares"], lambda y, *xs: np.linalg.lstsq(np.column_stack([np.ones_like(y), *xs]), y)[0]
    yield MISTAKES["newton"], one_step


def slips(piece: Piece) -> Slips:
    model = piece.model

    def expected(*args: Any) -> Array:
        columns, theta = piece.split(args)
        return -floats(sample_information(model, as_data(model, columns), theta, digits=8))

    def plugged_in(*args: Any) -> Array:
        assert isinstance(piece, Profile)
        columns, values = piece.split(args)
        theta = dict(zip(piece.names, piece.estimate(*columns), strict=True)) | dict(
            zip(piece.held, values, strict=True)
        )
        return floats(reference.log_likelihood(model, as_data(model, columns), theta, digits=12))

    yield from _readings(piece)
    if isinstance(piece, Profile) or (model.columns and isinstance(piece, Score | Hessian | Information)):
        yield MISTAKES["mean"], lambda *args: piece(*args) / len(args[0])
    if isinstance(piece, Information) and model.columns:
        yield MISTAKES["observed"], lambda *args: -Hessian(model, "hessian", "")(*args)
    if isinstance(piece, Hessian):
        yield MISTAKES["expected"], expected
    if isinstance(piece, Profile):
        yield MISTAKES["plug-in"], plugged_in
    if isinstance(piece, Estimate) and isinstance(model, reference.Linear):
        yield from _in_regression(piece, model)
