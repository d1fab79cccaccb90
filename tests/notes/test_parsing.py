"""The parser reads what is printed, however it was typed."""

from fractions import Fraction
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wilks.notes.finding.tokens import tokens
from wilks.notes.parsing import notation
from wilks.notes.parsing.chains import chains
from wilks.notes.parsing.lexemes import lexemes
from wilks.notes.steps import Unreadable

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def read(formula):
    return chains(lexemes(tokens(formula, comments=False)))


def structure(formula):
    found = [
        ([side.syntax for side in chain.sides], [sign.value for sign in chain.relations]) for chain in read(formula)
    ]
    assert not any(isinstance(side, Unreadable) for sides, _ in found for side in sides), found
    return found


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"\dfrac12 x^2_i = {a \over b}", r"\frac{1}{2} x_{i}^{2} = \frac{a}{b}"),
        (r"lnL = nlog\theta + {\rm Var}(X)", r"\log L = n \log \theta + \mathrm{Var}(X)"),
        (r"𝜃 = σ̂² + x̄ − ȳ" "\u200b", r"\theta = \hat\sigma^2 + \bar x - \bar y"),
        (r"a = \underset{i=1}{\overset{n}{\sum}} x_i", r"a = \sum_{i=1}^n x_i"),
        (r"a = \sum_\limits{i=1}^n x_i", r"a = \sum_{i=1}^n x_i"),
        (r"a = p^x {}_nC_x = {}_{n}\mathrm{C}_{x}", r"a = p^x \binom{n}{x} = \binom{n}{x}"),
        (r"\hat\theta_n^{\mathrm{MLE}} = 1{,}250", r"\hat\theta_{MLE} = 1250"),
        (r"f = 1_{[x > 0]} I_{\{x < \theta\}}(x)", r"f = \mathbb{1}(x > 0) \mathbb{1}(x < \theta)"),
        (r"\ell(\theta : x) \overset{\text{set}}{=} 0 \tag{2} \label{score}", r"\ell(\theta; x) = 0"),
        (r"\hat\theta \dot\sim N(0, 1)", r"\hat\theta \approx N(0, 1)"),
        (r"a \not= b", r"a \ne b"),
        (r"X_i \overset{i.i.d.}{\sim} N(0, 1)", r"X_i \sim N(0, 1)"),
        (r"X_i \sim \text{i.i.d. } N(0, 1)", r"X_i \sim N(0, 1)"),
        (r"X_i \sim_{iid} N(0, 1) \; i.i.d.", r"X_i \sim N(0, 1)"),
        (r"X_i \text{ iid } N(0, 1)", r"X_i \sim N(0, 1)"),
        (r"f = \theta x^\theta (0 < x < 1, \theta > 0)", r"f = \theta x^\theta, 0 < x < 1, \theta > 0"),
        (r"X \sim Poisson(\lambda)\ (\lambda > 0)", r"X \sim Poisson(\lambda), \lambda > 0"),
        (r"f = e^{-x} \ for \ x > 0", r"f = e^{-x}, x > 0"),
        (r"\begin{cases} a = b \\ c = d \end{cases}", "a = b, c = d"),
        (r"\left\{\begin{aligned} a &= b \\ c &= d \end{aligned}\right.", "a = b, c = d"),
        (r"\left.\begin{aligned} a &= b \\ c &= d \end{aligned}\right\}", "a = b, c = d"),
        (
            r"f = \begin{cases} x &, \text{if } x > 0, \\ 0 & otherwise. \end{cases}",
            r"f = \begin{cases} x & x > 0 \\ 0 \end{cases}",
        ),
        (r"a &= \left( b \right. \\ &\quad \left. - c \right) \\[2pt] &= d", "a = (b - c) = d"),
        (r"a &= b^n \\ &\quad \exp(-c) \\ &= d", r"a = b^n \exp(-c) = d"),
        (r"a &= b \\ \uncover<2->{&= \alert{c}}", "a = b = c"),
        (r"\begin{aligned}[t] a &= b \\* &= c \end{aligned}", "a = b = c"),
        (r"y^{(i)} = n RSS + SE(b)", r"y_i = n \mathrm{RSS} + \operatorname{SE}(b)"),
        (r"(1) \quad a = b \\ c = d \; (2.1) \\ e = f \cdots ③ \\ g = h \quad - (4)", "a = b, c = d, e = f, g = h"),
        (r"a = b \hspace{1cm} c = d \,\,\, e = f \;\&\; g = h", "a = b, c = d, e = f, g = h"),
        (r"\begin{aligned} a &= b \end{aligned} \begin{aligned} c &= d \end{aligned}", "a = b, c = d"),
        ("a &= b \\\n c &= d", "a = b, c = d"),
        (r"a = b + \text{terms free of the mean}", r"a = b + \mathrm{const}"),
        (r"a = n.p . \frac{1}{q}. b = c, i.e. d = e.", r"a = n.p.\frac{1}{q}, b = c, d = e"),
        (r"\pdv{\ell}{\sigma^2} = \qty(a)", r"\frac{\partial \ell}{\partial \sigma^2} = (a)"),
        (r"\dv[2]{x} f = \pdv{f}{x}{y}", r"\frac{d^2}{dx^2} f = \frac{\partial^2 f}{\partial x \partial y}"),
        (r"a &= b + \\ &+ c \\ -d &= e", "a = b + c, -d = e"),
        (r"a &= b && \text{by (1)} \\ &= c \quad \cdots (2) \\ &= d \;(\text{독립}) \\ &= e", "a = b = c = d = e"),
        (r"a &= b \quad (\because x = y) \\ &= c \quad \text{where } u = v \\ &= d", "a = b = c = d, x = y, u = v"),
        (r"a &= b \quad \text{so} \quad c = d \\ &= e", "a = b, c = d = e"),
        (r"a = b \Rightarrow c = d \to e = f", "a = b, c = d, e = f"),
    ],
)
def test_spellings_of_one_formula_read_alike(typed, plain):
    assert structure(typed) == structure(plain)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"a = x^23", r"a = x^{23}"),
        (r"a = \bar{x^2}", r"a = \bar{x}^2"),
        (r"a = b - (1)", "a = b"),
        (r"a = b(2)", "a = b"),
        (r"a = P(X > 1)", r"a = P, X > 1"),
        (r"a = p(x | y) |z|", r"a = p(x y) z"),
        (r"a = x_n C_k", r"a = x \binom{n}{k}"),
        (r"a = I_{n=1}(\theta)", r"a = \mathbb{1}(n = 1)"),
        (r"a \overset{H_0}{=} b", "a = b"),
    ],
)
def test_different_formulas_stay_apart(one, other):
    assert structure(one) != structure(other)


@pytest.mark.parametrize("broken", ["(b", "b]", r"\frac{b}", "b }", r"1\,000", "b - ", "b @"])
def test_a_broken_side_costs_only_itself(broken):
    sides = read(rf"a &= {broken} = x \\ &= c")[0].sides
    assert isinstance(sides[1].syntax, Unreadable)
    assert not isinstance(sides[0].syntax, Unreadable)
    assert not isinstance(sides[-1].syntax, Unreadable)


GAPS = st.sampled_from(["", " ", "\n", r"\,", r"\!", r" \displaystyle "])
BRACKETS = st.sampled_from(["(%s)", r"\left(%s\right)", r"\big[%s\big]", r"\left\{%s\right\}", r"\underbrace{%s}_{z}"])
OPERATIONS = {
    "%s + %s": lambda a, b: a + b,
    "%s - %s": lambda a, b: a - b,
    "-%s - -%s": lambda a, b: b - a,
    r"%s \cdot %s": lambda a, b: a * b,
    r"%s^2 \times %s": lambda a, b: a**2 * b,
    r"\frac{%s}{1 + %s^{2}}": lambda a, b: a / (1 + b**2),
    r"{%s \over %s^2 + 1}": lambda a, b: a / (1 + b**2),
    r"%s - \tfrac12|%s|": lambda a, b: a - abs(b) / 2,
}
LETTERS = {"x": Fraction(3, 7), "θ": Fraction(-5, 2)}


@st.composite
def combined(draw, operands):
    (left, a), (right, b) = draw(operands), draw(operands)
    form = draw(st.sampled_from(list(OPERATIONS)))
    printed = form % (draw(GAPS) + left, draw(GAPS) + right)
    return "{" + draw(BRACKETS) % printed + "}", OPERATIONS[form](a, b)


ATOMS = st.sampled_from(
    [("x", LETTERS["x"]), (r"\theta ", LETTERS["θ"]), ("12", Fraction(12)), ("0.25", Fraction(1, 4))]
)


def value(syntax):
    parts = [value(part) for part in syntax.parts if part.kind != "times"]
    plain = {
        "number": lambda: Fraction(syntax.text),
        "name": lambda: LETTERS[syntax.text],
        "sum": lambda: sum(parts),
        "term": lambda: prod(parts) * (-1 if syntax.text == "-" else 1),
        "fraction": lambda: parts[0] / parts[1],
        "bracket": lambda: abs(parts[0]) if syntax.text == "|" else parts[0],
    }[syntax.kind]()
    return plain ** value(syntax.sup) if syntax.sup else plain


@seeded
@given(st.recursive(ATOMS, combined, max_leaves=8))
def test_a_printed_expression_keeps_its_value(expression):
    printed, expected = expression
    ((sides, _),) = structure(f"y = {printed}")
    assert value(sides[1]) == expected


@seeded
@given(
    st.lists(st.tuples(st.sampled_from([" ", "\n", " \\\\\n&"]), st.sampled_from([" ", "\n"])), min_size=1, max_size=6)
)
def test_each_side_knows_the_line_where_it_begins(breaks):
    formula, lines = "y", [1]
    for before, after in breaks:
        formula += f"{before}={after}"
        lines.append(formula.count("\n") + 1)
        formula += "\\frac{a}\n{b}"
    (chain,) = read(formula)
    assert [side.lexemes[0].token.line for side in chain.sides] == lines


OTHERS = r"""x 1 C H I iid for 가 ² ̂ . % \sum \to \sim \xrightarrow \log \unknown \text{a} \begin{array} \end{array}
    \begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix} \begin{aligned} \end{aligned}"""
PIECES = [*notation.SIGNS, *notation.LAYOUT, *notation.PHRASES, *notation.ACCENTS, *OTHERS.split()]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from([*"{}()=x_^,&|", r"\\"]), max_size=25))
def test_any_tokens_are_read_or_refused_with_a_reason(pieces):
    for chain in read(" ".join(pieces)):
        assert len(chain.sides) == len(chain.relations) + 1
        for side in chain.sides:
            assert str(side.syntax)
