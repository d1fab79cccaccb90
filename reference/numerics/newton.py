"""One step of Newton's method, in a chart, with a line search."""

from collections.abc import Sequence
from typing import NamedTuple

from mpmath import matrix, mp, mpf

from reference.classical.matrices import NotDefinite, form, inverse
from reference.numerics.calculus import Chart, Function, Stencil, headroom, is_bounded
from reference.numerics.precision import GUARD, Point, Rows, ten_to

# In the logarithm or logit of a bounded coordinate: the longest first try, and the longest move.
_FIRST_TRY, _LONGEST_MOVE = 2, 64


class Move(NamedTuple):
    """`share` is the part of Newton's step that was taken."""

    point: Point
    gain: mpf
    share: mpf


class Newton:
    """The slopes and curvatures of f at a chart's point, to `accuracy` digits, and the step that they suggest."""

    def __init__(self, f: Function, chart: Chart, accuracy: int) -> None:
        self.f, self.chart = f, chart
        with mp.workdps(2 * accuracy + GUARD):
            self.value = f(*chart.point)
        if (extra := headroom(self.value)) > GUARD:
            accuracy += extra
            with mp.workdps(2 * accuracy + GUARD):
                self.value = f(*chart.point)
        self.stencil = Stencil(chart.curved, len(chart.point), accuracy)
        with mp.workdps(self.stencil.working):
            slopes, bends = self.stencil.derivatives(f, self.value)
            # Along a level direction, rounding alone would make for an enormous step.
            rounding = ten_to(-accuracy - 2)
            self.slopes = [slope if abs(slope) > rounding * self.stencil.h else mp.zero for slope in slopes]
            self.bends = [[bend if abs(bend) > rounding else mp.zero for bend in row] for row in bends]
            self.step, self.is_concave = _ascent(self.slopes, self.bends, chart, noise=ten_to(-0.75 * accuracy))
            self.promise, self.length = mp.fdot(self.slopes, self.step), max(map(abs, self.step))

    def maximum(self) -> Point | None:
        """A last step squares an error that is already below the stencil's."""
        with mp.workdps(self.stencil.working):
            return self.chart.curved(self.step) if self.is_concave and self.length <= self.stencil.h else None

    def is_smooth(self) -> bool:
        """Whether the parabola holds beyond the stencil. Astride a kink it does not."""
        with mp.workdps(self.stencil.working):
            step = [8 * self.stencil.h / mp.sqrt(j + 1) for j in range(len(self.step))]
            bend = form(step, self.bends, step) / 2
            rise = self.f(*self.chart.curved(step)) - self.value - mp.fdot(self.slopes, step)
            return bool(abs(rise - bend) < abs(bend) / 100)

    def move(self) -> Move | None:
        with mp.workdps(self.stencil.working):
            return _line_search(self.f, self.chart, self.value, self.step, self.promise, self.stencil.h / 4)


def _ascent(slopes: Point, bends: Rows, chart: Chart, noise: mpf) -> tuple[list[mpf], bool]:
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
        # A nearly level direction must not use up the whole step.
        distance /= max(1, _logged_length(chart, axis) * abs(distance) / _FIRST_TRY)
        step = [so_far + distance * part for so_far, part in zip(step, axis, strict=True)]
    return step, False


def _logged_length(chart: Chart, step: Point) -> mpf:
    return max([abs(d) for d, span in zip(step, chart.ranges, strict=True) if is_bounded(span)], default=mp.zero)


def _line_search(f: Function, chart: Chart, value: mpf, step: Sequence[mpf], slope: mpf, shortest: mpf) -> Move | None:
    """A higher point along `step`, or None if the working precision shows none."""

    def along(t: mpf) -> list[mpf]:
        return chart.curved([t * d for d in step])

    bounded = _logged_length(chart, step)
    t = first = mp.one / max(1, bounded / _FIRST_TRY)
    shrink = 2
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
    return Move(along(t), best - value, t / first)
