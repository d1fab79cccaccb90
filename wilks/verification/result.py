"""A run's result, as `--json` writes it. The terminal and the report say only what it holds."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from typing import Any

FORMAT = 1
Record = dict[str, Any]
Result = dict[str, Any]


@contextmanager
def gathering(names: Sequence[str], seed: int, thorough: bool, model: str | None) -> Iterator[Result]:
    """A result for the run to fill in. It is timed and judged when the run ends."""
    started = time.perf_counter()
    result: Result = {
        "format": FORMAT,
        "wilks": version("wilks"),
        "date": datetime.now().astimezone().isoformat(timespec="seconds"),
        "names": list(names),
        "model": model,
        "seed": seed,
        "thorough": thorough,
        "passed": False,
        "seconds": 0,
        "claims": [],
        "not_run": [],
        "not_selected": [],
        "needs_thorough": [],
        "documents": [],
        "steps": [],
    }
    yield result
    result.update(passed=_passed(result), seconds=round(time.perf_counter() - started, 1))


def _passed(result: Result) -> bool:
    """Silence never passes: claims that were asked for must run, and a document must have a step that holds."""
    claims, documents = result["claims"], result["documents"]
    return (
        bool(claims or (documents and not result["not_run"]))
        and all(record["status"] == "holds" for record in claims)
        and all(document["passed"] for document in documents)
        and not misprints(result)
        and not unchecked_pieces(result)
    )


def unchecked_pieces(result: Result) -> list[Record]:
    """What a user stated and the run could not check. A piece that lacks only its own method was never stated."""
    return [each for each in result["not_run"] if each["statement"] == "model" and not each["needs"][0].isidentifier()]


def steps_of(result: Result, document: str | None) -> list[Record]:
    """The steps of one of the user's documents, or with None those of the notes' own sheet."""
    return [step for step in result["steps"] if step["document"] == document]


def misprints(result: Result) -> list[Record]:
    """All of the sheet can be read, so a step there that is unchecked is a misprint too."""
    return [step for step in steps_of(result, None) if step["status"] in ("fails", "unchecked")]
