"""Each piece that a user derived, against its definition, which `reference` takes from the log-density alone.

A check is given a `slip` to show that it can fail: the definition is then moved by that share of its size.
"""

from functools import cache
from typing import Any

import numpy as np
from mpmath import mp

import reference
from fast.model import xp
from proofs_as_tests.harness import options
from proofs_as_tests.harness.compare import DIGITS
from proofs_as_tests.harness.evidence import Fault, Mismatch
from proofs_as_tests.laws.verdict import happens
from proofs_as_tests.model_checks.formulas import compare, describe, listed, on_arrays, running, told_apart
from proofs_as_tests.model_checks.inputs import Point, typical
from reference.inference.expectations import mass_below, moments
from reference.model.user_model import Own

_DRAWS = (501, 1000)  # the first row chooses the cuts, and the others are counted


def check_score(own: Own, theta: Point, slip: float = 0) -> None:
    x = typical(own, theta)
    for value, yours in zip(x, on_arrays(own, "score", 1, theta, x), strict=True):
        gradient = reference.score(own, [value], theta, digits=DIGITS)
        for j, size in enumerate(_score_sizes(own, theta)):
            compare(f"score[{j}]", describe(own, theta, value), yours[j], gradient[j], size, slip)


def check_hessian(own: Own, theta: Point, slip: float = 0) -> None:
    x, sizes = typical(own, theta), _score_sizes(own, theta)
    for value, yours in zip(x, on_arrays(own, "hessian", 2, theta, x), strict=True):
        H = -reference.observed_information(own, [value], theta, digits=DIGITS)
        _compare_matrices("hessian", describe(own, theta, value), yours, H, sizes, slip)


def check_information(own: Own, theta: Point, slip: float = 0) -> None:
    (yours,) = on_arrays(own, "information", 2, theta)
    E_ss = moments(own, theta, digits=DIGITS).score_products
    _compare_matrices("information", describe(own, theta), yours, E_ss, _score_sizes(own, theta), slip)


def check_mle(own: Own, theta: Point, slip: float = 0) -> None:
    x = typical(own, theta)
    with running(own, "mle"):
        # Beside another sample, which a mean over the whole batch would mix in.
        estimates = listed(own, "mle", own.model.mle(xp, np.array([x, np.maximum(x, np.median(x))])))
        yours = [np.ravel(estimate)[0] for estimate in estimates]
    fit = reference.fit(own, x, start=theta, digits=DIGITS)
    if fit.status:
        raise Fault("the likelihood of x={x} has no maximum to compare mle with", x=x.tolist())
    for j, size in enumerate(_score_sizes(own, theta)):
        compare(f"mle[{j}]", f"x={x.tolist()}", yours[j], fit.theta[j], 1 / size, slip)


def check_sampler(own: Own, theta: Point, slip: float = 0) -> None:
    draws, chances = _draws_and_chances(own, theta)
    for cut, chance in chances.items():
        said = (1 - slip) * chance
        try:
            happens(draws, at_most=cut, probability=said)
        except Mismatch:
            yours, given = told_apart(np.mean(draws <= cut), said)
            raise Mismatch(
                "the sampler does not match the density at {place}: "
                "P(X ≤ {cut}) is {yours} in its draws, the density gives {given}",
                place=describe(own, theta),
                cut=f"{cut:.6g}",
                yours=yours,
                given=given,
            ) from None


CHECKS = {
    "score": check_score,
    "hessian": check_hessian,
    "information": check_information,
    "mle": check_mle,
    "sample": check_sampler,
}


def _compare_matrices(piece: str, place: str, yours: Any, definition: Any, sizes: list[Any], slip: float) -> None:
    for j, k in np.ndindex(len(sizes), len(sizes)):
        compare(f"{piece}[{j}, {k}]", place, yours[j, k], definition[j, k], sizes[j] * sizes[k], slip)


def _score_sizes(own: Own, theta: Point) -> list[Any]:
    """The score's standard deviations, which give every entry a size to be measured against near 0."""
    products = moments(own, theta, digits=DIGITS).score_products
    return [mp.sqrt(products[j, j]) or mp.one for j in range(len(theta))]


@cache
def _draws_and_chances(own: Own, theta: Point) -> tuple[Any, dict[float, float]]:
    """Draws, and the density's P(X ≤ cut) at cuts that other, independent draws have chosen."""
    (low, high), discrete = own.support, own.discrete
    with running(own, "sample"):
        rows = np.asarray(own.model.sample(np.random.default_rng(options.seed()), _DRAWS, *theta), float)
    if rows.shape != _DRAWS:
        raise Fault("sample must return an array of shape `size`")
    every = rows.ravel()
    possible = (low <= every) & (every <= high) & np.isfinite(every) & ((every == every.round()) | (not discrete))
    if not possible.all():
        raise Fault(
            "the sampler does not match the density at {place}: it drew {x}, which is outside the support",
            place=describe(own, theta),
            x=f"{every[possible.argmin()]:.6g}",
        )
    cuts = np.quantile(rows[0], [0.5, 0.25, 0.75, 0.1, 0.9, 0.02, 0.98], method="lower").tolist()
    inside = [cut for cut in dict.fromkeys(cuts) if discrete or low < cut < high]
    return rows[1:].ravel(), {cut: min(1.0, float(mass_below(own, theta, cut, digits=8))) for cut in inside}
