"""Likelihoods, information, fits, tests and intervals, for any model."""
