"""The profile of a function g of the parameters, found by pulling g towards a target.

A maximum of ℓ less a penalty on g is also a maximum of ℓ among the points with its own value of g. So each target
gives an exact point of the profile, with no constraint to solve. The penalty is K (h - target)² / 2, where
h = asinh((g - ĝ)/se) keeps a far end within reach. The three numbers are carried as more parameters, all fixed.
"""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from fast.inference.derived import Derived
from fast.inference.likelihood import Fixed, Likelihood, Peak, pick, status_of_ratio
from fast.inference.multistart import Multistart, Problems
from fast.model import formula, xp
from fast.model.formula import symmetric
from fast.model.graph import ancestors
from fast.model.inputs import Floats
from fast.model.program import stacked
from fast.model.protocol import REAL
from fast.model.trace import Traced, node_of, record
from fast.numerics.newton import Expansion
from fast.numerics.rows import inverse, quadratic_form, take
from fast.status import Codes, Status

_STIFFNESS = 30  # K, against a curvature of about 1 in the profile


class Tethered(Multistart):
    """`data.x` is a pair: the samples as `exact` and as `general` keep them."""

    def __init__(self, exact: Likelihood[Any], function: Callable[..., Any]) -> None:
        super().__init__(exact.model)
        self.exact, self.columns, self.p = exact, exact.columns, len(exact.ranges)
        self.general = exact if isinstance(exact, Derived) else Derived(exact.model)
        self.ranges = [*exact.ranges, REAL, REAL, REAL]
        theta, _ = formula.parameter_symbols(self.p + 3)
        try:
            g = record(lambda *point: function(xp, *point), *theta[: self.p])
            estimate, error, target = map(Traced, theta[self.p :])
            penalty = _STIFFNESS / 2 * (np.arcsinh((Traced(g) - estimate) / error) - target) ** 2
            self.function = formula.pointwise(g, (), self.p)
            self.penalty = formula.pointwise(node_of(penalty), (), self.p + 3)
        except TypeError as cause:
            wanted = f"(xp, {', '.join(exact.parameters)}), written with xp's functions, that gives one number"
            raise ValueError(f"name must be a parameter's name or a function {wanted}: {cause}") from cause
        self.used = [j for j in range(self.p) if theta[j] in ancestors([g])]

    def ends(self, search: Callable[..., Any], data: Problems, given: Fixed, cut: Floats) -> tuple[Floats, Codes]:
        """The lower ends and then the upper. `search` finds the targets at which Λ meets the cut-off."""
        if all(j in given for j in self.used):
            raise ValueError("name must be a function of at least one parameter that is not fixed")
        both = np.tile(np.arange(len(data.row)), 2)
        top = take(self._top(data, given), both)
        data, given = take(data, both), pick(given, both) | {j: top.point[j] for j in (self.p, self.p + 1)}
        targets, status = search(self, self.p + 2, data, top, given, cut)
        far = np.isinf(targets)
        held = self._held(data, top, given | {self.p + 2: np.where(far, 40 * np.sign(targets), targets)})
        ends, (estimate, error, _) = self._value(held.point), top.point[self.p :]
        # Where the profile never crosses, the end is the function's value with the parameters at their edges.
        limit = np.where(np.abs(ends - estimate) > 1e9 * error, targets, self._value(held.theta))
        ends = np.where(far, np.where(held.status == Status.BOUNDARY, limit, np.nan), ends)
        ends = np.where(far & (np.abs(self._value(held.point) - estimate) > 1e9 * error), targets, ends)
        status[far] = Status.BOUNDARY
        status[(status == 0) & np.isnan(held.loglik)] = Status.NOT_CONVERGED
        return np.where((status == 0) | far, ends, np.nan), status

    def _top(self, data: Problems, given: Fixed) -> Peak:
        """The fit, with the estimate of g, its standard error and a target of 0."""
        peak = self.exact.maximise(take(data.x[0], data.row), given)
        point = peak.point if self.exact is self.general else np.where(peak.status, np.nan, peak.theta)
        if self.exact is not self.general and (edges := np.flatnonzero(peak.status == Status.BOUNDARY)).size:
            point[:, edges] = self.general.maximise(take(self._inner(data), edges), pick(given, edges)).point
        local, free = self.general.expand(self._inner(data), point), self.exact.free(given)
        slopes = stacked(self.function.gradient(*point[..., None], *local.units[..., None]), len(data.row))[free]
        error = np.sqrt(quadratic_form(inverse(-local.hessian[np.ix_(free, free)]), slopes))
        # Near an edge the curvature can be so slight that it gives no scale.
        error = np.fmin(error, np.abs(slopes).sum(axis=0))
        more = np.array([self._value(point), np.where(error > 0, error, 1e-3), np.zeros(len(error))])
        loglik = np.where(peak.status == 0, local.value, peak.loglik)
        return Peak(np.vstack([peak.theta, more]), peak.status, np.vstack([point, more]), loglik)

    def _held(self, data: Problems, top: Peak, fixed: Fixed) -> Peak:
        """The point of the profile for a target, with ℓ itself."""
        held = self.search(data, fixed, None, top)
        return held._replace(loglik=held.loglik + self._penalty(held.point))

    def further_ratio(self, data: Problems, top: Peak, fixed: Fixed, given: Fixed) -> tuple[Floats, Codes]:
        held = self._held(data, top, given | fixed)
        ratio = 2 * (top.loglik - held.loglik)
        return np.where((ratio < 0) & (ratio > -1e-6), 0, ratio), status_of_ratio(top, held)

    def walk(self, data: Problems, top: Peak, j: int, t: Floats) -> Floats:
        target: Floats = np.arcsinh(t * np.sqrt(data.n)) + 2 * t * np.sqrt(data.n) / _STIFFNESS
        return target

    def summarise(self, x: Any) -> Problems:
        general = self.general.summarise(x)
        return general._replace(x=(general if self.exact is self.general else self.exact.summarise(x), general))

    def _inner(self, data: Problems) -> Problems:
        inner: Problems = data.x[1]._replace(row=data.row)
        return inner

    def _value(self, point: Floats) -> Floats:
        value: Floats = stacked(self.function.value(*point[: self.p, :, None]), point.shape[1])[0]
        return value

    def _penalty(self, point: Floats) -> Floats:
        penalty: Floats = stacked(self.penalty.value(*point[..., None]), point.shape[1])[0]
        return np.where(self.exact.admits(point[: self.p]), penalty, np.nan)

    def value(self, data: Problems, point: Floats) -> tuple[Floats, Floats]:
        loglik, rounding = self.general.value(self._inner(data), point[: self.p])
        return loglik - self._penalty(point), rounding

    def expand(self, data: Problems, point: Floats) -> Expansion:
        local, p, count = self.general.expand(self._inner(data), point[: self.p]), self.p, point.shape[1]
        units, penalty = np.vstack([local.units, np.zeros((3, count))]), self._penalty(point)
        gradient = -stacked(self.penalty.gradient(*point[..., None], *units[..., None]), count)
        hessian = -symmetric(stacked(self.penalty.hessian(*point[..., None], *units[..., None]), count), p + 3)
        gradient[:p] += local.gradient
        hessian[:p, :p] += local.hessian
        return Expansion(local.value - penalty, gradient, hessian, units, local.rounding + 1e-15 * penalty)

    def observed(self, data: Problems) -> list[Floats]:
        return self.general.observed(self._inner(data))

    def suggestions(self, data: Problems, fixed: Fixed) -> list[Floats]:
        return []

    def derivative(self, x: Any, theta: Floats, order: int) -> Floats:
        raise NotImplementedError

    def information(self, theta: Floats) -> Floats:
        raise NotImplementedError

    def lr_statistic(self, data: Any, top: Peak, held: Peak, fixed: Collection[int]) -> Floats:
        raise NotImplementedError
