"""Faults of arithmetic, which have no formula. Each leaves a pattern that is checked on every input."""

import numpy as np

from wilks.grader.judging.answer_key import Array
from wilks.grader.judging.outputs import Outputs

FLOAT_ERRORS = ("ValueError", "ZeroDivisionError", "OverflowError")


def underflow(outputs: Outputs) -> str | None:
    failed = [outputs.replies[k] for k in outputs.misses if outputs.got[k] is None]
    blown = any("value" in reply or reply.get("error", "").startswith(FLOAT_ERRORS) for reply in failed)
    if blown and all(outputs.cases[k].underflows for k in outputs.misses):
        return outputs.say("the product of the densities underflows or overflows: add their logarithms")
    return None


def poor_search(outputs: Outputs) -> str | None:
    if not outputs.well_shaped:
        return None
    searching = outputs.tolerance >= 1e-4
    if searching and len({right.shape for right in outputs.right}) == 1 and outputs.right[0].ndim < 2:
        table, wanted = (np.reshape(values, (len(values), -1)) for values in (outputs.got, outputs.right))
        if bound := _bound(table, wanted, outputs.tolerance):
            return outputs.say("the search is stuck at its bound, {bound}", bound=f"{bound:.3g}")
        if step := _grid_step(table, wanted, outputs.tolerance):
            return outputs.say("searches a grid with steps of {step}, which is too coarse", step=f"{step:.3g}")
    triples = zip(outputs.got, outputs.right, outputs.cases, strict=True)
    errors = [np.max(abs(got - right).ravel() / case.scale) for got, right, case in triples]
    worst, typical = (0.1, 0.03) if searching else (1e-3, 1e-3)
    if max(errors) < worst and np.median(errors) < typical:
        return outputs.say("is close to the right value, but not as close as is asked")
    return None


def _grid_step(got: Array, right: Array, tolerance: float) -> float | None:
    """The step of an even grid that holds each first entry, at a point next to the right value."""
    gaps = np.diff(np.unique(got[:, 0].round(9)))
    if len(gaps) < 5:
        return None
    # Each other entry is on the grid too, or follows from the first and is out by the same ratio.
    ratios = abs(np.log(got / right))
    follows = ratios <= ratios[:, :1] + tolerance
    follows[:, 0] = False
    for step in gaps.min() / np.arange(1, 200):
        on_grid = np.allclose(gaps / step, np.round(gaps / step), rtol=0, atol=1e-2)
        if on_grid and ((abs(got - right) <= step) | follows).all():
            return float(step)
    return None


def _bound(got: Array, right: Array, tolerance: float) -> float | None:
    """The value at which one entry is clipped, from above or from below."""
    for found, wanted in zip(got.T, right.T, strict=True):
        for clip, bound in [(np.maximum, found.min()), (np.minimum, found.max())]:
            clipped = clip(wanted, bound)
            moved = np.count_nonzero(abs(clipped / wanted - 1) > tolerance)
            # One stray value is a bound only if it is a round number, such as a person would choose.
            is_round = np.isclose(bound, float(f"{bound:.1g}"), rtol=tolerance)
            if moved > (0 if is_round else 1) and np.allclose(clipped, found, rtol=tolerance, atol=0):
                return float(bound)
    return None
