"""The information of densities with kinks, jumps and ends that move: right, or else NaN with the warning."""

from math import inf

import numpy as np
import pytest
from scipy import special, stats

import fast
from tests.agreement.rule import agrees
from tests.fast.written_models import Gauss, independent

pytestmark = pytest.mark.filterwarnings("error")

REAL, POSITIVE = (-inf, inf), (0, inf)


def shifted_gamma(xp, x, end, shape):
    return (shape - 1) * xp.log(x - end) - (x - end) - xp.lgamma(shape)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("k", [0.5, 1.345, 4])
def test_hubers(k, scale):
    middle = np.sqrt(2 * np.pi) * (2 * stats.norm.cdf(k) - 1)
    mass = middle + 2 * np.exp(-k * k / 2) / k

    def log_density(xp, x, loc):
        z = xp.abs(x - loc) / scale
        return -xp.where(z < k, z * z / 2, k * z - k * k / 2) - xp.log(mass * scale)

    got = fast.information(independent(log_density, loc=REAL), [3 * scale])
    agrees(got[0, 0], middle / mass / scale**2, "information", digits=10)


def test_laplaces_at_many_points():
    model = independent(lambda xp, x, loc, b: -xp.abs(x - loc) / b - xp.log(2 * b), loc=REAL, b=POSITIVE)
    loc, b = np.random.default_rng(0).lognormal(size=(2, 70))
    got = fast.information(model, {"loc": loc, "b": b}) * b[:, None, None] ** 2
    agrees(got, np.tile(np.eye(2), (70, 1, 1)), "information", scale=1, digits=10)


def test_a_hazard_that_jumps():
    def log_density(xp, x, early, late):
        return xp.where(x < 1.7, xp.log(early) - early * x, xp.log(late) - early * 1.7 - late * (x - 1.7))

    got = fast.information(independent(log_density, POSITIVE, early=POSITIVE, late=POSITIVE), [0.5, 2])
    agrees(got, np.diag([-4 * np.expm1(-0.85), np.exp(-0.85) / 4]), "information", scale=1, digits=10)


@pytest.mark.parametrize("shape", [3, 5])
def test_a_moving_end_that_the_density_meets_smoothly(shape):
    got = fast.information(independent(shifted_gamma, end=REAL, shape=POSITIVE), [10, shape])
    exact = [[1 / (shape - 2), 1 / (shape - 1)], [1 / (shape - 1), special.zeta(2, shape)]]
    agrees(got, exact, "information", digits=10)


@pytest.mark.parametrize(
    ("model", "theta"),
    [
        (independent(lambda xp, x, end: xp.where(x < end, -xp.log(end), -inf), POSITIVE, end=POSITIVE), [2]),
        (independent(lambda xp, x, end: xp.where(x > end, end - x, -inf), end=REAL), [2]),
        (independent(shifted_gamma, end=REAL, shape=POSITIVE), [10, 2]),
    ],
    ids=["uniform", "shifted exponential", "infinite"],
)
def test_a_model_that_is_not_regular_has_none(model, theta):
    with pytest.warns(fast.NoAnswerWarning):
        assert np.isnan(fast.information(model, theta)).all()


def test_time_stamps_whose_rounding_makes_any_density_rough():
    agrees(fast.information(Gauss(), [1.7e9, 1]), np.diag([1, 2]), "information", scale=1, digits=7)


def test_a_narrow_hump_far_from_the_mode():
    def log_density(xp, x, a, b):
        return xp.log((0.1 / (1 + (x - a) ** 2) + 0.9 / (1 + (x - b) ** 2)) / xp.pi)

    got = fast.information(independent(log_density, a=REAL, b=REAL), [5000, 0])
    assert got.diagonal() == pytest.approx([0.1 / 2, 0.9 / 2], rel=1e-5)  # each Cauchy's own, but for their overlap
