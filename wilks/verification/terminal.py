"""What `wilks verify` and `wilks show` print."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter, itemgetter
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table

from proofs_as_tests.harness.claim import Claim
from wilks.language import speaker, translate
from wilks.verification.statements import statement
from wilks.verification.tally import Record, chance, errata, grouped, tally, verdict, worded

SHOWN_FAILURES = 10


def _console(**settings: Any) -> Console:
    """Markup is off because titles and inputs are full of brackets; lines are not folded, so they can be pasted."""
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, **settings)
    if not console.is_terminal:
        console.width = 200
    return console


@contextmanager
def progress(total: int, lang: str) -> Iterator[Callable[[Record], None]]:
    """A bar on a terminal, and a line for each tenth of the claims in a log."""
    console, label = _console(stderr=True), translate("Checking claims", lang)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)

        def advance(record: Record) -> None:
            bar.advance(task)
            done = int(bar.tasks[0].completed)
            if not console.is_terminal and (done % max(total // 10, 10) == 0 or done == total):
                console.print(f"{label} {done}/{total}")

        yield advance


def print_result(result: dict[str, Any], lang: str) -> None:
    console, t, records = _console(), speaker(lang), result["claims"]
    headings = ("", t("statement"), "", t("claims held"), t("twins refuted"), t("digits"), "fast")
    lines = Table(*headings, box=None, pad_edge=False)
    for column in lines.columns[3:]:
        column.justify, column.no_wrap = "right", True
    lines.columns[0].no_wrap = lines.columns[1].no_wrap = True
    for id, own in grouped(records, itemgetter("statement")).items():
        total = tally(own)
        digits = ["-" if value is None else str(int(value)) for value in (total.digits, total.fast_digits)]
        counts = [f"{total.held}/{total.claims}", f"{total.refuted}/{total.twins}"]
        mark, style = ("ok", None) if total.passed else ("FAIL", "bold red")
        lines.add_row(mark, id, statement(id, lang).title.rpartition(" · ")[2], *counts, *digits, style=style)
    console.print(lines, soft_wrap=False)

    if found := errata(records):
        console.print("\n" + t("Errata found"), style="bold")
    for record in found:
        said = "; ".join(t(twin["name"]) for twin in record["twins"])
        console.print(f"  {record['statement']}  {t('The notes')}: {said}\n    {t('Instead')}: {t(record['title'])}")

    for needs, waiting in grouped(result["not_run"], lambda record: tuple(record["needs"])).items():
        console.print("\n" + t("Not run, for lack of: {needs}", needs=", ".join(map(t, needs))), style="bold")
        for record in waiting:
            console.print(f"  {record['statement']}  {t(record['title'])}")

    failed = [record for record in records if record["failure"]]
    for record in failed[:SHOWN_FAILURES]:
        _print_failure(console, record, lang)
    if others := [record["id"] for record in failed[SHOWN_FAILURES:]]:
        console.print("\n" + t("These failed too:"), *others, sep="\n  ")

    console.print("\n" + verdict(records, lang), style="bold green" if result["passed"] else "bold red", end=" ")
    console.print(t("Seed {seed}, {seconds} s.", seed=result["seed"], seconds=round(result["seconds"])))
    if bound := chance(records, lang):
        console.print(bound)


def _print_failure(console: Console, record: Record, lang: str) -> None:
    t, failure = speaker(lang), record["failure"]
    console.print(f"\n{t(record['status'])}: {record['id']}", style="bold red")
    console.print(f"  {t(record['title'])}\n  {worded(failure, lang)}")
    for key in ("twin", "input", "traceback", "replay"):
        if key in failure:
            console.print(f"  {t(key)}: {failure[key]}")


def print_statements(claims: list[Claim], lang: str) -> None:
    console, t = _console(), speaker(lang)
    for id, own in grouped(claims, attrgetter("statement")).items():
        about = statement(id, lang)
        console.print(f"{id}  {about.title}", style="bold")
        if about.text:
            console.print(f"\n{about.text}\n\n{t('Conditions')}: {about.conditions}")
        for (file, line), (claim, *others) in grouped(own, attrgetter("location")).items():
            console.print(f"\n  [{t(claim.kind)}] {t(claim.title)}", style="bold")
            console.print(f"    {claim.id.removesuffix(f'/{claim.case}')}" + " (--thorough)" * claim.thorough)
            if claim.case:
                console.print(f"    {t('Models')}: {', '.join(str(each.case) for each in (claim, *others))}")
            console.print(f"    {t('False twins')}: {'; '.join(map(t, claim.twins))}\n    {file}:{line}")
        console.print()


def print_index(claims: list[Claim], lang: str) -> None:
    for id in grouped(claims, attrgetter("statement")):
        _console().print(f"{id:8} {statement(id, lang).title}")
