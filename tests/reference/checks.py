"""Comparing to a stated number of digits, and a user's model in one line."""

from decimal import Decimal
from numbers import Rational

from mpmath import mp


def user_model(parameters, support, log_density, discrete=False):
    fields = {"parameters": parameters, "support": support, "discrete": discrete}
    return type("Model", (), {**fields, "log_density": staticmethod(log_density)})()


def as_mpf(value):
    """mpmath 1.3 reads no rationals."""
    return mp.fdiv(int(value.numerator), int(value.denominator)) if isinstance(value, Rational) else mp.mpf(value)


def flat(value):
    value = value.tolist() if hasattr(value, "tolist") else value
    return [leaf for item in value for leaf in flat(item)] if isinstance(value, list | tuple) else [value]


def assert_digits(got, expected, digits):
    """Every entry is right to `digits`, relative to itself: an expected 0 must be exactly 0."""
    __tracebackhide__ = True
    with mp.workdps(digits + 20):
        for a, b in zip(flat(got), flat(expected), strict=True):
            a, b = as_mpf(a), as_mpf(b)
            assert abs(a - b) <= mp.mpf(10) ** -digits * abs(b), f"{a} is not {b} to {digits} digits"


def assert_printed(got, printed):
    """`got` rounds to the figure as it was printed."""
    __tracebackhide__ = True
    with mp.workdps(80):
        half_unit = mp.mpf(10) ** Decimal(printed).as_tuple().exponent / 2
        assert abs(mp.mpf(got) - mp.mpf(printed)) <= half_unit, f"{got} does not round to {printed}"
