"""x₁ + ⋯ + xₙ as a sum, and x₁! ⋯ xₙ! as a product."""

from collections.abc import Sequence

from wilks.notes.parsing.syntax import Syntax, term

_INDEX = Syntax("name", "i")


def summed(terms: Sequence[Syntax]) -> Sequence[Syntax]:
    for k, one in enumerate(terms[:-1]):
        if [part.kind for part in one.parts] == ["dots"]:
            for size in _subscripts(terms[k + 1 : k + 2]):
                if (start := _start(terms[:k], terms[k + 1 : k + 2], size)) is not None:
                    whole = _repeated("∑", terms[k + 1].parts, size)
                    return (*terms[:start], Syntax("term", terms[k + 1].text, (whole,)), *terms[k + 2 :])
    return terms


def multiplied(row: Sequence[Syntax]) -> Sequence[Syntax]:
    if all(part.kind != "dots" for part in row):
        return row
    row = [part for part in row if part.kind != "times"]
    k = [part.kind for part in row].index("dots")
    for length in (3, 2, 1):
        last = row[k + 1 : k + 1 + length]
        for size in _subscripts(last):
            if (start := _start(row[:k], last, size)) is not None:
                return (*row[:start], _repeated("∏", last, size), *row[k + 1 + len(last) :])
    return row


def factorials(below: Syntax) -> list[Syntax]:
    """y₁! ⋯ y_k!, from the list under a multinomial coefficient."""
    listed = below.parts[0] if below.kind == "bracket" else below
    return [part if part.kind == "dots" else part._replace(marks="!") for part in listed.parts if listed.kind == "list"]


def _start(before: Sequence[Syntax], last: Sequence[Syntax], size: Syntax) -> int | None:
    """Where the first member stands, if every one printed before the dots follows the pattern of the last."""
    expected: list[Syntax] = []
    for count in range(1, len(before) // len(last) + 1):
        expected += [_reindexed(part, size, Syntax("number", str(count))) for part in last]
        if list(before[-len(expected) :]) == expected:
            return len(before) - len(expected)
    return None


def _subscripts(parts: Sequence[Syntax]) -> list[Syntax]:
    return [node.sub for part in parts for node in part.walk() if node.sub and node.sub.text in ("n", "m", "N", "k")]


def _reindexed(syntax: Syntax, old: Syntax, new: Syntax) -> Syntax:
    return syntax._replace(
        parts=tuple(_reindexed(part, old, new) for part in syntax.parts),
        sub=new if syntax.sub == old else syntax.sub,
        sup=syntax.sup and _reindexed(syntax.sup, old, new),
    )


def _repeated(sign: str, last: Sequence[Syntax], size: Syntax) -> Syntax:
    body = Syntax("bracket", "{", (term(tuple(_reindexed(part, size, _INDEX) for part in last)),))
    return Syntax("bracket", "{", (term((Syntax("name", sign, sub=_INDEX, sup=size), body)),))
