"""What a model is. Everything else is derived from its log-density."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gmpy2 import mpq
from mpmath import mp, mpf

from reference.model import inputs
from reference.model.sample import Sample
from reference.numerics.calculus import REAL_LINE, Chart, Range, is_bounded
from reference.numerics.precision import Point, real, reals
from reference.numerics.quadrature import Peak
from reference.status import NoAnswer, Status

Fixed = Mapping[str, mpq]


@dataclass(frozen=True)
class Search:
    """The coordinates that a fit is free to move, and the parameter point that they stand for."""

    start: Point
    ranges: Sequence[Range]
    theta: Callable[[Point], Point]
    # What to maximise in place of the log-likelihood, where that is too flat: it has the same maximum.
    objective: Callable[..., mpf] | None = None


class Model(ABC):
    """A family of laws. All its methods compute at the ambient precision."""

    parameters: Mapping[str, Range]
    support: Range = REAL_LINE
    discrete = False
    # As its `concentration` parameter runs to an edge, the law closes in on its `centre` parameter.
    concentration: str | None = None
    centre: str | None = None

    # These take the parameters as separate arguments, under each model's own names.
    log_density: Callable[..., mpf]
    peaks: Callable[..., Sequence[Peak]]

    @abstractmethod
    def starts(self, x: Sample, fixed: Fixed) -> Sequence[Point]:
        """Rough estimates to climb from, each in turn. Their entries for fixed parameters are ignored."""

    def rivals(self, x: Sample, fixed: Fixed) -> Sequence[Point]:
        """Points near other local maxima, which even a search from a good start must try."""
        return []

    def log_likelihood(self, x: Sample, theta: Point) -> mpf:
        return mp.fdot([self.log_density(value, *theta) for value in x.distinct()], x.counts.values())

    def lengths(self, theta: Point) -> Sequence[mpf]:
        """The shortest and longest distances over which the log-density changes shape are among these."""
        widths = [width for _, width in self.peaks(*theta)]
        return [*widths, mp.one] if is_bounded(self.support) else widths

    def chart(self, theta: Point) -> Chart:
        at = reals(theta)
        return Chart(at, self.parameters.values(), self.lengths(at))

    def search(self, x: Sample, fixed: Fixed, start: Point) -> Search:
        free = [name for name in self.parameters if name not in fixed]

        def theta(values: Point) -> Point:
            known = {**fixed, **dict(zip(free, values, strict=True))}
            return [real(known[name]) for name in self.parameters]

        begin = [value for name, value in zip(self.parameters, start, strict=True) if name in free]
        return Search(begin, [self.parameters[name] for name in free], theta)

    def require_maximum(self, x: Sample, fixed: Fixed) -> None:
        """Raise NoAnswer where the likelihood is known to have no maximum."""
        can_concentrate = self.concentration is not None and self.concentration not in fixed
        if x.is_constant and can_concentrate and fixed.get(self.centre or "", x.mean) == x.mean:
            raise NoAnswer(Status.CONSTANT_SAMPLE)

    def require_hope(self, x: Sample, fixed: Fixed, theta: Point) -> None:
        """Raise NoAnswer at a point from which a search can only run away."""
        return

    def fit_status(self, x: Sample, fixed: Fixed) -> Status:
        """The status of a fit that has found its maximum."""
        return Status.OK

    def labelled(self, theta: Point, fixed: Fixed) -> Point:
        """The conventional one among parameter points that give the same law."""
        return theta

    def read_sample(self, x: Any) -> Sample:
        values, (low, high) = inputs.observations(x, "x"), self.support
        for i, value in enumerate(values):
            if not self.discrete:
                inputs.within(value, low, high, f"x[{i}]", "the support")
            elif value.denominator != 1 or not low <= value <= high:
                raise ValueError(
                    f"x[{i}] must lie in the support, the whole numbers from {low} to {high}: "
                    f"it is {inputs.shown(value)}"
                )
        return Sample(values)

    def read_theta(self, theta: Any, name: str = "theta") -> tuple[mpq, ...]:
        values = inputs.vector(theta, name)
        if len(values) != len(self.parameters):
            names = ", ".join(self.parameters)
            raise ValueError(f"{name} must have {len(self.parameters)} entries ({names}): it has {len(values)}")
        self.check_ranges(dict(zip(self.parameters, values, strict=True)))
        return values

    def read_fixed(self, fixed: Any) -> dict[str, mpq]:
        if not isinstance(fixed, Mapping):
            raise ValueError(f"fixed must be a dict from parameter names to values, not {fixed!r:.60}")
        values = {self.read_name(name): inputs.number(value, f"fixed[{name!r}]") for name, value in fixed.items()}
        self.check_ranges(values)
        return values

    def read_name(self, name: Any) -> str:
        if not isinstance(name, str) or name not in self.parameters:
            raise ValueError(f"unknown parameter {name!r}: the model has {', '.join(self.parameters)}")
        return name

    def check_ranges(self, values: Fixed) -> None:
        for name, value in values.items():
            inputs.within(value, *self.parameters[name], name, "its range")


class BuiltIn(Model):
    """Instances of one built-in model are equal, so that they share cached work."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(type(self))
