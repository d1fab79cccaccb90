"""A law given by its distribution function, laws made from others, and the distance from one to its limit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from proofs_as_tests.harness.compare import at_most
from proofs_as_tests.harness.evidence import current, keep

Floats = NDArray[np.float64]
SIZES = (20, 80, 320, 1280, 5120)


class Distribution(Protocol):
    """What a verdict needs of a law. A frozen distribution of scipy.stats has it."""

    def cdf(self, x: Any, /) -> Any: ...
    def ppf(self, levels: Any, /) -> Any: ...


@dataclass(frozen=True)
class Law:
    """The law with the vectorised distribution function `cdf`, for values of a size from 1e-5 to 1e6."""

    function: Callable[[Floats], Any]

    def cdf(self, x: Any, /) -> Any:
        return np.clip(self.function(np.asarray(x, np.float64)), 0, 1)

    def ppf(self, levels: Any, /) -> Any:
        """Points just above the quantiles. Being rough, they miss the atoms, where rounding matters."""
        low, high = np.full(np.shape(levels), -29.9), np.full(np.shape(levels), 30.0)
        for _ in range(14):
            middle = (low + high) / 2
            under = self.cdf(1e-6 * np.sinh(middle)) < levels
            low, high = np.where(under, middle, low), np.where(under, high, middle)
        return 1e-6 * np.sinh(high)


def scaled(law: Distribution, factor: float) -> Law:
    """Of factor·T."""
    return Law(lambda x: law.cdf(x / factor))


def error(law: Distribution, truth: float, n: int) -> Law:
    """Of √n(T − truth)."""
    return Law(lambda x: law.cdf(truth + x / np.sqrt(n)))


def squared_error(law_of: Callable[[float, int], Distribution], truth: float, n: int) -> Law:
    """Of n(T − truth)², for a continuous T whose law is law_of(truth, n)."""
    signed = error(law_of(truth, n), truth, n)
    return Law(lambda x: signed.cdf(np.sqrt(x.clip(0))) - signed.cdf(-np.sqrt(x.clip(0))))


def enumerated(values: Floats, probabilities: Floats) -> Law:
    order = np.argsort(values)
    atoms, total = values[order], np.append(0, np.cumsum(probabilities[order]))
    return Law(lambda x: total[np.searchsorted(atoms, x, side="right")])


def off_by(percent: int, says: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    """Two twins of `says`, which returns a variance, a covariance, or a squared statistic's law."""

    def times(factor: float) -> Callable[..., Any]:
        def twin(*arguments: Any) -> Any:
            said = says(*arguments)
            return scaled(said, factor) if hasattr(said, "cdf") else factor * said

        return twin

    return {f"{percent}% too large": times(1 + percent / 100), f"{percent}% too small": times(1 - percent / 100)}


def converges(
    exact: Callable[[int], Distribution],
    limit: Distribution,
    *,
    within: float,
    rate: float = 1,
    sizes: Sequence[int] = SIZES,
    curve: str | None = None,
) -> None:
    """At each size n, the exact distribution function is within/n^rate of the limit's. Nothing is simulated.

    That the distance falls would not do: it falls for a slightly wrong limit too. The report draws a `curve`.
    """
    points, distances = limit.ppf(np.linspace(0.002, 0.998, 250)), {}
    for n in sorted(sizes, reverse=True):
        distances[n] = float(np.abs(exact(n).cdf(points) - limit.cdf(points)).max())
        at_most(distances[n], within / n**rate, what=f"n = {n}, |Fₙ − F|")
    if curve:
        drawn = {"n": sorted(sizes), "distance": [distances[n] for n in sorted(sizes)], "rate": rate}
        keep("distance-to-limit", current().data.get("distance-to-limit", {}) | {curve: drawn})
