"""Functions of an information matrix, in exact rational arithmetic."""

from itertools import combinations
from typing import Any

from gmpy2 import mpq
from mpmath import matrix, mpf

from reference.model import inputs
from reference.numerics.precision import Point, Rows, rounded, rounded_column, rounded_matrix

_ASYMMETRY = mpq(1, 10**10)


class NotDefinite(ValueError):
    """A symmetric matrix is not positive definite."""


def inverse(a: Rows, noise: Any = 0) -> Rows:
    """The inverse of a positive definite matrix of rationals or mpf, by Gauss–Jordan elimination.

    A pivot counts as positive only above `noise` times its diagonal entry.
    """
    p = len(a)
    rows = [[*row, *(int(j == k) for k in range(p))] for j, row in enumerate(a)]
    for j in range(p):
        pivot = rows[j][j]
        if not pivot > noise * abs(a[j][j]):
            raise NotDefinite(f"info must be positive definite: its leading {j + 1} × {j + 1} block is not")
        lead = [entry / pivot for entry in rows[j]]
        rows = [[entry - row[j] * top for entry, top in zip(row, lead, strict=True)] for row in rows]
        rows[j] = lead
    return [row[p:] for row in rows]


def block(a: Rows, indices: Any) -> Rows:
    return [[a[j][k] for k in indices] for j in indices]


def variance_ratios(a: Rows, inverted: Rows) -> list[Any]:
    """A_jj (A⁻¹)_jj."""
    return [a[j][j] * inverted[j][j] for j in range(len(a))]


def form(u: Point, a: Rows, v: Point) -> Any:
    """u′ A v."""
    return sum(u[j] * entry * v[k] for j, row in enumerate(a) for k, entry in enumerate(row))


def schur_complement(info: Any, r: int, *, digits: int = 50) -> matrix:
    """S = I₁₁ − I₁₂ I₂₂⁻¹ I₂₁, the information left about the first `r` parameters.

    Parameters
    ----------
    info : matrix or nested list
        Positive definite.
    r : int
        How many of the leading parameters are of interest.
    digits : int
        How many correct digits to return.

    Returns
    -------
    matrix
        `r` × `r`.

    Examples
    --------
    >>> print(schur_complement([[3, 2], [2, 2]], 1)[0, 0])
    1.0
    """
    a, _ = _read(info)
    r = inputs.whole_number(r, "r", 1, len(a))
    nuisance = inverse(block(a, range(r, len(a))))
    s = [[a[j][k] - form(a[j][r:], nuisance, a[k][r:]) for k in range(r)] for j in range(r)]
    return rounded_matrix(s, inputs.check_digits(digits))


def block_inverse(info: Any, r: int, *, digits: int = 50) -> matrix:
    """The whole of I⁻¹, whose leading `r` × `r` block is S⁻¹.

    It is found without the block formula, so that it can be held against that.

    Parameters
    ----------
    info : matrix or nested list
        Positive definite.
    r : int
        How many of the leading parameters are of interest.
    digits : int
        How many correct digits to return.

    Returns
    -------
    matrix
        Of the shape of `info`.

    Examples
    --------
    >>> print(block_inverse([[3, 2], [2, 2]], 1)[1, 1])
    1.5
    """
    a, inverted = _read(info)
    inputs.whole_number(r, "r", 1, len(a))
    return rounded_matrix(inverted, inputs.check_digits(digits))


def nuisance_cost(info: Any, *, digits: int = 50) -> matrix:
    """I_jj (I⁻¹)_jj: how many times each parameter's variance grows when the others are unknown.

    Parameters
    ----------
    info : matrix or nested list
        Positive definite.
    digits : int
        How many correct digits to return.

    Returns
    -------
    matrix
        An entry for each parameter, at least 1.

    Examples
    --------
    >>> print(nuisance_cost([[3, 2], [2, 2]])[0])
    3.0
    """
    return rounded_column(variance_ratios(*_read(info)), inputs.check_digits(digits))


def delta_variance(gradient: Any, info: Any, n: Any, *, digits: int = 50) -> mpf:
    """∇g′ I⁻¹ ∇g / n, the delta method's variance of g(θ̂).

    Parameters
    ----------
    gradient : sequence
        ∇g.
    info : matrix or nested list
        Positive definite.
    n : number
        The sample size, where `info` is that of one observation.
    digits : int
        How many correct digits to return.

    Returns
    -------
    mpf

    Examples
    --------
    >>> print(delta_variance([0, 2], [[3, 2], [2, 2]], 10))
    0.6
    """
    _, inverted = _read(info)
    slopes, size = inputs.vector(gradient, "gradient"), inputs.number(n, "n")
    if len(slopes) != len(inverted):
        raise ValueError(f"gradient must have {len(inverted)} entries, as info has rows: it has {len(slopes)}")
    if size <= 0:
        raise ValueError(f"n must be positive: it is {inputs.shown(size)}")
    return rounded(form(slopes, inverted, slopes) / size, inputs.check_digits(digits))


def _read(info: Any) -> tuple[Rows, Rows]:
    """The mean of the matrix's two triangles, and its inverse."""
    a = inputs.square_matrix(info, "info")
    for j, k in combinations(range(len(a)), 2):
        if (a[j][k] - a[k][j]) ** 2 > _ASYMMETRY**2 * abs(a[j][j] * a[k][k]):
            upper, lower = inputs.shown(a[j][k]), inputs.shown(a[k][j])
            raise ValueError(f"info must be symmetric: info[{j}, {k}] is {upper}, info[{k}, {j}] is {lower}")
        a[j][k] = a[k][j] = (a[j][k] + a[k][j]) / 2
    return a, inverse(a)
