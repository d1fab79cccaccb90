"""The normal model, in (μ, σ) and in (μ, σ²). Everything is in closed form."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fast.inputs import Floats, everywhere
from fast.models.base import POSITIVE, REAL, Codes, Fixed, Model, Peak, Range, codes
from fast.models.rows import Index, matrix, sum_tiles, take
from fast.models.special import LOG_ROOT_2PI, divergence, log_ratio, ratio_divergence
from fast.status import Status
from fast.sums import deviations, dot, total


class Moments(NamedTuple):
    n: int
    centre: Floats
    excess: Floats  # the mean is centre + excess, unrounded
    sd: Floats  # divides by n

    def mean_less(self, value: Floats) -> Floats:
        return (self.centre - value) + self.excess


def moments(x: Floats) -> Moments:
    n = x.shape[-1]
    if x.dtype.kind != "f":
        origin = x.mean(axis=-1)
        near = moments(deviations(x, origin[..., None]))
        return Moments(n, origin, near.centre + near.excess, near.sd)

    def about(x: Floats, centre: Floats, unit: Floats | None = None) -> tuple[Floats, Floats]:
        d = x - centre if unit is None else (x - centre) / unit
        return total(d) / n, dot(d, d) / n

    def mean_of(f: np.ufunc, centre: Floats, rows: Index) -> Floats:
        return sum_tiles(lambda x, c: [total(f(x - c) / n)], x, centre, rows=rows)[0]

    (centre,) = sum_tiles(lambda x: [total(x) / n], x)
    excess, square = sum_tiles(about, x, centre)
    variance = square - excess * excess
    sd = np.sqrt(variance)
    easy = (variance > square / 2 + 1e-280) & (square < 1e280)
    if not everywhere(easy):  # the squares left float64's range, or the spread is as small as the mean's rounding
        if x.ndim == 1:
            return take(moments(x[None]), 0)
        hard = np.flatnonzero(~easy)
        middle = np.nan_to_num(centre[hard], posinf=0, neginf=0)
        for _ in range(2):
            middle += mean_of(np.positive, middle, hard)
        unit = mean_of(np.abs, middle, hard) + 1e-300
        mean, square = sum_tiles(about, x, middle, unit, rows=hard)
        centre[hard], excess[hard], sd[hard] = middle, unit * mean, unit * np.sqrt(square - mean * mean)
    return Moments(n, centre, excess, sd)


class Normal(Model[Moments]):
    """f(x) = exp(-z²/2) / (σ √(2π)), where z = (x - μ)/σ."""

    parameters: Mapping[str, Range] = {"mu": REAL, "sigma": POSITIVE}
    takes_scalars = True
    _power = 1  # the second parameter is this power of σ

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        data, sigma, k = moments(x), self._sigma(theta[1]), self._power
        z = data.mean_less(theta[0]) / sigma
        z2 = z * z + (data.sd / sigma) ** 2  # the means of z and z²
        if order == 0:
            return data.n * (-z2 / 2 - np.log(sigma) - LOG_ROOT_2PI)
        if order == 1:
            return data.n * np.array([z, (z2 - 1) / k])
        return data.n * matrix([[-1, -2 * z / k], [-2 * z / k, (k - (k + 2) * z2) / k**2]], z)

    def information(self, theta: Floats) -> Floats:
        return matrix([[1, 0], [0, 2 / self._power**2]], theta[0])

    def units(self, theta: Floats) -> Floats:
        return np.array([self._sigma(theta[1]), theta[1]])

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> Floats:
        x = rng.standard_normal(size)
        x *= self._sigma(theta[1])
        x += theta[0]
        return x

    def summarise(self, x: Floats) -> Moments:
        return moments(x)

    def maximise(self, data: Moments, fixed: Fixed, start: Floats | None = None) -> Peak:
        mu = fixed[0] if 0 in fixed else data.centre + data.excess
        spread = np.hypot(data.sd, data.mean_less(mu)) if 0 in fixed else data.sd
        sigma = self._sigma(fixed[1]) if 1 in fixed else spread
        height = data.n * (-((spread / sigma) ** 2) / 2 - np.log(sigma) - LOG_ROOT_2PI)
        theta = np.array([mu, fixed.get(1, sigma**self._power)])
        if not everywhere(sigma > 0):
            theta = np.where(sigma > 0, theta, np.nan)
        return Peak(theta, codes(sigma == 0, Status.CONSTANT_SAMPLE), sigma[None], height)

    def likelihood_ratio(self, data: Moments, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        shift = data.mean_less(fixed[0]) if 0 in fixed else np.zeros(1)
        if 1 in fixed:
            # r - 1 - log r at r = (σ̂/σ)², in two parts that cannot be negative
            sigma = self._sigma(fixed[1])
            each = ((data.sd - sigma) / sigma) ** 2 + 2 * ratio_divergence(data.sd, sigma)
            each += (shift / sigma) ** 2
        else:
            each = np.log1p((shift / data.sd) ** 2)
            if np.isinf(each).any():
                each = np.where(np.isinf(each), 2 * log_ratio(np.abs(shift), data.sd), each)
        return data.n * each, top.status

    def inverse_information(self, theta: Floats, inner: Floats, free: list[int]) -> tuple[Floats, Floats]:
        inverse, _ = super().inverse_information(theta, inner, free)
        return inverse, np.array([inner[0], theta[1]])  # σ may be in float64's range when σ² is not

    def closed_ends(self, data: Moments, top: Peak, j: int, cut: Floats) -> tuple[Floats, Codes]:
        each, sd = cut * cut / data.n, np.where(top.status, np.nan, data.sd)
        if j == 0:
            return data.centre + (data.excess + np.copysign(sd * np.sqrt(np.expm1(each)), cut)), top.status
        # Solve r - 1 - log r = each for log r. It is convex, and Newton starts beyond the root.
        reach = each + np.sqrt(2 * each) + 1e-100
        log = np.where(cut < 0, np.log1p(reach), -reach)
        for _ in range(5):
            d = np.expm1(log)
            log -= (divergence(d, log) - each) / d
        return (sd * np.exp(-log / 2)) ** self._power, top.status

    def wald_form(self, data: Moments, top: Peak, fixed: Fixed) -> Floats:
        form = np.zeros_like(data.sd)
        if 0 in fixed:
            form += (data.mean_less(fixed[0]) / data.sd) ** 2
        if 1 in fixed:
            form += 2 * ((1 - (self._sigma(fixed[1]) / data.sd) ** self._power) / self._power) ** 2
        return form

    def _sigma(self, second: Floats) -> Floats:
        return second if self._power == 1 else np.sqrt(second)


class NormalVariance(Normal):
    parameters: Mapping[str, Range] = {"mu": REAL, "sigma2": POSITIVE}
    _power = 2
