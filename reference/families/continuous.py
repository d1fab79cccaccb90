"""The two-parameter families."""
# ruff: noqa: RUF012

import math
from collections import Counter
from dataclasses import replace

from mpmath import exp, mp, mpf, pi, sqrt

from reference.model.base import BuiltIn, Fixed, Search
from reference.model.sample import Sample
from reference.model.xp import lgamma, log
from reference.numerics.calculus import POSITIVE, REAL_LINE
from reference.numerics.precision import Point, rational, real, reals
from reference.numerics.quadrature import Peak
from reference.status import NoAnswer, Status


class Normal(BuiltIn):
    """The normal law, by its mean and standard deviation."""

    parameters = {"mu": REAL_LINE, "sigma": POSITIVE}
    centre, concentration = "mu", "sigma"

    def log_density(self, x: mpf, mu: mpf, sigma: mpf) -> mpf:
        return -log(sigma) - (log(2 * pi) + ((x - mu) / sigma) ** 2) / 2

    def peaks(self, mu: mpf, sigma: mpf) -> list[Peak]:
        return [(mu, sigma)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [(x.mean, x.spread(fixed.get("mu")))]


class NormalVariance(BuiltIn):
    """The normal law, by its mean and variance."""

    parameters = {"mu": REAL_LINE, "sigma2": POSITIVE}
    centre, concentration = "mu", "sigma2"

    def log_density(self, x: mpf, mu: mpf, sigma2: mpf) -> mpf:
        return -(log(2 * pi * sigma2) + (x - mu) ** 2 / sigma2) / 2

    def peaks(self, mu: mpf, sigma2: mpf) -> list[Peak]:
        return [(mu, sqrt(sigma2))]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [(x.mean, x.spread(fixed.get("mu")) ** 2)]


class _GammaLaw(BuiltIn):
    support = POSITIVE

    def lengths(self, theta: Point) -> list[mpf]:
        """A large shape makes the likelihood sharp and a small one makes it flat. Both cost digits."""
        return [mp.one, 1 / sqrt(theta[0])]


class Gamma(_GammaLaw):
    """The gamma law, by its shape and scale."""

    parameters = {"shape": POSITIVE, "scale": POSITIVE}

    def log_density(self, x: mpf, shape: mpf, scale: mpf) -> mpf:
        return (shape - 1) * log(x) - x / scale - shape * log(scale) - lgamma(shape)

    def peaks(self, shape: mpf, scale: mpf) -> list[Peak]:
        return [(log((shape + 1) * scale), 1 / sqrt(shape + 1))]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        mean = real(x.mean)
        if "scale" in fixed:
            return [(max(mean / real(fixed["scale"]), mp.one), fixed["scale"])]
        shape = real(fixed.get("shape", (mean / x.spread()) ** 2))
        return [(shape, mean / shape)]

    def require_maximum(self, x: Sample, fixed: Fixed) -> None:
        if x.is_constant and not fixed:
            raise NoAnswer(Status.CONSTANT_SAMPLE)


class GammaMean(_GammaLaw):
    """The gamma law, by its shape and mean, which are orthogonal."""

    parameters = {"shape": POSITIVE, "mean": POSITIVE}
    centre, concentration = "mean", "shape"

    def log_density(self, x: mpf, shape: mpf, mean: mpf) -> mpf:
        rate = shape / mean
        return (shape - 1) * log(x) - rate * x + shape * log(rate) - lgamma(shape)

    def peaks(self, shape: mpf, mean: mpf) -> list[Peak]:
        return [(log((shape + 1) * mean / shape), 1 / sqrt(shape + 1))]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        mean = fixed.get("mean", x.mean)
        return [(real(mean * x.mean) / x.spread(mean) ** 2, mean)]


class Weibull(BuiltIn):
    """The Weibull law, by its shape and scale."""

    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVE
    centre, concentration = "scale", "shape"

    def log_density(self, x: mpf, shape: mpf, scale: mpf) -> mpf:
        power = shape * (log(x) - log(scale))
        return log(shape) - log(x) + power - exp(power)

    def peaks(self, shape: mpf, scale: mpf) -> list[Peak]:
        return [(log(scale), 1 / shape)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        # From the largest observation, no term of the likelihood starts out exponentially large.
        scale = fixed.get("scale", x.sorted[-1])
        distances = [abs(log(value / real(scale))) for value in x.distinct()]
        return [(2 / (max(distances) or mp.one), scale)]


class Logistic(BuiltIn):
    """The logistic law, by its location and scale."""

    parameters = {"loc": REAL_LINE, "scale": POSITIVE}
    centre, concentration = "loc", "scale"

    def log_density(self, x: mpf, loc: mpf, scale: mpf) -> mpf:
        z = abs(x - loc) / scale  # the law is symmetric, and on this side nothing cancels
        return -z - 2 * mp.ln(1 + exp(-z)) - log(scale)

    def peaks(self, loc: mpf, scale: mpf) -> list[Peak]:
        return [(loc, 2 * scale)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [(x.median, x.spread(fixed.get("loc")) / 2)]

    def search(self, x: Sample, fixed: Fixed, start: Point) -> Search:
        """Between two middle observations many scales apart, Σ|z| is constant and swamps what is not."""
        search, (below, above) = super().search(x, fixed, start), x.middle
        if set(fixed) != {"scale"} or above - below < 100 * fixed["scale"]:
            return search

        def the_rest(loc: mpf) -> mpf:
            distances = (abs(value - loc) / real(fixed["scale"]) for value in reals(x.sorted))
            return -log(mp.fsum(mp.log1p(exp(-z)) for z in distances))

        return replace(search, start=[x.median], objective=the_rest)


class Cauchy(BuiltIn):
    """The Cauchy law, by its location and scale."""

    parameters = {"loc": REAL_LINE, "scale": POSITIVE}
    centre, concentration = "loc", "scale"

    def log_density(self, x: mpf, loc: mpf, scale: mpf) -> mpf:
        return -mp.ln(pi * (scale + (x - loc) ** 2 / scale))

    def peaks(self, loc: mpf, scale: mpf) -> list[Peak]:
        return [(loc, scale)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        lower, upper = Sample(x.sorted[: x.n // 2 or 1]), Sample(x.sorted[x.n // 2 :])
        if not fixed and lower.n == upper.n:
            gap, ratio = real(upper.mean - lower.mean), lower.spread() / upper.spread()
            if lower.spread() + upper.spread() < gap / 100:
                # Two tight halves are joined by a semicircular ridge, too thin to be followed far.
                return [(lower.mean + rational(gap * ratio / (1 + ratio)), gap * sqrt(ratio) / (1 + ratio))]
        loc = fixed.get("loc", x.median)
        deviation = sorted(abs(value - loc) for value in x.sorted)[x.n // 2]
        return self.rivals(x, fixed) or [(loc, deviation or x.spread())]

    def rivals(self, x: Sample, fixed: Fixed) -> list[Point]:
        """With the scale fixed there are several peaks, each within one scale of an observation.

        They are sought on a grid of eighths of the scale. Only an observation that near bends ℓ down, by
        2 / scale² at most, so for each of those the grid can miss a peak's height by 1/256.
        """
        if set(fixed) != {"scale"}:
            return []
        # Whole numbers of a fine unit are quick, and keep their differences however far apart the data are.
        scale, step = 2**23, 2**20
        unit = fixed["scale"] / scale
        z = [int((value - x.median) / unit) for value in x.sorted]
        grid = {(value // step + k) * step for value in z for k in range(-8, 10)}
        depth = {loc: math.fsum([math.log(scale * scale + (value - loc) ** 2) for value in z]) for loc in grid}
        least = min(depth.values())

        def may_be_highest(loc: int) -> bool:
            is_peak = all(depth[loc] <= depth.get(beside, math.inf) for beside in (loc - step, loc + step))
            return is_peak and depth[loc] <= least + sum(abs(value - loc) < 2 * scale for value in z) / 256

        return [(x.median + loc * unit, fixed["scale"]) for loc in sorted(filter(may_be_highest, grid))]

    def search(self, x: Sample, fixed: Fixed, start: Point) -> Search:
        """At a fixed location, ℓ is all but level between two middle distances that are many decades apart.

        Half of the terms are about −log scale and half about +log scale. Those parts cancel, and are left out.
        """
        search = super().search(x, fixed, start)
        if set(fixed) != {"loc"} or x.n % 2:
            return search
        distances = sorted(abs(value - fixed["loc"]) for value in x.sorted)
        near, far = Counter(distances[: x.n // 2]), Counter(distances[x.n // 2 :])

        def the_rest(scale: mpf) -> mpf:
            ratios = [*(d / scale for d in reals(near)), *(scale / d for d in reals(far))]
            return -log(mp.fdot([mp.log1p(ratio**2) for ratio in ratios], [*near.values(), *far.values()]))

        return replace(search, start=[sqrt(real(max(near) * min(far)))], objective=the_rest)

    def require_maximum(self, x: Sample, fixed: Fixed) -> None:
        super().require_maximum(x, fixed)
        tied = x.counts[fixed["loc"]] if "loc" in fixed else max(x.counts.values())
        if "scale" not in fixed and 2 * tied >= x.n:
            raise NoAnswer(Status.COLLAPSED)
