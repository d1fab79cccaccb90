"""Which terminal a run of characters is: a number, a name such as log, or prose."""

import re

from wilks.notes.parsing.notation import ABBREVIATIONS, GREEK, INDEPENDENT, LAWS, PROSE, WORDS

_LAWS = {name.lower() for name in LAWS if len(name) > 2}
_CALLED_LAWS = [rf"{name}(?= ?\()" for name in sorted(_LAWS) if len(name) > 3]
_NAMES = sorted([*(word for word in (*WORDS, *LAWS) if len(word) > 2), *ABBREVIATIONS], key=len, reverse=True)
_RUN = re.compile(
    rf"""(?P<NUMBER> [1-9]\d{{0,2}} (?:\{{,\}}\d{{3}})+ (?:\.\d+)? (?!\d) | \d*\.\d+ | \d+ )
    | (?P<DOTS> \.\.+ )
    | (?P<RELATION> := | =: | == | <= | >= )
    | (?P<BREAK> => )
    | (?P<TEXT> (?: i\.?i\.?d\.? | {"|".join(map(re.escape, PROSE.split()))} ) (?![A-Za-z_^(]) )
    | (?P<NAME> [A-Z]{{3,}} | {"|".join([*_CALLED_LAWS, *_NAMES]).replace(" ", "[ ]")} )""",
    re.VERBOSE | re.ASCII,
)


def run(characters: str) -> tuple[str, str, str] | None:
    """The terminal with which these characters begin, if it takes several: its kind, value and spelling."""
    if not (match := _RUN.match(characters)):
        return None
    kind, typed = str(match.lastgroup), match[0]
    values = {
        "NUMBER": typed.replace("{,}", ""),
        "DOTS": "…",
        "RELATION": {"<=": "≤", ">=": "≥"}.get(typed, "="),
        "BREAK": "⇒",
        "TEXT": typed.replace(".", ""),
        "NAME": WORDS.get(typed, typed),
    }
    return kind, values[kind], typed


def word(letters: str, prose: bool) -> tuple[str, str]:
    """The kind and value of an upright word. In a font for prose, only a known one is a name."""
    law = letters.lower() in _LAWS
    known = law or letters in WORDS or (letters.isascii() and (letters.isupper() or len(letters) == 1))
    if letters.lower() in INDEPENDENT or (prose and not known):
        return "TEXT", letters
    return "NAME", WORDS.get(letters, letters if law else GREEK.get(letters, letters))


def command(text: str) -> str:
    """\\log is log. A command that is not known keeps its backslash, and so is no symbol of any model."""
    name = text[1:]
    return WORDS.get(name, name if name.lower() in _LAWS else text)
