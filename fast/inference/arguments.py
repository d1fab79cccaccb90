"""Checks the arguments that the likelihood functions share."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike, NDArray

from fast.model.base import Fixed, Model
from fast.model.inputs import Floats, numeric, real, require_observations
from fast.numerics.blocks import batch_shape


def read_sample(model: Model[Any], x: ArrayLike, free: int = 0) -> NDArray[Any]:
    """`x`, if it is long enough to fit `free` parameters. Its values are checked block by block."""
    x = numeric(x, "x")
    require_observations(x, "x", 1 if model.discrete else max(1, free))
    return x


def read_theta(model: Model[Any], theta: ArrayLike, name: str = "theta") -> Floats:
    theta, names = real(theta, name), list(model.parameters)
    if theta.shape[-1:] != (len(names),):
        raise ValueError(
            f"{name} must have the {len(names)} parameters of {model!r} ({', '.join(names)}) "
            f"on its last axis, not shape {theta.shape}"
        )
    model.check_theta({j: theta[..., j][()] for j in range(len(names))}, name)
    return theta


def read_fixed(model: Model[Any], fixed: Mapping[str, ArrayLike]) -> Fixed:
    if not isinstance(fixed, Mapping) or not fixed:
        example = f"{{{next(iter(model.parameters))!r}: 0.5}}"
        raise ValueError(f"fixed must be a dict of at least one parameter, such as {example}, not {fixed!r:.60}")
    values = {position(model, name): real(value, name) for name, value in fixed.items()}
    batch_shape(*[value.shape for value in values.values()])
    model.check_theta(values, "fixed")
    return dict(sorted(values.items()))


def position(model: Model[Any], name: str) -> int:
    names = list(model.parameters)
    if name not in names:
        raise ValueError(f"unknown parameter {name!r}: {model!r} has {', '.join(names)}")
    return names.index(name)
