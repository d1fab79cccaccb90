"""The highest point of a likelihood, over the parameters that are not fixed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from gmpy2 import mpq
from mpmath import mp, mpf

from reference.inference.starts import scouted_starts
from reference.model.base import Fixed, Model, Regular
from reference.model.data import Data
from reference.numerics.calculus import Chart, is_bounded
from reference.numerics.maximiser import Summit, climb, climb_anywhere
from reference.numerics.precision import GUARD, Measured, Point, decades, real, reals, settle, ten_to
from reference.status import NoAnswer, Status

Penalty = Callable[[Point], mpf]
# All but the first of a model's starts lie near their peaks, so one that trails by this much cannot win.
_TOO_FAR_BEHIND = 0.5


@dataclass(frozen=True)
class Maximum:
    """With the status BOUNDARY or NOT_CONVERGED, `loglik` is a limit at an edge, or the level of a flat top."""

    theta: Point
    loglik: mpf
    status: Status
    # θ, with the edge in place of each parameter that runs to one.
    limit: Point
    # The natural size of each parameter.
    units: Point


def all_starts(model: Model, x: Data, fixed: Fixed) -> Sequence[Point]:
    # A regular family's own starts are enough, but on a long sample each exact step that floats can save is dear.
    is_long = model.one_peak and not model.discrete and len(x.margins[0].counts) > 200
    return model.starts(x, fixed) if isinstance(model, Regular) and not is_long else scouted_starts(model, x, fixed)


def highest(model: Model, x: Data, fixed: Fixed, starts: Sequence[Point] | None = None) -> Maximum:
    """The best of the maxima uphill of `starts`, or of the model's own, at the ambient precision."""
    best: Maximum | None = None
    failure, unfinished = Status.COLLAPSED, mp.ninf
    with mp.extradps(x.shared_digits):
        tried = all_starts(model, x, fixed) if starts is None else starts
        for start in tried:
            if best and model.log_likelihood(x, reals(start)) < best.loglik - _TOO_FAR_BEHIND:
                continue
            if unfinished > mp.ninf:
                break
            try:
                found = uphill(model, x, fixed, start)
            except NoAnswer as error:
                failure = error.status
                if failure is Status.NOT_CONVERGED and not isinstance(model, Regular) and len(tried) > 1:
                    unfinished = max(unfinished, model.log_likelihood(x, reals(start)))
                continue
            # Of maxima that tie, as a symmetric sample's do, the first is taken.
            if best is None or found.loglik - best.loglik > ten_to(2 - mp.dps) * (1 + abs(best.loglik)):
                best = found
    if best is None:
        raise NoAnswer(Status.CONSTANT_SAMPLE if x.is_constant else failure)
    if unfinished > best.loglik + 1e-6:
        raise NoAnswer(Status.NOT_CONVERGED)
    return _flat_or_edge(model, x, fixed, best) if best.status is Status.NOT_CONVERGED and starts is None else best


def _flat_or_edge(model: Model, x: Data, fixed: Fixed, flat: Maximum) -> Maximum:
    """A start may lie so far out that the rise to an edge looks flat. A climb from further in tells them apart."""
    with suppress(NoAnswer), mp.extradps(x.shared_digits):
        again = uphill(model, x, fixed, model.starts(x, fixed)[0])
        if again.status is Status.BOUNDARY and flat.loglik - again.loglik < ten_to(x.shared_digits + 2 - mp.dps):
            return again
    return flat


def uphill(model: Model, x: Data, fixed: Fixed, start: Point, penalty: Penalty | None = None) -> Maximum:
    """The local maximum of ℓ, less any `penalty`. A family's short cuts hold for ℓ alone."""
    model.require_maximum(x, fixed)
    search = Model.search(model, x, fixed, start) if penalty else model.search(x, fixed, start)
    is_regular, of_data = isinstance(model, Regular) and not penalty, x.lengths

    def lengths(theta: Point) -> Point:
        """A location is found to the digits of the data, even under a scale that is fixed far wider."""
        own = model.lengths(theta)
        if all(map(is_bounded, search.ranges)):
            return own
        return [*own, min(*of_data, *own)] if is_regular else [*own, *of_data]

    def objective(*free: mpf) -> mpf:
        theta = search.theta(free)
        return model.log_likelihood(x, theta) - (penalty(theta) if penalty else 0)

    def chart_at(free: Point) -> Chart:
        theta = search.theta(free)
        if free:
            model.require_hope(x, fixed, theta)
        return Chart(reals(free), search.ranges, lengths(theta))

    # An estimate is at most a low power of the numbers that it is made from.
    extremes = [margin.sorted[end] for margin in x.margins for end in (0, -1)]
    reach = 40 + 2 * x.shared_digits + 2 * _span([mp.one, *extremes, *fixed.values(), *search.start])
    with mp.extradps(chart_at(search.start).spare):
        free = reals(search.start)
    method = climb if is_regular else climb_anywhere
    summit = method(search.objective or objective, free, chart_at, reach) if free else Summit([], Status.OK, [])
    with mp.extradps(mp.dps + chart_at(summit.point).spare):
        theta = model.labelled(search.theta(summit.point), fixed)
        if not mp.isfinite(loglik := model.log_likelihood(x, theta)):
            raise NoAnswer(Status.NOT_CONVERGED)
        # Only a free parameter whose range holds 0 can be 0 by cancellation.
        unit = min(lengths(theta))
        units = [unit * (name not in fixed and low < 0 < high) for name, (low, high) in model.parameters.items()]
        limit = search.theta(summit.limit) if summit.status else theta
        return Maximum(theta, loglik, summit.status or search.status, limit, units)


@lru_cache(maxsize=256)
def settled_maximum(
    model: Model, x: Data, fixed: tuple[tuple[str, mpq], ...], start: Point | None, digits: int
) -> Maximum:
    """To `digits`, and with the guard digits still on. Where a parameter has no limit, that is NaN."""
    passes: list[Maximum] = []

    def compute() -> list[Measured]:
        begin = passes[-1].theta if passes else start
        passes.append(best := highest(model, x, dict(fixed), None if begin is None else [begin]))
        if not best.status or isinstance(model, Regular):
            return [*zip(best.theta, best.units, strict=True), (best.loglik, 1)]
        is_zero = abs(best.loglik) < ten_to(-digits - GUARD // 2)  # as for separated data
        return [(mp.zero, mp.zero)] * len(best.theta) + [(mp.zero, mp.zero) if is_zero else (best.loglik, 1)]

    # The mean of -1, 1 and 1e-200 is small, and is not 0.
    with mp.workdps(GUARD):
        depth = 50 + _span(value for margin in x.margins for value in margin.counts)
    *theta, loglik = settle(compute, digits, depth)
    first, *_, last = passes
    if not last.status or isinstance(model, Regular):
        return replace(last, theta=theta, loglik=loglik, limit=theta)

    def limit(j: int, edges: Sequence[Any]) -> mpf:
        # The first pass has the longest way to go, so it is the one that shows what runs to an edge.
        rough, fine = first.limit[j], last.limit[j]
        if rough in edges:
            return rough
        return fine if abs(fine - rough) <= ten_to(-digits) * max(abs(fine), last.units[j]) else mp.nan

    limits = [limit(j, span) for j, span in enumerate(model.parameters.values())]
    return replace(last, loglik=loglik, status=first.status or last.status, limit=limits)


def _span(values: Iterable[Any]) -> int:
    """The decades between the smallest and the largest size, zeros apart."""
    sizes = [abs(real(value)) for value in values if value] or [mp.one]
    return decades(max(sizes) / min(sizes))
