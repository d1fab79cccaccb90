"""The records that the public functions return."""

import copyreg
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Number
from typing import Any

from gmpy2 import mpq
from mpmath import matrix, mp, mpf

from reference.model import inputs
from reference.numerics.precision import GUARD, PrecisionError, rounded, rounded_column
from reference.status import Status
from reference.tables import Tabular


def _matrix(rows: list[list[mpf]]) -> matrix:
    return matrix(rows)


# A result can then be sent to another process under mpmath 1.3 too, whose matrices do not pickle.
copyreg.pickle(matrix, lambda value: (_matrix, (value.tolist(),)))


class _Row(Tabular):
    """A result whose table is one row of its fields."""

    def _columns(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True, repr=False)
class Fit(Tabular):
    """A maximum of the likelihood. `covariance` may take a quadrature, so it is computed on first use."""

    theta: matrix
    log_likelihood: mpf
    status: Status
    _covariance: Callable[[], matrix] = field(compare=False)
    _digits: int
    _model: str
    _names: tuple[str, ...]

    @cached_property
    def covariance(self) -> matrix:
        return self._covariance()

    @cached_property
    def stderr(self) -> matrix:
        with mp.workdps(self._digits + GUARD):
            return rounded_column([mp.sqrt(self.covariance[j, j]) for j in range(len(self.theta))], self._digits)

    def _columns(self) -> dict[str, Any]:
        try:
            errors = list(self.stderr)
        except PrecisionError:  # printing never raises
            errors = [mp.nan] * len(self.theta)
        return {"estimate": list(self.theta), "stderr": errors, "status": self.status}

    def _parameter_names(self) -> Sequence[str]:
        return self._names

    def _title(self) -> str:
        return f"Fit of {self._model}, log-likelihood {mp.nstr(self.log_likelihood, 10)}"


@dataclass(frozen=True, repr=False)
class Test(_Row):
    """A statistic and its χ²(df) tail. A p-value below exp(-10¹⁵) is given as 0, and by its logarithm."""

    __test__ = False  # for pytest, which would collect it by its name

    statistic: mpf
    df: int
    pvalue: mpf
    log_pvalue: mpf
    status: Status


@dataclass(frozen=True, repr=False)
class TTest(_Row):
    """A two-sided t test. `lr` is the likelihood ratio statistic Λ of the same hypothesis."""

    statistic: mpf
    df: int
    pvalue: mpf
    log_pvalue: mpf
    lr: mpf
    status: Status


@dataclass(frozen=True, repr=False)
class Interval(_Row):
    low: mpf
    high: mpf
    low_status: Status
    high_status: Status


@dataclass(frozen=True, repr=False)
class Regression(Tabular):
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
    _exact_line: tuple[mpq, mpq] | None
    _digits: int

    def predict(self, x: Any) -> Any:
        """The line: an mpf at one number, a column at a sequence of them."""
        if isinstance(x, Number | str) or getattr(x, "ndim", None) == 0:
            return self._line_at(inputs.number(x, "x"))
        return matrix([self._line_at(value) for value in inputs.vector(x, "x")])

    def _columns(self) -> dict[str, Any]:
        return {
            "estimate": [self.intercept, self.slope],
            "stderr": [self.intercept_stderr, self.slope_stderr],
            "pvalue": [mp.nan, self.pvalue],
            "status": self.status,
        }

    def _parameter_names(self) -> Sequence[str]:
        return "intercept", "slope"

    def _line_at(self, x: mpq) -> mpf:
        if self._exact_line is None:
            return mp.nan
        intercept, slope = self._exact_line
        return rounded(intercept + slope * x, self._digits)
