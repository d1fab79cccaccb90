"""The normal likelihood, in (μ, σ) and in (μ, σ²). Everything is in closed form. A peak's `point` is (μ, σ)."""

from typing import Any

import numpy as np

from fast.inference.likelihood import Fixed, Likelihood, Peak
from fast.inference.shortcuts.moments import MeanAndSd, mean_and_sd
from fast.model.inputs import Floats, everywhere
from fast.numerics.rows import matrix
from fast.numerics.special import LOG_ROOT_2PI, divergence, log_ratio, ratio_divergence
from fast.status import Codes, Status, codes


class NormalLikelihood(Likelihood[MeanAndSd]):
    """f(x) = exp(-z²/2) / (σ √(2π)), where z = (x - μ)/σ."""

    takes_scalars = True

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        # The second parameter is σ^k with this k, so its score in units is that of σ over k.
        self._power = 2 if "sigma2" in self.parameters else 1

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        data, sigma, k = mean_and_sd(x), self._sigma(theta[1]), self._power
        z = data.mean_less(theta[0]) / sigma  # the mean of z
        z2 = z * z + (data.sd / sigma) ** 2  # the mean of z²
        if order == 0:
            return _log_likelihood(data.n, z2, sigma)
        if order == 1:
            return data.n * np.array([z, (z2 - 1) / k])
        return data.n * matrix([[-1, -2 * z / k], [-2 * z / k, (k - (k + 2) * z2) / k**2]], z)

    def information(self, theta: Floats) -> Floats:
        return matrix([[1, 0], [0, 2 / self._power**2]], theta[0])

    def units(self, theta: Floats) -> Floats:
        return np.array([self._sigma(theta[1]), theta[1]])

    def summarise(self, x: Floats) -> MeanAndSd:
        return mean_and_sd(x)

    def maximise(self, data: MeanAndSd, fixed: Fixed, start: Floats | None = None) -> Peak:
        mu = fixed[0] if 0 in fixed else data.centre + data.excess
        spread = np.hypot(data.sd, data.mean_less(mu)) if 0 in fixed else data.sd  # about mu
        sigma = self._sigma(fixed[1]) if 1 in fixed else spread
        loglik = _log_likelihood(data.n, (spread / sigma) ** 2, sigma)
        theta = np.array([mu, fixed.get(1, sigma**self._power)])
        if not everywhere(sigma > 0):
            theta = np.where(sigma > 0, theta, np.nan)
        return Peak(theta, codes(sigma == 0, Status.CONSTANT_SAMPLE), np.array([mu, sigma]), loglik)

    def likelihood_ratio(self, data: MeanAndSd, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        shift = data.mean_less(fixed[0]) if 0 in fixed else np.zeros(1)
        if 1 in fixed:  # r² - 1 - log r² at r = σ̂/σ, in two parts that cannot be negative, and (x̄ - μ)²/σ²
            sigma = self._sigma(fixed[1])
            each = ((data.sd - sigma) / sigma) ** 2 + 2 * ratio_divergence(data.sd, sigma)
            each += (shift / sigma) ** 2
        else:  # log(1 + (x̄ - μ)²/σ̂²)
            each = np.log1p((shift / data.sd) ** 2)
            if np.isinf(each).any():  # the square overflowed
                each = np.where(np.isinf(each), 2 * log_ratio(np.abs(shift), data.sd), each)
        return data.n * each, top.status

    def inverse_information(self, theta: Floats, kept: Floats, free: list[int], *design: Any) -> tuple[Floats, Floats]:
        inverse, _ = super().inverse_information(theta, kept, free)
        return inverse, np.array([kept[1], theta[1]])  # σ may be in float64's range when σ² is not

    def closed_ends(self, data: MeanAndSd, top: Peak, j: int, cut: Floats) -> tuple[Floats, Codes]:
        """The two formulas for Λ/n above, solved for the fixed value."""
        each, sd = cut * cut / data.n, np.where(top.status, np.nan, data.sd)
        if j == 0:
            return data.centre + (data.excess + np.copysign(sd * np.sqrt(np.expm1(each)), cut)), top.status
        # Solve r - 1 - log r = each for the log of r = σ̂²/σ². It is convex, and Newton starts beyond the root.
        reach = each + np.sqrt(2 * each) + 1e-100
        log = np.where(cut < 0, np.log1p(reach), -reach)
        for _ in range(5):
            d = np.expm1(log)
            log -= (divergence(d, log) - each) / d
        return (sd * np.exp(-log / 2)) ** self._power, top.status

    def wald_form(self, data: MeanAndSd, top: Peak, fixed: Fixed, *design: Any) -> Floats:
        form = np.zeros_like(data.sd)
        if 0 in fixed:
            form += (data.mean_less(fixed[0]) / data.sd) ** 2
        if 1 in fixed:
            form += 2 * ((1 - (self._sigma(fixed[1]) / data.sd) ** self._power) / self._power) ** 2
        return form

    def _sigma(self, second: Floats) -> Floats:
        return second if self._power == 1 else np.sqrt(second)


def _log_likelihood(n: int, mean_z2: Floats, sigma: Floats) -> Floats:
    return n * (-mean_z2 / 2 - np.log(sigma) - LOG_ROOT_2PI)
