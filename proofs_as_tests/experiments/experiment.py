"""Running an experiment once for all its claims, with `reference` redoing the first replicates."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any, TypeVar, cast
from zlib import crc32

import numpy as np

import fast
import reference
from proofs_as_tests.harness import options
from proofs_as_tests.harness.case import Case
from proofs_as_tests.harness.compare import agree, entries
from proofs_as_tests.model_checks.draws import rows
from proofs_as_tests.simulation.simulator import simulate

DIGITS = 12  # asked of `reference`: a little more than `agree` requires

# Takes a package, its model and samples, and returns named statistics. With `fast` the samples are a block
# and with `reference` there is one, so it indexes with `...`.
Measure = Callable[[Any, Any, Any], dict[str, Any]]
Experiment = TypeVar("Experiment", bound=Callable[..., "Run"])


class Run(SimpleNamespace):
    """An experiment's settings, and each of its statistics as an array with one entry a replicate."""


class _InFloats:
    """`reference`, or one of its results, giving numpy floats where it would give mpmath's numbers."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._inner, name)
        if isinstance(found, type):
            return found
        if self._inner is reference:
            return lambda *arguments, **keywords: self._convert(name, found(*arguments, **keywords, digits=DIGITS))
        return self._convert(name, found)

    @staticmethod
    def _convert(name: str, value: Any) -> Any:
        if hasattr(value, "status") or hasattr(value, "low_status"):
            return _InFloats(value)
        axes = {"theta": 1, "score": 1, "covariance": 2, "information": 2, "observed_information": 2}
        return np.array(entries(value), np.float64, ndmin=axes.get(name, 0))


_in_floats = _InFloats(reference)


@cache
def information(case: Case, *theta: float) -> Any:
    """I(θ) from its definition, so that no law is stated with a matrix of the package under test."""
    return _in_floats.information(case.reference, theta)


def experiment(design: Experiment) -> Experiment:
    """Cache the run. Every claim that reads it compares the two packages, and so records their digits."""
    once = cache(design)

    @wraps(design)
    def read(*arguments: Any) -> Run:
        result = once(*arguments)
        for name, by_reference, by_fast in result.recomputed:
            agree(by_reference, by_fast, scale=1, what=name)
        return result

    return cast(Experiment, read)


def run(
    name: str,
    case: Case,
    theta: Any,
    n: int,
    measure: Measure,
    replicates: int,
    *,
    sampler: Callable[..., Any] | None = None,
    **settings: Any,
) -> Run:
    """Measure samples from the case's model at `theta`, or from `sampler`."""
    first: list[Any] = []

    def statistic(x: Any) -> dict[str, Any]:
        if not first:
            first.extend(deepcopy(rows(x, i)) for i in range(_affordable(case, n)))
        return measure(fast, case.fast, x)

    values = drawn(name, sampler or case.fast, n, statistic, replicates, theta)
    recomputed = [
        (f"{name}, {label}[{i}]", value, values[label][i])
        for i, x in enumerate(first)
        for label, value in measure(_in_floats, case.reference, x).items()
    ]
    return Run(**values, **settings, n=n, theta=np.array(theta), model=case.fast, recomputed=recomputed)


def drawn(name: str, model: Any, n: int, statistic: Callable[[Any], Any], replicates: int, theta: Any = ()) -> Any:
    """Every replicate's value, or a dict of them. The seed comes from the run's, the name and n."""
    seed = [options.seed(), crc32(f"{name}, n = {n}".encode())]
    with warnings.catch_warnings(action="ignore", category=fast.NoAnswerWarning):  # the verdict counts those
        found = simulate(model, theta, n, statistic, replicates, keep=replicates, seed=seed, progress=False)
    return {label: part.values for label, part in found.items()} if isinstance(found, dict) else found.values


def _affordable(case: Case, n: int) -> int:
    """How many replicates `reference` redoes, at about a millisecond an observation for each fit."""
    if case.from_user or case.is_whole_sample or n > 10_000:  # it meets `fast` on the same model in smaller samples
        return 0
    return 3 if n <= 100 else 2 if n <= 1000 else 1
