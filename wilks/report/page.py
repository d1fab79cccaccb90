"""Arranging a run's records for the report's template."""

import inspect
import re
from operator import itemgetter
from typing import Any

from latex2mathml.converter import convert
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from proofs_as_tests.harness.claim import Claim
from wilks.pages import environment, render
from wilks.report.figures import PLOTS
from wilks.verification.statements import statement
from wilks.verification.tally import Record, chance, errata, grouped, tally, verdict, worded

FORMATTER = HtmlFormatter(style="friendly", cssclass="source", nobackground=True)


def render_report(result: dict[str, Any], claims: list[Claim], lang: str) -> str:
    records, declared = result["claims"], {claim.id: claim for claim in claims}
    return render(
        "report.html",
        lang,
        result=result,
        verdict=verdict(records, lang),
        chance=chance(records, lang),
        errata=errata(records),
        sections=[_section(id, own, declared, lang) for id, own in grouped(records, itemgetter("statement")).items()],
        heading=lambda id: statement(id, lang).title or id,
        worded=lambda finding: worded(finding, lang),
        formatter=FORMATTER,
    )


def _section(id: str, records: list[Record], declared: dict[str, Claim], lang: str) -> dict[str, Any]:
    about = statement(id, lang)
    kept: dict[str, Any] = {}
    for record in records:
        for name, data in record["data"].items():
            kept[name] = kept.get(name, {}) | data if isinstance(data, dict) else data
    checks = grouped(records, lambda record: declared[record["id"]].check).values()
    return {
        "about": about,
        "formulas": [Markup(convert(formula, display="block")) for formula in about.formulas],
        "total": tally(records),
        "figures": [(plot.image(kept[plot.kept], lang), plot.caption) for plot in PLOTS if plot.kept in kept],
        "checks": [{"records": own, "total": tally(own), "source": _source(declared[own[0]["id"]])} for own in checks],
    }


def _source(claim: Claim) -> Markup:
    return Markup(highlight(inspect.getsource(claim.function), PythonLexer(), FORMATTER))


def _typeset(text: str) -> Markup:
    """Titles are plain text, for the terminal. Here I_ψλ gets its subscript and I^ψψ its superscript."""
    lowered = re.sub(r"_([α-ω]{1,2}|jj|[nr](?![a-z]))", r"<sub>\1</sub>", str(escape(text)))
    return Markup(re.sub(r"\^([α-ω]{2}|-?½|\d+\.\d+)", r"<sup>\1</sup>", lowered))


environment.filters["typeset"] = _typeset
