"""The Weibull likelihood. It is fitted through log x, which is Gumbel with location log b and scale 1/k."""

from functools import partial
from typing import Any

import numpy as np

from fast.families import Logistic
from fast.inference.likelihood import Fixed, Likelihood, Peak
from fast.inference.shortcuts.gumbel import Gumbel
from fast.inference.shortcuts.location_scale import Samples, by_moments
from fast.model.inputs import Floats, everywhere
from fast.numerics.rows import row_maxima, spans, sum_tiles
from fast.numerics.special import log_ratio
from fast.numerics.sums import dot, total
from fast.status import Codes

_GUMBEL = Gumbel(Logistic())  # any model with a location and a scale gives it its ranges


class WeibullLikelihood(Likelihood[Samples]):
    """f(x) = (k/x) exp(z - exp z), where z = k log(x/b), with shape k and scale b."""

    sufficient = False

    def derivative(self, x: Floats, theta: Floats, order: int) -> Floats:
        return sum_tiles(partial(_sums, order), x, *theta)[0]

    def evaluate(self, x: Floats, theta: Floats, order: int) -> Floats:
        value = super().evaluate(x, theta, order)
        if order and not everywhere(np.isfinite(value)):
            # The sums of exp z can overflow where a large scale brings them back. Nothing else counts there.
            shift = theta[0] * log_ratio(x.max(axis=1), theta[1]) - 600
            rows = np.flatnonzero(shift > 0)
            (sums,) = sum_tiles(partial(_sums, order), x, *theta[:, rows], shift[rows], rows=rows)
            root = np.exp(shift[rows] / 2)
            value[..., rows] = self.out_of_units(sums, theta[:, rows], order) * root * root
        return value

    def information(self, theta: Floats) -> Floats:
        (in_scale, mixed), (_, in_shape) = _GUMBEL.information(theta)
        return np.array([[in_shape, -mixed], [-mixed, in_scale]])

    def units(self, theta: Floats) -> Floats:
        return np.array([theta[0], theta[1] / theta[0]])

    def summarise(self, x: Floats) -> Samples:
        """The logarithms of x over its largest value, which is kept as the origin."""
        largest = row_maxima(x).astype(np.float64)
        logs = x / largest[:, None]
        data = _GUMBEL.summarise(np.log(logs, out=logs))._replace(origin=largest)
        # That ratio may underflow, and its rounding is felt in a narrow sample.
        if (rows := np.flatnonzero(~((data.spread > 0.01) & (data.spread < 10)))).size:
            for span in spans(x.shape[1]):
                logs[rows, span] = log_ratio(x[rows, span], largest[rows, None])
            data.middle[:], data.spread[:] = by_moments(logs)
        return data

    def maximise(self, data: Samples, fixed: Fixed, start: Floats | None = None) -> Peak:
        peak = _GUMBEL.maximise(data, _in_logs(data, fixed))
        half = np.exp(peak.point[0] / 2)  # the whole can underflow where the scale does not
        theta = np.array([fixed.get(0, 1 / peak.point[1]), fixed.get(1, data.origin * half * half)])
        return peak._replace(theta=np.where(peak.status, np.nan, theta))

    def log_likelihood(self, data: Samples, peak: Peak) -> Floats:
        return peak.loglik - data.n * (data.middle + np.log(data.origin))  # the Jacobian, Σ log x

    def likelihood_ratio(self, data: Samples, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        return _GUMBEL.likelihood_ratio(data, top, _in_logs(data, fixed))

    def distance(self, data: Samples, top: Peak, j: int, value: Floats) -> Floats:
        if j == 0:
            return super().distance(data, top, j, value)
        difference: Floats = -top.theta[1] * np.expm1(log_ratio(value, data.origin) - top.point[0])
        return difference


def _sums(order: int, x: Floats, shape: Floats, scale: Floats, shift: Floats | None = None) -> list[Any]:
    """A tile's derivative of that order, with every exp z divided by exp `shift`.

    With e = exp z - 1, one observation adds, in units,

        to the score:    1 - z e,  e
        to the Hessian:  -1 - z² exp z for (k, k),  e + z exp z for (k, b),  -1 - e - e/k for (b, b).
    """
    n, k = x.shape[-1], shape[..., 0]
    z = np.log(x / scale)
    size = np.sqrt(dot(z, z))
    if not everywhere((k < 1e3) & (size > 1e-3 * n**0.5) & (size < 700)):  # x/b rounds too much, or overflows
        z = log_ratio(x, scale)
    z *= shape
    lowered = z if shift is None else z - shift
    if order == 0:
        return [n * (np.log(k) - np.log(scale[..., 0])) + (1 - 1 / k) * total(z) - total(np.exp(z))]
    e = np.expm1(lowered)
    excess = total(e)
    if order == 1:
        return [[n - dot(z, e), excess]]
    growth = z * np.exp(lowered)
    mixed = excess + total(growth)
    return [[[-n - dot(growth, z), mixed], [mixed, -n - excess - excess / k]]]


def _in_logs(data: Samples, fixed: Fixed) -> Fixed:
    """The fixed shape and scale as the Gumbel's scale and location."""
    held = {0: log_ratio(fixed[1], data.origin)} if 1 in fixed else {}
    return held | {1: 1 / fixed[0]} if 0 in fixed else held
