"""From TeX's tokens to the grammar's terminals: layout goes, words and numbers join, arguments get their braces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wilks.notes.finding.tokens import Token, closing_braces, latex
from wilks.notes.parsing.notation import ACCENTS, ENVIRONMENTS, GREEK, LAWS, LAYOUT, LETTERS, RELATIONS, SIGNS, WORDS
from wilks.notes.steps import Unreadable

MOST_TOKENS = 20_000
MOST_NESTING = 40

_ARGUMENTS = {"FRACTION": 2, "BINOMIAL": 2, "ROOT": 1, "ACCENT": 1, "_SUB": 1, "_SUP": 1}
_TYPED_OUT = [word for word in (*WORDS, *LAWS, "RSS", "SSE", "SSR", "SST", "MLE") if len(word) > 2 or word == "ln"]
_BARE_WORD = re.compile("|".join(sorted([*_TYPED_OUT, "LL", "Po"], key=len, reverse=True)))
_LAWS = {name.lower() for name in LAWS if len(name) > 2}
_BRACKETS = {r"\lbrace": r"\{", r"\lbrack": "[", r"\lparen": "("}
_NUMBER = re.compile(r"\d*\.\d+|\d+", re.ASCII)


class Lexeme(NamedTuple):
    kind: str
    value: str
    tex: str
    token: Token


def lexemes(found: list[Token]) -> list[Lexeme]:
    if len(found) > MOST_TOKENS:
        raise Unreadable("The formula has more than {limit} tokens.", limit=MOST_TOKENS)
    commented = {token.line for token in found if token.text == "%"}  # in Markdown, comments are still here
    kept, comment = [], None
    for token in found:
        comment = token.line if token.text == "%" else comment
        if not (token.line in commented and token.line == comment):
            kept.append(token)
    return list(_Lexer(kept, 0).all())


class _Lexer:
    def __init__(self, found: list[Token], depth: int) -> None:
        if depth > MOST_NESTING:
            raise Unreadable("The formula is nested more than {limit} deep.", limit=MOST_NESTING)
        self.found, self.depth, self.at = found, depth, 0
        self.braces = closing_braces(found)
        self.environments: list[bool] = []  # whether each open one has cells

    def all(self) -> Iterator[Lexeme]:
        while self.peek():
            yield from self.next()

    def peek(self) -> str:
        while self.at < len(self.found) and self.found[self.at].text.isspace():
            self.at += 1
        return self.found[self.at].text if self.at < len(self.found) else ""

    def skip(self, text: str) -> bool:
        if self.peek() != text:
            return False
        self.at += 1
        return True

    def upcoming(self) -> str:
        """The characters that follow at once, up to a command."""
        texts = (token.text if len(token.text) == 1 else " " for token in self.found[self.at : self.at + 60])
        return "".join(texts)

    def raw_argument(self) -> list[Token]:
        if not self.peek():
            return []
        start, end = self.at, self.braces.get(self.at)
        self.at = (end or start) + 1
        return self.found[start + 1 : end] if end else [self.found[start]]

    def inner(self, found: list[Token]) -> list[Lexeme]:
        return list(_Lexer(found, self.depth + 1).all())

    def argument(self) -> list[Lexeme]:
        """A group, a single character, or a command with its own arguments."""
        if self.peek().startswith("\\"):
            self.depth += 1
            taken = self.next() if self.depth <= MOST_NESTING else self.inner([])
            self.depth -= 1
            return taken
        return self.inner(self.raw_argument())

    def next(self) -> list[Lexeme]:
        token = self.found[self.at]
        text = token.text
        if token.fault:
            self.at += 1
            return [Lexeme("FAULT", text, text, token)]
        if text == "{" and self.at in self.braces:
            return self.group(token)
        if len(text) == 1 and (run := self.run(token)):
            return [run]
        self.at += 1
        if text in LAYOUT:
            return self.layout(token)
        if text.startswith((r"\begin{", r"\end{")):
            return self.environment(token)
        if text in RELATIONS:
            note = self.raw_argument() if text == r"\xrightarrow" else None
            return [Lexeme("RELATION", RELATIONS[text], text if note is None else r"\to", token)]
        if text in SIGNS or text in ACCENTS:
            return self.sign(token)
        if text in LETTERS or (text.isalpha() and len(text) == 1 and not "가" <= text <= "힣") or text in "∞∂∇∑∏∫":
            return [Lexeme("NAME", LETTERS.get(text, text), text, token)]
        if text.isalpha():
            return [_word(text, rf"\text{{{text}}}", token, prose=True)]
        if text[1:].isalpha():
            known = text[1:] in WORDS or text[1:].lower() in _LAWS
            return [Lexeme("NAME", WORDS.get(text[1:], text[1:]) if known else text, text, token)]
        return [Lexeme("STOP" if text == "." else "STRAY", text, text, token)]

    def group(self, token: Token) -> list[Lexeme]:
        inside = self.raw_argument()
        if inside and inside[0].text == r"\rm":
            return self.styled(token._replace(text=r"\mathrm"), inside[1:])
        return _grouped(self.inner(inside), token)

    def run(self, token: Token) -> Lexeme | None:
        """Several characters that are one terminal."""
        upcoming = self.upcoming()
        if match := _NUMBER.match(upcoming):
            kind, value = "NUMBER", match[0]
        elif match := re.match(r"\.{2,}", upcoming):
            kind, value = "DOTS", "…"
        elif match := re.match(r":=|=:|==|<=|>=", upcoming):
            kind, value = "RELATION", {"<=": "≤", ">=": "≥"}.get(match[0], "=")
        elif match := re.match("=>", upcoming):
            kind, value = "BREAK", "⇒"
        elif match := _BARE_WORD.match(upcoming):
            kind, value = "NAME", WORDS.get(match[0], match[0])
        else:
            return None
        self.at += match.end()
        return Lexeme(kind, value, match[0], token)

    def sign(self, token: Token) -> list[Lexeme]:
        text = token.text
        kind = SIGNS.get(text, "ACCENT")
        value = {"ACCENT": ACCENTS.get(text), "MARK": "!" if text == "!" else "'", "SIGN": "+" if text == "+" else "-"}
        made = [Lexeme(kind, value.get(kind) or _BRACKETS.get(text, text), text, token)]
        if kind == "_ROW" and (spacing := re.match(r"\[-?[\d.]+ ?[a-z]{2}\]", self.upcoming())):
            self.at += spacing.end()
        if kind == "ROOT" and (degree := re.match(r"\[(\w)\]", self.upcoming())):
            self.at += degree.end()
            made = [Lexeme(kind, degree[1], text + degree[0], token)]
        for _ in range(_ARGUMENTS.get(kind, 0)):
            argument = self.argument()
            if kind == "_SUP" and argument and all(part.kind == "MARK" for part in argument):
                return [part._replace(tex="'") for part in argument]
            if kind == "_SUP" and [part.kind for part in argument] == ["TIMES"]:
                argument = [argument[0]._replace(kind="NAME", value="*")]
            if kind in ("_SUB", "_SUP") and not argument:
                return []
            made += _braced(argument, token)
        return made

    def layout(self, token: Token) -> list[Lexeme]:
        role = LAYOUT[token.text]
        if role == "alone":
            if token.text in (r"\left", r"\right"):
                self.skip(".")
            return []
        self.skip("*")
        if role == "with_argument":
            self.raw_argument()
            return []
        if role == "note":
            note, base = self.inner(self.raw_argument()), self.argument()
            if token.text == r"\underset" and base and base[-1].kind == "NAME":  # the variable of a max
                return [*base, Lexeme("_SUB", "_", "_", token), *_braced(note, token)]
            return _annotated(base, note)
        if role == "brace":
            inside = self.argument()
            if self.skip("_") or self.skip("^"):
                self.raw_argument()
            return _grouped(inside, token)
        if self.peek() in ACCENTS or self.peek() in LAYOUT:
            return self.argument()
        return self.styled(token, self.raw_argument())

    def styled(self, font: Token, inside: list[Token]) -> list[Lexeme]:
        role, content = LAYOUT[font.text], latex(token.text for token in inside)
        tex, word = f"{font.text}{{{content}}}", re.sub(r"\\[,;! ]|[~. -]", "", content)
        if word == "1" and font.text != r"\mathrm":
            return [Lexeme("NAME", "𝟙", tex, font)]
        if word == "R" and font.text == r"\mathbb":
            return [Lexeme("NAME", "ℝ", tex, font)]
        if role == "text" and not word:
            return [Lexeme("SPACE", " ", "\\ ", font)]
        if word.isalpha() and (len(word) > 1 or role == "text") and role != "bold":
            return [_word(word, tex, font, prose=role == "text" or " " in content)]
        if role == "text":
            return [Lexeme("TEXT", content, tex, font)]
        parts = self.inner(inside)
        if role == "bold":
            return [
                part._replace(kind="BOLD", tex=rf"\boldsymbol{{{part.tex}}}") if part.kind == "NAME" else part
                for part in parts
            ]
        return [parts[0]._replace(tex=tex)] if len(parts) == 1 else parts

    def environment(self, token: Token) -> list[Lexeme]:
        name = token.text[token.text.index("{") + 1 : -1]
        if token.text.startswith(r"\end"):
            return [Lexeme("_END", name, token.text, token)] if self.environments and self.environments.pop() else []
        kind = ENVIRONMENTS.get(name)
        before = [other.text for other in self.found[max(0, self.at - 3) : self.at - 1] if not other.text.isspace()]
        if name == "array" and before and SIGNS.get(before[-1]) == "OPEN":
            kind = "MATRIX"
        columns = name in ("array", "alignat", "alignedat") and self.peek() == "{"
        tex = token.text + (f"{{{latex(part.text for part in self.raw_argument())}}}" if columns else "")
        self.environments.append(kind is not None)
        return [Lexeme(kind, name, tex, token)] if kind else []


def _word(word: str, tex: str, token: Token, prose: bool) -> Lexeme:
    known = word in WORDS or word.lower() in _LAWS or (word.isascii() and (word.isupper() or len(word) == 1))
    if prose and not known:
        return Lexeme("TEXT", word, tex, token)
    return Lexeme("NAME", WORDS.get(word, word if word.lower() in _LAWS else GREEK.get(word, word)), tex, token)


def _braced(inside: list[Lexeme], token: Token) -> list[Lexeme]:
    return [Lexeme("_LBRACE", "{", "{", token), *inside, Lexeme("_RBRACE", "}", "}", token)]


def _grouped(inside: list[Lexeme], token: Token) -> list[Lexeme]:
    """Braces matter only around an expression: not around one sign, or a whole equation."""
    depth, whole = 0, False
    for part in inside:
        depth += (part.kind in ("_LBRACE", "OPEN")) - (part.kind in ("_RBRACE", "CLOSE"))
        whole |= part.kind == "RELATION" and depth == 0
    return inside if len(inside) <= 1 or whole else _braced(inside, token)


def _annotated(base: list[Lexeme], note: list[Lexeme]) -> list[Lexeme]:
    """A note means nothing, unless it says that a relation is approximate or holds under a hypothesis."""
    words = {part.value.lower() for part in note}
    approximate = {"a", "approx", r"\cdot", ".", "asy", "asymp", "asym", "d", "∞", "?"} & words
    if approximate and [part.kind for part in base] == ["RELATION"] and not {"i", "e"} & words:
        return [base[0]._replace(value="≈", tex=r"\approx")]
    return base
