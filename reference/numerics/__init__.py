"""Differences, quadrature, searches and tails, at a precision that rises until the answer settles."""
