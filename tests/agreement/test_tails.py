"""The tail probabilities agree with `reference`, beyond underflow too."""

import numpy as np
import pytest
from gmpy2 import mpq
from mpmath import mp

from fast.numerics import tails
from reference.numerics.tails import log_chi2_tail, log_t_tail
from tests.agreement.rule import agrees, agrees_in_pvalue


@pytest.mark.parametrize("df", [1, 2, 3, 5, 8, 9, 12, 13, 49, 1000, 10**5])
def test_t_tail(df):
    t = np.array([0, 1e-9, 0.01, 0.3, -1, 1.7, 2.5, 4, 7, 11.99, 12, -20, 40, 100, 1e4, 1e100])
    with mp.workdps(30):
        exact = [log_t_tail(mpq(value) ** 2, df) for value in t]
    for values in (t, np.tile(t, 50)):
        with np.errstate(all="ignore"):
            p, log_p = tails.t_tail(values, df, np.log1p(values**2 / df))
        agrees(log_p[: len(t)], exact, "log p", scale=1, digits=13)
        assert p[0] == 1
    with np.errstate(all="ignore"):
        one_by_one = [tails.t_tail(value, df, np.log1p(value**2 / df))[1] for value in t]
    agrees(one_by_one, exact, "log p", scale=1, digits=13)


@pytest.mark.parametrize("df", [1, 2, 3, 4, 7, 100, 501])
def test_chi2_tail(df):
    statistic = np.array([0, 1e-20, 1e-3, 0.5, df, 2 * df, 90, 1200, 1500, 1800, 5000, 1e9, 1e300])
    with np.errstate(all="ignore"), mp.workdps(30):
        p, log_p = tails.chi2_tail(statistic, df)
        exact = [log_chi2_tail(mp.mpf(value), df) for value in statistic]
    agrees(log_p, exact, "log p", scale=1)
    for got, exact_log in zip(p[:-1], exact[:-1], strict=True):
        agrees_in_pvalue(got, exact_log)
