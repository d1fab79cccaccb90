"""Samples of every kind that breaks floating-point code, and batches that mix them with easy ones.

A kind is a function of a random generator and a size. Hypothesis picks the kind and the seed.
"""

import numpy as np
from hypothesis import strategies as st


def _power(rng, low, high):
    return 10.0 ** rng.uniform(low, high)


def _sign(rng):
    return rng.choice([-1, 1])


def _ordinary(rng, n):
    return rng.normal(rng.normal(), _power(rng, -1, 1), n)


def _offset(low, high):
    return lambda rng, n: (rng.normal(size=n) + _sign(rng) * _power(rng, low, high)) * _power(rng, -3, 3)


def _last_bits(rng, n):
    centre = _power(rng, -5, 5)
    return centre + np.spacing(centre) * rng.integers(0, 4, n)


def _gamma(low, high):
    def draw(rng, n):
        shape = _power(rng, low, high)
        return np.maximum(rng.gamma(shape, _power(rng, -2, 2) / shape, n), 1e-300)

    return draw


def _at_any_scale(kind):
    return lambda rng, n: kind(rng, n) * _power(rng, -200, 200)


def _constant(rng, n):
    return np.full(n, 0.1 * rng.integers(1, 30) * 10.0 ** rng.choice([0, 0, -200, 200]))


def _integers(dtype, low):
    return lambda rng, n: rng.integers(low, np.iinfo(dtype).max, n, dtype, endpoint=True)


REAL = {
    "ordinary": _ordinary,
    "off centre": _offset(0.5, 2.5),
    "far from zero": _offset(2.5, 15),
    "any scale": _at_any_scale(_ordinary),
    "far from zero, any scale": _at_any_scale(_offset(1, 14)),
    "last bits": _last_bits,
    "ties": lambda rng, n: rng.choice(np.round(_ordinary(rng, 3), 1), n),
    "outlier": lambda rng, n: _ordinary(rng, n) * np.where(np.arange(n) == rng.integers(n), _power(rng, 2, 12), 1),
    "constant": _constant,
}
POSITIVE = {
    "ordinary": _gamma(-0.3, 1.5),
    "small shape": _gamma(-2, -0.3),
    "large shape": _gamma(1.5, 15),
    "any scale": _at_any_scale(_gamma(-0.3, 1.5)),
    "large shape, any scale": _at_any_scale(_gamma(1.5, 15)),
    "last bits": _last_bits,
    "constant": _constant,
}
# Beyond the stated scales of 1e-200 to 1e200: the functions in closed form hold there too.
EXTREME = {
    "many scales": lambda rng, n: rng.normal(size=n) * 10.0 ** rng.uniform(-300, 300, n),
    "subnormal": lambda rng, n: rng.integers(-1000, 1000, n) * 5e-324,
    "largest": lambda rng, n: rng.uniform(-1, 1, n) * np.finfo(float).max,
}
OTHER_TYPES = {
    "float32": lambda rng, n: _offset(0, 6)(rng, n).astype(np.float32),
    "float16": lambda rng, n: rng.normal(1000, 30, n).astype(np.float16),
    "int8": _integers(np.int8, -128),
    "uint8": _integers(np.uint8, 0),
    "int32": _integers(np.int32, -(2**31)),
    "int64": _integers(np.int64, -(2**63)),
    "uint64": _integers(np.uint64, 2**64 - 5000),
    "nanoseconds": lambda rng, n: 1_700_000_000 * 10**9 + rng.integers(0, int(_power(rng, 1, 12)), n),
    "bool": lambda rng, n: rng.random(n) < 0.5,
}


def generators():
    return st.integers(0, 2**32).map(np.random.default_rng)


def sizes(*, least=2, most=12):
    return st.integers(least, most)


@st.composite
def samples(draw, *, kinds=REAL, size=None):
    """One sample. `size` is a number or a strategy."""
    n = size if isinstance(size, int) else draw(sizes() if size is None else size)
    return kinds[draw(st.sampled_from(list(kinds)))](draw(generators()), n)


@st.composite
def batches(draw, *, kinds=REAL, size=None, rows=6):
    """A float64 matrix of samples, each of its own kind, and one of them ordinary."""
    n = size if isinstance(size, int) else draw(sizes() if size is None else size)
    rng = draw(generators())
    names = ["ordinary", *rng.choice(list(kinds), rows - 1)]
    return np.array([kinds[name](rng, n) for name in rng.permutation(names)], dtype=np.float64)


def near_the_mean(rng, x):
    """A null value from exactly the rounded mean to very many standard errors away, or zero."""
    x = np.asarray(x, dtype=np.float64)
    mean, spread = (x / len(x)).sum(), x.max() / 2 - x.min() / 2
    with np.errstate(over="ignore"):
        distance = spread * rng.choice([0, 0.1, 1, 1, _power(rng, 0, 20)]) * rng.normal()
        return float(np.nan_to_num(rng.choice([mean + distance, 0, _power(rng, -200, 200)], p=[0.8, 0.1, 0.1])))


def response(rng, x):
    """A y for the design `x`: unrelated to it, or on a line with any noise down to none."""
    x = np.asarray(x, dtype=np.float64)
    kind = rng.choice(["unrelated", "noisy", "nearly perfect", "rounded", "perfect"], p=[0.2, 0.4, 0.2, 0.1, 0.1])
    if kind == "unrelated":
        return REAL[rng.choice(list(REAL))](rng, len(x))
    if kind == "perfect":
        return x / -2
    unit = x / (np.abs(x).max() or 1)
    noise = {"noisy": _power(rng, -4, 1), "nearly perfect": _power(rng, -15, -4), "rounded": 0}[kind]
    line = rng.choice([0, 1, 1, 100]) * rng.normal() + unit - rng.choice([0, unit.mean()])
    scale = rng.choice([1, 3, _power(rng, -200, 200)])
    return (line + noise * (np.ptp(unit) or 1) * rng.normal(size=len(x))) * scale


def information_matrix(rng, p):
    """Positive definite, with a condition number up to 1e12 and then each parameter in its own units."""
    axes = np.linalg.qr(rng.normal(size=(p, p))).Q
    matrix = axes * np.geomspace(1, _power(rng, 0, rng.choice([1, 12])), p) @ axes.T
    units = 10.0 ** (rng.uniform(-1, 1, p) * rng.choice([0, 3, 100]))
    matrix = matrix * np.outer(units, units)
    return np.triu(matrix) + np.triu(matrix, 1).T
