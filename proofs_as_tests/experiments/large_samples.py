"""Experiments at large n, whose laws are known only to be within a declared margin of their limits."""

from dataclasses import dataclass
from math import ceil
from typing import Any, TypeVar

import numpy as np
from scipy.stats import chi2

import fast
from proofs_as_tests.cases import DERIVED, Case, built_in, cases
from proofs_as_tests.experiments.experiment import Run, experiment, information, run
from proofs_as_tests.harness import options
from proofs_as_tests.harness.evidence import Lacking
from proofs_as_tests.laws.verdict import follows_normal, replicates_for

Twins = TypeVar("Twins")

# How far off the twins are, in percent. A user's model is unknown, so its margin and its twins are wider.
LOOSE = (50 if options.model_file() else 10) // (2 if options.thorough() else 1)
LARGEST_N = 100_000

REGULAR = cases("Gamma", "Weibull", "Logistic", needs=DERIVED)
NON_ORTHOGONAL = cases("Gamma", "Weibull", needs=DERIVED, least_parameters=2)


@dataclass(frozen=True)
class Declared:
    """At `theta`, a law is within squared/n of its limit for a squared statistic, else within signed/√n.

    docs/guarantees.md has the measurements behind these constants.
    """

    theta: tuple[float, ...]
    squared: float
    signed: float

    def settings(self, percent: int) -> dict[str, Any]:
        margin = _margin(percent)
        n = ceil(self.squared / margin)
        replicates = replicates_for(chi2(1), percent, margin=margin)
        return {
            "n": n,
            "replicates": replicates,
            "margin": margin,
            "signed_margin": self.signed / n**0.5,
            "wald_margin": margin * min(len(self.theta), 4),  # it has further to go, and its twins lie further off
        }


def _margin(percent: int) -> float:
    """A twin moves a chance by 0.0018 a percent. A sixth of that as margin makes n·replicates least."""
    return 0.0003 * percent


DECLARED = {
    "Gamma": Declared((2.0, 3.0), squared=7, signed=1.5),
    "Weibull": Declared((1.5, 2.0), squared=1.7, signed=0.8),
    "Logistic": Declared((1.0, 2.5), squared=0.8, signed=0.6),
    "NormalMixture": Declared((0.375, 0.0, 5.0, 0.75, 1.25), squared=2.6, signed=1.4),
}


def large(case: Case) -> str:
    """The group of the claims that read `fits(case)`."""
    return f"large {case.name}"


def if_built_in(twins: dict[str, Twins]) -> dict[str, Twins]:
    """Slips that could be right in a user's model, which may be orthogonal or have one parameter."""
    return {} if options.model_file() else twins


@experiment
def fits(case: Case) -> Run:
    """θ̂, the Wald form, the score at θ₀, Λ for the first parameter, and its estimate given the rest."""
    declared = _for_own(case) if case.own else DECLARED[case.name]
    theta, settings = np.array(declared.theta), declared.settings(LOOSE)
    first, *rest = zip(case.names, declared.theta, strict=True)
    if settings["n"] > LARGEST_N:
        raise Lacking("a start at which the laws near their limits by n = 100,000")

    def measure(package: Any, model: Any, x: Any) -> dict[str, Any]:
        fit = package.fit(model, x)
        found = {"estimate": fit.theta, "wald": _wald_form(fit, theta), "score": package.score(model, x, theta)}
        found["lr"] = package.lr_test(model, x, dict([first])).statistic
        if rest:
            found["known"] = package.fit(model, x, fixed=dict(rest)).theta[..., 0]
        if case is built_in("Gamma"):
            found["moments"] = package.fit(package.NormalVariance(), x).theta
        return found

    I = information(case, *theta)
    return run(case.name, case, theta, measure=measure, I=I, **settings)


@experiment
def mixture() -> Run:
    """θ̂, the Wald form, and Λ for both means. The fits are the peaks uphill of θ₀."""
    case, declared = built_in("NormalMixture"), DECLARED["NormalMixture"]
    theta = np.array(declared.theta)

    def measure(package: Any, model: Any, x: Any) -> dict[str, Any]:
        fit = package.fit(model, x, start=theta)
        held = package.fit(model, x, fixed={"mu1": theta[1], "mu2": theta[2]}, start=theta)
        lr = 2 * (fit.log_likelihood - held.log_likelihood)
        return {"estimate": fit.theta, "wald": _wald_form(fit, theta), "lr": lr}

    I = information(case, *theta)
    return run(case.name, case, theta, measure=measure, I=I, **declared.settings(LOOSE))


def tends_to_normal(values: Any, covariance: Any, of: Run, what: str) -> None:
    """`follows_normal`, within the margins that the experiment declared."""
    follows_normal(values, covariance, margin=of.margin, signed_margin=of.signed_margin, what=what)


def _wald_form(fit: Any, theta: Any) -> Any:
    """n·d′I(θ̂)d, from the covariance I(θ̂)⁻¹/n."""
    d = fit.theta - theta
    return np.sum(d * np.linalg.solve(fit.covariance, d[..., None])[..., 0], axis=-1)


def _for_own(case: Case) -> Declared:
    """Constants that are ample for most models, raised for the two known causes of a slow approach."""
    theta = case.points[0]
    squared = max(50, 0.6 * _unsteadiness(case.fast, np.array(theta)) ** 2)
    if case.reference.discrete:  # a sum of counts has a law with steps of up to 0.4/(sd·√n)
        squared = max(squared, 0.6**2 / (fast.sample(case.fast, theta, 100_000, rng=0).var() * _margin(LOOSE)))
    return Declared(theta, squared, signed=0.6 * squared**0.5)


def _unsteadiness(model: Any, theta: Any) -> float:
    """√n times the largest relative change in a standard error, as θ moves by one standard error."""
    I, step = fast.information(model, theta), 1e-5
    covariance = np.linalg.inv(I)
    moved = fast.information(model, theta + step * covariance / np.sqrt(np.diag(covariance))[:, None])
    return float(np.abs(np.linalg.eigvals(covariance @ (moved - I))).max() / (2 * step))
