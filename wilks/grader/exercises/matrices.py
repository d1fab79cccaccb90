"""The exercises on a given information matrix, whose blocks are called [[A, B], [B', D]] here."""

from itertools import cycle
from typing import Any

import numpy as np
from numpy import diag
from numpy.linalg import inv, solve
from numpy.random import Generator
from scipy.special import chdtrc

import reference
from wilks.grader.exercise import DIGITS, Exercise, Formula, Inputs, recast
from wilks.grader.exercises.draws import information, integers, short, small_information
from wilks.grader.judging.answer_key import Array
from wilks.grader.scales import at_least_one, itself

SIZES_AND_CONDITIONS = [(100, 5), (0.06, 800), (3, 30), (100, 800), (0.06, 10), (1, 200), (20, 3)]
BLOCKS = "A = info[:r, :r]; B = info[:r, r:]; D = info[r:, r:]"
SOLVE = "Use np.linalg.solve on the matrix as it is given: do not round it or add to its diagonal."
INFO = "info is symmetric positive definite, 2×2 to 6×6, of size 0.01 to 100 and condition number up to 1000"


def schur_complement(info: Array, r: int) -> Any:
    """The r×r Schur complement S. The r parameters of interest come first in info."""
    return reference.schur_complement(info, r, digits=DIGITS)


def interest_covariance(info: Array, r: int) -> Any:
    """The r×r block of the inverse of info for the r parameters of interest, which come first."""
    return reference.block_inverse(info, r, digits=DIGITS)[:r, :r]


def wald_statistic(theta_hat: Array, theta0: Array, info: Array, n: int) -> Any:
    """The Wald statistic for theta = theta0 from n observations. info is that of one observation."""
    covariance = reference.block_inverse(info, 1, digits=2 * DIGITS)
    return n * reference.delta_variance(theta_hat - theta0, covariance, 1, digits=DIGITS)


def delta_variance(gradient: Array, info: Array, n: int) -> Any:
    """The delta method's variance of g(theta_hat) from n observations. info is that of one observation."""
    return reference.delta_variance(gradient, info, n, digits=DIGITS)


def splits(rng: Generator) -> Inputs:
    kinds = cycle(SIZES_AND_CONDITIONS)
    for p in range(2, 7):
        for r in range(1, p):
            yield information(rng, p, *next(kinds)), r
            if p < 5:
                yield small_information(rng, p), r
    yield information(rng, 6, 0.06, 800), 1  # the smallest determinants
    yield information(rng, 2, 0.06, 800), 1


def hard_splits(rng: Generator) -> Inputs:
    return [(information(rng, p, 10, 1e5), r) for p, r in [(2, 1), (3, 2), (4, 2)]]


def gradients(rng: Generator) -> Inputs:
    for p, n in [(2, 4), (2, 10), (3, 5), (4, 20)]:
        yield integers(rng, p, 1, 4) * (-1) ** np.arange(p), small_information(rng, p), n
    yield np.array([0.0, 2.0, 1.0]), information(rng, 3, 9, 10), 3
    shapes = zip(cycle([2, 3, 6, 4, 5]), 2 * SIZES_AND_CONDITIONS, cycle([200, 3, 31, 75]))
    for p, kind, n in shapes:
        yield short(rng.normal(size=p) * rng.choice([0.1, 1, 3]), 2), information(rng, p, *kind), n


def hard_gradients(rng: Generator) -> Inputs:
    return [(short(rng.normal(size=len(info))), info, 50) for info, _ in hard_splits(rng)]


def estimates(rng: Generator, steps: Inputs) -> Inputs:
    for step, info, n in steps:
        theta0 = integers(rng, len(step), -5, 5)
        yield np.round(theta0 + step, 6), theta0, info, n


def in_blocks(formula: Formula) -> Formula:
    return lambda I, r: formula(I[:r, :r], I[:r, r:], I[r:, r:])


def inverted(formula: Formula) -> Formula:
    return lambda I, r: inv(formula(I, r))


def in_difference(formula: Formula) -> Formula:
    return lambda theta_hat, theta0, I, n: formula(theta_hat - theta0, I, n)


def as_wald(form: Formula) -> Formula:
    return in_difference(lambda d, I, n: n * form(d, I))


def as_delta(form: Formula) -> Formula:
    return lambda g, I, n: form(g, inv(I)) / n


ENTRY_BY_ENTRY = "multiplies entry by entry (*) where the matrix product (@) is needed"
RECIPROCALS = "takes the reciprocal of each entry, which is not the inverse of a matrix"
WITHOUT_N = "leaves out n: info is the information of one observation"
# Mistakes in a quadratic form v'Mv. Wald's statistic is n times one, and the delta method's variance one over n.
FORM_MISTAKES: dict[str, list[Formula]] = {
    "uses the first parameter only": [lambda v, M: v[0] ** 2 * M[0, 0], lambda v, M: v[0] ** 2 / inv(M)[0, 0]],
    "ignores the entries off the diagonal": [lambda v, M: v**2 @ diag(M), lambda v, M: v**2 @ (1 / diag(inv(M)))],
    "counts each cross term once, not twice": [lambda v, M: v @ np.triu(M) @ v],
    ENTRY_BY_ENTRY: [
        lambda v, M: v * M * v,
        lambda v, M: (v * M * v).sum(),
        lambda v, M: v @ M * v,
        lambda v, M: v * M @ v,
    ],
    "does not form the quadratic form: the vector stands on both sides, the matrix once": [
        lambda v, M: (M @ v).sum(),
        lambda v, M: M @ v,
        lambda v, M: v @ M @ M @ v,
    ],
    "is written for two parameters only": [
        lambda v, M: v[:2] @ M[:2, :2] @ v[:2],
        lambda v, M: v[:2] @ solve(inv(M)[:2, :2], v[:2]),
        lambda v, M: v[[0, -1]] @ M[[0, -1]][:, [0, -1]] @ v[[0, -1]],
    ],
}

schur = in_blocks(lambda A, B, D: A - B @ inv(D) @ B.T)
SCHUR_MISTAKES: dict[str, list[Formula]] = {
    "ignores the nuisance parameters: it uses the block for the parameters of interest alone": [
        in_blocks(lambda A, B, D: A)
    ],
    RECIPROCALS: [in_blocks(lambda A, B, D: A - B @ (1 / D) @ B.T)],
    "uses the formula for two parameters, whatever the size of info": [lambda I, r: I[0, 0] - I[0, 1] ** 2 / I[1, 1]],
    ENTRY_BY_ENTRY: [
        in_blocks(lambda A, B, D: A - B * inv(D) * B.T),
        in_blocks(lambda A, B, D: A - B / D * B.T),
        in_blocks(lambda A, B, D: A - B @ inv(D) * B.T),
    ],
    "leaves out a transpose": [
        in_blocks(lambda A, B, D: A - B @ inv(D) @ B),
        in_blocks(lambda A, B, D: A - B.T @ inv(D) @ B),
    ],
    "inverts the wrong block": [
        in_blocks(lambda A, B, D: inv(A) - B @ inv(D) @ B.T),
        in_blocks(lambda A, B, D: A - inv(A) @ B @ B.T),
        in_blocks(lambda A, B, D: A - inv(B @ D @ B.T)),
        lambda I, r: I[:r, :r] - I[:r, r:] @ inv(I)[r:, r:] @ I[r:, :r],
    ],
    "swaps the parameters of interest and the nuisance parameters": [
        in_blocks(lambda A, B, D: D - B.T @ inv(A) @ B),
        in_blocks(lambda A, B, D: D),
        lambda I, r: inv(inv(I)[-r:, -r:]),
    ],
    "counts r from the wrong end, which is right only if p = 2r": [
        lambda I, r: schur(I, -r),
        lambda I, r: I[:r, :r] - I[:r, -r:] @ solve(I[-r:, -r:], I[-r:, :r]),
    ],
    "slices the blocks one place off": [
        lambda I, r: schur(I, r + 1),
        lambda I, r: schur(I, r - 1),
        lambda I, r: inv(inv(I)[1 : r + 1, 1 : r + 1]),
        lambda I, r: I[:r, :r] - I[:r, r + 1 :] @ solve(I[r + 1 :, r + 1 :], I[r + 1 :, :r]),
    ],
    "ignores r": [lambda I, r: schur(I, 1), lambda I, r: schur(I, -1), lambda I, r: I],
    "allows for only one nuisance parameter": [lambda I, r: schur(I[: r + 1, : r + 1], r)],
}

EXERCISES = [
    Exercise(
        schur_complement,
        splits,
        {"returns the inverse of S, which is the covariance": inverted(schur), **SCHUR_MISTAKES},
        hard=hard_splits,
        advice=SOLVE,
        derivations=[
            f"{BLOCKS}; A - B @ inv(D) @ B.T",
            f"{BLOCKS}; A - B @ solve(D, B.T)",
            "rest = slice(r, None); info[:r, :r] - info[:r, rest] @ inv(info[rest, rest]) @ info[rest, :r]",
        ],
        statement="Lemma 1.5",
        domain=f"{INFO}; r from 1 to p - 1.",
        scale=itself,
    ),
    Exercise(
        interest_covariance,
        splits,
        {
            **recast(SCHUR_MISTAKES, inverted),
            "returns information where its inverse, the covariance, is asked for": [schur, lambda I, r: I[:r, :r]],
            "takes reciprocals in place of the inverse": [
                lambda I, r: 1 / schur(I, r),
            ],
            "returns standard errors, not the covariance": lambda I, r: np.sqrt(diag(inv(I))[:r]),
            "inverts term by term, though the inverse of a difference is not the difference of inverses": [
                in_blocks(lambda A, B, D: inv(A) - B @ inv(D) @ B.T),
                in_blocks(lambda A, B, D: inv(A) - inv(B @ inv(D) @ B.T)),
            ],
            "takes the wrong part of the inverse: the block is [:r, :r]": [
                lambda I, r: inv(I)[:r],
                lambda I, r: inv(I)[:r, r:],
                lambda I, r: inv(I)[r, r],
                lambda I, r: inv(I)[r - 1, r - 1],
                lambda I, r: inv(I)[:, :r],
            ],
        },
        hard=hard_splits,
        advice=SOLVE,
        derivations=[
            "block = slice(0, r); inv(info)[block, block]",
            "inv(info)[:r, :r]",
            f"{BLOCKS}; inv(A - B @ inv(D) @ B.T)",
        ],
        statement="Lemma 1.5 and Theorem 1.6",
        domain=f"{INFO}; r from 1 to p - 1.",
        scale=itself,
    ),
    Exercise(
        wald_statistic,
        lambda rng: estimates(rng, gradients(rng)),
        {
            WITHOUT_N: in_difference(lambda d, I, n: d @ I @ d),
            "uses the inverse of the information where the information belongs": [
                in_difference(lambda d, I, n: n * d @ solve(I, d)),
                in_difference(lambda d, I, n: d @ solve(I, d) / n),
            ],
            **recast(FORM_MISTAKES, as_wald),
            "returns the p-value, not the statistic": in_difference(lambda d, I, n: chdtrc(len(d), n * d @ I @ d)),
        },
        hard=lambda rng: estimates(rng, hard_gradients(rng)),
        advice=SOLVE,
        derivations=[
            "d = theta_hat - theta0; n * (d @ info @ d)",
            "n * (theta_hat - theta0) @ info @ (theta_hat - theta0)",
            "d = theta_hat - theta0; n * sum(outer(d, d) * info)",
        ],
        statement="Corollary 1.4(a)",
        domain=f"{INFO}; n from 3 to 200.",
        scale=at_least_one,
    ),
    Exercise(
        delta_variance,
        gradients,
        {
            WITHOUT_N: lambda g, I, n: g @ solve(I, g),
            "uses the information where its inverse belongs": [
                lambda g, I, n: g @ I @ g / n,
                lambda g, I, n: g @ I @ g * n,
                lambda g, I, n: 1 / (g @ I @ g * n),
            ],
            RECIPROCALS: lambda g, I, n: g @ (1 / I) @ g / n,
            **recast(FORM_MISTAKES, as_delta),
        },
        hard=hard_gradients,
        advice=SOLVE,
        derivations=["gradient @ inv(info) @ gradient / n", "sum(outer(gradient, gradient) * inv(n * info))"],
        statement="Corollary 1.4(b)",
        domain=f"{INFO}; n from 3 to 200.",
        scale=itself,
    ),
]
