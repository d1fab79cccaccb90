"""An interval ends where Λ crosses its cut-off, however the profile bends, jumps or levels off."""

from math import inf

import numpy as np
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


class Prescribed:
    """A model whose √Λ, over its cut-off at 95%, is a given function of the distance from the location 0."""

    parameters, support, one_peak, start = {"loc": (-inf, inf)}, (-inf, inf), True, [1e-4]

    def __init__(self, root, unit):
        self.root, self.unit = root, unit

    def log_density(self, xp, x, loc):
        d = xp.abs(loc) / self.unit
        return -chi2.isf(0.05, 1) / 2 * xp.where(d < 0.1, (loc / self.unit) ** 2 / 100, self.root(xp, d) ** 2)


@pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning")
@pytest.mark.parametrize("unit", [0.01, 0.5, 2])
@pytest.mark.parametrize(
    ("root", "end", "status"),
    [
        (lambda xp, d: d, 1, "OK"),
        (lambda xp, d: d**3, 1, "OK"),
        (lambda xp, d: d ** (1 / 3), 1, "OK"),
        (lambda xp, d: xp.where(d < 1, d / 2, 5), np.nan, "NOT_CONVERGED"),
        (lambda xp, d: xp.where(d < 1.003, xp.sqrt(d), np.nan), 1, "OK"),
        (lambda xp, d: xp.where(d < 1.003, d**2, np.nan), 1, "OK"),
        (lambda xp, d: xp.where(d < 0.99, d, np.nan), np.nan, "NOT_CONVERGED"),
        (lambda xp, d: 0.9 * xp.tanh(d), np.inf, "BOUNDARY"),
        (lambda xp, d: xp.tanh(d) / np.tanh(5), 5, "OK"),
    ],
    ids=["straight", "steep", "flat", "jump", "fails past it", "fails, steep", "fails first", "level", "nearly level"],
)
def test_the_search_for_an_end(root, end, status, unit):
    interval = fast.profile_interval(Prescribed(root, unit), [0], "loc")
    assert interval.low_status.name == interval.high_status.name == status
    agrees([interval.low, interval.high], [-end * unit, end * unit], "ends", digits=11)


@pytest.mark.parametrize(
    ("model", "function", "same", "name", "change"),
    [
        (fast.Gamma(), lambda xp, a, b: a * b, fast.GammaMean(), "mean", float),
        (fast.NormalVariance(), lambda xp, mu, v: -xp.sqrt(v), fast.Normal(), "sigma", np.negative),
        (
            fast.Exponential(),
            lambda xp, rate: xp.exp(-40 * rate),
            fast.Exponential(),
            "rate",
            lambda r: np.exp(-40 * r),
        ),
        (fast.Cauchy(), lambda xp, loc, scale: np.sinh(loc), fast.Cauchy(), "loc", lambda loc: np.sinh(loc)),
    ],
    ids=["a mean", "negative", "a far tail", "either sign"],
)
def test_the_interval_of_a_function_is_that_of_the_parameter_it_stands_for(model, function, same, name, change):
    x = [1, 2, 2.5, 0.3]
    got, plain = fast.profile_interval(model, x, function, level=0.99), fast.profile_interval(same, x, name, level=0.99)
    agrees([got.low, got.high], sorted([change(plain.low), change(plain.high)]), "ends", digits=10)


def test_a_ratio_whose_denominator_may_be_zero_has_no_upper_end():
    with pytest.warns(fast.NoAnswerWarning):
        interval = fast.profile_interval(fast.Normal(), [-1, 0.5, 2, -0.7], lambda xp, mu, sigma: sigma / mu)
    assert (interval.high, interval.high_status.name, interval.low_status.name) == (inf, "BOUNDARY", "OK")


def test_an_interval_with_another_parameter_fixed():
    x, half = np.array([1, 2, 2.5, 0.3]), np.sqrt(chi2.isf(0.05, 1) / 4) * np.array([1, 3])
    for name in "mu", lambda xp, mu, sigma: mu:
        interval = fast.profile_interval(fast.Normal(), x, name, fixed={"sigma": [1, 3]})
        agrees([interval.low, interval.high], [x.mean() - half, x.mean() + half], "ends", digits=10)
    got, rate = fast.profile_interval(fast.Weibull(), x, "scale", fixed={"shape": 1}), fast.Exponential()
    agrees(got.low, 1 / fast.profile_interval(rate, x, "rate").high, "low", digits=10)


def test_levels_broadcast_against_the_batch():
    x, levels = [[1, 2, 2.5], [3, 7, 4]], np.array([[0.5], [0.9], [0.99]])
    interval = fast.profile_interval(fast.Gamma(), x, "shape", level=levels)
    ratios = fast.lr_test(fast.Gamma(), x, {"shape": [interval.low, interval.high]}).statistic
    agrees(ratios, np.broadcast_to(chi2.isf(1 - levels, 1), (2, 3, 2)), "Λ at the ends")


@pytest.mark.parametrize("level", [0, 1, -0.5, 95])
def test_a_level_is_a_probability(level):
    with pytest.raises(ValueError, match=r"level must lie in \(0, 1\)"):
        fast.profile_interval(fast.Gamma(), [1, 2, 4], "shape", level=level)


def test_a_profile_that_creeps_up_to_its_cut_off_has_not_levelled_off():
    model = Prescribed(lambda xp, d: xp.min(d, 1 + 1e-3 * (500**-0.6 - d**-0.6)), 1)
    high = fast.profile_interval(model, [0], "loc").high
    agrees(1 + 1e-3 * (500**-0.6 - high**-0.6), 1, "√Λ over its cut-off")
