"""Mathematics for the HTML pages. Formulas are drawn as outlines, so they need no installed font and no network."""

import re
import unicodedata
from functools import lru_cache
from xml.etree import ElementTree

from markupsafe import Markup, escape
from ziamath.config import config
from ziamath.tex import tex2mml
from ziamath.zmath import Math

LONGEST = 2000  # characters of LaTeX; a longer formula is shown as it was typed
MOST_WORK = 8000  # symbols laid out, which takes under a second; past it, likewise
_EM = 20  # the size at which a formula is drawn; the page scales it with the text around it

config.precision = 2
config.math.color = "currentColor"

_RELATION = re.compile(r"\\sim(?![a-z])|\\overset\{\w+\}\{\\to\}")  # ziamath leaves no space around these
_BEYOND_THE_FONT = "[\u1100-\u11ff\u3000-\ud7ff]"  # Korean, Chinese and Japanese
_WORDS = re.compile(rf"\\(?:text[a-z]*|mbox|mathrm)\s*\{{([^{{}}]*{_BEYOND_THE_FONT}[^{{}}]*)\}}|({_BEYOND_THE_FONT}+)")
_TOKEN = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)\s*[][()]|\\sqrt\[\w+\]|\\[a-zA-Z]+|\\?.", re.DOTALL)
_TALL = {r"\frac", r"\dfrac", r"\binom", r"\sum", r"\prod", r"\int"}
_GLYPH = re.compile(r'<symbol id="([^"]+)".*?</symbol>')


@lru_cache(4096)
def formula(latex: str) -> Markup:
    """LaTeX as inline SVG. What cannot be typeset is shown as it was typed."""
    as_typed = Markup("<code>{}</code>").format(latex)
    if len(latex) > LONGEST:
        return as_typed
    pieces = [(piece, i % 3 == 0) for i, piece in enumerate(_WORDS.split(latex)) if piece and piece.strip()]
    try:
        return Markup(" ").join(_drawn(piece) if is_latex else piece for piece, is_latex in pieces)
    except Exception:  # broken LaTeX raises whatever the converter happens to trip on
        return as_typed


def _drawn(latex: str) -> Markup:
    if latex.count("{") != latex.count("}"):
        raise ValueError("unbalanced braces")
    mathml = tex2mml(_RELATION.sub(r"\\;\g<0>\\;", _with_tall_brackets(latex)))
    if _work(ElementTree.fromstring(mathml)) > MOST_WORK:
        raise ValueError("nested too deep")
    svg = Math(mathml, size=_EM).svgxml()
    _, top, width, height = (float(number) / _EM for number in svg.attrib["viewBox"].split())
    style = f"width: {width:.2f}em; vertical-align: {-top - height:.2f}em"
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "class": "math", "role": "img", "aria-label": latex, "style": style}
    return Markup(ElementTree.tostring(svg, encoding="unicode", short_empty_elements=False))


def _with_tall_brackets(latex: str) -> str:
    """Brackets grow around a fraction or a sum. A step's text has lost the sizes that its author gave them."""
    tokens, opened = _TOKEN.findall(latex), []
    for at, token in enumerate(tokens):
        if token in ("(", "[", "{"):
            opened.append(at)
        elif token in (")", "]", "}") and opened:
            start = opened.pop()
            if tokens[start] + token in ("()", "[]") and _TALL.intersection(tokens[start:at]):
                tokens[start], tokens[at] = r"\left" + tokens[start], r"\right" + token
    return "".join(tokens)


def _work(element: ElementTree.Element) -> int:
    """How many symbols ziamath will lay out: it goes through every row twice, and so through a row in a row 4 times."""
    passes = 2 if element.tag.endswith(("mrow", "mtd", "msqrt", "menclose", "mpadded", "mphantom")) else 1
    return 1 + passes * sum(map(_work, element))


def with_shared_glyphs(page: str) -> str:
    """The page with each glyph's outline written once, where every formula had its own copy."""
    glyphs = {found[1]: found[0] for found in _GLYPH.finditer(page)}
    shared = f'<svg width="0" height="0" style="position: absolute" aria-hidden="true">{"".join(glyphs.values())}</svg>'
    return _GLYPH.sub("", page).replace("</body>", shared + "</body>")


_OPERATOR = r" [=+−≤≥<>⪰⪯≻~→≠|] "
_AFTER_A_FUNCTION = r"(?<=log) |(?<=Var) |(?<=Cov) |(?<=\bE) |(?<=mean) (?=log )"
_BEFORE_A_FUNCTION = r"(?:(?<=\bn)|(?<=[α-ω)])) (?=log|mean log)"
_INSIDE_BRACKETS = r"(?<=[,;]) (?=(?:[^()]|\([^()]*\)){1,24}\))"
_JOINT = "|".join([_OPERATOR, _AFTER_A_FUNCTION, _BEFORE_A_FUNCTION, _INSIDE_BRACKETS])
_INLINE_FORMULA = re.compile(rf"(\S+(?:(?:{_JOINT})\S+)+|\S*[/−]\S*)")
_SUBSCRIPT = re.compile(r"(?<![A-Za-z]{2})(?<=\S)_([α-ω]{1,3}|[A-Za-z]{1,3}(?![A-Za-z_]))")
_SUPERSCRIPT = re.compile(r"\^(?:\(([^()]+)\)|([α-ω]{1,2}|[-−]?½|[-−]?\d+(?:\.\d+)?|[a-z]\b))")
_SMALL_LETTERS = re.compile("[ₐ-ₜᵢ-ᵪⱼ]+")  # few fonts have them


def prose(text: str) -> Markup:
    """A sentence written for the terminal: I_ψλ and n^(1/6) get their indices, and a formula stays on one line."""
    parts = _INLINE_FORMULA.split(text)
    kept_whole = Markup('<span class="whole">{}</span>')
    return Markup().join(kept_whole.format(_indexed(part)) if i % 2 else _indexed(part) for i, part in enumerate(parts))


def _indexed(text: str) -> Markup:
    html = _SUBSCRIPT.sub(r"<sub>\1</sub>", str(escape(text)))
    html = _SUPERSCRIPT.sub(lambda found: f"<sup>{(found[1] or found[2]).replace('-', '−')}</sup>", html)
    return Markup(_SMALL_LETTERS.sub(lambda found: f"<sub>{unicodedata.normalize('NFKC', found[0])}</sub>", html))
