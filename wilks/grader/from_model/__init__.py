"""Exercises made from a model: its answers, inputs, likely slips and names."""
