"""Where a function, or one of its first few derivatives, jumps.

As its step is halved, a smooth function's tenth difference falls a thousandfold. Across a jump in the k-th
derivative it falls only by 2^k, so following the largest difference leads to the jump.
"""

from collections.abc import Callable
from functools import cache
from math import comb

from mpmath import mp, mpf

from reference.numerics.precision import GUARD, ten_to

_ORDER = 10
_WEIGHTS = [(-1) ** k * comb(_ORDER, k) for k in range(_ORDER + 1)]


def find_kinks(f: Callable[[mpf], mpf], grid: list[mpf], digits: int) -> list[mpf]:
    """Those that show on an even grid, each to `digits`. The working precision must be over twice that."""
    f, step, reach = cache(f), grid[1] - grid[0], _ORDER // 2
    inner = grid[reach:-reach]
    sizes = [_roughness(f, centre, step) for centre in inner]
    # The grid's first and last differences are the largest wherever the function grows fast.
    suspects = [inner[i] for i in range(1, len(inner) - 1) if 0 < sizes[i] == max(sizes[max(i - 3, 0) : i + 4])]
    found: list[mpf] = []
    for suspect in suspects:
        kink = _closed_in(f, suspect, step, digits)
        if kink is not None and all(abs(kink - other) > step / 1000 for other in found):
            found.append(kink)
    return found


def _roughness(f: Callable[[mpf], mpf], centre: mpf, step: mpf) -> mpf:
    """The size of the difference, or 0 if it is lost in rounding."""
    values = [f(centre + k * step) for k in range(-_ORDER // 2, _ORDER // 2 + 1)]
    size = abs(mp.fdot(_WEIGHTS, values))
    return size if size > ten_to(2 * GUARD - mp.dps) * (1 + abs(values[0])) else mp.zero


def _closed_in(f: Callable[[mpf], mpf], centre: mpf, step: mpf, digits: int) -> mpf | None:
    sizes = [_roughness(f, centre, step)]
    while step > ten_to(-digits):
        step /= 2
        size, nearer = max((_roughness(f, centre + k * step, step), centre + k * step) for k in range(-3, 4))
        if not size:  # a weak kink is lost in rounding once it is too near to matter
            return centre if len(sizes) > 30 else None
        if len(sizes) >= 3 and size < sizes[-3] / 2 ** (3 * (_ORDER - 3)):
            return None
        sizes.append(size)
        centre = nearer
    return centre
