"""Starts for a normal mixture: a few steps of EM on a histogram, and a scan for a cluster."""

import numpy as np

from fast.inference.likelihood import Fixed
from fast.inference.shortcuts.location_scale import Samples
from fast.model.inputs import Floats
from fast.numerics.rows import Index, spans
from fast.numerics.special import LOG_ROOT_2PI

_BINS = 24  # of equal count, and as many of equal width: the histogram has the edges of both
_EM_STEPS = 12
_BEHIND = 3.0  # in log-likelihood: a start that trails the best by more is kept in reserve
_ALIKE = 0.03  # the share of observations that two starts must assign differently


def em_starts(data: Samples, fixed: Fixed) -> tuple[list[Floats], list[Floats]]:
    """The promising starts, and those to keep in reserve. A start is NaN in the problems where it is not one."""
    sums = np.sum([_histogram(data, span) for span in spans(data.n)], axis=0)
    counts, whole = sums[0], sums.sum(axis=1)[:, None]
    means = sums[1:] / np.maximum(counts, 1)
    shift = np.outer([0, 1, 1, 0, 0], data.middle)
    unit = np.array([np.ones_like(data.spread), *[data.spread] * 4])
    held = {j: (value - shift[j]) / unit[j] for j, value in fixed.items()}

    share = _divisions(sums, data.n)  # the first component's, for each start, bin and problem
    share = np.concatenate([share, 1 - share]) if fixed else share  # the fixed values tell the components apart
    points = []
    for _ in range(_EM_STEPS):
        first = np.einsum("sbr,kbr->ksr", share, sums)
        weight = held.get(0, first[0] / data.n)
        mu1, sigma1, log1 = _component(first, weight, held.get(1), held.get(3))
        mu2, sigma2, log2 = _component(whole - first, 1 - weight, held.get(2), held.get(4))
        points.append(np.array(np.broadcast_arrays(weight, mu1, mu2, sigma1, sigma2)))
        against = log2 - log1
        odds = np.einsum("ksr,kbr->sbr", against[1:], means) + against[0, :, None]
        share = 1 / (1 + np.exp(np.clip(odds, -40, 40)))

    loglik = (log1 * whole).sum(axis=0) + ((np.maximum(odds, 40) - 40 - np.log(share)) * counts).sum(axis=1)
    follow = ~(loglik < np.fmax.reduce(np.where((mu1 <= mu2) | (not fixed), loglik, np.nan)) - _BEHIND)
    for k in range(1, len(follow)):
        differ = (np.abs(share[:k] - share[k]) * counts).sum(axis=1) / data.n
        follow[k] &= ~np.any(follow[:k] & (differ < _ALIKE), axis=0)
    cuts, refined = (point.swapaxes(0, 1) * unit + shift for point in (points[0], points[-1]))
    promising, others = np.where(follow[:, None], refined, np.nan), np.where(follow[:, None], np.nan, refined)
    return list(promising), [*others, *cuts]  # EM can drift past a shallow peak


def cluster_starts(data: Samples, to_beat: Floats) -> list[Floats]:
    """One normal, and a narrow one on a run of observations that it fits badly: at either end, or of a few lengths.

    A start is NaN unless it may gain `to_beat` in log-likelihood over one normal alone.
    """
    z = data.x[data.row, :: -(-data.n // 2**16)]  # a longer sample is thinned
    z, n, each = (z - data.middle[:, None]) / data.spread[:, None], z.shape[1], np.arange(len(z))
    sizes = np.unique(np.geomspace(3, max(n / 5, 3), int(2 * np.log(n))).astype(int))
    k = np.tile(sizes, 3)[:, None]
    first = np.array([*[0 * each for _ in sizes], *[0 * each + n - k for k in sizes], *[_densest(z, k) for k in sizes]])
    width, sums = z[each, first + k - 1] - z[each, first], np.cumsum(z, axis=1)
    mean, width = (sums[each, first + k - 1] - sums[each, first] + z[each, first]) / k, np.where(width, width, np.nan)
    rest = np.maximum(n - k * mean**2 * (n / (n - k)), 0.01 * n) / (n - k)  # the variance of the others

    # A run among the others gains by its excess over the expected count. One apart gains as a sample of its own.
    expected = np.minimum(n * width * np.exp(-(mean**2) / 2 - LOG_ROOT_2PI), 0.9 * k)
    among = (k - 1) * np.log(k / np.maximum(expected, 0.02 * k * width)) - k + expected
    apart = (k - 1) * np.log(3 * k / n / width) - k - (n - k) / 2 * np.log(rest)
    gain = np.fmax(among, apart) * (data.n / n)
    # In any sample a few observations lie close by chance, and a narrow component on them is a peak of no meaning.
    low, high, dense = np.split(np.arange(len(k)), 3)
    chance = 60 / k**2 + 0.5
    chance[dense] += np.log(n / k[dense])
    gain = np.where(gain > chance, gain, -np.inf)

    points = np.array([(k - expected) / n, mean, -mean * k / (n - k), width / 3, np.sqrt(rest)])
    points[1:] *= data.spread
    points[1:3] += data.middle
    starts = []
    for group in low, high, *np.array_split(dense, min(4, len(dense))):
        best = group[gain[group].argmax(axis=0)], each
        starts.append(np.where(1.3 * gain[best] > to_beat - _BEHIND, points[:, *best], np.nan))
    return starts


def _densest(z: Floats, k: int) -> Index:
    """Where the run of k begins that has the least probability under a standard normal. Equal values are no run."""
    stride = max(1, k // 3)
    low, high = z[:, : z.shape[1] - k + 1 : stride], z[:, k - 1 :: stride]
    width = high - low
    mass = width * np.exp(-low * high / 2) + (width == 0)
    first: Index = stride * mass.argmin(axis=1)
    return first


def _histogram(data: Samples, span: slice) -> Floats:
    """The sums of 1, z and z² in each bin, over that span of each ordered, standardised sample."""
    middle, spread = data.middle[:, None], data.spread[:, None]
    z, least, most = ((data.x[data.row, i] - middle) / spread for i in (span, slice(1), slice(-1, None)))
    bins = ((z - least) * (_BINS / (most - least + 1e-3))).astype(np.intp).clip(0, _BINS)
    bins += np.arange(span.start, span.stop) * _BINS // data.n
    bins = (bins * len(z) + np.arange(len(z))[:, None]).ravel()
    powers = None, z.ravel(), z.ravel() ** 2
    sums = [np.bincount(bins, power, 2 * _BINS * len(z)) for power in powers]
    return np.array(sums, np.float64).reshape(3, 2 * _BINS, -1)


def _divisions(sums: Floats, n: int) -> Floats:
    """The cut that leaves the least variance, a cut near each end, and the middle half against the rest."""
    upto, lower_sum = np.cumsum(sums[:2], axis=1)
    explained = np.where((upto > 0) & (upto < n), lower_sum**2 / (upto * (n - upto)), 0)
    best = np.arange(len(upto))[:, None] <= explained.argmax(axis=0)
    rank = (upto - sums[0] / 2) / n
    return np.array([best, rank < 0.1, rank < 0.9, np.abs(rank - 0.5) < 0.25], np.float64)


def _component(sums: Floats, weight: Floats, mu: Floats | None, sigma: Floats | None) -> tuple[Floats, ...]:
    """The M step for what is not fixed, and the log of the component's term as a quadratic in z."""
    count, mean, square = sums[0], sums[1] / sums[0], sums[2] / sums[0]
    mu = mean if mu is None else mu
    if sigma is None:  # the last term keeps a component from collapsing before the search has seen it
        sigma = np.sqrt(np.abs(square - mean**2) + (mean - mu) ** 2 + 0.25 / count**2)
    log = np.empty((3, *count.shape))
    log[0], log[1], log[2] = np.log(weight / sigma) - (mu / sigma) ** 2 / 2, mu / sigma**2, -0.5 / sigma**2
    return mu, sigma, log
