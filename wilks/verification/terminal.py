"""What `wilks verify` prints: the details first and the answer last, where the eye comes to rest."""

from operator import itemgetter

from rich.console import Console
from rich.table import Table

from wilks.language import speaker
from wilks.verification.answer import answer, evidence
from wilks.verification.console import console
from wilks.verification.result import Record, Result, misprints, steps_of
from wilks.verification.statements import NOTES, Remark, group_of, group_title, statement
from wilks.verification.tally import grouped, lacking, reason, remarks, tally, worded

SHOWN_FAILURES = 10
SHOWN_UNCHECKED = 20  # of one document
STEP_STYLES = {"fails": "bold red", "unchecked": "yellow"}


def print_result(result: Result, lang: str) -> None:
    out, t, records = console(), speaker(lang), result["claims"]
    if records:
        _print_table(out, result, lang)
        _print_remarks(out, records, lang)
    _print_not_run(out, result, lang)

    failed = [record for record in records if record["failure"]]
    for record in failed[:SHOWN_FAILURES]:
        _print_failure(out, record, lang)
    if others := [record["id"] for record in failed[SHOWN_FAILURES:]]:
        out.print("\n" + t("These failed too:"), *others, sep="\n  ")
    for step in misprints(result):
        _print_step(out, step, lang)
    for document in result["documents"]:
        _print_document(out, document, steps_of(result, document["file"]), lang)

    out.print("\n" + answer(result, lang), style="bold green" if result["passed"] else "bold red")
    if records:
        run = t("Seed {seed}, {seconds} s.", seed=result["seed"], seconds=round(result["seconds"]))
        out.print(*evidence(result, lang), run, sep="\n")


def _print_table(out: Console, result: Result, lang: str) -> None:
    t, misprinted = speaker(lang), {step["section"] for step in misprints(result)}
    headings = ("", t("statement"), "", t("claims held"), t("twins refuted"), t("digits"), "fast")
    lines = Table(*headings, box=None, pad_edge=False)
    for column in lines.columns[3:]:
        column.justify, column.no_wrap = "right", True
    lines.columns[0].no_wrap = lines.columns[1].no_wrap = True
    groups = grouped(result["claims"], lambda record: group_of(record["statement"]))
    for group, records in groups.items():
        if len(groups) > 1 or group not in (NOTES, "model", None):
            lines.add_row("", "", group_title(group, lang), style="bold")
        for id, own in grouped(records, itemgetter("statement")).items():
            total = tally(own)
            digits = ["-" if value is None else str(int(value)) for value in (total.digits, total.fast_digits)]
            counts = [f"{total.held}/{total.claims}", f"{total.refuted}/{total.twins}" if total.twins else "-"]
            mark, style = ("ok", None) if total.passed and id not in misprinted else ("FAIL", "bold red")
            lines.add_row(mark, id, statement(id, lang).topic, *counts, *digits, style=style)
    out.print(lines, soft_wrap=False)


def _print_remarks(out: Console, records: list[Record], lang: str) -> None:
    t = speaker(lang)
    if found := [(record["id"], wording) for record in records for wording in record["remarks"]]:
        out.print()
        for id, wording in found:
            out.print(f"{id}: {worded({'wording': wording}, lang)}")
    for kind, heading in (("erratum", t("Wrong as written")), ("caveat", t("Right in its setting, with a condition"))):
        if of_this_kind := remarks(records, kind, lang):
            out.print("\n" + heading, style="bold")
        for record, remark in of_this_kind:
            out.print(f"  {record['statement']}  {remark.about}\n{remark_lines(remark, kind, lang)}")


def remark_lines(remark: Remark, kind: str, lang: str) -> str:
    t = speaker(lang)
    amendment = t("Correction") if kind == "erratum" else t("Condition to add")
    return f"    {t('The remark, in our words')}: {remark.says}\n    {amendment}: {remark.amendment}"


def _print_not_run(out: Console, result: Result, lang: str) -> None:
    t = speaker(lang)
    if slow := result["needs_thorough"]:
        out.print("\n" + t("Slow, and left for --thorough"), style="bold")
        out.print(*(f"  {record['id']}" for record in slow), sep="\n")
    for needs, records in lacking(result["not_run"], lang).items():
        out.print("\n" + t("Not run, for lack of: {needs}", needs=needs), style="bold")
        for id, own in grouped(records, itemgetter("statement")).items():
            what = t(own[0]["title"]) if len(own) == 1 else t("{count} claims", count=len(own))
            out.print(f"  {id}  {what}")


def _print_failure(out: Console, record: Record, lang: str) -> None:
    t, failure = speaker(lang), record["failure"]
    out.print(f"\n{t(record['status'])}: {record['id']}", style="bold red")
    out.print(f"  {t(record['title'])}\n  {worded(failure, lang)}")
    for key in ("twin", "input", "traceback", "replay"):
        if key in failure:
            out.print(f"  {t(key)}: {failure[key]}")


def _print_document(out: Console, document: Record, steps: list[Record], lang: str) -> None:
    """Each reading that a section was given, once; then what is unchecked; then, nearest the answer, what fails."""
    t, by_status = speaker(lang), grouped(steps, itemgetter("status"))
    if document["problem"]:
        out.print(_printable(document["problem"][lang]), style="bold red")
    explained = [step for step in by_status.get("holds", []) if step["reason"]]
    for first, *_ in grouped(explained, itemgetter("section", "reason")).values():
        out.print(_printable(f"{_place(first, lang)} {reason(first, lang)}"), style="dim")
    unchecked = by_status.get("unchecked", [])
    for step in unchecked[:SHOWN_UNCHECKED]:
        _print_step(out, step, lang)
    if more := len(unchecked[SHOWN_UNCHECKED:]):
        out.print(t("{file}: {count} more unchecked; --html shows them all.", file=document["file"], count=more))
    for step in by_status.get("fails", []):
        _print_step(out, step, lang)


def _print_step(out: Console, step: Record, lang: str) -> None:
    out.print(_printable(_place(step, lang)), style=STEP_STYLES[step["status"]], end=" ")
    out.print(f"{_printable(step['text'])}\n    {_printable(reason(step, lang))}")


def _place(step: Record, lang: str) -> str:
    return f"{step['file']}:{step['line']}: {speaker(lang)(step['status'])}:"


def _printable(text: str) -> str:
    """A document's text on one line, with nothing in it that a terminal would obey."""
    return "".join(letter if letter.isprintable() else "?" for letter in " ".join(text.split()))
