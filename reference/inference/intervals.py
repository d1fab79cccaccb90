"""The profile likelihood interval: where Λ, followed out from the estimate, reaches its cut-off."""

from typing import Any

from mpmath import mp, mpf

from reference.inference.fitting import read_enough
from reference.inference.paths import FunctionPath, ParameterPath, Problem
from reference.inference.search import settled_maximum
from reference.model import inputs
from reference.model.user_model import as_model
from reference.numerics.precision import rounded, settle
from reference.results import Interval
from reference.status import NoAnswer, Status, warn_once


def profile_interval(
    model: Any, x: Any, name: Any, *, level: Any = 0.95, fixed: Any = None, digits: int = 50
) -> Interval:
    """The values of a parameter, or of a function of the parameters, that the likelihood ratio test does not reject.

    Parameters
    ----------
    model, x, fixed, digits
        As for `fit`.
    name : str or callable
        A parameter's name, or a smooth function (xp, *theta).
    level : number
        The confidence level, between 0 and 1.

    Returns
    -------
    Interval
        `low`, `high` and a status for each. A side on which Λ never reaches the cut-off ends at the edge of the
        range, with the status BOUNDARY.

    Examples
    --------
    >>> interval = reference.profile_interval(reference.Exponential(), [1, 2, 9], lambda xp, rate: 1 / rate, digits=6)
    >>> round(float(interval.low), 2), round(float(interval.high), 2)
    (1.54, 16.08)
    """
    model, digits = as_model(model), inputs.check_digits(digits)
    fixed = model.read_fixed({} if fixed is None else fixed)
    if not callable(name) and model.read_name(name) in fixed:
        raise ValueError(f"{name} must be free to have an interval: it is in fixed")
    x = read_enough(model, x, fixed)
    level = inputs.within(inputs.number(level, "level"), 0, 1, "level", "the range")
    problem = Problem(model, x, fixed, level)
    (low, low_status), (high, high_status) = (_end(problem, name, side, digits) for side in (-1, 1))
    warn_once(low_status, high_status)
    return Interval(rounded(low, digits), rounded(high, digits), low_status, high_status)


def _end(problem: Problem, name: Any, side: int, digits: int) -> tuple[mpf, Status]:
    model, x, fixed, _ = problem
    try:
        top = settled_maximum(model, x, tuple(fixed.items()), None, digits)
        with mp.workdps(digits + x.shared_digits + 20):
            path = FunctionPath(problem, top, side, name) if callable(name) else ParameterPath(problem, top, side, name)
    except NoAnswer as failure:
        return mp.nan, failure.status
    try:
        return settle(path.end, digits)[0], Status.OK
    except NoAnswer as failure:
        with mp.workdps(digits + 5):
            return path.edge() if failure.status is Status.BOUNDARY else mp.nan, failure.status
