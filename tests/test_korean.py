"""Whatever the lecturer reads has its Korean."""

import ast
import re
import tomllib
from dataclasses import astuple
from pathlib import Path
from string import Formatter

from jinja2 import nodes

import proofs_as_tests
import wilks
from wilks.language import korean
from wilks.pages import environment
from wilks.report.figures import PLOTS
from wilks.verification.catalogue import select
from wilks.verification.statements import remark_on, statement, table

CLAIMS, PRODUCT = Path(proofs_as_tests.__file__).parent, Path(wilks.__file__).parent
SYMBOLS = {"log", "exp", "max", "min", "sup", "diag", "cov", "var", "sxx", "sxy", "syy", "rss", "mle", "wald"}


def untranslated(texts):
    """Formulas need no entry."""
    words = {text: set(re.findall(r"[a-z]{3,}|\b(?:no|is|at|of)\b", text.lower())) - SYMBOLS for text in texts}
    assert words
    return sorted(text for text in words if words[text] and text not in korean())


def calls(folders, *names):
    trees = [ast.parse(file.read_text("utf-8")) for folder in folders for file in folder.rglob("*.py")]
    found = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [call for call in found if getattr(call.func, "id", None) in names]


def literals(expressions):
    return [node.value for node in expressions if isinstance(node, ast.Constant)]


def test_claims():
    claims = select([])
    assert not untranslated(text for claim in claims for text in (claim.title, claim.kind, *claim.twins))


def test_messages():
    made = calls(
        [CLAIMS, PRODUCT / "verification", PRODUCT / "report"],
        "Mismatch",
        "Fault",
        "Lacking",
        "remark",
        "t",
        "translate",
    )
    assert not untranslated(literals(call.args[0] for call in made))
    assert not untranslated(literals(text for call in calls([PRODUCT], "_counted") for text in call.args))
    assert not untranslated(plot.caption for plot in PLOTS)


def test_the_report():
    pages = [environment.parse(file.read_text("utf-8")) for file in PRODUCT.glob("templates/report*.html")]
    filtered = [node.node for page in pages for node in page.find_all(nodes.Filter) if node.name == "t"]
    constants = [
        part for node in filtered for part in (node, *node.iter_child_nodes()) if isinstance(part, nodes.Const)
    ]
    assert not untranslated(part.value for part in constants if part.value not in ("title", "name", "status", "kind"))


def test_statements():
    for id in table():
        about = statement(id, "ko")
        assert all(re.search("[가-힣]", text) for text in (about.title, about.text, about.conditions)), id
    for claim in select([]):
        if claim.kind in ("erratum", "caveat"):
            assert all(re.search("[가-힣]", text) for text in astuple(remark_on(claim.id, "ko"))), claim.id


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_an_entry_has_one_meaning_and_keeps_its_fields():
    for file in (PRODUCT / "ko").glob("*.toml"):
        for english, text in tomllib.loads(file.read_text("utf-8")).items():
            assert korean()[english] == text, f"{file.name} and another file differ"
            assert fields(english) == fields(text), english
