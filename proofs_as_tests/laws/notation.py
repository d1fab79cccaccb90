"""The formulas that several laws are stated with, in numpy. ψ is the first parameter."""

from typing import Any

import numpy as np
from numpy.linalg import inv
from scipy.stats import chi2

from proofs_as_tests.laws.law import Floats


def itself(I: Floats) -> Floats:
    return I


def diagonal_part(matrix: Any) -> Any:
    return np.diag(np.diag(matrix))


def form(matrix: Floats, vectors: Floats) -> Any:
    """v′Av, for each replicate"""
    return np.einsum("...i,...ij,...j", vectors, matrix, vectors)


def delta(gradient: Floats, I: Floats) -> Any:
    """∇g′I⁻¹∇g"""
    return gradient @ inv(I) @ gradient


def delta_without_covariances(gradient: Floats, I: Floats) -> Any:
    return gradient @ diagonal_part(inv(I)) @ gradient


def block_of_the_inverse(I: Floats) -> Any:
    """I^ψψ"""
    return inv(I)[0, 0]


def inverse_of_the_block(I: Floats) -> Any:
    """I_ψψ⁻¹"""
    return 1 / I[0, 0]


def schur(I: Floats) -> Any:
    """S = I_ψψ − I_ψλ I_λλ⁻¹ I_λψ"""
    return I[0, 0] - I[0, 1:] @ inv(I[1:, 1:]) @ I[1:, 0]


def wilks(p: int, r: int) -> Any:
    """The limit of Λ when r of the p parameters are fixed."""
    return chi2(r)
