"""Models whose maximum has no closed form, and is found by Newton's search."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fast.families.moments import moments
from fast.model.base import Codes, Fixed, Peak, Range
from fast.model.inputs import Floats
from fast.numerics.newton import Expansion, climb
from fast.numerics.rows import Index, inverse, quadratic_form, sum_tiles, take
from fast.numerics.special import remainder_rule
from fast.numerics.sums import deviations
from fast.status import Status


class Samples(NamedTuple):
    n: int
    x: Floats  # less the origin
    row: Index  # each problem's row of x
    origin: Floats
    middle: Floats  # a rough location of x
    spread: Floats  # a rough scale; 0 only for a constant sample


def centred(x: Floats, locate: Callable[[Floats], tuple[Floats, Floats]]) -> Samples:
    """`locate` gives the middle and spread. Only samples far from zero are moved: there that is exact."""
    moved = deviations(x)
    middle, spread = locate(moved)
    origin = np.where(np.abs(middle) > 16 * spread, middle, 0)
    if origin.any():
        moved = deviations(x, origin[:, None])
        middle, spread = (middle - origin, spread) if x.dtype.kind == "f" else locate(moved)
    return Samples(x.shape[1], moved, np.arange(len(x)), origin, middle, spread)


def mean_and_sd(x: Floats) -> tuple[Floats, Floats]:
    data = moments(x)
    return data.centre, data.sd


def pick(fixed: Fixed, rows: Index) -> Fixed:
    return {j: value[rows] for j, value in fixed.items()}


class Searched(ABC):
    """The fitting half of a `Model`. Inner coordinates are theta with the origin taken off the locations."""

    parameters: Mapping[str, Range]
    locations: tuple[int, ...] = ()
    sufficient = False

    @abstractmethod
    def units(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        """The log-likelihood of a tile, then its score, then its Hessian, each computed only if asked for."""

    @abstractmethod
    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        """`best_of` the model's starts. All is in inner coordinates, and `top` is the free fit if known."""

    def hopeless(self, data: Samples, theta: Floats, fixed: Fixed) -> Codes:
        """Why a search that has come to theta can reach no maximum, or 0."""
        return np.zeros(theta.shape[1], np.int8)

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        if x.dtype.kind != "f":  # 64-bit integers: take off a location before they are rounded
            origin = theta[self.locations[0]]
            x = deviations(x, origin[:, None])
            theta = np.array([value - origin * (j in self.locations) for j, value in enumerate(theta)])
        return sum_tiles(lambda *a: list(islice(self.sums(*a), order, order + 1)), x, *theta)[0]

    def height(self, data: Samples, theta: Floats) -> Floats:
        return sum_tiles(lambda *a: [next(self.sums(*a))], data.x, *theta, rows=data.row)[0]

    def at(self, data: Samples, theta: Floats) -> Peak:
        """The peak that needs no search."""
        return Peak(theta, np.zeros(len(data.row), np.int8), theta, self.height(data, theta))

    def expand(self, data: Samples, theta: Floats) -> Expansion:
        value, gradient, hessian = sum_tiles(lambda *a: list(self.sums(*a)), data.x, *theta, rows=data.row)
        return Expansion(value, gradient, hessian, self.units(theta))

    def maximise(self, data: Samples, fixed: Fixed, start: Floats | None = None) -> Peak:
        if start is not None:
            start = np.array(list(self._inward(data, dict(enumerate(start))).values()))
        peak = self._peak(data, self._inward(data, fixed), start, None)
        theta = peak.inner.copy()
        for j in self.locations:
            theta[j] += data.origin
        for j, value in fixed.items():
            theta[j] = np.where(peak.status, np.nan, value)
        return peak._replace(theta=theta)

    def distance(self, data: Samples, top: Peak, j: int, value: Floats) -> Floats:
        difference: Floats = top.inner[j] - self._inward(data, {j: value})[j] + self._rounded_off(data, top.inner)[j]
        return difference

    def _rounded_off(self, data: Samples, peak: Floats, fixed: Collection[int] = ()) -> Floats:
        """What a peak many units from zero lost in rounding, which one more Newton step finds."""
        lost, free = np.zeros_like(peak), [j for j in range(len(peak)) if j not in fixed]
        coarse = np.flatnonzero((np.abs(peak) > 1e3 * self.units(peak))[free].any(axis=0))
        if coarse.size:
            local = self.expand(take(data, coarse), peak[:, coarse])
            step = (inverse(-local.hessian[free][:, free]) * local.gradient[free]).sum(axis=1)
            lost[np.ix_(np.array(free), coarse)] = step * local.units[free]
        return lost

    def likelihood_ratio(self, data: Samples, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        held = self._peak(data, self._inward(data, fixed), None, top)
        ratio = self.twice_drop(data, top, held, fixed)
        status = np.where(top.status, top.status, held.status)
        beaten = np.flatnonzero(ratio < 0)
        if beaten.size:  # `top` was not the highest peak: climb on from the constrained one
            some, higher = take(data, beaten), take(held, beaten)
            restarted = self.best_of(some, {}, [higher.inner])
            ratio[beaten], status[beaten] = self.twice_drop(some, restarted, higher, fixed), restarted.status
        return ratio, status

    def climb(self, data: Samples, fixed: Fixed, starts: Sequence[Floats]) -> Peak:
        """The maximum from every start, one start's problems after another's."""
        again = np.tile(np.arange(len(data.row)), len(starts))
        data, start = take(data, again), np.concatenate(starts, axis=1)
        for j, value in fixed.items():
            start[j] = value[again]
        theta, height, status = climb(
            lambda problems, theta: self.expand(take(data, problems), theta),
            lambda problems, theta: self.hopeless(take(data, problems), theta, fixed),
            start,
            [j for j in range(len(start)) if j not in fixed],
            list(self.parameters.values()),
        )
        return Peak(theta, status, theta, height)

    def best_of(self, data: Samples, fixed: Fixed, starts: Sequence[Floats]) -> Peak:
        """The highest of the maxima uphill of the starts."""
        peaks = self.climb(data, fixed, starts)
        return peaks if len(starts) == 1 else highest(peaks, peaks.height, len(starts))

    def _inward(self, data: Samples, values: Fixed) -> Fixed:
        return {j: value - data.origin if j in self.locations else value for j, value in values.items()}

    def _peak(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        if len(fixed) == len(self.parameters):
            return self.at(data, np.array(list(fixed.values())))
        peak = self.search(data, fixed, start, top)
        peak.status[(peak.status != 0) & (data.spread == 0)] = Status.CONSTANT_SAMPLE
        return peak

    def twice_drop(self, data: Samples, top: Peak, held: Peak, fixed: Collection[int]) -> Floats:
        """2(ℓ(top) - ℓ(held)). Where that difference is lost in rounding, an integral of the Hessian."""
        ratio = 2 * (top.height - held.height)
        rounding = 2e-15 * (np.abs(top.height) + data.n)
        # Λ keeps 6 digits of itself, so that it has its sign and an interval its ends, and 10 of max(Λ, 1).
        lost = np.flatnonzero((ratio < 1e6 * rounding) | (rounding > 2e-11 * np.maximum(ratio, 1)))
        if lost.size:
            some, begin, end = take(data, lost), top.inner[:, lost], held.inner[:, lost]
            step = end - begin + (self._rounded_off(some, end, fixed) - self._rounded_off(some, begin))
            integral = np.zeros(len(lost))  # Taylor's remainder, since the score at the top is 0
            for t, weight in zip(*remainder_rule(4), strict=True):
                local = self.expand(some, begin + t * step)
                integral -= 2 * weight * quadratic_form(local.hessian, step / local.units)
            # Four nodes cannot follow the Hessian from one peak to another.
            same_peak = np.abs(step / local.units).max(axis=0) < 1e-3
            sound = (np.abs(integral - ratio[lost]) < 4 * rounding[lost]) | (same_peak & (ratio[lost] < 0))
            ratio[lost[sound]] = integral[sound]
        return ratio


def highest(peaks: Peak, merit: Floats, starts: int) -> Peak:
    """Each problem's peak of greatest merit, or its first start's failure."""
    best = np.nan_to_num(merit, nan=-np.inf).reshape(starts, -1).argmax(axis=0)
    return take(peaks, best * len(best) + np.arange(len(best)))
