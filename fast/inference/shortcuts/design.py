"""Products with design matrices. A design is (samples, coefficients, observations), or has one sample for all."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fast.model.inputs import Floats
from fast.numerics.rows import Index, Mask


def design_matrix(covariates: Sequence[Floats], n: int) -> Floats:
    """With a first column of ones."""
    return np.stack(np.broadcast_arrays(np.ones((1, n)), *covariates), axis=1)


def combined(design: Floats, beta: Floats) -> Any:
    """Xβ, a row for each problem."""
    return beta.T @ design[0] if len(design) == 1 else np.einsum("kr,rkn->rn", beta, design)


def projected(design: Floats, values: Floats) -> Any:
    """X′v, with the problems last."""
    return (values @ design[0].T if len(design) == 1 else np.vecdot(design, values[:, None])).T


def gram(design: Floats, weights: Floats) -> Any:
    """X′WX, with the problems last."""
    _, k, n = design.shape
    if len(design) == 1 and len(weights) > k:
        return (weights @ (design[0] * design[0, :, None]).reshape(-1, n).T).T.reshape(k, k, -1)
    return ((design * weights[:, None]) @ design.mT).T


class Basis(NamedTuple):
    """A design whose free columns have been made orthogonal, with a mean square of 1: X = Z R."""

    design: Floats
    triangle: Floats  # R
    collinear: Mask  # for each sample and free column, whether it is a combination of those before it
    free: list[int]

    def of(self, rows: Index) -> "Basis":
        """For those problems, without the design."""
        return (
            self
            if len(self.design) == 1
            else self._replace(triangle=self.triangle[rows], collinear=self.collinear[rows])
        )

    def forward(self, theta: Floats) -> Floats:
        """Rβ in the place of the free coefficients."""
        turned = theta.copy()
        turned[self.free] = (self.triangle.transpose(1, 2, 0) * theta[self.free]).sum(axis=1)
        return turned

    def back(self, theta: Floats) -> Floats:
        """The reverse of `forward`."""
        solved, triangle = theta.copy(), self.triangle.transpose(1, 2, 0)
        for i, j in reversed(list(enumerate(self.free))):
            solved[j] = (theta[j] - (triangle[i, i + 1 :] * solved[self.free[i + 1 :]]).sum(axis=0)) / triangle[i, i]
        return solved


def orthonormal(design: Floats, free: list[int]) -> Basis:
    if len(design) == 1 and design.size < 2**16:  # a batch asks for the same one in every block
        return _remembered(design.tobytes(), design.shape, tuple(free))
    return _gram_schmidt(design, free)


@lru_cache(maxsize=8)
def _remembered(entries: bytes, shape: tuple[int, ...], free: tuple[int, ...]) -> Basis:
    return _gram_schmidt(np.frombuffer(entries).reshape(shape), list(free))


@np.errstate(all="ignore")
def _gram_schmidt(design: Floats, free: list[int]) -> Basis:
    """Each column is centred first, which keeps the digits of a distant one, and then made orthogonal twice over."""
    (count, _, n), turned, sizes = design.shape, design.copy(), np.abs(design).max(axis=2)[:, free]
    basis = Basis(turned, np.zeros((count, len(free), len(free))), np.zeros((count, len(free)), bool), free)
    for i, j in enumerate(free):
        column, before = turned[:, j], turned[:, free[:i]]
        for earlier in [slice(1)] * (i > 0 and free[0] == 0) + [slice(i)] * 2:
            shares = np.vecdot(before[:, earlier], column[:, None]) / n
            column -= np.einsum("rk,rkn->rn", shares, before[:, earlier])
            basis.triangle[:, earlier, i] += shares
        # All that is left of a combination of the earlier columns is the rounding of its terms.
        combination = basis._replace(triangle=basis.triangle[:, :i, :i], free=list(range(i))).back(
            basis.triangle[:, :i, i].T
        )
        left = np.abs(column).max(axis=1)
        collinear = basis.collinear[:, i] = ~(
            left > 1e-14 * (sizes[:, i] + np.vecdot(np.abs(combination.T), sizes[:, :i]))
        )
        column /= np.where(collinear, np.inf, left)[:, None]
        spread = np.sqrt(np.vecdot(column, column) / n) + collinear
        column /= spread[:, None]
        basis.triangle[:, i, i] = np.where(collinear, 1, left * spread)
    return basis
