"""The arithmetic on a block of problems, against plain numpy, on both sides of each change of route."""

import numpy as np
import pytest

from fast.numerics.blocks import BLOCK
from fast.numerics.cholesky import inverse
from fast.numerics.rows import spans, sum_tiles, tally
from fast.numerics.sums import WIDEST, total


def sums(x, centre):
    return [total(x - centre), [total(x), total(x * x)]]


@pytest.mark.parametrize("n", [1, WIDEST, WIDEST + 1, BLOCK // 3, BLOCK // 2 + 1, BLOCK + 1])
@pytest.mark.parametrize("rows", [None, [], [3], [4, 0, 0, 2]], ids=str)
def test_sums_by_tiles_are_those_of_whole_rows(n, rows):
    x = np.random.default_rng(0).integers(0, 100, (5, n)).astype(float)  # whole numbers add up exactly
    chosen = x if rows is None else x[rows]
    centre = np.arange(1.0, len(chosen) + 1)
    moved, powers = sum_tiles(sums, x, centre, rows=rows if rows is None else np.array(rows, np.intp))
    assert np.array_equal(moved, chosen.sum(axis=1) - n * centre)
    assert np.array_equal(powers, [chosen.sum(axis=1), (chosen**2).sum(axis=1)])
    assert sum_tiles(sums, x[1], np.float64(2))[0] == x[1].sum() - 2 * n


@pytest.mark.parametrize("n", [1, BLOCK, BLOCK + 1, 3 * BLOCK - 1])
def test_spans_cover_a_row_once(n):
    assert np.array_equal(np.concatenate([np.arange(span.start, span.stop) for span in spans(n)]), np.arange(n))


@pytest.mark.parametrize(("n", "values"), [(1, 63), (1, 64), (7, 21), (8, 21), (127, 9), (255, 8), (300, 40)])
@pytest.mark.parametrize("low", [-5, 3])
def test_a_tally_counts_each_value(n, values, low):
    x = np.random.default_rng(0).integers(low, low + values, (2, 3, n))
    x[0, 0], x[0, 1] = low, low + values - 1
    assert np.array_equal(tally(x, low, values), (x[..., None] == low + np.arange(values)).sum(axis=2))


def test_only_positive_definite_matrices_have_an_inverse():
    roots = np.random.default_rng(0).normal(size=(3, 4, 6)) / 10
    matrices = np.concatenate([roots @ roots.swapaxes(1, 2), [np.diag([1, 1, 1, -1e-3]), np.diag([1, 1, 1, 0])]])
    with np.errstate(all="ignore"):
        inverses = inverse(matrices.T).T
    assert inverses[:3] == pytest.approx(np.linalg.inv(matrices[:3]), rel=1e-11)
    assert np.isnan(inverses[3:]).all()
