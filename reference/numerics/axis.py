"""A variable y that covers the real line while x covers an open range: x itself, its logarithm or its logit."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from mpmath import mp, mpf

from reference.numerics.calculus import Range
from reference.numerics.precision import GUARD, PrecisionError, decades

ENDLESS = "a tail does not die away, so the integral or sum may not exist"
_MOST_END_DIGITS = 20_000


@contextmanager
def unfolded(y: mpf, span: Range) -> Iterator[tuple[mpf, mpf]]:
    """x and dx/dy, at a precision that tells x from the end of the range that it is near."""
    low, high = span
    if low == -inf and high == inf:
        yield y, mp.one
        return
    if abs(y) > 1e40:
        raise PrecisionError(ENDLESS)
    if low == -inf or high == inf:
        end, sign = (low, 1) if high == inf else (high, -1)
        gap = slope = mp.exp(sign * y)
    else:
        end, sign = (low, 1) if y < 0 else (high, -1)
        share = 1 / (1 + mp.exp(abs(y)))
        gap = (mpf(high) - low) * share
        slope = gap * (1 - share)
    extra = decades(end / gap) if end else 0
    if extra > _MOST_END_DIGITS:
        raise PrecisionError(f"the density has too much mass too near to {end} to be integrated")
    if extra <= GUARD // 2:
        yield end + sign * gap, slope
        return
    # Few distinct precisions, because special functions build their tables anew for each.
    with mp.extradps(2 ** extra.bit_length()):
        yield end + sign * gap, slope


def x_at(y: mpf, span: Range) -> mpf:
    with unfolded(y, span) as (x, _):
        return x


def y_at(x: mpf, span: Range) -> mpf:
    low, high = span
    if low == -inf and high == inf:
        return x
    return mp.log((1 if low == -inf else x - low) / (1 if high == inf else high - x))
