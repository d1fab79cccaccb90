"""Likelihood quantities in numpy: observations on the last axis, any batch on the others."""

from fast.classical.matrices import block_inverse, delta_variance, nuisance_cost, schur_complement
from fast.classical.regression import Regression, regression, regression_covariance
from fast.classical.ttest import TTest, t_test, two_sample_t_test
from fast.families import (
    Categorical,
    Cauchy,
    Gamma,
    GammaMean,
    Logistic,
    Normal,
    NormalMixture,
    NormalVariance,
    Weibull,
)
from fast.inference import (
    Fit,
    Interval,
    Test,
    fit,
    information,
    log_likelihood,
    lr_test,
    observed_information,
    profile,
    profile_interval,
    sample,
    score,
    wald_test,
)
from fast.status import NoAnswerWarning, Status

__all__ = [
    "Categorical",
    "Cauchy",
    "Fit",
    "Gamma",
    "GammaMean",
    "Interval",
    "Logistic",
    "NoAnswerWarning",
    "Normal",
    "NormalMixture",
    "NormalVariance",
    "Regression",
    "Status",
    "TTest",
    "Test",
    "Weibull",
    "block_inverse",
    "delta_variance",
    "fit",
    "information",
    "log_likelihood",
    "lr_test",
    "nuisance_cost",
    "observed_information",
    "profile",
    "profile_interval",
    "regression",
    "regression_covariance",
    "sample",
    "schur_complement",
    "score",
    "t_test",
    "two_sample_t_test",
    "wald_test",
]
