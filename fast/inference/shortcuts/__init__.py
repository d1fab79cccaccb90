"""Likelihoods of single families, which are faster than the derived one or keep more digits."""
