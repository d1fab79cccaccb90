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
    """ℓ(θ) = Σ log f(xᵢ; θ), with no constant dropped."""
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
    """The gradient of ℓ."""
    return _derivative(model, x, theta, 1, 1, digits)


def observed_information(model: Any, x: Any, theta: Any, *, digits: int = 50) -> matrix:
    """The Hessian of −ℓ."""
    return _derivative(model, x, theta, -1, 2, digits)


def _derivative(model: Any, x: Any, theta: Any, sign: int, order: int, digits: int) -> matrix:
    model, digits = as_model(model), inputs.check_digits(digits)
    x = model.read_data(x)
    return derivative(model, x, model.read_theta(theta, x=x), sign, order, digits)


def derivative(model: Model, x: Data, theta: Point, sign: int, order: int, digits: int) -> matrix:
    return settled_derivative(lambda *at: sign * model.log_likelihood(x, at), lambda: model.chart(theta), order, digits)
