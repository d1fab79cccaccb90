"""What users are told in place of a traceback, and how text reaches them: translated, and harmless."""

from collections.abc import Collection
from difflib import get_close_matches

from wilks.language import translate


class Refused(ValueError):
    """What the teacher gave cannot be used, and nothing is graded."""


class Unreadable(Exception):
    """One submission cannot be graded. It goes to review with this reason, in the assignment's language."""

    def __init__(self, text: str, **fields: object) -> None:
        super().__init__(text.format(**fields))
        self.text, self.fields = text, fields

    def reason(self, lang: str) -> str:
        return printable(translate(self.text, lang, **self.fields))


def unknown(kind: str, name: str, known: Collection[str]) -> Refused:
    return Refused(f"there is no {kind} {name!r}. Try {', '.join(get_close_matches(name, known) or known)}")


def printable(text: str) -> str:
    """A student's text on one line, with terminal controls and lone surrogates spelled out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
