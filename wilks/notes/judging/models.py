"""Finds a passage's model, and the next one where a density or a likelihood changes it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from wilks.notes.judging.edits import edits
from wilks.notes.judging.judge import WORK_A_STEP, Judge
from wilks.notes.judging.links import Verdict, verdict
from wilks.notes.judging.passages import Passage
from wilks.notes.meaning import modelling
from wilks.notes.meaning.model import Model
from wilks.notes.meaning.scope import is_call, rows
from wilks.notes.meaning.survey import Statement
from wilks.notes.meaning.tree import symbol
from wilks.notes.steps import Remark, Unreadable
from wilks.notes.values.evaluate import Budget
from wilks.notes.values.points import Points

_NOT_THE_LAW = Remark("It is not that of the law stated before it, and is taken as a new model.")


class Stated(NamedTuple):
    """The readings of a model, and the verdicts on the steps that state it."""

    models: list[Model]
    verdicts: dict[tuple[Statement, int], Verdict]


def judged(passage: Passage) -> Iterator[tuple[Statement, list[Verdict]]]:
    statements = passage.statements
    first = stated = _by_laws(passage) if passage.openers else _by_formulas(statements)
    judge = original = _best(stated.models, statements)
    for at, statement in enumerate(statements):
        rest = [one for one in statements[:at] if one.given] + statements[at:]
        if stated is not first and statement in passage.openers:
            stated, judge = first, original
        verdicts = judge.verdicts(statement)
        # The section may go back to its first model without saying so.
        if judge is not original and _held(verdicts) < len(verdicts):
            earlier = original.verdicts(statement)
            if _held(earlier) > _held(verdicts) and all(one.status != "fails" for one in earlier):
                verdicts = earlier
        is_opening = any(one is statement for one, _ in stated.verdicts)
        if not is_opening and _is_foreign(statement, verdicts) and (found := _stated_by(statement, statements[at:])):
            if (
                stated is first
                and passage.openers
                and passage.openers[0].place < statement.place
                and not judge.blame.confirmed
            ):
                found = found._replace(verdicts=dict.fromkeys(found.verdicts, verdict("unchecked", _NOT_THE_LAW)))
            stated, judge = found, _best(found.models, rest)
            verdicts = judge.verdicts(statement)
        yield statement, [stated.verdicts.get((statement, k), one) for k, one in enumerate(verdicts)]


def _held(verdicts: list[Verdict]) -> int:
    return sum(one.status == "holds" for one in verdicts)


def _is_foreign(statement: Statement, verdicts: list[Verdict]) -> bool:
    """Whether the model accounts for none of its explicit sides."""
    statuses = [one.status for one in verdicts]
    explicit = [
        side
        and not any(
            head.text in "fpPL" and is_call(call) and call.parts[0].kind != "sum"
            for row in rows(side)
            for head, call in pairwise(row)
        )
        for side in statement.sides[1:]
    ]
    agrees = statuses[0] == "holds" and any(
        plain and status == "holds" for plain, status in zip(explicit, statuses, strict=True)
    )
    return "unchecked" in statuses and "fails" not in statuses and not agrees


def _best(models: Sequence[Model], statements: Sequence[Statement]) -> Judge:
    """The reading of the law under which most steps hold."""
    tried: list[tuple[int, Judge]] = []
    for model in models:
        judge = Judge(model, statements)
        holding, steps = judge.support() if models[1:] else (0, 0)
        tried.append((holding, judge))
        if holding == steps:
            break
    return max(tried, key=lambda pair: pair[0])[1]


def _by_laws(passage: Passage) -> Stated:
    try:
        return Stated(modelling.from_laws(passage.openers, passage.statements), {})
    except Unreadable as error:
        refusals = {(one, 0): verdict("unchecked", error.remark) for one in passage.openers}
        return Stated([Model(lacking=error.remark)], refusals)


def _by_formulas(statements: Sequence[Statement]) -> Stated:
    if found := next(filter(None, (_stated_by(one, statements) for one in statements)), None):
        return found
    with suppress(Unreadable):
        return Stated([modelling.from_squares(statements) or Model()], {})
    return Stated([Model()], {})


def _stated_by(statement: Statement, statements: Sequence[Statement]) -> Stated | None:
    if not modelling.subject(statement):
        return None
    for k, side in enumerate(statement.sides[1:]):
        if side is None or statement.signs[k] not in ("=∝" if modelling.subject(statement) == "L" else "="):
            continue
        with suppress(Unreadable, RecursionError):
            candidates = list(modelling.from_formula(statement, side, statements))
            for model, _ in candidates:
                if _is_valid(model, 12):
                    return Stated([model], {(statement, k): verdict("defines")})
            for model in (model for model, stated in candidates if stated and statement.signs[k] == "="):
                if found := _mended(model):
                    return Stated([found[0]], {(statement, k): found[1]})
    return None


def _is_valid(model: Model, attempts: int, budget: Budget | None = None) -> bool:
    points = Points(model, budget or Budget(WORK_A_STEP), attempts)
    with suppress(Unreadable):
        return len(list(islice(points, 3))) == 3
    return False


def _mended(model: Model) -> tuple[Model, Verdict] | None:
    """A density must integrate to 1 over its stated range."""
    density, budget = model.laws[0].density, Budget(WORK_A_STEP)
    if not model.parameters or any(name in model.kinds for name in ("c", "C", "k", "K", "A")):
        return None  # the reader may be asked to find the constant
    for edit in edits(density, [*map(symbol, model.kinds), model.laws[0].observation], model.size):
        mended = modelling.with_density(model, edit.tree)
        if (
            edit.tree.symbols <= {*model.kinds, "i"}
            and edit.tree.symbols >= density.symbols
            and _is_valid(mended, 3, budget)
        ):
            return mended, verdict("fails", Remark("The density does not integrate to 1."), edit.remark)
    return None
