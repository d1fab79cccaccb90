"""The built-in exercises: for each, its answer from `reference`, its inputs and its known mistakes."""

from collections.abc import Mapping
from typing import Any

from wilks.grader.exercise import Exercise
from wilks.grader.exercises import gamma, information, matrices, ratios, regression
from wilks.grader.messages import unknown

BUILT_IN = {
    exercise.name: exercise
    for topic in (information, matrices, ratios, gamma, regression)
    for exercise in topic.EXERCISES
}


def find(name: str, included: Mapping[str, Any] = {}) -> Exercise:
    """The exercise called `name`: one among the names of the teacher's file, a built-in one, or a model's piece."""
    known = BUILT_IN | {value.name: value for value in included.values() if isinstance(value, Exercise)}
    if name in known:
        return known[name]
    from wilks.grader.from_model.names import named

    if exercise := named(name, included):
        return exercise
    raise unknown("exercise", name, known)
