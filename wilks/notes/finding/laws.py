"""Authors often leave mathematics to get a law's name upright: $X \\sim$ Poisson($\\lambda$)."""

import re

from wilks.notes.parsing.notation import LAWS

_NAME = "|".join(name for name in LAWS if name.isascii())
_LAW = re.compile(
    rf"""(?P<tilde>\\sim[ ]*\$[ ]*(?:i\.?i\.?d\.?[ ]*)?)?
    (?<![\w\\{{])(?P<name>{_NAME})(?P<space>[ ]?)
    (?:\$\((?P<inside>[^$\n]{{1,80}})\)\$ | \((?P<outside>[\d., ]{{0,9}}\$[^()\n]{{1,80}}\$[\d., ]{{0,9}})\))""",
    re.VERBOSE,
)


def with_whole_laws(text: str) -> str:
    return _LAW.sub(_formula, text)


def _formula(law: re.Match[str]) -> str:
    if len(law["name"]) < 3 and law["space"]:  # Model B ($n = 5$)
        return law[0]
    arguments = (law["inside"] or law["outside"]).replace("$", "")
    return (r"\sim " if law["tilde"] else "$") + rf"\mathrm{{{law['name']}}}({arguments})$"
