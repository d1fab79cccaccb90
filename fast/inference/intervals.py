"""Profile likelihood intervals."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import erfinv

from fast.inference.arguments import position, read_sample
from fast.inference.batches import map_problems
from fast.model.base import Codes, Fixed, Model, Peak, codes
from fast.model.inputs import Floats, everywhere, real, require
from fast.model.user_model import as_model
from fast.numerics.rows import take
from fast.status import Status, Statuses, public, warn_once

_STEPS = 150
Mask = NDArray[np.bool_]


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


class _Probe(NamedTuple):
    """A try at an end, and the bracket that it leaves. All but `miss` are distances along the model's path."""

    t: Floats
    miss: Floats  # √Λ over the cut-off, less 1; NaN where Λ has no answer, which counts as outside
    overshoot: Floats  # t (1 - cut/√Λ). √Λ is nearly proportional to t, so this is nearly t less the end
    inside: Floats
    outside: Floats


def _ends(model: Model[Any], data: Any, top: Peak, j: int, cut: Floats) -> tuple[Floats, Codes]:
    """Where the signed root of Λ equals `cut`: secant steps, within a bracket once there is one."""
    problem, (low, high) = np.arange(len(cut)), list(model.parameters.values())[j]
    ends, status = np.full(len(cut), np.nan), np.full(len(cut), Status.NOT_CONVERGED, np.int8)
    least, most = max(low + 1e-307, -1e307), min(high, 1e307)

    zero, t = np.zeros(len(cut)), np.abs(cut) / np.sqrt(data.n)
    last = _Probe(t=zero, miss=zero - 1, overshoot=zero, inside=zero, outside=zero + np.inf)
    value = model.walk(data, top, j, np.copysign(t, cut)).clip(least, most)
    for step in range(_STEPS):
        ratio, failure = model.likelihood_ratio(data, top, {j: value})
        now = _probe(last, t, np.sqrt(ratio) / np.abs(cut) - 1)
        t, by_secant = _next_distance(last, now, step)
        following = model.walk(data, top, j, np.copysign(t, cut)).clip(least, most)

        still = _is_still(now, value, following) & (least < value) & (value < most)
        found = ((by_secant & _has_converged(last, now)) | still | _is_narrow(now, 1e-14)) & ~np.isnan(now.miss)
        at_limit = ((cut < 0) & (value <= least)) | ((cut > 0) & (value >= most))
        level = _is_level(last, now) & model.levels_off
        endless = (now.outside == np.inf) & (level | at_limit)
        lost = np.isnan(now.miss) & (_is_narrow(now, 1e-3) | np.isnan(value))
        last, value, stopped = now, following, found | endless | lost
        if stopped.any():
            ends[problem[found]], status[problem[found]] = following[found], Status.OK
            ends[problem[endless]] = np.where(cut[endless] < 0, low, high)
            # On an unbounded range, a profile that is still falling has an end, which is beyond float64.
            status[problem[endless]] = codes(level[endless] | np.isfinite(high - low), Status.BOUNDARY)
            status[problem[lost]] = np.where(failure[lost], failure[lost], Status.NOT_CONVERGED)
            rest = np.flatnonzero(~stopped)
            last, data, top = take(last, rest), take(data, rest), take(top, rest)
            problem, cut, t, value = problem[rest], cut[rest], t[rest], value[rest]
        if not problem.size:
            break
    return ends, status


def _probe(last: _Probe, t: Floats, miss: Floats) -> _Probe:
    accepted = miss < 0  # np.where is several times as slow on a mask with no pattern
    inside, outside = np.maximum(last.inside, t * accepted), np.minimum(last.outside, t / ~accepted)
    return _Probe(t, miss, t * miss / (1 + miss), inside, outside)


def _next_distance(last: _Probe, now: _Probe, step: int) -> tuple[Floats, Mask]:
    """The secant's root where it is in the bracket, else the bracket's middle; and which it is."""
    slope = (now.overshoot - last.overshoot) / (now.t - last.t) if step else 1
    t = now.t - now.overshoot / slope
    # At a jump the secant creeps, so after a while every other step halves the bracket.
    by_secant = (now.inside <= t) & (t <= now.outside) & (step < 8 or step % 2 == 0)
    if not everywhere(by_secant):
        t = np.where(by_secant, t, np.where(now.inside > 0, np.sqrt(now.inside * now.outside), now.outside / 8))
    # Past a level stretch the secant points at the estimate itself, which would then pass for the end.
    return np.fmax(np.fmin(t, 3 * now.t), now.t / 8), by_secant


def _has_converged(last: _Probe, now: _Probe) -> Mask:
    """A secant step's error is about the product of the last two. Far out, the end is about exp t."""
    error: Floats = np.abs(now.miss * last.miss) * np.maximum(now.t, 1) ** 2
    return (np.abs(now.miss) < 1e-8) & (error < 1e-14)


def _is_still(now: _Probe, value: Floats, following: Floats) -> Mask:
    grain = np.where(np.abs(now.miss) < 1e-6, 1e-14, 2e-16)  # of a time stamp, 1e-14 can be a standard error
    return np.abs(following - value) <= grain * np.abs(value)


def _is_narrow(now: _Probe, share: float) -> Mask:
    return now.outside - now.inside < share * now.inside


def _is_level(last: _Probe, now: _Probe) -> Mask:
    """A long stride has brought Λ hardly nearer to the cut-off."""
    return (now.t > 2 + 2 * last.t) & (np.abs(now.miss - last.miss) < np.minimum(-now.miss / 2, 1e-3))
