"""A user's own model: a plain class with parameters, support, log_density and whatever else they derived."""

from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.inference.searched import Samples, Searched, mean_and_sd, pick
from fast.model import xp
from fast.model.base import REAL, Fixed, Model, Peak, Range, move
from fast.model.inputs import Floats, real, require
from fast.numerics.newton import Expansion
from fast.numerics.quadrature import expectation
from fast.numerics.rows import matrix, put, sum_tiles, take, tally
from fast.status import Status


def as_model(model: Any) -> Model[Any]:
    if isinstance(model, Model):
        return model
    if isinstance(model, type):
        raise ValueError(f"model must be an instance, such as {model.__name__}(), not the class itself")
    for needed in "log_density", "parameters", "support":
        if not hasattr(model, needed):
            raise ValueError(f"model must be a model of `fast`, or have `{needed}`: {model!r:.60} has none")
    return Own(model)


class Own(Searched, Model[Samples]):
    """The adapter. The user's formulas are in the parameters themselves, and are put into units here."""

    levels_off = True
    takes_integers = False

    def __init__(self, written: Any) -> None:
        self.written = written
        self.parameters = {name: (float(a), float(b)) for name, (a, b) in written.parameters.items()}
        self.support = (float(written.support[0]), float(written.support[1]))
        self.discrete = bool(getattr(written, "discrete", False))
        usual = [_inside(bounds) for bounds in self.parameters.values()]
        self.start = real(getattr(written, "start", usual), "the model's start")
        if self.start.shape != (len(usual),):
            raise ValueError(f"the start of {self!r} must have one number for each of its parameters")
        self.check_theta(dict(enumerate(self.start)), f"the start of {self!r}")

    def sums(self, x: Floats, *theta: Floats) -> Iterator[Any]:
        values, add = self._grouped(x)
        for order in range(3):
            yield self._sum(order, add, values, *theta)

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        def sums(x: Floats, *theta: Floats) -> list[Any]:
            values, add = self._grouped(x)
            return [self._sum(order, add, values, *theta)]

        return _in_units(sum_tiles(sums, x, *theta)[0], self.units(theta))

    def expand(self, data: Samples, theta: Floats) -> Expansion:
        value, gradient, hessian, units = super().expand(data, theta)
        for j, bounds in enumerate(self.parameters.values()):
            if bounds == REAL:  # no edge gives it a scale, so the curvature does
                size = np.sqrt(np.abs(hessian[j, j]) / data.n + (gradient[j] / data.n) ** 2)
                units[j] = np.where(size > 0, 1 / size, 1)
        return Expansion(value, _in_units(gradient, units), _in_units(hessian, units), units)

    def information(self, theta: Floats) -> Floats:
        """The user's formula, or else -H if that is free of x, or else E ss′."""
        if hasattr(self.written, "information"):
            return _in_units(matrix(self.written.information(xp, *theta), theta[0]), self.units(theta))
        if hasattr(self.written, "hessian"):
            hessian = self.written.hessian(xp, np.full((2, 1), _inside(self.support)), *theta)
            if all(np.ndim(entry) < 2 for line in hessian for entry in line):  # no axis of x
                return -_in_units(matrix(hessian, theta[0]), self.units(theta))

        def products(x: Floats, *theta: Floats) -> list[Any]:
            units = self.units(np.array(theta))
            score = [s * unit for s, unit in zip(self._piece("score")(xp, x, *theta), units, strict=True)]
            return [a * b for a in score for b in score]

        means = expectation(partial(self.written.log_density, xp), products, theta, self.support, self.discrete)
        return means.reshape(len(theta), *theta.shape)

    def units(self, theta: Floats) -> Floats:
        """About the distance to the nearer edge of the range, or 1 if there is none."""
        units = np.ones_like(theta)
        for j, (low, high) in enumerate(self.parameters.values()):
            if (low, high) != REAL:
                units[j] = 1 / (1 / (theta[j] - low) + 1 / (high - theta[j]))
        return units

    def walk(self, data: Samples, top: Peak, j: int, t: Floats) -> Floats:
        # Slowly, so that a profile is seen to level off before the user's formulas drown in rounding.
        bounds = list(self.parameters.values())[j]
        if bounds == REAL:
            return move(top.theta[j], t * self.expand(data, top.inner).units[j], bounds)
        return move(top.theta[j], 3 * np.arcsinh(t / 3) * self.units(top.theta)[j], bounds)

    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> NDArray[Any]:
        x, (low, high) = np.array(self._piece("sample")(rng, size, *theta)), self.support
        if x.shape != size:
            raise ValueError(f"the `sample` of {self!r} must return an array of shape {size}, not {x.shape}")
        require((low <= x) & (x <= high), x, "draws", f"lie in the support of {self!r}, {low:g} to {high:g}")
        if self.discrete:
            require(x % 1 == 0, x, "draws", f"be whole numbers, as {self!r} is discrete")
        return x if self.discrete else x.astype(np.float64, copy=False)

    def summarise(self, x: Floats) -> Samples:
        return Samples(x.shape[1], x, np.arange(len(x)), np.zeros(len(x)), *mean_and_sd(x))

    def search(self, data: Samples, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        if start is None:
            start = top.inner if top else self._start(data)
        peak = self._confirmed(data, fixed, start)
        failed = np.flatnonzero(peak.status)
        if failed.size:
            some, held = take(data, failed), pick(fixed, failed)
            put(peak, failed, self._confirmed(some, held, self._guess(some, held)))
        return peak

    def _confirmed(self, data: Samples, fixed: Fixed, start: Floats) -> Peak:
        """The peak from `start`, unless it is made of the noise that formulas give far towards an edge."""
        peak = self.best_of(data, fixed, [start])
        bounded = [[j not in fixed and bounds != REAL] for j, bounds in enumerate(self.parameters.values())]
        nudged = peak.inner + 1e-9 * self.units(peak.inner) * bounded
        noise = (peak.status == 0) & ~(np.abs(self.height(data, nudged) - peak.height) < 1e-6 * data.n)
        peak.inner[:, noise], peak.height[noise], peak.status[noise] = np.nan, np.nan, Status.NOT_CONVERGED
        return peak

    def _start(self, data: Samples) -> Floats:
        """The user's `mle` wherever it is in range, and otherwise the model's start."""
        start = np.outer(self.start, np.ones(len(data.row)))
        if hasattr(self.written, "mle"):
            for j, estimate in enumerate(self.written.mle(xp, data.x[data.row])):
                low, high = list(self.parameters.values())[j]
                np.copyto(start[j], np.ravel(estimate), where=np.ravel((low < estimate) & (estimate < high)))
        return start

    def _guess(self, data: Samples, fixed: Fixed) -> Floats:
        """A start for data far from the usual one: each parameter in turn tries the sample's magnitudes."""
        x = data.x[data.row]
        median = np.median(x, axis=1)
        sizes = np.array([median, data.middle, np.median(np.abs(x.T - median), axis=0), data.spread**2])
        theta = self._start(data)
        for j, value in fixed.items():
            theta[j] = value
        best = np.nan_to_num(self.height(data, theta), nan=-inf)
        free = [(j, bounds) for j, bounds in enumerate(self.parameters.values()) if j not in fixed]
        for j, (low, high) in 2 * sorted(free, key=lambda pair: pair[1] != REAL):  # twice round, locations first
            for value in *sizes, *(1 / sizes), np.log(median):
                trial = theta.copy()
                trial[j] = value
                height = self.height(data, trial)
                better = (low < value) & (value < high) & (height > best)
                theta[j, better], best[better] = value[better], height[better]
        return theta

    def _piece(self, name: str) -> Any:
        if not hasattr(self.written, name):
            raise ValueError(f"this needs the model's `{name}` method, which {self!r} lacks")
        return getattr(self.written, name)

    def _grouped(self, x: Floats) -> tuple[Floats, Callable[[Any], Any]]:
        """Where to evaluate a formula, and how to add it up. Repeated counts are evaluated once."""
        n = x.shape[-1]
        if self.discrete and x.size:
            low, high = int(x.min()), int(x.max())
            if high - low < n / 2 and max(-low, high) < 2**53:
                counts = tally(x, low, high - low + 1)
                values = np.arange(low, high + 1.0)
                return values, lambda entry: np.einsum("...i,...i", np.where(counts, entry, 0), counts)

        def add(entry: Any) -> Any:
            entry = np.broadcast_to(entry, x.shape)  # one that is free of x gets a stride of 0
            return n * entry[..., 0] if entry.strides[-1] == 0 else np.einsum("...i->...", entry)

        return x, add

    def _sum(self, order: int, add: Callable[[Any], Any], x: Floats, *theta: Floats) -> Any:
        """The user's formula of that order, with each entry added up over the observations."""
        name = ("log_density", "score", "hessian")[order]

        def each(entry: Any, depth: int) -> Any:
            if depth == 0:
                return add(entry)
            if not isinstance(entry, list | tuple) or len(entry) != len(theta):
                shape = " lists of ".join([str(len(theta))] * order)
                raise ValueError(f"the `{name}` of {self!r} must return a list of {shape} entries")
            return [each(part, depth - 1) for part in entry]

        return np.array(each(self._piece(name)(xp, x, *theta), order), np.float64)

    def __repr__(self) -> str:
        return f"{type(self.written).__name__}()"


def _in_units(derivative: Floats, units: Floats) -> Floats:
    if derivative.ndim == 1:
        return derivative
    return derivative * units if derivative.ndim == 2 else derivative * units * units[:, None]


def _inside(bounds: Range) -> float:
    """Some point of the range."""
    low, high = bounds
    if high == inf:
        return 0 if low == -inf else low + 1
    return high - 1 if low == -inf else (low + high) / 2
