"""A mixture whose components do not overlap is two normal samples, however far apart they are."""

import numpy as np
import pytest
from scipy.stats import norm

import fast
from tests.agreement.rule import agrees


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("apart", [50, 1e10, 1e100, 1e200, -1e200])
def test_the_derivatives_are_those_of_each_component_alone(apart):
    model, theta = fast.NormalMixture(), [0.25, 0, apart, 1, 2]
    x, z = [0.5, -2, apart], np.array([0.5, -2])
    exact = norm.logpdf([*z, 0]).sum() + np.log(0.25**2 * 0.75 / 2)
    agrees(fast.log_likelihood(model, x, theta), exact, "log_likelihood")
    agrees(fast.score(model, x, theta), [2 / 0.25 - 1 / 0.75, z.sum(), 0, z @ z - 2, -1 / 2], "score", scale=1)
    exact = np.diag([2 / 0.25**2 + 1 / 0.75**2, 2, 1 / 4, 3 * z @ z - 2, -1 / 4])
    exact[1, 3] = exact[3, 1] = 2 * z.sum()
    agrees(fast.observed_information(model, x, theta), exact, "observed_information", scale=1)
