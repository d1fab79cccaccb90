"""What a model is. Everything else is derived from its one formula."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from gmpy2 import mpq
from mpmath import mp, mpf

from reference.model import float_xp, inputs, xp
from reference.model.data import Data, Sample
from reference.numerics.calculus import REAL_LINE, Chart, Range, inside, is_bounded, possible_lengths
from reference.numerics.humps import Hump
from reference.numerics.precision import Point, real, reals
from reference.numerics.scouting import Floats
from reference.status import NoAnswer, Status

Fixed = Mapping[str, mpq]
# What a formula raises on arrays if it branches with `if`, or calls mpmath.
SCALARS_ONLY = (TypeError, ValueError, AttributeError, IndexError)


@dataclass(frozen=True)
class Search:
    """The coordinates that a fit is free to move, and the parameter point that they stand for."""

    start: Point
    ranges: Sequence[Range]
    theta: Callable[[Point], Point]
    # What to maximise in place of the log-likelihood, where that is too flat: it has the same maximum.
    objective: Callable[..., mpf] | None = None
    # BOUNDARY if the search runs along an edge of the parameter space.
    status: Status = Status.OK


class Model:
    """A family of laws, by default for independent observations. All its methods compute at the ambient precision."""

    parameters: Mapping[str, Range]
    support: Range = REAL_LINE
    discrete = False
    one_peak = False
    latent: tuple[int, int] | None = None
    columns: tuple[str, ...] = ()
    # As its `concentration` parameter runs to an edge, the law closes in on its `centre` parameter.
    concentration: str | None = None
    centre: str | None = None

    # formula(xp, x, *theta) is log f, written against `xp` as a user's is, under each model's own names.
    formula: Callable[..., Any]

    @property
    def source(self) -> Any:
        """The object that the caller passed."""
        return self

    @cached_property
    def start(self) -> tuple[mpq, ...]:
        """A point of the parameter space."""
        return tuple(mpq(inside(span)) for span in self.parameters.values())

    def log_density(self, x: mpf, *theta: mpf) -> mpf:
        return evaluated(self.formula, x, *theta)

    def log_likelihood(self, x: Any, theta: Point) -> mpf:
        return mp.fdot(self.log_densities(x.distinct(), theta), x.counts.values())

    def log_densities(self, values: Sequence[mpf], theta: Sequence[Any]) -> list[mpf]:
        """A parameter may be a column, with a value for each observation.

        On arrays, what depends on θ alone is worked out once. But not every formula takes them.
        """
        if len(values) > 4:
            with suppress(*SCALARS_ONLY, ZeroDivisionError), np.errstate(all="ignore"):
                terms = self.formula(xp, xp.column(values), *theta)
                if np.shape(terms) == (len(values),):
                    return list(map(xp.real_or_nan, terms.tolist()))
        columns = [value if type(value) is xp.Column else repeat(value) for value in theta]
        return list(map(self.log_density, values, *columns))

    def float_log_likelihood(self, x: Any) -> Callable[[Floats], Floats]:
        """ℓ in floats, as a function of a matrix with a row for each parameter point."""
        values, counts = np.array([[float(real(value)), count] for value, count in x.counts.items()]).T
        return lambda points: (self.formula(float_xp, values, *points.T[..., None]) * counts).sum(axis=-1)

    def contains(self, theta: Point, x: Data | None = None) -> bool:
        """Whether theta lies in the parameter space, as far as the ranges, the cells and the data `x` show."""
        if not all(low < value < high for value, (low, high) in zip(theta, self.parameters.values(), strict=True)):
            return False

        def is_real(digits: int) -> bool:
            with mp.workdps(digits):
                return self._is_real_at(reals(theta), x)

        return is_real(60) or is_real(1000)  # rounding alone can lead to a logarithm of 0

    def _is_real_at(self, theta: Point, x: Data | None) -> bool:
        return x is None or bool(mp.isfinite(self.log_likelihood(x, theta)))

    def humps(self, theta: Point) -> Sequence[Hump]:
        """Where the density's mass lies, if the family knows. Otherwise that is searched for."""
        return []

    def lengths(self, theta: Point) -> Sequence[mpf]:
        """The shortest and longest distances over which the log-density changes shape are among these."""
        return possible_lengths(theta, self.parameters.values())

    def chart(self, theta: Point) -> Chart:
        at = reals(theta)
        return Chart(at, self.parameters.values(), self.lengths(at))

    def starts(self, x: Any, fixed: Fixed) -> Sequence[Point]:
        """Rough estimates, whose entries for fixed parameters are ignored. Only a `Regular` family needs no others."""
        return [self.start]

    def search(self, x: Any, fixed: Fixed, start: Point) -> Search:
        free = [name for name in self.parameters if name not in fixed]

        def theta(values: Point) -> Point:
            known = {**fixed, **dict(zip(free, values, strict=True))}
            return [real(known[name]) for name in self.parameters]

        begin = [value for name, value in zip(self.parameters, start, strict=True) if name in free]
        return Search(begin, [self.parameters[name] for name in free], theta)

    def require_maximum(self, x: Any, fixed: Fixed) -> None:
        """Raise NoAnswer where the likelihood is known to have no maximum."""
        can_concentrate = self.concentration is not None and self.concentration not in fixed
        if x.is_constant and can_concentrate and fixed.get(self.centre or "", x.mean) == x.mean:
            raise NoAnswer(Status.CONSTANT_SAMPLE)

    def require_hope(self, x: Any, fixed: Fixed, theta: Point) -> None:
        """Raise NoAnswer at a point from which a search can only run away."""
        return

    def labelled(self, theta: Point, fixed: Fixed) -> Point:
        """The conventional one among maxima that give the same law. Raise NoAnswer at one that does not count."""
        return theta

    def reported(self, limit: Point) -> Point:
        """The estimate to show, when some of its parameters may be at their edges."""
        return limit

    def read_data(self, x: Any) -> Data:
        return Sample(self.in_support(inputs.observations(x, "x"), "x"))

    def in_support(self, values: Sequence[mpq], name: str) -> Sequence[mpq]:
        low, high = self.support
        for i, value in enumerate(values):
            if not self.discrete:
                inputs.within(value, low, high, f"{name}[{i}]", "the support")
            elif value.denominator != 1 or not low <= value <= high:
                raise ValueError(
                    f"{name}[{i}] must lie in the support, the whole numbers from {low} to {high}: "
                    f"it is {inputs.shown(value)}"
                )
        return values

    def read_theta(self, theta: Any, name: str = "theta", x: Data | None = None) -> tuple[mpq, ...]:
        values = inputs.point(theta, list(self.parameters), name)
        named = dict(zip(self.parameters, values, strict=True))
        self.check_ranges(named)
        if not self.contains(values, x):
            point = ", ".join(f"{parameter} = {inputs.shown(value)}" for parameter, value in named.items())
            raise ValueError(f"{name} must lie in the parameter space: at {point} the log-density is not a real number")
        return values

    def read_fixed(self, fixed: Any) -> dict[str, mpq]:
        if (named := inputs.by_name(fixed)) is None:
            raise ValueError(f"fixed must be a dict from parameter names to values, not {fixed!r:.60}")
        values = {self.read_name(name): inputs.number(value, f"fixed[{name!r}]") for name, value in named.items()}
        self.check_ranges(values)
        return values

    def read_name(self, name: Any) -> str:
        if not isinstance(name, str) or name not in self.parameters:
            raise ValueError(f"unknown parameter {name!r}: the model has {', '.join(self.parameters)}")
        return name

    def check_ranges(self, values: Fixed) -> None:
        for name, value in values.items():
            inputs.within(value, *self.parameters[name], name, "its range")


def evaluated(formula: Callable[..., Any], *arguments: Any) -> mpf:
    """A formula's value in mpmath, or NaN where that is not a real number."""
    try:
        return xp.real_or_nan(formula(xp, *arguments))
    except ZeroDivisionError:
        return mp.nan


class BuiltIn(Model):
    """Instances of one built-in model are equal, so that they share cached work."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and repr(other) == repr(self)

    def __hash__(self) -> int:
        return hash(type(self))


class Regular(BuiltIn):
    """A family whose humps are known, and whose likelihood is smooth and has no finite limit at an edge."""

    def lengths(self, theta: Point) -> Sequence[mpf]:
        widths = [width for _, width in self.humps(theta)]
        return [*widths, mp.one] if is_bounded(self.support) else widths

    def _is_real_at(self, theta: Point, x: Data | None) -> bool:
        return True
