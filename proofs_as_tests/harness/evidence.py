"""What a check learns while it runs, and the ways in which it can stop."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal


class Finding(AssertionError):
    """A message that keeps its template and its fields apart, so that it can be read in Korean too."""

    def __init__(self, template: str, /, **fields: object) -> None:
        texts = {name: str(value) for name, value in fields.items()}
        super().__init__(template.format(**texts) if texts else template)
        self.wording = {"template": template, "fields": texts}


class Mismatch(Finding):
    """The definition and what the claim says are finite, alike in shape, and differ. Only this refutes a twin."""


class Fault(Finding):
    """The comparison is void: a NaN, a wrong shape, or `fast` apart from `reference`."""


class Lacking(Exception):
    """A user's model is not shown wrong, but the claim cannot run without what the arguments name."""


@dataclass
class Evidence:
    comparisons: int = 0
    digits: float | None = None  # the fewest shared by the formula and the definition
    fast_digits: float | None = None  # the fewest shared by `fast` and `reference`
    guarantees: list[dict[str, Any]] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)
    laws: dict[Any, Any] = field(default_factory=dict)  # what its verdicts were told, for its twins' power
    of_claim: "Evidence | None" = None  # the claim's own, while one of its twins runs


_current: ContextVar[Evidence] = ContextVar("evidence")


def current() -> Evidence:
    """The running check's evidence. Outside a claim, nobody reads what is added to it."""
    return _current.get(Evidence())


@contextmanager
def gathering(of_claim: Evidence | None = None) -> Iterator[Evidence]:
    evidence = Evidence(of_claim=of_claim)
    token = _current.set(evidence)
    try:
        yield evidence
    finally:
        _current.reset(token)


def guarantee(*, false_alarm: float, miss: float, basis: Literal["proved", "margin"], replicates: int) -> None:
    """Report one statistical verdict. Call it before raising `Mismatch`, so that a twin's bound is kept too.

    `false_alarm` bounds the chance of rejecting what is true, and counts while the claim itself runs.
    `miss` bounds the chance of accepting the law under test if it is a twin, and counts while a twin runs.
    """
    bounds = {"false_alarm": float(false_alarm), "miss": float(miss)}
    current().guarantees.append({**bounds, "basis": basis, "replicates": int(replicates)})
    current().comparisons += 1


def keep(name: str, data: Any) -> None:
    """Put plain JSON data into the claim's record, for the report to draw."""
    current().data[name] = data
