"""The t tests, the regression and the Schur complement."""

import numpy as np
import pytest
from scipy import stats

import fast
import reference


def t_and_p(test):
    return test.statistic, test.pvalue


def line(fit):
    return fit.slope, fit.intercept, fit.slope_stderr, fit.intercept_stderr, fit.pvalue


def scipys_line(fit):
    return fit.slope, fit.intercept, fit.stderr, fit.intercept_stderr, fit.pvalue


@pytest.mark.parametrize(
    ("job", "rows", "n", "mean", "aim"),
    [
        ("1e5 × 10", 100_000, 10, 0, 3),
        ("1e5 × 50", 100_000, 50, 0, 5),
        ("2e3 × 5e3", 2000, 5000, 0, 10),
        ("1e5 × 50, mean 1e9", 100_000, 50, 1e9, None),
    ],
    ids=["short", "medium", "long", "far"],
)
def test_t_test(race, size, rng, job, rows, n, mean, aim):
    x = rng.normal(mean, size=(size(rows), n))
    race(
        f"t test, {job}",
        "`ttest_1samp`",
        ours=lambda: t_and_p(fast.t_test(x, mean)),
        peer=lambda: t_and_p(stats.ttest_1samp(x, mean, axis=-1)),
        exact=lambda i: t_and_p(reference.t_test(x[i], mean)),
        rows=len(x),
        aim=aim,
        scale=(1, 0),
        same=4 if mean else 9,
    )


def test_two_sample_t_test(race, size, rng):
    x, y = rng.normal(size=(2, size(100_000), 50))
    race(
        "two-sample t test, 1e5 × 50",
        "`ttest_ind`",
        ours=lambda: t_and_p(fast.two_sample_t_test(x, y)),
        peer=lambda: t_and_p(stats.ttest_ind(x, y, axis=-1)),
        exact=lambda i: t_and_p(reference.two_sample_t_test(x[i], y[i])),
        rows=len(x),
        aim=4,
        scale=(1, 0),
    )


@pytest.mark.parametrize(
    ("job", "n", "start", "noise", "aim"),
    [
        ("1e5 × 50", 50, 0, 1, 10),
        ("1e5 × 43", 43, 0, 1, 10),
        ("time stamps", 50, 1.7e9, 0.1, None),
        ("noise 1e-9", 50, 0, 1e-9, None),
    ],
    ids=["plain", "odd", "far", "nearly-perfect"],
)
def test_regression_with_one_design(race, size, rng, job, n, start, noise, aim):
    x = start + np.linspace(0, 10, n)
    y = 1 + 2 * (x - start) + rng.normal(0, noise, (size(100_000), n))

    def fields(fit):
        return fit.slope, fit.intercept, fit.sigma2_mle

    def polyfit():
        (slope, intercept), rss, *_ = np.polyfit(x, y.T, 1, full=True)
        return slope, intercept, rss / len(x)

    race(
        f"regression, one design, {job}",
        "`polyfit`",
        ours=lambda: fields(fast.regression(x, y)),
        peer=polyfit,
        exact=lambda i: fields(reference.regression(x, y[i])),
        rows=len(y),
        aim=aim,
        same=9 if aim else 4,
    )


def test_regression_with_a_design_a_row(race, size, rng):
    x = rng.uniform(0, 10, (size(100_000), 50))
    y = 1 + 2 * x + rng.normal(size=x.shape)
    some = size(10_000)
    race(
        "regression, a design a row, 1e5 × 50",
        "`linregress`",
        ours=lambda: line(fast.regression(x, y)),
        peer=lambda: scipys_line(stats.linregress(x[:some], y[:some], axis=-1)),
        exact=lambda i: line(reference.regression(x[i], y[i]))[:4],
        rows=len(x),
        peer_rows=some,
        aim=100,
    )


def test_one_long_regression(race, size, rng):
    # Copies of a pattern have the pattern's line, which `reference` can find in a second.
    pattern_x = rng.uniform(0, 10, size(100_000))
    pattern_y = 1 + 2 * pattern_x + rng.normal(size=len(pattern_x))
    x, y = np.tile(pattern_x, 100), np.tile(pattern_y, 100)
    race(
        "regression, one sample of 1e7",
        "`linregress`",
        ours=lambda: line(fast.regression(x, y)),
        peer=lambda: scipys_line(stats.linregress(x, y)),
        exact=lambda: line(reference.regression(pattern_x, pattern_y))[:2],
        copies=100,
        aim=3,
    )


def test_schur_complement(race, size, rng):
    scores = rng.normal(size=(size(100_000), 5, 10))
    info = scores @ scores.mT
    race(
        "Schur complement, 1e5 of 5 × 5",
        "`linalg.solve`",
        ours=lambda: [fast.schur_complement(info, 2)],
        peer=lambda: [info[:, :2, :2] - info[:, :2, 2:] @ np.linalg.solve(info[:, 2:, 2:], info[:, 2:, :2])],
        exact=lambda i: [reference.schur_complement(info[i], 2)],
        rows=len(info),
        aim=3,
        scale=1,
    )


def test_one_t_test(race, rng):
    x = rng.normal(size=30)
    race(
        "one t test, n = 30",
        "`ttest_1samp`",
        ours=lambda: t_and_p(fast.t_test(x)),
        peer=lambda: t_and_p(stats.ttest_1samp(x, 0)),
        exact=lambda: t_and_p(reference.t_test(x)),
        aim=5,
        scale=(1, 0),
    )


def test_one_regression(race, rng):
    x = rng.uniform(0, 10, 30)
    y = 1 + 2 * x + rng.normal(size=30)
    race(
        "one regression, n = 30",
        "`linregress`",
        ours=lambda: line(fast.regression(x, y)),
        peer=lambda: scipys_line(stats.linregress(x, y)),
        exact=lambda: line(reference.regression(x, y))[:4],
        aim=3,
    )
