"""The statements in our own words. Each file in `texts/` is one group of them, such as the notes."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

NOTES = "notes"


@dataclass(frozen=True)
class Statement:
    id: str
    title: str = ""
    text: str = ""
    conditions: str = ""
    formulas: tuple[str, ...] = ()  # LaTeX


@cache
def _groups() -> dict[str, dict[str, Any]]:
    files = Path(__file__).with_name("texts").glob("*.toml")
    groups = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}
    return dict(sorted(groups.items(), key=lambda item: item[1]["group"]["order"]))


@cache
def table() -> dict[str, Any]:
    """Every statement's entry, in reading order."""
    groups = _groups().items()
    return {id: entry | {"group": name} for name, group in groups for id, entry in group.items() if id != "group"}


def statement(id: str, lang: str) -> Statement:
    """A user's own statement has only its id."""
    entry = table().get(id)
    return Statement(id, **entry[lang], formulas=tuple(entry.get("formulas", ()))) if entry else Statement(id)


def group_of(id: str) -> str | None:
    return table()[id]["group"] if id in table() else None


def group_title(name: str, lang: str) -> str:
    return str(_groups()[name]["group"][lang])


def position(id: str) -> int:
    return list(table()).index(id) if id in table() else len(table())
