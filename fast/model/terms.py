"""Sums over the observations, arranged so that as little as possible is computed for each one.

A formula is kept as Σ coefficient × part. A coefficient is one number for the sample, and comes out of the sum.
A part that is free of the parameters then sums to a sufficient statistic.
"""

from functools import reduce
from typing import Any

import numpy as np

from fast.model.graph import MINUS_ONE, ONE, ZERO, Node, add, ancestors, apply, constant, multiply, select, total
from fast.model.rules import improved, nonzero
from fast.model.trace import Traced, choose, node_of

Terms = dict[Node, Node]  # each part's coefficient; the part ONE for what is the same in all observations


def whole(node: Node) -> Terms:
    """The node as a single term."""
    if node.length is None:
        return {} if node is ZERO else {ONE: node}
    return {node: ONE}


def plus(*summands: Terms) -> Terms:
    result: Terms = {}
    for terms in summands:
        for part, coefficient in terms.items():
            result[part] = add(result.get(part, ZERO), coefficient)
    return {part: coefficient for part, coefficient in result.items() if coefficient is not ZERO}


def scaled(terms: Terms, factor: Node) -> Terms:
    return {part: multiply(coefficient, factor) for part, coefficient in terms.items()}


def chosen(condition: Node, if_true: Terms, if_false: Terms) -> Terms:
    """`where`, term by term."""
    if condition.length is None and {*if_true, *if_false} <= {ONE}:
        return whole(choose(condition, if_true.get(ONE, ZERO), if_false.get(ONE, ZERO)))
    sides = [(choose(condition, part, ZERO), coefficient) for part, coefficient in if_true.items()]
    sides += [(choose(condition, ZERO, part), coefficient) for part, coefficient in if_false.items()]
    return plus(*[{part: c} if part.length is not None else {ONE: apply(unless_zero, c, part)} for part, c in sides])


def unless_zero(coefficient: Any, part: Any) -> Any:
    """Their product, but 0 where the part is: the unused branch of a `where` may have any coefficient."""
    return np.where(part == 0, 0, coefficient * part)


def factors(part: Node) -> list[Node]:
    """The factors of a product of parts, in a fixed order."""
    found: list[Node] = []
    pending = [part]
    while pending:
        node = pending.pop()
        if _is_product(node) and len(found) + len(pending) < 16:
            pending += node.arguments
        else:
            found.append(node)
    return sorted(found, key=lambda node: node.serial)


def _is_product(node: Node) -> bool:
    return node.operation is np.multiply and all(argument.length is not None for argument in node.arguments)


def _weighted(coefficient: Node, value: Node, part: Node) -> Node:
    """The coefficient times the part's value or sum."""
    masked = coefficient is not ONE and any(factor.operation is np.where for factor in factors(part))
    return apply(unless_zero, coefficient, value) if masked else multiply(coefficient, value)


def joined(terms: Terms) -> Node:
    """The terms as one node."""
    return reduce(add, [_weighted(coefficient, part, part) for part, coefficient in terms.items()], ZERO)


def summed(terms: Terms, n: int) -> Node:
    """The sum over n observations."""
    return reduce(add, [_weighted(c, _sum(part, n), part) for part, c in terms.items()], ZERO)


def _sum(part: Node, n: int) -> Node:
    if part is ONE:
        return constant(n)
    shifts = [factor for factor in factors(part) if factor.moves]
    if 0 < len(shifts) <= 2 and all(map(_is_shift, shifts)):
        return _centred_sum(shifts, reduce(multiply, [f for f in factors(part) if not f.moves], ONE), n)
    return apply(total, *part.arguments) if _is_product(part) else apply(total, part)


def _is_shift(node: Node) -> bool:
    """Whether it is like x - μ."""
    kinds = {(argument.length is None, argument.moves) for argument in node.arguments}
    return node.operation in (np.add, np.subtract) and kinds == {(True, True), (False, False)}


def _centred_sum(shifts: list[Node], weight: Node, n: int) -> Node:
    """Σ w (x - μ)(y - ν), expanded about the weighted means of x and y, where it does not cancel."""
    size = weight if weight is ONE else apply(np.absolute, weight)
    terms = [(weight, ONE)]
    for shift in shifts:
        assert shift.operation
        data = next(argument for argument in shift.arguments if not argument.moves)
        centre = apply(np.divide, _sum(multiply(size, data), n), apply(nonzero, _sum(size, n)))
        offset = apply(shift.operation, *[centre if argument is data else argument for argument in shift.arguments])
        negated = shift.operation is np.subtract and shift.arguments[1] is data
        deviation = apply(np.subtract, centre, data) if negated else apply(np.subtract, data, centre)
        terms = [term for p, c in terms for term in [(multiply(p, deviation), c), (p, multiply(c, offset))]]
    return summed(plus(*[{part: coefficient} for part, coefficient in terms]), n)


class Algebra:
    """Multiplies terms, and builds a product only once, in whatever order its factors come."""

    def __init__(self) -> None:
        self._products: dict[tuple[Node, ...], Node] = {}
        self._has_branches = False

    def times(self, left: Terms, right: Terms) -> Terms:
        return plus(*[{self._product(a, b): multiply(c, d)} for a, c in left.items() for b, d in right.items()])

    def _product(self, a: Node, b: Node) -> Node:
        product = multiply(a, b)
        return self._products.setdefault(tuple(factors(product)), product)

    def arranged(self, formula: Node) -> Node:
        """The same formula, with each operation `improved` and each sum taken term by term."""
        new: dict[Node, Node] = {}
        for node in ancestors([formula]):
            arguments = [new[argument] for argument in node.arguments]
            if node.operation is total and node.moves:
                new[node] = summed(self.expanded(reduce(multiply, arguments)), node.arguments[0].length or 0)
            elif node.operation and node.moves:
                new[node] = improved(node.operation, *arguments)
            else:
                new[node] = node
        return new[formula]

    def expanded(self, formula: Node) -> Terms:
        terms: dict[Node, Terms] = {}
        nodes = ancestors([formula], _is_single)
        self._has_branches = any(node.operation is np.where for node in nodes)
        for node in nodes:
            terms[node] = whole(node) if _is_single(node) else self._expand(node, *[terms[a] for a in node.arguments])
        return terms[formula]

    def _expand(self, node: Node, first: Terms, *others: Terms) -> Terms:
        operation: Any = node.operation
        arguments = node.arguments
        if operation is np.add:
            return plus(first, *others)
        if operation is np.subtract:
            return plus(first, scaled(others[0], MINUS_ONE))
        if operation is np.negative:
            return scaled(first, MINUS_ONE)
        if operation is np.where and not arguments[0].moves:
            return chosen(arguments[0], *others)
        if operation is np.divide and len(others[0]) == 1:
            ((part, coefficient),) = others[0].items()
            if not part.moves:
                return self.times(first, {_reciprocal(part): _reciprocal(coefficient)})
        if operation is np.multiply:
            pair = [first, *others]
            # Multiply out only by a single term of the data, or term by term: any other expansion may cancel.
            plain = [len(terms) == 1 and not next(iter(terms)).moves for terms in pair]
            if any(plain) or all(len(terms) == 1 for terms in pair):
                return self.times(*pair)
        if operation is np.log and len(first) == 1 and not self._has_branches:  # with branches, x₁ may be 0
            ((part, coefficient),) = first.items()
            if not part.moves:  # log(c x) is log(x/x₁) + log(c x₁), whatever their signs
                x, c, x1 = Traced(part), Traced(coefficient), Traced(select(part, 0))
                return whole(node_of(np.log(x / x1) + np.log(c * x1)))
        return whole(node)


def _reciprocal(node: Node) -> Node:
    return apply(np.divide, ONE, node)


def _is_single(node: Node) -> bool:
    return node.length is None or not node.moves or not node.operation or _is_shift(node)
