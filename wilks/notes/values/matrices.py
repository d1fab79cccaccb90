"""Small matrices whose entries are mpmath numbers, or arrays of replicates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wilks.notes.meaning.refusals import misfit, symbolic_size

MOST_ROWS = 6


@dataclass
class Matrix:
    rows: list[list[Any]]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def map(self, change: Callable[[Any], Any]) -> "Matrix":
        return Matrix([[change(entry) for entry in row] for row in self.rows])

    def transpose(self) -> "Matrix":
        return Matrix([list(column) for column in zip(*self.rows, strict=True)])

    def det(self) -> Any:
        if self.shape[0] != self.shape[1] or self.shape[0] > MOST_ROWS:
            raise misfit()
        if len(self.rows) == 1:
            return self.rows[0][0]
        return sum(entry * self.cofactor(0, k) for k, entry in enumerate(self.rows[0]))

    def cofactor(self, j: int, k: int) -> Any:
        return (-1) ** (j + k) * Matrix([row[:k] + row[k + 1 :] for row in self.rows[:j] + self.rows[j + 1 :]]).det()

    def inverse(self) -> "Matrix":
        det, span = self.det(), range(len(self.rows))
        return Matrix([[self.cofactor(k, j) / det for k in span] for j in span])


def entries(value: Any) -> list[Any]:
    return [entry for row in value.rows for entry in row] if isinstance(value, Matrix) else [value]


def each(change: Callable[[Any], Any], value: Any) -> Any:
    return value.map(change) if isinstance(value, Matrix) else change(value)


def add(a: Any, b: Any) -> Any:
    if not isinstance(a, Matrix) and not isinstance(b, Matrix):
        return a + b
    if not (isinstance(a, Matrix) and isinstance(b, Matrix) and a.shape == b.shape):
        raise misfit()
    return Matrix([[x + y for x, y in zip(*rows, strict=True)] for rows in zip(a.rows, b.rows, strict=True)])


def times(a: Any, b: Any) -> Any:
    """A vector printed as a tuple is a row or a column, whichever fits."""
    if not isinstance(a, Matrix):
        return b.map(lambda entry: a * entry) if isinstance(b, Matrix) else a * b
    if not isinstance(b, Matrix):
        return a.map(lambda entry: entry * b)
    a = a.transpose() if a.shape[1] == 1 != b.shape[0] else a
    b = b.transpose() if b.shape[0] == 1 != a.shape[1] else b
    if a.shape[1] != b.shape[0]:
        raise misfit()
    rows = [[sum(x * y for x, y in zip(row, column, strict=True)) for column in b.transpose().rows] for row in a.rows]
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else Matrix(rows)


def apply(name: str, values: list[Any]) -> Any:
    first = values[0]
    if name == "diag":
        cells = [entry for value in values for entry in entries(value)]
        return Matrix([[entry * (j == k) for k in range(len(cells))] for j, entry in enumerate(cells)])
    if not isinstance(first, Matrix) and name == "transpose":
        return first
    if not isinstance(first, Matrix):
        raise symbolic_size()
    if name == "trace" and first.shape[0] == first.shape[1]:
        return sum(row[k] for k, row in enumerate(first.rows))
    if name not in ("transpose", "det", "abs"):
        raise misfit()
    return first.transpose() if name == "transpose" else first.det()
