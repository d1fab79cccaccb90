"""The notes as executable claims, and the tools to write one's own."""

from proofs_as_tests.harness import both
from proofs_as_tests.harness.claim import claim
from proofs_as_tests.harness.compare import agree, at_most, holds
from proofs_as_tests.laws.verdict import follows, follows_normal, happens, replicates_for, vanishes
from reference import expect, gradient, hessian, maximise

__all__ = [
    "agree",
    "at_most",
    "both",
    "claim",
    "expect",
    "follows",
    "follows_normal",
    "gradient",
    "happens",
    "hessian",
    "holds",
    "maximise",
    "replicates_for",
    "vanishes",
]
