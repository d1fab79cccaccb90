"""A user's model held against the definitions. Each check says where a slip is, in the user's own terms.

The definitions come from the log-density alone, through `reference`. What the user derived is evaluated on
arrays, as `fast` will evaluate it. `says` turns a definition's value into the one claimed: twins spoil it.
"""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
from mpmath import mp

import reference
from fast.models import xp
from proofs_as_tests.harness import options
from proofs_as_tests.harness.compare import DIGITS, holds
from proofs_as_tests.harness.evidence import Fault, Finding, Mismatch
from proofs_as_tests.laws.verdict import happens
from reference.expectations import mass_below, moments
from reference.models.own import DropsToFloat, Own, as_model
from reference.quadrature import around_the_peak

Point = tuple[float, ...]
Says = Callable[[Any], Any]
_DRAWS = (501, 1000)  # the first row chooses the cuts, and the others are counted


def density(says: Says, model: Any, theta: Point, points: Sequence[Point]) -> None:
    """The causes are tried in order, because each would also show as the ones after it."""
    with _running(model, "log_density"):
        _require_full_precision(model)
        _require_fixed_support(model, points)
        _require_unit_mass(says, model, theta)
        x = _typical(model, theta)
    for value, yours in zip(x, _on_arrays(model, "log_density", 0, theta, x), strict=True):
        exact = reference.log_likelihood(model, [value], theta, digits=DIGITS)
        _locate("log_density", _place(model, theta, value), yours, exact, scale=1)


def score(says: Says, model: Any, theta: Point) -> None:
    x = _typical(model, theta)
    for value, yours in zip(x, _on_arrays(model, "score", 1, theta, x), strict=True):
        gradient = says(reference.score(model, [value], theta, digits=DIGITS))
        for j, size in enumerate(_score_sizes(model, theta)):
            _locate(f"score[{j}]", _place(model, theta, value), yours[j], gradient[j], size)


def hessian(says: Says, model: Any, theta: Point) -> None:
    x = _typical(model, theta)
    for value, yours in zip(x, _on_arrays(model, "hessian", 2, theta, x), strict=True):
        second = says(-reference.observed_information(model, [value], theta, digits=DIGITS))
        _locate_in_matrix("hessian", _place(model, theta, value), yours, second, _score_sizes(model, theta))


def information(says: Says, model: Any, theta: Point) -> None:
    (yours,) = _on_arrays(model, "information", 2, theta)
    products = says(moments(model, theta, digits=DIGITS).score_products)
    _locate_in_matrix("information", _place(model, theta), yours, products, _score_sizes(model, theta))


def mle(says: Says, model: Any, theta: Point) -> None:
    x = _typical(model, theta)
    with _running(model, "mle"):
        # Beside another sample, which a mean over the whole batch would mix in.
        estimates = _listed(model, "mle", model.mle(xp, np.array([x, np.maximum(x, np.median(x))])))
        yours = [np.ravel(estimate)[0] for estimate in estimates]
    fit = reference.fit(model, x, start=theta, digits=DIGITS)
    if fit.status:
        raise Fault("the likelihood of x={x} has no maximum to compare mle with", x=x.tolist())
    top = says(fit.theta)
    for j, size in enumerate(_score_sizes(model, theta)):
        _locate(f"mle[{j}]", f"x={x.tolist()}", yours[j], top[j], 1 / size)


def sample(says: Says, model: Any, theta: Point) -> None:
    draws, chances = _draws_and_chances(model, theta)
    for cut, chance in chances.items():
        try:
            happens(draws, at_most=cut, probability=says(chance))
        except Mismatch:
            yours, given = _told_apart(np.mean(draws <= cut), says(chance))
            raise Mismatch(
                "the sampler does not match the density at {place}: "
                "P(X ≤ {cut}) is {yours} in its draws, the density gives {given}",
                place=_place(model, theta),
                cut=f"{cut:.6g}",
                yours=yours,
                given=given,
            ) from None


PIECES = {check.__name__: check for check in (score, hessian, information, mle, sample)}


def _require_full_precision(model: Any) -> None:
    try:
        as_model(model)
    except DropsToFloat as error:
        raise Fault(
            "log_density drops to float precision in {name}, so it cannot be differentiated: "
            "use xp.log, xp.lgamma and the like, not math, numpy or float()",
            name=error.args[0],
        ) from None


def _require_fixed_support(model: Any, points: Sequence[Point]) -> None:
    """The density is positive all over the support. An edge that moves would lie between parameter values."""
    own, steps = Own(model), np.geomspace(1e-3, 1e3, 14)
    low, high = own.support
    between = [(a + b) / 2 for a, b in pairwise(sorted({value for point in points for value in point}))]
    grid = np.concatenate([between, steps, -steps, low + steps, high - steps])
    inside = {x for x in grid.round() if low <= x <= high} if own.discrete else {x for x in grid if low < x < high}
    without_density = []
    for x in sorted(inside - {-inf, inf}, key=abs):
        positive = {mp.isfinite(own.log_density(mp.mpf(x), *map(mp.mpf, at))): at for at in points}
        if len(positive) == 2:
            raise Fault(
                "the support moves with the parameter: x={x} is possible at {one} but not at {other}. "
                "The theorems need one support for every parameter",
                x=f"{x:.4g}",
                one=_place(model, positive[True]),
                other=_place(model, positive[False]),
            )
        if False in positive:
            without_density.append(x)
    if without_density:
        raise Fault(
            "log_density is not finite at x={x}, inside the support {support}. Is the support narrower?",
            x=f"{without_density[0]:.4g}",
            support=model.support,
        )


def _require_unit_mass(says: Says, model: Any, theta: Point) -> None:
    place = _place(model, theta)
    try:
        mass = moments(model, theta, digits=DIGITS).mass
    except reference.PrecisionError as error:
        raise Fault(
            "the density cannot be integrated at {place} ({cause}). "
            "It must be smooth, with finite mass and information, on a support that does not move",
            place=place,
            cause=error,
        ) from None
    try:
        holds(mass, says(1))
    except Mismatch:
        raise Mismatch(
            "the density does not integrate to 1 at {place}: its total mass is {mass}. "
            "Is a constant term missing, or the support wrong?",
            place=place,
            mass=_told_apart(mass, 1)[0],
        ) from None
    if abs(mass - 1) > 10.0 ** -(DIGITS + 1):
        raise Fault(
            "log_density holds a constant of float precision, so that its mass is 1 only to within {gap}: "
            "write xp.log(2 * xp.pi), not math.log(2 * math.pi), and x / 3, not x * (1 / 3)",
            gap=mp.nstr(abs(mass - 1), 1),
        )


@cache
def _typical(model: Any, theta: Point) -> Any:
    """Values from the bulk of the law, cut to a few digits so that a message can be checked by hand."""
    own = Own(model)
    values = around_the_peak(lambda x: own.log_density(x, *map(mp.mpf, theta)), own.support, own.discrete)
    if own.discrete:
        return np.array(values, float)
    low, high = own.support
    rooms = (min(max(values) - min(values), x - low, high - x) for x in values)
    short = (round(float(x), 2 - int(mp.floor(mp.log10(room)))) for x, room in zip(values, rooms, strict=True))
    return np.array([x for x in short if low < x < high])


def _on_arrays(model: Any, piece: str, depth: int, theta: Point, *x: Any) -> Any:
    """One of the user's formulas, which returns lists `depth` deep. The result has a first axis for x."""
    shape = (2, len(x[0]) if x else 1)  # a batch of two samples

    def stacked(value: Any, depth: int) -> Any:
        if depth:
            return np.stack([stacked(entry, depth - 1) for entry in _listed(model, piece, value)], axis=1)
        return np.broadcast_to(np.asarray(value, float), shape)[0]

    with _running(model, piece):
        arguments = [*(np.tile(values, (2, 1)) for values in x), *(np.full((2, 1), value) for value in theta)]
        return stacked(getattr(model, piece)(xp, *arguments), depth)


def _listed(model: Any, piece: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple) or len(value) != len(model.parameters):
        raise Fault(
            "{piece} must return a plain list with one entry for each of {names}; a matrix is a list of such lists",
            piece=piece,
            names=", ".join(model.parameters),
        )
    return value


def _score_sizes(model: Any, theta: Point) -> list[Any]:
    """The score's standard deviations, which give every entry a size to be measured against near 0."""
    products = moments(model, theta, digits=DIGITS).score_products
    return [mp.sqrt(products[j, j]) or mp.one for j in range(len(theta))]


@cache
def _draws_and_chances(model: Any, theta: Point) -> tuple[Any, dict[float, float]]:
    """Draws, and the density's P(X ≤ cut) at cuts that other, independent draws have chosen."""
    (low, high), discrete = model.support, Own(model).discrete
    with _running(model, "sample"):
        rows = np.asarray(model.sample(np.random.default_rng(options.seed()), _DRAWS, *theta), float)
    if rows.shape != _DRAWS:
        raise Fault("sample must return an array of shape `size`")
    every = rows.ravel()
    possible = (low <= every) & (every <= high) & np.isfinite(every) & ((every == every.round()) | (not discrete))
    if not possible.all():
        raise Fault(
            "the sampler does not match the density at {place}: it drew {x}, which is outside the support",
            place=_place(model, theta),
            x=f"{every[possible.argmin()]:.6g}",
        )
    cuts = np.quantile(rows[0], [0.5, 0.25, 0.75, 0.1, 0.9, 0.02, 0.98], method="lower").tolist()
    inside = [cut for cut in dict.fromkeys(cuts) if discrete or low < cut < high]
    return rows[1:].ravel(), {cut: min(1.0, float(mass_below(model, theta, cut, digits=8))) for cut in inside}


@contextmanager
def _running(model: Any, piece: str) -> Iterator[None]:
    """An exception in the user's code becomes a message with its line."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Finding:
        raise
    except Exception as error:
        file = getattr(getattr(getattr(model, piece), "__code__", None), "co_filename", None)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        cause = f"{type(error).__name__}: {error}"
        if not frames:
            raise Fault("{piece} gave an unusable result ({cause})", piece=piece, cause=cause) from None
        fields = {"piece": piece, "line": frames[-1].lineno, "cause": cause}
        if isinstance(error, TypeError | ValueError) and piece != "sample":
            raise Fault(
                "{piece} failed at line {line} ({cause}). It must work on arrays and at high precision: "
                "use xp's functions, not math, numpy or scipy, and xp.where, not `if`",
                **fields,
            ) from None
        raise Fault("{piece} failed at line {line} ({cause})", **fields) from None


def _locate_in_matrix(piece: str, place: str, yours: Any, definition: Any, sizes: Sequence[Any]) -> None:
    for j, k in np.ndindex(len(sizes), len(sizes)):
        _locate(f"{piece}[{j}, {k}]", place, yours[j, k], definition[j, k], sizes[j] * sizes[k])


def _locate(entry: str, place: str, yours: Any, definition: Any, scale: Any) -> None:
    try:
        holds(definition, yours, scale=scale)
    except Finding:
        yours, given = _told_apart(yours, definition)
        raise Mismatch(
            "{entry} at {place}: yours {yours}, the definition gives {given}",
            entry=entry,
            place=place,
            yours=yours,
            given=given,
        ) from None


def _told_apart(a: Any, b: Any) -> tuple[str, str]:
    """Two numbers to three digits, or to as many as it takes to show that they differ."""
    shown = [(f"{float(a) + 0:.{digits}g}", f"{float(b):.{digits}g}") for digits in range(3, 17)]
    return next((pair for pair in shown if pair[0] != pair[1]), shown[0])


def _place(model: Any, theta: Point, x: float | None = None) -> str:
    named = [*zip(model.parameters, theta, strict=True), *([] if x is None else [("x", x)])]
    return ", ".join(f"{name}={value:.15g}" for name, value in named)
