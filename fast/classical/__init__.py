"""The functions that take no model: t tests, simple regression and information matrices."""
