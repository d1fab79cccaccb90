"""From TeX's tokens to the grammar's terminals: layout goes, words and numbers join, arguments get their braces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wilks.notes.finding.tokens import Token, closing_braces, latex
from wilks.notes.parsing.notation import (
    ACCENTS,
    ENVIRONMENTS,
    GREEK,
    INDEPENDENT,
    LAWS,
    LAYOUT,
    LETTERS,
    PROSE,
    RELATIONS,
    SIGNS,
    WORDS,
)
from wilks.notes.parsing.spelling import respelled
from wilks.notes.steps import Remark, Unreadable

MOST_TOKENS = 20_000
MOST_NESTING = 40

_ARGUMENTS = {"FRACTION": 2, "BINOMIAL": 2, "ROOT": 1, "ACCENT": 1, "_SUB": 1, "_SUP": 1}
_LAWS = {name.lower() for name in LAWS if len(name) > 2}
_TYPED_OUT = [word for word in (*WORDS, *LAWS, "RSS", "SSE", "SSR", "SST", "MLE") if len(word) > 2]
_CALLED_LAWS = [rf"{name}(?= ?\()" for name in _LAWS if len(name) > 3]
_BARE_WORD = re.compile("|".join([*_CALLED_LAWS, *sorted([*_TYPED_OUT, "ln", "LL", "Po"], key=len, reverse=True)]))
_BARE_PROSE = re.compile(rf"(?:i\.?i\.?d\.?|{'|'.join(map(re.escape, PROSE))})(?![A-Za-z_^(])")
_BRACKETS = {r"\lbrace": r"\{", r"\lbrack": "[", r"\lparen": "("}
_NUMBER = re.compile(r"[1-9]\d{0,2}(?:\{,\}\d{3})+(?:\.\d+)?(?!\d)|\d*\.\d+|\d+", re.ASCII)
_WITH_LIMITS = ("∑", "∏", "∫", "Σ", "Π", "max", "min", "arg", "argmax", "argmin", "lim", "E")
_UNDER_A_BRACE = [rf"\begin{{{name}}}" for name in ("array", "aligned", "split", "gathered", "matrix")]


class Lexeme(NamedTuple):
    kind: str
    value: str
    tex: str
    token: Token


def lexemes(found: list[Token]) -> list[Lexeme]:
    if len(found) > MOST_TOKENS:
        raise Unreadable("The formula has more than {limit} tokens.", limit=MOST_TOKENS)
    return list(_with_laws(list(_Lexer(respelled(found), 0).all())))


def _with_laws(found: list[Lexeme]) -> Iterator[Lexeme]:
    """The word iid means nothing beside a tilde, and stands for one where there is none."""
    solid = [at for at, part in enumerate(found) if part.kind not in ("SPACE", "GAP", "_CELL")]
    around = {at: (found[before], found[after]) for before, at, after in zip(solid, solid[1:], solid[2:], strict=False)}
    for at, part in enumerate(found):
        if part.kind != "TEXT" or part.value.lower() not in INDEPENDENT:
            yield part
        elif at in around and around[at][0].kind != "RELATION" and around[at][1].value in LAWS:
            yield Lexeme("RELATION", "∼", r"\sim", part.token)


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
        if text == r"\Sexpr":
            token = token._replace(fault=Remark("A part of it is code, which is not run."))
        if token.fault:
            self.at += 1
            return [Lexeme("FAULT", text, text, token)]
        if text == "{" and self.at in self.braces:
            return _grouped(self.inner(self.raw_argument()), token)
        if len(text) == 1 and (run := self.run(token)):
            return [run]
        self.at += 1
        if text in LAYOUT:
            return self.layout(token)
        if text.startswith((r"\begin{", r"\end{")):
            return self.environment(token)
        if text in RELATIONS:
            return self.relation(token)
        if text == r"\{" and self.peek() in _UNDER_A_BRACE:
            self.at += 1
            return self.environment(self.found[self.at - 1], "CASES")
        if text == "_" and (combinations := self.combinations(token)):
            return combinations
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

    def relation(self, token: Token) -> list[Lexeme]:
        arrow = token.text == r"\xrightarrow"
        sign = Lexeme("RELATION", RELATIONS[token.text], r"\to" if arrow else token.text, token)
        scripted = sign.value != "=" and (self.skip("_") or self.skip("^"))
        return _annotated([sign], self.inner(self.raw_argument())) if arrow or scripted else [sign]

    def combinations(self, token: Token) -> list[Lexeme]:
        """ₙCₓ, if the underscore just passed has nothing to hang on."""
        start, before = self.at, self.before()
        if (
            before[-2:] == ["{", "}"]
            or not before
            or before[-1] in RELATIONS
            or before[-1] in SIGNS
            or before[-1] == r"\,"
        ):
            above, letter = self.raw_argument(), self.peek()
            self.skip(r"\mathrm")
            if (
                letter in ("C", r"\mathrm")
                and latex(part.text for part in self.raw_argument()) == "C"
                and self.skip("_")
            ):
                arguments = [*_braced(self.inner(above), token), *_braced(self.argument(), token)]
                return [Lexeme("BINOMIAL", r"\binom", r"\binom", token), *arguments]
        self.at = start
        return []

    def before(self) -> list[str]:
        """The few tokens before the one just passed."""
        return [other.text for other in self.found[max(0, self.at - 4) : self.at - 1] if not other.text.isspace()]

    def run(self, token: Token) -> Lexeme | None:
        """Several characters that are one terminal."""
        upcoming = self.upcoming()
        if match := _NUMBER.match(upcoming):
            kind, value = "NUMBER", match[0].replace("{,}", "")
        elif match := re.match(r"\.{2,}", upcoming):
            kind, value = "DOTS", "…"
        elif match := re.match(r":=|=:|==|<=|>=", upcoming):
            kind, value = "RELATION", {"<=": "≤", ">=": "≥"}.get(match[0], "=")
        elif match := re.match("=>", upcoming):
            kind, value = "BREAK", "⇒"
        elif match := _BARE_PROSE.match(upcoming):
            kind, value = "TEXT", match[0].replace(".", "")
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
            if kind in ("_SUB", "_SUP") and [part.kind for part in argument] in (["TIMES"], ["SIGN"]):
                argument = [argument[0]._replace(kind="NAME", value="*" if argument[0].kind == "TIMES" else "±")]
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
            if base and base[0].kind == "NAME" and base[0].value in _WITH_LIMITS:
                script = ("_SUB", "_") if token.text == r"\underset" else ("_SUP", "^")
                return [*base, Lexeme(*script, script[1], token), *_braced(note, token)]
            return _annotated(base, note)
        if role == "brace":
            inside = self.argument()
            if self.skip("_") or self.skip("^"):
                self.raw_argument()
            return _grouped(inside, token)
        if self.peek() in ACCENTS or self.peek() in LAYOUT:
            return self.argument()
        if token.text == r"\rm" and self.peek() != "{":
            start = self.at
            self.at += len(re.split(r"[^A-Za-z.]", self.upcoming())[0])
            return self.styled(token._replace(text=r"\mathrm"), self.found[start : self.at])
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

    def environment(self, token: Token, kind: str | None = None) -> list[Lexeme]:
        name = token.text[token.text.index("{") + 1 : -1]
        if token.text.startswith(r"\end"):
            if self.environments and self.environments.pop():
                return [Lexeme("_END", name, token.text, token)]
            if [other.text for other in self.found[self.at : self.at + 3] if other.text != " "][:2] == [
                r"\right",
                r"\}",
            ]:
                self.skip(r"\right")  # the brace beside a system of equations
                self.skip(r"\}")
            return []
        kind, before = kind or ENVIRONMENTS.get(name), self.before()
        if name == "array" and not kind and before and SIGNS.get(before[-1]) == "OPEN":
            kind = "MATRIX"
        columns = name in ("array", "alignat", "alignedat") and self.peek() == "{"
        tex = token.text + (f"{{{latex(part.text for part in self.raw_argument())}}}" if columns else "")
        self.environments.append(kind is not None)
        return [Lexeme(kind, name, tex, token)] if kind else []


def _word(word: str, tex: str, token: Token, prose: bool) -> Lexeme:
    known = word in WORDS or word.lower() in _LAWS or (word.isascii() and (word.isupper() or len(word) == 1))
    if word.lower() in INDEPENDENT or (prose and not known):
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
    approximate |= {"h"} & words if [part.value for part in base] == ["="] else set()
    if (
        approximate
        and [part.kind for part in base] == ["RELATION"]
        and base[0].value in "=∼"
        and not {"i", "e"} & words
    ):
        return [base[0]._replace(value="≈", tex=r"\approx")]
    return base
