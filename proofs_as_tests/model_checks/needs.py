"""Which claims a user's model is fit for. One slip is then one failure, and its consequences are not run."""

from collections.abc import Callable
from functools import cache

from mpmath import mp

from proofs_as_tests.harness.compare import WORKING_DIGITS
from proofs_as_tests.harness.evidence import gathering
from proofs_as_tests.model_checks.density import check_density
from proofs_as_tests.model_checks.inputs import Point, points
from proofs_as_tests.model_checks.pieces import CHECKS
from reference.model.user_model import Own

# What a claim may need besides a method.
DENSITY = "a valid density"
SOUND = "a model that passes its own checks"


@cache
def has(own: Own, need: str) -> bool:
    if need == DENSITY:
        return _passes(check_density, own)
    if need == SOUND:
        return has(own, DENSITY) and all(_passes(check, own) for piece, check in CHECKS.items() if has(own, piece))
    return hasattr(own.model, need)


def _passes(check: Callable[[Own, Point], None], own: Own) -> bool:
    """What is wrong is left to the claim that makes the same check to report."""
    with mp.workdps(WORKING_DIGITS), gathering():
        try:
            for theta in points(own):
                check(own, theta)
        except Exception:
            return False
    return True
