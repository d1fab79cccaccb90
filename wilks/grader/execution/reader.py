"""Works out a formula that is given as an answer. For a class, this runs in a sandbox that holds no student's code."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wilks.grader.execution.inside.calls import Reply, arguments, plain
from wilks.grader.execution.inside.variants import functions
from wilks.notes.answers import Side, read_chain
from wilks.notes.steps import Unreadable

MAX_SIDES = 20
# What Python makes of \frac, \beta, \theta and others in a string that lacks its r.
ESCAPED = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\r": "r", "\t": "t", "\n": "n"}
UNESCAPED = re.compile(r"[\a\b\f\v]|\r(?=[a-z])|\t(?=heta|imes|ext|au|frac|an|op|ilde)|\n(?=u\b|u_|abla)")


def _points(symbols: Mapping[str, str], parameters: Sequence[str], ladder: Sequence[Any]) -> list[dict[str, Any]]:
    """Each symbol's value on each input. Their meanings are the teacher's Python."""
    scopes = (functions() | dict(zip(parameters, arguments(args), strict=True)) for args in ladder)
    return [{symbol: np.asarray(eval(code, scope)).tolist() for symbol, code in symbols.items()} for scope in scopes]


def _worked_out(side: Side, points: Sequence[Mapping[str, Any]], lang: str) -> Reply:
    try:
        by_point = [list(map(plain, side.values(point))) for point in points]
    except Unreadable as error:
        return {"text": side.text, "error": error.say(lang)}
    return {"text": side.text, "readings": [list(reading) for reading in zip(*by_point, strict=False)]}


def sides(
    text: str, symbols: Mapping[str, str], parameters: Sequence[str], ladder: Sequence[Any], lang: str
) -> list[Reply]:
    """Each side of the chain: its `text`, and its values under each of its `readings`, or why it has none."""
    text = UNESCAPED.sub(lambda found: "\\" + ESCAPED[found[0]], text)
    points = _points(symbols, parameters, ladder)
    samples = [symbol for symbol, value in points[0].items() if isinstance(value, list)]
    try:
        chain = read_chain(text, scalars=[symbol for symbol in symbols if symbol not in samples], samples=samples)
    except Unreadable as error:
        return [{"text": text, "error": error.say(lang)}]
    return [_worked_out(side, points, lang) for side in chain[-MAX_SIDES:]]


# Loads the grammar and the messages now, once, while the files of Wilks can still be read.
sides(r"\log a = b", {"a": "2"}, [], [[]], "ko")
