"""Integrals over a support, which follow the probability to wherever it lies.

An integral is taken in a variable y that covers the real line (x, log x or logit x), stretched about the
density's humps so that the tails die at once. There the trapezoid rule converges geometrically, and
singularities at the ends of the support do no harm. Every tolerance is relative.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise, zip_longest

from mpmath import mp, mpf

from reference.numerics.axis import ENDLESS, unfolded, x_at
from reference.numerics.calculus import Range
from reference.numerics.humps import Hump, LogDensity, find_humps, valley
from reference.numerics.precision import GUARD, PrecisionError, ten_to

# Given x, log f(x) and the rule's level of refinement, the functions to integrate. The first must be 1.
Integrand = Callable[[mpf, mpf, int], Sequence[mpf]]
# Given the integrals of the functions' absolute values, the sizes against which their errors are measured.
Sizes = Callable[[Sequence[mpf]], Sequence[mpf]]
Term = list[mpf]

_MOST_NODES_A_DIGIT = 300
GRID_STEP = 1 / 32


class SlowConvergence(PrecisionError):
    """The rule gains only a digit or so at each halving of its step, as it does across a kink."""


@dataclass(frozen=True)
class Piece:
    """A part of the support on which the density is smooth, with its humps."""

    span: Range
    humps: Sequence[Hump]

    def stretched(self, s: mpf) -> tuple[mpf, mpf]:
        """y and dy/ds, where t is the mean of asinh((y − centre) / width) over the first and last humps.

        About one hump t = 4 sinh(s/4), which tames a heavy tail. Two need an even pace between them: t = s.
        """
        if len(self.humps) == 1:
            (centre, width), quarter = self.humps[0], mp.exp(s / 4)
            e = mp.exp(2 * (quarter - 1 / quarter))
            return centre + width * (e - 1 / e) / 2, width * (e + 1 / e) * (quarter + 1 / quarter) / 4
        (centre, width), (other_centre, other_width) = min(self.humps), max(self.humps)
        # In e = exp(asinh((y − centre) / width)) that is a quadratic equation.
        growth, ratio, gap = mp.exp(2 * s), width / other_width, (other_centre - centre) / other_width
        e = (gap + mp.sqrt(gap**2 + (ratio + growth) * (ratio + 1 / growth))) / (ratio + 1 / growth)
        other_e = growth / e
        steepness = 1 / (width * (e + 1 / e)) + 1 / (other_width * (other_e + 1 / other_e))
        return centre + width * (e - 1 / e) / 2, 1 / steepness

    def x(self, s: mpf) -> mpf:
        return x_at(self.stretched(s)[0], self.span)

    @property
    def extent(self) -> mpf:
        """Between two distant humps the density is negligible too. Beyond this s, both have been passed."""
        (first, width), (last, other_width) = self.humps[0], self.humps[-1]
        return mp.asinh((abs(last - first) + max(width, other_width)) / min(width, other_width)) / 2

    def mass_about(self, log_density: LogDensity, s: mpf) -> mpf:
        """For each unit of s."""
        y, stretch = self.stretched(s)
        with unfolded(y, self.span) as (x, slope):
            return weighted(log_density, lambda *_: [1], x, slope * stretch, 0)[0]

    def grid(self, log_density: LogDensity, digits: int) -> dict[mpf, mpf]:
        """The mass about each of many evenly spaced s, out to where it is negligible at `digits`."""
        masses, extent, largest = {}, self.extent, mp.zero
        for side in -1, 1:
            for k in range(int((extent + 40) / GRID_STEP)):
                s = mpf(side * k * GRID_STEP)
                masses[s] = GRID_STEP * self.mass_about(log_density, s)
                largest = max(largest, masses[s])
                # A density may also end at a jump, which shows only with some points beyond it.
                if abs(s) > extent + 0.5 and masses[s if masses[s] else s - side / 2] <= largest * ten_to(-digits):
                    break
        return dict(sorted(masses.items()))


def pieces(log_density: LogDensity, support: Range, humps: Sequence[Hump], cuts: Sequence[mpf]) -> list[Piece]:
    """The support, divided at the values `cuts` of x and in the valleys between humps.

    The rule is densest at the ends of a piece, and a mixture's score turns fastest in its valleys.
    """
    valleys = [valley(log_density, support, *pair) for pair in pairwise(sorted(humps))]
    inner = sorted({*cuts, *(x for x in valleys if x is not None)})
    if not inner:
        return [Piece(support, humps)]
    hints = [x_at(centre + k * width, support) for centre, width in humps for k in (-1, 0, 1)]
    found = [Piece(span, find_humps(log_density, span, hints)) for span in pairwise([support[0], *inner, support[1]])]
    return [piece for piece in found if log_density(piece.x(mp.zero)) != mp.ninf]


def integrate(
    log_density: LogDensity, g: Integrand, sizes: Sizes, parts: Sequence[Piece], digits: int, *, patient: bool = True
) -> list[mpf]:
    """∫ g f over the pieces. A light one needs only the digits that it adds to those before it."""
    integrals: list[Term] = []

    def with_earlier(absolute: Sequence[mpf]) -> Sequence[mpf]:
        return sizes(_totals([list(absolute), *integrals], 1, absolute=True))

    for piece in sorted(parts, key=lambda piece: -piece.mass_about(log_density, mp.zero)):
        integrals.append(_trapezoid(log_density, g, with_earlier, piece, digits, patient))
    return summed(integrals or [[mp.zero]], sizes, digits)


def _trapezoid(log_density: LogDensity, g: Integrand, sizes: Sizes, piece: Piece, digits: int, patient: bool) -> Term:
    """∫ g f over a piece, by halving the trapezoid rule's step until no digit moves."""

    def term(s: mpf, level: int) -> Term:
        y, stretch = piece.stretched(s)
        with unfolded(y, piece.span) as (x, slope):
            return weighted(log_density, g, x, slope * stretch, level)

    step = mpf(0.25)
    centre, least = term(mp.zero, 0), int(piece.extent / step) + 2
    left = walk((term(-k * step, 0) for k in range(1, least + 160)), centre, sizes, least, digits)
    right = walk((term(k * step, 0) for k in range(1, least + 160)), centre, sizes, least, digits)
    terms, start = [*left, centre, *right], -len(left) * step
    estimate, excess = _totals(terms, step), mp.inf
    for level in count(1):
        if len(terms) > _MOST_NODES_A_DIGIT * max(digits, 20):
            break
        terms += [term(start + (k + 0.5) * step, level) for k in range(len(terms) - 1)]
        step /= 2
        earlier, estimate, limits = estimate, _totals(terms, step), _limits(terms, step, sizes, digits)
        moves = [abs(new - old) / limit for new, old, limit in zip(estimate, earlier, limits, strict=False) if limit]
        earlier_excess, excess = excess, max(moves)
        if excess <= 1:
            return _without_noise(estimate, limits)
        if not patient and level >= 3 and excess > earlier_excess / 1000:
            break
    raise SlowConvergence(f"the integral does not settle to {digits} digits: is the density smooth on its support?")


def summed(terms: Sequence[Term], sizes: Sizes, digits: int) -> list[mpf]:
    return _without_noise(_totals(terms, 1), _limits(terms, 1, sizes, digits))


def weighted(log_density: LogDensity, g: Integrand, x: mpf, weight: mpf, level: int) -> Term:
    log_f = log_density(x)
    if not log_f < mp.inf:
        raise PrecisionError(f"the log-density is {log_f} at x = {mp.nstr(x, 15)}, inside the support")
    if log_f < -1e9 - max(0, mp.mag(weight)):  # nothing, and too dear to exponentiate
        return [mp.zero]
    weight *= mp.exp(log_f)
    return [weight * value for value in g(x, log_f, level)]


def walk(terms: Iterator[Term], centre: Term, sizes: Sizes, least: int, digits: int) -> list[Term]:
    """Terms going outwards, until one is negligible in every entry or an empty one marks the end."""
    kept: list[Term] = []
    so_far, negligible = [abs(value) for value in centre], ten_to(-digits - GUARD // 2)
    for term in terms:
        if not term:
            return kept
        kept.append(term)
        so_far = [a + abs(b) for a, b in zip_longest(so_far, term, fillvalue=0)]
        if len(kept) <= least or abs(term[0]) >= negligible * so_far[0]:
            continue
        if all(abs(value) <= negligible * size for value, size in zip(term, sizes(so_far), strict=False)):
            return kept
    raise PrecisionError(ENDLESS)


def _totals(terms: Sequence[Term], step: mpf, absolute: bool = False) -> list[mpf]:
    return [step * mp.fsum(column, absolute=absolute) for column in zip_longest(*terms, fillvalue=mp.zero)]


def _limits(terms: Sequence[Term], step: mpf, sizes: Sizes, digits: int) -> list[mpf]:
    return [ten_to(-digits) * size for size in sizes(_totals(terms, step, absolute=True))]


def _without_noise(values: Sequence[mpf], limits: Sequence[mpf]) -> list[mpf]:
    return [value if abs(value) > limit else mp.zero for value, limit in zip(values, limits, strict=False)]
