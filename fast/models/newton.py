"""One safeguarded Newton search, on many problems at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fast.inputs import Floats
from fast.models.base import REAL, Codes, Range, move
from fast.models.rows import Index, inverse, put, take
from fast.status import Status

_STEPS = 200
LAST_STEP = 1e-7  # a Newton step this short, in units, leaves an error near its square
_TRUSTED = 1e-4  # a Newton step this short gains too little to be judged by the values


class Expansion(NamedTuple):
    """A function to second order, with each parameter measured in its unit."""

    value: Floats
    gradient: Floats
    hessian: Floats
    units: Floats


class _Search(NamedTuple):
    problem: Index
    theta: Floats
    value: Floats
    units: Floats
    direction: Floats
    gain: Floats  # what a full Newton step promises; NaN where the function is not concave
    radius: Floats
    boost: Floats


def climb(
    expand: Callable[[Index, Floats], Expansion],
    hopeless: Callable[[Index, Floats], Codes],
    start: Floats,
    free: list[int],
    ranges: Sequence[Range],
) -> tuple[Floats, Floats, Codes]:
    """The strict local maximum uphill of each start, its value, and a status; NaN where none is reached."""
    count = start.shape[1]
    peaks, heights = np.full_like(start, np.nan), np.full(count, np.nan)
    status = np.full(count, Status.NOT_CONVERGED, np.int8)

    def survey(problem: Index, theta: Floats, radius: Floats) -> _Search:
        local = expand(problem, theta)
        direction, gain = _newton_step(local, theta, free, ranges)
        value = np.where(np.isfinite(local.value + direction.sum(axis=0)), local.value, np.nan)
        return _Search(problem, theta, value, local.units, direction, gain, radius, np.ones_like(value))

    def advance(search: _Search, factor: Floats | float) -> Floats:
        theta = search.theta.copy()
        for j, direction in zip(free, search.direction, strict=True):
            theta[j] = move(theta[j], factor * direction * search.units[j], ranges[j])
        return theta

    begun = np.flatnonzero(~np.isnan(start).any(axis=0))
    here = survey(begun, start[:, begun], np.ones(len(begun)))
    for _ in range(_STEPS):
        length = np.abs(here.direction).max(axis=0)
        arrived = (length < LAST_STEP) & (here.gain >= 0)
        verdict = hopeless(here.problem, here.theta)
        stopped = arrived | (verdict != 0) | np.isnan(here.value) | (here.radius < 1e-12)
        if stopped.any():
            done = take(here, np.flatnonzero(arrived & (verdict == 0) & ~np.isnan(here.value)))
            peaks[:, done.problem], heights[done.problem] = advance(done, 1), done.value + done.gain
            status[done.problem] = Status.OK
            status[here.problem[verdict != 0]] = verdict[verdict != 0]
            here, length = take(here, np.flatnonzero(~stopped)), length[~stopped]
        if not length.size:
            break

        factor = np.minimum(here.boost, here.radius / length)
        taken = factor * length
        there = survey(here.problem, advance(here, factor), np.maximum(here.radius, 2 * taken))
        # On an exponential wall Newton's step never shortens, so double it for as long as that lasts.
        onward = (there.direction * here.direction).sum(axis=0) > 0.9 * (here.direction**2).sum(axis=0)
        there.boost[onward] = 2 * np.maximum(factor[onward], 0.5)
        unseen = (length < _TRUSTED) | (here.gain < 1e-15 * np.abs(here.value))
        trusted = unseen & (here.gain >= 0) & ~np.isnan(there.value)
        worse = np.flatnonzero(~(trusted | (there.value > here.value)))
        if worse.size:
            put(there, worse, take(here, worse))
            there.radius[worse], there.boost[worse] = taken[worse] / 3, 1
        here = there
    return peaks, heights, status


def _newton_step(local: Expansion, theta: Floats, free: list[int], ranges: Sequence[Range]) -> tuple[Floats, Floats]:
    gradient, curvature = local.gradient[free], -local.hessian[free][:, free]
    for i, j in enumerate(free):
        if ranges[j] != REAL:  # the path of `move` bends
            bend = local.units[j] / (theta[j] - ranges[j][0]) - local.units[j] / (ranges[j][1] - theta[j])
            curvature[i, i] -= gradient[i] * bend
    direction = (inverse(curvature) * gradient).sum(axis=1)
    gain = (direction * gradient).sum(axis=0) / 2
    # A true solution is at least this long. From a curvature that is singular to rounding, it may not be.
    least = (np.abs(gradient) / np.abs(curvature).sum(axis=1)).max(axis=0)
    convex = np.flatnonzero(~(np.isfinite(gain) & (2 * np.abs(direction).max(axis=0) >= least)))
    if convex.size:
        gain[convex] = np.nan
        convex = convex[np.isfinite(curvature[..., convex].sum(axis=(0, 1)))]
        direction[:, convex] = _uphill(gradient[:, convex], curvature[..., convex])
    # A step that float64 cannot take is no step.
    direction[np.abs(direction) * local.units[free] < 2e-16 * np.abs(theta[free])] = 0
    return direction, gain


def _uphill(gradient: Floats, curvature: Floats) -> Floats:
    """Newton's step with each curvature taken as positive, and a push away from a saddle."""
    values, vectors = np.linalg.eigh(curvature.T)
    slopes = np.einsum("rjk,jr->rk", vectors, gradient)
    steps = slopes / (np.abs(values) + 1e-6 * np.abs(slopes) + 1e-300)
    steps = np.where(values < 0, np.copysign(np.maximum(np.abs(steps), 0.1), steps), steps)
    direction: Floats = np.einsum("rjk,rk->jr", vectors, steps)
    return direction
