"""Adding records up, and wording them, for the terminal and the report alike."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from wilks.language import translate

Record = dict[str, Any]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Tally:
    claims: int
    held: int
    twins: int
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
    twins = [twin for record in records for twin in record["twins"]]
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


def verdict(records: list[Record], lang: str) -> str:
    total = tally(records)
    if not records:
        return translate("FAILED: no claim could run.", lang)
    if total.passed:
        text = "All {claims} claims hold, and all {twins} false twins are refuted."
        return translate(text, lang, claims=total.claims, twins=total.twins)
    text = "FAILED: {failed} of {claims} claims did not hold."
    return translate(text, lang, failed=total.claims - total.held, claims=total.claims)


def chance(records: list[Record], lang: str) -> str:
    """What the simulations' error bounds add up to, or nothing if none ran."""
    total = tally(records)
    text = (
        "A correct suite fails by chance with probability at most {bound}. "
        "That is proved for {proved} simulated claims and rests on a declared margin for {margins}."
    )
    fields = {"proved": total.simulated - total.on_margins, "margins": total.on_margins}
    return translate(text, lang, bound=f"{total.false_alarm + total.miss:.1e}", **fields) if total.simulated else ""


def errata(records: list[Record]) -> list[Record]:
    return [record for record in records if record["kind"] == "erratum" and record["status"] == "holds"]
