"""Sums and integrals over a support, which follow the probability to wherever it lies.

An integral is taken in a variable y that covers the real line (x, log x or logit x), stretched about the
density's peaks so that the tails die at once. There the trapezoid rule converges geometrically, and
singularities at the ends of the support do no harm. Every tolerance is relative.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, zip_longest

from mpmath import mp, mpf

from reference.numerics.calculus import Range
from reference.numerics.precision import GUARD, PrecisionError, decades, ten_to

# The centre and width, in y, of a bump of probability.
Peak = tuple[mpf, mpf]
LogDensity = Callable[[mpf], mpf]
# Given x, log f(x) and the rule's level of refinement, the functions to integrate. The first must be 1.
Integrand = Callable[[mpf, mpf, int], Sequence[mpf]]
# Given the integrals of the functions' absolute values, the sizes against which their errors are measured.
Sizes = Callable[[Sequence[mpf]], Sequence[mpf]]
Term = list[mpf]

_MOST_NODES_A_DIGIT = 300
_MOST_TERMS = 1000
_MOST_END_DIGITS = 20_000
_ENDLESS = "a tail does not die away, so the integral or sum may not exist"


@contextmanager
def _unfolded(y: mpf, support: Range) -> Iterator[tuple[mpf, mpf]]:
    """x and dx/dy, at a precision that tells x from the end of the support that it is near."""
    low, high = support
    if mp.isinf(low) and mp.isinf(high):
        yield y, mp.one
        return
    if abs(y) > 1e40:
        raise PrecisionError(_ENDLESS)
    if mp.isinf(low) or mp.isinf(high):
        end, sign = (low, 1) if mp.isinf(high) else (high, -1)
        gap = slope = mp.exp(y)
    else:
        end, sign = (low, 1) if y < 0 else (high, -1)
        share = 1 / (1 + mp.exp(abs(y)))
        gap = (mpf(high) - low) * share
        slope = gap * (1 - share)
    extra = decades(end / gap)
    if extra > _MOST_END_DIGITS:
        raise PrecisionError(f"the density has too much mass too near to {end} to be integrated")
    # Few distinct precisions, because special functions build their tables anew for each.
    with mp.extradps(2 ** extra.bit_length() if extra > GUARD // 2 else 0):
        yield end + sign * gap, slope


def _stretched(s: mpf, peaks: Sequence[Peak]) -> tuple[mpf, mpf]:
    """y and dy/ds, where t is the mean of asinh((y − centre) / width) over one or two peaks.

    About one peak t = 4 sinh(s/4), which tames a heavy tail. Two need an even pace between them: t = s.
    """
    (centre, width), (other_centre, other_width) = sorted([peaks[0], peaks[-1]])
    t, pace = (4 * mp.sinh(s / 4), mp.cosh(s / 4)) if len(peaks) == 1 else (s, 1)
    # In e = exp(asinh((y − centre) / width)) that is a quadratic equation.
    growth, ratio, gap = mp.exp(2 * t), width / other_width, (other_centre - centre) / other_width
    e = (gap + mp.sqrt(gap**2 + (ratio + growth) * (ratio + 1 / growth))) / (ratio + 1 / growth)
    other_e = growth / e
    steepness = 1 / (width * (e + 1 / e)) + 1 / (other_width * (other_e + 1 / other_e))
    return centre + width * (e - 1 / e) / 2, pace / steepness


def integrate(
    log_density: LogDensity, g: Integrand, sizes: Sizes, support: Range, peaks: Sequence[Peak], digits: int
) -> list[mpf]:
    """∫ g f over the support, by halving the trapezoid rule's step until no digit moves."""

    def term(s: mpf, level: int) -> Term:
        y, stretch = _stretched(s, peaks)
        with _unfolded(y, support) as (x, slope):
            return _weighted(log_density, g, x, slope * stretch, level)

    step = mpf(0.25)
    centre = term(mp.zero, 0)
    # Between two distant peaks the density is negligible too, so the walk must get past both.
    (first, width), (last, other_width) = peaks[0], peaks[-1]
    apart = (abs(last - first) + max(width, other_width)) / min(width, other_width)
    least = int(mp.asinh(apart) / 2 / step) + 2
    left = _walk((term(-k * step, 0) for k in range(1, least + 160)), centre, sizes, least, digits)
    right = _walk((term(k * step, 0) for k in range(1, least + 160)), centre, sizes, least, digits)
    terms, start = [*left, centre, *right], -len(left) * step
    estimate = _totals(terms, step)
    for level in count(1):
        if len(terms) > _MOST_NODES_A_DIGIT * max(digits, 20):
            break
        terms += [term(start + (k + 0.5) * step, level) for k in range(len(terms) - 1)]
        step /= 2
        earlier, estimate = estimate, _totals(terms, step)
        limits = _limits(terms, step, sizes, digits)
        if all(abs(new - old) <= limit for new, old, limit in zip(estimate, earlier, limits, strict=True)):
            return _without_noise(estimate, limits)
    raise PrecisionError(f"the integral does not settle to {digits} digits: is the density smooth on its support?")


def add_up(log_density: LogDensity, g: Integrand, sizes: Sizes, support: Range, digits: int) -> list[mpf]:
    """Σ g f over the integers of the support."""
    low, high = support

    def term(x: int) -> Term:
        return _weighted(log_density, g, mpf(x), mp.one, 0) if low <= x <= high else []

    if high - low <= 2 * _MOST_TERMS:
        terms = [term(x) for x in range(int(low), int(high) + 1)]
    else:
        mode = int(find_peak(log_density, support, discrete=True)[0])
        far = [mpf(x) for x in (mode - _MOST_TERMS, mode + _MOST_TERMS) if low <= x <= high]
        if any(log_density(x) > log_density(mpf(mode)) - 3 * (digits + GUARD) for x in far):
            terms = _as_ends_and_integral(log_density, g, sizes, support, digits)
        else:
            terms = [centre := term(mode)]
            for side in (-1, 1):
                outwards = range(mode + side, mode + side * 10 * _MOST_TERMS, side)
                terms += _walk(map(term, outwards), centre, sizes, 10, digits)
    return _without_noise(_totals(terms, 1), _limits(terms, 1, sizes, digits))


def _as_ends_and_integral(
    log_density: LogDensity, g: Integrand, sizes: Sizes, support: Range, digits: int
) -> list[Term]:
    """The terms of a sum that is too long to add up, with a heavy tail or a wide peak.

    By Poisson's formula, a function that varies slowly over the integers has the same sum as integral. A
    smooth window keeps the ends of the support, where it need not, out of the integral.
    """
    softness = mp.sqrt(digits + GUARD)
    inset = int(1.6 * softness**2)
    ends = [(int(end), side) for end, side in zip(support, (1, -1), strict=True) if not mp.isinf(end)]

    def window(x: mpf) -> mpf:
        depths = ((side * (x - end) - inset) / softness for end, side in ends)
        return mp.fprod(mp.erfc(-depth) / 2 for depth in depths if depth < 2 * softness)

    def windowed(x: mpf) -> mpf:
        return log_density(x) + mp.log(window(x))

    near_ends = [mpf(end + side * k) for end, side in ends for k in range(2 * inset)]
    middle = integrate(windowed, g, sizes, support, [find_peak(windowed, support)], digits)
    return [middle, *(_weighted(log_density, g, x, 1 - window(x), 0) for x in near_ends)]


def _weighted(log_density: LogDensity, g: Integrand, x: mpf, weight: mpf, level: int) -> Term:
    height = log_density(x)
    if not height < mp.inf:
        raise PrecisionError(f"the log-density is {height} at x = {mp.nstr(x, 15)}, inside the support")
    if height < -1e9 - max(0, mp.mag(weight)):  # nothing, and too dear to exponentiate
        return [mp.zero]
    weight *= mp.exp(height)
    return [weight * value for value in g(x, height, level)]


def _walk(terms: Iterator[Term], centre: Term, sizes: Sizes, least: int, digits: int) -> list[Term]:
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
    raise PrecisionError(_ENDLESS)


def _totals(terms: Sequence[Term], step: mpf, absolute: bool = False) -> list[mpf]:
    return [step * mp.fsum(column, absolute=absolute) for column in zip_longest(*terms, fillvalue=mp.zero)]


def _limits(terms: Sequence[Term], step: mpf, sizes: Sizes, digits: int) -> list[mpf]:
    return [ten_to(-digits) * size for size in sizes(_totals(terms, step, absolute=True))]


def _without_noise(values: Sequence[mpf], limits: Sequence[mpf]) -> list[mpf]:
    return [value if abs(value) > limit else mp.zero for value, limit in zip(values, limits, strict=True)]


def find_peak(log_density: LogDensity, support: Range, discrete: bool = False) -> Peak:
    """The mode and width in y, or the mode of a discrete law, where a density says nothing of them."""
    low, high = support
    span = (low - 0.5, high + 0.5) if discrete else support

    def nearest_integer(x: mpf) -> mpf:
        return mpf(min(max(mp.nint(x), low), high))

    def height(y: mpf) -> mpf:
        with _unfolded(y, span) as (x, slope):
            value = log_density(nearest_integer(x)) if discrete else log_density(x) + mp.log(slope)
            return -mp.inf if mp.isnan(value) else value

    # Walk uphill in steps that double, until b is higher than a and c on its two sides.
    a, b, c = mpf(-1), mp.zero, mp.one
    at_a, at_b, at_c = map(height, (a, b, c))
    for _ in range(2500 if mp.isinf(low) and mp.isinf(high) else 14):
        if at_b >= max(at_a, at_c):
            break
        if at_a > at_c:
            a, c, at_a, at_c = c, a, at_c, at_a
        a, b, c, at_a, at_b = b, c, 3 * c - 2 * b, at_b, at_c
        at_c = height(c)
    else:
        raise PrecisionError("the density has no peak: it keeps rising towards an end of the support")
    # Halve the longer side of the bracket until the density is about level across it.
    for _ in range(4 * mp.prec):
        if abs(a - b) > abs(c - b):
            a, c, at_a, at_c = c, a, at_c, at_a
        if at_b - min(at_a, at_c) < 0.25:
            break
        middle = (b + c) / 2
        if (at_middle := height(middle)) > at_b:
            a, at_a, b, at_b = b, at_b, middle, at_middle
        else:
            c, at_c = middle, at_middle
    if discrete:
        with _unfolded(b, span) as (x, _):
            return nearest_integer(x), mp.one
    # Widen again until the density falls, because a broad peak was level across the first bracket.
    width = abs(c - b)
    for _ in range(2500):
        if not min(height(b - width), height(b + width)) > at_b - 0.25:
            break
        width *= 2
    return b, width


def around_the_peak(log_density: LogDensity, support: Range, discrete: bool) -> list[mpf]:
    """A few values that the law could well give, spread unevenly on both sides of its mode."""
    (low, high), (centre, width) = support, find_peak(log_density, support, discrete)
    if discrete:
        far = 2 + int(mp.sqrt(abs(centre)))
        return [min(max(centre + k, low), high) for k in (0, 1, -1, 0, far, -far, 3 * far)]
    values = []
    for k in (0.3, -0.6, 0.9, -1.3, -0.1, 1.6, -2.2):
        with _unfolded(centre + k * width, support) as (x, _):
            values.append(x)
    return values
