"""The command, the grader and the report. Names load on first use, so that `wilks --help` answers at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofs_as_tests.simulation.simulator import simulate
    from wilks.grader.api import Exercise, check

__all__ = ["Exercise", "check", "simulate"]
_HOMES = {
    "Exercise": "wilks.grader.api",
    "check": "wilks.grader.api",
    "simulate": "proofs_as_tests.simulation.simulator",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wilks' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
