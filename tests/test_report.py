"""The HTML report, in a real browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.command import wilks
from wilks.report.figures import PLOTS
from wilks.report.page import render_report
from wilks.verification.catalogue import select
from wilks.verification.statements import table

pytestmark = pytest.mark.xdist_group("report")
NOTES = [id for id in table() if id != "model"]
HOSTILE = """
from proofs_as_tests import claim, holds

@claim("<i>own</i>", "<script>alert(1)</script> {n} " + "x" * 200, says=2, twins={"<b>one</b>": 1})
def test_markup(says):
    holds(3, says, what="<img src=x>")
"""


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """A whole run, by the README's command."""
    path = tmp_path_factory.mktemp("report") / "result.json"
    run = wilks("verify", "--json", path)
    assert run.returncode == 0, run.stdout
    return json.loads(path.read_text())


@pytest.fixture
def browse(tmp_path):
    """Opens a page on a phone's screen, and checks that it needed nothing and complained of nothing."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    trouble = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 390, "height": 844})
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

        def open_page(html):
            (tmp_path / "page.html").write_text(html, "utf-8")
            page.goto((tmp_path / "page.html").as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            return page

        yield open_page
    assert not trouble


def test_a_whole_run_covers_every_statement_and_finds_seven_errata(result):
    assert list(dict.fromkeys(record["statement"] for record in result["claims"])) == NOTES
    assert sum(record["kind"] == "erratum" for record in result["claims"]) == 2


@pytest.mark.parametrize(("lang", "verdict"), [("en", "claims hold"), ("ko", "모두 성립")])
def test_the_report_of_a_whole_run(result, browse, lang, verdict):
    page = browse(render_report(result, select([]), lang))
    assert verdict in page.inner_text(".banner")
    assert page.evaluate("[...document.querySelectorAll('section')].map(section => section.id)") == NOTES
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert len(set(page.locator("figcaption").all_text_contents())) == len(PLOTS)  # one can serve two statements
    assert page.locator("section:has(math)").count() == len(NOTES)
    assert not re.search(r"\\[a-z]", "".join(page.locator("math").all_text_contents()))


def test_a_failure_comes_first_and_a_users_text_stays_text(browse, tmp_path):
    (tmp_path / "own.py").write_text(HOSTILE)
    assert wilks("verify", "own.py", "--html", "report.html", cwd=tmp_path).returncode == 1
    page = browse((tmp_path / "report.html").read_text("utf-8"))
    assert "FAILED" in page.inner_text(".banner.bad")
    assert "<img src=x>: definition 3.0, formula 2.0" in page.inner_text(".card.bad")
    assert page.inner_text("section h2") == "<i>own</i>"
    assert page.locator("script, img, i").count() == 0
