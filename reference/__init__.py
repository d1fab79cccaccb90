"""Likelihood theory from its definitions, in mpmath: slow, plain and certain.

Each function takes one problem. It reads floats exactly and strings as decimals, and returns `digits` correct
digits, whatever mpmath's own precision is, or raises `PrecisionError`. No precision can prove a zero, so a
value that is found by search or differencing is 0 if it lies `digits` + 50 digits below its natural size.
"""

from reference.classical.matrices import block_inverse, delta_variance, nuisance_cost, schur_complement
from reference.classical.normal_theory import regression, regression_covariance, t_test, two_sample_t_test
from reference.families.bernoulli import Bernoulli
from reference.families.beta import Beta
from reference.families.binomial import Binomial
from reference.families.categorical import Categorical
from reference.families.cauchy import Cauchy
from reference.families.exponential import Exponential
from reference.families.gamma import Gamma, GammaMean
from reference.families.linear import Linear
from reference.families.logistic import Logistic
from reference.families.lognormal import LogNormal
from reference.families.mixture import NormalMixture
from reference.families.negative_binomial import NegativeBinomial
from reference.families.normal import Normal, NormalVariance
from reference.families.poisson import Poisson
from reference.families.student_t import StudentT
from reference.families.weibull import Weibull
from reference.inference.expectations import expect as expect
from reference.inference.expectations import information
from reference.inference.fitting import fit, profile
from reference.inference.hypotheses import lr_test, wald_test
from reference.inference.intervals import profile_interval
from reference.inference.likelihood import log_likelihood, observed_information, score
from reference.numerics.calculus import gradient as gradient
from reference.numerics.calculus import hessian as hessian
from reference.numerics.maximiser import maximise as maximise
from reference.numerics.precision import PrecisionError as PrecisionError
from reference.results import Fit, Interval, Regression, Test, TTest
from reference.status import NoAnswerWarning, Status

__all__ = [
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Cauchy",
    "Exponential",
    "Fit",
    "Gamma",
    "GammaMean",
    "Interval",
    "Linear",
    "LogNormal",
    "Logistic",
    "NegativeBinomial",
    "NoAnswerWarning",
    "Normal",
    "NormalMixture",
    "NormalVariance",
    "Poisson",
    "Regression",
    "Status",
    "StudentT",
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
