"""Data held exactly: a sample with its ties grouped, or a table of named columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from gmpy2 import mpq
from mpmath import mp, mpf

from reference.model import xp
from reference.numerics.precision import decades, real, reals


def mean(x: Sequence[mpq]) -> mpq:
    return sum(x) / len(x)


class Sample:
    """Independent observations, whose order does not matter."""

    def __init__(self, observations: Sequence[mpq]) -> None:
        self.counts = Counter(dict(sorted(Counter(observations).items())))
        self.sorted = tuple(self.counts.elements())  # ties share one object, as fits are cached with it
        self.n = len(self.sorted)
        self._rounded: dict[int, list[mpf]] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sample) and self.sorted == other.sorted

    def __hash__(self) -> int:
        return hash(tuple(self.counts.items()))

    def distinct(self) -> list[mpf]:
        """The keys of `counts`, at the working precision."""
        if mp.prec not in self._rounded:
            self._rounded[mp.prec] = reals(self.counts)
        return self._rounded[mp.prec]

    def arrays(self) -> list[xp.Column]:
        """What a formula for the whole sample takes, at the working precision."""
        return [xp.column(reals(self.sorted))]

    @property
    def margins(self) -> list["Sample"]:
        return [self]

    @property
    def is_constant(self) -> bool:
        return len(self.counts) == 1

    @cached_property
    def mean(self) -> mpq:
        return mean(self.sorted)

    @property
    def middle(self) -> tuple[mpq, mpq]:
        """The two middle observations, which are the same one if n is odd."""
        return self.sorted[(self.n - 1) // 2], self.sorted[self.n // 2]

    @cached_property
    def median(self) -> mpq:
        return mean(self.middle)

    @cached_property
    def variance(self) -> mpq:
        return sum(count * (value - self.mean) ** 2 for value, count in self.counts.items()) / self.n

    def spread(self, centre: mpq | None = None) -> mpf:
        """The root mean square about `centre` or the mean. It is for starting values, so never 0."""
        square = self.variance + (0 if centre is None else (self.mean - centre) ** 2)
        return mp.sqrt(real(square)) or abs(real(self.mean)) or mp.one

    @property
    def lengths(self) -> list[mpf]:
        """Distances that matter to a location fitted to these data."""
        return [self.spread()]

    @property
    def shared_digits(self) -> int:
        """The leading digits that all observations have in common, as time stamps do."""
        return decades(real(self.mean) / self.spread())


class Table:
    """Columns of one length, whose rows keep their order."""

    is_constant = False

    def __init__(self, columns: Mapping[str, Sequence[mpq]]) -> None:
        self.columns = dict(columns)
        # Each column by itself, as a sample.
        self.margins = [Sample(values) for values in columns.values()]
        self.n = self.margins[0].n
        self._rounded: dict[int, list[list[mpf]]] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.columns == other.columns

    def __hash__(self) -> int:
        return hash(tuple(self.columns.items()))

    def arrays(self) -> list[xp.Column]:
        """What a formula for the whole sample takes, at the working precision."""
        if mp.prec not in self._rounded:
            self._rounded[mp.prec] = [reals(values) for values in self.columns.values()]
        return [xp.column(values) for values in self._rounded[mp.prec]]

    @property
    def lengths(self) -> list[mpf]:
        """Distances that matter to a location or a slope fitted to these data."""
        return [length for margin in self.margins for length in (margin.spread(), 1 / margin.spread())]

    @property
    def shared_digits(self) -> int:
        return max(margin.shared_digits for margin in self.margins)


Data = Sample | Table
