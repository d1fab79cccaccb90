"""Hypothesis strategies for claims. They build valid inputs of order one, as literals that a failure can print."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

Matrix = list[list[int]]


def _decimals(low: float, high: float) -> st.SearchStrategy[float]:
    whole = st.integers(int(np.ceil(low)), int(high)).map(float)
    return whole | st.integers(int(np.ceil(1000 * low)), int(1000 * high)).map(lambda k: k / 1000)


def locations() -> st.SearchStrategy[float]:
    return _decimals(-20, 20)


def scales() -> st.SearchStrategy[float]:
    return _decimals(0.1, 10)


def nonzero_locations() -> st.SearchStrategy[float]:
    return scales() | scales().map(lambda value: -value)


def levels() -> st.SearchStrategy[float]:
    return st.integers(500, 999).map(lambda k: k / 1000)


def vectors(*, size: int) -> st.SearchStrategy[list[float]]:
    return st.lists(locations(), min_size=size, max_size=size)


@st.composite
def samples(draw: st.DrawFn, *, min_size: int = 2, max_size: int = 8, positive: bool = False) -> list[float]:
    """Samples that vary. They are small, because a large n hides n against n − 1."""
    x = draw(st.lists(scales() if positive else locations(), min_size=min_size - 1, max_size=max_size - 1))
    return [x[0], round(x[0] + draw(scales()), 3), *x[1:]]


@st.composite
def scatters(draw: st.DrawFn) -> tuple[list[float], list[float]]:
    """(x, y) where x varies and the third point is off the line through the first two."""
    x = draw(samples(min_size=3))
    y = draw(vectors(size=len(x)))
    on_the_line = y[0] + (y[1] - y[0]) * (x[2] - x[0]) / (x[1] - x[0])
    if abs(y[2] - on_the_line) < 0.1:
        y[2] = round(on_the_line + draw(nonzero_locations()), 3)
    return x, y


def integer_matrices(*, rows: int, columns: int) -> st.SearchStrategy[Matrix]:
    row = st.lists(st.integers(-4, 4), min_size=columns, max_size=columns)
    return st.lists(row, min_size=rows, max_size=rows)


@st.composite
def informations(draw: st.DrawFn, *, size: int) -> Matrix:
    """Positive definite integer matrices: AA′ of any rank plus a small diagonal, so not diagonally dominant."""
    a = np.array(draw(integer_matrices(rows=size, columns=draw(st.integers(1, size)))))
    diagonal = draw(st.lists(st.integers(1, 3), min_size=size, max_size=size))
    info: Matrix = (a @ a.T + np.diag(diagonal)).tolist()
    return info


@st.composite
def partitions(draw: st.DrawFn) -> tuple[Matrix, int]:
    """(information, r), with every r from 1 to p − 1, and now and then orthogonal blocks."""
    p = draw(st.integers(2, 6))
    info, r = np.array(draw(informations(size=p))), draw(st.integers(1, p - 1))
    if draw(st.integers(0, 4)) == 4:
        info[:r, r:] = info[r:, :r] = 0
    return info.tolist(), r


def directions() -> st.SearchStrategy[list[Any]]:
    """Vectors as long as the largest partition. A claim takes the leading entries that it needs."""
    return st.lists(st.integers(-9, 9), min_size=6, max_size=6)
