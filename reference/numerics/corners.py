"""Maxima that have no derivative, such as a Laplace location's, one coordinate at a time.

Each function needs a working precision of over twice its `digits`.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations, product

from mpmath import mp, mpf

from reference.numerics.calculus import Chart, Function, is_bounded
from reference.numerics.precision import ten_to
from reference.status import NoAnswer, Status

_GOLDEN_SHARE = 0.382


def best_along(f: Function, chart: Chart, j: int, digits: int) -> mpf:
    """The best value of coordinate j uphill of the chart's point, by golden section."""
    resolution = ten_to(-digits - 6)
    b, at_b = mp.zero, _at(f, chart, {})
    if at_b == mp.ninf:
        raise NoAnswer(Status.NOT_CONVERGED)
    ends = []
    for side in -1, 1:
        step = resolution
        while (value := _at(f, chart, {j: b + side * step})) > at_b:
            b, at_b, step = b + side * step, value, 16 * step
            if abs(b) > (100 if is_bounded(chart.ranges[j]) else 1e100):  # no corner, but a rise to the edge
                return chart.point[j]
        ends.append(b + side * step)
    a, c = ends
    while abs(c - a) > 3 * resolution:
        if abs(a - b) > abs(c - b):
            a, c = c, a
        middle = b + _GOLDEN_SHARE * (c - b)
        if (value := _at(f, chart, {j: middle})) > at_b:
            a, b, at_b = b, middle, value
        else:
            c = middle
    return chart.moved(j, b)


def kind(f: Function, chart: Chart, j: int, digits: int) -> Status | None:
    """OK on a sharp peak along j, BOUNDARY at a wall and NOT_CONVERGED at the end of a flat top; else None."""
    top, step = _at(f, chart, {}), ten_to(-digits)
    near, far = ([top - _at(f, chart, {j: side * k * step}) for side in (-1, 1)] for k in (1, 2))
    rounding = ten_to(-2 * digits - 20) * (1 + abs(top))
    # Twice as far from a smooth peak, the drop is four times as deep.
    is_sharp = any(drop > rounding and not wider > 3.9 * drop for drop, wider in zip(near, far, strict=True))
    if min(near) < -rounding or not is_sharp:
        return None
    if min(near) <= rounding:
        return Status.NOT_CONVERGED
    return Status.BOUNDARY if mp.inf in near else Status.OK


def are_separate(f: Function, chart: Chart, held: Sequence[int], digits: int) -> bool:
    """Whether each corner stays where it is as another coordinate moves. If not, a ridge may lead on upwards."""
    top, step = _at(f, chart, {}), ten_to(-digits)
    for (j, k), (a, b) in product(combinations(held, 2), product((-step, step), repeat=2)):
        apart = 2 * top - _at(f, chart, {j: a}) - _at(f, chart, {k: b})
        together = top - _at(f, chart, {j: a, k: b})
        if together != apart and not abs(together - apart) < min(together, apart) / 1000 + step**2:
            return False
    return True


def _at(f: Function, chart: Chart, steps: Mapping[int, mpf]) -> mpf:
    value = f(*chart.curved([steps.get(j, 0) for j in range(len(chart.point))]))
    return mp.ninf if mp.isnan(value) else value
