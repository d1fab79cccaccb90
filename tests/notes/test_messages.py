"""Every reason that the reader of formulas gives has its Korean."""

import ast
import re
from pathlib import Path

import wilks.notes
from wilks.language import korean


def sentences(file):
    tree = ast.parse(file.read_text("utf-8"))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings)
    return {text for text in texts if isinstance(text, str) and re.fullmatch(r"[A-Z{Λ].* .*(\.|\. \{cause\})", text)}


def test_every_reason_has_its_korean():
    said = {text for file in Path(wilks.notes.__file__).parent.rglob("*.py") for text in sentences(file)}
    assert "Its brackets are unbalanced." in said
    assert sorted(said - set(korean())) == []
