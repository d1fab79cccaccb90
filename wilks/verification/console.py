"""The terminal that the commands print to, and the progress of a long run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from wilks.language import translate

PATIENCE = 3  # seconds before a run's pace says anything about its end


def console(**settings: Any) -> Console:
    """Markup is off because titles and inputs are full of brackets; lines are not folded, so they can be pasted."""
    terminal = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, **settings)
    if not terminal.is_terminal:
        terminal.width = 200
    return terminal


def duration(seconds: float, lang: str) -> str:
    """Rounded up, to no more figures than an estimate deserves."""
    if seconds > 90:
        return translate("about {minutes} min", lang, minutes=int(seconds // 60) + 1)
    return translate("about {seconds} s", lang, seconds=5 * int(seconds // 5) + 5)


class Meter:
    """A bar on a terminal, and a line for each tenth of the work in a log. Both say how long the rest will take."""

    def __init__(self, bar: Progress, label: str, lang: str) -> None:
        self.bar, self.label, self.lang = bar, label, lang
        self.task = bar.add_task(label, total=None, left="")
        self.started, self.logged = time.monotonic(), 0

    def update(self, done: int, total: int, share: float | None = None) -> None:
        """`share` is how much of the work is done, where its items are not all alike."""
        elapsed, share = time.monotonic() - self.started, done / max(total, 1) if share is None else share
        left = ""
        if elapsed > PATIENCE and share > 0.1 and done < total:
            left = translate("{time} left", self.lang, time=duration(elapsed * (1 - share) / share, self.lang))
        self.bar.update(self.task, completed=done, total=total, left=left)
        if self.bar.disable and (done >= self.logged + max(total // 10, 10) or self.logged < done == total):
            self.logged = done
            self.bar.console.print(", ".join(filter(None, [f"{self.label} {done}/{total}", left])))


@contextmanager
def progress(label: str, lang: str) -> Iterator[Meter]:
    errors = console(stderr=True)
    name, left = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[left]}")
    columns = (name, BarColumn(), MofNCompleteColumn(), left)
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        yield Meter(bar, label, lang)
