"""Quadrature and summation, against worked matrices and closed forms that the package does not hold."""

import json
import math
from math import inf

import pytest
from gmpy2 import mpq
from mpmath import mp, mpf

import reference
from reference import (
    Categorical,
    Cauchy,
    Gamma,
    GammaMean,
    Logistic,
    Normal,
    NormalMixture,
    NormalVariance,
    PrecisionError,
    Weibull,
)
from reference.inference.expectations import expect, mass_below, score_moments
from tests.reference.checks import as_mpf, assert_digits, assert_printed, user_model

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
        (NormalVariance(), (-3e50, 1e80), lambda mu, v: mp.diag([1 / v, 1 / (2 * v**2)]), 10),
        (GammaMean(), (1e30, 1e-80), lambda a, m: mp.diag([(1 + 1 / (3 * a)) / (2 * a**2), a / m**2]), 10),
        (Categorical(2), (1 - mpq(1, 10**30),), lambda p: 10**30, 25),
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
        assert_digits(got, closed_form(*map(as_mpf, theta)), digits)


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


BETA = user_model({"a": POSITIVE, "b": POSITIVE}, (0, 1), beta)
POISSON = user_model({"rate": POSITIVE}, POSITIVE, lambda xp, x, r: x * xp.log(r) - r - xp.lgamma(x + 1), True)
GEOMETRIC = user_model({"p": (0, 1)}, (1, inf), lambda xp, x, p: xp.log(p) + (x - 1) * xp.log1p(-p), True)
ZETA = user_model({"s": (1, inf)}, (1, inf), lambda xp, x, s: -s * xp.log(x) - xp.log(mp.zeta(s)), True)
PARETO = user_model({"a": POSITIVE}, (1, inf), lambda xp, x, a: xp.log(a) - (a + 1) * xp.log(x))
STEEP = user_model({"b": POSITIVE}, (0, 1), lambda xp, x, b: xp.log(b) + (b - 1) * xp.log(1 - x))
MIRRORED = user_model({"rate": POSITIVE}, (-inf, 2), lambda xp, x, rate: xp.log(rate) + rate * (x - 2))
COIN = user_model({"t": REAL}, (0, 1), lambda xp, x, t: x * t**2 - xp.log1p(xp.exp(t**2)), True)
CUBE = user_model({"t": REAL}, REAL, lambda xp, x, t: -((x - t**3) ** 2 + xp.log(2 * xp.pi)) / 2)


@pytest.mark.parametrize(
    ("model", "theta", "first_entry"),
    [
        (BETA, (0.05, 0.1), lambda a, b: mp.psi(1, a) - mp.psi(1, a + b)),
        (BETA, (1e6, 3), lambda a, b: mp.psi(1, a) - mp.psi(1, a + b)),
        (user_model({"loc": REAL, "df": POSITIVE}, REAL, student), (1e9, 0.5), lambda _, df: (df + 1) / (df + 3)),
        (PARETO, (0.3,), lambda a: a**-2),
        (MIRRORED, (1e30,), lambda rate: rate**-2),
        (CUBE, (0,), lambda t: 0),
        (CUBE, (1e-12,), lambda t: 9 * t**4),
        (COIN, (1e-30,), lambda t: t**2),
        (COIN, (1e-150,), lambda t: t**2),
        (POISSON, (1e-9,), lambda rate: 1 / rate),
        (POISSON, (30,), lambda rate: 1 / rate),
        (POISSON, (1e9,), lambda rate: 1 / rate),
        (GEOMETRIC, (1e-4,), lambda p: 1 / (p**2 * (1 - p))),
        (ZETA, (1.5,), lambda s: mp.zeta(s, 1, 2) / mp.zeta(s) - (mp.zeta(s, 1, 1) / mp.zeta(s)) ** 2),
        (user_model({"p": (0, 1)}, (0, 10**6), binomial, True), (0.5,), lambda p: 10**6 / (p * (1 - p))),
    ],
)
def test_the_mass_of_a_users_model_is_found(model, theta, first_entry):
    got = reference.information(model, theta, digits=15)[0, 0]
    with mp.workdps(40):
        assert_digits(got, first_entry(*map(as_mpf, theta)), 15)


def test_moments():
    found = score_moments(Gamma(), (2, 3), digits=20)
    with mp.workdps(40):
        info = mp.matrix(gamma(mpf(2), mpf(3)))
        assert_digits([found.mass, found.mean_score], [1, 0, 0], 20)
        assert_digits([found.score_products, found.mean_hessian], [info, -info], 20)


def test_expect():
    means = expect(Normal(), (3, 2), lambda x: [x, x - 3, (x - 3) ** 4, mp.exp(x)], digits=30)
    with mp.workdps(40):
        assert_digits(means, [3, 0, 48, mp.exp(5)], 30)


@pytest.mark.parametrize(
    ("model", "theta", "x", "distribution_function"),
    [
        (Normal(), (3, 2), -9, lambda: mp.ncdf(-6)),
        (Gamma(), (2, 3), 6, lambda: 1 - 3 * mp.exp(-2)),
        (Cauchy(), (3, 2), inf, lambda: 1),
        (BETA, (0.5, 1), 0.25, lambda: 0.5),
        (BETA, (2, 3), 7, lambda: 1),
        (GEOMETRIC, (0.25,), 2.5, lambda: 1 - 0.75**2),
    ],
)
def test_the_mass_below_a_point(model, theta, x, distribution_function):
    assert_digits(mass_below(model, theta, x, digits=12), distribution_function(), 12)


def test_the_mass_must_be_one_to_the_digits_asked_for():
    for excess in 1e-9, -1e-9:
        model = user_model({"a": POSITIVE}, POSITIVE, lambda xp, x, a, excess=excess: xp.log(a) - a * x + excess)
        assert_digits(reference.information(model, [2], digits=8), 0.25, 8)
        assert_digits(score_moments(model, [2], digits=12).mass, 1 + excess, 12)
        with pytest.raises(PrecisionError, match=r"(1.000000001|0.999999999), not 1"):
            expect(model, [2], lambda x: [x], digits=10)


@pytest.mark.parametrize("nearness", [1e-3, 1e-9])
def test_a_covariance_keeps_its_digits_when_the_information_is_nearly_singular(nearness):
    def two_coins(xp, x, a, b):
        """The coins' log odds are a + b and a + (1 + nearness) b."""
        odds = a + b, a + b + nearness * b
        return sum(heads * t - xp.log1p(xp.exp(t)) for heads, t in zip(divmod(int(x), 2), odds, strict=True))

    covariance = reference.fit(
        user_model({"a": REAL, "b": REAL}, (0, 3), two_coins, True), [0, 3], start=[0, 0], digits=10
    ).covariance
    with mp.workdps(60):
        design = mp.matrix([[1, 1], [1, 1 + mpf(nearness)]])
        assert_digits(covariance, 2 * (design.T * design) ** -1, 10)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: expect(Cauchy(), (0, 1), lambda x: [x * x], digits=15), "does not die away"),
        (lambda: expect(PARETO, [0.3], lambda x: [x], digits=5), "does not die away"),
        (lambda: expect(Normal(), (0, 1), lambda x: [float(x * x)], digits=20), "does not settle"),
        (lambda: reference.information(user_model({"a": REAL}, (1, 3), lambda xp, x, a: a, True), [0]), "3.0, not 1"),
        (lambda: reference.fit(COIN, [0], digits=10).covariance, "singular"),
        (lambda: reference.information(user_model({"a": POSITIVE}, POSITIVE, lambda xp, x, a: a * x), [2]), "no peak"),
        (
            lambda: reference.information(user_model({"a": REAL}, (0, 99), lambda xp, x, a: xp.log(x - 1), True), [2]),
            "is nan",
        ),
        (lambda: reference.information(STEEP, [1e-9], digits=5), "too near to 1"),
    ],
)
def test_it_raises_sooner_than_guess(call, cause):
    with pytest.raises(PrecisionError, match=cause):
        call()


@pytest.mark.parametrize("name", ["x", "a", "b"])
@pytest.mark.parametrize("span", [REAL, POSITIVE, (-inf, -3), (1e-9, 2e-9)], ids=str)
def test_a_density_in_floats_is_refused(name, span):
    def score(log):
        def log_density(xp, x, a, b):
            return 1000 + log(abs({"x": x, "a": a, "b": b}[name]))

        return reference.score(user_model({"a": span, "b": span}, span, log_density), [inside], [inside] * 2, digits=5)

    inside = 1.5 * span[0] if span[0] > 0 else 5 if span[1] > 0 else -5
    assert any(score(mp.log)) == (name != "x")
    with pytest.raises(ValueError, match=f"drops to float precision in {name}"):
        score(math.log)


def test_a_discrete_density_is_asked_only_about_its_support():
    model = user_model({"p": (0, 1)}, (0, 1), lambda xp, x, p: xp.log({0: 1 - p, 1: p}[x]), True)
    assert reference.fit(model, [0, 1, 1, 1], digits=10).theta[0] == 0.75
    with pytest.raises(ValueError, match="drops to float precision in p"):
        reference.fit(user_model({"p": (0, 1)}, (0, 1), lambda xp, x, p: math.log(p), True), [0, 1])


@pytest.mark.parametrize(
    ("parameters", "support", "cause"),
    [
        ({}, REAL, "parameters must be a dict"),
        (["a"], REAL, "parameters must be a dict"),
        *(({"a": span}, REAL, "the range of a must be") for span in [(1, 1), (2, 1), (0,), (0, 1, 2), (0, "1"), 3]),
        ({"a": REAL}, (0, math.nan), "support must be two fixed numbers"),
    ],
)
def test_a_users_model_is_declared_properly(parameters, support, cause):
    with pytest.raises(ValueError, match=cause):
        reference.fit(user_model(parameters, support, beta), [1, 2])


def test_a_changed_model_is_not_answered_from_a_cache():
    class Exponential:
        parameters, support, power = {"t": POSITIVE}, POSITIVE, 1

        def log_density(self, xp, x, t):
            return self.power * xp.log(t) - t**self.power * x

    model = Exponential()
    for power in 1, 2:
        model.power = power
        assert reference.information(model, [1], digits=5)[0] == model.power**2
        assert score_moments(model, [1], digits=5).score_products[0] == model.power**2
