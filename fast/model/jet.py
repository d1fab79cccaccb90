"""Forward-mode differentiation of a recorded formula. Applied twice, it gives the jet: value, gradient and Hessian."""

from functools import reduce
from typing import Any

import numpy as np

from fast.model.graph import MINUS_ONE, ONE, Node, add, ancestors, apply, constant, multiply, total
from fast.model.rules import PARTIALS, STEPS, improved, nonzero
from fast.model.terms import Algebra, Terms, chosen, joined, plus, scaled, summed, unless_zero, whole
from fast.model.trace import Traced, node_of

_MOST_TERMS = 4  # a derivative with more is added up before it is multiplied


class Jet(Algebra):
    """Derivatives in units: `seeds` has each parameter's own derivative."""

    def __init__(self, seeds: dict[Node, Node]) -> None:
        super().__init__()
        self.seeds = seeds
        self._known: dict[Node, dict[Node, Terms]] = {parameter: {} for parameter in seeds}

    def gradient(self, formula: Node, parameters: list[Node]) -> list[Node]:
        return [joined(self._derivative(formula, parameter)) for parameter in parameters]

    def hessian(self, formula: Node, parameters: list[Node]) -> list[Node]:
        """The upper triangle, row by row."""
        slopes = self.gradient(formula, parameters)
        return [entry for j, slope in enumerate(slopes) for entry in self.gradient(slope, parameters[j:])]

    def _derivative(self, formula: Node, parameter: Node) -> Terms:
        known = self._known[parameter]
        for node in ancestors([formula], lambda node: node in known or _is_flat(node)):
            if node is parameter:
                known[node] = whole(self.seeds[parameter])
            elif node not in known:
                slopes = [] if _is_flat(node) else [known[argument] for argument in node.arguments]
                known[node] = self._chain(node, slopes) if any(slopes) else {}
        return known[formula]

    def _chain(self, node: Node, slopes: list[Terms]) -> Terms:
        """The node's derivative, from those of its arguments."""
        operation, arguments = node.operation, node.arguments
        if operation is np.add:
            return plus(*slopes)
        if operation is np.subtract:
            return plus(slopes[0], scaled(slopes[1], MINUS_ONE))
        if operation is np.negative:
            return scaled(slopes[0], MINUS_ONE)
        if operation is np.where:
            return chosen(arguments[0], slopes[1], slopes[2])
        if operation is total:
            slope = slopes[0] if len(slopes) == 1 else self._product_rule(arguments, slopes)
            return whole(summed(slope, arguments[0].length or 0))
        if operation is np.multiply:
            return self._product_rule(arguments, slopes)
        if operation is unless_zero:
            guarded = whole(apply(unless_zero, joined(slopes[0]), arguments[1])) if slopes[0] else {}
            return plus(guarded, whole(apply(unless_zero, arguments[0], joined(slopes[1]))) if slopes[1] else {})
        if operation is np.divide:  # the relative change first, so that nothing overflows before the answer
            relative = self._by(1 / Traced(arguments[1]), slopes[1])
            return plus(self._by(1 / Traced(arguments[1]), slopes[0]), scaled(self._by(node, relative), MINUS_ONE))
        if operation is np.power:
            return self._power_rule(node, slopes)
        if operation is np.log and arguments[0].length is not None:
            return self._relative(arguments[0], slopes[0], guarded=False)

        assert operation
        partials = PARTIALS.get(operation, [None] * len(slopes))
        if any(slope and not partial for slope, partial in zip(slopes, partials, strict=True)):
            raise TypeError(f"it has a parameter in `{operation.__name__}`, whose derivative is not known")
        values = [Traced(node), *map(Traced, arguments)]
        return plus(*[self._by(rule(*values), slope) for slope, rule in zip(slopes, partials, strict=True) if rule])

    def _by(self, factor: Any, slope: Terms) -> Terms:
        if not slope:
            return {}
        factor = factor if isinstance(factor, Node) else node_of(factor)
        if factor.length is not None and len(slope) > _MOST_TERMS:
            slope = whole(joined(slope))
        return self.times(whole(factor), slope)

    def _product_rule(self, arguments: tuple[Node, ...], slopes: list[Terms]) -> Terms:
        return plus(self._by(arguments[1], slopes[0]), self._by(arguments[0], slopes[1]))

    def _power_rule(self, node: Node, slopes: list[Terms]) -> Terms:
        base, exponent = node.arguments
        if exponent.length is None and exponent.constant is not None:
            lowered = improved(np.power, base, constant(exponent.constant - 1))
            return scaled(self._by(lowered, slopes[0]), exponent)
        through_base = self._by(exponent, self._relative(base, slopes[0], guarded=True))
        return self._by(node, plus(through_base, self._by(np.log(nonzero(Traced(base))), slopes[1])))

    def _relative(self, node: Node, slope: Terms, *, guarded: bool) -> Terms:
        """The derivative of the node's logarithm."""
        if list(slope) == [node]:  # as for x/σ
            return {ONE: slope[node]}
        return self._by(1 / (nonzero(Traced(node)) if guarded else Traced(node)), slope)


def _is_flat(node: Node) -> bool:
    return not node.moves or node.operation is None or node.operation in STEPS


def rounding(formula: Node, n: int) -> Node:
    """About the rounding error of a log-likelihood of n observations, from the sizes of its terms."""
    sizes: list[Node] = []
    pending = [(formula, ONE)]
    while pending:
        node, factor = pending.pop()
        fixed = [argument for argument in node.arguments if not argument.moves]
        if node.moves and node.operation in (np.add, np.subtract, np.negative) and len(pending) + len(sizes) < 64:
            pending += [(argument, factor) for argument in node.arguments]
        elif node.operation is np.multiply and len(fixed) == 1 and fixed[0].constant is not None:
            pending.append((node.arguments[node.arguments[0] is fixed[0]], multiply(factor, fixed[0])))
        else:
            sizes.append(apply(np.absolute, multiply(node, factor)))
    return multiply(reduce(add, sizes, constant(n)), constant(2e-16))
