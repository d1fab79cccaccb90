"""The statements in our own words. Each file in `texts/` is one group of them, such as the notes."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from wilks.language import translate

NOTES = "notes"
TEXTS = Path(__file__).with_name("texts")
SHEET = TEXTS / "worked.tex"


@dataclass(frozen=True)
class Statement:
    id: str
    title: str = ""
    text: str = ""
    conditions: str = ""
    formulas: tuple[str, ...] = ()  # LaTeX; those that are worked out are on the sheet instead

    @property
    def number(self) -> str:
        return self.title.partition(" · ")[0] or self.id

    @property
    def topic(self) -> str:
        return self.title.rpartition(" · ")[2]


@dataclass(frozen=True)
class Remark:
    """A remark of the notes that is wrong, or needs a condition."""

    about: str
    says: str
    amendment: str


@cache
def _groups() -> dict[str, dict[str, Any]]:
    groups = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in TEXTS.glob("*.toml")}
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


def group_title(name: str | None, lang: str) -> str:
    return str(_groups()[name]["group"][lang]) if name else translate("Your claims", lang)


def remark_on(claim: str, lang: str) -> Remark | None:
    id, _, name = claim.partition("/")
    entry = table().get(id, {}).get("remarks", {}).get(name)
    return Remark(**entry[lang]) if entry else None


@cache
def worked_formulas() -> dict[str, list[str]]:
    """The lines of the sheet, by statement."""
    sections = re.findall(r"\\section\{(.+?)\}(.*?)(?=\\section|\Z)", SHEET.read_text("utf-8"), re.DOTALL)
    return {id: re.findall(r"\\\[\s*(.+?)\s*\\\]", body, re.DOTALL) for id, body in sections}


def position(id: str) -> int:
    return list(table()).index(id) if id in table() else len(table())
