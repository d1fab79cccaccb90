"""A slip inside an abbreviation is never passed."""

import pytest

from wilks.notes.checking import check


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"\sum x_i^2 = x_1^2 + x_2^2 + \cdots + x_n^2", r"\sum x_i^2 = x_1^2 + x_2^3 + \cdots + x_n^2"),
        (r"\prod x_i = x_1 x_2 \cdots x_n", r"\prod x_i = x_1 x_2^2 \cdots x_n"),
        (r"\sum (X_i - \mu)^2 \sim \chi^2_n", r"\sum (X_i - \mu)^2 \sim \chi^3_n"),
    ],
)
def test_only_the_right_one_holds(tmp_path, right, wrong):
    page = tmp_path / "page.tex"
    page.write_text(rf"$X_i \sim N(\mu, 1)$ ${right}$ ${wrong}$")
    assert [step.status == "holds" for step in check(page)[1:]] == [True, False]
