"""Whether a user's sampler draws from the law that the log-density or the log-likelihood describes."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from mpmath import mp

import fast
from proofs_as_tests.harness.case import Point
from proofs_as_tests.harness.evidence import Fault, Mismatch
from proofs_as_tests.laws.verdict import happens
from proofs_as_tests.model_checks.density import mass
from proofs_as_tests.model_checks.draws import draw, generator, shape, small_size
from proofs_as_tests.model_checks.formulas import describe, running, told_apart
from proofs_as_tests.model_checks.means import batch_means, has_mean
from proofs_as_tests.model_checks.pieces import believed
from proofs_as_tests.model_checks.samples import from_density, is_smooth, observations
from reference.inference.expectations import mass_below
from reference.model.base import Model

_DRAWS = (500, 1000)
_LEVELS = (0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 0.99, 0.0002, 0.9998)


def check_sampler(model: Model, theta: Point, slip: float = 0) -> None:
    """A `slip` is the share of the mass that is put beyond every draw."""
    draws = _draws(model, theta)
    for cut, chance in _chances(model, theta).items():
        said = (1 - slip) * chance
        try:
            happens(draws, at_most=cut, probability=said)
        except Mismatch:
            yours, given = told_apart(np.mean(draws <= cut), said)
            raise Mismatch(
                "the sampler does not match the density at {place}: "
                "P(X ≤ {cut}) is {yours} in its draws, the density gives {given}",
                place=describe(model, theta),
                cut=f"{cut:.6g}",
                yours=yours,
                given=given,
            ) from None


@cache
def _draws(model: Model, theta: Point) -> Any:
    (low, high), draws = model.support, draw(model, theta, _DRAWS, generator("sampler", theta)).ravel()
    whole = (draws == draws.round()) | (not model.discrete)
    possible = (low <= draws) & (draws <= high) & np.isfinite(draws) & whole
    if not possible.all():
        raise Fault(
            "the sampler does not match the density at {place}: it drew {x}, which is outside the support",
            place=describe(model, theta),
            x=f"{draws[possible.argmin()]:.6g}",
        )
    return draws


@cache
def _chances(model: Model, theta: Point) -> dict[float, float]:
    """The density's P(X ≤ cut), at every cell if it can list them, and else from one tail to the other."""
    cells, total = observations(model, theta), mass(model, theta)
    if model.discrete and mp.fsum(map(mp.exp, cells.values())) > (1 - 1e-8) * total:
        below = {cut: mp.fsum(mp.exp(log_f) for x, log_f in cells.items() if x <= cut) for cut in cells}
    else:
        (low, high), cuts = model.support, from_density(model, theta, _LEVELS).tolist()
        inside = [cut for cut in cuts if model.discrete or (low + 1e-12 * abs(low) < cut < high - 1e-12 * min(abs(high), 1e300))]
        below = {cut: mass_below(model, theta, cut, digits=7) for cut in inside}
    return {cut: min(1.0, float(value / total)) for cut, value in below.items()}


class ScoreMeans(NamedTuple):
    """Batch means over small whole samples, in units that give the information a diagonal of ones."""

    n: int
    units: Any  # the score's standard deviations
    score: Any
    products: Any  # ss′
    hessian: Any


SCORE_ERROR, PRODUCT_ERROR = 0.15, 0.25  # what would show, in those units


@cache
def score_means(model: Model, theta: Point) -> ScoreMeans:
    rng, p, size = generator("score means", theta), len(theta), small_size(model, theta)
    pilot = draw(model, theta, (1000, size), rng)
    with running(model, "log_likelihood"):
        spreads = np.sqrt(np.mean(fast.score(believed(model), pilot, theta) ** 2, axis=0))
        units = np.where(spreads > 0, spreads, 1)

        def statistics(count: int) -> Any:
            batch = draw(model, theta, (count, size), rng)
            s = fast.score(believed(model), batch, theta) / units
            H = -fast.observed_information(believed(model), batch, theta) / np.outer(units, units)
            return np.hstack([s, (s[:, :, None] * s[:, None]).reshape(count, -1), H.reshape(count, -1)])

        means = batch_means(statistics, shape(pilot)[-1], np.repeat([SCORE_ERROR, PRODUCT_ERROR], [p, 2 * p * p]))
    products, hessian = (part.reshape(-1, p, p) for part in np.split(means[:, p:], 2, axis=1))
    return ScoreMeans(shape(pilot)[-1], units, means[:, :p], products, hessian)


def check_whole_sampler(model: Model, theta: Point, slip: float = 0) -> None:
    """Under the right law E s = 0 and E ss′ = −E H. A `slip` moves the first by that many standard deviations."""
    run = score_means(model, theta)
    due = [(f"s[{j}]", run.score[:, j], slip, unit) for j, unit in enumerate(run.units)]
    for j, k in zip(*np.triu_indices(len(theta) if is_smooth(model) else 0), strict=True):
        batches = run.products[:, j, k] + run.hessian[:, j, k]
        due.append((f"s[{j}] s[{k}] + H[{j}, {k}]", batches, 0, run.units[j] * run.units[k]))
    for quantity, batches, said, unit in due:
        try:
            has_mean(batches, said)
        except Mismatch:
            raise Mismatch(
                "sample and log_likelihood describe different laws at {place}: in samples of {n}, {quantity} has "
                "mean {mean}, not {due}, where s and H are the derivatives of log_likelihood",
                place=describe(model, theta),
                n=run.n,
                quantity=quantity,
                mean=f"{batches.mean() * unit:.3g}",
                due=f"{said * unit:.3g}",
            ) from None
