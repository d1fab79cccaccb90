"""Brings a formula's tokens to one spelling, before they are read."""

import unicodedata
from collections.abc import Iterator

from wilks.notes.finding.tokens import Token, tokens
from wilks.notes.parsing.notation import COMBINING_ACCENTS, PHRASES

_PHRASES = {tuple(token.text for token in tokens(phrase)): meaning for phrase, meaning in PHRASES.items()}
_STARTS = {phrase[0] for phrase in _PHRASES}
_LONGEST = max(map(len, _PHRASES))
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def respelled(found: list[Token]) -> list[Token]:
    return list(_without_phrases(_without_unicode(list(_without_comments(found)))))


def _without_comments(found: list[Token]) -> Iterator[Token]:
    """In Markdown they are still here, since a per cent sign in its prose begins none."""
    commented = None
    for token in found:
        if token.text == "%":
            commented = token.line
        elif token.line != commented:
            yield token


def _without_unicode(found: list[Token]) -> list[Token]:
    """σ̂² as \\hat σ^2, and a pasted 𝜃 as θ."""
    plain: list[Token] = []
    for token in found:
        if token.text.isascii() or len(token.text) > 1 or "가" <= token.text <= "힣" or token.text in "≠∉𝟙":
            plain.append(token)
            continue
        form = unicodedata.decomposition(token.text).partition(" ")[0]
        if form in _SCRIPTS:
            plain.append(token._replace(text=_SCRIPTS[form]))
        compatible = form in _SCRIPTS or form == "<wide>" or token.text >= "𝐀"
        for character in unicodedata.normalize("NFKD" if compatible else "NFD", token.text):
            if character in COMBINING_ACCENTS:
                plain.insert(-1, token._replace(text=COMBINING_ACCENTS[character]))
            elif unicodedata.category(character) != "Cf":  # such as a space of no width
                plain.append(token._replace(text=character))
    return plain


def _without_phrases(found: list[Token]) -> Iterator[Token]:
    at = 0
    while at < len(found):
        token = found[at]
        meaning, end = _phrase(found, at) if token.text in _STARTS else (None, at + 1)
        yield from [token] if meaning is None else tokens(meaning, token.file, token.line)
        at = end


def _phrase(found: list[Token], start: int) -> tuple[str | None, int]:
    """The meaning of the phrase that begins here, whatever its spaces, and where it ends."""
    texts: tuple[str, ...] = ()
    for end, token in enumerate(found[start : start + 2 * _LONGEST], start + 1):
        if not token.text.isspace():
            texts += (token.text,)
            if texts in _PHRASES:
                return _PHRASES[texts], end
    return None, start + 1
