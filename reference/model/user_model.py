"""A user's plain class as a model. Of what it derives by hand, nothing is used."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from mpmath import mp, mpf

from reference.model import xp
from reference.model.base import Fixed, Model
from reference.model.sample import Sample
from reference.numerics import quadrature
from reference.numerics.calculus import REAL_LINE, Chart, Range, is_bounded, possible_lengths
from reference.numerics.precision import Point, reals, ten_to
from reference.numerics.quadrature import Peak


class DropsToFloat(ValueError):
    """A log-density rounds its arguments to float, so that its numerical derivatives would be wrong."""

    def __str__(self) -> str:
        return f"log_density drops to float precision in {self.args[0]}: use xp's functions, not math's"


def as_model(model: Any) -> Model:
    if isinstance(model, Model):
        return model
    own = Own(model)
    with mp.workdps(60):
        own.require_full_precision()
    return own


def _inside(span: Range) -> float:
    """An unremarkable point of an open range."""
    low, high = map(float, span)
    if mp.isinf(low):
        return 0.75 if mp.isinf(high) else high - 2.5
    return low + (2.5 if mp.isinf(high) else 0.375 * (high - low))


class Own(Model):
    """It equals no other instance, so no result is cached for a class that its author may be changing."""

    def __init__(self, model: Any) -> None:
        if isinstance(model, type):
            raise ValueError(f"model must be an instance: write {model.__name__}(), not {model.__name__}")
        for needed in ("parameters", "support", "log_density"):
            if not hasattr(model, needed):
                raise ValueError(f"{type(model).__name__} is not a model: it has no `{needed}`")
        if not isinstance(model.parameters, Mapping) or not model.parameters:
            raise ValueError('parameters must be a dict of names and ranges, such as {"rate": (0, inf)}')
        self.model = model
        self.parameters = {name: _range(span, f"the range of {name}") for name, span in model.parameters.items()}
        self.support = _range(model.support, "support")
        self.discrete = bool(getattr(model, "discrete", False))
        start = getattr(model, "start", None)
        self.start = self.read_theta(map(_inside, self.parameters.values()) if start is None else start, "start")

    def log_density(self, x: mpf, *theta: mpf) -> mpf:
        value = self.model.log_density(xp, x, *theta)
        return value if type(value) is mpf else _real_or_nan(value)

    def lengths(self, theta: Point) -> list[mpf]:
        return possible_lengths(theta, self.parameters.values())

    def peaks(self, *theta: mpf) -> list[Peak]:
        return [quadrature.find_peak(lambda x: self.log_density(x, *theta), self.support)]

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [self.start]

    def require_full_precision(self) -> None:
        """Over steps of 1e-12, a smooth function's sixth difference is 1e-72, and float noise 1e-16."""
        x = mpf(_inside(self.support))
        ranges = [self.support, *self.parameters.values()]
        if self.discrete:
            x, ranges[0] = mp.nint(x), REAL_LINE
        point = [x, *reals(self.start)]
        sizes = [max(1, abs(value)) for value in point]
        units = Chart(point, ranges, [mp.one]).units
        for j, name in list(enumerate(["x", *self.parameters]))[self.discrete :]:
            step = (units[j] if is_bounded(ranges[j]) else sizes[j]) * ten_to(-12) / mp.pi
            values = [self.log_density(*point[:j], point[j] + i * step, *point[j + 1 :]) for i in range(1, 8)]
            if abs(mp.difference(values, 6)) > ten_to(-30) * (1 + abs(values[0])):
                raise DropsToFloat(name)


def _range(span: Any, name: str) -> Range:
    ends = tuple(span) if isinstance(span, tuple | list) else ()
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends) or not ends[0] < ends[1]:
        raise ValueError(f"{name} must be two fixed numbers (low, high) with low < high, not {span!r:.60}")
    low, high = (int(end) if float(end).is_integer() else float(end) for end in ends)
    return low, high


def _real_or_nan(value: Any) -> mpf:
    converted = mp.convert(value)
    return mp.nan if converted.imag else converted.real
