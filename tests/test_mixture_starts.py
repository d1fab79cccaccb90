"""Each package's starts for the mixture, against EM as the textbook has it, and the choice among their peaks."""

import numpy as np
import pytest
from scipy.stats import norm

import fast
import reference
from fast.families import mixture_starts
from reference.families import mixture

FAST, REFERENCE = fast.NormalMixture(), reference.NormalMixture()
NAMES = list(FAST.parameters)
HELD = [{}, {"weight": 0.35}, {"mu1": 10.5}, {"mu2": 21}, {"sigma1": 2.5}, {"sigma2": 2.5}, {"mu1": 9, "sigma1": 3}]
X = fast.sample(FAST, [0.4, 10, 20, 2, 3], 2000, rng=0)

pytestmark = pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning", "ignore::reference.NoAnswerWarning")


def fast_starts(x, fixed, **options):
    held = {NAMES.index(name): np.array([value], float) for name, value in fixed.items()}
    with np.errstate(all="ignore"):
        return [part[..., 0] for part in mixture_starts.starts(FAST.summarise(x[None]), held, **options)]


def reference_starts(x, fixed):
    return np.array(REFERENCE.starts(REFERENCE.read_sample(x), REFERENCE.read_fixed(fixed)), float)


@pytest.mark.parametrize("fixed", HELD, ids=str)
def test_the_first_start_is_at_the_peak(fixed):
    fit = fast.fit(FAST, X, fixed=fixed, start=[0.4, 10, 20, 2, 3])
    promising, _ = fast_starts(X, fixed)
    assert np.all(np.abs(promising[0] - fit.theta) <= fit.stderr / 4 + 1e-9)
    peak = fast.fit(FAST, X[:60], fixed=fixed, start=fit.theta).theta
    assert reference_starts(X[:60], fixed)[0] == pytest.approx(peak, abs=1e-3)


def test_starts_that_lead_to_one_peak_are_tried_once():
    promising, reserve = fast_starts(np.append(X[:50], X[50:100] + 100), {})
    assert np.isnan(promising[:, 0]).tolist() == (~np.isnan(reserve[:, 0])).tolist() == [False, True, True, True]
    heights = fast.log_likelihood(FAST, X[:60], reference_starts(X[:60], {}))
    assert np.all(np.diff(heights) < -1e-4)


def test_mirrored_starts_swap_the_components():
    plain, mirrored = (np.fmax(*fast_starts(X, {}, mirrored=mirrored)) for mirrored in (False, True))
    assert mirrored[:, [0, 2, 1, 4, 3]] == pytest.approx(np.column_stack([1 - plain[:, 0], plain[:, 1:]]))


@pytest.mark.parametrize("n", [5, 240, 1000])
def test_the_histogram_keeps_the_moments_in_bins_that_are_neither_full_nor_wide(n):
    x = np.sort([X[:n], np.exp(X[:n] / 3)])
    z = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    sums = mixture_starts._histogram(FAST.summarise(x), slice(0, n))
    for row, (counts, first, second) in zip(z, sums.transpose(2, 0, 1), strict=True):
        bins = np.split(row, np.cumsum(counts).astype(int)[:-1])
        assert first == pytest.approx([part.sum() for part in bins])
        assert second == pytest.approx([part @ part for part in bins])
        assert counts.max() <= np.ceil(n / 24)
        assert max(np.ptp(part) for part in bins if len(part)) <= (np.ptp(row) + 0.01) / 24


@np.errstate(all="ignore")
def test_the_four_divisions_are_those_of_the_manual():
    z = np.sort(X[:100] - X[:100].mean())
    least, tenth, nine_tenths, middle = mixture_starts._divisions(np.array([z**0, z, z**2])[..., None], 100)[..., 0]
    left = [k * z[:k].var() + (100 - k) * z[k:].var() for k in range(1, 100)]
    for division, first, stop in (
        (least, 0, 1 + np.argmin(left)),
        (tenth, 0, 10),
        (nine_tenths, 0, 90),
        (middle, 25, 75),
    ):
        assert np.flatnonzero(division).tolist() == list(range(first, stop))


def test_the_references_em_reports_its_height_and_shares():
    x = X[:60]
    end = mixture._em(x, np.where(x < 15, 0.9, 0.1), np.full(5, np.nan))
    weight, mu1, mu2, sigma1, sigma2 = end.theta
    first, second = weight * norm.pdf(x, mu1, sigma1), (1 - weight) * norm.pdf(x, mu2, sigma2)
    assert end.height == pytest.approx(np.log((first + second) * np.sqrt(2 * np.pi)).sum())
    assert end.share == pytest.approx(first / (first + second))


HUMPS = np.concatenate([norm.ppf((np.arange(n) + 0.5) / n, mu) for n, mu in [(12, 0), (10, 9), (8, 20)]])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weight", [0.27, 0.4, 0.6, 0.73])
def test_with_a_weight_fixed_the_higher_of_two_ordered_peaks_is_taken(sign, weight):
    x, fixed = np.sort(sign * HUMPS), {"weight": weight}
    cuts = np.flatnonzero(np.diff(x) > 4) + 1
    starts = [[weight, x[:k].mean(), x[k:].mean(), x[:k].std(), x[k:].std()] for k in cuts]
    best = np.nanmax(fast.fit(FAST, x, fixed=fixed, start=starts).log_likelihood)
    assert fast.profile(FAST, x, fixed) == pytest.approx(best)
    assert fast.log_likelihood(FAST, x, reference_starts(x, fixed)[0]) == pytest.approx(best)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weight", [0.25, 0.75])
def test_a_fixed_weight_is_not_met_by_relabelling(sign, weight):
    theta = fast.fit(FAST, sign * fast.sample(FAST, [0.25, 0, 8, 1, 1], 24, rng=0), fixed={"weight": weight}).theta
    assert theta[2] - theta[1] > 7


@pytest.mark.parametrize("name", ["sigma1", "sigma2"])
def test_either_component_may_be_the_narrow_middle(name):
    x = np.append(norm.ppf((np.arange(20) + 0.5) / 20, 0, 5), norm.ppf((np.arange(20) + 0.5) / 20, 0, 0.2))
    middle = {"sigma1": [0.5, 0, 0, 0.2, 5], "sigma2": [0.5, 0, 0, 5, 0.2]}[name]
    x += 0.1 * np.sign(middle[4] - middle[3]) * (np.arange(40) < 20)  # so that the means are in order
    best = fast.fit(FAST, x, fixed={name: 0.2}, start=middle).log_likelihood
    assert fast.profile(FAST, x, {name: 0.2}) == pytest.approx(best)
    assert fast.log_likelihood(FAST, x, reference_starts(x, {name: 0.2})[0]) == pytest.approx(best)


def test_a_bin_goes_to_the_side_that_holds_most_of_it():
    counts = np.array([[8, 5, 10, 5, 44, 5, 10, 5, 8], [7, 5, 10, 5, 46, 5, 10, 5, 7]]).T
    with np.errstate(all="ignore"):
        _, tenth, nine_tenths, middle = mixture_starts._divisions(np.array([counts] * 3, float), 100)
    assert [division.sum(axis=0).tolist() for division in (tenth, nine_tenths, middle)] == [[1, 2], [8, 7], [3, 1]]


@pytest.mark.parametrize(("seed", "first"), [(5, slice(22)), (6, slice(2)), (25, slice(6, 18)), (37, slice(6, 18))])
def test_the_reference_finds_a_peak_that_only_one_kind_of_split_leads_to(seed, first):
    x = np.sort(np.random.default_rng(seed).standard_t(4, 24))
    one, other = x[first], np.delete(x, first)
    aided = fast.fit(FAST, x, start=[len(one) / 24, one.mean(), other.mean(), one.std(), other.std()])
    assert fast.log_likelihood(FAST, x, reference_starts(x, {})[0]) > aided.log_likelihood - 1e-4


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", [25, 37])
def test_the_reference_follows_a_free_fit_whichever_way_em_labelled_it(sign, seed):
    x = sign * np.random.default_rng(seed).standard_t(4, 24)
    top = np.array(reference.fit(REFERENCE, x, digits=5).theta.T.tolist()[0], float)
    weight = 0.98 * top[0]
    followed = fast.fit(FAST, x, fixed={"weight": weight}, start=top).theta
    starts = reference_starts(x, {"weight": weight})
    is_followed = np.abs(starts - followed).max(axis=1) < 1e-3
    assert is_followed.any()
    assert np.all(is_followed | (starts[:, 1] <= starts[:, 2]))


def test_components_that_coincide_have_collapsed_in_the_reference_too():
    x = norm.ppf((np.arange(12) + 0.5) / 12)
    start = [0.5, 0, 0, x.std(), x.std()]
    assert reference.fit(REFERENCE, x, start=start, digits=8).status is reference.Status.COLLAPSED
