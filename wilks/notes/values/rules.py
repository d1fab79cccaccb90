"""Nodes and weights, for integrands that are evaluated at all their nodes at once."""

from typing import Any, NamedTuple

import numpy as np

from wilks.notes.steps import Unreadable

_NODES, _TERMS = (901, 1401), (110, 150)  # at the coarse level and the fine


class Rule(NamedTuple):
    nodes: Any
    weights: Any


def unsettled() -> Unreadable:
    return Unreadable("An integral, sum or expectation does not settle.")


def grid(low: float, high: float, discrete: bool, level: int) -> Rule:
    """The whole numbers of a range, or its double-exponential rule."""
    if not low < high or (discrete and not np.isfinite(low)):
        raise unsettled()
    if discrete:
        nodes = np.arange(low, min(high, low + _TERMS[level]) + 1)
        return Rule(nodes, np.ones_like(nodes))
    t, h = np.linspace(-4.4, 4.4, _NODES[level], retstep=True)
    y, dy = np.pi / 2 * np.sinh(t), np.pi / 2 * np.cosh(t) * h
    if np.isinf(low) and np.isinf(high):
        return Rule(np.sinh(y), np.cosh(y) * dy)
    if np.isinf(high):
        nodes, weights = low + np.exp(y), np.exp(y) * dy
    elif np.isinf(low):
        nodes, weights = high - np.exp(-y), np.exp(-y) * dy
    else:
        nodes, weights = low + (high - low) / (1 + np.exp(-y)), (high - low) / (2 * np.cosh(y / 2)) ** 2 * dy
    inside = (low < nodes) & (nodes < high)
    return Rule(nodes[inside], weights[inside])


def integral(terms: Any, *, endless: bool) -> float:
    """The sum of weighted values. Far out they may overflow, if they have died away by then."""
    finite = np.flatnonzero(np.isfinite(terms))
    if not len(finite):
        return float("nan")
    size = np.abs(terms[finite]).sum()
    edges = {k for gap in np.flatnonzero(np.diff(finite) > 1) for k in finite[gap : gap + 2]}
    edges |= {finite[-1]} if endless or finite[-1] < len(terms) - 1 else set()
    edges |= {finite[0]} if len(terms) > _TERMS[1] + 1 or finite[0] else set()
    if any(abs(terms[k]) > 1e-8 * size for k in edges):
        raise unsettled()
    value = terms[finite].sum()
    return 0.0 if abs(value) < 1e-7 * size else float(value)


def gauss(law: Rule, count: int) -> Rule:
    """The few nodes that give a law's moments up to order 2·count − 1, by Stieltjes's recurrence."""
    if len(law.nodes) <= count + 1:
        return law
    centres, spreads = [], [0.0]
    before, now = 0.0, np.sqrt(law.weights)
    for _ in range(count):
        centres.append(now @ (law.nodes * now))
        after = (law.nodes - centres[-1]) * now - spreads[-1] * before
        spreads.append(float(np.linalg.norm(after)))
        before, now = now, after / spreads[-1]
    nodes, vectors = np.linalg.eigh(np.diag(centres) + np.diag(spreads[1:-1], -1))
    return Rule(nodes, vectors[0] ** 2)


def cumulative(law: Rule, discrete: bool) -> Any:
    return np.cumsum(law.weights) - (0 if discrete else law.weights / 2)


def quantiles(law: Rule, levels: Any, discrete: bool) -> Any:
    if discrete:
        return law.nodes[np.searchsorted(cumulative(law, True), levels).clip(max=len(law.nodes) - 1)]
    return np.interp(levels, cumulative(law, False), law.nodes)
