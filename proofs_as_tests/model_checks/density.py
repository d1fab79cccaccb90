"""Whether a user's log-density is that of a law. Every other definition comes from it."""

from itertools import pairwise
from math import inf

import numpy as np
from mpmath import mp

import reference
from proofs_as_tests.harness.compare import DIGITS, holds
from proofs_as_tests.harness.evidence import Fault, Mismatch
from proofs_as_tests.model_checks.formulas import compare, describe, on_arrays, running, told_apart
from proofs_as_tests.model_checks.inputs import Point, points, typical
from reference.inference.expectations import moments
from reference.model.user_model import DropsToFloat, Own, as_model


def check_density(own: Own, theta: Point, slip: float = 0) -> None:
    """The causes are tried in order, because each would also show as the ones after it."""
    with running(own, "log_density"):
        _require_full_precision(own)
        _require_fixed_support(own)
        _require_unit_mass(own, theta, slip)
        x = typical(own, theta)
    for value, yours in zip(x, on_arrays(own, "log_density", 0, theta, x), strict=True):
        exact = reference.log_likelihood(own, [value], theta, digits=DIGITS)
        compare("log_density", describe(own, theta, value), yours, exact, scale=1)


def _require_full_precision(own: Own) -> None:
    try:
        as_model(own.model)
    except DropsToFloat as error:
        raise Fault(
            "log_density drops to float precision in {name}, so it cannot be differentiated: "
            "use xp.log, xp.lgamma and the like, not math, numpy or float()",
            name=error.args[0],
        ) from None


def _require_fixed_support(own: Own) -> None:
    """The density is positive all over the support. An edge that moves would lie between parameter values."""
    (low, high), steps = own.support, np.geomspace(1e-3, 1e3, 14)
    between = [(a + b) / 2 for a, b in pairwise(sorted({value for point in points(own) for value in point}))]
    grid = np.concatenate([between, steps, -steps, low + steps, high - steps])
    inside = {x for x in grid.round() if low <= x <= high} if own.discrete else {x for x in grid if low < x < high}
    without_density = []
    for x in sorted(inside - {-inf, inf}, key=abs):
        positive = {mp.isfinite(own.log_density(mp.mpf(x), *map(mp.mpf, at))): at for at in points(own)}
        if len(positive) == 2:
            raise Fault(
                "the support moves with the parameter: x={x} is possible at {one} but not at {other}. "
                "The theorems need one support for every parameter",
                x=f"{x:.4g}",
                one=describe(own, positive[True]),
                other=describe(own, positive[False]),
            )
        if False in positive:
            without_density.append(x)
    if without_density:
        raise Fault(
            "log_density is not finite at x={x}, inside the support {support}. Is the support narrower?",
            x=f"{without_density[0]:.4g}",
            support=own.model.support,
        )


def _require_unit_mass(own: Own, theta: Point, slip: float) -> None:
    place = describe(own, theta)
    try:
        mass = moments(own, theta, digits=DIGITS).mass + slip
    except reference.PrecisionError as error:
        raise Fault(
            "the density cannot be integrated at {place} ({cause}). "
            "It must be smooth, with finite mass and information, on a support that does not move",
            place=place,
            cause=error,
        ) from None
    try:
        holds(mass, 1)
    except Mismatch:
        raise Mismatch(
            "the density does not integrate to 1 at {place}: its total mass is {mass}. "
            "Is a constant term missing, or the support wrong?",
            place=place,
            mass=told_apart(mass, 1)[0],
        ) from None
    if abs(mass - 1) > 10.0 ** -(DIGITS + 1):
        raise Fault(
            "log_density holds a constant of float precision, so that its mass is 1 only to within {gap}: "
            "write xp.log(2 * xp.pi), not math.log(2 * math.pi), and x / 3, not x * (1 / 3)",
            gap=mp.nstr(abs(mass - 1), 1),
        )
