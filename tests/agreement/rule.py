"""The accuracy rule of `fast`: 12 digits of the exact answer for the floats given."""

import sys

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 40

DIGITS = 12
_SMALLEST = mp.ldexp(1, -1074)


def agrees(got, exact, what, *, scale=0, digits=DIGITS, condition=1):
    """Require `got` to keep `digits` of `exact`, entry by entry, less the digits of `condition`.

    What can be zero is measured against the larger of itself and `scale`: its standard error, 1 for t, Λ
    and a log p-value, or the sum of its terms' sizes. NaN must face NaN, and an infinity must face a
    value beyond float64.
    """
    __tracebackhide__ = True
    kept = correct_digits(got, exact, scale=scale)
    needed = digits - float(mp.log10(condition))
    if kept < needed:
        raise AssertionError(f"{what} keeps {kept:.1f} digits of {needed:.1f}: got {_entries(got)}, not {exact}")


def agrees_in_pvalue(got, exact_log, what="pvalue", *, digits=DIGITS):
    """A p-value is judged by its logarithm, and may underflow."""
    __tracebackhide__ = True
    exact_log = mp.mpf(exact_log)
    agrees(got, mp.exp(exact_log), what, digits=digits, condition=1 if mp.isnan(exact_log) else max(1, -exact_log))


def correct_digits(got, exact, *, scale=0):
    """The digits that the worst entry keeps, from 0 to 17."""
    __tracebackhide__ = True
    got, exact = _entries(got), _entries(exact)
    if got.shape != exact.shape:
        raise AssertionError(f"got shape {got.shape}, not {exact.shape}")
    scale = np.broadcast_to(_entries(scale), exact.shape)
    worst = max(_error(*map(_number, three)) for three in zip(got.flat, exact.flat, scale.flat, strict=True))
    return float(min(17, max(0, -mp.log10(worst))))


def covariance_scale(matrix):
    """√(M_jj M_kk), against which an entry of a covariance or information matrix is measured."""
    roots = [mp.sqrt(abs(_number(entry))) for entry in _entries(matrix).diagonal()]
    return [[row * column for column in roots] for row in roots]


def condition_number(matrix):
    """Of a positive definite matrix brought to a unit diagonal: units alone excuse no lost digit."""
    entries = np.vectorize(_number, otypes=[object])(_entries(matrix)) / np.array(covariance_scale(matrix))
    eigenvalues = mp.eigsy(mp.matrix(entries.tolist()), eigvals_only=True)
    return max(eigenvalues) / min(eigenvalues)


def _error(got, exact, scale):
    if mp.isnan(got) or mp.isnan(exact):
        return 0 if mp.isnan(got) and mp.isnan(exact) else 1
    size = abs(exact) if mp.isnan(scale) else max(abs(exact), abs(scale))
    if mp.isinf(got) or mp.isinf(exact):
        if got == exact:
            return 0
        return 1 if mp.isinf(exact) else max(0, sys.float_info.max - exact * mp.sign(got)) / max(size, 1)
    error = abs(got - exact) - _SMALLEST
    return 0 if error <= 0 else error / size if size else 1


def _entries(value):
    return np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=object)


def _number(entry):
    return mp.mpf(entry.item() if isinstance(entry, np.generic) else entry)
