"""Integrals of functions with kinks or jumps at unknown places: each panel is halved until two rules agree on it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fast.model.inputs import Floats
from fast.numerics.rows import Index, sum_tiles

_PROBLEMS = 64  # at once
_FIRST_PANELS = 40
_MOST_PANELS = 512  # of one problem at once; with more, what the rules differ on is rounding noise
_HALVINGS = 48
_PANEL_ERROR = 1e-13  # as a share of an integral's size


def _clenshaw_curtis(n: int) -> tuple[Floats, Any]:
    """Nodes and weights on [0, 1]. The ends are among the nodes, so no jump can hide between two panels."""
    nodes, means = np.cos(np.linspace(np.pi, 0, n + 1)), [0 if k % 2 else 1 / (1 - k * k) for k in range(n + 1)]
    return (1 + nodes) / 2, np.linalg.solve(np.polynomial.chebyshev.chebvander(nodes, n).T, means)


_NODES, _FINE = _clenshaw_curtis(16)
_COARSE = _clenshaw_curtis(8)[1]  # for every other node


def integrals(functions: Callable[..., Any], low: float, high: float, settings: Floats, sizes: Floats) -> Floats:
    """Of each of `functions(t, *settings)` over t. A last row has the greatest error, as a share of the size."""
    count = settings.shape[1]
    if count > _PROBLEMS:
        parts = np.array_split(np.arange(count), -(-count // _PROBLEMS))
        return np.hstack([integrals(functions, low, high, settings[:, part], sizes[:, part]) for part in parts])

    def both_rules(nodes: Floats, left: Floats, *settings: Floats) -> list[Floats]:
        values = width * np.array(functions(left + width * nodes, *settings))
        return [values @ _FINE, values[..., ::2] @ _COARSE]

    def by_problem(problem: Index, values: Floats) -> Floats:
        return np.array([np.bincount(problem, line, count) for line in values])

    sums, width = np.zeros((len(sizes) + 1, count)), (high - low) / _FIRST_PANELS
    problem, panel = np.divmod(np.arange(count * _FIRST_PANELS), _FIRST_PANELS)
    for remaining in reversed(range(_HALVINGS)):
        fine, coarse = sum_tiles(both_rules, _NODES[None], low + width * panel, *settings[:, problem])
        sizes = np.maximum(sizes, by_problem(problem, np.abs(fine)))  # a narrow hump may have come to light
        error = np.max(np.abs(fine - coarse) / (sizes[:, problem] + 1e-300), axis=0)
        crowded = np.bincount(problem)[problem] > _MOST_PANELS
        halved = (error > _PANEL_ERROR) & ~crowded & (remaining > 0)
        sums += by_problem(problem[~halved], np.vstack([fine, error**2])[:, ~halved])
        if not halved.any():
            break
        problem, panel, width = problem[halved].repeat(2), (2 * panel[halved, None] + [0, 1]).ravel(), width / 2
    return np.vstack([sums[:-1], np.sqrt(sums[-1])])
