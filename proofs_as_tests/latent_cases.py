"""The models with a latent class that the claims about EM run over, each with one sample."""

from dataclasses import replace
from functools import cache
from math import inf
from typing import Any, ClassVar

from proofs_as_tests.cases import FITTED, built_in, user_cases
from proofs_as_tests.harness import options
from proofs_as_tests.harness.case import Case, Cases, Point
from proofs_as_tests.model_checks.draws import example
from proofs_as_tests.model_checks.needs import USABLE
from reference.model.user_model import as_model


class GeneticLinkage:
    """Four cells of probability ½ + θ/4, (1 − θ)/4, (1 − θ)/4 and θ/4. Class 1 is the first cell's part θ/4."""

    parameters: ClassVar = {"theta": (0, 1)}
    support, discrete, latent = (1, 4), True, (0, 1)

    def log_joint(self, xp: Any, x: Any, z: int, theta: Any) -> Any:
        if z == 1:
            return xp.where(x == 1, xp.log(theta / 4), -inf)
        return xp.log(xp.where(x == 1, 2, xp.where(x == 4, theta, 1 - theta)) / 4)


@cache
def linkage() -> Case:
    """With the counts (125, 18, 20, 34) of Rao (1973), as in Dempster, Laird and Rubin (1977)."""
    model, animals = GeneticLinkage(), [1] * 125 + [2] * 18 + [3] * 20 + [4] * 34
    return Case("GeneticLinkage", as_model(model), model, ((0.5,),), sample=lambda theta: animals)


def latent_cases() -> Cases:
    if options.model_file():
        users = user_cases(USABLE, *FITTED, having=["latent"])
        return replace(users, members=tuple(map(_on_its_example, users.members)))
    mixture = built_in("NormalMixture")

    def few(theta: Point) -> Any:
        """Each M-step is a search at high precision."""
        return mixture.sample(theta)[1::3]

    return Cases((replace(mixture, sample=few), linkage()))


def _on_its_example(case: Case) -> Case:
    given = example(case.reference)
    return case if given is None else replace(case, sample=lambda theta: given.tolist())
