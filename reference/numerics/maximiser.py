"""Newton's method with a line search, which stops only at a confirmed strict local maximum."""

from collections.abc import Callable, Sequence
from typing import Any

from mpmath import matrix, mp, mpf

from reference.classical.matrices import NotDefinite, inverse
from reference.model import inputs
from reference.numerics.calculus import (
    REAL_LINE,
    Chart,
    Function,
    Range,
    Stencil,
    headroom,
    is_bounded,
    possible_lengths,
    room,
)
from reference.numerics.precision import GUARD, Measured, Point, Rows, decades, reals, rounded, settle, ten_to
from reference.status import NoAnswer, Status

_MOST_STEPS = 200
_MOST_DOUBLINGS = 3
# In the logarithm or logit of a bounded coordinate: the longest first try, and the longest move.
_FIRST_TRY, _LONGEST_MOVE = 2, 64


def maximise(f: Function, start: Any, ranges: Sequence[Range] | None = None) -> tuple[mpf, ...]:
    """A strict local maximum of f(*point) inside open `ranges`, to the ambient precision.

    f must compute at the precision it is called in. An ArithmeticError says that none was found.
    """
    point: Point = inputs.vector(start, "start")
    digits, spans = mp.dps, ranges or [REAL_LINE] * len(point)

    def chart_at(at: Point) -> Chart:
        return Chart(at, spans, possible_lengths(at, spans))

    def compute() -> list[Measured]:
        nonlocal point
        point = climb(f, reals(point), chart_at, reach=500)
        return list(zip(point, chart_at(point).units, strict=True))

    return tuple(rounded(value, digits) for value in settle(compute, digits))


def climb(f: Function, start: Point, chart_at: Callable[[Point], Chart], reach: int) -> Point:
    """The maximum uphill of `start`, with an error of about the ambient precision in the chart's units.

    There is no answer if a coordinate comes nearer to its edge, or goes farther, by over `reach` decades.
    """
    point, digits, doublings = start, mp.dps, 0
    for _ in range(_MOST_STEPS):
        chart = chart_at(point)
        if _has_run_away(start, chart, reach):
            break
        accuracy = digits * 2**doublings + chart.spare
        with mp.workdps(2 * accuracy + GUARD):
            value = f(*point)
        if (extra := headroom(value)) > GUARD:
            accuracy += extra
            with mp.workdps(2 * accuracy + GUARD):
                value = f(*point)
        stencil = Stencil(chart.curved, len(point), accuracy)
        with mp.workdps(stencil.working):
            slopes, bends = stencil.derivatives(f, value)
            step, concave = _ascent(slopes, bends, noise=ten_to(-0.75 * accuracy))
            # A last Newton step squares an error that is already below the stencil's.
            if concave and max(map(abs, step)) <= stencil.h:
                return chart.curved(step)
            higher = _line_search(f, chart, value, step, mp.fdot(slopes, step), shortest=stencil.h / 4)
        # Where no higher point shows, the function may only be too flat for this precision.
        if higher is not None:
            point = higher
        elif (doublings := doublings + 1) > _MOST_DOUBLINGS:
            break
    raise NoAnswer(Status.NOT_CONVERGED)


def _has_run_away(start: Point, chart: Chart, reach: int) -> bool:
    moves = zip(start, chart.units, chart.ranges, strict=True)
    ratios = (unit / room(value, span) for value, unit, span in moves if is_bounded(span))
    return any(decades(max(ratio, 1 / ratio)) > reach for ratio in ratios)


def _ascent(slopes: Point, bends: Rows, noise: mpf) -> tuple[list[mpf], bool]:
    """An uphill step, and whether it is Newton's own, at a point where the function is strictly concave."""
    p = len(slopes)
    try:
        covariance = inverse([[-bend for bend in row] for row in bends], noise)
        if all(covariance[j][j] * noise < 1 for j in range(p)):
            return [mp.fdot(row, slopes) for row in covariance], True
    except NotDefinite:
        pass
    # Newton's step with every curvature taken as downward, and a push that leaves a saddle.
    scales = [1 / mp.sqrt(max(abs(bends[j][j]), abs(slopes[j]), noise)) for j in range(p)]
    curvatures, axes = mp.eigsy(
        matrix([[a * bends[j][k] * b for k, b in enumerate(scales)] for j, a in enumerate(scales)])
    )
    step = [mp.zero] * p
    for i, curvature in enumerate(curvatures):
        axis = [scale * axes[j, i] for j, scale in enumerate(scales)]
        distance = mp.fdot(axis, slopes) / max(abs(curvature), noise)
        if curvature > noise and abs(distance) < 0.1:
            distance = mpf(0.1 if distance >= 0 else -0.1)
        step = [so_far + distance * part for so_far, part in zip(step, axis, strict=True)]
    return step, False


def _line_search(f: Function, chart: Chart, value: mpf, step: Sequence[mpf], slope: mpf, shortest: mpf) -> Point | None:
    """A higher point along `step`, or None if the working precision shows none."""

    def along(t: mpf) -> list[mpf]:
        return chart.curved([t * d for d in step])

    bounded = max([abs(d) for d, span in zip(step, chart.ranges, strict=True) if is_bounded(span)], default=0)
    t, shrink = mp.one / max(1, bounded / _FIRST_TRY), 2
    # Shorten the step, ever faster, until it gains a tenth of what the slope promises.
    while not (best := f(*along(t))) > value + t * slope / 10:
        t, shrink = t / shrink, 2 * shrink
        if t * max(map(abs, step)) < shortest:
            return None
    # Far from the maximum Newton's step can be much too short. The sign is a gain above a parabola's.
    if best - value > 0.55 * t * slope:
        for _ in range(64):
            if 2 * t * bounded > _LONGEST_MOVE or not (further := f(*along(2 * t))) > best:
                break
            t, best = 2 * t, further
    return along(t)
