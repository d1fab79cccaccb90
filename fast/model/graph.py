"""A formula as a graph of numpy operations, in which equal parts are one node.

A node has a value for each observation, and then a `length`, or one value for the whole sample. It `moves` if it
depends on the parameters. What does not move is computed once for a sample, however long its fit takes.
"""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from fast.numerics import sums

Operation = Callable[..., Any]
_serials = count()


@dataclass(eq=False, repr=False)
class Node:
    operation: Operation | None  # None for an input or a constant
    arguments: tuple["Node", ...] = ()
    length: int | None = None
    moves: bool = False
    constant: Any = None
    serial: int = field(default_factory=lambda: next(_serials))  # higher than those of its arguments


_nodes: WeakValueDictionary[Any, Node] = WeakValueDictionary()


def symbol(name: str, position: int, *, length: int | None = None, moves: bool = False) -> Node:
    """An input, such as a column of the data or a parameter."""
    return _nodes.setdefault((name, position, length), Node(None, (), length, moves))


def constant(value: Any) -> Node:
    """A number, or an array with one for each observation."""
    array = np.array(value, np.float64)
    if array.size == 1:
        return _nodes.setdefault(repr(array.item() + 0), Node(None, constant=array.ravel()[0]))
    if array.ndim != 1:
        raise TypeError(f"a constant must be a number or a vector, not of shape {array.shape}")
    return _nodes.setdefault(array.tobytes(), Node(None, length=len(array), constant=array[None]))


ZERO, ONE, MINUS_ONE = constant(0), constant(1), constant(-1)


def apply(operation: Operation, *arguments: Node) -> Node:
    """The operation on each observation, or the reduction of all of them."""
    if known := _nodes.get((operation, arguments)):
        return known
    lengths = {argument.length for argument in arguments} - {None}
    if len(lengths) > 1:
        raise TypeError(f"it combines arrays of {' and '.join(map(str, lengths))} observations")
    if not lengths and all(argument.constant is not None for argument in arguments):
        with np.errstate(all="ignore"):
            return constant(operation(*[argument.constant for argument in arguments]))
    length = None if operation in REDUCTIONS or not lengths else lengths.pop()
    moves = any(argument.moves for argument in arguments)
    return _nodes.setdefault((operation, arguments), Node(operation, arguments, length, moves))


def select(node: Node, index: int | range) -> Node:
    """One observation, as a number, or a stretch of them. The choice is made in the data, before any parameter."""
    length = len(index) if isinstance(index, range) and len(index) != 1 else None
    chosen: dict[Node, Node] = {}
    for part in ancestors([node], lambda part: part.length is None or not part.moves):
        if part.length is None:
            chosen[part] = part
        elif part.moves and part.operation:
            chosen[part] = apply(part.operation, *[chosen[argument] for argument in part.arguments])
        else:
            chosen[part] = _nodes.setdefault((part, index), Node(Selection(index), (part,), length))
    return chosen[node]


class Selection:
    def __init__(self, index: int | range) -> None:
        self.index = np.atleast_1d(np.array(index, np.intp))

    def __call__(self, values: Any) -> Any:
        return values.take(self.index, axis=-1)


def ancestors(nodes: Iterable[Node], is_leaf: Callable[[Node], bool] = lambda _: False) -> list[Node]:
    """Those nodes and all that they are made of, down to the leaves, in an order in which they can be computed."""
    seen, pending = set(), list(nodes)
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending.extend(() if is_leaf(node) else node.arguments)
    return sorted(seen, key=lambda node: node.serial)


def total(values: Any, weights: Any = None) -> Any:
    """Σ values, or Σ values × weights."""
    if weights is not None:
        return np.vecdot(values, weights)[..., None]
    return (sums.total(values) if values.shape[-1] <= 2 * sums.PIECE else values.sum(axis=-1))[..., None]


def smallest(values: Any) -> Any:
    return np.min(values, axis=-1, keepdims=True)


def largest(values: Any) -> Any:
    return np.max(values, axis=-1, keepdims=True)


def median(values: Any) -> Any:
    return np.median(values, axis=-1, keepdims=True)


REDUCTIONS: Container[Operation] = {total, smallest, largest, median}


def add(a: Node, b: Node) -> Node:
    if ZERO in (a, b):
        return b if a is ZERO else a
    return apply(np.add, *sorted([a, b], key=lambda node: node.serial))


def multiply(a: Node, b: Node) -> Node:
    if ZERO in (a, b):
        return ZERO
    if ONE in (a, b):
        return b if a is ONE else a
    return apply(np.multiply, *sorted([a, b], key=lambda node: node.serial))
