"""Among several maxima the search must find the highest. Agreement confirms only that a fit is one."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import fast
import reference

MIXTURES = {
    "a narrow middle": [0.5, 0, 0, 0.3, 3],
    "wide flanks": [0.7, 0, 0, 1, 4],
    "a few below": [0.1, 0, 4, 0.5, 1.5],
    "a few above": [0.85, 0, 4, 1.5, 0.4],
    "a spike on a slope": [0.3, 0, 2, 0.2, 2],
    "two humps": [0.5, 0, 3, 1, 1],
}


@pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning")
@pytest.mark.parametrize("theta", MIXTURES.values(), ids=MIXTURES)
def test_the_starts_of_fast_are_about_as_good_as_the_truth(theta):
    """No set of starts is sure to find the best peak, so 3 samples in 100 may end below the truth's."""
    model = fast.NormalMixture()
    x = fast.sample(model, theta, (200, 100), rng=0)
    unaided, aided = fast.fit(model, x), fast.fit(model, x, start=theta)
    missed = (aided.status == 0) & ~(unaided.log_likelihood > aided.log_likelihood - 1e-6)
    assert missed.mean() <= 0.03


@pytest.mark.parametrize("theta", MIXTURES.values(), ids=MIXTURES)
def test_the_starts_of_the_reference_are_as_good_as_the_truth(theta):
    x = fast.sample(fast.NormalMixture(), theta, 60, rng=0)
    aided = fast.fit(fast.NormalMixture(), x, start=theta).log_likelihood
    assert reference.fit(reference.NormalMixture(), x, digits=10).log_likelihood > aided - 1e-6


@pytest.mark.parametrize("fixed", [{}, {"sigma2": 2}], ids=str)
def test_the_references_best_start_is_at_its_peak(fixed):
    model, x = reference.NormalMixture(), fast.sample(fast.NormalMixture(), [0.4, 0, 4, 1, 2], 40, rng=0)
    best, *_ = model.starts(model.read_sample(x), fixed)
    peak = fast.fit(fast.NormalMixture(), x, fixed=fixed).theta
    assert list(map(float, best)) == pytest.approx(peak, abs=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weight", [0.25, 0.75])
def test_the_reference_does_not_meet_a_fixed_weight_by_relabelling(sign, weight):
    x = sign * fast.sample(fast.NormalMixture(), [0.25, 0, 8, 1, 1], 24, rng=0)
    theta = reference.fit(reference.NormalMixture(), x, fixed={"weight": weight}, digits=10).theta
    assert theta[2] - theta[1] > 7


@pytest.mark.parametrize("k", [1, 2])
def test_the_reference_has_no_fit_when_either_component_vanishes(k):
    x, far_away = fast.sample(fast.Normal(), [0, 1], 8, rng=0), {f"mu{k}": (-1) ** k * 50, f"sigma{k}": 1}
    with pytest.warns(reference.NoAnswerWarning):
        assert reference.fit(reference.NormalMixture(), x, fixed=far_away, digits=8).status


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("scale", [0.1, 0.5])
def test_the_reference_finds_the_highest_of_the_cauchys_peaks(unit, scale):
    grid = unit * np.stack([np.linspace(0, 10, 1001), np.full(1001, scale)], axis=-1)
    for x in unit * np.random.default_rng(0).uniform(0, 10, (8, 9)):
        best = fast.log_likelihood(fast.Cauchy(), x, grid).max()
        assert reference.profile(reference.Cauchy(), x, {"scale": unit * scale}, digits=10) > best - 1e-7


@pytest.mark.parametrize("held", [[], ["sigma1", "sigma2"]], ids=str)
def test_two_components_that_coincide_are_no_fit(held):
    x = fast.sample(fast.Normal(), [0, 1], (20, 30), rng=0)
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    start = [0.5, -0.3, 0.3, 2, 2] if held else [0.5, 0, 0, 1, 1]
    with pytest.warns(fast.NoAnswerWarning):
        fit = fast.fit(fast.NormalMixture(), x, fixed=dict.fromkeys(held, 2), start=start)
    assert set(fit.status) == {fast.Status.COLLAPSED}


@pytest.mark.parametrize("a", [0.2, 0.55, -0.9, 1.3])
@pytest.mark.parametrize("lead", [1e-7, -1e-7])
def test_the_reference_tells_two_cauchy_peaks_of_almost_one_height(a, lead):
    """The cluster −b, 0, b peaks at 0, and b is chosen so that the far cluster's peak leads it by `lead`."""
    far, cluster = 10**9, np.array([0, 0, a])
    depth = minimize_scalar(lambda loc: np.log1p((cluster - loc) ** 2).sum(), bounds=(-1, 1)).fun
    b = np.sqrt(np.expm1((depth + lead) / 2))
    x = [-b, 0, b, *(Fraction(value) + far for value in cluster)]
    loc = reference.fit(reference.Cauchy(), x, fixed={"scale": 1}, digits=12).theta[0]
    assert abs(loc - far * (lead > 0)) < 1


@pytest.mark.parametrize("sign", [1, -1])
def test_the_reference_sees_a_cauchy_peak_far_from_the_median(sign):
    x = sign * np.array([0, 100, 200, 300, 400, *(900 + np.arange(5) / 1000), *(1e22 * np.arange(1, 12))])
    loc = reference.fit(reference.Cauchy(), x, fixed={"scale": 0.001}, digits=10).theta[0]
    assert abs(sign * loc - 900.002) < 1e-6


def test_of_peaks_that_tie_the_reference_takes_the_same_at_any_precision():
    for digits in 5, 15, 31, 50:
        fit = reference.fit(reference.Cauchy(), ["-4.9", "5.1"], fixed={"scale": 3}, digits=digits)
        assert abs(fit.theta[0] - (0.1 - 4)) < 1e-5  # 4² = 5² − 3²


class TwoHills:
    """A normal mean that reaches 0 at t = 1, and only comes near it around t = −1, where the search starts."""

    parameters, support, start = {"t": (-np.inf, np.inf)}, (-np.inf, np.inf), [-1]

    def log_density(self, xp, x, t):
        return -((x - (t - 1) * ((t + 1) ** 2 + 0.25)) ** 2) / 2


def test_a_null_that_beats_the_references_free_fit_restarts_it():
    assert reference.fit(TwoHills(), [0], digits=10).theta[0] < 0
    test = reference.lr_test(TwoHills(), [0], {"t": 1.0625}, digits=10)
    assert float(test.statistic) == pytest.approx((0.0625 * (2.0625**2 + 0.25)) ** 2, rel=1e-9)
