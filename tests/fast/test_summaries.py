"""The normal's and the gamma's sufficient statistics, on every route to them, against mpmath."""

import numpy as np
import pytest

import fast
from fast.inference.shortcuts.gamma_statistics import summarise
from fast.inference.shortcuts.moments import mean_and_sd
from tests.agreement.rule import agrees, mp

X = np.array([1.0, 2.0, 7.0, 4.5, 2.25])
SAMPLES = {
    **{f"{offset:g} from zero": X + offset for offset in (0, 10, 40, 100, 1e4, 1e9, 1e15)},
    **{f"scale {scale:g}": X * scale for scale in (1e-305, 1e-160, 1e-30, 1e30, 1e160, 2e307)},
    "far from zero and tiny": (X + 1e9) * 1e-200,
    "far from zero and huge": (X + 1e9) * 1e299,
    "every scale": np.array([1e-300, 1e-100, 1, 1e100, 1e300]),
    "one bit apart": 0.7 + np.spacing(0.7) * np.array([0, 0, 1, 0, 0]),
    "one bit apart and tiny": (0.7 + np.spacing(0.7) * np.array([0, 0, 1, 0, 1])) * 2.0**-700,
    "constant": np.full(5, 0.7),
    "constant and huge": np.full(5, 1.7e308),
}
INTEGERS = {f"integers {10**k:g} apart": 17 * 10**17 + (4 * X).astype(int) * 10**k for k in (0, 3, 5, 8, 13, 17)}
each = pytest.mark.parametrize("x", (SAMPLES | INTEGERS).values(), ids=SAMPLES | INTEGERS)


def exact(x):
    """The mean, the standard deviation and s = log x̄ - mean log x."""
    with mp.workdps(80):
        values = [mp.mpf(value) for value in x.tolist()]
        mean = mp.fsum(values) / len(values)
        sd = mp.sqrt(mp.fsum((value - mean) ** 2 for value in values) / len(values))
        return mean, sd, -mp.fsum(mp.log(value / mean) for value in values) / len(values)


@each
@np.errstate(all="ignore")
def test_the_mean_is_finer_than_the_standard_deviation(x):
    got, (mean, sd, _) = mean_and_sd(x), exact(x)
    agrees(got.sd, sd, "sd", digits=14)
    agrees(got.mean_less(np.float64(mean)), mean - float(mean), "the mean's last digits", scale=sd, digits=14)


@pytest.mark.parametrize("model", [fast.Normal(), fast.GammaMean()], ids=repr)
def test_a_fitted_mean_is_the_nearest_float(model):
    x = 1e9 + np.random.default_rng(0).random((20, 30))
    means = fast.fit(model, x).theta[:, 0 if isinstance(model, fast.Normal) else 1]
    assert list(means) == [float(exact(row)[0]) for row in x]


@each
@np.errstate(all="ignore")
def test_the_gammas_statistics(x):
    got, (mean, sd, s) = summarise(x), exact(x)
    agrees(got.s, s, "s", digits=12.5)
    agrees(got.mean_less(np.float64(mean)), mean - float(mean), "the mean's last digits", scale=sd, digits=13)


@np.errstate(all="ignore")
def test_each_row_takes_its_own_route():
    x = np.array(list(SAMPLES.values()))
    _, sd, s = np.transpose([exact(row) for row in x])
    agrees(mean_and_sd(x).sd, sd, "sd", digits=14)
    agrees(summarise(x).s, s, "s", digits=12.5)


@np.errstate(all="ignore")
def test_a_long_samples_s_keeps_its_last_bits():
    values = np.random.default_rng(0).gamma(400, 3, (12, 4))
    agrees(summarise(np.tile(values, 25_000)).s, [exact(row)[2] for row in values], "s", digits=14.8)


@pytest.mark.parametrize("shape", [0.005, 0.05, 2, 30, 300, 1e4])
def test_the_gammas_lambda_in_a_long_sample(shape):
    # Λ magnifies the last bits of s and of the estimate by √n, and those of repeated values do not average out.
    values = np.random.default_rng(0).gamma(shape, 3, (6, 10)) + 1e-300
    n, nulls, ratios = 200_000, [], []
    for _, _, s in map(exact, values):
        best = mp.findroot(lambda a, s=s: (mp.log(a) - mp.digamma(a)) / s - 1, (0.5 / s, 1 / s), solver="anderson")
        nulls.append(float(best) * (1 + np.sqrt(2 / n)))
        top, held = (a * mp.log(a) - a - mp.loggamma(a) - a * s for a in (best, mp.mpf(nulls[-1])))
        ratios.append(2 * n * (top - held))
    agrees(fast.lr_test(fast.Gamma(), np.tile(values, n // 10), {"shape": nulls}).statistic, ratios, "Λ", scale=1)
