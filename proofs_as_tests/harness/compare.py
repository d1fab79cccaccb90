"""The comparisons of exact claims. There is one threshold, and the digits reached are reported."""

from typing import Any

import numpy as np
from mpmath import mp

from proofs_as_tests.harness.evidence import Fault, Mismatch, current

__tracebackhide__ = True  # pytest then points at the check, not at this module

TOLERANCE = 1e-9
DIGITS = 20  # asked of `reference`; also the most that a comparison reports
WORKING_DIGITS = 2 * DIGITS  # of a check's own arithmetic


def holds(value: Any, said: Any, *, scale: Any = 0, what: str = "") -> None:
    """The definition's `value` is what the claim `said`, relative to their largest entry or to `scale`."""
    error = _error(value, said, scale, what)
    if error > TOLERANCE:
        raise Mismatch("{what}definition {a}, formula {b}", **_fields(what, value, said))
    current().comparisons += 1
    current().digits = _fewest(current().digits, error)


def agree(by_reference: Any, by_fast: Any, *, scale: Any = 0, what: str = "") -> None:
    """The two packages give the same value. If not, the claim fails and no twin is refuted."""
    error = _error(by_reference, by_fast, scale, what)
    if error > TOLERANCE:
        raise Fault("{what}reference {a}, fast {b}", **_fields(what, by_reference, by_fast))
    current().fast_digits = _fewest(current().fast_digits, error)


def at_most(small: Any, large: Any, *, strictly: bool = False, what: str = "") -> None:
    """`small` ≤ `large` for numbers, and in the Loewner order for symmetric matrices."""
    low, high = _pair(small, large, what)
    gap, rounding = mp.matrix(np.atleast_2d(high - low).tolist()), TOLERANCE * _size(low, high)
    if gap.rows != gap.cols or mp.norm(gap - gap.T) > rounding:
        raise Fault("{what}only numbers and symmetric matrices have an order: {a} and {b}", **_fields(what, low, high))
    least = min(mp.eigsy(gap, eigvals_only=True))
    if not (least > rounding if strictly else least >= -rounding):
        raise Mismatch("{what}not {a} {sign} {b}", sign="<" if strictly else "≤", **_fields(what, small, large))
    current().comparisons += 1


def entries(value: Any) -> np.ndarray[Any, Any]:
    """`value` as an array of mpf, without axes of length one: a column is a vector, a 1×1 matrix a number."""
    return np.array(_nested(value), dtype=object).squeeze()


def _nested(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_nested(item) for item in value] if isinstance(value, list | tuple) else mp.mpmathify(value)


def _pair(first: Any, second: Any, what: str) -> tuple[Any, Any]:
    a, b = entries(first), entries(second)
    if a.shape != b.shape or a.size == 0:
        raise Fault("{what}the shapes differ: {a} and {b}", **_fields(what, a, b))
    if not all(isinstance(entry, mp.mpf) and mp.isfinite(entry) for entry in (*a.flat, *b.flat)):
        raise Fault("{what}not finite real numbers: {a} and {b}", **_fields(what, a, b))
    return a, b


def _size(*arrays: Any) -> Any:
    return max(abs(entry) for array in arrays for entry in np.ravel(array))


def _error(first: Any, second: Any, scale: Any, what: str) -> float:
    a, b = _pair(first, second, what)
    gap = _size(a - b)
    return float(gap / max(_size(a, b), abs(scale))) if gap else 0.0


def _fewest(so_far: float | None, error: float) -> float:
    digits = round(float(-np.log10(max(error, 10.0**-DIGITS))), 1)
    return digits if so_far is None else min(so_far, digits)


def _fields(what: str, a: Any, b: Any) -> dict[str, str]:
    shown = {name: mp.nstr(entries(value).tolist(), 12) for name, value in (("a", a), ("b", b))}
    return {"what": f"{what}: " if what else "", **shown}
