"""The HTML report, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from proofs_as_tests.harness.trial import blank_record, try_claim
from tests.command import wilks
from wilks.report.figures import PLOTS
from wilks.report.page import render_report
from wilks.report.typeset import formula, prose, with_shared_glyphs
from wilks.verification import catalogue
from wilks.verification.documents import read_sheet
from wilks.verification.result import gathering
from wilks.verification.statements import NOTES, group_of, table, worked_formulas

pytestmark = pytest.mark.xdist_group("large Gamma")  # one figure reads the simulation that this group has made
STATEMENTS = [id for id in table() if group_of(id) == NOTES]
WITH_FIGURES = {
    "thm-1.6/variance-with-the-nuisance-known/Gamma",
    "thm-1.8/profile-interval-inverts-the-test/Gamma",
    "thm-1.8/gamma-lr-tends-to-chi-square",
    "exa-1.9/neyman-scott-limit",
    "reg-3/joint-law",
}
HOSTILE_CLAIM = """
from proofs_as_tests import claim, holds

@claim("<i>own</i>", "<script>alert(1)</script> {n} " + "x" * 200, says=2, twins={"<b>one</b>": 1})
def test_markup(says):
    holds(1, 1)
    holds(3, says, what="<img src=x>")
"""
HOSTILE_DOCUMENT = r"""
# <script>alert(1)</script> 포아송

$X_i \sim \mathrm{Poisson}(\lambda)$, $\hat\lambda = 2 \bar x$, $a = b + \text{<img src=x onerror=alert(1)>}$

$$\log L(\lambda) = \sum x_i \log \lambda - n \lambda + \text{상수}$$
"""


@pytest.fixture(scope="module")
def notes():
    """A result that covers the notes. Pytest runs every claim anyway, so only those with a figure run again here."""
    claims = catalogue.to_run([NOTES])
    with gathering([], 1, False, None) as result:
        for claim in claims:
            held = blank_record(claim) | {"status": "holds", "failure": None}
            result["claims"].append(try_claim(claim) if claim.id in WITH_FIGURES else held)
        result["steps"] = [step for id in worked_formulas() for step in read_sheet(id)]
    return result, claims


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def browse(browser, tmp_path):
    """Opens a page on a phone's screen, and checks that it needed nothing and complained of nothing."""
    trouble, page = [], browser.new_page(viewport={"width": 390, "height": 844})
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

    def open_page(html):
        (tmp_path / "page.html").write_text(html, "utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.evaluate(
            "[...document.querySelectorAll('use')].every(use => document.querySelector(use.href.baseVal))"
        )
        return page

    yield open_page
    assert not trouble


@pytest.mark.parametrize(
    ("lang", "answer"),
    [
        ("en", "Every theorem and exercise of the notes holds. 2 remarks are wrong as written. 5 remarks need a"),
        ("ko", "노트의 정리와 연습문제는 모두 성립합니다. 설명 2곳은 적힌 그대로는 틀렸습니다. 설명 5곳에는 조건이"),
    ],
)
def test_the_report_of_the_notes(notes, browse, lang, answer):
    page = browse(render_report(*notes, lang))
    assert page.inner_text(".banner").startswith(answer)
    assert notes[0]["date"][:10] in page.inner_text(".banner")
    assert (page.locator(".remark.wrong").count(), page.locator(".remark.warn").count()) == (2, 5)
    assert "/" not in "".join(page.locator(".remark h3").all_text_contents())  # each is worded, not left as its id
    assert page.evaluate("[...document.querySelectorAll('section')].map(section => section.id)") == STATEMENTS
    assert page.locator("section:has(svg.math):has(a[href='#contents'])").count() == len(STATEMENTS)
    assert page.locator(".formulas code").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert len(set(page.locator("figcaption").all_text_contents())) == len(PLOTS)
    assert not re.search(r"\b[A-Za-z]_[A-Z]|\^", "".join(page.locator("summary").all_text_contents()))
    assert 8 <= len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 14
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_failures_come_first_and_a_users_text_stays_text(browse, tmp_path):
    (tmp_path / "own.py").write_text(HOSTILE_CLAIM)
    (tmp_path / "week3.md").write_text(HOSTILE_DOCUMENT, "utf-8")
    assert wilks("verify", "own.py", "week3.md", "--html", "report.html", cwd=tmp_path).returncode == 1
    page = browse((tmp_path / "report.html").read_text("utf-8"))
    assert page.inner_text(".banner.bad").startswith("FAILED")
    assert "own.py week3.md" in page.inner_text(".banner")
    of_the_claim, of_the_step = page.locator(".card.bad").all_inner_texts()
    assert "<img src=x>: definition 3.0, formula 2.0" in of_the_claim
    assert "week3.md:4" in of_the_step
    assert "not tried" in page.inner_text(".check.bad")
    assert "digits" not in page.inner_text(".check.bad")
    assert page.locator(".step.bad svg.math").count() == 1
    assert "<i>own</i>" in page.inner_text("section:not(.document) h2")
    assert page.locator("script, img, i").count() == 0


def test_a_formula_keeps_its_korean_as_text_and_broken_latex_as_typed():
    nested = r"\frac{1}{" * 30 + "x" + "}" * 30
    assert re.fullmatch(r"<svg.*</svg> 상수 항", formula(r"\log x + \text{상수 항}"))
    for broken in r"\frac{a", r"\frac{\text{합}}{n}", r"\text{<b>}", "x" * 5000, "{" * 900 + "}" * 900, nested:
        assert re.fullmatch("<code>[^<]*</code>", formula(broken))


def test_brackets_grow_around_a_fraction():
    def outlines(latex):
        return re.findall("<use [^>]*>", formula(latex))

    assert outlines(r"f(x) [1 + (\frac{a}{b})]") == outlines(r"f(x) \left[1 + \left(\frac{a}{b}\right)\right]") != []


def test_sharing_glyphs_loses_none():
    page = "".join(["<body>", formula(r"a\ \ell(\psi)"), formula(r"\ell + a"), "</body>"])
    shared = with_shared_glyphs(page)
    assert re.findall("<use [^>]*>", shared) == re.findall("<use [^>]*>", page)
    assert shared.count("<symbol") == len(set(re.findall('href="#([^"]*)"', page)))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("o_P(1)", "o<sub>P</sub>(1)"),
        ("n^(1/6)", "n<sup>1/6</sup>"),
        ("I^ψψ and ℓₚ", "I<sup>ψψ</sup> and ℓ<sub>p</sub>"),
        ("log_density <b>", "log_density &lt;b&gt;"),
        ("so Λ = n log(1 + t²) here", 'so <span class="whole">Λ = n log(1 + t²)</span> here'),
    ],
)
def test_indices_and_whole_formulas_in_a_sentence(text, html):
    assert html in prose(text)
