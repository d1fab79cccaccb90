"""Maximum likelihood, with any of the parameters held fixed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from gmpy2 import mpq
from mpmath import matrix, mp, mpf

from reference.inference.covariance import covariance_rows
from reference.model import inputs
from reference.model.base import Fixed, Model, Search
from reference.model.data import Data
from reference.model.user_model import as_model
from reference.numerics.calculus import Chart, is_bounded
from reference.numerics.maximiser import climb
from reference.numerics.precision import (
    GUARD,
    Measured,
    Point,
    decades,
    real,
    reals,
    rounded,
    rounded_column,
    rounded_matrix,
    settle,
    ten_to,
)
from reference.results import Fit
from reference.status import NoAnswer, Status, warn_once


@dataclass(frozen=True)
class Maximum:
    theta: Point
    height: mpf
    # The natural size of each parameter.
    units: Point


def fit(model: Any, x: Any, *, fixed: Any = None, start: Any = None, digits: int = 50) -> Fit:
    """The maximum likelihood estimate. From a given `start` it is the local maximum uphill of that point."""
    model, digits = as_model(model), inputs.check_digits(digits)
    fixed = model.read_fixed({} if fixed is None else fixed)
    x = read_enough(model, x, fixed)
    start = None if start is None else model.read_theta(start, "start", x)
    try:
        theta, height = settled_maximum(model, x, tuple(fixed.items()), start, digits)
        status = model.fit_status(x, fixed)
    except NoAnswer as failure:
        theta, height, status = [mp.nan] * len(model.parameters), mp.nan, failure.status
    warn_once(status)
    free = [j for j, name in enumerate(model.parameters) if name not in fixed]
    covariance = partial(_covariance, model, theta, free, x, status, digits)
    return Fit(
        rounded_column(theta, digits),
        rounded(height, digits),
        status,
        covariance,
        digits,
        repr(model),
        tuple(model.parameters),
    )


def profile(model: Any, x: Any, fixed: Any, *, digits: int = 50) -> mpf:
    """ℓ_p: the log-likelihood, maximised over the parameters that are not fixed."""
    model, digits = as_model(model), inputs.check_digits(digits)
    fixed = read_hypothesis(model, fixed)
    x = read_enough(model, x, fixed)
    try:
        return rounded(settled_maximum(model, x, tuple(fixed.items()), None, digits)[1], digits)
    except NoAnswer as failure:
        warn_once(failure.status)
        return mp.nan


def read_hypothesis(model: Model, fixed: Any) -> dict[str, mpq]:
    if not (values := model.read_fixed(fixed)):
        raise ValueError(f"fixed is empty: name at least one of {', '.join(model.parameters)}")
    return values


def read_enough(model: Model, x: Any, fixed: Fixed) -> Data:
    sample, free = model.read_data(x), len(model.parameters) - len(fixed)
    if not model.discrete and not model.columns and sample.n < free:
        raise ValueError(f"too few observations: x has {sample.n} and needs at least {free}, one a free parameter")
    return sample


@lru_cache(maxsize=256)
def settled_maximum(
    model: Model, x: Data, fixed: tuple[tuple[str, mpq], ...], start: Point | None, digits: int
) -> tuple[Point, mpf]:
    """θ̂ and ℓ(θ̂), to `digits` and with the guard digits still on."""
    starts = None if start is None else [start]

    def compute() -> list[Measured]:
        nonlocal starts
        best = highest(model, x, dict(fixed), starts)
        starts = [best.theta]
        return [*zip(best.theta, best.units, strict=True), (best.height, 1)]

    # The mean of -1, 1 and 1e-200 is small, and is not 0.
    with mp.workdps(GUARD):
        depth = 50 + _span(value for margin in x.margins for value in margin.counts)
    *theta, height = settle(compute, digits, depth)
    return theta, height


def highest(model: Model, x: Data, fixed: Fixed, starts: Sequence[Point] | None = None) -> Maximum:
    """The best of the maxima uphill of `starts`, or of the model's own, at the ambient precision."""
    model.require_maximum(x, fixed)
    found: list[Maximum] = []
    failure = Status.COLLAPSED
    with mp.extradps(x.shared_digits):
        for start in model.starts(x, fixed) if starts is None else starts:
            try:
                found.append(_uphill(model, x, fixed, model.search(x, fixed, start)))
            except NoAnswer as error:
                failure = error.status
        if not found:
            raise NoAnswer(Status.CONSTANT_SAMPLE if x.is_constant else failure)
        # Of maxima that tie, as a symmetric sample's do, the first is taken.
        top = max(maximum.height for maximum in found)
        return next(best for best in found if top - best.height <= ten_to(2 - mp.dps) * (1 + abs(top)))


def _span(values: Iterable[Any]) -> int:
    """The decades between the smallest and the largest size, zeros apart."""
    sizes = [abs(value) for value in values if value] or [mp.one]
    return decades(real(max(sizes)) / real(min(sizes)))


def _uphill(model: Model, x: Data, fixed: Fixed, search: Search) -> Maximum:
    spread = min(x.lengths)

    def lengths(theta: Point) -> Point:
        """A location is found to the digits of the data, even under a scale that is fixed far wider."""
        own = model.lengths(theta)
        return own if all(map(is_bounded, search.ranges)) else [*own, min(spread, *own)]

    def height(*free: mpf) -> mpf:
        return model.log_likelihood(x, search.theta(free))

    def chart_at(free: Point) -> Chart:
        theta = search.theta(free)
        model.require_hope(x, fixed, theta)
        return Chart(reals(free), search.ranges, lengths(theta))

    # An estimate is at most a low power of the numbers that it is made from.
    ingredients = reals(
        [mp.one, *(margin.sorted[end] for margin in x.margins for end in (0, -1)), *fixed.values(), *search.start]
    )
    reach = 40 + 2 * x.shared_digits + 2 * _span(ingredients)
    with mp.extradps(chart_at(search.start).spare):
        free: Point = reals(search.start)
    if free:
        free = climb(search.objective or height, free, chart_at, reach)
    with mp.extradps(mp.dps + chart_at(free).spare):
        theta = model.labelled(search.theta(free), fixed)
        # Only a free parameter whose range holds 0 can be 0 by cancellation.
        unit, ranges = min(lengths(theta)), model.parameters.items()
        units = [unit * (name not in fixed and low < 0 < high) for name, (low, high) in ranges]
        return Maximum(theta, model.log_likelihood(x, theta), units)


def _covariance(model: Model, theta: Point, free: list[int], x: Data, status: Status, digits: int) -> matrix:
    p = len(theta)
    covariance = [[mp.nan if status else mp.zero] * p for _ in range(p)]
    if free and not status:
        for j, row in zip(free, covariance_rows(model, x, theta, free, digits), strict=True):
            for k, entry in zip(free, row, strict=True):
                covariance[j][k] = entry
    return rounded_matrix(covariance, digits)
