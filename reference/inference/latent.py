"""What the EM algorithm speaks of, from a latent model's joint density alone."""

from collections.abc import Callable, Sequence
from typing import Any

from gmpy2 import mpq
from mpmath import matrix, mp, mpf

from reference.model import inputs
from reference.model.base import evaluated
from reference.model.data import Sample
from reference.model.forms import Latent
from reference.model.user_model import as_model
from reference.numerics.calculus import settled_derivative
from reference.numerics.maximiser import maximise
from reference.numerics.precision import GUARD, Measured, Point, reals, rounded, rounded_column, settle


def posterior(model: Any, x: Any, theta: Any, *, digits: int = 50) -> list[mpf]:
    """P(Z = z | x) for one observation, and each class z in turn."""
    model, sample, theta, digits = _read(model, [x], theta, digits)

    def compute() -> list[Measured]:
        return [(chance, 0) for chance in _chances(model, sample.distinct()[0], reals(theta))]

    return [rounded(chance, digits) for chance in settle(compute, digits)]


def q_function(model: Any, x: Any, given: Any) -> Callable[..., mpf]:
    """Q(θ | given) = Σᵢ E[log f(xᵢ, Z; θ) | xᵢ; given], as a function of *θ at the precision that it is called in."""
    model, sample, given, _ = _read(model, x, given, 1)
    return _expected(model, sample, given)


def expected_log_joint(model: Any, x: Any, theta: Any, given: Any, *, digits: int = 50) -> mpf:
    """Q(theta | given) of the sample."""
    model, sample, theta, digits = _read(model, x, theta, digits)
    q = _expected(model, sample, model.read_theta(given, "given", sample))
    return rounded(settle(lambda: [(q(*reals(theta)), 1)], digits)[0], digits)


def em_step(model: Any, x: Any, theta: Any, *, digits: int = 50) -> matrix:
    """The maximum of Q(· | theta) uphill of theta. An ArithmeticError says that there is none."""
    model, sample, theta, digits = _read(model, x, theta, digits)
    with mp.workdps(digits):
        return rounded_column(maximise(_expected(model, sample, theta), theta, [*model.parameters.values()]), digits)


def complete_information(model: Any, x: Any, theta: Any, *, digits: int = 50) -> matrix:
    """The Hessian of −Q(· | theta), at theta."""
    model, sample, theta, digits = _read(model, x, theta, digits)
    q = _expected(model, sample, theta)
    return settled_derivative(lambda *at: -q(*at), lambda: model.chart(theta), 2, digits)


def missing_information(model: Any, x: Any, theta: Any, *, digits: int = 50) -> matrix:
    """Σᵢ Cov(s(xᵢ, Z) | xᵢ), for the score s of the joint density. An entry's digits count from √(M_jj M_kk)."""
    model, sample, theta, digits = _read(model, x, theta, digits)

    def score(value: mpq, z: int) -> matrix:
        def log_joint(*at: mpf) -> mpf:
            return evaluated(model.log_joint, *reals([value]), z, *at)

        return settled_derivative(log_joint, lambda: model.chart(theta), 1, digits + GUARD)

    total = mp.zeros(len(theta))
    with mp.workdps(digits + GUARD + model.chart(theta).spare):
        for (value, count), x_i in zip(sample.counts.items(), sample.distinct(), strict=True):
            chances = zip(model.classes, _chances(model, x_i, reals(theta)), strict=True)
            scores = [(chance, score(value, z)) for z, chance in chances if chance]
            mean = sum((chance * s for chance, s in scores), mp.zeros(len(theta), 1))
            for chance, s in scores:
                total += count * chance * (s - mean) * (s - mean).T
    return total.apply(lambda entry: rounded(entry, digits))


def _read(model: Any, x: Any, theta: Any, digits: int) -> tuple[Latent, Any, tuple[mpq, ...], int]:
    model = as_model(model)
    if not isinstance(model, Latent):
        raise ValueError(f"model must have a latent class: {model!r} has no `log_joint`")
    sample = model.read_data(x)
    return model, sample, model.read_theta(theta, x=sample), inputs.check_digits(digits)


def _chances(model: Latent, x: mpf, theta: Point) -> list[mpf]:
    joints = [mp.exp(log_joint) for log_joint in model.log_joints(x, theta)]
    density = mp.fsum(joints)
    return [joint / density for joint in joints]


def _expected(model: Latent, sample: Sample, given: Sequence[mpq]) -> Callable[..., mpf]:
    weighted: dict[int, list[tuple[mpf, int, mpf]]] = {}

    def q(*theta: mpf) -> mpf:
        if mp.prec not in weighted:
            weighted[mp.prec] = [
                (x, z, count * chance)
                for x, count in zip(sample.distinct(), sample.counts.values(), strict=True)
                for z, chance in zip(model.classes, _chances(model, x, reals(given)), strict=True)
                if chance  # an impossible class has a log-density of −∞, and adds nothing
            ]
        return mp.fdot((weight, evaluated(model.log_joint, x, z, *theta)) for x, z, weight in weighted[mp.prec])

    return q
