"""The built-in exercises: for each, its answer from `reference`, its inputs and its known mistakes."""

from collections.abc import Mapping

from wilks.grader.exercise import Exercise
from wilks.grader.exercises import gamma, information, matrices, ratios, regression
from wilks.grader.messages import unknown

BUILT_IN = {
    exercise.name: exercise
    for topic in (information, matrices, ratios, gamma, regression)
    for exercise in topic.EXERCISES
}


def find(name: str, known: Mapping[str, Exercise]) -> Exercise:
    if name not in known:
        raise unknown("exercise", name, known)
    return known[name]
