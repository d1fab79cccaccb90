"""One safeguarded Newton search, on many problems at once.

Each step is Newton's, in log or logit where a parameter is bounded, and is cut to a trust radius. A step that
gains widens the radius; one that does not is taken back, and narrows it. Lengths are in the model's units.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fast.model.base import REAL, Codes, Range, move
from fast.model.inputs import Floats
from fast.numerics.rows import Index, inverse, put, take
from fast.status import Status

_STEPS = 200
LAST_STEP = 1e-7  # a Newton step this short leaves an error near its square
_TRUSTED = 1e-4  # a Newton step this short gains too little to be judged by the values
_LEAST_RADIUS = 1e-12  # a search that not even so short a step improves is stuck


class Expansion(NamedTuple):
    """A function to second order, with each parameter measured in its unit."""

    value: Floats
    gradient: Floats
    hessian: Floats
    units: Floats


class _Search(NamedTuple):
    problem: Index
    theta: Floats
    value: Floats  # NaN where the function or its step is not finite
    units: Floats
    direction: Floats  # Newton's step in the free parameters
    gain: Floats  # what that step promises; NaN where the function is not concave
    radius: Floats
    boost: Floats  # the multiple of the step to take, radius allowing


def climb(
    expand: Callable[[Index, Floats], Expansion],
    hopeless: Callable[[Index, Floats], Codes],
    start: Floats,
    free: list[int],
    ranges: Sequence[Range],
) -> tuple[Floats, Floats, Codes]:
    """The strict local maximum uphill of each start, its value, and a status; NaN where none is reached.

    Both callables get the numbers of the problems still searched, and their points. A start of NaN is skipped.
    """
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

    def step(here: _Search, length: Floats) -> _Search:
        factor = np.minimum(here.boost, here.radius / length)
        taken = factor * length
        there = survey(here.problem, advance(here, factor), np.maximum(here.radius, 2 * taken))
        # On an exponential wall Newton's step never shortens, so double it for as long as that lasts.
        onward = (there.direction * here.direction).sum(axis=0) > 0.9 * (here.direction**2).sum(axis=0)
        there.boost[onward] = 2 * np.maximum(factor[onward], 0.5)

        below_rounding = (length < _TRUSTED) | (here.gain < 1e-15 * np.abs(here.value))
        trusted = below_rounding & (here.gain >= 0) & ~np.isnan(there.value)
        worse = np.flatnonzero(~(trusted | (there.value > here.value)))
        if worse.size:
            put(there, worse, take(here, worse))
            there.radius[worse], there.boost[worse] = taken[worse] / 3, 1
        return there

    begun = np.flatnonzero(~np.isnan(start).any(axis=0))
    here = survey(begun, start[:, begun], np.ones(len(begun)))
    for _ in range(_STEPS):
        length, verdict = np.abs(here.direction).max(axis=0), hopeless(here.problem, here.theta)
        failed = (verdict != 0) | np.isnan(here.value)
        arrived = (length < LAST_STEP) & (here.gain >= 0) & ~failed
        stopped = arrived | failed | (here.radius < _LEAST_RADIUS)
        if stopped.any():
            done = take(here, np.flatnonzero(arrived))
            peaks[:, done.problem], heights[done.problem] = advance(done, 1), done.value + done.gain
            status[done.problem] = Status.OK
            status[here.problem[verdict != 0]] = verdict[verdict != 0]
            here, length = take(here, np.flatnonzero(~stopped)), length[~stopped]
        if not length.size:
            break
        here = step(here, length)
    return peaks, heights, status


def _newton_step(local: Expansion, theta: Floats, free: list[int], ranges: Sequence[Range]) -> tuple[Floats, Floats]:
    """(-H)⁻¹ g along the paths of `move`, and its gain g′(-H)⁻¹g / 2."""
    gradient, curvature = local.gradient[free], -local.hessian[free][:, free]
    for i, j in enumerate(free):
        if ranges[j] != REAL:  # the chain rule's term for a path that bends
            bend = local.units[j] / (theta[j] - ranges[j][0]) - local.units[j] / (ranges[j][1] - theta[j])
            curvature[i, i] -= gradient[i] * bend
    direction = (inverse(curvature) * gradient).sum(axis=1)
    gain = (direction * gradient).sum(axis=0) / 2
    # A true solution is at least this long. From a curvature that is singular to rounding, it may not be.
    least = (np.abs(gradient) / np.abs(curvature).sum(axis=1)).max(axis=0)
    not_concave = np.flatnonzero(~(np.isfinite(gain) & (2 * np.abs(direction).max(axis=0) >= least)))
    if not_concave.size:
        gain[not_concave] = np.nan
        rows = not_concave[np.isfinite(curvature[..., not_concave].sum(axis=(0, 1)))]  # or `eigh` would raise
        direction[:, rows] = _uphill(gradient[:, rows], curvature[..., rows])
    # A step that float64 cannot take is no step.
    direction[np.abs(direction) * local.units[free] < 2e-16 * np.abs(theta[free])] = 0
    return direction, gain


def _uphill(gradient: Floats, curvature: Floats) -> Floats:
    """Newton's step along each principal axis, with its curvature taken as positive."""
    values, axes = np.linalg.eigh(curvature.T)
    slopes = np.einsum("rjk,jr->rk", axes, gradient)
    steps = slopes / (np.abs(values) + 1e-6 * np.abs(slopes) + 1e-300)  # finite where the function is straight
    steps = np.where(values < 0, np.copysign(np.maximum(np.abs(steps), 0.1), steps), steps)  # away from a saddle
    direction: Floats = np.einsum("rjk,rk->jr", axes, steps)
    return direction
