"""Adding records up, and wording them, for the terminal and the report alike."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from wilks.language import translate
from wilks.verification.result import Record
from wilks.verification.statements import Remark, remark_on

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Tally:
    claims: int
    held: int
    twins: int  # that were tried: a failed claim's are not
    refuted: int
    digits: float | None
    fast_digits: float | None
    false_alarm: float
    miss: float
    simulated: int
    on_margins: int

    @property
    def passed(self) -> bool:
        return self.held == self.claims


def tally(records: list[Record]) -> Tally:
    twins = [twin for record in records for twin in record["twins"] if twin["tried"]]
    bounds = [record["guarantee"] for record in records if record["guarantee"]]
    return Tally(
        claims=len(records),
        held=sum(record["status"] == "holds" for record in records),
        twins=len(twins),
        refuted=sum(twin["refuted"] for twin in twins),
        digits=min((r["digits"] for r in records if r["digits"] is not None), default=None),
        fast_digits=min((r["fast_digits"] for r in records if r["fast_digits"] is not None), default=None),
        false_alarm=sum(bound["false_alarm"] for bound in bounds),
        miss=sum(bound["miss"] for bound in bounds),
        simulated=len(bounds),
        on_margins=sum(bound["basis"] == "margin" for bound in bounds),
    )


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def worded(finding: Record, lang: str) -> str:
    """The message of a failure, or of a twin's refutation."""
    wording = finding.get("wording") or {"template": finding["problem"], "fields": {}}
    return translate(wording["template"], lang, **wording["fields"])


def reason(step: Record, lang: str) -> str:
    return str(step["reason_ko" if lang == "ko" else "reason"])


def of_kind(records: list[Record], kind: str) -> list[Record]:
    return [record for record in records if record["kind"] == kind and record["status"] == "holds"]


def remarks(records: list[Record], kind: str, lang: str) -> list[tuple[Record, Remark]]:
    """The errata or the caveats that were confirmed. A user's own is told by its twins and its title."""

    def as_declared(record: Record) -> Remark:
        return Remark(record["id"], "; ".join(twin["name"] for twin in record["twins"]), record["title"])

    return [(record, remark_on(record["id"], lang) or as_declared(record)) for record in of_kind(records, kind)]


def lacking(waiting: list[Record], lang: str) -> dict[str, list[Record]]:
    """The claims that could not run, by what they lack. Needs that hold up one claim each share an entry."""
    by_need = grouped(waiting, lambda record: ", ".join(translate(need, lang) for need in record["needs"]))
    single = {need: records for need, records in by_need.items() if len(records) == 1}
    together = {", ".join(single): [record for (record,) in single.values()]} if single else {}
    return together | {need: records for need, records in by_need.items() if need not in single}
