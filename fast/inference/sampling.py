"""Draws from a model."""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fast.families import Linear
from fast.inference.arguments import read_columns, read_theta
from fast.inference.dispatch import likelihood_of
from fast.model.inputs import real, require
from fast.model.protocol import Column, columns_of, is_built_in, name_of
from fast.numerics.blocks import batch_shape


def sample(
    model: Any, theta: Any, size: int | Sequence[int], *, rng: np.random.Generator | int, design: Any = None
) -> Any:
    """Draw samples from a model.

    Parameters
    ----------
    model : model
        A built-in model, or one of your own with a `sample` method.
    theta : array_like, dict or Series
        Parameters on the last axis, or by name. A batch of them broadcasts against all but the last axis of `size`.
    size : int or tuple of int
        The shape of the draws. Its last axis is a sample.
    rng : numpy.random.Generator or int
        The generator, or its seed.
    design : dict or DataFrame, optional
        The covariates of a `Linear` model.

    Returns
    -------
    ndarray or dict
        The draws. For a whole-sample model they are a dict of its columns.

    Examples
    --------
    >>> fast.sample(fast.Gamma(), [2, 3], (1000, 20), rng=1).shape
    (1000, 20)
    """
    likelihood = likelihood_of(model)
    theta, shape, rng = read_theta(likelihood, theta), _shape(size), np.random.default_rng(rng)
    if theta.ndim > 1:
        shape = (*batch_shape(theta.shape[:-1], shape[:-1]), *(shape[-1:] or [1]))
        theta = theta[..., None, :]
    values = theta.transpose(-1, *range(theta.ndim - 1))
    if isinstance(model, Linear):
        return _regression(model, rng, shape, values, design)
    if design is not None:
        raise ValueError(f"design is for a Linear model, not for {likelihood!r}")
    if not likelihood.whole_sample:
        return _observations(model, rng, shape, values)

    drawn, names = _draw(model, rng, shape, values), [column.name for column in likelihood.columns]
    columns = read_columns(drawn, names, f"what the `sample` of {likelihood!r} returns")
    return dict(drawn) | dict(zip(names, columns, strict=True))


def _draw(model: Any, rng: np.random.Generator, shape: tuple[int, ...], theta: Any) -> Any:
    if not hasattr(model, "sample"):
        raise ValueError(f"this needs the model's `sample` method, which {name_of(model)} lacks")
    with np.errstate(over="ignore"):
        return model.sample(rng, shape, *theta)


def _observations(model: Any, rng: np.random.Generator, shape: tuple[int, ...], theta: Any) -> NDArray[Any]:
    x, (column,) = np.asarray(_draw(model, rng, shape, theta)), columns_of(model)
    if not is_built_in(model):
        x = _checked(x, column, shape, name_of(model))
    if not column.discrete:  # a draw may round to an end of the support, or overflow
        low, high = column.support
        x.clip(math.nextafter(low, high), math.nextafter(high, low), out=x)
    return x


def _checked(x: NDArray[Any], column: Column, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    low, high = column.support
    if x.shape != shape:
        raise ValueError(f"the `sample` of {name} must return an array of shape {shape}, not {x.shape}")
    require((low <= x) & (x <= high), x, "draws", f"lie in the support of {name}, {low:g} to {high:g}")
    if column.discrete:
        require(x % 1 == 0, x, "draws", f"be whole numbers, as {name} is discrete")
    return x if column.discrete else x.astype(np.float64)


def _regression(
    model: Linear, rng: np.random.Generator, shape: tuple[int, ...], theta: Any, design: Any
) -> Mapping[str, NDArray[Any]]:
    columns = read_columns({} if design is None and not model.covariates else design, model.covariates, "design")
    covariates = {name: real(column, name).copy() for name, column in zip(model.covariates, columns, strict=True)}
    if columns and shape[-1:] != columns[0].shape[-1:]:
        raise ValueError(f"size must end in the design's {columns[0].shape[-1]} observations, not be {shape}")
    shape = batch_shape(shape, *[column.shape for column in columns])
    with np.errstate(over="ignore"):
        point = model.family_theta(*model.predicted(list(covariates.values()), theta))
    return {model.response: _observations(model.family, rng, shape, point)} | covariates


def _shape(size: Any) -> tuple[int, ...]:
    lengths = size if np.iterable(size) else [size]
    if not all(hasattr(length, "__index__") and length >= 0 for length in lengths):
        raise ValueError(f"size must be a whole number or a tuple of them, none negative, not {size!r}")
    return tuple(map(operator.index, lengths))
