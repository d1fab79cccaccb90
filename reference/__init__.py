"""Likelihood theory from its definitions, in mpmath: slow, plain and certain.

Each function takes one problem. It reads floats exactly and strings as decimals, and returns `digits` correct
digits, whatever mpmath's own precision is, or raises `PrecisionError`. No precision can prove a zero, so a
value that is found by search or differencing is 0 if it lies `digits` + 50 digits below its natural size.
"""

from reference.classical.matrices import block_inverse, delta_variance, nuisance_cost, schur_complement
from reference.classical.normal_theory import regression, regression_covariance, t_test, two_sample_t_test
from reference.families.categorical import Categorical
from reference.families.continuous import Cauchy, Gamma, GammaMean, Logistic, Normal, NormalVariance, Weibull
from reference.families.mixture import NormalMixture
from reference.inference.expectations import information
from reference.inference.fitting import fit, profile
from reference.inference.hypotheses import lr_test, wald_test
from reference.inference.intervals import profile_interval
from reference.inference.likelihood import log_likelihood, observed_information, score
from reference.numerics.precision import PrecisionError as PrecisionError
from reference.results import Fit, Interval, Regression, Test, TTest
from reference.status import NoAnswerWarning, Status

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
    "schur_complement",
    "score",
    "t_test",
    "two_sample_t_test",
    "wald_test",
]
