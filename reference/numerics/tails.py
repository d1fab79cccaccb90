"""Tail probabilities at the working precision, each as its logarithm, which keeps its digits at both ends."""

from gmpy2 import mpq
from mpmath import mp, mpf

from reference.numerics.precision import GUARD, decades, real, ten_to

# Each digit before the point of log p is one more digit that a statistic needs for p to have any.
LEAST_LOG_PVALUE = -(10**15)


def pvalue(log_pvalue: mpf) -> mpf:
    return mp.zero if log_pvalue < LEAST_LOG_PVALUE else mp.exp(log_pvalue)


def log_chi2_tail(statistic: mpf, df: int) -> mpf:
    """log P(χ²(df) > statistic)."""
    a, x = mpf(df) / 2, statistic / 2
    if x < a + 1:
        return mp.log1p(-mp.gammainc(a, 0, x, regularized=True))
    if x < 10 * (mp.dps + df):
        return mp.log(mp.gammainc(a, x, mp.inf, regularized=True))
    # The asymptotic series, whose terms fall far below the working precision before they turn.
    series = mp.hyp2f0(1, 1 - a, -1 / x) if x * mp.eps < df else 1
    return (a - 1) * mp.log(x) - x - mp.loggamma(a) + mp.log(series)


def chi2_quantile(level: mpq) -> mpf:
    """The value that χ²(1) stays below with probability `level`."""
    with mp.extradps(decades(real(1 / (1 - level)))):
        return 2 * mp.erfinv(real(level)) ** 2


def log_t_tail(t_squared: mpq, df: int) -> mpf:
    """log P(|T| > |t|) for Student's T, which is log I_x(df/2, 1/2) at x = df / (df + t²)."""
    x, half = df / (df + t_squared), mpq(1, 2)
    if t_squared > min(df, 1000):
        with mp.extradps(GUARD):
            return mp.log(_incomplete_beta(x, df * half, half))
    # Near x = 1 the series is slow. Its complement is quick, and cancels t²/2 of the natural digits.
    with mp.extradps(GUARD + int(t_squared) // 4):
        return mp.log1p(-_incomplete_beta(1 - x, half, df * half))


def _incomplete_beta(exact_x: mpq, exact_a: mpq, exact_b: mpq) -> mpf:
    """I_x(a, b) by its series of positive terms. mpmath's own route gives up on large parameters."""
    x, a, b = real(exact_x), real(exact_a), real(exact_b)
    total, term, k, negligible = mp.zero, mp.one, 0, ten_to(-mp.dps)
    while term > negligible * total:
        total += term
        term *= (a + b + k) / (a + 1 + k) * x
        k += 1
    return x**a * real(1 - exact_x) ** b / (a * mp.beta(a, b)) * total
