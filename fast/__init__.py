"""Likelihood quantities in numpy: observations on the last axis, any batch on the others."""

from fast.status import NoAnswerWarning, Status

__all__ = ["NoAnswerWarning", "Status"]
