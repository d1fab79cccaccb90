"""The climb to a confirmed local maximum, or to the limit that a function rises to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mpmath import mp, mpf

from reference.model import inputs
from reference.numerics import corners
from reference.numerics.axis import y_at
from reference.numerics.calculus import REAL_LINE, Chart, Function, Range, is_bounded, possible_lengths, room
from reference.numerics.newton import Newton
from reference.numerics.precision import GUARD, Measured, Point, Unresolved, decades, reals, rounded, settle, ten_to
from reference.status import NoAnswer, Status

_MOST_STEPS = 200
_MOST_DOUBLINGS = 3
_MOST_JAMS = 4

ChartAt = Callable[[Point], Chart]


@dataclass(frozen=True)
class Summit:
    """Where a climb ends: at a strict maximum (OK), near an edge (BOUNDARY) or on a flat top (NOT_CONVERGED)."""

    point: Point
    status: Status
    # The point, with the edge in place of each coordinate that runs to one.
    limit: Point


def maximise(f: Function, start: Any, ranges: Sequence[Range] | None = None) -> tuple[mpf, ...]:
    """The strict local maximum of a smooth function that lies uphill of `start`.

    Parameters
    ----------
    f : callable
        f(*point), which computes at the precision that it is called in.
    start : sequence of numbers
    ranges : sequence of (low, high), optional
        Each coordinate's open range. By default it is the real line.

    Returns
    -------
    tuple of mpf
        The point, to mpmath's precision. An ArithmeticError says that there is none.

    Examples
    --------
    >>> [float(t) for t in reference.maximise(lambda t: t - t**2, [0])]
    [0.5]
    """
    point: Point = inputs.vector(start, "start")
    digits, spans = mp.dps, ranges or [REAL_LINE] * len(point)

    def chart_at(at: Point) -> Chart:
        return Chart(at, spans, possible_lengths(at, spans))

    def compute() -> list[Measured]:
        nonlocal point
        point = climb(f, reals(point), chart_at, reach=500).point
        return list(zip(point, chart_at(point).units, strict=True))

    return tuple(rounded(value, digits) for value in settle(compute, digits))


def climb(f: Function, start: Point, chart_at: ChartAt, reach: int) -> Summit:
    """The strict maximum of a smooth f uphill of `start`, to about the ambient precision in the chart's units.

    There is no answer if a coordinate comes nearer to its edge, or goes farther, by over `reach` decades.
    """
    point, doublings = start, 0
    for _ in range(_MOST_STEPS):
        chart = chart_at(point)
        if _has_run_away(start, chart, reach):
            break
        newton = Newton(f, chart, mp.dps * 2**doublings + chart.spare)
        if top := newton.maximum():
            return Summit(top, Status.OK, top)
        # Where no higher point shows, the function may only be too flat for this precision.
        if move := newton.move():
            point = move.point
        elif (doublings := doublings + 1) > _MOST_DOUBLINGS:
            break
    raise NoAnswer(Status.NOT_CONVERGED)


def climb_anywhere(f: Function, start: Point, chart_at: ChartAt, reach: int) -> Summit:
    """As `climb`, for an f that may have kinks, may be flat on top, or may level off towards an edge."""
    point, negligible = start, ten_to(-mp.dps)
    # From where nearly all has been gained, only a coordinate that runs to an edge goes far.
    nearly_there, gain, length = start, mp.inf, mp.zero
    gains: list[mpf] = []
    level_steps = jams = 0
    while not _is_too_slow(gains):
        chart = chart_at(point)
        if gain > 1e-3 and _has_run_away(start, chart, reach):
            raise NoAnswer(Status.COLLAPSED)
        if _has_run_away(start, chart, reach + 5 * mp.dps):
            break
        try:
            newton = Newton(f, chart, mp.dps + chart.spare)
        except Unresolved:  # beside a wall, beyond which f is no number
            return _on_corners(f, point, chart_at, reach)
        if top := newton.maximum():
            return Summit(top, Status.OK, top) if newton.is_smooth() else _on_corners(f, point, chart_at, reach)
        if (move := newton.move()) is None:
            is_level = newton.promise < negligible
            return _level(nearly_there, chart) if is_level else _on_corners(f, point, chart_at, reach)
        # Towards a strict maximum the steps shrink fast, and away from an edge the gains grow.
        is_level = newton.promise < negligible and move.gain <= min(gain, negligible) and newton.length > length / 100
        level_steps = level_steps + 1 if is_level else 0
        if level_steps == 2:
            return _level(nearly_there, chart_at(move.point))
        jams += move.share < 1e-3 and move.gain > 1e-15
        if jams == _MOST_JAMS:
            jams += 1  # so that corners are looked for once
            if summit := _at_corners(f, move.point, chart_at, reach):
                return summit
        if move.gain > 1e-6:
            nearly_there = move.point
        point, gain, length = move.point, move.gain, newton.length
        gains.append(gain)
    raise NoAnswer(Status.NOT_CONVERGED)


def _is_too_slow(gains: Sequence[mpf]) -> bool:
    """Along a ridge that narrows as it nears an edge, the gains fall too slowly to reach the digits wanted."""
    if len(gains) < 60 or (latest := max(gains[-5:])) > 1e-6:
        return len(gains) >= _MOST_STEPS
    decades_a_step = max(mp.log10(max(gains[-35:-30]) / latest) / 30, 0)
    return len(gains) >= _MOST_STEPS or bool(mp.dps + mp.log10(latest) > decades_a_step * (_MOST_STEPS - len(gains)))


def _has_run_away(start: Point, chart: Chart, reach: int) -> bool:
    moves = zip(start, chart.units, chart.ranges, strict=True)
    ratios = (unit / room(value, span) for value, unit, span in moves if is_bounded(span))
    return any(decades(max(ratio, 1 / ratio)) > reach for ratio in ratios)


def _level(earlier: Point, chart: Chart) -> Summit:
    def limit(before: mpf, now: mpf, span: Range) -> mpf:
        if is_bounded(span):
            distance = y_at(now, span) - y_at(before, span)
            return mpf(span[distance > 0]) if abs(distance) > 4 else now
        return mp.sign(now) * mp.inf if abs(now) > 1.3 * abs(before) + 1e-3 * min(chart.units) else now

    limits = list(map(limit, earlier, chart.point, chart.ranges))
    return Summit(chart.point, Status.NOT_CONVERGED if limits == list(chart.point) else Status.BOUNDARY, limits)


def _on_corners(f: Function, point: Point, chart_at: ChartAt, reach: int) -> Summit:
    if summit := _at_corners(f, point, chart_at, reach):
        return summit
    raise NoAnswer(Status.NOT_CONVERGED)


def _at_corners(f: Function, start: Point, chart_at: ChartAt, reach: int) -> Summit | None:
    """Hold the coordinates whose best value is at a kink, and climb in the others. None if there is no such."""
    point, digits = list(start), mp.dps + chart_at(start).spare
    for _ in range(5):
        with mp.workdps(2 * digits + 4 * GUARD):
            held = []
            for j in range(len(point)):
                point[j] = corners.best_along(f, chart_at(point), j, digits)
                if corners.kind(f, chart_at(point), j, digits) is not None:
                    held.append(j)
        if not held:
            return None
        rest = _with_some_held(f, point, held, chart_at, reach)
        point = list(rest.point)
        with mp.workdps(2 * digits + 4 * GUARD):
            kinds = [corners.kind(f, chart_at(point), j, digits) for j in held]
            if not corners.are_separate(f, chart_at(point), held, digits):
                break
        if None not in kinds:
            return Summit(point, max(status for status in [rest.status, *kinds] if status is not None), rest.limit)
    raise NoAnswer(Status.NOT_CONVERGED)


def _with_some_held(f: Function, point: Point, held: list[int], chart_at: ChartAt, reach: int) -> Summit:
    free = [j for j in range(len(point)) if j not in held]

    def whole(values: Point) -> Point:
        moved = dict(zip(free, values, strict=True))
        return [moved.get(j, value) for j, value in enumerate(point)]

    def part_chart(values: Point) -> Chart:
        chart = chart_at(whole(values))
        return Chart(values, [chart.ranges[j] for j in free], chart.lengths)

    if not free:
        return Summit(point, Status.OK, point)
    top = climb_anywhere(lambda *values: f(*whole(values)), [point[j] for j in free], part_chart, reach)
    return Summit(whole(top.point), top.status, whole(top.limit))
