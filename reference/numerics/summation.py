"""Sums over the integers of a support, which follow the probability to wherever it lies."""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf

from mpmath import mp, mpf

from reference.numerics.calculus import Range
from reference.numerics.humps import DEEPEST_VALLEY, LIGHTEST_HUMP, LogDensity, find_humps
from reference.numerics.precision import GUARD
from reference.numerics.quadrature import Integrand, Sizes, Term, integrate, pieces, summed, walk, weighted

MOST_CELLS = 2000


def as_steps(log_density: LogDensity, support: Range) -> tuple[LogDensity, Range]:
    """The continuous law that spreads each integer's probability over the numbers nearest to it."""
    low, high = support
    at_integer = cache(log_density)
    return lambda x: at_integer(_nearest_cell(x, support)), (low - 0.5, high + 0.5)


def find_modes(log_density: LogDensity, support: Range, hints: Sequence[mpf]) -> list[int]:
    """The top of each hump that shows on a widening grid, at a hint or at an end. The highest comes first."""
    low, high = support

    @cache
    def log_f(x: int) -> mpf:
        value = log_density(mpf(x)) if low <= x <= high else mp.ninf
        return mp.ninf if mp.isnan(value) else value

    grid = {int(_nearest_cell(x, support)) for x in (0, *hints, *support) if abs(x) < inf}
    centre = max(grid, key=log_f)
    for side in -1, 1:
        for k in range(200):
            grid.add(x := centre + side * int(1.3**k))
            if not low <= x <= high or -inf < log_f(x) < log_f(centre) - DEEPEST_VALLEY:
                break
    cells = [min(grid) - 1, *sorted(grid), max(grid) + 1]
    triples = zip(cells, cells[1:], cells[2:], strict=False)
    modes = {_top_between(log_f, a, b, c) for a, b, c in triples if log_f(a) < log_f(b) >= log_f(c)} or {centre}
    least = max(map(log_f, modes)) - LIGHTEST_HUMP
    return sorted((x for x in modes if log_f(x) >= least), key=lambda x: -log_f(x))


def _top_between(log_f: Callable[[int], mpf], a: int, b: int, c: int) -> int:
    while abs(c - a) > 2:
        if abs(a - b) > abs(c - b):
            a, c = c, a
        middle = (b + c) // 2
        a, b, c = (b, middle, c) if log_f(middle) > log_f(b) else (a, b, middle)
    return b


def is_wide(log_density: LogDensity, support: Range, modes: Sequence[int], digits: int) -> bool:
    """Whether a heavy tail or a broad hump leaves too many terms to add."""
    far = [x for mode in modes for x in (mode - MOST_CELLS // 2, mode + MOST_CELLS // 2)]
    negligible = log_density(mpf(modes[0])) - 3 * (digits + GUARD)
    return any(log_density(mpf(x)) > negligible for x in far if support[0] <= x <= support[1])


def add_up(
    log_density: LogDensity, g: Integrand, sizes: Sizes, support: Range, hints: Sequence[mpf], digits: int
) -> list[mpf]:
    """Σ g f over the integers of the support."""
    low, high = support
    if high - low <= MOST_CELLS:
        every = [weighted(log_density, g, mpf(x), mp.one, 0) for x in range(int(low), int(high) + 1)]
        return summed(every, sizes, digits)
    modes = find_modes(log_density, support, hints)
    if is_wide(log_density, support, modes, digits):
        return summed(_as_ends_and_integral(log_density, g, sizes, support, hints, digits), sizes, digits)
    terms: dict[int, Term] = {}

    def new_term(x: int) -> Term:
        if x in terms or not low <= x <= high:
            return []
        terms[x] = weighted(log_density, g, mpf(x), mp.one, 0)
        return terms[x]

    for mode in modes:
        if new_term(mode):
            for side in -1, 1:
                outwards = range(mode + side, mode + side * 5 * MOST_CELLS, side)
                walk(map(new_term, outwards), terms[modes[0]], sizes, 10, digits)
    return summed(list(terms.values()), sizes, digits)


def _nearest_cell(x: mpf, support: Range) -> mpf:
    return mpf(min(max(mp.nint(x), support[0]), support[1]))


def _as_ends_and_integral(
    log_density: LogDensity, g: Integrand, sizes: Sizes, support: Range, hints: Sequence[mpf], digits: int
) -> list[Term]:
    """The terms of a sum that is too long to add up.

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
    parts = pieces(windowed, support, find_humps(windowed, support, hints), [])
    middle = integrate(windowed, lambda x, _, level: g(x, log_density(x), level), sizes, parts, digits)
    return [middle, *(weighted(log_density, g, x, 1 - window(x), 0) for x in near_ends)]
