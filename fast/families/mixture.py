"""The mixture of two normals."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from fast.families.mixture_starts import shoulders, starts
from fast.inference.searched import Samples, Searched, centred, highest, mean_and_sd, pick
from fast.model.base import POSITIVE, PROBABILITY, REAL, Codes, Fixed, Model, Peak, Range, codes
from fast.model.inputs import Floats
from fast.numerics.blocks import BLOCK
from fast.numerics.rows import put, spans, take
from fast.numerics.special import LOG_ROOT_2PI
from fast.numerics.sums import dot, total
from fast.status import Status

_SWAPPED = [0, 2, 1, 4, 3]
_PANELS = np.array([-12, -10, -8.5, *range(-7, 8), 8.5, 10, 12])  # edges, in a component's sigmas
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(14)


class NormalMixture(Searched, Model[Samples]):
    """f(x) = w φ(z₁)/σ₁ + (1 - w) φ(z₂)/σ₂, where z_k = (x - μ_k)/σ_k."""

    parameters: Mapping[str, Range] = {
        "weight": PROBABILITY,
        "mu1": REAL,
        "mu2": REAL,
        "sigma1": POSITIVE,
        "sigma2": POSITIVE,
    }
    locations = (1, 2)
    levels_off = True

    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        # With s_k and H_k the derivatives of the log of component k's term, and r_k that term's share of f,
        # the score is r₁s₁ + r₂s₂ and the Hessian r₁H₁ + r₂H₂ + r₁r₂(s₁ - s₂)(s₁ - s₂)′.
        n, w = x.shape[-1], theta[0][..., 0]
        powers, shares, larger, rest = _components(x, *theta)
        yield total(larger) + total(np.log(rest)) - n * LOG_ROOT_2PI

        (n1, n2), (a1, a2) = total(shares), dot(shares, powers[1:3])
        b1, b2 = dot(shares, powers[3:])
        yield [n1 * (1 - w) - n2 * w, a1, a2, b1 - n1, b2 - n2]

        powers[0] = 1
        powers[3:] -= 1  # now it is s₁ - s₂, but for the second component's signs
        both, hessian = shares[0] * shares[1], np.empty((5, 5, *n1.shape))
        for j in range(5):
            hessian[j, j:] = hessian[j:, j] = dot(both * powers[j], powers[j:])
        hessian[2::2] *= -1
        hessian[:, 2::2] *= -1
        hessian[0, 0] -= n1 * (1 - w) ** 2 + n2 * w**2
        for mu, sigma, count, a, b in (1, 3, n1, a1, b1), (2, 4, n2, a2, b2):
            hessian[mu, mu] -= count
            hessian[mu, sigma] = hessian[sigma, mu] = hessian[mu, sigma] - 2 * a
            hessian[sigma, sigma] += count - 3 * b
        yield hessian

    def information(self, theta: Floats) -> Floats:
        step = BLOCK // (2 * len(_PANELS) * len(_NODES))
        parts = [_information(*theta[:, i : i + step, None]) for i in range(0, max(theta.shape[1], 1), step)]
        return np.concatenate(parts).T

    def inverse_information(self, theta: Floats, inner: Floats, free: list[int]) -> tuple[Floats, Floats]:
        return super().inverse_information(inner, inner, free)  # far from zero, theta has rounded μ₂ - μ₁

    def units(self, theta: Floats) -> Floats:
        return np.array([theta[0] * (1 - theta[0]), theta[3], theta[4], theta[3], theta[4]])

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> Floats:
        weight, mu1, mu2, sigma1, sigma2 = theta
        first, z = rng.random(size) < weight, rng.standard_normal(size)
        return np.where(first, mu1 + sigma1 * z, mu2 + sigma2 * z)

    def summarise(self, x: Floats) -> Samples:
        return centred(np.sort(x), mean_and_sd)

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        peak = self._from_starts(data, fixed, top) if start is None else self.best_of(data, fixed, [start])
        swapped = peak.inner[_SWAPPED]
        swapped[0] = 1 - swapped[0]
        harmless = [swapped[j] == value for j, value in fixed.items()]
        inner = np.where(np.all([peak.inner[1] > peak.inner[2], *harmless], axis=0), swapped, peak.inner)
        return Peak(inner, peak.status, inner, peak.height)

    def _from_starts(self, data: Samples, fixed: Fixed, top: Peak | None) -> Peak:
        promising, reserve = starts(data, fixed)
        if fixed:
            # The fixed values name components. So follow the free fit's peak, and leave it only for a higher
            # one that keeps the means in order: else a relabelling would pass for a fit.
            top = top or self.search(data, {}, None, None)
            tried = [np.where(top.status, promising[0], top.inner), *promising]
            peaks = self.climb(data, fixed, tried)
            crossed = peaks.inner[1] > peaks.inner[2]
            crossed[: len(data.row)] = False
            peak = highest(peaks, np.where(crossed, peaks.height - 1e9 * data.n, peaks.height), len(tried))
        else:
            peak = self.best_of(data, fixed, list(promising))

        failed = np.flatnonzero(peak.status)
        if failed.size:
            some, held, tried = take(data, failed), pick(fixed, failed), list(reserve[..., failed])
            if fixed:  # with no peak to keep to, the components may also change places
                tried += list(np.fmax(*starts(some, held, mirrored=True)))
            else:
                tried += shoulders(some)
            second = self.best_of(some, held, tried)
            found = np.flatnonzero(second.status == 0)
            put(peak, failed[found], take(second, found))
        return peak

    def hopeless(self, data: Samples, theta: Floats, fixed: Fixed) -> Codes:
        weight, mu1, mu2, sigma1, sigma2 = theta
        collapsed = np.zeros(len(weight), bool)
        for mu, sigma in (1, 3), (2, 4):
            narrow = np.flatnonzero(theta[sigma] < 0.02 * data.spread)
            if sigma not in fixed and narrow.size:
                only = _only_neighbour(take(data, narrow), *theta[[mu, sigma]][:, narrow, None])
                # On one value, with all others too far to be felt, ℓ rises for ever as σ falls.
                collapsed[narrow] |= np.abs(only) <= (0 if mu in fixed else 0.1)
        merged = np.abs(mu1 - mu2) + np.abs(sigma1 - sigma2) < 1e-3 * sigma1
        vanished = data.n * weight * (1 - weight) < 1e-4
        return codes(collapsed | ((merged | vanished) & (0 not in fixed)), Status.COLLAPSED)


def _only_neighbour(data: Samples, mu: Floats, sigma: Floats) -> Floats:
    """The z of the one value that a component can feel; NaN if there are more, or none."""
    least = most = np.full(len(mu), np.nan)
    for span in spans(data.n):
        z = (data.x[data.row, span] - mu) / sigma
        z[np.abs(z) > 8 + 2 * np.sqrt(data.n)] = np.nan
        least, most = np.fmin(least, np.fmin.reduce(z, axis=1)), np.fmax(most, np.fmax.reduce(z, axis=1))
    return np.where(least == most, least, np.nan)


def _components(x: Floats, *theta: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """(unset, z₁, z₂, z₁², z₂²); the shares r₁, r₂; and f √(2π) as its larger term's log and a factor."""
    weight, mu1, mu2, sigma1, sigma2 = theta
    powers = np.empty((5, *x.shape))
    z, squares = powers[1:3], powers[3:]
    np.subtract(x, [mu1, mu2], out=z)
    z /= [sigma1, sigma2]
    np.multiply(z, z, out=squares)
    terms = squares * -0.5
    terms += [np.log(weight) - np.log(sigma1), np.log1p(-weight) - np.log(sigma2)]
    larger = np.maximum(*terms)
    terms -= larger
    if not terms.min(initial=0) > -700:  # exp is slow to underflow, and 0 times an overflow is NaN
        absent = terms < -700
        terms[absent] = z[absent] = squares[absent] = 0
        np.exp(terms, out=terms)[absent] = 0
    else:
        np.exp(terms, out=terms)
    rest = terms[0] + terms[1]
    terms /= rest
    return powers, terms, larger, rest


def _information(weight: Floats, mu1: Floats, mu2: Floats, sigma1: Floats, sigma2: Floats) -> Floats:
    """E ss′ by Gauss's rule on panels that follow both components, in coordinates of the narrower one."""
    narrow, wide = np.minimum(sigma1, sigma2), np.maximum(sigma1, sigma2)
    apart = np.clip(mu2 - mu1, -80 * wide, 80 * wide) / narrow  # they no longer overlap at that distance
    mu1 = np.where(sigma1 <= sigma2, 0, -apart)
    mu2, sigma1, sigma2 = mu1 + apart, sigma1 / narrow, sigma2 / narrow
    edges = np.sort(np.hstack([mu1 + sigma1 * _PANELS, mu2 + sigma2 * _PANELS]))
    half = np.diff(edges)[..., None] / 2
    shape = len(edges), half.shape[1] * len(_NODES)
    x = (edges[:, :-1, None] + half * (1 + _NODES)).reshape(shape)
    scores, shares, larger, rest = _components(x, weight, mu1, mu2, sigma1, sigma2)
    scores[0] = shares[0] * (1 - weight) - shares[1] * weight
    scores[1:3] *= shares
    scores[3:] = (scores[3:] - 1) * shares
    scores *= np.sqrt((half * _WEIGHTS).reshape(shape) * np.exp(larger - LOG_ROOT_2PI) * rest)
    return scores.transpose(1, 0, 2) @ scores.transpose(1, 2, 0)
