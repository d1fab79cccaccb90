"""An interval ends where Λ crosses its cut-off, however the profile bends, jumps or levels off."""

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


class Prescribed(fast.Logistic):
    """A model whose √Λ, over its cut-off at 95%, is a given function of the distance from the location 0."""

    levels_off = True

    def __init__(self, root):
        self.root, self.probes = root, 0

    def likelihood_ratio(self, data, top, fixed):
        self.probes += 1
        ratio = chi2.isf(0.05, 1) * self.root(np.abs(fixed[0])) ** 2
        return ratio, np.where(np.isnan(ratio), fast.Status.COLLAPSED, 0).astype(np.int8)


@pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning")
@pytest.mark.parametrize("unit", [0.01, 0.5, 2])
@pytest.mark.parametrize(
    ("root", "end", "status"),
    [
        (lambda d: d, 1, "OK"),
        (lambda d: d**3, 1, "OK"),
        (lambda d: np.cbrt(d), 1, "OK"),
        (lambda d: np.where(d < 1, d / 2, 5), 1, "OK"),
        (lambda d: np.where(d < 1.003, np.sqrt(d), np.nan), 1, "OK"),
        (lambda d: np.where(d < 1.003, d**2, np.nan), 1, "OK"),
        (lambda d: np.where(d < 0.99, d, np.nan), np.nan, "COLLAPSED"),
        (lambda d: 0.9 * np.tanh(d), np.inf, "BOUNDARY"),
        (lambda d: np.tanh(d) / np.tanh(5), 5, "OK"),
    ],
    ids=["straight", "steep", "flat", "jump", "fails past it", "fails, steep", "fails first", "level", "nearly level"],
)
def test_the_search_for_an_end(root, end, status, unit):
    model = Prescribed(lambda distance: root(distance / unit))
    interval = fast.profile_interval(model, [-2, -1, 1, 2], "loc")
    assert interval.low_status.name == interval.high_status.name == status
    agrees([interval.low, interval.high], [-end * unit, end * unit], "ends", digits=11)


@pytest.mark.parametrize(
    ("root", "most"), [(lambda d: d, 3), (lambda d: d + d * d / 9, 6), (lambda d: np.log1p(2 * d), 7)]
)
def test_a_nearly_straight_profile_takes_few_fits(root, most):
    model = Prescribed(root)
    assert root(fast.profile_interval(model, [-2, -1, 1, 2], "loc").high) == pytest.approx(1, abs=1e-12)
    assert model.probes <= most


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
    model = Prescribed(lambda d: np.minimum(d, 1 + 1e-3 * (500**-0.6 - d**-0.6)))
    interval = fast.profile_interval(model, [-2, -1, 1, 2], "loc")
    agrees(model.root(interval.high), 1, "√Λ over its cut-off")
