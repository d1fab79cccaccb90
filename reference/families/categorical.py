"""The categorical law, whose parameters are bound together by their sum."""

from typing import Any

from mpmath import mp, mpf

from reference.model import inputs
from reference.model.base import Fixed, Regular, Search
from reference.model.data import Sample
from reference.numerics.calculus import POSITIVE, Chart
from reference.numerics.precision import Point, real, reals
from reference.status import Status


class Categorical(Regular):
    """Observations 1 … k, with probabilities p1 … p{k-1} and the remainder."""

    discrete = one_peak = True

    def __init__(self, k: int) -> None:
        self.k = inputs.whole_number(k, "k, the number of categories,", 2)
        self.support = (1, self.k)
        self.parameters = {f"p{cell}": (0, 1) for cell in range(1, self.k)}

    def __repr__(self) -> str:
        return f"Categorical({self.k})"

    def formula(self, xp: Any, x: Any, *p: Any) -> Any:
        return xp.log(p[int(x) - 1] if x < self.k else 1 - mp.fsum(p))

    def log_likelihood(self, x: Sample, theta: Point) -> mpf:
        """The last cell's probability must not be negative, even if the cell is empty."""
        return mp.nan if mp.fsum(theta) > 1 + self.k * mp.eps else super().log_likelihood(x, theta)

    def lengths(self, theta: Point) -> list[mpf]:
        return [mp.one]

    def chart(self, theta: Point) -> Chart:
        """No step may use up the last cell's probability."""
        return Chart(reals(theta), self.parameters.values(), [mp.one, real(1 - sum(theta))])

    def starts(self, x: Sample, fixed: Fixed) -> list[Point]:
        return [[mp.one / self.k] * (self.k - 1)]

    def search(self, x: Sample, fixed: Fixed, start: Point) -> Search:
        """The free cells that hold observations share what the fixed ones leave, by odds against the last.

        An empty cell gets nothing, because whatever it had could go to a cell that raises the likelihood.
        """
        *others, last = [cell for cell in self._free_cells(fixed) if x.counts[cell]] or [self.k]

        def theta(odds: Point) -> Point:
            share = real(1 - sum(fixed.values())) / (1 + mp.fsum(odds))
            free = {last: share} | {cell: share * ratio for cell, ratio in zip(others, odds, strict=True)}
            return [real(fixed.get(f"p{cell}", free.get(cell, mp.zero))) for cell in range(1, self.k)]

        cells = self._free_cells(fixed)
        status = Status.BOUNDARY if len(cells) > 1 and not all(x.counts[cell] for cell in cells) else Status.OK
        return Search([mp.one] * len(others), [POSITIVE] * len(others), theta, status=status)

    def check_ranges(self, values: Fixed) -> None:
        super().check_ranges(values)
        if (total := sum(values.values())) >= 1:
            raise ValueError(f"{' + '.join(values)} must be below 1: the sum is {inputs.shown(total)}")

    def _free_cells(self, fixed: Fixed) -> list[int]:
        return [cell for cell in range(1, self.k + 1) if f"p{cell}" not in fixed]
