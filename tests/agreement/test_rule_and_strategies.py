"""The accuracy rule can fail, and the strategies reach the hard cases unaided."""

from math import inf, nan

import numpy as np
import pytest
from hypothesis import Phase, find, settings
from hypothesis import strategies as st

import reference
from tests.agreement.rule import agrees, agrees_in_pvalue, condition_number, mp
from tests.agreement.strategies import (
    OTHER_TYPES,
    POSITIVE,
    batches,
    generators,
    information_matrix,
    near_the_mean,
    response,
    samples,
)


@pytest.mark.parametrize(
    ("got", "exact", "options"),
    [
        (1 + 2e-12, 1, {}),
        (2e-12, 0, {"scale": 1}),
        (1e-300, 0, {}),
        (0.0, 1e-300, {}),
        (1 + 2e-9, 1, {"condition": 1e3}),
        (nan, 1, {}),
        (1.0, nan, {}),
        (inf, 1e308, {}),
        (-inf, mp.mpf("1e400"), {}),
        (1e308, inf, {}),
        ([1.0, 1.0], 1, {}),
        ([1.0, 2.0], [1, 3], {}),
    ],
)
def test_the_rule_refuses(got, exact, options):
    with pytest.raises(AssertionError):
        agrees(got, exact, "it", **options)


def test_the_rule_accepts():
    agrees([1 + 5e-13, nan, inf, 0.0], [1, nan, mp.mpf("1e400"), mp.mpf("1e-400")], "it")
    agrees(5e-13, 0, "it", scale=1)


def test_a_pvalue_is_judged_by_its_logarithm():
    agrees_in_pvalue(np.exp(-100 + 5e-11), -100)
    with pytest.raises(AssertionError):
        agrees_in_pvalue(np.exp(-100 + 2e-10), -100)


def spread(x):
    return np.ptp(x) / np.abs(x).max() if np.ptp(x) else inf


def fitted(x, rng):
    return reference.regression(x, response(rng, x))


HARD = {
    "time stamps": (samples(), lambda x, _: spread(x) < 1e-9),
    "tiny": (samples(), lambda x, _: 0 < np.ptp(x) < 1e-160),
    "huge": (samples(), lambda x, _: np.ptp(x) > 1e160),
    "constant": (samples(), lambda x, _: np.ptp(x) == 0),
    "small shape": (samples(kinds=POSITIVE), lambda x, _: x.min() < 1e-30 * x.max()),
    "large shape": (samples(kinds=POSITIVE), lambda x, _: 1e-8 < spread(x) < 1e-6),
    "float32": (samples(kinds=OTHER_TYPES), lambda x, _: x.dtype == np.float32),
    "int8": (samples(kinds=OTHER_TYPES), lambda x, _: x.dtype == np.int8 and x.max() > 100),
    "beyond 53 bits": (samples(kinds=OTHER_TYPES), lambda x, _: int(x[0]) != int(float(x[0]))),
    "p underflows": (samples(), lambda x, rng: reference.t_test(x, near_the_mean(rng, x)).log_pvalue < -800),
    "perfect fit": (samples(), lambda x, rng: fitted(x, rng).status == reference.Status.PERFECT_FIT),
    "nearly perfect": (samples(size=5), lambda x, rng: fitted(x, rng).pvalue < 1e-30),
    "mixed batch": (batches(), lambda x, _: min(map(spread, x)) < 1e-9 and 1 < max(map(spread, x)) < inf),
    "ill-conditioned": (st.just(4), lambda p, rng: condition_number(information_matrix(rng, p)) > 1e8),
}


@pytest.mark.filterwarnings("ignore::reference.NoAnswerWarning")
@pytest.mark.parametrize("kind", HARD)
def test_the_strategies_reach(kind):
    strategy, is_of_kind = HARD[kind]
    search = settings(max_examples=300, derandomize=True, database=None, phases=[Phase.generate])
    find(st.tuples(strategy, generators()), lambda drawn: is_of_kind(*drawn), settings=search)
