"""Lemma 1.5, Exercise 1.2 and Theorem 1.6, for any positive definite matrix."""

from hypothesis import example, given
from mpmath import mp

from proofs_as_tests import at_most, both, claim, holds
from proofs_as_tests.notation import blocks, diagonal, form, power, rank
from proofs_as_tests.strategies import directions, informations, integer_matrices, partitions

# Pinned, so that refuting a twin never hangs on what the search happens to draw.
COUPLED = ([[4, 1, 2], [1, 3, -1], [2, -1, 5]], 2)
ONE_OF_INTEREST = (COUPLED[0], 1)
ORTHOGONAL = ([[2, 0, 0], [0, 3, 1], [0, 1, 2]], 1)
DIRECTION = [1, 2, 3, 0, 0, 0]


def schur(I):
    return both.schur_complement(I.whole, I.r)


@claim(
    "lem-1.5",
    "I^ψψ is the inverse of the Schur complement I_ψψ − I_ψλ I_λλ⁻¹ I_λψ",
    says=lambda I: I.pp - I.pl * I.ll**-1 * I.lp,
    twins={
        "plus for minus": lambda I: I.pp + I.pl * I.ll**-1 * I.lp,
        "I^λλ for I_λλ⁻¹": lambda I: I.pp - I.pl * I.inverse.ll * I.lp,
        "the block itself": lambda I: I.pp,
    },
)
@given(partition=partitions())
@example(partition=COUPLED)
def test_block_of_the_inverse(says, partition):
    I = blocks(*partition)
    holds(I.inverse.pp**-1, says(I))
    holds(schur(I), says(I))


@claim(
    "lem-1.5",
    "Steps 1 and 5: I_λλ and S are positive definite",
    says=lambda I: (I.ll, schur(I)),
    twins={"so is the term that S subtracts": lambda I: (I.ll, I.pp - schur(I))},
)
@given(partition=partitions())
@example(partition=COUPLED)
def test_blocks_are_positive_definite(says, partition):
    for matrix in says(blocks(*partition)):
        at_most(0 * matrix, matrix, strictly=True)


@claim(
    "lem-1.5",
    "Step 2: the quadratic form is u′I_ψψu + 2v′I_λψu + v′I_λλv",
    says=lambda I, u, v: u.T * I.pp * u + 2 * v.T * I.lp * u + v.T * I.ll * v,
    twins={"the cross term once": lambda I, u, v: u.T * I.pp * u + v.T * I.lp * u + v.T * I.ll * v},
)
@given(partition=partitions(), direction=directions())
@example(partition=ONE_OF_INTEREST, direction=DIRECTION)
def test_form_by_blocks(says, partition, direction):
    I = blocks(*partition)
    u, v = I.split(direction)
    holds(form(I.whole, [*u, *v]), says(I, u, v))


@claim(
    "lem-1.5",
    "Step 3: the quadratic form is u′Su + w′I_λλw, with w = v + I_λλ⁻¹I_λψu",
    says=lambda I, u, v: v + I.ll**-1 * I.lp * u,
    twins={"minus for plus": lambda I, u, v: v - I.ll**-1 * I.lp * u, "no I_λλ⁻¹": lambda I, u, v: v + I.lp * u},
)
@given(partition=partitions(), direction=directions())
@example(partition=ONE_OF_INTEREST, direction=DIRECTION)
def test_completed_square(says, partition, direction):
    I = blocks(*partition)
    u, v = I.split(direction)
    holds(form(I.whole, [*u, *v]), form(schur(I), u) + form(I.ll, says(I, u, v)))


@claim(
    "lem-1.5",
    "Step 4: the minimum over v is u′Su, reached only at v = −I_λλ⁻¹I_λψu",
    says=lambda I, u: -(I.ll**-1) * I.lp * u,
    twins={"no minus sign": lambda I, u: I.ll**-1 * I.lp * u, "v = 0": lambda I, u: 0 * I.lp * u},
)
@given(partition=partitions(), direction=directions())
@example(partition=ONE_OF_INTEREST, direction=DIRECTION)
def test_minimum_of_the_form(says, partition, direction):
    I = blocks(*partition)
    u, away = I.split(direction)
    best = says(I, u)
    for step in (1, -1, 0.01, -0.01) if any(away) else ():
        at_most(form(I.whole, [*u, *best]), form(I.whole, [*u, *(best + step * away)]), strictly=True)
    holds(form(I.whole, [*u, *best]), form(schur(I), u))


@claim(
    "lem-1.5",
    "Step 6: the first block column of I⁻¹ is (S⁻¹; −I_λλ⁻¹I_λψS⁻¹)",
    says=lambda I, S: (S**-1, -(I.ll**-1) * I.lp * S**-1),
    twins={
        "no minus sign": lambda I, S: (S**-1, I.ll**-1 * I.lp * S**-1),
        "I_ψψ for S": lambda I, S: (I.pp**-1, -(I.ll**-1) * I.lp * I.pp**-1),
    },
)
@given(partition=partitions())
@example(partition=COUPLED)
def test_first_block_column(says, partition):
    I = blocks(*partition)
    top, bottom = says(I, schur(I))
    by_blocks = both.block_inverse(I.whole, I.r)
    holds(I.inverse.whole, by_blocks)
    holds(by_blocks[:, : I.r], top.tolist() + bottom.tolist(), scale=min(diagonal(top)) / 1000)


@claim(
    "ex-1.2",
    "I times the block column (S⁻¹; −I_λλ⁻¹I_λψS⁻¹) is (1; 0)",
    says=lambda I, S: (S**-1, -(I.ll**-1) * I.lp * S**-1),
    twins={
        "no S⁻¹ in the lower block": lambda I, S: (S**-1, -(I.ll**-1) * I.lp),
        "S for S⁻¹": lambda I, S: (S, -(I.ll**-1) * I.lp * S),
    },
)
@given(partition=partitions())
@example(partition=COUPLED)
def test_multiplying_out(says, partition):
    I = blocks(*partition)
    top, bottom = says(I, schur(I))
    holds(I.pp * top + I.pl * bottom, mp.eye(I.r))
    holds(I.lp * top + I.ll * bottom, 0 * bottom, scale=1)


@claim(
    "thm-1.6",
    "I^ψψ ⪰ I_ψψ⁻¹ in the Loewner order",
    says=lambda unknown, known: at_most(known, unknown),
    twins={
        "the reverse order": lambda unknown, known: at_most(unknown, known),
        "strictly": lambda unknown, known: at_most(known, unknown, strictly=True, what="I_ψψ⁻¹ ≺ I^ψψ"),
        "entry by entry": lambda unknown, known: [at_most(a, b) for a, b in zip(known, unknown, strict=True)],
    },
)
@given(partition=partitions())
@example(partition=COUPLED)
def test_nuisance_enlarges_the_variance(says, partition):
    I = blocks(*partition)
    says(both.block_inverse(I.whole, I.r)[: I.r, : I.r], I.pp**-1)


@claim(
    "thm-1.6",
    "Step 5: the gap I^ψψ − I_ψψ⁻¹ has the rank of I_ψλ, so it vanishes exactly when I_ψλ = 0",
    says=lambda I: rank(I.pl, scale=1),
    twins={
        "it vanishes only if I is diagonal": lambda I: rank(I.pl, scale=1) or I.whole != mp.diag(diagonal(I.whole)),
        "it is zero or positive definite": lambda I: I.r if any(I.pl) else 0,
    },
)
@given(partition=partitions())
@example(partition=COUPLED)
@example(partition=ORTHOGONAL)
def test_equality_iff_orthogonal(says, partition):
    I = blocks(*partition)
    holds(rank(schur(I) ** -1 - I.pp**-1, scale=100), says(I), what="rank(I^ψψ − I_ψψ⁻¹)")


@claim(
    "thm-1.6",
    "Steps 1 and 2: I_ψλ I_λλ⁻¹ I_λψ ⪰ 0, so S ⪯ I_ψψ",
    says=lambda I: (schur(I), I.pp),
    twins={"the reverse order": lambda I: (I.pp, schur(I))},
)
@given(partition=partitions(), direction=directions())
@example(partition=COUPLED, direction=DIRECTION)
def test_schur_complement_is_smaller(says, partition, direction):
    I = blocks(*partition)
    u, _ = I.split(direction)
    holds(form(I.pp - schur(I), u), form(I.ll**-1, I.lp * u), scale=form(I.pp, u))
    at_most(*says(I))


@claim(
    "thm-1.6",
    "Step 3: A ⪰ B ≻ 0 gives B^-½ A B^-½ ⪰ 1 and B^½ A⁻¹ B^½ ⪯ 1, and so A⁻¹ ⪯ B⁻¹",
    says=lambda A, B: (A**-1, B**-1),
    twins={"inverting keeps the order": lambda A, B: (B**-1, A**-1), "A² ⪰ B²": lambda A, B: (B**2, A**2)},
)
@given(b=informations(size=3), c=integer_matrices(rows=3, columns=2))
@example(b=[[2, 1, 0], [1, 1, 0], [0, 0, 1]], c=[[1, 0], [0, 0], [0, 0]])
def test_inverting_reverses_the_order(says, b, c):
    B = mp.matrix(b)
    A, root = B + mp.matrix(c) * mp.matrix(c).T, power(B, 0.5)
    at_most(mp.eye(3), root**-1 * A * root**-1)
    at_most(root * A**-1 * root, mp.eye(3))
    at_most(*says(A, B))
