"""Tests that some parameters have given values, against the chi-square limit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fast.inference.arguments import read_fixed, read_sample
from fast.inference.batches import map_problems
from fast.model.base import Codes, Fixed, Model, Peak
from fast.model.inputs import Floats
from fast.model.user_model import as_model
from fast.numerics.blocks import map_rows
from fast.numerics.tails import chi2_tail
from fast.status import Status, Statuses, public, warn_once


@dataclass(frozen=True)
class Test:
    """The p-value and its logarithm are computed on first use."""

    __test__ = False  # not for pytest

    statistic: Any
    df: int
    status: Statuses

    @property
    def pvalue(self) -> Any:
        return self._tail[0]

    @property
    def log_pvalue(self) -> Any:
        return self._tail[1]

    @cached_property
    def _tail(self) -> tuple[Any, ...]:
        return map_rows(lambda block: chi2_tail(block, self.df), (np.asarray(self.statistic), 0))


def lr_test(model: Any, x: ArrayLike, fixed: Mapping[str, ArrayLike]) -> Test:
    """Wilks's Λ = 2(ℓ(θ̂) - ℓ_p(fixed))."""
    model = as_model(model)
    return _test(model, x, fixed, model.likelihood_ratio)


def wald_test(model: Any, x: ArrayLike, fixed: Mapping[str, ArrayLike]) -> Test:
    """n d′ (I^ψψ)⁻¹ d, with d the estimates less the `fixed` values and I the information at the free fit."""
    model = as_model(model)

    def wald(data: Any, top: Peak, fixed: Fixed) -> tuple[Floats, Codes]:
        return data.n * model.wald_form(data, top, fixed), top.status

    return _test(model, x, fixed, wald)


def _test(
    model: Model[Any],
    x: ArrayLike,
    fixed: Mapping[str, ArrayLike],
    formula: Callable[[Any, Peak, Fixed], tuple[Floats, Codes]],
) -> Test:
    def kernel(data: Any, fixed: Fixed) -> list[Any]:
        statistic, status = formula(data, model.maximise(data, {}), fixed)
        status[(status == 0) & ~(statistic >= 0)] = Status.NOT_CONVERGED
        statistic[status != 0] = np.nan
        return [statistic, status]

    held = read_fixed(model, fixed)
    statistic, status = map_problems(model, kernel, read_sample(model, x, len(model.parameters)), held)
    warn_once(status)
    if statistic.ndim:
        statistic.flags.writeable = False  # the p-value is still to come from it
    return Test(statistic, len(held), public(status))
