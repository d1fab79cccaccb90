"""Guesses a stray factor or term, such as 2n/(n - 1), as a constant times powers of the inputs."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from wilks.grader.judging.answer_key import Array


def quantities(parameters: Sequence[str], ladder: Sequence[Sequence[Any]]) -> dict[str, Array]:
    """Each scalar argument, each vector's mean and variance, and the sample size, over the ladder."""
    found: dict[str, Any] = {}
    for name, values in zip(parameters, zip(*ladder, strict=False), strict=False):
        if all(isinstance(value, int | float) for value in values):
            found[name] = values
        elif all(np.ndim(value) == 1 for value in values):
            found |= {f"mean({name})": list(map(np.mean, values)), f"var({name})": list(map(np.var, values))}
            found.setdefault("n", list(map(len, values)))
        elif all(np.ndim(value) == 2 for value in values):
            found["p"] = list(map(len, values))
    if "n" in found:
        found |= {f"(n - {k})": np.subtract(found["n"], k) for k in (1, 2)}
    return {name: np.array(values, dtype=float) for name, values in found.items()}


def _power(name: str, power: float) -> str:
    return {0.5: f"√{name}", 1: name, 2: f"{name}²"}.get(power, f"{name}^{power:g}")


def _number(constant: float, tolerance: float) -> tuple[str, str]:
    """Its numerator and denominator. One that is near a plain fraction, but not it, gets the digits that show so."""
    fraction = Fraction(constant).limit_denominator(16)
    gap = abs(fraction - constant)
    if gap <= tolerance * abs(constant):
        return str(fraction.numerator), str(fraction.denominator)
    return f"{constant:.{9 if gap < 1e-3 * abs(constant) else 5}g}", "1"


def _written(constant: float, powers: dict[str, float], tolerance: float) -> str:
    above, below = _number(constant, tolerance)
    numerator = " × ".join([above, *(_power(name, k) for name, k in powers.items() if k > 0)])
    divisors = [text for text in [below, *(_power(name, -k) for name, k in powers.items() if k < 0)] if text != "1"]
    denominator = f"({' × '.join(divisors)})" if len(divisors) > 1 else "".join(divisors)
    return f"{numerator.removeprefix('1 × ')}/{denominator}".removesuffix("/")


def fit(targets: Array, bases: dict[str, Array], tolerance: float) -> tuple[str, Array]:
    """The guess in writing, and its value on each input. It is only a guess: the caller must test it."""
    design = np.log(abs(np.column_stack([np.full(len(targets), np.e), *bases.values(), targets])))
    usable = np.isfinite(design).all(axis=1) & (abs(targets) > 1e-12)
    if not usable.any():
        return "0", np.zeros_like(targets)
    exponents = np.linalg.lstsq(design[usable, :-1], design[usable, -1], rcond=None)[0][1:]
    powers = {name: k for name, k in zip(bases, np.round(2 * exponents) / 2, strict=True) if k}
    product = np.prod([np.ones_like(targets), *(bases[name] ** k for name, k in powers.items())], axis=0)
    constant = float(np.nan_to_num(np.median((targets / product)[usable])))
    return _written(constant, powers, tolerance), constant * product
