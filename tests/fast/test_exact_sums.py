"""The sums, differences and quotients that must be exact, against rational arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq

from fast.numerics.exact import Exact, exact_sums
from fast.numerics.sums import coarse, deviations
from tests.agreement.strategies import EXTREME, OTHER_TYPES, REAL


def rationals(x):
    return np.array([[mpq(value + 0) for value in row] for row in x.tolist()])


def value_of(exact):
    return exact.integers * mpq(2) ** exact.exponent


def check(x, y):
    p, q = rationals(x), rationals(y)
    for got, terms in zip(exact_sums(x, y), [p, q, p * p, p * q, q * q], strict=True):
        assert (value_of(got) == terms.sum(axis=-1)).all()


@pytest.mark.parametrize("kind", REAL | EXTREME | OTHER_TYPES)
def test_every_kind_of_sample(kind):
    rng, draw = np.random.default_rng(0), (REAL | EXTREME | OTHER_TYPES)[kind]
    x, y = np.array([[draw(rng, 7) for _ in range(3)] for _ in "xy"])
    check(x, y)
    assert (value_of(Exact.of(x)) == rationals(x)).all()


@pytest.mark.parametrize("decimals", [1, 16], ids=["repeated values", "distinct values"])
def test_long_rows(decimals):
    check(*np.random.default_rng(0).uniform(-1, 1, (2, 1, 70_001)).round(decimals))


@pytest.mark.parametrize("shape", [(1, 4100), (3, 1400)], ids=["one row", "three rows"])
def test_rows_from_the_smallest_float_to_the_largest(shape):
    x, y = np.random.default_rng(0).normal(size=(2, *shape))
    x[:, 5], x[:, 9] = np.finfo(float).max, 5e-324
    check(x, y)


def test_more_rows_than_a_block_holds():
    x = np.arange(700 * 50).reshape(700, 50) * 2.0 ** (np.arange(700)[:, None] // 100)
    got, _ = exact_sums(x)
    assert np.array_equal(value_of(got), x.sum(axis=-1).astype(int))


def test_deviations_of_integers_are_rounded_only_afterwards():
    x = np.array([-1, -5, 3, -2048, -4095, 2**53 + 1, -(2**62) - 1025, -(2**63), 2**63 - 1])
    centre = x * (1 + 2.0**-40 / 3)
    exact = [float(whole - mpq(near)) for whole, near in zip(x.tolist(), centre, strict=True)]
    assert deviations(x, centre).tolist() == exact


@pytest.mark.parametrize("unit", [2.0**-60, 1, 2.0**60])
def test_a_coarse_centre_is_close_and_comes_off_larger_numbers_without_rounding(unit):
    centre, x = np.random.default_rng(0).uniform(-1, 1, (2, 200)) * [[unit], [1000 * unit]]
    x = np.copysign(x, centre) + 2 * centre  # so that x - centre is smaller than x, and needs no coarser last bit
    near = coarse(centre, unit**2)
    assert np.abs(near - centre).max() < 1e-12 * unit
    assert [mpq(a) - mpq(b) for a, b in zip(x, near, strict=True)] == (x - near).tolist()


def test_a_quotient_is_correctly_rounded_at_any_scale():
    top, bottom = EXTREME["many scales"](np.random.default_rng(0), 400).reshape(2, -1)
    fractions, exponents = Exact.of(top) / Exact.of(bottom)
    assert not (exponents % 2).any()
    for a, b, fraction, exponent in zip(top, bottom, fractions, exponents.tolist(), strict=True):
        assert fraction == float(Fraction(a) / Fraction(b) / Fraction(2) ** exponent)  # gmpy2 2.2 truncates
