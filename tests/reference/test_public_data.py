"""Certified, published and independently computed figures for public data."""

import csv
import re
from math import inf

import pandas as pd
import pytest
from mpmath import mp

import fast
import reference
from tests.reference.checks import assert_digits, assert_printed

through_both = pytest.mark.parametrize("package", [reference, fast], ids=["reference", "fast"])


def columns(shared, name, package):
    """Decimal text for `reference`, floats for `fast`."""
    rows = list(csv.DictReader((shared / "data" / name).read_text().splitlines()))
    read = str if package is reference else float
    return {column: [read(row[column]) for row in rows] for column in rows[0]}


def assert_computed(package, got, expected):
    """The figures have 17 digits. `fast` promises 10 for the mixture, from data rounded to float."""
    if package is reference:
        for value, figure in zip(got, expected, strict=True):
            assert_printed(value, figure)
    else:
        assert_digits(got, expected, 10)


def nist(shared, name):
    text = (shared / "data/nist" / name).read_text()
    data = text.rpartition("#" if text.startswith("#") else "Data:")[2].splitlines()[1:]
    return text, [line.split() for line in data if re.match(r"\s*-?[\d.]", line)]


@pytest.mark.parametrize(
    "name", ["Lew", "Lottery", "Mavro", "Michelso", "NumAcc1", "NumAcc2", "NumAcc3", "NumAcc4", "PiDigits"]
)
def test_nist_means_and_deviations(shared, name):
    text, rows = nist(shared, f"{name}.txt")
    mean, sd = re.findall(r"^(?:mean|standardDeviation|Sample [MS]).*[:=]\s*(\S+)\s*$", text, re.MULTILINE)
    x = [value for (value,) in rows]
    mu, sigma2 = reference.fit(reference.NormalVariance(), x).theta
    with mp.workdps(50):
        s = mp.sqrt(sigma2 * len(x) / (len(x) - 1))
        if name.startswith("NumAcc"):  # certified as exact
            assert_digits([mu, s], [mean, sd], 49)
        assert_printed(mu, mean)
        assert_printed(s, sd)
        assert_digits(reference.t_test(x).statistic, mu / s * mp.sqrt(len(x)), 48)


def test_nist_regression(shared):
    y, x = zip(*nist(shared, "Norris.dat")[1], strict=True)
    line = reference.regression(x, y)
    assert_printed(line.intercept, "-0.262323073774029")
    assert_printed(line.slope, "1.00211681802045")
    assert_printed(line.intercept_stderr, "0.232818234301152")
    assert_printed(line.slope_stderr, "0.429796848199937E-03")
    assert_printed(line.sigma2_unbiased, "0.782864662630069")
    assert_printed(mp.fmul(line.sigma2_mle, 36, exact=True), "26.6173985294224")


def test_nist_two_groups(shared):
    rows = nist(shared, "AtmWtAg.dat")[1]
    t = reference.two_sample_t_test(*([value for group, value in rows if group == g] for g in "12")).statistic
    assert_printed(mp.fmul(t, t, exact=True), "1.59467335677930E+01")


@through_both
def test_students_sleep_data(shared, package):
    extra = columns(shared, "sleep.csv", fast)["extra"]
    first, second = extra[:10], extra[10:]
    paired = package.t_test([a - b for a, b in zip(first, second, strict=True)])
    pooled = package.two_sample_t_test(first, second)
    assert_printed(paired.statistic, "-4.0621")
    assert_printed(paired.pvalue, "0.002833")
    assert_printed(pooled.statistic, "-1.861")
    assert_printed(pooled.pvalue, "0.07919")


@through_both
@pytest.mark.parametrize("k", "1234")
def test_anscombes_lines(shared, package, k):
    data = columns(shared, "anscombe.csv", package)
    line = package.regression(data[f"x{k}"], data[f"y{k}"])
    assert_printed(line.intercept, "3.00")
    assert_printed(line.slope, "0.500")


@through_both
def test_published_interval_for_a_gamma_mean(shared, package):
    x = columns(shared, "tccb_reference.csv", package)["TcCB"]
    assert_printed(package.profile_interval(package.GammaMean(), x, "mean", level=0.8).high, "0.6527009")


@through_both
@pytest.mark.parametrize(
    ("file", "column", "figures"),
    [
        ("tccb_reference.csv", "TcCB", ["4.8659316490197787", "3.2090282874865357", "7.0339584619719627"]),
        ("aircondit.csv", "hours", ["0.70649317480428854", "0.33430148113524367", "1.3169810177240283"]),
    ],
)
def test_gamma_shapes(shared, package, file, column, figures):
    x, level = columns(shared, file, package)[column], "0.95" if package is reference else 0.95
    interval = package.profile_interval(package.Gamma(), x, "shape", level=level)
    assert_computed(package, [package.fit(package.Gamma(), x).theta[0], interval.low, interval.high], figures)


@through_both
def test_pearsons_crabs(shared, package):
    rows = [line.split() for line in (shared / "data/pearson.txt").read_text().splitlines()[1:]]
    x = [ratio.replace("Inf", "0.6955") for ratio, count in rows for _ in range(int(count))]
    fit = package.fit(package.NormalMixture(), x if package is reference else list(map(float, x)))
    weight_and_means = ["0.43274399570270898", "0.63374076683983004", "0.65657919087064964"]
    sigmas = ["0.018311180752689528", "0.012618887912604518"]
    assert_computed(package, [*fit.theta, fit.log_likelihood], [*weight_and_means, *sigmas, "2567.5788989871330"])
    # MixtureInf's published fit is penalised, so it lies nearby and a little lower.
    assert 0 < fit.log_likelihood - 2567.577 < 0.003
    assert_printed(fit.theta[1], "0.634")
    assert_printed(fit.theta[2], "0.657")
    assert abs(fit.theta[0] - 0.441) < 0.01


def fitted(package, model, data):
    return package.fit(model, data, **({"digits": 15} if package is reference else {}))


@through_both
def test_rs_regressions_on_mtcars(shared, package):
    cars = pd.read_csv(shared / "data/mtcars.csv")
    logistic = fitted(package, package.Linear(package.Bernoulli(), "am", ["hp", "wt"]), cars)
    assert_digits(logistic.theta, ["18.8662987172", "0.0362555960822", "-8.08347518244"], 10)
    # R takes its errors from the weights of its last step but one.
    assert_digits(logistic.stderr, ["7.44355806", "0.0177341537", "3.06867511"], 7)
    normal = fitted(package, package.Linear(package.Normal(), "mpg", ["wt", "hp"]), cars)
    published = ["37.2272701164", "-3.87783074240", "-0.0317729469822", "-74.3261694128"]
    assert_digits([*list(normal.theta)[:3], normal.log_likelihood], published, 10)


class CensoredWeibull:
    parameters, columns = dict.fromkeys(["shape", "scale"], (0, inf)), ("time", "status")

    def log_likelihood(self, xp, time, status, shape, scale):
        log_hazard = xp.log(shape / scale) + (shape - 1) * xp.log(time / scale)
        return xp.sum((status == 2) * log_hazard - (time / scale) ** shape)


@through_both
def test_rs_weibull_fit_of_the_lung_data(shared, package):
    fit = fitted(package, CensoredWeibull(), pd.read_csv(shared / "data/lung.csv"))
    assert_digits([fit.theta, fit.log_likelihood], ["1.316840171578", "417.758665374", "-1153.85118809"], 10)
    assert_digits(fit.stderr, ["0.0822107353", "24.7045391"], 8)


@through_both
def test_nists_longley_coefficients(package):
    data = pytest.importorskip("statsmodels.datasets.longley").load_pandas().data
    fit = fitted(package, package.Linear(package.Normal(), "TOTEMP", list(data.columns[1:])), data)
    certified = ["-3482258.63459582", "15.0618722713733", "-0.0358191792925910", "-2.02022980381683"]
    certified += ["-1.03322686717359", "-0.0511041056535807", "1829.15146461355"]
    assert_digits(list(fit.theta)[:7], certified, 10)


@pytest.mark.filterwarnings("ignore::fast.NoAnswerWarning", "ignore::reference.NoAnswerWarning")
def test_old_faithfuls_upper_mean_is_not_met_by_swapping_the_components(shared):
    x = pd.read_csv(shared / "data/faithful.csv").waiting
    exact = reference.lr_test(reference.NormalMixture(), x, {"mu2": 54.6}, digits=10)
    assert_printed(exact.pvalue, "1.0e-80")
    assert_digits(fast.lr_test(fast.NormalMixture(), x, {"mu2": 54.6}).statistic, exact.statistic, 9)
