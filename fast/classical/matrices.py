"""What an information matrix says about parameters of interest. Matrices lie on the last two axes.

Everything comes from one Cholesky factor, taken from the last parameter to the first, so that the
nuisance parameters are eliminated before those of interest: I = U U′, with U upper triangular.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fast.model.inputs import Floats, everywhere, first, numeric, place, real, require, require_finite
from fast.numerics.blocks import map_rows
from fast.numerics.cholesky import cholesky, inverse_factor, inverse_from, solve_factor, times_transpose

_ASYMMETRY = 1e-10  # of √(I_jj I_kk)
_LEAST_PIVOT = 2.0**-50  # of I_jj: anything smaller is rounding noise
_BLOCK = 2**17
_MOST_SMALL = 30  # parameters; with more, LAPACK is quicker even on a batch, one matrix at a time


def schur_complement(info: ArrayLike, r: int) -> Any:
    """S = I₁₁ − I₁₂ I₂₂⁻¹ I₂₁, the information left about the first `r` parameters.

    Parameters
    ----------
    info : array_like
        A positive definite matrix on the last two axes.
    r : int
        How many of the leading parameters are of interest.

    Returns
    -------
    ndarray
        `r` × `r`.

    Examples
    --------
    >>> print(schur_complement([[3, 2], [2, 2]], 1)[0, 0].round(12))
    1.0
    """
    info = _square(info)
    _require_block_size(r, info)
    return _apply(lambda matrix, factor: matrix[:r, :r] - times_transpose(factor[:r, r:]), info)


def block_inverse(info: ArrayLike, r: int) -> Any:
    """The whole of I⁻¹, whose leading `r` × `r` block is S⁻¹.

    Parameters
    ----------
    info : array_like
        A positive definite matrix on the last two axes.
    r : int
        How many of the leading parameters are of interest.

    Returns
    -------
    ndarray
        Of the shape of `info`.

    Examples
    --------
    >>> print(block_inverse([[3, 2], [2, 2]], 1)[1, 1].round(12))
    1.5
    """
    info = _square(info)
    _require_block_size(r, info)
    return _apply(lambda _, factor: inverse_from(factor), info)


def nuisance_cost(info: ArrayLike) -> Any:
    """I_jj (I⁻¹)_jj: how many times each parameter's variance grows when the others are unknown.

    Parameters
    ----------
    info : array_like
        A positive definite matrix on the last two axes.

    Returns
    -------
    ndarray
        An entry for each parameter, at least 1.

    Examples
    --------
    >>> print(nuisance_cost([[3, 2], [2, 2]])[0].round(12))
    3.0
    """

    def cost(matrix: Floats, factor: Floats) -> Any:
        scaled = inverse_factor(factor) * np.sqrt(_diagonal(matrix))
        return np.maximum(np.einsum("kj...,kj...->j...", scaled, scaled), 1)

    return _apply(cost, _square(info))


def delta_variance(gradient: ArrayLike, info: ArrayLike, n: ArrayLike) -> Any:
    """∇g′ I⁻¹ ∇g / n, the delta method's variance of g(θ̂).

    Parameters
    ----------
    gradient : array_like
        ∇g, on the last axis.
    info : array_like
        A positive definite matrix on the last two axes.
    n : array_like
        The sample size, where `info` is that of one observation.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> print(delta_variance([0, 2], [[3, 2], [2, 2]], 10).round(12))
    0.6
    """
    gradient, info, n = real(gradient, "gradient"), _square(info), real(n, "n")
    p = info.shape[-1]
    if gradient.shape[-1:] != (p,):
        raise ValueError(f"gradient needs an entry for each of the {p} parameters, not shape {gradient.shape}")
    require(n > 0, n, "n", "be positive")

    def variance(_: Floats, factor: Floats, gradient: Floats, n: Floats) -> Any:
        whitened = solve_factor(factor, gradient) / np.sqrt(n)
        return np.einsum("k...,k...->...", whitened, whitened)

    return _apply(variance, info, (gradient, 1), (n, 0))


def _square(info: ArrayLike) -> NDArray[Any]:
    info = numeric(info, "info")
    if info.ndim < 2 or not 0 < info.shape[-1] == info.shape[-2]:
        raise ValueError(f"info must be a square matrix on its last two axes, not of shape {info.shape}")
    return info


def _require_block_size(r: int, info: NDArray[Any]) -> None:
    if not hasattr(r, "__index__") or not 1 <= r <= info.shape[-1]:
        raise ValueError(f"r must be a whole number from 1 to {info.shape[-1]}, not {r!r}")


def _apply(formula: Callable[..., Floats], info: NDArray[Any], *others: tuple[Floats, int]) -> Any:
    """`formula(I, U, *others)` for every matrix.

    The formula gets either one matrix, for LAPACK, or many small ones with the batch on a last axis, where
    numpy handles an entry of all of them at once.
    """

    @np.errstate(all="ignore")
    def checked(matrix: NDArray[Any], *rest: Floats) -> tuple[Floats, Any]:
        """The result, and for each parameter whether its row of the matrix is sound."""
        matrix, symmetric = _symmetrised(matrix)
        factor = cholesky(matrix)
        sound = np.square(_diagonal(factor)) > _LEAST_PIVOT * _diagonal(matrix)
        if symmetric is not None:
            sound &= symmetric.all(axis=0)
        return formula(matrix, factor, *rest), sound

    def kernel(*block: NDArray[Any]) -> list[Any]:
        rows, p = max(map(len, block)), info.shape[-1]
        if (rows < p or p > _MOST_SMALL) and all(map(len, block)):
            each = [checked(*[x[i % len(x)] for x in block]) for i in range(rows)]
            results, sound = map(np.array, zip(*each, strict=True))
            return [results, sound.all(axis=-1)]
        results, sound = checked(*map(_batch_last, block))
        return [_batch_first(results), sound.all(axis=0)]

    if info.ndim == 2 and all(array.ndim == core for array, core in others):
        result, sound = checked(info, *[array for array, _ in others])
    else:
        result, sound = map_rows(kernel, (info, 2), *others, block=_BLOCK)
    if not everywhere(sound):
        require_finite(info, "info")
        index = first(~sound)  # its leading axes may belong to the other operands alone
        raise ValueError(_fault(info, index[len(index) - (info.ndim - 2) :]))
    return result


@np.errstate(all="ignore")
def _fault(info: NDArray[Any], batch: tuple[int, ...]) -> str:
    _, symmetric = _symmetrised(info[batch])
    if symmetric is None or symmetric.all():
        return f"{place('info', batch)} is not positive definite, or is singular to rounding"
    j, k = first(~symmetric)
    entries = [f"{place('info', index)} is {info[index]}" for index in ((*batch, j, k), (*batch, k, j))]
    return f"info must be symmetric: {' but '.join(entries)}"


def _batch_last(x: NDArray[Any]) -> NDArray[Any]:
    return x.transpose(*range(1, x.ndim), 0)


def _batch_first(x: NDArray[Any]) -> NDArray[Any]:
    return x.transpose(-1, *range(x.ndim - 1))


def _symmetrised(matrix: NDArray[Any]) -> tuple[Floats, NDArray[np.bool_] | None]:
    """The mean of the two triangles, and which entries were symmetric to rounding: None if all were exactly."""
    matrix = np.ascontiguousarray(matrix, np.float64)
    mirrored = matrix.swapaxes(0, 1)
    if not np.count_nonzero(matrix != mirrored):
        return matrix, None
    skew, roots = matrix - mirrored, np.sqrt(np.abs(_diagonal(matrix)) * _ASYMMETRY)
    return matrix - skew / 2, np.abs(skew) <= roots * roots[:, None]


def _diagonal(matrix: Floats) -> Floats:
    return matrix.diagonal().T
