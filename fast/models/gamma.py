"""The gamma model, in (shape, scale) and in (shape, mean).

With shape a and mean μ, the log-likelihood of n observations is n times

    g(a) - a (s + D(x̄/μ)) - mean log x,

where g(a) = a log a - a - log Γ(a), D(r) = r - 1 - log r and s = log x̄ - mean log x. Each of g, D and s has
a form that does not cancel, at any shape. So has g′(a) = log a - ψ(a).
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fast.inputs import Floats, everywhere
from fast.models import special
from fast.models.base import POSITIVE, Codes, Fixed, Model, Peak, Range, codes
from fast.models.normal import moments
from fast.models.rows import Index, matrix, sum_tiles, take
from fast.models.special import digamma_gap, divergence, log_ratio, stirling_error, trigamma_gap
from fast.status import Status
from fast.sums import deviations, total, two_product


class Summary(NamedTuple):
    n: int
    centre: Floats
    excess: Floats  # x̄ is centre + excess, unrounded
    s: Floats
    mean_log: Floats


class _Gamma(Model[Summary]):
    support = POSITIVE
    takes_scalars = True

    @abstractmethod
    def _ratio(self, data: Summary, shape: Floats, second: Floats) -> tuple[Floats, Floats]:
        """x̄/μ - 1 and log(x̄/μ)."""

    @abstractmethod
    def _given_second(self, data: Summary, second: Floats) -> tuple[Floats, Floats]:
        """The best shape when the other parameter is fixed, and D(x̄/μ) there."""

    @abstractmethod
    def _second(self, shape: Floats, mean: Floats) -> Floats:
        """The other parameter."""

    def summarise(self, x: Floats) -> Summary:
        n = x.shape[-1]
        mean, mean_log = sum_tiles(lambda x: (total(x) / n, total(np.log(x)) / n), x)
        s = np.log(mean) - mean_log
        excess = 0 * s
        # That difference has the rounding error of its terms, which Λ magnifies by √n.
        easy = (s > max(4e-3, 1e-3 * n**0.5) * (1 + abs(mean_log))) & (s < np.inf)
        if not everywhere(easy):
            if x.ndim == 1:
                return take(self.summarise(x[None]), 0)
            wide = (s > 1e-3) & (s < np.inf)
            for rows, sums in ((np.flatnonzero(~easy & wide), _ratios), (np.flatnonzero(~easy & ~wide), _deviations)):
                if rows.size:
                    mean[rows], excess[rows], s[rows] = _about_the_mean(sums, x, mean[rows], rows)
            if x.dtype.kind != "f":  # they can differ by less than their mean's rounding
                variation = moments(x).sd / mean
                s = np.where(variation < 1e-13, variation**2 / 2, s)
        return Summary(n, mean, excess, s, mean_log)

    def maximise(self, data: Summary, fixed: Fixed, start: Floats | None = None) -> Peak:
        shape, misfit = self._best(data, fixed)
        second = fixed[1] if 1 in fixed else self._second(shape, data.centre + data.excess)
        error = stirling_error(shape)  # kept in the peak, as it is most of the cost of Λ
        theta, height = np.array([shape, second]), _height(data, shape, misfit, error)
        exists = shape < np.inf
        if not everywhere(exists):
            theta, height = np.where(exists, theta, np.nan), np.where(exists, height, np.nan)[()]
        return Peak(theta, codes(shape == np.inf, Status.CONSTANT_SAMPLE), error[None], height)

    def likelihood_ratio(self, data: Summary, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        best, (shape, misfit) = top.theta[0], self._best(data, fixed)
        # g lies this far under its tangent at the best shape, where its slope is s.
        d = (shape - best) / best
        drop = (d - log_ratio(shape, best)) / 2 + d * (best * data.s - 0.5)
        drop += stirling_error(shape) - top.inner[0]
        near = np.flatnonzero(np.abs(d) < (0.25 if data.n > 50 else 1e-3))
        if near.size:  # n would magnify the rounding of that difference, so integrate -g″ instead
            nodes, weights = special.remainder_rule(7)
            ratios = 1 + nodes[:, None] * d[near]
            drop[near] = d[near] ** 2 * (weights @ (trigamma_gap(best[near] * ratios) / ratios**2))
        return 2 * data.n * (drop + shape * misfit), top.status

    def walk(self, data: Summary, top: Peak, j: int, t: Floats) -> Floats:
        # The shape's standard error is near √2 units, and a good first guess saves an interval a step.
        return super().walk(data, top, j, t if j else 1.37 * t)

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> Floats:
        shape, scale = theta[0], theta[1] / self._second(theta[0], theta[0])
        if not everywhere(shape >= 0.1):  # Gamma(a + 1) U^(1/a), so that the scale applies before any underflow
            return rng.standard_gamma(shape + 1, size) * np.exp(np.log(scale) - rng.standard_exponential(size) / shape)
        x = rng.standard_gamma(shape, size)
        x *= scale
        return x

    def _best(self, data: Summary, fixed: Fixed) -> tuple[Floats, Floats]:
        """The shape and D(x̄/μ) at the maximum."""
        if 1 not in fixed:
            return fixed[0] if fixed else special.inverse_digamma_gap(data.s), 0 * data.s
        if 0 not in fixed:
            return self._given_second(data, fixed[1])
        return fixed[0], divergence(*self._ratio(data, fixed[0], fixed[1]))


class Gamma(_Gamma):
    """f(x) = x^(a-1) exp(-x/b) / (Γ(a) b^a), with shape a and scale b."""

    parameters: Mapping[str, Range] = {"shape": POSITIVE, "scale": POSITIVE}

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        (a, b), n = theta, int(x.shape[-1])
        if order == 2:
            (mean,) = sum_tiles(lambda x: [total(x) / n], x)
            return -n * matrix([[a + trigamma_gap(a), a], [a, 2 * (mean / b) - a]], a)
        data = self.summarise(x)
        d, log = self._ratio(data, a, b)
        if order == 0:
            return _height(data, a, divergence(d, log), stirling_error(a))
        return n * np.array([a * (digamma_gap(a) - data.s + log), a * d], np.float64)

    def information(self, theta: Floats) -> Floats:
        a = theta[0]
        return np.array([[a + trigamma_gap(a), a], [a, a]])

    def units(self, theta: Floats) -> Floats:
        return theta

    def inverse_information(self, theta: Floats, inner: Floats, free: list[int]) -> tuple[Floats, Floats]:
        if len(free) < 2:
            return super().inverse_information(theta, inner, free)
        v = 1 / trigamma_gap(theta[0])  # elimination would lose a digit for each digit of the shape
        return np.array([[v, -v], [-v, v + 1 / theta[0]]]), theta

    def wald_form(self, data: Summary, top: Peak, fixed: Fixed) -> Floats:
        if len(fixed) < 2:
            return super().wald_form(data, top, fixed)
        # The two relative differences nearly cancel, so take their sum from x̄/μ, unless the shape is far too small.
        a, (d, log) = top.theta[0], self._ratio(data, fixed[0], fixed[1])
        first = (a - fixed[0]) / a
        both = (first * first - d * np.exp(-log)) * (a / fixed[0])
        both = np.where(first < 0.5, both, first + 1 - fixed[1] / top.theta[1])
        form: Floats = trigamma_gap(a) * first**2 + a * both**2
        return form

    def _ratio(self, data: Summary, shape: Floats, second: Floats) -> tuple[Floats, Floats]:
        mean, error = two_product(shape, second)
        d = ((data.centre - mean) + (data.excess - error)) / mean
        return d, np.where(abs(d) < 0.5, np.log1p(d), log_ratio(data.centre, second) - np.log(shape))

    def _given_second(self, data: Summary, second: Floats) -> tuple[Floats, Floats]:
        shape = special.inverse_digamma(log_ratio(data.centre, second) - data.s)
        log = data.s - digamma_gap(shape)
        return shape, divergence(np.expm1(log), log)

    def _second(self, shape: Floats, mean: Floats) -> Floats:
        return mean / shape


class GammaMean(_Gamma):
    """The gamma with shape a and mean μ = ab, which are orthogonal."""

    parameters: Mapping[str, Range] = {"shape": POSITIVE, "mean": POSITIVE}

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        (a, mean), n = theta, int(x.shape[-1])
        if order == 2:
            rows = np.broadcast_to(x, (*mean.shape, n))
            d = sum_tiles(lambda x, mean: [total(deviations(x, mean)) / n], rows, mean)[0] / mean
            return n * matrix([[-trigamma_gap(a), np.sqrt(a) * d], [np.sqrt(a) * d, -1 - 2 * d]], a)
        data = self.summarise(x)
        d, log = self._ratio(data, a, mean)
        if order == 0:
            return _height(data, a, divergence(d, log), stirling_error(a))
        return n * np.array([a * (digamma_gap(a) - data.s - divergence(d, log)), np.sqrt(a) * d], np.float64)

    def information(self, theta: Floats) -> Floats:
        return matrix([[trigamma_gap(theta[0]), 0], [0, 1]], theta[0])

    def units(self, theta: Floats) -> Floats:
        return np.array([theta[0], theta[1] / np.sqrt(theta[0])])

    def distance(self, data: Summary, top: Peak, j: int, value: Floats) -> Floats:
        return (data.centre - value) + data.excess if j else super().distance(data, top, j, value)

    def _ratio(self, data: Summary, shape: Floats, second: Floats) -> tuple[Floats, Floats]:
        d = ((data.centre - second) + data.excess) / second
        return d, np.where(np.abs(d) < 0.5, np.log1p(d), log_ratio(data.centre, second))

    def _given_second(self, data: Summary, second: Floats) -> tuple[Floats, Floats]:
        misfit = divergence(*self._ratio(data, second, second))
        return special.inverse_digamma_gap(data.s + misfit), misfit

    def _second(self, shape: Floats, mean: Floats) -> Floats:
        return mean


def _about_the_mean(sums: Callable[..., Any], x: Floats, mean: Floats, rows: Index) -> tuple[Floats, ...]:
    """x̄ in two parts, and s as the mean of D(x/x̄)."""
    n, centre = x.shape[1], np.minimum(mean, 1e308)
    if sums is _deviations:  # a constant sample must have its own value for a centre
        centre += sum_tiles(lambda x, c: [total(deviations(x, c) / n)], x, centre, rows=rows)[0]
    d, spread = (part / n for part in sum_tiles(sums, x, centre, rows=rows))
    return centre, centre * d, spread - divergence(d, np.log1p(d))


def _ratios(x: Floats, centre: Floats) -> tuple[Floats, Floats]:
    r = x / centre
    if r.min() < 1e-300:
        return _deviations(x, centre)
    d = r - 1
    return total(d), total(d - np.log(r))


def _deviations(x: Floats, centre: Floats) -> tuple[Floats, Floats]:
    return total(deviations(x, centre) / centre), total(special.ratio_divergence(x, centre))


def _height(data: Summary, a: Floats, misfit: Floats, error: Floats) -> Floats:
    g = np.log(a) / 2 - special.LOG_ROOT_2PI - error
    return data.n * (g - a * (data.s + misfit) - data.mean_log)
