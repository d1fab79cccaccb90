"""In a long sample, equal values round alike, so their errors add up where distinct ones' would cancel."""

import numpy as np
import pytest

import fast
import reference
from tests.agreement.rule import agrees, mp

COPIES = 2**17


@pytest.mark.parametrize("seed", range(24))
def test_a_coefficient_at_zero_keeps_the_digits_of_its_standard_error(seed):
    """The data are as far from zero as the quickest pass would still accept if they were distinct."""
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=4) + rng.uniform(0, 12), rng.normal(size=4)
    noise -= np.polyval(np.polyfit(x, noise, 1), x)
    y = noise + noise.std() * (x * rng.uniform(0.3, 1.2) if seed % 2 else rng.uniform(1, 15))
    line, exact = fast.regression(np.tile(x, COPIES), np.tile(y, COPIES)), reference.regression(x, y)
    shrink = mp.sqrt(mp.mpf(2) / (4 * COPIES - 2))
    agrees(line.slope, exact.slope, "slope", scale=exact.slope_stderr * shrink)
    agrees(line.intercept, exact.intercept, "intercept", scale=exact.intercept_stderr * shrink)
