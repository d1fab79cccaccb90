"""The two other forms of a model: with a latent class, and for a whole sample in named columns."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from mpmath import mpf

from reference.model import float_xp, inputs
from reference.model.base import Model, evaluated
from reference.model.data import Table
from reference.numerics.precision import Point, real
from reference.numerics.scouting import Floats


class Latent(Model):
    """The density is the sum over the classes z of a joint density."""

    latent: tuple[int, int]
    # log_joint(xp, x, z, *theta)
    log_joint: Callable[..., Any]

    @property
    def classes(self) -> range:
        return range(self.latent[0], self.latent[1] + 1)

    def formula(self, xp: Any, x: Any, *theta: Any) -> Any:
        return reduce(xp.logaddexp, [self.log_joint(xp, x, z, *theta) for z in self.classes])

    def log_joints(self, x: mpf, theta: Point) -> list[mpf]:
        return [evaluated(self.log_joint, x, z, *theta) for z in self.classes]


class WholeSample(Model):
    """Its formula(xp, *columns, *theta) is the log-likelihood of all the data."""

    def log_likelihood(self, x: Table, theta: Point) -> mpf:
        return evaluated(self._total, *x.arrays(), *theta)

    def float_log_likelihood(self, x: Table) -> Callable[[Floats], Floats]:
        columns = [np.array([[float(real(value)) for value in column]]) for column in x.columns.values()]
        return lambda points: np.reshape(self.formula(float_xp, *columns, *points.T[..., None]), len(points))

    def read_data(self, x: Any) -> Table:
        return Table(inputs.columns(x, self.columns))

    def _total(self, *arguments: Any) -> Any:
        total = self.formula(*arguments)
        if np.size(total) != 1:
            raise ValueError("log_likelihood must return one number for the whole sample: add its terms with xp.sum")
        return total
