"""Profile likelihood intervals."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfinv

from fast.inputs import Floats, everywhere, real, require
from fast.likelihood.arguments import map_problems, position, read_sample
from fast.models.base import Codes, Fixed, Model, Peak, codes
from fast.models.own import as_model
from fast.models.rows import Index, take
from fast.status import Status, Statuses, public, warn_once

_STEPS = 150


@dataclass(frozen=True)
class Interval:
    """A side on which Λ never reaches the cut-off ends at the range's edge, with status BOUNDARY."""

    low: Any
    high: Any
    low_status: Statuses
    high_status: Statuses


def profile_interval(model: Any, x: ArrayLike, name: str, *, level: ArrayLike = 0.95) -> Interval:
    """The values of the parameter `name`, around its estimate, that the likelihood ratio test accepts."""
    model = as_model(model)
    j, level = position(model, name), real(level, "level")
    require((level > 0) & (level < 1), level, "level", "lie in (0, 1)")

    def kernel(data: Any, _: Fixed, cut: Floats) -> list[Any]:
        both, cut = np.tile(np.arange(len(cut)), 2), np.append(-cut, cut)
        data, top = take(data, both), take(model.maximise(data, {}), both)
        ends, status = model.closed_ends(data, top, j, cut) or _ends(model, data, top, j, cut)
        return [*ends.reshape(2, -1), *status.reshape(2, -1)]

    cut = np.asarray(np.sqrt(2) * erfinv(level))
    x = read_sample(model, x, len(model.parameters))
    low, high, low_status, high_status = map_problems(model, kernel, x, {}, (cut, 0))
    warn_once(low_status, high_status)
    return Interval(low, high, public(low_status), public(high_status))


class _Bracket(NamedTuple):
    """Distances along the model's path from the estimate."""

    problem: Index
    inside: Floats
    outside: Floats
    last: Floats
    last_miss: Floats  # √Λ over the cut-off, less 1
    last_overshoot: Floats
    t: Floats


def _ends(model: Model[Any], data: Any, top: Peak, j: int, cut: Floats) -> tuple[Floats, Codes]:
    """Where the signed root of Λ equals `cut`: secant steps, within a bracket once there is one."""
    count, (low, high) = len(cut), list(model.parameters.values())[j]
    ends, status = np.full(count, np.nan), np.full(count, Status.NOT_CONVERGED, np.int8)
    zero = np.zeros(count)
    now = _Bracket(np.arange(count), zero, zero + np.inf, zero, zero - 1, zero, np.abs(cut) / np.sqrt(data.n))
    least, most = max(low + 1e-307, -1e307), min(high, 1e307)
    value = model.walk(data, top, j, np.copysign(now.t, cut)).clip(least, most)
    for step in range(_STEPS):
        ratio, failure = model.likelihood_ratio(data, top, {j: value})
        miss = np.sqrt(ratio) / np.abs(cut) - 1
        accepted = miss < 0  # np.where is several times as slow on a mask with no pattern
        inside, outside = np.maximum(now.inside, now.t * accepted), np.minimum(now.outside, now.t / ~accepted)

        # √Λ is nearly proportional to t, so the secant is taken of t (1 - cut/√Λ), which is straighter still.
        overshoot = now.t * miss / (1 + miss)
        slope = (overshoot - now.last_overshoot) / (now.t - now.last) if step else 1
        secant = now.t - overshoot / slope
        sound = (inside <= secant) & (secant <= outside) & (step < 8 or step % 2 == 0)
        if not everywhere(sound):
            secant = np.where(sound, secant, np.where(inside > 0, np.sqrt(inside * outside), outside / 8))
        t = np.fmin(secant, 3 * now.t)
        following = model.walk(data, top, j, np.copysign(t, cut)).clip(least, most)

        # A secant step's error is about the product of the last two. Far out, the end is about exp t.
        found = sound & (np.abs(miss) < 1e-8) & (np.abs(miss * now.last_miss) * np.maximum(now.t, 1) ** 2 < 1e-14)
        grain = np.where(np.abs(miss) < 1e-6, 1e-14, 2e-16)  # of a time stamp, 1e-14 can be a standard error
        still = (np.abs(following - value) <= grain * np.abs(value)) & (least < value) & (value < most)
        found |= still | (outside - inside < 1e-14 * inside)
        found &= ~np.isnan(miss)
        level = (np.abs(miss - now.last_miss) < np.minimum(-miss / 2, 1e-3)) & (now.t > 2 + 2 * now.last)
        level &= model.levels_off
        edge = (outside == np.inf) & (level | ((cut < 0) & (value <= least)) | ((cut > 0) & (value >= most)))
        lost = np.isnan(miss) & ((outside - inside < 1e-3 * outside) | np.isnan(value))
        stopped = found | edge | lost
        now = _Bracket(now.problem, inside, outside, now.t, miss, overshoot, t)
        if stopped.any():
            solved, endless = now.problem[found], now.problem[edge]
            ends[solved], status[solved] = following[found], Status.OK
            ends[endless] = np.where(cut[edge] < 0, low, high)
            # On an unbounded range, a profile that is still falling has an end, which is beyond float64.
            status[endless] = codes(level[edge] | np.isfinite(high - low), Status.BOUNDARY)
            status[now.problem[lost]] = np.where(failure[lost], failure[lost], Status.NOT_CONVERGED)
            rest = np.flatnonzero(~stopped)
            now, data, top = take(now, rest), take(data, rest), take(top, rest)
            cut, following = cut[rest], following[rest]
        if not cut.size:
            break
        value = following
    return ends, status
