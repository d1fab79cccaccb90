"""The functions of an information matrix agree with `reference`, alone and in a batch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fast
import reference
from tests.agreement.properties import covers, examples
from tests.agreement.rule import agrees, condition_number, covariance_scale
from tests.agreement.strategies import generators, information_matrix

pytestmark = pytest.mark.filterwarnings("error")


@covers("schur_complement", "block_inverse", "nuisance_cost", "delta_variance")
@pytest.mark.parametrize("shape", [(), (2,), (3, 10)], ids=["alone", "few", "many"])
@examples(40)
@given(p=st.integers(1, 6), rng=generators())
def test_matrix_functions(shape, p, rng):
    batch = np.reshape([information_matrix(rng, p) for _ in np.ndindex(shape)], (*shape, p, p))
    gradients = rng.normal(size=(*shape, p)) * np.sqrt(batch.diagonal(0, -2, -1))
    r, n, row = rng.integers(1, p + 1), rng.integers(1, 1000), tuple(map(rng.integers, shape))
    info = batch[row]
    condition = condition_number(info)

    for name in ("schur_complement", "block_inverse"):
        got, exact = getattr(fast, name)(batch, r)[row], getattr(reference, name)(info, r)
        agrees(got, exact, name, scale=covariance_scale(exact), condition=condition)
        assert (got == got.T).all()
    agrees(fast.nuisance_cost(batch)[row], list(reference.nuisance_cost(info)), "cost", condition=condition)
    exact = reference.delta_variance(gradients[row], info, n)
    agrees(fast.delta_variance(gradients, batch, n)[row], exact, "delta variance", condition=condition)


@pytest.mark.parametrize("count", [1, 3, 5])
def test_any_argument_of_the_delta_method_may_be_the_batch(count):
    rng = np.random.default_rng(count)
    scores, gradients, sizes = rng.normal(size=(count, 4, 9)), rng.normal(size=(count, 4)), np.arange(count) + 0.5
    batch = scores @ scores.mT
    exact = [reference.delta_variance(gradient, batch[0], 7) for gradient in gradients]
    agrees(fast.delta_variance(gradients, batch[0], 7), exact, "for many gradients")
    exact = [reference.delta_variance(gradients[0], info, 7) for info in batch]
    agrees(fast.delta_variance(gradients[0], batch, 7), exact, "for many matrices")
    exact = [reference.delta_variance(gradients[0], batch[0], n) for n in sizes]
    agrees(fast.delta_variance(gradients[0], batch[0], sizes), exact, "for many sizes")


def test_no_cost_is_below_one():
    assert fast.nuisance_cost(np.diag(np.arange(1.0, 40))).min() == 1
