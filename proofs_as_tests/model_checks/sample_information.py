"""A user's expected information and asymptotic variance, for a whole sample.

The columns that a formula reads are taken as given, and the expectation is over the others. Where an entry of −H
is A + B·s in those, with s the score, its expectation is exactly A, because E s = 0. That covers every
exponential family. Any other entry is simulated.
"""

from functools import cache
from typing import Any

import numpy as np
from mpmath import mp

import fast
from proofs_as_tests.harness.case import Point
from proofs_as_tests.harness.evidence import Fault, Lacking, Mismatch, remark
from proofs_as_tests.laws.verdict import happens
from proofs_as_tests.model_checks.derivatives import observed_information, score, score_sizes
from proofs_as_tests.model_checks.draws import draw, generator, rows, sampler_of, shape, small_size
from proofs_as_tests.model_checks.formulas import Data, close, compare_piece, describe, quietly, stated, told_apart
from proofs_as_tests.model_checks.information import delta_variance, entry_sizes, estimand_gradient
from proofs_as_tests.model_checks.means import Batches, batch_means
from proofs_as_tests.model_checks.pieces import believed, states, variance_takes_columns
from proofs_as_tests.model_checks.points import points
from proofs_as_tests.model_checks.samples import datasets, is_smooth
from reference.model.base import Model

INFORMATION_ERROR, VARIANCE_ERROR = 0.02, 0.05  # what a simulation would show
_LARGE = 6000  # observations, at which an asymptotic variance is held to within a fifth of that


def check_sample_information(model: Model, theta: Point, slip: float = 0) -> None:
    to_simulate = np.zeros((len(theta),) * 2, bool)
    for i, data in enumerate(datasets(model, theta)):
        J, yours = observed_information(model, theta, i), stated(model, "information", data, theta, depth=2)
        sizes, read = entry_sizes(J), _read(model, "information", data, theta, 2)
        is_observed = np.vectorize(close)(yours, J, sizes)
        I = np.where(is_observed, J, _expectation(model, theta, i, read))
        compare_piece(model, "information", data, theta, I, sizes, describe(model, theta, data), slip)
        to_simulate |= np.isnan(I.astype(float))
        if is_observed.all() and (responses := [name for name in read if name in _responses(model)]):
            remark("information reads {names}, so it is an observed information", names=", ".join(responses))
    if to_simulate.any():
        _simulate_information(model, theta, np.nonzero(to_simulate), slip and INFORMATION_ERROR)


def check_sample_variance(model: Model, theta: Point, slip: float = 0) -> None:
    gradient, piece = estimand_gradient(model, theta), "asymptotic_variance"
    for i, data in enumerate(datasets(model, theta)):
        given, times = (data, 1) if variance_takes_columns(model) else (None, shape(data)[-1])
        I = _expectation(model, theta, i, _read(model, piece, data, theta, 0) if given else [])
        if np.isnan(I.astype(float)).any():
            I = observed_information(model, theta, i)
            if not _is_by(stated(model, piece, given, theta) / times, gradient, I):
                return _simulate_variance(model, theta, slip and VARIANCE_ERROR)
        variance = times * delta_variance(gradient, I)
        compare_piece(model, piece, given, theta, variance, 0, describe(model, theta, given), slip)
    return None


def _is_by(variance: Any, gradient: Any, information: Any) -> bool:
    g = gradient.astype(float)
    return close(variance, g @ np.linalg.pinv(information.astype(float)) @ g, 0)


def _resampled(data: Data, names: list[str], count: int) -> Data:
    """A batch of copies, with the values of the named columns drawn again from among their own."""
    rng, size = generator("resampled"), (count, *shape(data))
    return {name: rng.choice(x, size) if name in names else np.broadcast_to(x, size) for name, x in data.items()}


def _read(model: Model, piece: str, data: Data, theta: Point, depth: int) -> list[str]:
    """The columns whose values the piece depends on."""

    def changes(name: str) -> bool:
        copies = _resampled(data, [name], 3)
        others = [stated(model, piece, rows(copies, k), theta, depth) for k in range(3)]
        return not np.allclose(others, stated(model, piece, data, theta, depth), rtol=1e-12, atol=0)

    return list(filter(changes, model.columns))


@cache
def _responses(model: Model) -> list[str]:
    """The columns whose draws change with θ."""
    if not states(model, "sample"):
        return []
    one, other = (draw(model, theta, (20, 60), generator()) for theta in points(model)[:2])
    return [name for name in model.columns if not np.array_equal(one[name], other[name])]


def _expectation(model: Model, theta: Point, i: int, given: list[str]) -> Any:
    """E(−H) for a dataset where it is exactly known, and NaN in the other entries."""
    p, unknown = len(theta), np.full((len(theta),) * 2, mp.nan)
    copies = _resampled(datasets(model, theta)[i], [name for name in model.columns if name not in given], 50)
    units = np.array(score_sizes(model, theta, i), float)
    with quietly():
        s = fast.score(believed(model), copies, theta) / units
        J = (fast.observed_information(believed(model), copies, theta) / np.outer(units, units)).reshape(len(s), -1)
    terms = np.column_stack([np.ones(len(s)), s])
    if not is_smooth(model) or not np.isfinite(J).all() or len(np.unique(s.round(9), axis=0)) < p + 4:
        return unknown
    coefficients, _, rank, _ = np.linalg.lstsq(terms, J, rcond=1e-7)
    is_linear = (np.abs(terms @ coefficients - J).max(axis=0) < 1e-11 * np.abs(J).max()).reshape(p, p) & (rank > p)
    Bs = ((score(model, theta, i) / units) @ coefficients[1:]).reshape(p, p) * np.outer(units, units)
    return np.where(is_linear, observed_information(model, theta, i) - Bs, unknown)


def _on_batch(model: Model, piece: str, batch: Data, theta: Point, depth: int) -> Any:
    """The piece for each sample, which comes first."""
    values = np.moveaxis(stated(model, piece, batch, theta, depth), -1, 0)
    alone = stated(model, piece, rows(batch, -1), theta, depth)
    if not np.allclose(values[-1], alone, rtol=1e-8, atol=1e-12 * np.abs(alone).max(), equal_nan=True):
        raise Fault("{piece} mixes the samples of a batch: reduce with xp.sum, and slice as x[..., 1:]", piece=piece)
    return values


def _simulate_information(model: Model, theta: Point, where: tuple[Any, ...], slip: float) -> None:
    """Hold yours − (−H) to a mean of 0 in small samples, where a term of order 1 counts too."""
    n, yours, sizes, gaps = _information_gaps(model, theta, *map(tuple, where))
    for e, at in enumerate(zip(*where, strict=True)):
        try:
            gaps.has_mean(gaps.means[:, e], slip * sizes[e])
        except Mismatch:
            entry, place = f"information{list(map(int, at))}", f"{describe(model, theta)}, n={n}"
            raise _by_simulation(entry, place, yours[e], yours[e] - gaps.means[:, e].mean() + slip * sizes[e]) from None
    gaps.require_fine()
    remark(
        "information is simulated where it is not known exactly. An error of {percent}% of √(I_jj I_kk) would show",
        percent=round(100 * INFORMATION_ERROR),
    )


@cache
def _information_gaps(
    model: Model, theta: Point, js: tuple[int, ...], ks: tuple[int, ...]
) -> tuple[int, Any, Any, Batches]:
    """n, and for the entries (j, k) the mean of yours, its size, and the batch means of its gap from the definition."""
    if not states(model, "sample"):
        raise Lacking("sample")
    rng, size = generator("information", theta), small_size(sampler_of(model), theta)

    def simulated(count: int) -> tuple[Any, Any, Any]:
        batch = draw(model, theta, (count, size), rng)
        with quietly():
            s = fast.score(believed(model), batch, theta)
            J = fast.observed_information(believed(model), batch, theta)
        J = J if is_smooth(model) else s[..., None] * s[:, None]  # at a kink only E ss′ is the information
        return _on_batch(model, "information", batch, theta, 2)[:, js, ks], J, s

    yours, J, s = simulated(5000)
    sizes = 1000 * entry_sizes(J.mean(axis=0)).astype(float)[js, ks]
    # The score has mean 0, so taking off the part of the gap that follows it only takes off noise.
    slopes = np.linalg.lstsq(np.column_stack([np.ones(len(s)), s]), yours - J[:, js, ks])[0][1:]

    def gaps(count: int) -> Any:
        yours, J, s = simulated(count)
        return yours - J[:, js, ks] - s @ slopes

    n = shape(draw(model, theta, (2, size), rng))[-1]
    return n, yours.mean(axis=0), sizes, batch_means(gaps, n, INFORMATION_ERROR * sizes)


def _simulate_variance(model: Model, theta: Point, slip: float) -> None:
    """It speaks of the limit, so the samples are large and a gap of order 1/n is allowed."""
    yours, batches = _variance_ratios(model, theta)
    batches.require_fine()
    log_ratios = batches.means[:, 0]
    try:
        happens(log_ratios, at_most=slip - VARIANCE_ERROR / 5, probability=0.25, margin=0.3)
        happens(log_ratios, at_most=slip + VARIANCE_ERROR / 5, probability=0.75, margin=0.3)
    except Mismatch:
        place, given = f"{describe(model, theta)}, n={_LARGE}", yours * np.exp(slip - log_ratios.mean())
        raise _by_simulation("asymptotic_variance", place, yours, given) from None
    remark("asymptotic_variance is simulated. An error of {percent}% would show", percent=round(100 * VARIANCE_ERROR))


@cache
def _variance_ratios(model: Model, theta: Point) -> tuple[float, Batches]:
    """The mean of yours, and the batch means of log(yours / ∇g′I⁻¹∇g), taken to first order in −H."""
    if not states(model, "sample"):
        raise Lacking("sample")
    if not is_smooth(model):
        raise Lacking("a log-likelihood that is twice differentiable in θ")
    rng, g = generator("variance", theta), estimand_gradient(model, theta).astype(float)
    pilot = draw(model, theta, (100, _LARGE), rng)
    if shape(pilot)[-1] != _LARGE:
        raise Lacking("a sampler whose samples can grow")

    def yours(batch: Data) -> Any:
        if variance_takes_columns(model):
            return _on_batch(model, "asymptotic_variance", batch, theta, 0)
        return stated(model, "asymptotic_variance", None, theta) / _LARGE

    def curvature(batch: Data) -> Any:
        with quietly():
            return fast.observed_information(believed(model), batch, theta)

    a = np.linalg.solve(curvature(pilot).mean(axis=0), g)

    def log_ratios(count: int) -> Any:
        batch = draw(model, theta, (count, _LARGE), rng)
        return (np.log(np.fmax(yours(batch) / (a @ g), 1e-9)) + curvature(batch) @ a @ a / (a @ g) - 1)[:, None]

    stated_mean = np.mean(yours(pilot)) * (1 if variance_takes_columns(model) else _LARGE)
    return stated_mean, batch_means(log_ratios, _LARGE, 0.8 * VARIANCE_ERROR)


def _by_simulation(entry: str, place: str, yours: float, given: float) -> Mismatch:
    shown = dict(zip(("yours", "given"), told_apart(yours, given), strict=True))
    return Mismatch("{entry} at {place}: yours {yours}, simulation gives {given}", entry=entry, place=place, **shown)
