"""Quadrature and summation, against worked matrices and closed forms that the package does not hold."""

import json
import math
from math import inf

import pytest
from mpmath import mp, mpf

import reference
from reference import Categorical, Cauchy, Gamma, Logistic, Normal, NormalMixture, PrecisionError, Weibull
from reference.expectations import expect, moments
from tests.reference.checks import assert_digits, assert_printed

POSITIVE, REAL = (0, inf), (-inf, inf)


def test_worked_matrices(shared):
    for case in json.loads((shared / "cases/information.json").read_text()):
        info = reference.information(getattr(reference, case["model"])(), case["theta"], digits=case["digits"] + 2)
        for got, printed in zip(info, (entry for row in case["information"] for entry in row), strict=True):
            assert_printed(got, printed)
            assert (got == 0) == (printed == "0.0")


def gamma(a, b):
    return [[mp.psi(1, a), 1 / b], [1 / b, a / b**2]]


def weibull(k, b):
    cross = (mp.euler - 1) / b
    return [[((1 - mp.euler) ** 2 + mp.pi**2 / 6) / k**2, cross], [cross, (k / b) ** 2]]


def far_apart(w, mu1, mu2, s1, s2):
    return mp.diag([1 / (w * (1 - w)), w / s1**2, (1 - w) / s2**2, 2 * w / s1**2, 2 * (1 - w) / s2**2])


def three_cells(p, q):
    return mp.diag([1 / p, 1 / q]) + mp.ones(2) / (1 - p - q)


@pytest.mark.parametrize(
    ("model", "theta", "closed_form", "digits"),
    [
        (Normal(), (1.7e18, 1e-200), lambda mu, s: mp.diag([1, 2]) / s**2, 15),
        (Normal(), (0, 1e200), lambda mu, s: mp.diag([1, 2]) / s**2, 120),
        (Gamma(), (0.01, 1e-200), gamma, 30),
        (Gamma(), (2e15, 1e200), gamma, 30),
        (Weibull(), (0.01, 3), weibull, 20),
        (Weibull(), (1e15, 3), weibull, 20),
        (Logistic(), (1e200, 1e-200), lambda loc, s: mp.diag([3, 3 + mp.pi**2]) / (9 * s**2), 20),
        (Cauchy(), (1e15, 1e-3), lambda loc, s: mp.eye(2) / (2 * s**2), 50),
        (Categorical(3), (0.75, 0.25 - 2**-55), three_cells, 50),
        (NormalMixture(), (0.4, 0, 1e6, 1, 1.5), far_apart, 15),
    ],
)
def test_extreme_parameters(model, theta, closed_form, digits):
    got = reference.information(model, theta, digits=digits)
    with mp.workdps(digits + 20):
        assert_digits(got, closed_form(*map(mpf, theta)), digits)


def own(parameters, support, log_density, discrete=False):
    fields = {"parameters": parameters, "support": support, "discrete": discrete}
    return type("Own", (), {**fields, "log_density": staticmethod(log_density)})()


def beta(xp, x, a, b):
    return (a - 1) * xp.log(x) + (b - 1) * xp.log1p(-x) + xp.lgamma(a + b) - xp.lgamma(a) - xp.lgamma(b)


def student(xp, x, loc, df):
    constant = xp.lgamma((df + 1) / 2) - xp.lgamma(df / 2) - xp.log(df * xp.pi) / 2
    return constant - (df + 1) / 2 * xp.log1p((x - loc) ** 2 / df)


def binomial(xp, x, p):
    return (
        xp.lgamma(10**6 + 1)
        - xp.lgamma(x + 1)
        - xp.lgamma(10**6 - x + 1)
        + x * xp.log(p / (1 - p))
        + 10**6 * xp.log1p(-p)
    )


BETA = own({"a": POSITIVE, "b": POSITIVE}, (0, 1), beta)
POISSON = own({"rate": POSITIVE}, POSITIVE, lambda xp, x, r: x * xp.log(r) - r - xp.lgamma(x + 1), True)
GEOMETRIC = own({"p": (0, 1)}, (1, inf), lambda xp, x, p: xp.log(p) + (x - 1) * xp.log1p(-p), True)
ZETA = own({"s": (1, inf)}, (1, inf), lambda xp, x, s: -s * xp.log(x) - xp.log(mp.zeta(s)), True)
PARETO = own({"a": POSITIVE}, (1, inf), lambda xp, x, a: xp.log(a) - (a + 1) * xp.log(x))
MIRRORED = own({"rate": POSITIVE}, (-inf, 2), lambda xp, x, rate: xp.log(rate) + rate * (x - 2))
CUBE = own({"t": REAL}, REAL, lambda xp, x, t: -((x - t**3) ** 2 + xp.log(2 * xp.pi)) / 2)


@pytest.mark.parametrize(
    ("model", "theta", "first_entry"),
    [
        (BETA, (0.05, 0.1), lambda a, b: mp.psi(1, a) - mp.psi(1, a + b)),
        (BETA, (1e6, 3), lambda a, b: mp.psi(1, a) - mp.psi(1, a + b)),
        (own({"loc": REAL, "df": POSITIVE}, REAL, student), (1e9, 0.5), lambda _, df: (df + 1) / (df + 3)),
        (PARETO, (0.3,), lambda a: a**-2),
        (MIRRORED, (1e30,), lambda rate: rate**-2),
        (CUBE, (0,), lambda t: 0),
        (CUBE, (1e-12,), lambda t: 9 * t**4),
        (POISSON, (1e-9,), lambda rate: 1 / rate),
        (POISSON, (30,), lambda rate: 1 / rate),
        (POISSON, (1e9,), lambda rate: 1 / rate),
        (GEOMETRIC, (1e-4,), lambda p: 1 / (p**2 * (1 - p))),
        (ZETA, (1.5,), lambda s: mp.zeta(s, 1, 2) / mp.zeta(s) - (mp.zeta(s, 1, 1) / mp.zeta(s)) ** 2),
        (own({"p": (0, 1)}, (0, 10**6), binomial, True), (0.5,), lambda p: 10**6 / (p * (1 - p))),
    ],
)
def test_the_mass_of_a_users_model_is_found(model, theta, first_entry):
    got = reference.information(model, theta, digits=15)[0, 0]
    with mp.workdps(40):
        assert_digits(got, first_entry(*map(mpf, theta)), 15)


def test_moments():
    found = moments(Gamma(), (2, 3), digits=20)
    with mp.workdps(40):
        info = mp.matrix(gamma(mpf(2), mpf(3)))
        assert_digits([found.mass, found.mean_score], [1, 0, 0], 20)
        assert_digits([found.score_products, found.mean_hessian], [info, -info], 20)


def test_expect():
    means = expect(Normal(), (3, 2), lambda x: [x, x - 3, (x - 3) ** 4, mp.exp(x)], digits=30)
    with mp.workdps(40):
        assert_digits(means, [3, 0, 48, mp.exp(5)], 30)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: expect(Cauchy(), (0, 1), lambda x: [x * x], digits=15), "does not die away"),
        (lambda: expect(Normal(), (0, 1), lambda x: [abs(x)], digits=15), "does not settle"),
        (lambda: reference.information(own({"a": POSITIVE}, POSITIVE, lambda xp, x, a: -a * x), [2]), "0.5, not 1"),
        (lambda: reference.information(own({"a": POSITIVE}, POSITIVE, lambda xp, x, a: a * x), [2]), "no peak"),
    ],
)
def test_it_raises_sooner_than_guess(call, cause):
    with pytest.raises(PrecisionError, match=cause):
        call()


def test_a_density_in_floats_is_refused():
    model = own({"rate": POSITIVE}, POSITIVE, lambda xp, x, rate: math.log(rate) - rate * x)
    with pytest.raises(ValueError, match="drops to float precision in rate"):
        reference.score(model, [1], [2])


def test_a_changed_model_is_not_answered_from_a_cache():
    class Exponential:
        parameters, support, power = {"t": POSITIVE}, POSITIVE, 1

        def log_density(self, xp, x, t):
            return self.power * xp.log(t) - t**self.power * x

    model = Exponential()
    assert reference.information(model, [1], digits=15)[0] == 1
    model.power = 2
    assert reference.information(model, [1], digits=15)[0] == 4
