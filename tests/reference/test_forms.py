"""The forms of a model: a latent class, a whole sample, a regression; and the parameter space that each implies."""

import math
import pickle
from math import inf

import numpy as np
import pandas as pd
import pytest
from gmpy2 import mpq

import reference as r
from reference.inference import latent
from tests.reference.checks import assert_digits, assert_printed, user_model


class Linkage:
    """The first of four cells is the sum of two, of which z tells one from the other."""

    parameters, support, discrete, latent = {"t": (0, 1)}, (1, 4), True, (0, 1)

    def log_joint(self, xp, x, z, t):
        if z == 1:
            return xp.log(xp.where(x == 1, t / 4, 0))
        return xp.log(xp.where(x == 1, 0.5, xp.where(x == 4, t / 4, (1 - t) / 4)))


class Censored:
    parameters, columns = {"rate": (0, inf)}, ("time", "event")

    def log_likelihood(self, xp, time, event, rate):
        return xp.sum(event) * xp.log(rate) - rate * xp.sum(time)


def variant(**fields):
    return type("Variant", (Censored,), fields)()


COUNTS = np.repeat([1, 2, 3, 4], [125, 18, 20, 34])
TIMES = {"time": [1, 2, 5], "event": [1, 0, 1], "note": ["a", "b", "c"]}
LINE = {"y": [1, 3, 2, 5], "x": [0, 1, 2, 3], "twice": [1, 3, 5, 7]}
CELLS = user_model(
    dict.fromkeys("abc", (0, 1)),
    (1, 4),
    lambda xp, x, a, b, c: xp.log(sum((x == k + 1) * p for k, p in enumerate([a, b, c, 1 - a - b - c]))),
    True,
)


def test_the_posterior_and_the_em_step():
    assert_digits(latent.posterior(Linkage(), 1, [0.5], digits=15), ["0.8", "0.2"], 15)
    assert latent.posterior(Linkage(), 2, [0.5], digits=15) == [1, 0]
    assert_digits(latent.em_step(Linkage(), COUNTS, [0.5], digits=15), mpq(59, 97), 15)
    q = 100 * math.log(0.5) + 59 * math.log(1 / 16) + 38 * math.log(3 / 16)
    assert_digits(latent.expected_log_joint(Linkage(), COUNTS, [0.25], [0.5], digits=15), q, 14)


def test_the_missing_information():
    theta = r.fit(Linkage(), COUNTS, digits=20).theta
    parts = latent.complete_information, latent.missing_information, r.observed_information
    complete, missing, observed = (part(Linkage(), COUNTS, theta, digits=15)[0, 0] for part in parts)
    assert_digits(complete - missing, observed, 14)
    assert_printed(missing / complete, "0.13278")


@pytest.mark.parametrize("table", [dict, pd.DataFrame])
def test_a_whole_sample_has_the_observed_information(table):
    fit = r.fit(Censored(), table(TIMES), digits=15)
    assert_digits([fit.theta, fit.covariance], [0.25, 1 / 32], 15)
    assert_digits(r.wald_test(Censored(), table(TIMES), {"rate": 0.5}, digits=15).statistic, 2, 15)


@pytest.mark.parametrize("named", [dict, pd.Series])
def test_theta_by_name(named):
    assert r.score(r.Gamma(), [1, 2], named({"scale": 3, "shape": 2})) == r.score(r.Gamma(), [1, 2], pd.Series([2, 3]))


def test_a_simplex_needs_no_declaration():
    assert_digits(r.fit(CELLS, [1, 2, 2, 3, 4, 4, 4, 4], digits=10).theta, [1 / 8, 1 / 4, 1 / 8], 10)
    assert r.fit(CELLS, [1, 2, 2, 3], digits=5).status is not r.Status.OK


def test_a_fit_reads_as_a_table():
    fit = r.fit(r.Linear(r.Normal(), "y", ["x"]), LINE, digits=6)
    assert list(fit.to_frame().index) == ["intercept", "x", "sigma"]
    assert_digits(list(fit.to_frame().estimate[:2]), ["1.1", "1.1"], 6)
    assert "stderr" in repr(pickle.loads(pickle.dumps(fit)))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: r.log_likelihood(CELLS, [1, 2], [0.5, 0.5, 0.5]), "must lie in the parameter space: at a = 0.5"),
        (lambda: r.information(CELLS, [0.5, 0.5, 0.5]), "must lie in the parameter space"),
        (lambda: r.score(r.Gamma(), [1], {"shape": 1, "rate": 2}), "must name the parameters shape, scale"),
        (lambda: r.fit(r.Gamma(), pd.DataFrame(LINE)), "not a DataFrame"),
        (lambda: r.fit(Censored(), [1, 2]), "dict or a DataFrame with the columns time, event"),
        (lambda: r.fit(Censored(), {"time": [1]}), "column 'event'"),
        (lambda: r.fit(Censored(), {"time": [1], "event": [1, 0]}), "same length: time has 1, event has 2"),
        (lambda: r.fit(Censored(), {"time": [1, np.nan], "event": [1, 0]}), r"time\[1\] must be finite"),
        (lambda: r.information(Censored(), [1]), "observed_information"),
        (lambda: r.fit(variant(columns="time"), TIMES), "columns must be a tuple"),
        (lambda: r.fit(variant(log_likelihood=lambda _, xp, t, d, rate: -rate * t), TIMES), "xp.sum"),
        (lambda: r.fit(variant(log_likelihood=lambda _, xp, t, d, rate: math.log(rate)), TIMES), "float precision"),
        (lambda: latent.em_step(r.Gamma(), [1, 2], [1, 1]), "latent class"),
        (lambda: r.fit(r.Linear(r.Normal(), "y", ["x", "twice"]), LINE), "collinear: 'twice'"),
        (lambda: r.fit(r.Linear(r.Bernoulli(), "y", ["x"]), LINE), r"y\[1\] must lie in the support"),
        (lambda: r.Linear(r.Normal(), "y", ["sigma"]), "'sigma' is used twice"),
        (lambda: r.Linear(r.Normal(), "y", ["x"], link="cloglog"), "link must be one of"),
        (lambda: r.Linear(r.Normal(), "y", ["x"], of="mean"), "unknown parameter"),
        (lambda: r.Linear(Censored(), "y", ["x"]), "independent observations"),
        (lambda: r.fit(r.NormalMixture(), range(9), fixed={"mu1": 2, "mu2": 1}), "mu1 must not exceed mu2"),
        (lambda: r.profile_interval(r.Gamma(), [1, 2], "shape", fixed={"shape": 1}), "must be free"),
        (lambda: r.profile_interval(r.Gamma(), [1, 2], lambda xp, *_: 3), "must depend on a free parameter"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
