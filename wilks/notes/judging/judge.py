"""Gives each step of a passage its verdict, under one model."""

from collections.abc import Sequence
from contextlib import suppress

from wilks.notes.judging import defined
from wilks.notes.judging.blame import Blame
from wilks.notes.judging.conventions import Conventions
from wilks.notes.judging.doubts import has_data, is_quantity
from wilks.notes.judging.estimates import Estimates
from wilks.notes.judging.links import Link, Occasion, Verdict, read_sides, verdict
from wilks.notes.judging.simulated import judge_law
from wilks.notes.judging.trial import Trial
from wilks.notes.meaning.definitions import scope_of
from wilks.notes.meaning.model import Model
from wilks.notes.meaning.probability import distributions
from wilks.notes.meaning.reader import Reader
from wilks.notes.meaning.scope import Definition, key
from wilks.notes.meaning.survey import Statement, is_condition, variate
from wilks.notes.meaning.tree import ZERO, Expr, Hat, resolved
from wilks.notes.steps import Remark, Unreadable
from wilks.notes.values.evaluate import Budget, Exhausted
from wilks.notes.values.matrices import entries

WORK_A_STEP = 700_000


class Judge:
    def __init__(self, model: Model, statements: Sequence[Statement]) -> None:
        self.scope = scope_of(model, statements)
        self.trial = Trial(self.scope, Budget(WORK_A_STEP))
        self.sides = {statement: read_sides(statement, self.scope) for statement in statements}
        self.estimates = Estimates(self.trial, self.sides)
        links: list[Link] = []
        for statement, k in ((one, k) for one in statements for k in range(len(one.signs))):
            with suppress(Unreadable):
                links += filter(None, [self.link(statement, k)])
        self.conventions = Conventions(self.trial, [link for link in links if not link.unknown(self.scope)])
        self.blame = Blame(self.trial, self.conventions, self.estimates, self.sides)

    def support(self) -> tuple[int, int]:
        """How many steps hold under this model, and of how many."""
        links, laws = self.conventions.links, [one for one in self.sides if one.signs == "∼" and not one.is_assumed]
        statuses = [self.verdicts(statement)[0].status for statement in laws]
        holding = len(self.conventions.support(links, {})) + statuses.count("holds")
        return holding, len(links) + statuses.count("holds") + statuses.count("fails")

    def link(self, statement: Statement, k: int) -> Link | None:
        """Step k, against the nearest side before it that is understood."""
        sides, signs, scope = self.sides[statement], statement.signs, self.scope
        start = max((j + 1 for j in range(k) if signs[j] not in "=∝"), default=0)
        before, right = [side for side in sides[start : k + 1] if isinstance(side, Expr)], sides[k + 1]
        if signs[k] not in "=∝" or not before or not isinstance(right, Expr) or statement.is_assumed:
            return None
        known = [side for side in before if not scope.unknown(side)]
        left = known[-1] if known and not scope.unknown(right) else before[-1]
        equation = self.is_equation(left, right, left is before[0], ZERO in sides)
        head, left, right = (self.estimates.averaged(side) for side in (before[0], left, right))
        return Link(head, left, right, "∝" if "∝" in signs[start : k + 1] else "=", equation)

    def is_equation(self, left: Expr, right: Expr, first: bool, set_to_zero: bool) -> bool:
        """Whether a step may be true only at the estimate."""
        usual = resolved(right, {})
        hats = any(isinstance(node.name, Hat) for node in right.walk(printed=True))
        solved = any(side.op == "symbol" and side.name in self.scope.estimated for side in (left, right))
        return (
            ZERO in (left, right)
            or (first and not is_quantity(resolved(left, {})))
            or (first and left.op == "mean" and has_data(right))
            or (solved and has_data(left + right))
            or (set_to_zero and (hats or usual.name == "∂"))
        )

    def verdicts(self, statement: Statement) -> list[Verdict]:
        found: list[Verdict] = []
        for k in range(len(statement.signs)):
            self.trial.budget.renew()
            try:
                found.append(self.step(Occasion(statement, k, found[-1].status if found else None)))
            except Unreadable as error:
                found.append(verdict("unchecked", error.remark))
            except RecursionError:
                found.append(verdict("unchecked", Exhausted().remark))
        return found

    def step(self, step: Occasion) -> Verdict:
        statement, k, _ = step
        sign, sides = statement.signs[k], self.sides[statement]
        for side in statement.chain.sides[k + bool(k) : k + 2]:
            if isinstance(side.syntax, Unreadable):
                raise side.syntax
        if statement.is_assumed or is_condition(statement, k) or (k == 0 and sign == "=" and variate(statement)):
            return verdict("defines")
        if sign == "∼":
            return self.law(statement, k)
        if sign in "≈→":
            raise Unreadable("A limit or an approximation is not checked.")
        if definition := self.scope.defined_at(statement.place, k):
            return self.definition(step, definition)
        if link := self.link(statement, k):
            return self.equality(step, link)
        for read in (sides[k + 1], sides[k]):
            if isinstance(read, Unreadable):
                raise read
        return self.inequality(statement, k)

    def equality(self, step: Occasion, link: Link) -> Verdict:
        (statement, k, previous), chosen = step, self.conventions.chosen
        trouble = None
        try:
            if match := link.match(self.trial, chosen):
                return self.blame.agreed(step, link, match)
        except Unreadable as error:
            trouble = error
        # The right line after a wrong one.
        earlier = self.sides[statement][:k] if previous != "holds" and set(statement.signs[:k]) <= set("=∝") else []
        for side in (self.estimates.averaged(side) for side in earlier if isinstance(side, Expr)):
            if Link(link.head, side, link.right, link.sign, ZERO in (side, link.right)).fits(self.trial, chosen):
                return verdict("holds", Remark("It agrees with an earlier side of its chain."))
        if trouble and not link.unknown(self.scope):
            raise trouble
        following = self.link(statement, k + 1) if statement.signs[k + 1 :] else None
        return self.blame.disagreed(step, link, following)

    def definition(self, step: Occasion, definition: Definition) -> Verdict:
        """A symbol that has a usual meaning, or an earlier definition, may be restated rather than defined."""
        (statement, k, _), name = step, key(definition.head)
        reader, right = Reader(self.scope, statement.place - 1), self.sides[statement][1]
        is_first = self.scope.definitions[name][0] is definition
        reader.opened += [name] * is_first
        with suppress(Unreadable):
            if k == 0 and isinstance(right, Expr) and (found := self.misprinted(statement, name, right)):
                return found
        self.trial.budget.renew()
        with suppress(Unreadable):
            if k == 0 and statement.sides[0] and isinstance(right, Expr):
                usual = reader.read(statement.sides[0])
                link = Link(usual, usual, right)
                if link.unknown(self.scope):
                    return verdict("defines")
                if match := link.match(self.trial, {}):
                    return verdict("holds", *self.conventions.remarks(link, match.chosen))
                return self.blame.restated(step, link) or verdict("defines")
        return verdict("defines")

    def misprinted(self, statement: Statement, name: str, body: Expr) -> Verdict | None:
        """A definition that its section contradicts. The later steps are then judged by the mended one."""
        if self.scope.unknown(body):
            return None
        places, chosen = {one.place for one in self.scope.definitions[name] if not one.step}, self.conventions.chosen
        chains = [
            sides[1:] for other, sides in self.sides.items() if other.place in places and set(other.signs) == {"="}
        ]
        others = [side for sides in chains for side in sides if isinstance(side, Expr)] if len(places) > 1 else []
        edit = defined.against_others(self.trial, body, others, chosen)
        if edit is None and len(places) == 1 and len(statement.signs) == 1:
            edit = defined.against_uses(self.trial, body, self.conventions.links, chosen)
        if edit is None:
            return None
        for sides in self.sides.values():
            sides[:] = [side.replaced({body: edit.tree}) if isinstance(side, Expr) else side for side in sides]
        witness = self.trial.witness(edit.tree, resolved(body, chosen))
        return verdict("fails", Remark("The rest of its section needs another definition."), witness, edit.remark)

    def law(self, statement: Statement, k: int) -> Verdict:
        printed, law = variate(statement), statement.sides[k + 1]
        first = statement.sides[0]
        is_prior = first is not None and first.is_name and key(first) in self.scope.model.kinds
        if is_prior or (printed and key(printed) not in self.scope.definitions):
            return verdict("defines")
        sides = self.sides[statement][k::-1]
        left = next((side for side in sides if isinstance(side, Expr)), sides[0])
        if isinstance(left, Unreadable):
            raise left
        assert law
        self.scope.model.require_laws()
        statistic = resolved(self.estimates.explicit(left), self.conventions.chosen)
        readings = distributions(Reader(self.scope, statement.place), law, "·")
        found = judge_law(self.trial, statistic, [reading for reading, _, _ in readings])
        return self.blame.of_law(found, left)

    def inequality(self, statement: Statement, k: int) -> Verdict:
        sides, sign = self.sides[statement], statement.signs[k]
        left, of_derivative = sides[k], any(isinstance(side, Expr) and "derivative" in side.ops for side in sides)
        if isinstance(left, Expr) and sides[k + 1] == ZERO and sign in "<>≤≥" and of_derivative:
            tree = resolved(left if sign in ">≥" else -left, self.conventions.chosen)
            values = [entries(self.trial.value(tree, point).value) for point in self.trial.points]
            if values and not self.scope.unknown(tree) and all(len(one) == 1 and one[0] > 1e-15 for one in values):
                return verdict("holds")
        raise Unreadable("Of inequalities, only the constant sign of a derivative is checked.")
