"""A regression's likelihood. Only the predictor η = Xβ is differentiated; the rest is matrix products.

The search replaces the free columns of X by orthonormal ones, so that a nearly collinear design costs it nothing.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fast import families
from fast.families.linear import LINKS, Linear
from fast.inference.derived import Derived
from fast.inference.likelihood import Fixed, Likelihood, Peak
from fast.inference.multistart import Problems
from fast.inference.shortcuts.design import Basis, combined, design_matrix, gram, orthonormal, projected
from fast.model import formula, xp
from fast.model.formula import symmetric
from fast.model.graph import ONE, Node, symbol
from fast.model.inputs import Floats
from fast.model.jet import Jet, rounding
from fast.model.program import Program, stacked, statistics_of
from fast.model.protocol import REAL, Column, usual_value
from fast.model.trace import record
from fast.numerics.blocks import BLOCK
from fast.numerics.newton import Expansion
from fast.numerics.rows import inverse, take
from fast.numerics.special import LOG_ROOT_2PI
from fast.status import Status, codes

# The parameter whose regression, with its usual link or the probit, has one peak.
_ONE_PEAK: dict[type, str] = {
    families.Normal: "mu",
    families.NormalVariance: "mu",
    families.LogNormal: "mu",
    families.Logistic: "loc",
    families.Gamma: "scale",
    families.GammaMean: "mean",
    families.Exponential: "rate",
    families.Weibull: "scale",
    families.Bernoulli: "p",
    families.Binomial: "p",
    families.Poisson: "rate",
    families.NegativeBinomial: "mean",
}


class _Programs:
    """The log-likelihood and its derivatives in η and the family's other parameters. Those in η are not summed."""

    def __init__(self, term: Node, y: Node, eta: Node, others: int) -> None:
        theta, units = formula.parameter_symbols(others)
        jet = Jet({eta: ONE} | dict(zip(theta, units, strict=True)))
        value = jet.arranged(formula.over_sample(term, y.length or 0))
        (slope,) = jet.gradient(jet.arranged(term), [eta])
        value_and_error = [value, rounding(value, y.length or 0)]
        each = [slope, *jet.gradient(slope, [eta, *theta])]
        outputs = [*each, *value_and_error, *jet.gradient(value, theta), *jet.hessian(value, theta)]
        statistics = statistics_of(outputs)
        self.statistics = Program(statistics, [y])
        self.value = Program(value_and_error, [*statistics, eta, *theta], tiled=False)
        self.jet = Program(outputs, [*statistics, eta, *theta, *units], tiled=False)


_programs = lru_cache(maxsize=32)(_Programs)


class _Regressions(NamedTuple):
    programs: _Programs
    statistics: list[Floats]
    y: Floats
    design: Floats  # (samples or 1, coefficients, observations)


class LinearLikelihood(Derived):
    def __init__(self, model: Linear, family: Likelihood[Any]) -> None:
        super().__init__(model)
        self.family, self.k, self.link = family, len(model.columns), LINKS[model.link]
        self.columns[0] = Column(model.response, *family.columns[0][1:])
        usual = _ONE_PEAK.get(type(model.family)) == model.of and self.link.reach == model.span
        self.is_least_squares = usual and isinstance(model.family, families.Normal | families.NormalVariance)
        self.one_peak = usual

    def summarise(self, x: Any) -> Problems:
        y, n, others = x[0], x[0].shape[1], len(self.ranges) - self.k
        (response,), eta = formula.column_symbols(1, n), symbol("eta", 0, length=n, moves=True)
        term = record(
            lambda *a: self.model.log_density_at(xp, *a), response, eta, *formula.parameter_symbols(others)[0]
        )
        programs, design = _programs(term, response, eta, others), design_matrix(x[1:], n)
        rows = len(design) if len(y) == 1 else len(y)
        return Problems(n, _Regressions(programs, programs.statistics(y), y, design), np.arange(rows))

    def _bands(self, data: Problems, point: Floats) -> Iterator[tuple[slice, Floats, list[Floats]]]:
        """A few problems at a time: their designs, and the programs' inputs."""
        step = max(1, BLOCK // 2 // data.n)
        for first in range(0, len(data.row), step):
            band = slice(first, first + step)
            design, *statistics = (a if len(a) == 1 else a[data.row[band]] for a in (data.x.design, *data.x.statistics))
            yield band, design, [*statistics, combined(design, point[: self.k, band]), *point[self.k :, band, None]]

    def value(self, data: Problems, point: Floats) -> tuple[Floats, Floats]:
        values = np.empty((2, len(data.row)))
        for band, _, inputs in self._bands(data, point):
            values[:, band] = stacked(data.x.programs.value(*inputs), len(data.row[band]))
        return values[0], values[1]

    def jet(self, data: Problems, point: Floats) -> Expansion:
        (p, count), k, units = point.shape, self.k, self.units(point)
        value, gradient, hessian = np.empty((2, count)), np.empty((p, count)), np.empty((p, p, count))
        for band, design, inputs in self._bands(data, point):
            shape = inputs[k - p - 1].shape
            outputs = data.x.programs.jet(*inputs, *units[k:, band, None])
            slope, bend, *mixed = (np.broadcast_to(each, shape) for each in outputs[: 2 + p - k])
            sums = stacked(outputs[2 + p - k :], shape[0])
            value[:, band], gradient[k:, band] = sums[:2], sums[2 : 2 + p - k]
            gradient[:k, band], hessian[:k, :k, band] = projected(design, slope), gram(design, bend)
            hessian[k:, k:, band] = symmetric(sums[2 + p - k :], p - k)
            for j, each in enumerate(mixed, k):
                hessian[j, :k, band] = hessian[:k, j, band] = projected(design, each)
        return Expansion(value[0], gradient, hessian, units, value[1])

    def observed(self, data: Problems) -> list[Floats]:
        return [data.x.y]

    def has_one_peak(self, data: Problems) -> bool:
        return self.one_peak

    def is_simple(self, data: Problems) -> bool:
        return False

    def search(self, data: Problems, fixed: Fixed, start: Floats | None, top: Peak | None) -> Peak:
        free = [j for j in self.free(fixed) if j < self.k]
        basis = orthonormal(data.x.design, free)
        if len(basis.design) == 1 and basis.collinear.any():
            name = list(self.parameters)[free[basis.collinear[0].argmax()]]
            raise ValueError(
                f"the design is collinear: {name!r} is constant, or a combination of the columns before it"
            )
        turned, own = data._replace(x=data.x._replace(design=basis.design)), basis.of(data.row)
        if self.is_least_squares:
            peak = self._least_squares(turned, fixed, free)
        elif start is None and top is not None:
            near = self._nearest(turned, fixed, free, combined(_of(data.x.design, data), top.point[: self.k]))
            peak = super().search(turned, fixed, None, top._replace(point=np.vstack([near, top.point[self.k :]])))
        else:
            peak = super().search(turned, fixed, None if start is None else own.forward(start), None)
        # The coefficients of separated data run off together, in no one direction.
        peak.theta[np.ix_(free, np.isinf(peak.theta[: self.k]).any(axis=0))] = np.nan
        peak = peak._replace(theta=own.back(peak.theta), point=own.back(peak.point))
        collinear = np.broadcast_to(own.collinear.any(axis=1), peak.status.shape)
        peak.theta[:, collinear], peak.loglik[collinear], peak.status[collinear] = np.nan, np.nan, Status.CONSTANT_X
        return peak

    def _nearest(self, data: Problems, fixed: Fixed, free: list[int], eta: Floats) -> Floats:
        """The coefficients whose predictor is nearest to `eta`, where the free columns are orthonormal."""
        design, beta = _of(data.x.design, data), np.zeros((self.k, len(data.row)))
        if len(free) < self.k:
            for j in set(range(self.k)) - set(free):
                beta[j] = fixed[j]
            eta = eta - combined(design, beta)
        beta[free] = projected(design, eta)[free] / data.n
        return beta

    def _least_squares(self, data: Problems, fixed: Fixed, free: list[int]) -> Peak:
        y, count = data.x.y, len(data.row)
        beta, sd, size = np.empty((self.k, count)), np.empty(count), np.empty(count)
        step = max(1, BLOCK // data.n)
        for band in (np.arange(first, min(first + step, count)) for first in range(0, count, step)):
            some, held = take(data, band), {j: value[band] for j, value in fixed.items()}
            design, response = _of(data.x.design, some), y[some.row % len(y)]
            beta[:, band] = self._nearest(some, held, free, response)
            residuals = combined(design, beta[:, band])
            sd[band] = np.sqrt(
                np.vecdot(residuals := np.subtract(response, residuals, out=residuals), residuals) / data.n
            )
        size = np.abs(beta[free]).sum(axis=0)
        power = 2 if isinstance(self.model.family, families.NormalVariance) else 1
        sigma = fixed[self.k] ** (1 / power) if self.k in fixed else np.where(sd > 4e-16 * size, sd, np.nan)
        point = np.vstack([beta, sigma**power])
        loglik = -data.n * ((sd / sigma) ** 2 / 2 + np.log(sigma) + LOG_ROOT_2PI)
        theta = np.where(np.isnan(sigma), np.nan, point)
        return Peak(theta, codes(np.isnan(sigma), Status.PERFECT_FIT), point, loglik)

    def quick_start(self, data: Problems, fixed: Fixed) -> Floats:
        return self.suggestions(data, fixed)[0]

    def suggestions(self, data: Problems, fixed: Fixed) -> list[Floats]:
        """No slopes, and the family's fit to the responses alone."""
        alone = self.family.maximise(self.family.summarise(data.x.y), {}).theta[:, data.row % len(data.x.y)]
        for values, (low, high) in zip(alone, self.family.ranges, strict=True):
            values[~((low < values) & (values < high))] = usual_value((low, high))
        level = self.link.predictor(alone[self.model.place])
        free = [j for j in self.free(fixed) if j < self.k]
        beta = self._nearest(data, fixed, free, np.broadcast_to(level[:, None], (len(level), data.n)))
        return [np.vstack([beta, np.delete(alone, self.model.place, axis=0)])]

    def for_covariance(self, data: Problems, peak: Peak) -> Floats:
        return peak.point[:0]

    def design(self, x: Any) -> list[Any]:
        return [np.ones(x[0].shape[-1]), *x[1:]]

    def wald_form(self, data: Problems, top: Peak, fixed: Fixed, *design: Any) -> Floats:
        return super().wald_form(data, top, fixed, *_of(data.x.design, data).swapaxes(0, 1))

    def inverse_information(self, theta: Floats, kept: Floats, free: list[int], *design: Any) -> tuple[Floats, Floats]:
        """Of the expected information, whose entries in β are sums of w x x′."""
        (p, count), k, n, place = theta.shape, self.k, design[0].shape[1], self.model.place
        matrix, theta = design_matrix(design[1:], n), np.where(np.isfinite(theta), theta, np.nan)
        eta = combined(matrix, theta[:k])
        points = np.array(np.broadcast_arrays(*self.model.family_theta(eta, *theta[k:, :, None])))
        if self.model.span != REAL:  # where the parameter rounds to its edge, an observation has no weight anyway
            points[place] = points[place].clip(self.model.span[0] + 1e-100, np.nextafter(self.model.span[1], 0))
        flat, order = points.reshape(len(points), -1), [place, *np.delete(np.arange(len(points)), place)]
        # From the family's units to those of η and of the other parameters.
        factors = 1 / self.family.units(flat).reshape(points.shape)[order]
        factors[0] *= self.link.slope(eta)
        units = np.vstack([np.tile(1 / np.abs(factors[0]).max(axis=1), (k, 1)), self.units(theta)[k:]])
        factors *= units[k - 1 :, :, None]
        weights = self.family.information(flat)[np.ix_(order, order)].reshape(len(order), *points.shape)
        weights *= factors * factors[:, None] / n

        basis: Basis = orthonormal(matrix, [j for j in free if j < k])
        information = np.empty((p, p, count))
        information[:k, :k], information[k:, k:] = gram(basis.design, weights[0, 0]), weights[1:, 1:].sum(axis=-1)
        for j, each in enumerate(weights[0, 1:], k):
            information[j, :k] = information[:k, j] = projected(basis.design, each)
        covariance = np.zeros_like(information)
        covariance[np.ix_(free, free)] = inverse(information[np.ix_(free, free)])
        half = np.array([basis.back(line) for line in covariance])
        return np.array([basis.back(line) for line in half.swapaxes(0, 1)])[np.ix_(free, free)], units


def _of(design: Floats, data: Problems) -> Floats:
    return design if len(design) == 1 else design[data.row]
