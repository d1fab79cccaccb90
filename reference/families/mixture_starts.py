"""Starts for the normal mixture: where EM leads, in floats, from many splits of a standardised sample."""

import numpy as np

from reference.numerics.scouting import Floats

_MOST_STEPS = 500
_LEAST_CLUSTER = 8


@np.errstate(all="ignore")
def em_starts(z: Floats, held: Floats, *, ordered: bool) -> list[Floats]:
    """Distinct ends, the best first. `z` is sorted, and `held` is NaN for each free parameter."""
    rank = (np.arange(len(z)) + 0.5) / len(z)
    sides = np.array([*(rank < cut for cut in (0.5, 0.25, 0.75, 0.1, 0.9)), abs(rank - 0.5) < 0.25])
    outliers = [rank < 0.01, rank > 0.99] if len(z) >= 200 else []
    shares = np.array([*np.where(sides, 0.99, 0.01), *outliers, *_clusters(z)])
    if not np.isnan(held).all():
        # Under a small fixed sigma, a component finds its hump only if it starts with nothing else.
        peaks = em_starts(z, np.full(5, np.nan), ordered=False)[:2]
        shares = np.array([*shares.round(), *(_expected(z, peak[None])[1][0, 0] for peak in peaks)])
        shares = np.array([*shares, *(1 - shares)])
    logliks, ends = _em(z, shares, held, ordered)
    kept: list[int] = []
    for i in np.argsort(-logliks):
        if np.isfinite(logliks[i]) and (not kept or logliks[kept[-1]] - logliks[i] > 1e-4):
            kept.append(i)
    return [ends[i] for i in kept]


def _clusters(z: Floats) -> list[Floats]:
    """For each size, the run of neighbours that is most crowded for its place under one normal."""
    found, size = [], _LEAST_CLUSTER
    while size <= len(z) // 4:
        widths, middles = z[size - 1 :] - z[: 1 - size], (z[size - 1 :] + z[: 1 - size]) / 2
        first = np.argmax(np.where(widths > 0, middles**2 / 2 - np.log(widths), -np.inf))
        found.append(np.where((z[first] <= z) & (z <= z[first + size - 1]), 0.99, 0))
        size *= 2
    return found


def _em(z: Floats, first_shares: Floats, held: Floats, ordered: bool) -> tuple[Floats, Floats]:
    """The log-likelihood, which is NaN after a collapse, and the parameters that each row of shares leads to."""
    shares = np.stack([first_shares, 1 - first_shares], axis=1)
    logliks, ends = np.full(len(shares), -np.inf), np.ones((len(shares), 5))
    active = np.arange(len(shares))
    for _ in range(_MOST_STEPS):
        sizes = shares.sum(axis=-1)
        weight = np.where(np.isnan(held[0]), sizes[:, :1] / len(z), held[0])
        mu = np.where(np.isnan(held[1:3]), shares @ z / sizes, held[1:3])
        if ordered:
            mu = _in_order(mu, sizes / ends[active, 3:] ** 2, held[1:3])
        squares = (shares * (z - mu[..., None]) ** 2).sum(axis=-1)
        ends[active] = np.hstack([weight, mu, np.where(np.isnan(held[3:]), np.sqrt(squares / sizes), held[3:])])
        reached, shares = _expected(z, ends[active])
        rising = reached - logliks[active] > 1e-8
        logliks[active] = reached
        shares, active = shares[rising], active[rising]
        if not len(active):
            break
    return logliks, ends


def _expected(z: Floats, points: Floats) -> tuple[Floats, Floats]:
    """At each point, the log-likelihood and each component's share of each observation."""
    weight, mu, sigma = points[:, :1, None], points[:, 1:3, None], points[:, 3:, None]
    logs = np.log(np.hstack([weight, 1 - weight]) / sigma) - ((z - mu) / sigma) ** 2 / 2
    densities = np.logaddexp(logs[:, :1], logs[:, 1:])
    return densities.sum(axis=(1, 2)), np.exp(logs - densities)


def _in_order(mu: Floats, precisions: Floats, held: Floats) -> Floats:
    """Means that are out of order meet: at the one that is fixed, or else at their weighted mean."""
    pooled = (mu * precisions).sum(axis=1, keepdims=True) / precisions.sum(axis=1, keepdims=True)
    return np.where(mu[:, :1] > mu[:, 1:], pooled if np.isnan(held).all() else np.nanmax(held), mu)
