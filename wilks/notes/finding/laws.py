"""A law that prose breaks apart, put back as one formula."""

import re

from wilks.notes.finding.formulas import Formula, Heading
from wilks.notes.finding.tokens import latex, tokens
from wilks.notes.parsing.notation import LAWS, LAYOUT

_NAME = "|".join(name for name in LAWS if name.isascii())
_NAMED_OUTSIDE = re.compile(
    rf"""(?P<tilde>\\sim[ ]*\$[ ]*(?:i\.?i\.?d\.?[ ]*)?)?
    (?<![\w\\{{])(?P<name>{_NAME})(?P<space>[ ]?)
    (?:\$\((?P<inside>[^$\n]{{1,80}})\)\$ | \((?P<outside>[\d., ]{{0,9}}\$[^()\n]{{1,80}}\$[\d., ]{{0,9}})\))""",
    re.VERBOSE,
)
# Most single letters, as in P(A) and F(x), are something else when they stand alone.
_LAW = re.compile(rf"\\?(?:N|U|(?=\w\w)(?:{_NAME}))[(\[][^=<>]*[)\]][.,]?")
_SAMPLE = re.compile(r"([A-Za-z])_1,(?:\1_\d,)*(?:\\[lc]?dots[a-z]?|\.+|…),?\1_[nmN][.,]?")
_RANGE = re.compile(r"[<>]|\\[lg]eq?\b")
_LONGEST = 80


def with_whole_laws(text: str) -> str:
    """Authors leave mathematics to get a law's name upright: $X \\sim$ Poisson($\\lambda$)."""
    return _NAMED_OUTSIDE.sub(_formula, text)


def _formula(law: re.Match[str]) -> str:
    if len(law["name"]) < 3 and law["space"]:  # Model B ($n = 5$)
        return law[0]
    arguments = (law["inside"] or law["outside"]).replace("$", "")
    return (r"\sim " if law["tilde"] else "$") + rf"\mathrm{{{law['name']}}}({arguments})$"


def with_sampled_laws(items: list[Heading | Formula]) -> list[Heading | Formula]:
    """A sample beside a law is drawn from it: let $X_1, …, X_n$ be iid $N(0, 1)$. Korean has the law first."""
    joined = list(items)
    for at, sample in enumerate(items):
        if isinstance(sample, Formula) and _SAMPLE.fullmatch(_bare(sample)):
            between = items[at - 1]
            after_range = isinstance(between, Formula) and _RANGE.search(_bare(between))
            for beside in (at + 1, at - 2 if after_range else at - 1):
                law = joined[beside] if 0 <= beside < len(items) else None
                if isinstance(law, Formula) and _LAW.fullmatch(_bare(law)) and _are_close(sample, law):
                    tilde = tokens(r"\sim", law.tokens[0].file, law.tokens[0].line)
                    joined[beside] = law._replace(tokens=[*sample.tokens, *tilde, *law.tokens])
                    break
    return joined


def _bare(formula: Formula) -> str:
    """A short formula without its fonts, braces and spaces."""
    texts = (token.text for token in formula.tokens if token.text not in LAYOUT)
    return re.sub(r"[{} ~]|\\[ ;]", "", latex(texts)) if len(formula.tokens) < _LONGEST else ""


def _are_close(one: Formula, other: Formula) -> bool:
    first, second = one.tokens[0], other.tokens[0]
    return first.file == second.file and abs(first.line - second.line) <= 1
