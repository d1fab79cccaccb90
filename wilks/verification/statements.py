"""The notes' statements in our own words, in the notes' order."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Statement:
    id: str
    title: str = ""
    text: str = ""
    conditions: str = ""
    formulas: tuple[str, ...] = ()  # LaTeX


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def statement(id: str, lang: str) -> Statement:
    """A user's own statement has only its id."""
    entry = table().get(id)
    return Statement(id, **entry[lang], formulas=tuple(entry["formulas"])) if entry else Statement(id)


def position(id: str) -> int:
    return list(table()).index(id) if id in table() else len(table())
