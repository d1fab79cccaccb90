"""The table of laws, and the student's chain, against values found elsewhere."""

import pytest
from mpmath import mp
from scipy import stats

import reference
from wilks.notes.answers import read_chain
from wilks.notes.meaning.laws import TABLE
from wilks.notes.steps import Unreadable

A, B = 2.25, 1.5
OF_REFERENCE = [
    ("normal", 0, reference.NormalVariance(), A, B),
    ("normal", 1, reference.Normal(), A, B),
    ("gamma", 1, reference.Gamma(), A, B),
    ("cauchy", 0, reference.Cauchy(), A, B),
    ("logistic", 0, reference.Logistic(), A, B),
    ("weibull", 0, reference.Weibull(), A, B),
    ("beta", 0, reference.Beta(), A, B),
    ("exponential", 0, reference.Exponential(), A, None),
    ("poisson", 0, reference.Poisson(), A, None),
    ("bernoulli", 0, reference.Bernoulli(), 0.25, None),
]
OF_SCIPY = [
    ("lognormal", 0, stats.lognorm(B**0.5, scale=float(mp.exp(A))).pdf, A, B),
    ("binomial", 0, stats.binom(7, 0.25).pmf, 7, 0.25),
    ("geometric", 0, stats.geom(0.25).pmf, 0.25, 0),
    ("geometric", 1, stats.geom(0.25, loc=-1).pmf, 0.25, 0),
    ("negative_binomial", 0, stats.nbinom(2, 0.25).pmf, 2, 0.25),
    ("negative_binomial", 1, stats.nbinom(2, 0.25, loc=2).pmf, 2, 0.25),
    ("negative_binomial", 2, stats.nbinom(2, 0.75).pmf, 2, 0.25),
    ("exponential", 1, stats.expon(scale=A).pdf, A, 0),
    ("gamma", 0, stats.gamma(A, scale=1 / B).pdf, A, B),
    ("inverse_gamma", 0, stats.invgamma(A, scale=B).pdf, A, B),
    ("uniform", 0, stats.uniform(1, 4).pdf, 1, 5),
    ("laplace", 0, stats.laplace(A, B).pdf, A, B),
    ("weibull", 1, stats.weibull_min(B, scale=A).pdf, A, B),
    ("weibull", 2, stats.weibull_min(A, scale=B ** (-1 / A)).pdf, A, B),
    ("rayleigh", 0, stats.rayleigh(scale=A).pdf, A, 0),
    ("pareto", 0, stats.pareto(B, scale=A).pdf, A, B),
    ("pareto", 1, stats.pareto(A, scale=B).pdf, A, B),
    ("chi_squared", 0, stats.chi2(5).pdf, 5, 0),
    ("t", 0, stats.t(5).pdf, 5, 0),
    ("f", 0, stats.f(5, 7).pdf, 5, 7),
]


def density(name, reading, x, a, b):
    (side,) = read_chain(TABLE[name][reading].density, ["x", "a", "b"])
    return side.values({"x": x, "a": a, "b": b or 0})[0]


@pytest.mark.parametrize(("name", "reading", "family", "a", "b"), OF_REFERENCE)
def test_a_density_is_that_of_reference(name, reading, family, a, b):
    x = 1 if TABLE[name][reading].discrete else 0.375
    with mp.workdps(40):
        expected = mp.exp(reference.log_likelihood(family, [x], [a, b] if b else [a], digits=30))
        assert abs(density(name, reading, x, a, b) / expected - 1) < 1e-25


@pytest.mark.parametrize(("name", "reading", "expected", "a", "b"), OF_SCIPY)
def test_any_other_density_is_that_of_scipy(name, reading, expected, a, b):
    assert float(density(name, reading, 3, a, b)) == pytest.approx(expected(3), rel=1e-12)


def test_each_side_of_a_chain_is_read_alone():
    head, middle, last = read_chain(r"\mathrm{Var}(c) = \sum (x_i - \bar x)^2 / n = 1/2\mu", ["mu"], ["x"])
    values = {"mu": 4, "x": [1, 2, 6]}
    assert float(middle.values(values)[0]) == pytest.approx(14 / 3)
    assert last.values(values) == [0.125, 2]
    with pytest.raises(Unreadable):
        head.values(values)
