"""Where the probability lies, for a density that says nothing about it."""

from collections.abc import Callable, Iterable

from mpmath import mp, mpf

from reference.numerics.axis import unfolded, x_at, y_at
from reference.numerics.calculus import Range, is_bounded
from reference.numerics.precision import PrecisionError

# The centre and width, in y, of a bump of probability.
Hump = tuple[mpf, mpf]
LogDensity = Callable[[mpf], mpf]
# A value of y, and the logarithm of y's density there.
Probe = tuple[mpf, mpf]

# In the logarithm: how far down a valley is followed, and how much lighter than the main hump another may be.
DEEPEST_VALLEY, LIGHTEST_HUMP = 1e7, 150


def _uphill(log_density: LogDensity, span: Range, start: mpf) -> Hump:
    """The hump that lies uphill of `start`."""
    probe = _prober(log_density, span)
    a, b, c = (probe(start + side) for side in (-1, 0, 1))
    # Walk uphill in steps that double, until b is higher than a and c on its two sides.
    for _ in range(2500):
        if b[1] >= max(a[1], c[1]):
            return _narrowed(probe, a, b, c)
        if a[1] > c[1]:
            a, c = c, a
        if is_bounded(span) and abs(c[0]) > 2**14:
            break
        a, b, c = b, c, probe(3 * c[0] - 2 * b[0])
    raise PrecisionError("the density has no peak: it keeps rising towards an end of the support")


def find_humps(log_density: LogDensity, span: Range, hints: Iterable[mpf]) -> list[Hump]:
    """Every hump that shows on a widening grid about the first one, or at one of the values `hints` of x or y."""
    probe, (low, high) = _prober(log_density, span), span
    farthest = 100 if is_bounded(span) else mp.inf
    hinted = {y_at(x, span) for x in hints if low < x < high} | {y for y in hints if abs(y) < farthest}
    first = max([probe(y) for y in {mp.zero, *hinted}], key=lambda at: at[1])
    centre, width = _uphill(log_density, span, first[0])
    top = probe(centre)
    grid = [top, *(probe(y) for y in hinted if abs(y - centre) > width / 8)]
    for side in -1, 1:
        for k in range(1, 90):
            if (distance := width * mp.sinh(k / 5)) > farthest:
                break
            grid.append(probe(centre + side * distance))
            if -mp.inf < grid[-1][1] < top[1] - DEEPEST_VALLEY:
                break
    # A hint beyond the grid needs a neighbour on its far side.
    grid += [probe(2 * y - centre) for y in (min(grid)[0], max(grid)[0]) if y in hinted]
    grid.sort()
    triples = zip(grid, grid[1:], grid[2:], strict=False)
    brackets = [(a, b, c) for a, b, c in triples if max(a[1], top[1] - DEEPEST_VALLEY) < b[1] >= c[1]]
    humps = [_narrowed(probe, *bracket) for bracket in brackets] or [(centre, width)]
    masses = [probe(y)[1] + mp.log(extent) for y, extent in humps]
    return [hump for hump, mass in zip(humps, masses, strict=True) if mass >= max(masses) - LIGHTEST_HUMP]


def valley(log_density: LogDensity, span: Range, first: Hump, second: Hump) -> mpf | None:
    """The x of least density between two humps, unless the dip is too shallow to matter."""
    probe, ends = _prober(log_density, span), (first[0], second[0])
    rim = min(probe(y)[1] for y in ends)
    for _ in range(3):
        grid = [probe(y) for y in mp.linspace(*ends, 9)]
        lowest = min(range(1, 8), key=lambda i: grid[i][1])
        ends = grid[lowest - 1][0], grid[lowest + 1][0]
    y, floor = grid[lowest]
    return x_at(y, span) if floor < rim - 2 else None


def _prober(log_density: LogDensity, span: Range) -> Callable[[mpf], Probe]:
    def probe(y: mpf) -> Probe:
        with unfolded(y, span) as (x, slope):
            value = log_density(x) + mp.log(slope)
            return y, mp.ninf if mp.isnan(value) else value

    return probe


def _narrowed(probe: Callable[[mpf], Probe], a: Probe, b: Probe, c: Probe) -> Hump:
    """The hump between a and c, where b is higher than both."""
    # Halve the longer side of the bracket until the density is about level across it, or b is at a jump.
    for _ in range(mp.prec):
        if abs(a[0] - b[0]) > abs(c[0] - b[0]):
            a, c = c, a
        if not b[1] - min(a[1], c[1]) > 0.25:
            break
        middle = probe((b[0] + c[0]) / 2)
        a, b, c = (b, middle, c) if middle[1] > b[1] else (a, b, middle)
    at_jump = b[1] - min(a[1], c[1]) > 0.25
    # Widen again until the density falls, because a broad hump was level across the first bracket.
    width = abs(c[0] - b[0]) or mp.eps
    for _ in range(2500):
        sides = [probe(b[0] + side * width)[1] for side in (-1, 1)]
        if not (max if at_jump else min)(sides) > b[1] - 0.25:
            break
        width *= 2
    return b[0], width
