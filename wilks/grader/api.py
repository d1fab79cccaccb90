"""`wilks.check`: the grader's judging, on a function in this process."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from typing import Any

from wilks.grader.execution.inside.calls import Reply, call, failure
from wilks.grader.exercise import Exercise
from wilks.grader.exercises import BUILT_IN, find
from wilks.grader.judging.judge import Verdict, judge

__all__ = ["Exercise", "Verdict", "check"]
PRACTICE_SEED = 0
_key = cache(Exercise.key)


class _TimeIsUp(BaseException):
    """Not an Exception, so that the function's own `except Exception` does not swallow it."""


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _TimeIsUp

    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler, timer = signal.signal(signal.SIGALRM, ring), signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def check(
    exercise: str | Exercise,
    function: Callable[..., Any],
    *,
    seed: int = PRACTICE_SEED,
    lang: str = "en",
    time_limit: float = 10,
) -> Verdict:
    """Judges `function` as an answer to `exercise`, a built-in one's name or your own.

    The result has `verdict`, `mistake` and `counterexample`, so `assert wilks.check(...)` explains itself.
    The function is not isolated. `time_limit`, in seconds a call, holds on Unix in the main thread.
    """
    if not callable(function):
        raise TypeError(f"check takes the function itself, not a {type(function).__name__}")
    key = _key(find(exercise, BUILT_IN) if isinstance(exercise, str) else exercise, seed)
    replies: list[Reply] = []
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        for case in key.cases:
            try:
                with _alarm(time_limit):
                    replies.append(call(function, case.args))
            except (_TimeIsUp, MemoryError) as error:
                replies.append({"ended": "timeout" if isinstance(error, _TimeIsUp) else "memory"})
                break
            except (Exception, SystemExit) as error:
                replies.append(failure(error, ()))
        return judge(key, replies, lang)
