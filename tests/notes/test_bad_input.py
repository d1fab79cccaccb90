"""Bad input gets its cause named and costs only itself: no traceback, no hang and no pass."""

from itertools import pairwise

import pytest

from wilks.notes.checking import check
from wilks.notes.steps import Unreadable

RIGHT = r"$(a + b)^2 = a^2 + 2ab + b^2$"
LETTERS = "abcdefghijklmnopqrstuvwxyz"
TRIPLING = "".join(rf"\def\m{one}{{\m{other}\m{other}\m{other}}}" for one, other in pairwise(LETTERS))


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_costs_only_itself(steps, cause):
    *broken, right = steps
    assert right.status == "holds"
    assert {step.status for step in broken} == {"unchecked"}
    assert cause in broken[0].reason()


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        pytest.param(r"$1 = \frac{1}{2$", "unbalanced", id="brace"),
        pytest.param(r"$1 = (1$", "unbalanced", id="bracket"),
        pytest.param(r"$1 = 2 and so on", "never closed", id="dollar"),
        pytest.param(r"\[ 1 = 2", "never closed", id="display"),
        pytest.param(r"\begin{align} 1 &= 2", "never closed", id="environment"),
        pytest.param(r"$1 = \frac{1}$", "is not read", id="missing argument"),
        pytest.param(r"\def\again{\again} $1 = \again$", "does not stop expanding", id="loop"),
        pytest.param(r"\def\more{1 + \more} $1 = \more$", "does not stop expanding", id="growing loop"),
        pytest.param(TRIPLING + r"$1 = \ma$", "does not stop expanding", id="tripling"),
        pytest.param("$1 = " + "(" * 41 + "1" + ")" * 41 + "$", "more than 40 deep", id="deep brackets"),
        pytest.param("$1 = " + "{" * 3000 + "1" + "}" * 3000 + "$", "more than 40 deep", id="deep braces"),
        pytest.param("$1 = " + r"\hat" * 3000 + " x$", "more than 40 deep", id="deep accents"),
        pytest.param("$1 = 1" + "^1" * 300 + "$", "more than 40 deep", id="deep scripts"),
        pytest.param("$1 = " + "1 + " * 1100 + "1$", "more than 2000 symbols", id="long side"),
        pytest.param("$1 = " + "1+" * 11_000 + "1$", "more than 20000 tokens", id="long formula"),
        pytest.param("$1 = 9^{9^{9^{9^9}}}$", "too large", id="tower"),
        pytest.param(r"$1 = \int_0^\infty \sin(t) \, dt$", "does not settle", id="integral"),
    ],
)
def test_a_bad_formula_costs_only_itself(tmp_path, name, broken, cause):
    assert_costs_only_itself(check(saved(tmp_path, name, f"{broken}\n\n{RIGHT}")), cause)


def test_a_formula_that_code_completes_is_not_judged(tmp_path):
    assert_costs_only_itself(check(saved(tmp_path, "a.Rmd", f"$1 + 1 = 3 `r 2 / 3`$ {RIGHT}")), "code")


def test_a_display_left_open_does_not_swallow_the_next(tmp_path):
    page = f"$$ 1 = 2\n\nText.\n\n$$\n{RIGHT.strip('$')}\n$$"
    assert_costs_only_itself(check(saved(tmp_path, "a.md", page)), "never closed")


def test_nesting_up_to_the_limit_is_read(tmp_path):
    (step,) = check(saved(tmp_path, "a.tex", "$1 + 1 = " + "(" * 40 + "2" + ")" * 40 + "$"))
    assert step.status == "holds"


@pytest.mark.parametrize("how", ["relative", "absolute", "link"])
def test_input_stays_in_the_folder(tmp_path, how):
    outside = saved(tmp_path, "outside.tex", "$12345 = 1$")
    name = {"relative": "../outside", "absolute": outside.as_posix(), "link": "link"}[how]
    document = saved(tmp_path, "notes/a.tex", rf"\input{{{name}}} {RIGHT}")
    if how == "link":
        document.with_name("link.tex").symlink_to(outside)
    steps = check(document)
    assert_costs_only_itself(steps, "outside the document's folder")
    assert "12345" not in repr(steps)


@pytest.mark.parametrize(("name", "cause"), [("a", "takes itself in"), ("b", "takes itself in"), ("c", "no such file")])
def test_an_input_that_cannot_be_read_is_named(tmp_path, name, cause):
    saved(tmp_path, "b.tex", r"\input{a}")
    assert_costs_only_itself(check(saved(tmp_path, "a.tex", rf"\input{{{name}}} {RIGHT}")), cause)


def test_inputs_are_limited_in_number(tmp_path):
    saved(tmp_path, "empty.tex", "%")
    assert_costs_only_itself(check(saved(tmp_path, "a.tex", r"\input{empty}" * 201 + RIGHT)), "at most 200 files")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        pytest.param("a.docx", RIGHT, "Only these kinds of file", id="kind"),
        pytest.param("a.tex", bytes(range(256)), "not text", id="binary"),
        pytest.param("a.md", "x" * 2_000_001, "larger than 2 MB", id="size"),
        pytest.param("a.ipynb", '{"cells": [', "not a notebook", id="cut short"),
        pytest.param("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": [1]}]}', "not a notebook", id="cell"),
        pytest.param("a.ipynb", "[" * 100_000, "not a notebook", id="deep"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(tmp_path, name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        check(saved(tmp_path, name, content))
