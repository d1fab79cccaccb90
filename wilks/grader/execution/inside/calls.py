"""Calls a student's function and turns what happened into plain data."""

import traceback
from collections.abc import Callable, Sequence, ValuesView
from itertools import islice
from typing import Any

import numpy as np

MAX_NUMBERS = 2000
Reply = dict[str, Any]


def arguments(stored: Sequence[Any]) -> list[Any]:
    return [np.array(value, dtype=float) if isinstance(value, list) else value for value in stored]


def plain(value: Any) -> Any:
    """Any container of real numbers as nested lists of floats; a container of one number is that number."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        if np.prod(getattr(value, "shape", 1)) > MAX_NUMBERS:
            raise ValueError("too many numbers")
        value = value.tolist()
    if isinstance(value, Sequence | ValuesView) and not isinstance(value, str | bytes):
        entries = [plain(entry) for entry in islice(value, MAX_NUMBERS + 1)]
        return entries[0] if len(entries) == 1 else entries
    if isinstance(value, str | bool) or complex(value).imag:
        raise TypeError("not a real number")
    return complex(value).real


def failure(error: BaseException, files: tuple[str, ...]) -> Reply:
    """The exception, and the last line that it passed through in the student's own files."""
    reply: Reply = {"error": traceback.format_exception_only(error)[-1].strip()[:300]}
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in files:
            reply["place"] = f"{frame.f_code.co_filename}:{line}"
    return reply


def call(function: Callable[..., Any], stored: Sequence[Any]) -> Reply:
    given = arguments(stored)
    result = function(*given)
    reply: Reply = {"changed": not all(map(np.array_equal, given, stored))}
    try:
        numbers = np.array(plain(result), dtype=float)
    except (TypeError, ValueError, OverflowError, RecursionError):
        return reply | {"other": repr(result)[:300]}
    return reply | ({"value": numbers.tolist()} if numbers.size <= MAX_NUMBERS else {"other": "[...]"})
