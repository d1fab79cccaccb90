"""Divides a document into passages of one model each, and finds that model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from wilks.notes.finding.formulas import Heading
from wilks.notes.judging.edits import edits
from wilks.notes.judging.judge import WORK_A_STEP, Judge
from wilks.notes.judging.links import Verdict, verdict
from wilks.notes.meaning import modelling
from wilks.notes.meaning.model import Model
from wilks.notes.meaning.scope import key
from wilks.notes.meaning.survey import Statement, head_of, variate
from wilks.notes.meaning.tree import symbol
from wilks.notes.parsing.notation import NOISE
from wilks.notes.steps import Remark, Unreadable
from wilks.notes.values.evaluate import Budget
from wilks.notes.values.points import Points

_NOT_THE_LAW = Remark("It is not that of the law stated before it, and is taken as a new model.")
Judged = Iterator[tuple[Statement, list[Verdict]]]


@dataclass
class Passage:
    level: int
    statements: list[Statement] = field(default_factory=list)
    openers: list[Statement] = field(default_factory=list)  # the laws that state its model

    @property
    def has_model(self) -> bool:
        return bool(self.openers) or any(map(modelling.subject, self.statements))


def passages(items: Sequence[Heading | Statement]) -> list[Passage]:
    found = [Passage(-1)]
    open_, level, fresh = [found[0]], -1, 0  # `fresh` counts the statements since the last heading
    for item in items:
        if isinstance(item, Heading):
            level, fresh = item.level, 0
            open_ = [passage for passage in open_ if passage.level < level and passage.has_model]
            if not open_:
                found.append(Passage(level))
                open_ = [found[-1]]
            continue
        current = open_[-1]
        role = _role(item, current)
        if role == "new":
            # What a subsection says before its own model belongs with that model.
            moved = current.statements[len(current.statements) - fresh :] if current.level < level else []
            del current.statements[len(current.statements) - len(moved) :]
            current = Passage(level, moved)
            found.append(current)
            open_.append(current)
        if role:
            current.openers.append(item)
        current.statements.append(item)
        fresh += 1
    return [passage for passage in found if passage.statements]


def _role(statement: Statement, passage: Passage) -> str | None:
    """Whether a statement opens a new model, joins the one being stated, or is neither."""
    printed, right = variate(statement), statement.sides[-1]
    if printed is None or right is None:
        return None
    heads = [
        found[0]
        for other in passage.statements
        if other.signs[:1] == "=" and not variate(other) and (found := head_of(other.sides[0]))
    ]
    if statement.signs[0] == "∼" and any(key(head) == key(printed) for head in heads):
        return None
    if not passage.openers:
        return "new" if passage.has_model and len(passage.statements) > 4 else "joins"
    names = {modelling.sample_name(one): other for other in passage.openers if (one := variate(other))}
    same = names.get(modelling.sample_name(printed))
    if same and (same.sides[-1] == right or (same.signs[0], statement.signs[0]) == ("=", "∼")):
        return None
    letters = {node.text for node in right.walk() if node.is_name} - {right.factors[0].text, "n", "m", "k", "p", "r"}
    if (
        not letters
        and not same
        and statement.signs[0] == "∼"
        and printed.text not in NOISE
        and right.factors[0].text in "NχtF"
    ):
        return None  # a pivot such as Z ~ N(0, 1)
    since = passage.statements[passage.statements.index(passage.openers[-1]) + 1 :]
    regression = any(other.signs[0] == "=" for other in passage.openers)
    if printed.text in NOISE and not same and regression:
        return "joins"
    adjacent = (
        sum(other.signs.count("=") for other in since) <= 2 and statement.formula - passage.openers[-1].formula <= 6
    )
    return "joins" if not same and adjacent and not regression else "new"


def judged(passage: Passage) -> Judged:
    statements, start = passage.statements, 0
    try:
        models, opening = (
            (modelling.from_laws(passage.openers, statements), {}) if passage.openers else _first(statements)
        )
    except Unreadable as error:
        models, opening = (
            [Model(lacking=error.remark)],
            {one: {0: verdict("unchecked", error.remark)} for one in passage.openers},
        )
    while True:
        judge = _best(models, statements[start:] if start else statements, statements)
        for at, statement in enumerate(statements[start:], start):
            verdicts = judge.verdicts(statement)
            # A density or likelihood that this model cannot account for is the next model.
            foreign = (
                statement not in opening
                and verdicts[-1].status == "unchecked"
                and all(one.status != "fails" for one in verdicts)
            )
            if (
                foreign
                and at > start
                and not _is_confirmed(judge, statement, verdicts)
                and (found := _stated_by(statement, statements[at:]))
            ):
                (models, opening), start = found, at
                if passage.openers and not judge.blame.confirmed:
                    opening = {statement: dict.fromkeys(opening[statement], verdict("unchecked", _NOT_THE_LAW))}
                break
            yield statement, [opening.get(statement, {}).get(k, one) for k, one in enumerate(verdicts)]
        else:
            return


def _is_confirmed(judge: Judge, statement: Statement, verdicts: list[Verdict]) -> bool:
    """Whether some side that is an explicit formula agrees with the model."""
    explicit = [
        side is not None and not any(node.text in ("f", "p", "P", "L") and node.is_name for node in side.walk())
        for side in statement.sides[1:]
    ]
    return (
        any(one.status == "holds" and plain for one, plain in zip(verdicts, explicit, strict=True))
        and verdicts[0].status == "holds"
    )


def _best(models: Sequence[Model], statements: Sequence[Statement], whole: Sequence[Statement]) -> Judge:
    """The reading of the law under which most steps hold."""
    context = [one for one in whole if one.given and one not in statements] + list(statements)
    best, most = None, -1
    for model in models:
        judge = Judge(model, context)
        links = judge.conventions.links
        support = len(judge.conventions.support(links, {})) if models[1:] else 0
        if support > most:
            best, most = judge, support
        if support == len(links):
            break
    assert best
    return best


Opening = dict[Statement, dict[int, Verdict]]


def _first(statements: Sequence[Statement]) -> tuple[list[Model], Opening]:
    found = next(filter(None, (_stated_by(one, statements) for one in statements)), None)
    return found or ([modelling.from_squares(statements) or Model()], {})


def _stated_by(statement: Statement, statements: Sequence[Statement]) -> tuple[list[Model], Opening] | None:
    if not modelling.subject(statement):
        return None
    for k, side in enumerate(statement.sides[1:]):
        if side is None or statement.signs[k] not in "=∝":
            continue
        with suppress(Unreadable, RecursionError):
            candidates = list(modelling.from_formula(statement, side, statements))
            for model, _ in candidates:
                if _is_valid(model, 12):
                    return [model], {statement: {k: verdict("defines")}}
            for model in (model for model, stated in candidates if stated and statement.signs[k] == "="):
                if found := _mended(model):
                    return [found[0]], {statement: {k: found[1]}}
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
