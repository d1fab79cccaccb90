"""The notes as executable claims, and the tools to write one's own."""

from proofs_as_tests.harness import both
from proofs_as_tests.harness.claim import claim
from proofs_as_tests.harness.compare import agree, at_most, holds

__all__ = ["agree", "at_most", "both", "claim", "holds"]
