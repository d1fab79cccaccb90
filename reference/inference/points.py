"""Values of x from all over a distribution, found from its density, which need not have mass 1."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from mpmath import mp, mpf

from reference.inference.distribution import Distribution, distribution
from reference.numerics import quadrature, summation
from reference.numerics.axis import x_at
from reference.numerics.humps import find_humps
from reference.numerics.quadrature import Piece

_DIGITS = 14
_TAILS = (1e-10, 1e-6, 1e-3, 0.02)
_LEVELS = (*_TAILS, 0.11, 0.24, 0.38, 0.53, 0.66, 0.79, 0.9, *(1 - tail for tail in _TAILS))
_MOST_LISTED = 150


def kinks(model: Any, theta: Any) -> list[float]:
    """The values of x at which log f, or one of its first few derivatives, jumps."""
    law = distribution(model, theta)
    with mp.workdps(2 * _DIGITS + law.spare):
        return [_shortened(kink, law.length_at(kink), _DIGITS) for kink in law.kinks(_DIGITS)]


def quantiles(model: Any, theta: Any, levels: Sequence[float]) -> list[float]:
    """Roughly: to two digits in a tail, and to more in the middle."""
    law = distribution(model, theta)
    with mp.workdps(2 * _DIGITS + law.spare):
        return [float(x) for x in _quantiles(law, levels)]


def spread_points(model: Any, theta: Any) -> list[float]:
    """Short values, in order: every cell of a finite support, or else every hump, both tails and each kink's sides."""
    law = distribution(model, theta)
    with mp.workdps(2 * _DIGITS + law.spare):
        log_density = law.log_density()
        points = _spread_cells(law) if law.model.discrete else _spread_values(law)
        return sorted(float(x) for x in points if mp.isfinite(log_density(mpf(x))))


def _spread_cells(law: Distribution) -> set[int]:
    low, high = law.support
    if high - low <= summation.MOST_CELLS:
        return set(range(low, high + 1))
    marks = [int(x) for x in _quantiles(law, _LEVELS)]
    first, last = min(marks), max(marks)
    cells = {*marks, *range(first, last + 1, 1 + (last - first) // _MOST_LISTED)}
    for mode in summation.find_modes(law.log_density(), law.support, law.hints):
        cells |= {*range(mode - 20, mode + 21)}
    return {x for x in cells if low <= x <= high and (first <= x <= last or x - low < 3)}


def _spread_values(law: Distribution) -> set[float]:
    (low, high), cuts = law.model.support, law.kinks(_DIGITS)
    values = _quantiles(law, _LEVELS)
    values += [x_at(centre + k * width, law.support) for centre, width in law.humps for k in (-1.7, -0.45, 0.3, 1.3)]
    values += [kink + k * law.length_at(kink) for kink in cuts for k in (-0.13, -0.011, 0.012, 0.17)]
    points = set()
    for x in values:
        if low < x < high:
            length, to_kink = law.length_at(x), min([abs(x - kink) for kink in cuts], default=mp.inf)
            if to_kink > length / 1000:
                points.add(_shortened(x, min(length, to_kink, x - low, high - x), 3))
    return {x for x in points if low < x < high}


def _shortened(x: mpf, unit: mpf, figures: int) -> float:
    """To so many figures of the unit, so that a message can be checked by hand."""
    return round(float(x), figures - 1 - int(mp.floor(mp.log10(unit)))) + 0.0


def _quantiles(law: Distribution, levels: Sequence[float]) -> list[mpf]:
    if cells := _cells(law):
        values, below = list(cells), _cumulative(list(cells.values()))
        return [values[min(i, len(values) - 1)] for i in np.searchsorted(below, levels)]
    nodes, below = _nodes(law)
    found = []
    for level, i in zip(levels, np.searchsorted(below, levels).clip(1, len(nodes) - 1), strict=True):
        (piece, s), step = nodes[i], quadrature.GRID_STEP
        x = piece.x(s + step / 2 - step * (below[i] - level) / (below[i] - below[i - 1] or 1))
        found.append(min(max(mp.nint(x), law.support[0]), law.support[1]) if law.model.discrete else x)
    return found


@lru_cache(maxsize=64)
def _cells(law: Distribution) -> dict[mpf, mpf]:
    """The probability of each integer that matters, unless the law is continuous or they are too many."""
    log_density, chances = law.log_density(), {}
    if not law.model.discrete:
        return {}
    if law.support[1] - law.support[0] > summation.MOST_CELLS:
        modes = summation.find_modes(log_density, law.support, law.hints)
        if summation.is_wide(log_density, law.support, modes, _DIGITS + 2):
            return {}

    def note(x: mpf, log_f: mpf, _: int) -> list[int]:
        chances[x] = mp.exp(log_f)
        return [1]

    law.integral(note, list, _DIGITS)
    return dict(sorted(chances.items()))


@lru_cache(maxsize=64)
def _nodes(law: Distribution) -> tuple[list[tuple[Piece, mpf]], Any]:
    """A fine grid in the order of x, and the probability up to the end of each of its steps."""
    if law.model.discrete:
        log_density, span = summation.as_steps(law.log_density(), law.support)
        pieces = quadrature.pieces(log_density, span, find_humps(log_density, span, law.hints), [])
    else:
        log_density, pieces = law.log_density(), law.pieces(law.kinks(_DIGITS))
    grid = [((piece, s), mass) for piece in pieces for s, mass in piece.grid(log_density, _DIGITS).items()]
    return [node for node, _ in grid], _cumulative([mass for _, mass in grid])


def _cumulative(masses: list[mpf]) -> Any:
    total = mp.fsum(masses)
    return np.cumsum([float(mass / total) for mass in masses])
