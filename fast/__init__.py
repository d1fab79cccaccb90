"""Likelihood quantities in numpy: observations on the last axis, any batch on the others."""

from fast.lines import Regression, regression, regression_covariance
from fast.matrices import block_inverse, delta_variance, nuisance_cost, schur_complement
from fast.status import NoAnswerWarning, Status
from fast.student import TTest, t_test, two_sample_t_test

__all__ = [
    "NoAnswerWarning",
    "Regression",
    "Status",
    "TTest",
    "block_inverse",
    "delta_variance",
    "nuisance_cost",
    "regression",
    "regression_covariance",
    "schur_complement",
    "t_test",
    "two_sample_t_test",
]
