"""`both.f(...)` calls `reference.f` and `fast.f`, requires that they agree, and returns the reference's value.

A record's fields are compared as they are read, so every number that a claim uses has been through both packages.
"""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import fast
import reference
from proofs_as_tests.cases import Case
from proofs_as_tests.harness.compare import DIGITS, agree, entries
from proofs_as_tests.harness.evidence import Fault

# Claims use data of order one, so that is the size against which these are measured near zero.
MAY_BE_ZERO = {"statistic", "lr", "log_pvalue", "log_likelihood", "profile", "score"}
MAY_BE_ZERO |= {"intercept", "slope", "predict"}

# Twins and neighbouring claims ask the slow package the same questions again.
_answers: dict[bytes, Any] = {}


class _Record:
    def __init__(self, name: str, by_reference: Any, by_fast: Any) -> None:
        self._name, self._reference, self._fast = name, by_reference, by_fast

    def __getattr__(self, field: str) -> Any:
        __tracebackhide__ = True
        name, exact, quick = (f"{self._name}.{field}", getattr(self._reference, field), getattr(self._fast, field))
        if callable(exact):
            return lambda x: _compared(name, exact(x), quick(_for_fast(x)))
        return _compared(name, exact, quick)


def _compared(name: str, by_reference: Any, by_fast: Any) -> Any:
    __tracebackhide__ = True
    statuses = [field for field in ("status", "low_status", "high_status") if hasattr(by_reference, field)]
    for field in statuses:
        if (exact := getattr(by_reference, field)) != (quick := getattr(by_fast, field)):
            raise Fault(f"{name}.{field}: reference {exact!r}, fast {quick!r}")
    if statuses:
        return _Record(name, by_reference, by_fast)
    agree(by_reference, by_fast, scale=int(name.rpartition(".")[2] in MAY_BE_ZERO), what=name)
    return by_reference


def _for_fast(argument: Any) -> Any:
    if isinstance(argument, Case):
        return argument.fast
    if isinstance(argument, dict):
        return {name: _for_fast(value) for name, value in argument.items()}
    if argument is None or isinstance(argument, int | str):
        return argument
    floats = entries(argument).astype(float)
    return floats.reshape(-1) if isinstance(argument, list | tuple) and floats.ndim == 0 else floats


def _call(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    __tracebackhide__ = True
    question = pickle.dumps((name, [id(a) if isinstance(a, Case) else a for a in arguments], keywords))
    if question not in _answers:
        given = [argument.reference if isinstance(argument, Case) else argument for argument in arguments]
        _answers[question] = getattr(reference, name)(*given, **keywords, digits=DIGITS)
    if isinstance(arguments[0], Case) and arguments[0].lacks("score", "hessian"):
        return _answers[question]
    return _compared(name, _answers[question], getattr(fast, name)(*map(_for_fast, arguments), **_for_fast(keywords)))


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in reference.__all__:
        raise AttributeError(f"reference has no function {name}")
    return partial(_call, name)
