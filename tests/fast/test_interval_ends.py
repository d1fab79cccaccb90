"""A profile that rises slowly is not taken for one that has levelled off."""

import pytest
from scipy.stats import chi2

import fast
from tests.agreement.rule import agrees


@pytest.mark.parametrize("level", [1e-3, 0.999, 1 - 1e-9])
@pytest.mark.parametrize("name", ["Normal", "NormalVariance", "Gamma", "GammaMean", "Weibull", "Logistic", "Cauchy"])
def test_three_observations_close_every_interval_at_its_cut_off(name, level):
    model, x = getattr(fast, name)(), [1, 2, 2.5]
    for parameter in model.parameters:
        interval = fast.profile_interval(model, x, parameter, level=level)
        assert (interval.low_status, interval.high_status) == (0, 0)
        ratios = fast.lr_test(model, x, {parameter: [interval.low, interval.high]}).statistic
        agrees(ratios, [chi2.isf(1 - level, 1)] * 2, "Λ at the ends", scale=1, digits=10)
