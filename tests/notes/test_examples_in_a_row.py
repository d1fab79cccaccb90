"""Examples that name their laws only in prose are still told apart."""

from wilks.notes.checking import check


def test_a_likelihood_of_other_parameters_opens_the_next_model(tmp_path):
    page = tmp_path / "examples.tex"
    page.write_text(
        r"""$\ell(\lambda) = n \log\lambda - \lambda \sum x_i$ and $\hat\lambda = 1 / \bar x$.
        Next, $\ell(\mu) = -\frac12 \sum (x_i - \mu)^2$, whose slope is
        $\frac{\partial\ell}{\partial\mu} = -\sum (x_i - \mu)$,
        so that $\mu = \bar x$."""
    )
    assert [step.line for step in check(page) if step.status == "fails"] == [3]
