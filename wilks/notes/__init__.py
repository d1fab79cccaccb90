"""Checks the formulas of a document as they are printed: finding, parsing, meaning, values, judging."""
