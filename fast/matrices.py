"""What an information matrix says about parameters of interest. Matrices lie on the last two axes.

Everything comes from one Cholesky factor, taken from the last parameter to the first, so that the
nuisance parameters are eliminated before those of interest: I = U U′, with U upper triangular.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import lapack

from fast.blocks import map_rows
from fast.inputs import Floats, first, numeric, place, real, require, require_finite

_ASYMMETRY = 1e-10  # of √(I_jj I_kk)
_LEAST_PIVOT = 2.0**-50  # of I_jj: anything smaller is rounding noise
_BLOCK = 2**17


class _Refused(Exception):
    """A block holds a matrix that is not an information matrix."""


def schur_complement(info: ArrayLike, r: int) -> Floats:
    """S = I₁₁ - I₁₂ I₂₂⁻¹ I₂₁, the information left about the first `r` parameters."""
    info = _square(info)
    r = _block_size(r, info)
    return _apply(lambda matrix, factor: matrix[:r, :r] - _gram(factor[:r, r:]), info)


def block_inverse(info: ArrayLike, r: int) -> Floats:
    """The whole of I⁻¹, whose leading `r` × `r` block is S⁻¹."""
    info = _square(info)
    _block_size(r, info)
    return _apply(lambda _, factor: _gram(_inverse(factor).swapaxes(0, 1)), info)


def nuisance_cost(info: ArrayLike) -> Floats:
    """I_jj (I⁻¹)_jj: how many times each parameter's variance grows when the others are unknown."""

    def cost(matrix: Floats, factor: Floats) -> Any:
        scaled = _inverse(factor) * np.sqrt(_diagonal(matrix))
        return np.maximum(np.einsum("kjb,kjb->jb", scaled, scaled), 1)

    return _apply(cost, _square(info))


def delta_variance(gradient: ArrayLike, info: ArrayLike, n: ArrayLike) -> Any:
    """∇g′ I⁻¹ ∇g / n, the delta method's variance of g(θ̂)."""
    gradient, info, n = real(gradient, "gradient"), _square(info), real(n, "n")
    if gradient.shape[-1:] != info.shape[-1:]:
        raise ValueError(
            f"gradient must have one entry for each of the {info.shape[-1]} parameters, not shape {gradient.shape}"
        )
    require(n > 0, n, "n", "be positive")

    def variance(_: Floats, factor: Floats, gradient: Floats, n: Floats) -> Any:
        whitened = np.einsum("kjb,bj->kb", _inverse(factor), gradient) / np.sqrt(n)
        return np.einsum("kb,kb->b", whitened, whitened)

    return _apply(variance, info, (gradient, 1), (n, 0))


def _square(info: ArrayLike) -> NDArray[Any]:
    info = numeric(info, "info")
    if info.ndim < 2 or not 0 < info.shape[-1] == info.shape[-2]:
        raise ValueError(f"info must be a square matrix on its last two axes, not of shape {info.shape}")
    return info


def _block_size(r: int, info: NDArray[Any]) -> int:
    if not hasattr(r, "__index__") or not 1 <= r <= info.shape[-1]:
        raise ValueError(f"r must be a whole number from 1 to {info.shape[-1]}, not {r!r}")
    return operator.index(r)


def _apply(formula: Callable[..., Floats], info: NDArray[Any], *others: tuple[Floats, int]) -> Any:
    """`formula(I, U, *others)`, on blocks whose batch axis is last, where numpy's loops run fastest."""

    def kernel(block: NDArray[Any], *rest: Floats) -> list[Floats]:
        matrix, factor, symmetric, definite = _factorise(block)
        if np.count_nonzero(symmetric) < symmetric.size or np.count_nonzero(definite) < definite.size:
            raise _Refused
        result = formula(matrix, factor, *rest)
        return [result.transpose(-1, *range(result.ndim - 1))]

    try:
        return map_rows(kernel, (info, 2), *others, block=_BLOCK)[0]
    except _Refused:
        pass
    require_finite(info, "info")
    raise ValueError(_fault(info))


def _fault(info: NDArray[Any]) -> str:
    def kernel(block: NDArray[Any]) -> list[NDArray[np.bool_]]:
        _, _, symmetric, definite = _factorise(block)
        signs = _diagonal(block.T) > 0
        return [(symmetric | ~(signs & signs[:, None])).transpose(2, 0, 1), definite.all(axis=0)]

    symmetric, definite = map_rows(kernel, (info, 2), block=_BLOCK)
    batch = first(~(symmetric.all(axis=(-2, -1)) & definite))
    if symmetric[batch].all():
        return f"{place('info', batch)} is not positive definite, or is singular to rounding"
    j, k = first(~symmetric[batch])
    entries = [f"{place('info', index)} is {info[index]}" for index in ((*batch, j, k), (*batch, k, j))]
    return f"info must be symmetric: {' but '.join(entries)}"


def _factorise(block: NDArray[Any]) -> tuple[Floats, Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """The mean of the two triangles, its factor U, which entries are symmetric and which pivots positive."""
    matrix = block.transpose(1, 2, 0).astype(np.float64, order="C")
    skew = matrix - matrix.swapaxes(0, 1)
    symmetric = np.ones((1, 1, 1), np.bool_)
    if skew.any():
        roots = np.sqrt(_diagonal(matrix) * _ASYMMETRY)
        symmetric = skew <= roots * roots[:, None]
        symmetric &= symmetric.swapaxes(0, 1)
        skew *= 0.5
        matrix -= skew
    factor = _cholesky(matrix)
    return matrix, factor, symmetric, _diagonal(factor) ** 2 > _LEAST_PIVOT * _diagonal(matrix)


def _diagonal(matrix: NDArray[Any]) -> Floats:
    return matrix.diagonal().T


def _few(matrix: Floats) -> bool:
    """Whether LAPACK, a matrix at a time, beats numpy, an entry at a time over the whole block."""
    return matrix.shape[-1] < 3 * len(matrix)


def _cholesky(matrix: Floats) -> Floats:
    factor = np.zeros(matrix.shape)
    if _few(matrix):
        for b in range(matrix.shape[-1]):
            lower, failed = lapack.dpotrf(matrix[::-1, ::-1, b], lower=True)
            factor[::-1, ::-1, b] = np.nan if failed else lower
        return factor
    for j in reversed(range(len(matrix))):
        known = np.einsum("ikb,kb->ib", factor[: j + 1, j + 1 :], factor[j, j + 1 :])
        column = matrix[: j + 1, j] - known
        np.multiply(column, 1 / np.sqrt(column[j]), out=factor[: j + 1, j])
    return factor


def _inverse(factor: Floats) -> Floats:
    inverse = np.zeros(factor.shape)
    if _few(factor):
        for b in range(factor.shape[-1]):
            inverse[..., b] = lapack.dtrtri(factor[..., b])[0]
        return inverse
    for j in reversed(range(len(factor))):
        inverse[j, j] = 1 / factor[j, j]
        known = np.einsum("kb,kib->ib", factor[j, j + 1 :], inverse[j + 1 :, j + 1 :])
        np.multiply(known, -inverse[j, j], out=inverse[j, j + 1 :])
    return inverse


def _gram(a: Floats) -> Any:
    """A A′."""
    if _few(a):
        stack = np.ascontiguousarray(a.transpose(2, 0, 1))
        return (stack @ stack.mT).T
    return np.einsum("ikb,jkb->ijb", a, a)
