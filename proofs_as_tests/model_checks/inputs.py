"""The parameter points and the data at which a user's model is checked."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from mpmath import mp

import fast
from proofs_as_tests.harness import options
from proofs_as_tests.harness.evidence import Lacking
from reference.model.user_model import Own
from reference.numerics.calculus import Chart
from reference.numerics.precision import reals
from reference.numerics.quadrature import around_the_peak

Point = tuple[float, ...]


@cache
def points(own: Own) -> tuple[Point, ...]:
    """The model's `start`, and points around it with no equal or unit values, which would hide slips."""
    chart = Chart(reals(own.start), own.parameters.values(), [mp.one])

    def moved(j: int, distance: float) -> float:
        return _shortened(chart.moved(j, mp.mpf(distance) * (1 + j / 3) * (-1) ** j), chart.units[j])

    distances = (0.3, -0.7, 1.1) if options.thorough() else (0.3, -0.7)
    around = [tuple(moved(j, distance) for j in range(len(own.start))) for distance in distances]
    return (*([] if getattr(own.model, "start", None) is None else [tuple(map(float, own.start))]), *around)


@cache
def typical(own: Own, theta: Point) -> Any:
    """Values from the bulk of the law, found without the sampler."""
    values = around_the_peak(lambda x: own.log_density(x, *map(mp.mpf, theta)), own.support, own.discrete)
    if own.discrete:
        return np.array(values, float)
    low, high = own.support
    short = (_shortened(x, min(max(values) - min(values), x - low, high - x)) for x in values)
    return np.array([x for x in short if low < x < high])


@cache
def sample(own: Own, theta: Point) -> list[float]:
    """Data for the exact claims, which need a proper fit. A small sample from a t law often has none."""
    model, rng = own.model, np.random.default_rng(options.seed())
    for growth in (1, 4, 16):
        x = np.sort(fast.sample(model, theta, (20, 10 * growth * len(theta) + 1), rng=rng))
        with warnings.catch_warnings(action="ignore", category=fast.NoAnswerWarning):
            x = x[fast.fit(model, x).status == 0]
            for name in reversed(model.parameters):  # a shape, the likeliest to stay open, is usually last
                ends = fast.profile_interval(model, x, name)
                x = x[(ends.low_status == 0) & (ends.high_status == 0)]
        if len(x):
            return [float(value) for value in x[0]]
    raise Lacking("a start at which a few hundred observations pin down every parameter")


def _shortened(value: Any, unit: Any) -> float:
    """To three figures of the `unit`, so that a message can be checked by hand."""
    return round(float(value), 2 - int(mp.floor(mp.log10(unit))))
