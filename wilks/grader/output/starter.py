"""The starter file that students fill in."""

import inspect
import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from platform import python_version

from wilks.grader.assignment import Assignment
from wilks.language import speaker


def _docstring(paragraphs: Sequence[str], indent: str = "") -> str:
    escaped = [text.replace("\\", "\\\\").replace('"', '\\"') for text in paragraphs if text]
    text = "\n\n".join(textwrap.fill(paragraph, 88) for paragraph in escaped)
    return textwrap.indent(f'"""{text}\n"""\n', indent)


def starter(assignment: Assignment) -> str:
    say, rules = speaker(assignment.rules.language), assignment.rules
    forbidden = ", ".join(rules.forbidden_imports)
    libraries = [f"{name} {version(name)}" for name in ("numpy", "scipy", "mpmath")]
    head = [
        say("Write each function below, and keep its name. Test your work with: wilks check FILE"),
        say(
            "Arguments come by position: vectors and matrices as float64 numpy arrays, r and n as int, other "
            "numbers as float. Return the answer, unrounded, as a number, tuple, list or array. "
            "One call may take {seconds} seconds.",
            seconds=rules.time_limit,
        ),
        say("Graded with {versions}.", versions=", ".join([f"Python {python_version()}", *libraries])),
        say("Do not use: {names}", names=forbidden) if forbidden else "",
    ]
    parts = [_docstring(head) + "\nimport numpy as np\n"]
    for exercise in assignment.exercises:
        about = [
            say(inspect.getdoc(exercise.reference) or ""),
            say("Inputs: {domain}", domain=say(exercise.domain)) if exercise.domain else "",
            say("Relative accuracy needed: {tolerance:g}", tolerance=exercise.tolerance or 1e-6),
        ]
        signature = f"def {exercise.name}({', '.join(exercise.parameters)}):\n"
        parts.append(f"{signature}{_docstring(about, '    ')}    raise NotImplementedError\n")
    return "\n\n".join(parts)
