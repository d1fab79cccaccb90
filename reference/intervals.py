"""The profile likelihood interval: where Λ, followed outwards from the estimate, first reaches its cut-off."""

from collections.abc import Callable
from typing import Any

from gmpy2 import mpq
from mpmath import mp, mpf

from reference import inputs, tails
from reference.calculus import Chart, is_bounded
from reference.fitting import highest, read_enough, settled_maximum
from reference.models.base import Model
from reference.models.own import as_model
from reference.precision import Measured, Point, Unresolved, decades, rational, real, rounded, settle, ten_to
from reference.results import Interval
from reference.sample import Sample
from reference.status import NoAnswer, Status, warn_once


def profile_interval(model: Any, x: Any, name: str, *, level: Any = 0.95, digits: int = 50) -> Interval:
    """The values of one parameter that the likelihood ratio test does not reject.

    A side on which Λ never reaches the cut-off ends at the edge of the parameter's range.
    """
    model, digits = as_model(model), inputs.check_digits(digits)
    name, x = model.read_name(name), read_enough(model, x, {})
    level = inputs.within(inputs.number(level, "level"), 0, 1, "level", "the range")
    (low, low_status), (high, high_status) = (_end(model, x, name, level, side, digits) for side in (-1, 1))
    warn_once(low_status, high_status)
    return Interval(rounded(low, digits), rounded(high, digits), low_status, high_status)


def _end(model: Model, x: Sample, name: str, level: mpq, side: int, digits: int) -> tuple[mpf, Status]:
    try:
        theta, _ = settled_maximum(model, x, (), None, digits)
        with mp.workdps(digits + x.shared_digits + 20):
            path = _Path(model, x, name, side, theta)
        return settle(lambda: path.crossing(level), digits)[0], Status.OK
    except NoAnswer as failure:
        at_edge = failure.status is Status.BOUNDARY
        return model.parameters[name][side > 0] if at_edge else mp.nan, failure.status


class _Path:
    """One side of the profile, by the distance from the estimate in its chart."""

    def __init__(self, model: Model, x: Sample, name: str, side: int, theta: Point) -> None:
        self.model, self.x, self.name, self.side = model, x, name, side
        self.span = low, high = model.parameters[name]
        origin = theta[list(model.parameters).index(name)]
        if abs(origin - self.span[side > 0]) < ten_to(-mp.dps / 2) and model.fit_status(x, {}):
            raise NoAnswer(Status.BOUNDARY)
        if model.fit_status(x, {}):  # from an estimate on the far edge, any point just inside will do
            origin = min(max(origin, low + ten_to(-30) / x.n), mp.fsub(high, ten_to(-30) / x.n, exact=True))
        self.chart = Chart([origin], [self.span], model.lengths(theta))
        self.visited: dict[mpf, Point] = {mp.zero: theta}
        self.root: mpf | None = None

    def value(self, distance: mpf) -> mpf:
        nearness = int(distance) // 2 if is_bounded(self.span) else 0
        with mp.extradps(self.chart.spare + nearness):
            return self.chart.moved(0, self.side * distance)

    def crossing(self, level: mpq) -> list[Measured]:
        cutoff = mp.sqrt(tails.chi2_quantile(level))
        with mp.extradps(2 * decades(real(1 / level))):
            top = highest(self.model, self.x, {}, [self.visited[mp.zero]]).height

            def excess(distance: mpf) -> mpf:
                """√Λ is nearly linear in the distance."""
                drop = top - self._profile(distance)
                return mp.sign(drop) * mp.sqrt(2 * abs(drop)) / cutoff - 1

            if self.root is None:
                guess, margin = cutoff / mp.sqrt(self.x.n) / 2, mp.one
            else:
                guess, margin = self.root, ten_to(-mp.dps / 2)
            self.root = _solve(excess, guess, margin, is_bounded(self.span))
        low, high = self.span
        return [(self.value(self.root), self.chart.units[0] * self.root * (low < 0 < high))]

    def _profile(self, distance: mpf) -> mpf:
        fixed = {self.name: rational(self.value(distance))}
        nearest = min(self.visited, key=lambda seen: abs(seen - distance))
        starts = [self.visited[nearest], *self.model.rivals(self.x, fixed)]
        best = highest(self.model, self.x, fixed, starts)
        self.visited[distance] = best.theta
        return best.height


def _solve(excess: Callable[[mpf], mpf], guess: mpf, margin: mpf, bounded: bool) -> mpf:
    """The root of a function that is −1 at 0, between points of opposite sign found by leaving `guess`."""
    b, at_b = guess, excess(guess)
    for _ in range(2000):
        a, at_a = b, at_b
        b = a * (1 + margin) if at_a < 0 else a / (1 + margin)
        at_b = excess(b)
        if at_a * at_b <= 0:
            break
        if margin >= 1 and b > (16 if bounded else 1e9) and at_b < 0 and abs(at_b - at_a) < 1e-6 * -at_b:
            raise NoAnswer(Status.BOUNDARY)
        margin = min(1, margin * 1e4) if at_b < 0 else min(1e3, margin * 1e4)
    else:
        raise NoAnswer(Status.NOT_CONVERGED)
    # The Anderson–Björck rule of false position, which keeps the root bracketed.
    for _ in range(100):
        c = b - at_b * (b - a) / (at_b - at_a)
        if abs(c - b) <= ten_to(3 - mp.dps) * b:
            return c
        at_c = excess(c)
        if at_c * at_b < 0:
            a, at_a = b, at_b
        else:
            at_a *= 1 - at_c / at_b if at_c / at_b < 1 else 0.5
        b, at_b = c, at_c
    raise Unresolved("the interval's end point does not settle")
