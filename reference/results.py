"""The records that the public functions return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Number
from typing import Any

from gmpy2 import mpq
from mpmath import matrix, mp, mpf

from reference.model import inputs
from reference.numerics.precision import GUARD, rounded, rounded_column
from reference.status import Status


@dataclass(frozen=True)
class Fit:
    """A maximum of the likelihood. `covariance` is I(θ̂)⁻¹/n, which takes a quadrature on first use."""

    theta: matrix
    log_likelihood: mpf
    status: Status
    _covariance: Callable[[], matrix] = field(repr=False, compare=False)
    _digits: int = field(repr=False)

    @cached_property
    def covariance(self) -> matrix:
        return self._covariance()

    @cached_property
    def stderr(self) -> matrix:
        with mp.workdps(self._digits + GUARD):
            return rounded_column([mp.sqrt(self.covariance[j, j]) for j in range(len(self.theta))], self._digits)


@dataclass(frozen=True)
class Test:
    """A statistic and its χ²(df) tail. A p-value below exp(-10¹⁵) is given as 0, and by its logarithm."""

    __test__ = False  # for pytest, which would collect it by its name

    statistic: mpf
    df: int
    pvalue: mpf
    log_pvalue: mpf
    status: Status


@dataclass(frozen=True)
class TTest:
    """A two-sided t test. `lr` is the likelihood ratio statistic Λ of the same hypothesis."""

    statistic: mpf
    df: int
    pvalue: mpf
    log_pvalue: mpf
    lr: mpf
    status: Status


@dataclass(frozen=True)
class Interval:
    low: mpf
    high: mpf
    low_status: Status
    high_status: Status


@dataclass(frozen=True)
class Regression:
    """A fitted line. The errors use the unbiased variance, and `pvalue` is the slope's."""

    intercept: mpf
    slope: mpf
    sigma2_mle: mpf
    sigma2_unbiased: mpf
    intercept_stderr: mpf
    slope_stderr: mpf
    covariance: matrix
    pvalue: mpf
    status: Status
    _exact_line: tuple[mpq, mpq] | None = field(repr=False)
    _digits: int = field(repr=False)

    def predict(self, x: Any) -> Any:
        """The line's height: an mpf at one number, a column at a sequence of them."""
        if isinstance(x, Number | str) or getattr(x, "ndim", None) == 0:
            return self._height(inputs.number(x, "x"))
        return matrix([self._height(value) for value in inputs.vector(x, "x")])

    def _height(self, x: mpq) -> mpf:
        if self._exact_line is None:
            return mp.nan
        intercept, slope = self._exact_line
        return rounded(intercept + slope * x, self._digits)
