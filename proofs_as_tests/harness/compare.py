"""The comparisons of exact claims. There is one threshold, and the digits reached are reported."""

from typing import Any

import numpy as np
from mpmath import mp

from proofs_as_tests.harness.evidence import Fault, Mismatch, current

TOLERANCE = 1e-9
DIGITS = 20  # asked of `reference`; also the most that a comparison reports


def holds(value: Any, said: Any, *, scale: Any = 0, what: str = "") -> None:
    """The definition's `value` is what the claim `said`, relative to their largest entry or to `scale`."""
    __tracebackhide__ = True
    error = _error(value, said, scale)
    if error > TOLERANCE:
        raise Mismatch(_label(what) + f"definition {show(value)}, formula {show(said)}")
    current().comparisons += 1
    current().digits = _fewest(current().digits, error)


def agree(by_reference: Any, by_fast: Any, *, scale: Any = 0, what: str = "") -> None:
    """The two packages give the same value. If not, the claim fails and no twin is refuted."""
    __tracebackhide__ = True
    error = _error(by_reference, by_fast, scale, what)
    if error > TOLERANCE:
        raise Fault(_label(what) + f"reference {show(by_reference)}, fast {show(by_fast)}")
    current().fast_digits = _fewest(current().fast_digits, error)


def at_most(small: Any, large: Any, *, strictly: bool = False, what: str = "") -> None:
    """`small` ≤ `large` for numbers, and in the Loewner order for symmetric matrices."""
    __tracebackhide__ = True
    low, high = _pair(small, large, what)
    gap = mp.matrix(np.atleast_2d(high - low).tolist())
    slack = TOLERANCE * _size(low, high) * (1 if strictly else -1)
    least = min(mp.eigsy(gap, eigvals_only=True))
    if least < slack or (strictly and least == 0):
        sign = "<" if strictly else "≤"
        raise Mismatch(_label(what) + f"not {show(small)} {sign} {show(large)}")
    current().comparisons += 1


def entries(value: Any) -> np.ndarray[Any, Any]:
    """`value` as an array of mpf, without axes of length one: a column is a vector, a 1×1 matrix a number."""
    nested = np.array(_nested(value), dtype=object)
    return np.asarray(np.frompyfunc(mp.mpmathify, 1, 1)(nested), dtype=object).squeeze()


def show(value: Any) -> str:
    return str(mp.nstr(entries(value).tolist(), 12))


def _nested(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_nested(item) for item in value] if isinstance(value, list | tuple) else value


def _pair(first: Any, second: Any, what: str) -> tuple[Any, Any]:
    __tracebackhide__ = True
    a, b = entries(first), entries(second)
    if a.shape != b.shape or a.size == 0:
        raise Fault(_label(what) + f"shapes {a.shape} and {b.shape}: {show(a)}, {show(b)}")
    if not all(isinstance(entry, mp.mpf) and mp.isfinite(entry) for entry in (*a.flat, *b.flat)):
        raise Fault(_label(what) + f"not finite real numbers: {show(a)}, {show(b)}")
    return a, b


def _size(*arrays: Any) -> Any:
    return max(abs(entry) for array in arrays for entry in np.ravel(array))


def _error(first: Any, second: Any, scale: Any, what: str = "") -> float:
    __tracebackhide__ = True
    a, b = _pair(first, second, what)
    gap = _size(a - b)
    return float(gap / max(_size(a, b), abs(scale))) if gap else 0.0


def _fewest(so_far: float | None, error: float) -> float:
    digits = round(float(-np.log10(max(error, 10.0**-DIGITS))), 1)
    return digits if so_far is None else min(so_far, digits)


def _label(what: str) -> str:
    return f"{what}: " if what else ""
