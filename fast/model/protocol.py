"""What a model must declare, and its three forms: independent observations, a latent class, or a whole sample."""

from collections.abc import Mapping
from functools import reduce
from math import inf
from typing import Any, NamedTuple

import numpy as np

from fast.model import xp
from fast.model.inputs import Floats

Range = tuple[float, float]
REAL: Range = (-inf, inf)
POSITIVE: Range = (0, inf)
PROBABILITY: Range = (0, 1)


class Column(NamedTuple):
    """A column of the data, and the values that it may hold."""

    name: str
    support: Range = REAL
    discrete: bool = False


class Family:
    """A built-in model. It is written as a user's is, but its formulas are tested, and so believed."""

    parameters: Mapping[str, Range]
    support: Range = REAL

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def is_built_in(model: Any) -> bool:
    """A subclass is not: it may have changed the density."""
    return isinstance(model, Family) and type(model).__module__.startswith("fast.")


def is_whole_sample(model: Any) -> bool:
    return hasattr(model, "columns") or not (hasattr(model, "log_density") or hasattr(model, "log_joint"))


def name_of(model: Any) -> str:
    return repr(model) if isinstance(model, Family) else f"{type(model).__name__}()"


def require_model(model: Any) -> None:
    if isinstance(model, type):
        raise ValueError(f"model must be an instance, such as {model.__name__}(), not the class itself")
    if hasattr(model, "columns") or (is_whole_sample(model) and hasattr(model, "log_likelihood")):
        needs = ["log_likelihood", "parameters", "columns"]
    elif hasattr(model, "log_joint") and not hasattr(model, "log_density"):
        needs = ["parameters", "support", "latent"]
    else:
        needs = ["log_density", "parameters", "support"]
    for needed in needs:
        if not hasattr(model, needed):
            raise ValueError(f"model must be a model of `fast`, or have `{needed}`: {model!r:.60} has none")


def ranges_of(model: Any) -> dict[str, Range]:
    if not isinstance(model.parameters, Mapping) or not model.parameters:
        raise ValueError(f"the parameters of {name_of(model)} must be a dict of ranges, such as {{'rate': (0, inf)}}")
    return {name: _range(model, name, bounds) for name, bounds in model.parameters.items()}


def columns_of(model: Any) -> list[Column]:
    if not is_whole_sample(model):
        return [Column("x", _range(model, "support", model.support), bool(getattr(model, "discrete", False)))]
    return [Column(name) for name in ([model.columns] if isinstance(model.columns, str) else model.columns)]


def _range(model: Any, name: str, bounds: Any) -> Range:
    if np.shape(bounds) != (2,) or not all(hasattr(end, "__float__") for end in bounds) or not bounds[0] < bounds[1]:
        raise ValueError(f"the range of `{name}` in {name_of(model)} must be two numbers (low, high), not {bounds!r}")
    return (bounds[0], bounds[1]) if is_built_in(model) else (float(bounds[0]), float(bounds[1]))


def log_density(model: Any, x: Any, *theta: Any) -> Any:
    """Of an independent model. With a latent class it is the sum over the classes."""
    if not (hasattr(model, "log_joint") and hasattr(model, "latent")):
        return model.log_density(xp, x, *theta)
    low, high = model.latent
    if not 0 <= high - low < 1000:
        raise ValueError(f"the latent class of {name_of(model)} must take 1 to 1000 values, not {low} to {high}")
    return reduce(xp.logaddexp, [model.log_joint(xp, x, z, *theta) for z in range(int(low), int(high) + 1)])


def usual_value(bounds: Range) -> float:
    """Some point of the range. It is not 0, where many formulas divide by zero or are symmetric."""
    low, high = bounds
    if high == inf:
        return 0.1 if low == -inf else low + 1
    return high - 1 if low == -inf else low + 0.55 * (high - low)


def edge_distance(value: Floats, bounds: Range) -> Floats:
    """About the distance to the nearer edge of the range, or 1 if there is none."""
    low, high = bounds
    if high == inf:
        return np.ones_like(value) if low == -inf else value - low
    return high - value if low == -inf else (value - low) * ((high - value) / (high - low))


def move(value: Floats, change: Floats, bounds: Range) -> Floats:
    """`value + change` to first order, but straight in log or logit, so that it stays within bounds."""
    low, high = bounds
    if high == inf:
        return value + change if low == -inf else low + (value - low) * np.exp(change / (value - low))
    if low == -inf:
        return -move(-value, -change, (-high, inf))
    below, above = value - low, high - value
    return low + (high - low) / (1 + above / below * np.exp(-change / below - change / above))
