"""Each pass of the t tests and the regression keeps 12 digits up to where it hands a row on, and goes that far.

An error bound that is too bold spoils only rows near a hand-over, and few of those. So these sweeps take
thousands of rows across every hand-over. That is too many for `reference`: they are held against the last
pass, whose sums are exact, and which the agreement properties hold against `reference`.
"""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import fast
from fast.classical import regression, ttest
from fast.classical.passes import in_passes

pytestmark = pytest.mark.filterwarnings("error", "ignore::fast.NoAnswerWarning")


def with_passes(change, function, *arguments):
    """Call `function` with its list of passes changed."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (regression, ttest):
            patch.setattr(module, "in_passes", lambda passes, *rest, **named: in_passes(change(passes), *rest, **named))
        return function(*arguments)


def exactly(function, *arguments):
    return with_passes(lambda passes: passes[-1:], function, *arguments)


@np.errstate(all="ignore")
def all_agree(got, exact, what, scale=0):
    """The accuracy rule, on whole arrays."""
    __tracebackhide__ = True
    error = (np.abs(got - exact) - 5e-324) / np.fmax(np.abs(exact), scale)
    wrong = ~((error < 1e-12) | (got == exact) | (np.isnan(got) & np.isnan(exact)))
    assert not wrong.any(), f"{what} is off by {error[wrong][:3]} at {np.argwhere(wrong)[:3].tolist()}"


def check_test(function, *arguments):
    got, exact = function(*arguments), exactly(function, *arguments)
    assert np.array_equal(got.status, exact.status)
    for name in ("statistic", "lr", "log_pvalue"):
        all_agree(getattr(got, name), getattr(exact, name), name, scale=1)


def check_line(x, y):
    got, exact = fast.regression(x, y), exactly(fast.regression, x, y)
    assert np.array_equal(got.status, exact.status)
    all_agree(got.intercept, exact.intercept, "intercept", scale=exact.intercept_stderr)
    all_agree(got.slope, exact.slope, "slope", scale=exact.slope_stderr)
    for name in ("sigma2_mle", "intercept_stderr", "slope_stderr"):
        all_agree(getattr(got, name), getattr(exact, name), name)
    with np.errstate(divide="ignore"):
        all_agree(got.pvalue, exact.pvalue, "pvalue", scale=exact.pvalue * np.minimum(-np.log(exact.pvalue), 745))
    all_agree(got.predict(x[..., :2]), exact.predict(x[..., :2]), "prediction", np.abs(y).max(-1, keepdims=True))


def check_covariance(x, sigma2):
    got, exact = fast.regression_covariance(x, sigma2), exactly(fast.regression_covariance, x, sigma2)
    roots = np.sqrt(exact.diagonal(0, -2, -1))
    with np.errstate(all="ignore"):
        all_agree(got, exact, "covariance", scale=roots[..., None] * roots[..., None, :])


class Sweep:
    """Draws rows of `n` observations. Every other row has a few runs of equal values, which round alike."""

    def __init__(self, n, rows):
        self.n, self.rows, self.rng = n, rows, np.random.default_rng(n)

    def noise(self):
        z = self.rng.normal(size=(self.rows, self.n))
        z[::2] = z[::2, np.arange(self.n) * self.rng.integers(3, 6) // max(self.n, 5)]
        return (z - z.mean(axis=-1, keepdims=True)) / z.std(axis=-1, keepdims=True)

    def powers(self, *ranges):
        """For each row, ± 10 to a power from one of the ranges."""
        low, high = self.rng.choice(ranges, self.rows).T
        return (self.rng.choice([-1, 1], self.rows) * 10 ** self.rng.uniform(low, high))[:, None]

    def offsets(self):
        return self.powers((-1, 1.5), (0.5, 3), (3, 17))

    def units(self):
        """Mostly near 1, and else out to where squares and their quotients overflow and underflow."""
        return self.powers((-1, 1), (-1, 1), (-1, 1), (-170, 170))

    def null(self, estimate):
        """From a small part of a standard error away, to very many."""
        return estimate + self.powers((-2, 1), (0, 6))[:, 0] / self.n**0.5

    def residuals(self, x):
        """Noise with no trend in `x`."""
        centred, noise = x - x.mean(axis=-1, keepdims=True), self.noise()
        return noise - centred * (np.vecdot(noise, centred) / (np.vecdot(centred, centred) + 1e-9))[:, None]

    def response(self, x):
        """A line with any noise, whose slope, intercept or central height is often zero but for rounding."""
        centred, noise = x - x.mean(axis=-1, keepdims=True), self.residuals(x)
        slope = self.powers((-20, -20), (-1, 3), (-1, 3), (3, 18))
        height = self.powers((-20, -20), (-20, -20), (0, 3), (3, 17))
        return noise + height + slope * np.where(self.rng.random((self.rows, 1)) < 0.5, x, centred)


SIZES = pytest.mark.parametrize(("n", "rows"), [(3, 3000), (12, 2000), (64, 1000), (384, 500), (20_011, 24)])


@SIZES
def test_t_test(n, rows):
    sweep = Sweep(n, rows)
    x, units = sweep.noise() + sweep.offsets(), sweep.units()
    check_test(fast.t_test, x * units, sweep.null(x.mean(axis=-1)) * units[:, 0])


@SIZES
def test_two_sample_t_test(n, rows):
    sweep = Sweep(n, rows)
    x, y = (sweep.noise() * sweep.powers((0, 0), (-4, 0)) + sweep.offsets() for _ in range(2))
    y, units = y[:, : n // 3], sweep.units()
    difference = sweep.null(x.mean(axis=-1) - y.mean(axis=-1))
    check_test(fast.two_sample_t_test, x * units, y * units, difference * units[:, 0])


@SIZES
def test_regression(n, rows):
    sweep = Sweep(n, rows)
    x = sweep.noise() + sweep.offsets()
    check_line(x * sweep.units(), sweep.response(x) * sweep.units())


@pytest.mark.parametrize("offset", [0, 15, 1e9])
def test_regression_with_one_design(offset):
    sweep = Sweep(20, 1000)
    x = sweep.noise()[1] + offset
    check_line(x, sweep.response(x))


@pytest.mark.parametrize("unit", [2.0**-30, 2.0**30])
@pytest.mark.parametrize("small", ["slope", "intercept"])
def test_one_coefficient_near_zero_in_long_rows_of_few_values(small, unit):
    """Its standard error shrinks as the values are repeated, but their rounding errors do not."""
    sweep, copies = Sweep(5, 100), 2**12
    x = sweep.noise() + sweep.powers((-1, 1.3), (0.5, 1.3))
    y = sweep.residuals(x) + sweep.powers((-4, -1), (-1, 1)) * (x if small == "slope" else 1)
    y += sweep.powers((0, 1.3), (1, 2.6)) * (1 if small == "slope" else x)
    x, y = x * unit, y * unit
    got, short = fast.regression(np.tile(x, copies), np.tile(y, copies)), exactly(fast.regression, x, y)
    shrink = (3 / (5 * copies - 2)) ** 0.5
    all_agree(got.intercept, short.intercept, "intercept", scale=short.intercept_stderr * shrink)
    all_agree(got.slope, short.slope, "slope", scale=short.slope_stderr * shrink)


@pytest.mark.parametrize("unit", [2.0**-30, 2.0**30])
def test_t_near_zero_in_long_rows_of_few_values(unit):
    sweep, copies = Sweep(5, 12), 2**16
    x = (sweep.noise() + sweep.powers((1.1, 1.29))) * unit
    y, mean = sweep.noise() * unit, x.mean(axis=-1)
    long_x, long_y = np.tile(x, copies), np.tile(y, copies)
    one, two = exactly(fast.t_test, x, mean).statistic, exactly(fast.two_sample_t_test, x, y, mean).statistic
    one, two = one * ((5 * copies - 1) / 4) ** 0.5, two * ((10 * copies - 2) / 8) ** 0.5
    all_agree(fast.t_test(long_x, mean).statistic, one, "t", scale=1)
    all_agree(fast.two_sample_t_test(long_x, long_y, mean).statistic, two, "t of x and y", scale=1)
    all_agree(fast.two_sample_t_test(long_y, long_x, -mean).statistic, -two, "t of y and x", scale=1)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("large", ["x", "y"])
def test_nearly_perfect_fits_of_integers_on_each_side_of_53_bits(sign, large):
    rng = np.random.default_rng(0)
    small = rng.integers(0, 2**30, (200, 5))
    start = (2 ** rng.uniform(52, 55, (200, 1))).astype(np.int64)
    start[:20] = 2**53 + 1 - small[:20].max(axis=-1, keepdims=True) * 4096  # only the largest is beyond
    other = sign * (start + 4096 * small + rng.integers(-1, 2, small.shape))
    check_line(*((other, small) if large == "x" else (small, other)))


def test_regression_covariance():
    sweep = Sweep(12, 2000)
    check_covariance((sweep.noise() + sweep.offsets()) * sweep.units(), abs(sweep.powers((-1, 1), (-323, 308))[:, 0]))


@pytest.mark.parametrize("offset", [0, 1e3], ids=["near zero", "around one mean"])
def test_a_simulation_with_a_few_hard_rows(offset):
    """The first pass starts from what most rows have in common, and leaves the others to the end."""
    sweep = Sweep(6, 1200)
    x = offset + sweep.rng.normal(size=(1200, 6))
    x[5::50] = ((sweep.noise() + sweep.offsets()) * sweep.units())[:24]
    x, y = x.reshape(2, 600, 6), offset + sweep.rng.normal(size=(600, 6))
    check_test(fast.t_test, x, offset)
    check_test(fast.two_sample_t_test, x, y)
    check_line(x, y)
    check_covariance(x, 2)


def test_a_million_observations():
    """Their standard errors are so small that a mean's last bit counts."""
    z = np.random.default_rng(0).normal(size=2**20 + 7)
    rows = np.lib.stride_tricks.sliding_window_view(z + 17.1, 2**20)
    check_test(fast.t_test, rows, 17.1)
    check_line(z + 0.1, 17.1 + z[::-1])
    check_line(z + 0.1, 22 * (z + 0.1) + z[::-1])


@pytest.mark.parametrize("tied", ["x", "y"])
def test_a_long_regression_with_few_values_in_one_sample(tied):
    """A treatment's dummy, or a yes-or-no response. Sorted, the equal values round alike for longest."""
    rng = np.random.default_rng(0)
    few, many = np.sort(rng.choice([0.1, 0.7], 2**19)), rng.normal(1.3, 1, 2**19)
    x, y = (few, many) if tied == "x" else (many, few)
    check_line(x, y)
    assert "exactly" not in passes_taken(fast.regression, x, y)


def test_a_long_sample_needs_no_extended_long_double():
    """Windows and Apple Silicon have none."""
    program = """
import numpy as np, scipy.special
np.longdouble = np.float64
from tests.fast.test_passes import check_test, fast, passes_taken
x, y = np.sort(np.random.default_rng(0).normal(17.1, 1, (2, 2**19)))
check_test(fast.two_sample_t_test, x, y)
assert list(passes_taken(fast.two_sample_t_test, x, y)) == ["two_samples"]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_long_sample_against_a_short_one():
    x = np.random.default_rng(0).normal(1e6, 1, 2**20)
    check_test(fast.two_sample_t_test, x, x[:3])


def passes_taken(function, *arguments):
    """How many whole readings of the input each pass makes, to one decimal."""
    read = Counter()

    def counted(attempt):
        def count(*block):
            read[attempt.__name__.strip("_")] += max(x.size for x in block[:2])
            return attempt(*block)

        return count

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WILKS_THREADS", "1")
        with_passes(lambda passes: list(map(counted, passes)), function, *arguments)
    whole = max(map(np.size, arguments))
    return {name: share for name, numbers in read.items() if (share := round(numbers / whole, 1))}


Z = np.random.default_rng(0).normal(size=(2, 1100, 30))
X, LEVELS = np.linspace(1, 10, 30), np.geomspace(1e3, 1e12, 1100)[:, None]
STEPS = 1000 * np.arange(-15, 15)
JOBS = {
    "ordinary": (fast.t_test, Z[0], {"one_sample": 1}),
    "each row far from zero": (fast.t_test, Z[0] + LEVELS, {"one_sample": 2}),
    "half of them": (fast.t_test, Z + [[[0]], [[1]]] * LEVELS, {"one_sample": 1.5}),
    "all around one mean": (fast.t_test, Z[0] + 1e9, {"one_sample": 1}),
    "constant": (fast.t_test, np.ones(30), {"one_sample": 2, "one_sample_exactly": 1}),
    "two ordinary": (fast.two_sample_t_test, *Z, {"two_samples": 1}),
    "two far from zero": (fast.two_sample_t_test, Z[0] + LEVELS, Z[1] - LEVELS, {"two_samples": 2}),
    "ordinary line": (fast.regression, Z[0], 1 + 2 * Z[0] + Z[1], {"rounded": 1}),
    "one design of time stamps": (fast.regression, X + 1e9, Z[0], {"rounded": 1}),
    "lines far from zero": (fast.regression, Z[0] + LEVELS, Z[0] + Z[1] - LEVELS, {"rounded": 2}),
    "strong signals": (fast.regression, Z[0], 100 * Z[0] + Z[1] + LEVELS**0.5, {"rounded": 2}),
    "all around one line": (fast.regression, X, 1e6 + 100 * X + Z[0], {"rounded": 1}),
    "nearly perfect": (fast.regression, X, 0.7 + 0.1 * X + 1e-14 * Z[0], {"rounded": 2, "compensated": 1}),
    "nearly perfect integers": (fast.regression, STEPS, 10**9 * STEPS + (Z[0] > 0), {"rounded": 2, "compensated": 1}),
    "design far from zero": (fast.regression_covariance, Z[0] + LEVELS, 1, {"rounded": 2}),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_no_row_takes_a_dearer_pass_than_it_needs(job):
    *call, readings = job
    assert passes_taken(*call) == pytest.approx(readings, abs=0.15)


def test_a_long_sample_of_distinct_values_is_read_once():
    x, noise = np.random.default_rng(0).normal(size=(2, 2**20))
    assert passes_taken(fast.two_sample_t_test, x + 5, noise + 6) == {"two_samples": 1}
    if np.finfo(np.longdouble).eps < 1e-18:
        assert passes_taken(fast.two_sample_t_test, x + 5, noise + 5) == {"two_samples": 1}
    assert passes_taken(fast.regression, x + 1, noise) == {"rounded": 1}
    assert passes_taken(fast.t_test, x + 1e9, 1e9) == {"one_sample": 1}
    assert passes_taken(fast.regression, x + 1e9, 2 * x + noise) == {"rounded": 1}


@pytest.mark.parametrize("shape", [(1200, 1, 5), (2, 600, 5), (600, 2, 5)], ids=str)
def test_a_large_batch_of_several_axes_equals_the_flat_one(shape):
    x = np.random.default_rng(0).normal(1e6, 1, shape)
    flat = fast.t_test(x.reshape(-1, 5), 1e6).statistic
    assert np.array_equal(fast.t_test(x, 1e6).statistic.ravel(), flat)
