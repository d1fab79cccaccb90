"""The profile likelihood interval: where Λ, followed out from the estimate, reaches its cut-off."""

from typing import Any

from gmpy2 import mpq
from mpmath import mp, mpf

from reference.inference.fitting import highest, read_enough, settled_maximum
from reference.model import inputs
from reference.model.base import Model
from reference.model.data import Data
from reference.model.user_model import as_model
from reference.numerics import tails
from reference.numerics.calculus import Chart, is_bounded
from reference.numerics.crossing import crossing
from reference.numerics.precision import (
    GUARD,
    Measured,
    Point,
    PrecisionError,
    decades,
    rational,
    real,
    rounded,
    settle,
    ten_to,
)
from reference.results import Interval
from reference.status import NoAnswer, Status, warn_once

# In the logarithm. Near an edge other than 0 or infinity, each step of it costs digits.
_FARTHEST, _NEAREST = 10**8, 10**5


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


def _end(model: Model, x: Data, name: str, level: mpq, side: int, digits: int) -> tuple[mpf, Status]:
    try:
        theta, _ = settled_maximum(model, x, (), None, digits)
        with mp.workdps(digits + x.shared_digits + 20):
            path = _Path(model, x, name, level, side, theta)
        return settle(path.end, digits)[0], Status.OK
    except NoAnswer as failure:
        at_edge = failure.status is Status.BOUNDARY
        return model.parameters[name][side > 0] if at_edge else mp.nan, failure.status


class _Path:
    """One side of the profile, by the distance from the estimate in its chart."""

    def __init__(self, model: Model, x: Data, name: str, level: mpq, side: int, theta: Point) -> None:
        self.model, self.x, self.name, self.level, self.side = model, x, name, level, side
        self.span = low, high = model.parameters[name]
        origin = theta[list(model.parameters).index(name)]
        if model.fit_status(x, {}) is Status.BOUNDARY:
            # A probability of 0 or 1 has no chart. So near to it, Λ is still well below the cut-off.
            inset = real(level**2 / (8 * x.n))
            if abs(origin - self.span[side > 0]) < inset:
                raise NoAnswer(Status.BOUNDARY)
            origin = min(max(origin, low + inset), mp.fsub(high, inset, exact=True))
        self.chart = Chart([origin], [self.span], model.lengths(theta))
        self.visited: dict[mpf, Point] = {mp.zero: theta}
        self.root: mpf | None = None

    def value(self, distance: mpf) -> mpf:
        edge = self.span[self.side > 0]
        limit, nearness = (_NEAREST, int(distance) // 2) if edge and mp.isfinite(edge) else (_FARTHEST, 0)
        if is_bounded(self.span) and distance > limit:
            raise PrecisionError(f"an end of the interval is over exp({limit:,}) times from the estimate")
        with mp.extradps(self.chart.spare + nearness):
            return self.chart.moved(0, self.side * distance)

    def end(self) -> list[Measured]:
        cutoff, tolerance = mp.sqrt(tails.chi2_quantile(self.level)), ten_to(-mp.dps)
        with mp.extradps(GUARD // 2 + 2 * decades(1 / cutoff)):
            top = highest(self.model, self.x, {}, [self.visited[mp.zero]]).height

            def excess(distance: mpf) -> mpf:
                """√Λ over its cut-off, less 1: nearly linear in the distance."""
                drop = top - self._profile(distance)
                return mp.sign(drop) * mp.sqrt(2 * abs(drop)) / cutoff - 1

            if self.root is None:
                guess, margin = cutoff / mp.sqrt(self.x.n) / 2, mp.one
            else:
                guess, margin = self.root, tolerance**0.4
            self.root = crossing(excess, guess, margin, is_bounded(self.span), tolerance)
        low, high = self.span
        return [(self.value(self.root), self.chart.units[0] * self.root * (low < 0 < high))]

    def _profile(self, distance: mpf) -> mpf:
        fixed = {self.name: rational(self.value(distance))}
        nearest = min(self.visited, key=lambda seen: abs(seen - distance))
        starts = [self.visited[nearest], *self.model.rivals(self.x, fixed)]
        best = highest(self.model, self.x, fixed, starts)
        self.visited[distance] = best.theta
        return best.height
