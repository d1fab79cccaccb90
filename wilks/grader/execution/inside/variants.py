"""Runs a function with one small change in its source at a time: a teacher's with a slip, or a student's mended."""

import __future__

import ast
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from types import CodeType
from typing import Any

import numpy as np

from .calls import arguments, plain

Change = tuple[int, int, int, str]  # which source, where the text starts and ends, and the new text
MAX_STEPS = 20_000  # of loops in one call, since a changed loop may never end
NUMPY = "sum mean median var std sqrt log log10 log1p exp expm1 diag outer array where pi sin cos tan tanh logaddexp"


def root(f: Callable[[float], float], low: float = 1e-9, high: float = 1e9) -> Any:
    from scipy.optimize import brentq

    return np.exp(brentq(lambda t: f(np.exp(t)), np.log(low), np.log(high)))


@cache
def functions() -> dict[str, Any]:
    """What a derivation, or a change, may use without importing it."""
    from scipy import special

    return {
        **{name: getattr(np, name) for name in NUMPY.split()},
        **{name: getattr(special, name) for name in ("gammaln", "gamma", "digamma", "erf", "erfc")},
        "trigamma": lambda a: special.polygamma(1, a),
        "chi2_quantile": lambda level, df: special.chdtri(df, 1 - level),
        "normal_cdf": special.ndtr,
        "softplus": lambda a: np.logaddexp(0, a),
        "diagonal": lambda matrix: np.diag(np.diagonal(matrix)),
        "euler": np.euler_gamma,
        "inv": np.linalg.inv,
        "solve": np.linalg.solve,
        "root": root,
    }


def _compiled(source: str) -> CodeType:
    tree: str | ast.Module = source
    if "while " in source or "for " in source:
        tree = ast.parse(source, "<variant>")
        for loop in [node for node in ast.walk(tree) if isinstance(node, ast.While | ast.For)]:
            loop.body.insert(0, ast.parse("next(__steps__)").body[0])
    code: CodeType = compile(tree, "<variant>", "exec", __future__.annotations.compiler_flag)
    return code


def _flat(value: Any) -> Iterator[float]:
    if isinstance(value, list):
        for part in value:
            yield from _flat(part)
    else:
        yield value


def outputs(
    names: dict[str, Any],
    name: str,
    sources: Sequence[str],
    changes: Sequence[Change],
    ladder: Sequence[Sequence[Any]],
    window: Sequence[int] | None,
    seconds: float,
) -> list[list[Any] | None]:
    """What the function `name` gives on the ladder under each change, for as many as `seconds` of work allow.

    It is None where the changed source does not run. A `window` asks for only those numbers of each value.
    """
    names.update({known: value for known, value in functions().items() if known not in names and known != "sum"})
    saved, deadline = dict(names), time.thread_time() + seconds

    def output(stored: Sequence[Any]) -> Any:
        names["__steps__"] = iter(range(MAX_STEPS))
        try:
            value = plain(names[name](*arguments(stored)))
        except (Exception, SystemExit):
            return None
        return list(islice(_flat(value), *window)) if window else value

    found: list[list[Any] | None] = []
    with np.errstate(all="ignore"):
        for source, start, end, new in changes:
            if time.thread_time() > deadline:
                break
            try:
                exec(_compiled(sources[source][:start] + new + sources[source][end:]), names)
                found.append(list(map(output, ladder)))
            except Exception:
                found.append(None)
            names.update(saved)
    return found
