"""Likelihoods, fits, tests and intervals, for any model."""

from fast.inference.evaluation import information, log_likelihood, observed_information, score
from fast.inference.fitting import Fit, fit, profile
from fast.inference.hypotheses import Test, lr_test, wald_test
from fast.inference.intervals import Interval, profile_interval
from fast.inference.sampling import sample

__all__ = [
    "Fit",
    "Interval",
    "Test",
    "fit",
    "information",
    "log_likelihood",
    "lr_test",
    "observed_information",
    "profile",
    "profile_interval",
    "sample",
    "score",
    "wald_test",
]
