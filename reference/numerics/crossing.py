"""Where a function of a distance, negative at 0, crosses zero: the search for one end of an interval."""

from collections.abc import Callable

from mpmath import mp, mpf

from reference.numerics.precision import PrecisionError
from reference.status import NoAnswer, Status

# A distance, and the function's value there.
Probe = tuple[mpf, mpf]


def crossing(excess: Callable[[mpf], mpf], guess: mpf, margin: mpf, bounded: bool, tolerance: mpf) -> mpf:
    """`guess` is thought right to the relative `margin`. A `bounded` distance is a logarithm or a logit."""
    return _root(excess, *_bracket(excess, guess, margin, bounded), tolerance)


def _bracket(excess: Callable[[mpf], mpf], guess: mpf, margin: mpf, bounded: bool) -> tuple[Probe, Probe]:
    """Two probes of opposite sign, found by leaving `guess`."""
    b, at_b = _probe(excess, mp.zero, guess)
    for _ in range(2000):
        a, at_a = b, at_b
        b, at_b = _probe(excess, a, a * (1 + margin) if at_a < 0 else a / (1 + margin))
        if at_a * at_b <= 0:
            return (a, at_a), (b, at_b)
        levelled_off = margin == 1 and abs(at_b - at_a) < 1e-9 * -at_b
        if levelled_off and b > (48 if bounded else 1e20):
            raise NoAnswer(Status.BOUNDARY)
        if bounded and b > 12 and at_b < min(at_a, -1):  # above the maximum and rising, to a mixture's pole
            raise NoAnswer(Status.COLLAPSED)
        margin = min(margin * 1e4, 1 if at_b < 0 else 1e3)
    raise NoAnswer(Status.NOT_CONVERGED)


def _probe(excess: Callable[[mpf], mpf], known: mpf, target: mpf) -> Probe:
    """At `target`, or on the way to it: past the interval's end the nuisance may have no maximum."""
    for _ in range(5):
        try:
            return target, excess(target)
        except NoAnswer as failure:
            if failure.status is Status.BOUNDARY:
                raise
        target = known + (target - known) / 4
    return target, excess(target)


def _root(excess: Callable[[mpf], mpf], first: Probe, second: Probe, tolerance: mpf) -> mpf:
    """The Anderson–Björck rule of false position, which keeps the root between opposite signs."""
    (a, at_a), (b, at_b) = first, second
    for _ in range(100):
        c = b - at_b * (b - a) / (at_b - at_a)
        if abs(c - b) <= tolerance * b:
            return c
        at_c = excess(c)
        if abs(b - a) < 1e-6 * b and abs(at_c) > 1e-3:  # a jump, which the caller can tell from a crossing
            return c
        if at_c * at_b < 0:
            a, at_a = b, at_b
        else:
            at_a *= 1 - at_c / at_b if at_c / at_b < 1 else 0.5
        b, at_b = c, at_c
    raise PrecisionError("an end of the interval does not settle")
