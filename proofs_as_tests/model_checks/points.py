"""The parameter points at which a user's model is checked."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from math import floor, log10

from mpmath import mp

import fast
from proofs_as_tests.harness import options
from proofs_as_tests.harness.case import Point
from proofs_as_tests.model_checks.draws import draw, example, generator, rows, shape
from proofs_as_tests.model_checks.formulas import Data, quietly
from proofs_as_tests.model_checks.pieces import believed, states
from reference.model.base import Model
from reference.numerics.calculus import Chart, inside
from reference.numerics.precision import reals


@cache
def points(model: Model) -> tuple[Point, ...]:
    """The model's `start`, and points around it with no equal or unit values, which would hide slips."""
    centre, given = _centre(model), states(model, "start")
    distances = (-0.7, 0.3, 1.1) if options.thorough() or not given else (-0.7, 0.3)
    around = [_away(model, centre, distance) for distance in distances]
    return (centre, *around) if given else tuple(around)


def _centre(model: Model) -> Point:
    """Without a `start`, a whole sample is checked near its example's estimate, or where coefficients are 0."""
    try:
        start = tuple(map(float, model.start))
    except Exception:  # the search for one runs the user's formula, whose own check says what is wrong
        start = tuple(map(inside, model.parameters.values()))
    if states(model, "start") or not model.columns:
        return start
    with suppress(Exception), quietly():
        fit = fast.fit(believed(model), example(model))
        if not fit.status:
            return tuple(fit.theta.tolist())
    ranges = model.parameters.values()
    return tuple(0.0 if low < 0 < high else value for value, (low, high) in zip(start, ranges, strict=True))


def _away(model: Model, centre: Point, distance: float) -> Point:
    """A point inside the parameter space, as far from the centre as that allows."""
    chart, p = Chart(reals(map(mp.mpf, centre)), model.parameters.values(), [mp.one]), len(centre)

    def moved(steps: list[float], share: float) -> Point:
        values = chart.curved([mp.mpf(step * share) for step in steps])
        return tuple(_shortened(float(value), origin) for value, origin in zip(values, centre, strict=True))

    steps = [distance * (1 + j / 3) * (-1) ** j for j in range(p)]
    with suppress(Exception), quietly():  # what is wrong with the model is left to its checks to report
        data = _pilot(model, centre)
        for j in range(p if model.columns else 0):
            alone = [step * (k == j) for k, step in enumerate(steps)]
            steps[j] *= _share(lambda share, alone=alone: _is_near(model, data, centre, moved(alone, share)))
        read = model.read_data(data) if model.columns else None
        return moved(steps, _share(lambda share: all(model.contains(moved(steps, k * share), read) for k in (1, 1.3))))
    return moved(steps, 1)


def _share(allowed: Callable[..., bool]) -> float:
    """How much of a step may be taken. If none will do the whole is, so that a check can say why."""
    return next((0.5**k for k in range(30) if allowed(0.5**k)), 1)


def _pilot(model: Model, theta: Point) -> Data:
    if not model.columns or states(model, "example"):
        return example(model)
    return rows(draw(model, theta, (2, 60), generator("pilot")), 0)


def _is_near(model: Model, data: Data, centre: Point, theta: Point) -> bool:
    """A step of 0.3 in the coefficient of an income would make every outcome certain."""
    here, there = fast.log_likelihood(believed(model), data, [centre, theta])
    return bool(abs(here - there) <= shape(data)[-1])


def _shortened(value: float, origin: float) -> float:
    """To three figures of the move, so that a message can be checked by hand."""
    return value if value == origin else round(value, 2 - floor(log10(abs(value - origin))))
