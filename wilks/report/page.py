"""Arranging a run's result for the report's template."""

import inspect
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from wilks.pages import render
from wilks.report.typeset import formula, prose, with_shared_glyphs
from wilks.verification.answer import answer, evidence
from wilks.verification.result import Record, Result, misprints, steps_of
from wilks.verification.statements import group_of, group_title, statement
from wilks.verification.tally import grouped, lacking, reason, remarks, tally, worded

if TYPE_CHECKING:
    from proofs_as_tests.harness.claim import Claim

LIGHT, DARK = (
    HtmlFormatter(style=style, cssclass="source", nobackground=True) for style in ("friendly", "github-dark")
)


def render_report(result: Result, claims: list["Claim"], lang: str) -> str:
    records, declared = result["claims"], {claim.id: claim for claim in claims}
    by_statement = grouped(records, itemgetter("statement"))
    sections = [_section(statement_id, own, result, declared, lang) for statement_id, own in by_statement.items()]
    page = render(
        "report.html",
        lang,
        result=result,
        answer=answer(result, lang),
        evidence=evidence(result, lang),
        misprints=misprints(result),
        errata=remarks(records, "erratum", lang),
        caveats=remarks(records, "caveat", lang),
        lacking=lacking(result["not_run"], lang),
        groups=grouped(sections, lambda section: group_title(group_of(section["about"].id), lang)),
        documents=[_document(summary, steps_of(result, summary["file"])) for summary in result["documents"]],
        statement=partial(statement, lang=lang),
        worded=partial(worded, lang=lang),
        reason=partial(reason, lang=lang),
        formula=formula,
        prose=prose,
        light_code=LIGHT,
        dark_code=DARK,
    )
    return with_shared_glyphs(page)


def _section(id: str, records: list[Record], result: Result, declared: dict[str, "Claim"], lang: str) -> dict[str, Any]:
    from wilks.report.figures import figures  # matplotlib is slow to load, and a document's report has no figure

    checks = grouped(records, lambda record: declared[record["id"]].check).values()
    total = tally(records)
    return {
        "about": statement(id, lang),
        "chains": _chains([step for step in steps_of(result, None) if step["section"] == id]),
        "total": total,
        "passed": total.passed and all(step["section"] != id for step in misprints(result)),
        "figures": figures(records, lang),
        "checks": [{"records": own, "total": tally(own), "source": _source(declared[own[0]["id"]])} for own in checks],
    }


def _document(summary: Record, steps: list[Record]) -> dict[str, Any]:
    numbered = [step | {"number": number} for number, step in enumerate(steps, 1)]
    return summary | {"steps": numbered}


def _chains(steps: list[Record]) -> list[list[Record]]:
    """The steps of a = b = c belong together."""
    chains: list[list[Record]] = []
    for step in steps:
        if not (chains and step["continues"]):
            chains.append([])
        chains[-1].append(step)
    return chains


def _source(claim: "Claim") -> Markup:
    return Markup(highlight(inspect.getsource(claim.function), PythonLexer(), LIGHT))
