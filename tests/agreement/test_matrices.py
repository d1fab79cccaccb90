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
