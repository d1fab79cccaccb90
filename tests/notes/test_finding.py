"""Every format gives the formulas that it prints, at the lines where they stand."""

import json
import unicodedata

import pytest

from wilks.notes.finding.files import read_document
from wilks.notes.finding.formulas import Formula
from wilks.notes.finding.tokens import latex


@pytest.fixture
def found(tmp_path):
    def formulas(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            (
                next(token.line for token in item.tokens if token.text.strip()),
                latex(token.text for token in item.tokens),
            )
            for item in read_document(path)
            if isinstance(item, Formula)
        ]

    return formulas


def test_latex_gives_its_mathematics_and_nothing_unprinted(found):
    page = r"""It costs \$5 or 5\% of $a$, % not $z$
    \(b\) and \[c\] \verb|$z$|
    \begin{verbatim} $z$ \end{verbatim} \iffalse $z$ \fi
    \begin{align*}
      d \text{ if $e$}
    \end{align*}
    \end{document} $z$"""
    assert found("a.tex", page) == [(1, "a"), (2, "b"), (2, "c"), (5, r"d \text{ if $e$}")]


def test_macros_expand_where_they_are_used(found, tmp_path):
    (tmp_path / "course.sty").write_text(r"\DeclareMathOperator{\V}{Var}")
    (tmp_path / "part.tex").write_text("\n\n\n\n$\\mean{y}$")
    page = r"""\usepackage{course}\newcommand{\mean}[2][n]{\bar{#2}_#1}\def\half#1{\frac{#1}{2}}
    $\V(\mean[m]{x})$ $\half n$
    \input{part}"""
    assert found("a.tex", page) == [(2, r"\operatorname{Var}(\bar{x}_m)"), (2, r"\frac{n}{2}"), (5, r"\bar{y}_n")]


@pytest.mark.parametrize("name", ["a.md", "a.qmd", "a.Rmd"])
def test_markdown_gives_its_mathematics_and_no_code(found, name):
    page = """---
title: $z$
---
Half, or 50%, of $a$ and `data$z + data$y` <!-- $z$ -->
```{r}
data$z + data$y
```
> $$
> b_1 * c_1
> =
> $$

`$d$` and $`e`$
```math
f
```
```{example, label="g"}
$g$
```
"""
    assert found(name, page) == [(4, "a"), (9, "b_1 * c_1 ="), (13, "d"), (13, "e"), (15, "f"), (18, "g")]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"\\[ a\_1 = \left\\{ b \right\\} \\]", r"a_1 = \left\{ b \right\}"),
        (r"$a = \part b$", r"a = \partial b"),
        ("```{dropdown} Solution\n$a = b$\n```", "a = b"),
        (r"\\( a &lt; b \\)", "a < b"),
        ("$$\n\na =\n\nb\n\n$$", "a = b"),
        (r"\begin{equation} a = b (\#eq:score) \end{equation}", "a = b"),
        (r"\begin{alignat}{2} a &= b \end{alignat}", "a &= b"),
        (r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} a = b \end{eq}", "a = b"),
        (r"\NewDocumentCommand{\half}{m}{#1/2} $a = \half{b}$", "a = b/2"),
    ],
)
def test_a_formula_comes_out_of_its_wrapping(found, typed, plain):
    assert [text for _, text in found("a.md", f"{typed}\n\nText.\n\n$$c$$")] == [plain, "c"]


def test_a_notebook_gives_the_lines_of_its_file(found):
    cells = [
        {"cell_type": "code", "source": ["'$z$'"]},
        {"cell_type": "markdown", "source": ["가능도\n", "$\\ell$\n", "\n", "$$\n", "b\n", "$$"]},
    ]
    saved = json.dumps({"cells": cells}, indent=1)
    lines = [line.strip() for line in saved.split("\n")]
    expected = [(lines.index(r'"$\\ell$\n",') + 1, r"\ell"), (lines.index(r'"b\n",') + 1, "b")]
    assert found("a.ipynb", saved) == expected


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
@pytest.mark.parametrize("typed", [r"Poisson$(\mu)$", r"Poisson($\mu$)", r"i.i.d. Poisson $(\mu)$"])
def test_a_law_named_outside_the_dollars_is_one_formula(found, name, typed):
    assert found(name, rf"Let $X \sim$ {typed}.") == [(1, r"X \sim \mathrm{Poisson}(\mu)")]


@pytest.mark.parametrize(
    ("page", "drawn"),
    [
        (r"Let $X_1, \dots, X_n$ be iid $N(0, 1)$.", True),
        (r"정규분포 $N(0, 1)$에서의 랜덤표본 $X_1, \dots, X_n$", True),
        (r"Given $X_1, \dots, X_n$, $\bar X$ is nearly $N(0, 1)$.", False),
        (r"$N(0, 1)$ $(n > 1)$에서의 랜덤표본 $X_1, \dots, X_n$", True),
        (r"Given $X_1, \dots, X_n$, find $P(A)$.", False),
        ("Take $X_1, \\dots, X_n$.\n\nThe prior is $N(0, 1)$.", False),
    ],
)
def test_a_sample_is_drawn_from_the_law_beside_it(found, page, drawn):
    assert [text for _, text in found("a.md", page) if r"\sim" in text] == [r"X_1, \dots, X_n\sim N(0, 1)"] * drawn


KOREAN = "# 포아송 분포의 최대가능도 추정\n\n로그가능도함수는 다음과 같다.\n$$\nl = n \\log λ + \\text{상수}\n$$\n"


@pytest.mark.parametrize(
    "saved",
    [
        KOREAN.encode("utf-8-sig"),
        KOREAN.encode("utf-16"),
        KOREAN.encode("cp949"),
        KOREAN.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", KOREAN),
    ],
    ids=["bom", "utf-16", "cp949", "crlf", "decomposed"],
)
def test_a_file_reads_alike_however_it_was_saved(found, saved):
    assert found("a.md", saved) == [(5, r"l = n \log λ + \text{상수}")]
