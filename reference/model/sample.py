"""A sample held exactly, with tied observations grouped."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from gmpy2 import mpq
from mpmath import mp, mpf

from reference.numerics.precision import decades, real, reals


def mean(x: Sequence[mpq]) -> mpq:
    return sum(x) / len(x)


class Sample:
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

    def spread(self, centre: mpq | None = None) -> mpf:
        """The root mean square about `centre` or the mean. It is for starting values, so never 0."""
        centre = self.mean if centre is None else centre
        squares = sum(count * (value - centre) ** 2 for value, count in self.counts.items())
        return mp.sqrt(real(squares / self.n)) or abs(real(self.mean)) or mp.one

    @property
    def shared_digits(self) -> int:
        """The leading digits that all observations have in common, as time stamps do."""
        return decades(real(self.mean) / self.spread())
