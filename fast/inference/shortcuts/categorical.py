"""The categorical likelihood. Everything is in closed form, from the counts."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from fast.inference.likelihood import Fixed, Likelihood, Peak
from fast.model.inputs import Floats, require
from fast.model.protocol import PROBABILITY, move
from fast.numerics.rows import sum_tiles, tally
from fast.numerics.special import ratio_divergence
from fast.numerics.sums import two_product
from fast.status import Codes, Status, codes


class Counts(NamedTuple):
    n: int
    cells: Floats


class CategoricalLikelihood(Likelihood[Counts]):
    """A peak's `point` has all k probabilities."""

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        cells, last = self.summarise(x).cells, _remainder(theta)
        if order == 0:
            log_last = np.where(last < 0.5, np.log(last), np.log1p(-theta.sum(axis=0)))
            result: Floats = (cells[:-1] * np.log(theta)).sum(axis=0) + cells[-1] * log_last
        elif order == 1:
            result = cells[:-1] / theta - cells[-1] / last
        else:
            result = -_diagonal(cells[:-1] / theta / theta) - cells[-1] / last / last
        return result

    def information(self, theta: Floats) -> Floats:
        return _diagonal(1 / theta) + 1 / _remainder(theta)

    def units(self, theta: Floats) -> Floats:
        return np.ones_like(theta)

    def summarise(self, x: Floats) -> Counts:
        def count(x: Floats) -> list[Floats]:
            cells = tally(x, 1, self.model.k)
            return [cells.transpose(-1, *range(x.ndim - 1)).astype(np.float64, order="C")]

        return Counts(x.shape[1], sum_tiles(count, x)[0])

    def maximise(self, data: Counts, fixed: Fixed, start: Floats | None = None) -> Peak:
        # The free cells share what the fixed ones leave, in proportion to their counts.
        free = [j for j in range(self.model.k) if j not in fixed]
        left, others = _remainder(fixed.values()), data.cells[free]
        p = np.empty_like(data.cells)
        others[-1, ~others.any(axis=0)] = 1  # with no counts any shares will do
        p[free] = left * others / others.sum(axis=0)
        for j, value in fixed.items():
            p[j] = value
        logs = np.where(p < 0.5, np.log(p), np.log1p(-_others(p)))
        loglik = np.where(data.cells > 0, data.cells * logs, 0).sum(axis=0)
        return Peak(p[:-1], codes(~np.all(p > 0, axis=0), Status.BOUNDARY), p, loglik)

    def likelihood_ratio(self, data: Counts, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        # 2 Σ O log(O/E) over the fixed cells and the rest as one. With E - O added, no term is negative.
        cells = data.cells[list(fixed)]
        observed = np.array([*cells, data.n - cells.sum(axis=0)])
        expected = data.n * np.array([*fixed.values(), _remainder(fixed.values())])
        terms = np.where(observed > 0, observed * ratio_divergence(expected, observed), expected)
        return 2 * terms.sum(axis=0), np.zeros_like(top.status)

    def inverse_information(self, theta: Floats, kept: Floats, free: list[int], *design: Any) -> tuple[Floats, Floats]:
        # diag(p) - p p′ / Σp, over the free cells and the last
        p = kept[[*free, -1]]
        shares = p / p.sum(axis=0)
        inverse = -p[:, None] * shares
        inverse[np.diag_indices(len(p))] = shares * _others(p)
        return inverse[:-1, :-1], self.units(theta)

    def wald_form(self, data: Counts, top: Peak, fixed: Fixed, *design: Any) -> Floats:
        # Σ d²/p̂ over the fixed cells and the rest as one. d = (O - E)/n, where E keeps its rounding error.
        p = top.theta[list(fixed)]
        expected, rounding = two_product(np.array(list(fixed.values())), np.array(float(data.n)))
        d = (data.cells[list(fixed)] - expected - rounding) / data.n
        rest = np.delete(top.point, list(fixed), axis=0).sum(axis=0)
        form: Floats = (d * d / p).sum(axis=0) + d.sum(axis=0) ** 2 / rest
        return form

    def walk(self, data: Counts, top: Peak, j: int, t: Floats) -> Floats:
        # The logit cannot start from a cell with none or all, but there Λ is -2n log(1 - p) or -2n log p.
        p = top.theta[j]
        from_edge = np.where(p == 0, -np.expm1(-(t.clip(0) ** 2) / 2), np.exp(-(t.clip(None, 0) ** 2) / 2))
        return np.where((p == 0) | (p == 1), from_edge, move(p, t * np.sqrt(p * (1 - p)), PROBABILITY))

    def check_theta(self, values: Mapping[int, Floats], source: str) -> None:
        super().check_theta(values, source)
        left = np.asarray(_remainder(values.values()))
        require(left > 0, 1 - left, "sum", f"be below 1 for the probabilities in {source}")


def _remainder(probabilities: Iterable[Floats]) -> Floats:
    """1 less their sum, keeping each subtraction's rounding error in case little is left."""
    left: Any = 1.0
    error: Any = 0.0
    for p in probabilities:
        before, left = left, left - p
        error = error + ((before - left) - p)
    remainder: Floats = left + error
    return remainder


def _others(p: Floats) -> Floats:
    """For each cell the sum of the others, which keeps its digits beside a cell that has nearly all."""
    whole = p.sum(axis=0)
    most = p > 0.75 * whole
    others: Floats = np.where(most, (p * ~most).sum(axis=0), whole - p)
    return others


def _diagonal(entries: Floats) -> Floats:
    result = np.zeros((len(entries), *entries.shape))
    result[np.diag_indices(len(entries))] = entries
    return result
