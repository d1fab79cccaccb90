"""The log-likelihood of a sample, and its derivatives by differencing."""

from typing import Any

from mpmath import matrix, mp, mpf

from reference.model import inputs
from reference.model.base import Model
from reference.model.data import Data
from reference.model.user_model import as_model
from reference.numerics.calculus import settled_derivative
from reference.numerics.precision import FLOAT_DEPTH, Measured, Point, Unresolved, reals, rounded, settle


def log_likelihood(model: Any, x: Any, theta: Any, *, digits: int = 50) -> mpf:
    """ℓ(θ): the sum of the log-densities, or a whole-sample model's own formula.

    Parameters
    ----------
    model : model
        A built-in family, a `Linear`, or an instance of your own class.
    x : sequence, or dict or DataFrame of columns
        One sample.
    theta : sequence, dict or Series
        The parameters, in order or by name. A point at which ℓ is not a real number is refused.
    digits : int
        The correct digits wanted.

    Returns
    -------
    mpf

    Examples
    --------
    >>> float(reference.log_likelihood(reference.Exponential(), [1, 2], {"rate": 1}))
    -3.0
    """
    model, digits = as_model(model), inputs.check_digits(digits)
    x = model.read_data(x)
    theta = model.read_theta(theta, x=x)

    def compute() -> list[Measured]:
        with mp.extradps(model.chart(theta).spare):
            value = model.log_likelihood(x, reals(theta))
        if not mp.isfinite(value):
            raise Unresolved(f"the log-likelihood is {value}")
        return [(value, 1)]

    return rounded(settle(compute, digits, FLOAT_DEPTH)[0], digits)


def score(model: Any, x: Any, theta: Any, *, digits: int = 50) -> matrix:
    """The gradient of ℓ, by differences.

    Parameters
    ----------
    model, x, theta, digits
        As for `log_likelihood`.

    Returns
    -------
    mpmath.matrix
        A column.

    Examples
    --------
    >>> float(reference.score(reference.Exponential(), [1, 2], [1])[0])
    -1.0
    """
    return _derivative(model, x, theta, 1, 1, digits)


def observed_information(model: Any, x: Any, theta: Any, *, digits: int = 50) -> matrix:
    """The Hessian of −ℓ, by differences.

    Parameters
    ----------
    model, x, theta, digits
        As for `log_likelihood`.

    Returns
    -------
    mpmath.matrix

    Examples
    --------
    >>> float(reference.observed_information(reference.Exponential(), [1, 2], [2])[0, 0])
    0.5
    """
    return _derivative(model, x, theta, -1, 2, digits)


def _derivative(model: Any, x: Any, theta: Any, sign: int, order: int, digits: int) -> matrix:
    model, digits = as_model(model), inputs.check_digits(digits)
    x = model.read_data(x)
    return derivative(model, x, model.read_theta(theta, x=x), sign, order, digits)


def derivative(model: Model, x: Data, theta: Point, sign: int, order: int, digits: int) -> matrix:
    return settled_derivative(lambda *at: sign * model.log_likelihood(x, at), lambda: model.chart(theta), order, digits)
