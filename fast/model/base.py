"""What the likelihood functions ask of a model. Arrays are laid out as `fast.numerics.rows` says.

Derivatives and information are *in units*: multiplied by a natural size of change in each parameter, such as σ
for both μ and σ. So a formula is the textbook's without its powers of σ, and nothing overflows before the answer.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from math import inf
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fast.model.inputs import Floats, everywhere, require
from fast.numerics.rows import inverse, quadratic_form
from fast.status import Status

Range = tuple[float, float]
REAL: Range = (-inf, inf)
POSITIVE: Range = (0, inf)
PROBABILITY: Range = (0, 1)

Codes = NDArray[np.int8]
Fixed = dict[int, Floats]  # a parameter's position, and its value in each problem
Data = TypeVar("Data", bound=tuple[Any, ...])


class Peak(NamedTuple):
    """A maximum, free or constrained."""

    theta: Floats
    status: Codes
    inner: Floats  # a vector that the model keeps for later, such as the digits that theta rounds away
    height: Floats  # the log-likelihood, less a term that depends on the sample alone


class Model(ABC, Generic[Data]):
    """The abstract methods make a model. The others are general formulas, for it to override where they cancel."""

    parameters: Mapping[str, Range]
    support: Range = REAL
    discrete = False
    sufficient = True  # a summary's size does not grow with the sample's
    levels_off = False  # Λ can stay below an interval's cut-off all the way to an edge of the range
    takes_scalars = False  # `derivative` and a free fit also work on a one-dimensional x, in numpy scalars
    takes_integers = True  # x stays in integers where they are counted, or where float64 would round them

    @abstractmethod
    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        """The log-likelihood, score or Hessian (order 0, 1 or 2), in units."""

    @abstractmethod
    def information(self, theta: Floats) -> Floats:
        """Of one observation, in units."""

    @abstractmethod
    def units(self, theta: Floats) -> Floats:
        """Each parameter's unit at theta."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, size: tuple[int, ...], *theta: Floats) -> NDArray[Any]:
        """Observations of that shape, against which each parameter broadcasts."""

    @abstractmethod
    def summarise(self, x: Floats) -> Data:
        """All that the methods below need of the samples: a named tuple with the sample size `n`."""

    @abstractmethod
    def maximise(self, data: Data, fixed: Fixed, start: Floats | None = None) -> Peak:
        """The maximum over the parameters that are not fixed."""

    @abstractmethod
    def likelihood_ratio(self, data: Data, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        """Λ against the free maximum `top`, and its status. To callers, NaN or a negative Λ is no answer."""

    def evaluate(self, x: Floats, theta: Floats, order: int) -> Floats:
        """The log-likelihood, score or observed information."""
        return self.out_of_units(self.derivative(x, theta, order), theta, order)

    def out_of_units(self, derivative: Floats, theta: Floats, order: int) -> Floats:
        if order == 0:
            return derivative
        units = self.units(theta)
        return derivative / units if order == 1 else (0 - derivative) / units / units[:, None]  # 0, not -0

    def log_likelihood(self, data: Data, peak: Peak) -> Floats:
        return peak.height

    def inverse_information(self, theta: Floats, inner: Floats, free: list[int]) -> tuple[Floats, Floats]:
        """At a peak: the inverse of the free parameters' block of the information, and the units it is in."""
        return inverse(self.information(theta)[np.ix_(free, free)]), self.units(theta)

    def distance(self, data: Data, top: Peak, j: int, value: Floats) -> Floats:
        """The estimate of parameter j, before rounding, less `value`."""
        difference: Floats = top.theta[j] - value
        return difference

    def wald_form(self, data: Data, top: Peak, fixed: Fixed) -> Floats:
        """d′ (I^ψψ)⁻¹ d."""
        covariance, units = self.inverse_information(top.theta, top.inner, list(range(len(top.theta))))
        d = np.array([self.distance(data, top, j, value) / units[j] for j, value in fixed.items()])
        return quadratic_form(inverse(covariance[np.ix_(list(fixed), list(fixed))]), d)

    def closed_ends(self, data: Data, top: Peak, j: int, cut: Floats) -> tuple[Floats, Codes] | None:
        """Parameter j where the signed root of Λ equals `cut`, and a status, if that needs no search."""
        return None

    def walk(self, data: Data, top: Peak, j: int, t: Floats) -> Floats:
        """Parameter j, about t units from its estimate, on a path along which √Λ is nearly straight."""
        bounds = list(self.parameters.values())[j]
        return move(top.theta[j], t * self.units(top.theta)[j], bounds)

    def check_theta(self, values: Mapping[int, Floats], source: str) -> None:
        """Refuse values, given for some or all parameters, that are out of range."""
        for j, (name, (low, high)) in enumerate(self.parameters.items()):
            if j in values:
                inside = (low < values[j]) & (values[j] < high)
                if not everywhere(inside):
                    require(inside, values[j], name, f"lie in ({low}, {high}) in {source}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def move(value: Floats, change: Floats, bounds: Range) -> Floats:
    """`value + change` to first order, but straight in log or logit, so that it stays within bounds."""
    low, high = bounds
    if high == inf:
        return value + change if low == -inf else low + (value - low) * np.exp(change / (value - low))
    if low == -inf:
        return -move(-value, -change, (-high, inf))
    below, above = value - low, high - value
    return low + (high - low) / (1 + above / below * np.exp(-change / below - change / above))


def codes(failed: NDArray[np.bool_], status: Status) -> Codes:
    """`status` where `failed`, and OK elsewhere."""
    return np.int8(int(status)) * failed
