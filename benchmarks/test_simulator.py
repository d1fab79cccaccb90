"""The simulator on one core, against the time that numpy takes merely to draw as many numbers."""

import timeit

import numpy as np
import psutil
import pytest
from scipy.stats import chi2

import fast
from proofs_as_tests.laws import exact
from wilks import simulate

N, SHAPE, SCALE, CUTOFF = 20, 2, 3, chi2.isf(0.05, 1)


@pytest.mark.parametrize("replicates", [2 * 10**6, 10**8], ids=["2e6", "1e8"])
def test_gamma_likelihood_ratio(benchmark, size, toy, capsys, replicates):
    replicates, model, process, resident = size(replicates, 50_000), fast.Gamma(), psutil.Process(), []

    def lr(x):
        resident.append(process.memory_info().rss)
        return fast.lr_test(model, x, {"shape": SHAPE}).statistic

    def study():
        return simulate(model, (SHAPE, SCALE), N, lr, replicates, cuts=CUTOFF, seed=1938, progress=False)

    def draw():
        rng = np.random.default_rng(1938)
        for _ in range(replicates // 10_000):
            rng.gamma(SHAPE, SCALE, (10_000, N))

    result, drawing = benchmark.pedantic(study, rounds=1), timeit.timeit(draw, number=1)
    ratio, megabytes = benchmark.stats["min"] / drawing, max(resident) / 1e6
    benchmark.extra_info.update(drawing=drawing, ratio=ratio, megabytes=megabytes)
    if not toy:
        with capsys.disabled():
            print(f"\n{replicates:.0e}: {ratio:.2f} × numpy's {drawing:.1f} s of drawing, {megabytes:.0f} MB")

    truth = exact.gamma_lr(SHAPE, N).cdf([CUTOFF])[0]
    assert result.proportion == pytest.approx(truth, abs=5 * result.proportion_stderr)
