"""A model at a given parameter point."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fast.inference.arguments import read_sample, read_theta
from fast.inference.batches import in_scalars, map_points, map_samples
from fast.model.base import codes
from fast.model.inputs import Floats
from fast.model.user_model import as_model
from fast.numerics.blocks import batch_shape
from fast.status import Status, warn_once


def log_likelihood(model: Any, x: ArrayLike, theta: ArrayLike) -> Any:
    """Of the whole sample, with no constant dropped."""
    return _derivative(model, x, theta, 0)


def score(model: Any, x: ArrayLike, theta: ArrayLike) -> Any:
    """The gradient of the whole sample's log-likelihood."""
    return _derivative(model, x, theta, 1)


def observed_information(model: Any, x: ArrayLike, theta: ArrayLike) -> Any:
    """Minus the Hessian of the whole sample's log-likelihood."""
    return _derivative(model, x, theta, 2)


def information(model: Any, theta: ArrayLike) -> Any:
    """The Fisher information of one observation."""
    model = as_model(model)

    def kernel(theta: Floats) -> list[Any]:
        matrix, units = model.information(theta), model.units(theta)
        return [matrix / units / units[:, None], codes(np.isnan(matrix[0, 0]), Status.NOT_CONVERGED)]

    matrix, status = map_points(kernel, read_theta(model, theta))
    warn_once(status)
    return matrix


def sample(model: Any, theta: ArrayLike, size: int | Sequence[int], *, rng: np.random.Generator | int) -> NDArray[Any]:
    """Draws of shape `size`, whose last axis is a sample. A batch of `theta` broadcasts on the others."""
    model = as_model(model)
    theta, shape = read_theta(model, theta), _shape(size)
    if theta.ndim > 1:
        shape = (*batch_shape(theta.shape[:-1], shape[:-1]), *(shape[-1:] or [1]))
        theta = theta[..., None, :]
    with np.errstate(over="ignore"):
        x = np.asarray(model.draw(np.random.default_rng(rng), shape, *theta.transpose(-1, *range(theta.ndim - 1))))
    if not model.discrete:  # a draw may round to an end of the support, or overflow
        low, high = model.support
        x.clip(math.nextafter(low, high), math.nextafter(high, low), out=x)
    return x


def _derivative(model: Any, x: ArrayLike, theta: ArrayLike, order: int) -> Any:
    model = as_model(model)

    def kernel(x: Floats, theta: Floats) -> list[Floats]:
        if not model.sufficient and len(x) != theta.shape[1]:
            x = np.broadcast_to(x, (theta.shape[1], x.shape[1]))
        return [model.evaluate(x, theta, order)]

    x, point = read_sample(model, x), read_theta(model, theta)
    if x.ndim == point.ndim == 1 and model.takes_scalars:
        return in_scalars(model, lambda x: kernel(x, point), x)[0]
    return map_samples(model, kernel, x, (point, 1))[0]


def _shape(size: Any) -> tuple[int, ...]:
    lengths = size if np.iterable(size) else [size]
    if not all(hasattr(length, "__index__") and length >= 0 for length in lengths):
        raise ValueError(f"size must be a whole number or a tuple of them, none negative, not {size!r}")
    return tuple(map(operator.index, lengths))
