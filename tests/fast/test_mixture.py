"""The normal mixture's several maxima, the order of its means, and its limit of one normal."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, norm

import fast
from fast import Status
from tests.agreement.rule import agrees

pytestmark = pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning")

MODEL = fast.NormalMixture()
MIXTURES = {
    "a narrow middle": ([0.5, 0, 0, 0.3, 3], 100),
    "wide flanks": ([0.7, 0, 0, 1, 4], 100),
    "a few below": ([0.1, 0, 4, 0.5, 1.5], 100),
    "a few above": ([0.85, 0, 4, 1.5, 0.4], 100),
    "a spike on a slope": ([0.3, 0, 2, 0.2, 2], 100),
    "two humps": ([0.5, 0, 3, 1, 1], 100),
    "a cluster apart": ([0.02, 0, 6, 0.3, 1], 500),
    "a cluster among the others": ([0.05, 1, 0, 0.03, 1], 1000),
}


def quantiles(n, mu=0, sigma=1):
    return norm.ppf((np.arange(n) + 0.5) / n, mu, sigma)


@pytest.mark.parametrize(("theta", "n"), MIXTURES.values(), ids=MIXTURES)
def test_a_fit_is_as_high_as_the_climb_from_the_truth(theta, n):
    x = fast.sample(MODEL, theta, (200, n), rng=0)
    unaided, aided = fast.fit(MODEL, x), fast.fit(MODEL, x, start=theta)
    assert np.sum((aided.status == 0) & ~(unaided.log_likelihood > aided.log_likelihood - 1e-6)) <= 1


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weight", [0.27, 0.4, 0.6, 0.73])
def test_with_a_weight_fixed_the_higher_of_two_ordered_peaks_is_taken(sign, weight):
    x, fixed = np.sort(sign * np.r_[quantiles(12), quantiles(10, 9), quantiles(8, 20)]), {"weight": weight}
    starts = [
        [weight, x[:k].mean(), x[k:].mean(), x[:k].std(), x[k:].std()] for k in np.flatnonzero(np.diff(x) > 4) + 1
    ]
    best = np.nanmax(fast.fit(MODEL, x, fixed=fixed, start=starts).log_likelihood)
    assert fast.profile(MODEL, x, fixed) == pytest.approx(best)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weight", [0.25, 0.75])
def test_a_fixed_weight_is_not_met_by_relabelling(sign, weight):
    theta = fast.fit(MODEL, sign * fast.sample(MODEL, [0.25, 0, 8, 1, 1], 24, rng=0), fixed={"weight": weight}).theta
    assert theta[2] - theta[1] > 7


@pytest.mark.parametrize("name", ["sigma1", "sigma2"])
def test_either_component_may_be_the_narrow_middle(name):
    x = np.append(quantiles(20, 0, 5), quantiles(20, 0, 0.2))
    middle = {"sigma1": [0.5, 0, 0, 0.2, 5], "sigma2": [0.5, 0, 0, 5, 0.2]}[name]
    x += 0.1 * np.sign(middle[4] - middle[3]) * (np.arange(40) < 20)  # so that the means are in order
    best = fast.fit(MODEL, x, fixed={name: 0.2}, start=middle).log_likelihood
    assert fast.profile(MODEL, x, {name: 0.2}) == pytest.approx(best)


def test_old_faithful_is_not_fitted_by_swapping_its_components(shared):
    x = pd.read_csv(shared / "data/faithful.csv").waiting
    assert fast.lr_test(MODEL, x, {"mu2": 54.6}).pvalue == pytest.approx(1e-80, rel=0.03, abs=0)
    on_the_face = fast.fit(MODEL, x, fixed={"mu1": 80})
    assert (on_the_face.theta[2], on_the_face.status) == (80, Status.BOUNDARY)


@pytest.mark.parametrize("name", ["sigma1", "sigma2"])
def test_equal_means_where_the_order_forbids_the_peak(name):
    """The narrow component lies on the wrong side of the wide one."""
    x = np.append(quantiles(20, 0.5 if name == "sigma2" else -0.5, 5), quantiles(20, 0, 0.2))
    fit = fast.fit(MODEL, x, fixed={name: 0.2})
    assert (fit.status, fit.theta[1]) == (Status.BOUNDARY, fit.theta[2])
    score = fast.score(MODEL, x, fit.theta)
    agrees([score[0], score[1] + score[2]], [0, 0], "score along the face", scale=1, digits=9)


def test_where_one_normal_is_acceptable_so_is_every_weight(shared):
    interval = fast.profile_interval(MODEL, pd.read_csv(shared / "data/morley.csv").Speed, "weight")
    assert (interval.low, interval.high, interval.low_status, interval.high_status) == (0, 1, *[Status.BOUNDARY] * 2)


@pytest.mark.parametrize("name", ["weight", "mu1"])
def test_an_end_that_is_ok_is_a_true_crossing(name):
    x = fast.sample(MODEL, [0.4, 0, 3, 1, 1], (8, 30), rng=1)
    interval = fast.profile_interval(MODEL, x, name)
    ends, ok = np.append(interval.low, interval.high), np.append(interval.low_status, interval.high_status) == 0
    assert ok.sum() >= 8
    ratios = fast.lr_test(MODEL, np.r_[x, x][ok], {name: ends[ok]}).statistic
    assert ratios == pytest.approx(chi2.isf(0.05, 1))


@pytest.mark.parametrize("held", [[], ["sigma1", "sigma2"]], ids=str)
def test_two_components_that_coincide_are_no_fit(held):
    x = fast.sample(fast.Normal(), [0, 1], (20, 30), rng=0)
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    start = [0.5, -0.3, 0.3, 2, 2] if held else [0.5, 0, 0, 1, 1]
    with pytest.warns(fast.NoAnswerWarning):
        fit = fast.fit(MODEL, x, fixed=dict.fromkeys(held, 2), start=start)
    assert set(fit.status) == {fast.Status.COLLAPSED}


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
