"""Against R's Rfast, whose columns are our rows. R times itself, so its start-up and the files are not counted."""

import shutil
import subprocess

import numpy as np
import pytest

import fast
import reference
from benchmarks.test_closed_forms import t_and_p

SCRIPT = """
if (!requireNamespace("Rfast", quietly = TRUE)) quit(status = 77)
x <- matrix(readBin("x", "double", {size}), {n})
job <- function() {call}
writeBin(as.vector(job()), "result")
times <- c()
while (sum(times) < 0.5) {{
    start <- Sys.time()
    job()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}}
cat(min(times))
"""


@pytest.fixture
def rfast(tmp_path):
    def run(call, x):
        """The columns of the result, and the best time."""
        if not shutil.which("Rscript"):
            pytest.skip("R is not installed")
        x.tofile(tmp_path / "x")
        script = SCRIPT.format(size=x.size, n=x.shape[1], call=call)
        done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True)
        if done.returncode == 77:
            pytest.skip("R's Rfast is not installed")
        assert done.returncode == 0, done.stderr
        return np.fromfile(tmp_path / "result").reshape(-1, len(x)), float(done.stdout)

    return run


def test_t_test(race, rfast, size, rng):
    x = rng.normal(size=(size(100_000), 50))
    columns, seconds = rfast("Rfast::ttest(x, numeric(ncol(x)))", x)
    race(
        "t test, 1e5 × 50",
        "Rfast `ttest`",
        ours=lambda: t_and_p(fast.t_test(x)),
        peer=lambda: columns,
        peer_time=seconds,
        exact=lambda i: t_and_p(reference.t_test(x[i])),
        rows=len(x),
        aim=4,
        scale=(1, 0),
    )


@pytest.mark.parametrize(("family", "function"), [("Gamma", "colgammamle"), ("Weibull", "colweibull.mle")])
def test_fit(race, rfast, size, rng, family, function):
    ours, exact = getattr(fast, family)(), getattr(reference, family)()
    x = fast.sample(ours, (2, 3), (size(100_000), 50), rng=rng)
    (shape, second, _), seconds = rfast(f"Rfast::{function}(x)", x)
    scale = 1 / second if family == "Gamma" else second  # what Rfast calls the gamma's scale is its rate
    race(
        f"{family} fit, 1e5 × 50",
        f"Rfast `{function}`",
        ours=lambda: fast.fit(ours, x).theta.T,
        peer=lambda: (shape, scale),
        peer_time=seconds,
        exact=lambda i: list(reference.fit(exact, x[i]).theta),
        rows=len(x),
        aim=4,
        same=6,
    )
