"""The two commonest regressions, the normal and the logistic, by their own formulas."""

import numpy as np

from fast import families
from fast.families.binomial import log_binomial
from fast.inference.derived import distinct_points
from fast.inference.likelihood import Fixed, Peak, pick
from fast.inference.multistart import Problems
from fast.inference.shortcuts.design import combined, gram, projected
from fast.inference.shortcuts.linear import LinearLikelihood, bands, rows_of
from fast.model import xp
from fast.model.inputs import Floats
from fast.numerics.rows import take
from fast.numerics.special import LOG_ROOT_2PI
from fast.status import Status, codes


class LeastSquares(LinearLikelihood):
    """The coefficients are a projection, whatever σ is."""

    sufficient = True

    def search(self, data: Problems, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        return super().search(data, fixed, None, None)  # a projection needs no start

    def search_orthonormal(self, data: Problems, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        free = self.free_coefficients(fixed)
        beta, sd = self._projection(data, fixed, free, np.zeros(len(data.row)), np.ones(len(data.row)))
        size = np.abs(beta[free]).sum(axis=0)
        # Again, from the first response and in units of the largest, where those are far from the residuals' size.
        if (rows := np.flatnonzero(~((sd > 1e-3 * size + 1e-140) & (sd < 1e140)))).size:
            y = data.x.y[data.row[rows] % len(data.x.y)]
            origin = y[:, 0] * (0 in free)
            unit = np.ldexp(1.0, np.frexp(np.abs(y - origin[:, None]).max(axis=1))[1])
            beta[:, rows], sd[rows] = self._projection(take(data, rows), pick(fixed, rows), free, origin, unit)
            size[rows] = unit
        power = 2 if isinstance(self.model.family, families.NormalVariance) else 1
        sigma = fixed[self.k] ** (1 / power) if self.k in fixed else np.where(sd > 1e-15 * size, sd, np.nan)
        point = np.vstack([beta, sigma**power])
        loglik = -data.n * ((sd / sigma) ** 2 / 2 + np.log(sigma) + LOG_ROOT_2PI)
        theta = np.where(np.isnan(sigma), np.nan, point)
        return Peak(theta, codes(np.isnan(sigma), Status.PERFECT_FIT), point, loglik)

    def _projection(
        self, data: Problems, fixed: Fixed, free: list[int], origin: Floats, unit: Floats
    ) -> tuple[Floats, Floats]:
        """The least-squares coefficients and the residuals' root mean square, computed on (y - origin)/unit."""
        beta, squares, moved = np.empty((self.k, len(unit))), np.empty(len(unit)), origin.any() or np.any(unit != 1)
        for band in bands(data):
            some, held = data._replace(row=data.row[band]), {j: value[band] / unit[band] for j, value in fixed.items()}
            y = rows_of(data.x.y, some)
            y = (y - origin[band, None]) / unit[band, None] if moved else y
            beta[:, band] = self.nearest(some, held, free, y)
            residuals = combined(rows_of(data.x.design, some), beta[:, band])
            residuals -= y
            squares[band] = np.vecdot(residuals, residuals)
        beta *= unit
        beta[0] += origin
        return beta, unit * np.sqrt(squares / data.n)


class LogisticRegression(LinearLikelihood):
    """With p = 1 / (1 + exp -η) and m trials, the score is X′(y - mp) and the Hessian -X′ diag(mp(1 - p)) X."""

    def search_orthonormal(self, data: Problems, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        samples = data.x._replace(projections=projected(data.x.design, data.x.y).T)
        return super().search_orthonormal(data._replace(x=samples), fixed, start, top)

    def jet_of_band(self, data: Problems, point: Floats, units: Floats) -> tuple[Floats, Floats, Floats]:
        if data.x.projections is None:
            return super().jet_of_band(data, point, units)
        design, successes, m = rows_of(data.x.design, data), rows_of(data.x.projections, data).T, self.model.family.m
        beta = point[:, distinct_points(point)]
        odds = np.exp(combined(design, -beta))  # against a success
        more = odds + 1
        logs = m * (np.log(more) @ np.ones(data.n))
        if not np.all(logs < np.inf):  # the odds overflowed
            return super().jet_of_band(data, point, units)
        p = np.reciprocal(more, out=more)
        odds *= p
        odds *= p  # now p (1 - p)
        ways = 0 if m == 1 else log_binomial(xp, m, rows_of(data.x.y, data)).sum(axis=1)
        value = ways + ((successes - m * design.sum(axis=2).T) * beta).sum(axis=0) - logs
        sizes = logs + ways + m * (data.n + (np.abs(beta) * np.abs(design).sum(axis=2).T).sum(axis=0))
        value_and_error = np.array(np.broadcast_arrays(value, 2e-16 * sizes))
        return value_and_error, successes - m * projected(design, p), -m * gram(design, odds)
