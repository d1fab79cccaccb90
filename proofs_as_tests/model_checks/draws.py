"""Data for a user's model, from its sampler or from its density."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any
from zlib import crc32

import numpy as np

from proofs_as_tests.harness import options
from proofs_as_tests.harness.case import Point, Sampler
from proofs_as_tests.harness.evidence import Fault
from proofs_as_tests.model_checks.formulas import Data, columns, running
from proofs_as_tests.model_checks.pieces import states
from reference.model.base import Model


def generator(*purpose: object) -> np.random.Generator:
    """Random numbers that depend on the run's seed and on what they are for, and on nothing else."""
    return np.random.default_rng([options.seed(), crc32(repr(purpose).encode())])


def draw(model: Model, theta: Point, size: tuple[int, int], rng: np.random.Generator) -> Data:
    """A batch from the user's sampler. A whole sample may keep its own length, as a fixed design does."""
    with running(model, "sample"):
        drawn = model.source.sample(rng, size, *theta)
        if not model.columns:
            if np.shape(drawn) != size:
                raise Fault("sample must return an array of shape `size`")
            return np.asarray(drawn, float)
        if not isinstance(drawn, Mapping) or not set(model.columns) <= set(drawn):
            raise Fault("sample must return a dict with the columns {names}", names=", ".join(model.columns))
        arrays = np.broadcast_arrays(*columns(model, drawn))
    if arrays[0].shape[:-1] != size[:-1]:
        raise Fault("sample must return columns of shape `size`, which is (samples, observations)")
    if not np.isfinite(arrays).all():
        raise Fault("sample drew a value that is not finite")
    return dict(zip(model.columns, arrays, strict=True))


@cache
def sampler_of(model: Model) -> Sampler:
    return partial(draw, model)


@cache
def small_size(sampler: Sampler, theta: Point) -> int:
    """Few observations, where n − 1 for n shows, or 60 if the sampler cannot make groups of 12."""
    try:
        sampler(theta, (2, 12), generator())
    except Fault:
        return 60
    return 12


def example(model: Model) -> Data:
    """The user's own data, or None."""
    if not states(model, "example"):
        return None
    arrays = columns(model, model.source.example)
    return dict(zip(model.columns, np.broadcast_arrays(*arrays), strict=True)) if model.columns else arrays[0]


def rows(batch: Data, index: Any) -> Data:
    return {name: values[index] for name, values in batch.items()} if isinstance(batch, dict) else batch[index]


def shape(data: Data) -> tuple[int, ...]:
    return tuple(np.shape(next(iter(data.values())) if isinstance(data, dict) else data))
