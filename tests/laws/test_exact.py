"""The exact laws, against routes that share nothing with them."""

from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

import fast
from proofs_as_tests.laws import exact
from proofs_as_tests.laws.law import Law


def moments(law, low, high):
    """E T and E T², from the distribution function."""
    nodes, weights = special.roots_legendre(400)
    x, weights = low + (high - low) * (nodes + 1) / 2, weights * (high - low) / 2
    tail = 1 - law.cdf(x)
    return low + weights @ tail, low**2 + weights @ (2 * x * tail)


def test_inversion_of_a_known_characteristic_function():
    law, x = (exact._inverted(lambda t: -9.5 * np.log(1 - 2j * t), 19, 38), np.array([-1e9, 3, 10, 19, 45, 1e9]))
    np.testing.assert_allclose(law.cdf(x), stats.chi2.cdf(x, 19), rtol=0, atol=1e-12)


@pytest.mark.parametrize("n", [20, 5120])
def test_the_gamma_spread_has_the_moments_of_its_dirichlet(n):
    mean = n * (special.digamma(2 * n) - special.digamma(2) - np.log(n))
    variance = n * special.polygamma(1, 2) - n**2 * special.polygamma(1, 2 * n)
    first, second = moments(exact._gamma_spread(2, n), max(0, mean - 9 * variance**0.5), mean + 20 * variance**0.5)
    assert (first, second - first**2) == pytest.approx((mean, variance), rel=1e-6)


def test_the_gamma_lr_has_bartletts_mean():
    """E Λ = 2 E[ℓ(α̂) − ℓₚ(α)], integrated here over the estimate's law with `fast`'s Λ on made-up samples."""
    n, edges = 20, np.geomspace(0.3, 60, 4001)
    middles = np.sqrt(edges[1:] * edges[:-1])
    spread = np.arccosh(np.exp(np.log(middles) - special.digamma(middles)))  # of log x = ±spread
    lr = fast.lr_test(fast.Gamma(), np.exp(np.outer(spread, [-1, 1] * (n // 2))), {"shape": 2}).statistic
    by_estimate = lr @ np.diff(exact.gamma_shape(2, n).cdf(edges))
    by_law = integrate.fixed_quad(lambda r: 2 * r * (1 - exact.gamma_lr(2, n).cdf(r**2)), 0, 8, n=60)[0]
    assert by_law == pytest.approx(by_estimate, rel=1e-5)


def test_the_coefficient_of_variation_on_both_sides_of_zero():
    c, n = 1.5, 4

    def chance(x):  # σ̂ ≤ x·X̄ for a positive mean, and σ̂ ≥ x·X̄ for a negative one
        def given(mean):
            under = stats.chi2.cdf(n * (x * mean / c) ** 2, n - 1) * (x * mean > 0)
            return (under if mean > 0 else 1 - under) * stats.norm.pdf(mean, 1, c / n**0.5)

        return integrate.quad(given, -8, 0)[0] + integrate.quad(given, 0, 10)[0]

    points = [-4.0, 0.3, 2.0]
    np.testing.assert_allclose(exact.variation(c, n).cdf(points), [chance(x) for x in points], atol=1e-8)


def test_three_categories_against_every_sequence():
    p, n, cuts = np.array([0.25, 0.4375, 0.3125]), 6, np.array([-0.9, -0.1, 0.05, 0.4])
    draws = np.array(list(product(range(3), repeat=n)))
    gaps = np.mean(draws == 0, axis=1) - np.mean(draws == 2, axis=1)
    law = exact.three_categories(lambda shares, n: shares[:, 0] - shares[:, 2], p[:2], n)
    np.testing.assert_allclose(law.cdf(cuts), (gaps <= cuts[:, None]) @ p[draws].prod(axis=1), rtol=1e-12)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e5])
def test_rough_quantiles(scale):
    law, levels = stats.norm(0, scale), np.array([0.01, 0.3, 0.87])
    np.testing.assert_allclose(Law(law.cdf).ppf(levels), law.ppf(levels), rtol=0.005)
