"""Decorators for agreement properties."""

import os

from hypothesis import HealthCheck, settings


def examples(count):
    """`count` fixed examples. WILKS_EXAMPLES=100 searches a hundred times as many, and fresh ones."""
    factor = os.environ.get("WILKS_EXAMPLES")
    return settings(
        max_examples=max(1, round(count * float(factor or 1))),
        derandomize=not factor,
        database=None,
        deadline=None,
        print_blob=True,
        suppress_health_check=[HealthCheck.too_slow],
    )


def covers(*names):
    """Mark a test as the agreement property of these public functions and models."""

    def mark(test):
        test.covers = names
        return test

    return mark
