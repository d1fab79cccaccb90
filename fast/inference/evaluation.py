"""A model at a given parameter point."""

from typing import Any

import numpy as np

from fast.inference.arguments import read_sample, read_theta
from fast.inference.batches import in_scalars, map_points, map_samples
from fast.inference.dispatch import likelihood_of
from fast.model.inputs import Floats
from fast.status import Status, codes, warn_once


def log_likelihood(model: Any, x: Any, theta: Any) -> Any:
    """The log-likelihood of the whole sample. A built-in model drops no constant.

    Parameters
    ----------
    model : model
        A built-in model, or an instance of your own class.
    x : array_like, dict or DataFrame
        Observations on the last axis; named columns for a whole-sample model.
    theta : array_like, dict or Series
        Parameters on the last axis, or by name. The other axes broadcast against those of `x`.

    Returns
    -------
    float or ndarray
        One value for each sample.

    Examples
    --------
    >>> print(fast.log_likelihood(fast.Exponential(), [1, 2, 4], {"rate": 1}))
    -7.0
    """
    return _derivative(model, x, theta, 0)


def score(model: Any, x: Any, theta: Any) -> Any:
    """The gradient of the whole sample's log-likelihood.

    Parameters
    ----------
    model, x, theta
        As for `log_likelihood`.

    Returns
    -------
    ndarray
        The parameters lie on the last axis.

    Examples
    --------
    >>> fast.score(fast.Normal(), [1, 2, 4], [2, 1])
    array([1., 2.])
    """
    return _derivative(model, x, theta, 1)


def observed_information(model: Any, x: Any, theta: Any) -> Any:
    """Minus the Hessian of the whole sample's log-likelihood.

    Parameters
    ----------
    model, x, theta
        As for `log_likelihood`.

    Returns
    -------
    ndarray
        A p × p matrix for each sample, on the last two axes.

    Examples
    --------
    >>> fast.observed_information(fast.Poisson(), [1, 3, 4], [2])
    array([[2.]])
    """
    return _derivative(model, x, theta, 2)


def information(model: Any, theta: Any) -> Any:
    """The Fisher information of one observation.

    Parameters
    ----------
    model : model
        A model of independent observations.
    theta : array_like, dict or Series
        Parameters on the last axis, or by name.

    Returns
    -------
    ndarray
        A p × p matrix for each point. It is NaN, with a warning, if the density cannot be integrated.

    Examples
    --------
    >>> fast.information(fast.Normal(), [0, 2]).diagonal()
    array([0.25, 0.5 ])
    """
    likelihood = likelihood_of(model)

    def kernel(theta: Floats) -> list[Any]:
        matrix, units = likelihood.information(theta), likelihood.units(theta)
        return [matrix / units / units[:, None], codes(np.isnan(matrix[0, 0]), Status.NOT_CONVERGED)]

    matrix, status = map_points(kernel, read_theta(likelihood, theta))
    warn_once(status)
    return matrix


def _derivative(model: Any, x: Any, theta: Any, order: int) -> Any:
    likelihood = likelihood_of(model)

    def kernel(x: Any, theta: Floats) -> list[Floats]:
        return [likelihood.evaluate(x, theta, order)]

    columns, point = read_sample(likelihood, x), read_theta(likelihood, theta)
    if columns[0].ndim == point.ndim == 1 and likelihood.takes_scalars:
        return in_scalars(likelihood, lambda x: kernel(x, point), columns[0])[0]
    return map_samples(likelihood, kernel, columns, (point, 1))[0]
