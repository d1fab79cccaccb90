"""Expectations under a model, by summing or integrating against its density."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any

from gmpy2 import mpq
from mpmath import matrix, mp, mpf

from reference.model import inputs
from reference.model.base import Model
from reference.model.user_model import as_model
from reference.numerics import quadrature
from reference.numerics.calculus import Range, Stencil
from reference.numerics.precision import (
    GUARD,
    PrecisionError,
    Rows,
    reals,
    rounded,
    rounded_column,
    rounded_matrix,
    ten_to,
)


@dataclass(frozen=True)
class ScoreMoments:
    """∫ f, E s, E ss′ and E H for one observation. An entry's digits are counted from √(I_jj I_kk)."""

    mass: mpf
    mean_score: matrix
    score_products: matrix
    mean_hessian: matrix


def information(model: Any, theta: Any, *, digits: int = 50) -> matrix:
    """I(θ) = E ss′, of one observation. An entry's digits are counted from √(I_jj I_kk)."""
    model, digits = _independent(model), inputs.check_digits(digits)
    return rounded_matrix(information_rows(model, model.read_theta(theta), digits), digits)


def information_rows(model: Model, theta: tuple[mpq, ...], digits: int) -> Rows:
    mass, _, products, _ = _moments(model, theta, digits, second=False)
    _require_unit_mass(mass, digits)
    return products


def score_moments(model: Any, theta: Any, *, digits: int = 50) -> ScoreMoments:
    """What the information identities speak of, in one cached pass. The mass is reported, not required."""
    model, digits = _independent(model), inputs.check_digits(digits)
    mass, score, products, hessian = _moments(model, model.read_theta(theta), digits, second=True)
    matrices = (rounded_matrix(rows, digits) for rows in (products, hessian))
    return ScoreMoments(rounded(mass, digits), rounded_column(score, digits), *matrices)


def expect(model: Any, theta: Any, g: Callable[[mpf], Any], *, digits: int = 50) -> Any:
    """E g(X) for a function that returns a list. An entry's digits are counted from E|g(X)|.

    g must be smooth, and compute at the precision it is called in.
    """
    model, digits = _independent(model), inputs.check_digits(digits)
    is_list = False

    def listed(x: mpf) -> Any:
        nonlocal is_list
        is_list = isinstance(value := g(x), list | tuple | matrix)
        return value if is_list else [value]

    mass, *means = _plain_means(model, theta, listed, model.support, digits)
    _require_unit_mass(mass, digits)
    return [rounded(value, digits) for value in means] if is_list else rounded(means[0], digits)


def mass_below(model: Any, theta: Any, x: float, *, digits: int = 50) -> mpf:
    """The integral or sum of the density over the support up to x, which may be infinite."""
    model, digits = _independent(model), inputs.check_digits(digits)
    (mass,) = _plain_means(model, theta, lambda _: [], (model.support[0], min(x, model.support[1])), digits)
    return rounded(mass, digits)


def _independent(model: Any) -> Model:
    read = as_model(model)
    if read.columns:
        raise ValueError("the model must be of independent observations: a whole sample has observed_information")
    return read


def _plain_means(model: Model, theta: Any, g: Callable[[mpf], Sequence[Any]], part: Range, digits: int) -> list[mpf]:
    """∫ f and ∫ g f over a part of the support, each measured against the integral of its absolute value."""
    theta = model.read_theta(theta)
    with mp.workdps(digits + 2 * GUARD + _spare_digits(model, theta)):
        return _expect(model, theta, lambda x, *_: [1, *g(x)], lambda absolute: absolute, part, digits)


def _spare_digits(model: Model, theta: Sequence[mpq]) -> int:
    with mp.workprec(53 + max(value.numerator.bit_length() for value in theta)):
        return model.chart(theta).spare


def _expect(
    model: Model, theta: Sequence[mpq], g: quadrature.Integrand, sizes: quadrature.Sizes, support: Range, digits: int
) -> list[mpf]:
    """∫ g f or Σ g f, over the model's support or a part of it."""
    at = reals(theta)

    def log_density(x: mpf) -> mpf:
        return model.log_density(x, *at)

    if model.discrete:
        return quadrature.add_up(log_density, g, sizes, support, digits + 2)
    peaks = model.peaks(at) if support == model.support else [quadrature.find_peak(log_density, support)]
    return quadrature.integrate(log_density, g, sizes, support, peaks, digits + 2)


@lru_cache(maxsize=256)
def _moments(model: Model, theta: tuple[mpq, ...], digits: int, second: bool) -> tuple[mpf, list[mpf], Rows, Rows]:
    """The fields of `ScoreMoments`, with E H only if `second`."""
    p = len(theta)
    pairs = list(combinations_with_replacement(range(p), 2))
    # One list is integrated: 1, then s, then the upper triangle of ss′, then that of H.
    first_product, first_bend = 1 + p, 1 + p + len(pairs)
    squares = [first_product + pairs.index((j, j)) for j in range(p)]

    def one_pass(depth: int) -> tuple[list[mpf], list[mpf]]:
        """The moments in the chart's units, and those units. Scores down to 10^-depth keep their digits."""
        accuracy = digits + 4 + 2 * depth + _spare_digits(model, theta)
        faintest = ten_to(-depth)

        def sizes(absolute: Sequence[mpf]) -> list[mpf]:
            of_scores = [max(mp.sqrt(absolute[i]), faintest) for i in squares]
            of_pairs = [of_scores[j] * of_scores[k] for j, k in pairs]
            return list(map(max, absolute, [0, *of_scores, *of_pairs, *of_pairs]))

        with mp.workdps(2 * accuracy + 2 * GUARD):
            chart = model.chart(theta)
            # Successive levels of the rule use different steps, so their agreement vouches for the steps too.
            stencils = [Stencil(chart.straight, p, accuracy + extra, second=second) for extra in (0, 2)]

            def g(x: mpf, height: mpf, level: int) -> list[mpf]:
                s, h = stencils[level % 2].derivatives(lambda *at: model.log_density(x, *at), height)
                return [1, *s, *(s[j] * s[k] for j, k in pairs), *(h[j][k] for j, k in pairs if second)]

            return _expect(model, theta, g, sizes, model.support, digits), chart.units

    # A score that is too faint for one pass gets a deeper one. Past the last it counts as 0.
    for depth in (4, 40, 200):
        means, units = one_pass(depth)
        if all(means[i] > ten_to(-2 * depth) for i in squares):
            break

    def symmetric(first: int) -> Rows:
        upper = {(j, k): means[first + i] / (units[j] * units[k]) for i, (j, k) in enumerate(pairs)}
        return [[upper[min(j, k), max(j, k)] for k in range(p)] for j in range(p)]

    with mp.workdps(digits + GUARD):
        score = [means[1 + j] / units[j] for j in range(p)]
        return means[0], score, symmetric(first_product), symmetric(first_bend) if second else []


def _require_unit_mass(mass: mpf, digits: int) -> None:
    with mp.workdps(digits + GUARD):
        if abs(mass - 1) > ten_to(-digits):
            raise PrecisionError(f"the density's total mass comes to {mp.nstr(mass, digits + 2)}, not 1")


moments = score_moments
