"""Derivatives by central differences, with steps that follow each coordinate's own scale."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from math import isqrt
from typing import Any

from mpmath import matrix, mp, mpf

from reference.model import inputs
from reference.numerics.precision import (
    FLOAT_DEPTH,
    GUARD,
    Measured,
    Point,
    Rows,
    Unresolved,
    decades,
    reals,
    rounded_column,
    rounded_matrix,
    settle,
    ten_to,
)

Function = Callable[..., Any]
Range = tuple[Any, Any]
REAL_LINE: Range = (-float("inf"), float("inf"))
POSITIVE: Range = (0, float("inf"))


def is_bounded(span: Range) -> bool:
    return tuple(span) != REAL_LINE


def room(value: mpf, span: Range) -> mpf:
    """The distance to the nearer end of a range."""
    low, high = span
    return min(value - low, high - value)


def inside(span: Range, share: float = 0.375) -> float:
    """An unremarkable point of an open range, which rises with `share` from 0 to 1."""
    low, high = map(float, span)
    if mp.isinf(low):
        return 6 * share - 1.5 if mp.isinf(high) else high - 4 * (1 - share)
    return low + (4 * share + 1 if mp.isinf(high) else share * (high - low))


def possible_lengths(point: Point, ranges: Iterable[Range]) -> list[mpf]:
    """With nothing known about a function, its scale may be 1 or that of any bounded coordinate."""
    pairs = zip(point, ranges, strict=True)
    return [mp.one, *(room(value, span) for value, span in pairs if is_bounded(span))]


class Chart:
    """Coordinates around a point in which a unit step is a large one, whatever the scale of the problem.

    A bounded coordinate is measured against its distance to the edge. An unbounded one, such as a location,
    has a scale somewhere among `lengths`; their spread is paid for in `spare` digits.
    """

    def __init__(self, point: Point, ranges: Iterable[Range], lengths: Sequence[mpf]) -> None:
        self.point, self.ranges, self.lengths = point, list(ranges), lengths
        pairs = zip(point, self.ranges, strict=True)
        self.units = [room(value, span) if is_bounded(span) else max(lengths) for value, span in pairs]
        if not min(*lengths, *self.units, 1) > 0:
            raise Unresolved("a parameter cannot be told from the edge of its range")
        offsets = (decades(value / unit) for value, unit in zip(point, self.units, strict=True))
        self.spare = 2 * decades(max(lengths) / min(lengths)) + max(offsets, default=0)

    def straight(self, step: Point) -> list[mpf]:
        return [value + unit * d for value, unit, d in zip(self.point, self.units, step, strict=True)]

    def curved(self, step: Point) -> list[mpf]:
        """Bounded coordinates move in their logarithm or logit, so that no step leaves the range."""
        return [self.moved(j, d) if d else self.point[j] for j, d in enumerate(step)]

    def moved(self, j: int, d: mpf) -> mpf:
        value, (low, high) = self.point[j], self.ranges[j]
        if not is_bounded((low, high)):
            return value + self.units[j] * d
        if mp.isinf(high):
            return low + (value - low) * mp.exp(d)
        if mp.isinf(low):
            return high - (high - value) * mp.exp(-d)
        odds = (value - low) / (high - value) * mp.exp(d)
        return (low + high * odds) / (1 + odds)


class Stencil:
    """The points at which central differences give `digits` digits of a gradient and a Hessian.

    A step of 10^(-digits/2) leaves a truncation error of 10^-digits, and cancels that many digits of the
    function, which must therefore be evaluated at `working` digits.
    """

    def __init__(self, place: Callable[[Point], Point], p: int, digits: int, *, second: bool = True) -> None:
        self.p, self.h, self.working = p, ten_to(-digits / 2), 2 * digits + GUARD
        self.pairs = list(combinations(range(p), 2)) if second else []
        directions = [(j,) for j in range(p)] + self.pairs
        with mp.workdps(self.working):
            self.points = [
                place([h if j in direction else 0 for j in range(p)])
                for direction in directions
                for h in (self.h, -self.h)
            ]

    def derivatives(self, f: Function, centre: mpf) -> tuple[list[mpf], Rows]:
        """The gradient and Hessian of f, given its value at the centre. Call it at `working` digits."""
        values = [f(*point) for point in self.points]
        ahead, behind, p = values[::2], values[1::2], self.p
        width, area, twice = 2 * self.h, self.h**2, 2 * centre
        bends = [(a + b - twice) / area for a, b in zip(ahead, behind, strict=True)]
        if not mp.isfinite(mp.fsum(bends)):
            raise Unresolved("the function is not finite around the point")
        # Along the diagonal of j and k the bend is f_jj + 2 f_jk + f_kk.
        second = [[bends[j]] * p for j in range(p)]
        for (j, k), bend in zip(self.pairs, bends[p:], strict=True):
            second[j][k] = second[k][j] = (bend - bends[j] - bends[k]) / 2
        return [(ahead[j] - behind[j]) / width for j in range(p)], second


def headroom(value: mpf) -> int:
    """The digits that a large value takes up before the decimal point, where differences need them after it.

    A value past the limit comes from exponential growth, and then its derivatives are as large as itself.
    """
    if not mp.isfinite(value):
        raise Unresolved("the function is not finite at the point")
    return decades(value) if decades(value) < 2000 else 0


def settled_derivative(f: Function, chart_of: Callable[[], Chart], order: int, digits: int) -> matrix:
    """The gradient (order 1) or Hessian (order 2) of f, at the point that `chart_of` rounds afresh."""

    def compute() -> list[Measured]:
        spare = chart_of().spare
        with mp.extradps(spare):
            accuracy = mp.dps + headroom(f(*chart_of().point))
        with mp.workdps(2 * accuracy + GUARD):
            chart = chart_of()
            stencil = Stencil(chart.straight, len(chart.units), accuracy, second=order == 2)
            first, second = stencil.derivatives(f, f(*chart.point))
            sizes = [1 / unit for unit in chart.units]
            if order == 1:
                return [(slope * size, size) for slope, size in zip(first, sizes, strict=True)]
            return [(second[j][k] * a * b, a * b) for j, a in enumerate(sizes) for k, b in enumerate(sizes)]

    entries = settle(compute, digits, FLOAT_DEPTH)
    if order == 1:
        return rounded_column(entries, digits)
    p = isqrt(len(entries))
    return rounded_matrix([entries[j * p : (j + 1) * p] for j in range(p)], digits)


def gradient(f: Function, point: Any) -> matrix:
    """The gradient of a smooth function, by differences, to mpmath's precision.

    Parameters
    ----------
    f : callable
        f(*point), which computes at the precision that it is called in.
    point : sequence of numbers

    Returns
    -------
    mpmath.matrix
        A column.

    Examples
    --------
    >>> [float(slope) for slope in reference.gradient(lambda a, b: a * b**2, [1, 3])]
    [9.0, 6.0]
    """
    return _of_any_function(f, point, 1)


def hessian(f: Function, point: Any) -> matrix:
    """The Hessian of a smooth function, by differences, to mpmath's precision.

    Parameters
    ----------
    f, point
        As for `gradient`.

    Returns
    -------
    mpmath.matrix

    Examples
    --------
    >>> float(reference.hessian(lambda a, b: a * b**2, [1, 3])[0, 1])
    6.0
    """
    return _of_any_function(f, point, 2)


def _of_any_function(f: Function, point: Any, order: int) -> matrix:
    exact = inputs.vector(point, "point")

    def chart() -> Chart:
        at = reals(exact)
        return Chart(at, [REAL_LINE] * len(at), [mp.one, *(abs(value) for value in at if value)])

    return settled_derivative(lambda *at: mp.convert(f(*at)), chart, order, mp.dps)
