"""Gives each step of a passage its verdict, under one model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from wilks.notes.judging import blame
from wilks.notes.judging.conventions import Conventions
from wilks.notes.judging.links import Link, Match, Verdict, read_sides, verdict
from wilks.notes.judging.simulated import judge_law
from wilks.notes.judging.trial import Trial
from wilks.notes.meaning import symbols
from wilks.notes.meaning.model import Model, gradient
from wilks.notes.meaning.probability import distributions
from wilks.notes.meaning.reader import Reader
from wilks.notes.meaning.scope import key
from wilks.notes.meaning.survey import Statement, head_of, scope_of, variate
from wilks.notes.meaning.tree import ONE, ZERO, Expr, Hat, function, resolved, symbol
from wilks.notes.parsing.syntax import Syntax
from wilks.notes.steps import Remark, Unreadable
from wilks.notes.values.evaluate import Budget, Exhausted
from wilks.notes.values.matrices import entries

WORK_A_STEP = 1_200_000
UNEXPLAINED = Remark("It differs from the model's, by more than one edit. If the model has changed, state the new one.")
_SENSES = {
    "shift": Remark("It holds up to terms that are free of the parameters."),
    "scale": Remark("It holds up to factors that are free of the parameters."),
    "estimate": Remark("It holds at the estimate."),
    "estimates": Remark("It holds at the estimate."),
}


class Judge:
    def __init__(self, model: Model, statements: Sequence[Statement]) -> None:
        self.scope, self.budget = scope_of(model, statements), Budget(WORK_A_STEP)
        self.trial = Trial(self.scope, self.budget)
        self.sides = {statement: read_sides(statement, self.scope) for statement in statements}
        self.formulas: dict[Expr, Expr] = {}
        self.find_formulas()
        self.find_scoring_formulas()
        links = [
            link for statement in statements for k in range(len(statement.signs)) if (link := self.link(statement, k))
        ]
        self.conventions = Conventions(self.trial, [link for link in links if not self.unknown(link)], WORK_A_STEP)
        trees = (resolved(tree, {}) for link in links for tree in (link.left, link.right))
        self.symbols = [
            atom for tree in trees for atom in blame.atoms(tree) if all(map(self.scope.is_known, atom.symbols))
        ]
        self.symbols = list(dict.fromkeys([*map(symbol, model.kinds), model.size, *self.symbols]))
        self.slips = blame.Slips()
        self.solving = self.confirmed = self.lost = False

    def find_formulas(self) -> None:
        """The section's right formulas for its estimates, with which they can be simulated."""
        for statement, (head, *rest) in self.sides.items():
            if not isinstance(head, Expr) or not statement.signs.startswith("=") or not symbols.estimand(head):
                continue
            hat = head.args[0] if head.op == "power" else head
            for side in (resolved(side, {}) for side in rest if isinstance(side, Expr) and hat not in side.walk()):
                self.budget.left = WORK_A_STEP
                with suppress(Unreadable):
                    if hat not in self.formulas and self.trial.holds(resolved(head, {}), side):
                        self.formulas[hat] = side ** (ONE / head.args[1]) if head.op == "power" else side

    def find_scoring_formulas(self) -> None:
        """In a linear model, and for a mean, one step of Fisher's scoring from anywhere lands on the estimate."""
        model, free = self.scope.model, [symbol(name) for name in self.scope.estimated]
        for statement, sides in self.sides.items():
            trees = [side for side in sides if isinstance(side, Expr)]
            if "∼" not in statement.signs and not any({"mean", "covariance"} & tree.ops for tree in trees):
                continue
            for hat in {node for tree in trees for node in tree.walk() if isinstance(node.name, Hat)} - {
                *self.formulas
            }:
                self.budget.left = WORK_A_STEP
                with suppress(Unreadable):
                    move = model.information(free, free, whole=True) ** -ONE * gradient(model.log_likelihood, free)
                    formula = hat.name.target + function("transpose", gradient(hat.name.target, free)) * move
                    if self.trial.holds(resolved(hat, {}), formula):
                        self.formulas[hat] = formula

    def explicit(self, tree: Expr) -> Expr:
        table = {**self.formulas, **{resolved(hat, {}): formula for hat, formula in self.formulas.items()}}
        fits = {resolved(hat, {}).bare: formula for hat, formula in self.formulas.items()}
        for _ in range(min(len(self.formulas), 3)):
            tree = tree.replaced(table | fits)
        return tree

    def link(self, statement: Statement, k: int) -> Link | None:
        """Step k, against the nearest side before it that can be read."""
        sides, sign = self.sides[statement], statement.signs[k]
        start = max((j + 1 for j in range(k) if statement.signs[j] not in "=∝"), default=0)
        before = [side for side in sides[start : k + 1] if isinstance(side, Expr)]
        right = sides[k + 1]
        if (
            sign not in "=∝"
            or not before
            or not isinstance(right, Expr)
            or statement.given
            or statement.chain.hypothesis
        ):
            return None
        known = [side for side in before if all(map(self.scope.is_known, side.symbols - {"const"}))]
        left = known[-1] if known and all(map(self.scope.is_known, right.symbols - {"const"})) else before[-1]
        equation = ZERO in (left, right) or (left is before[0] and not blame.is_quantity(resolved(left, {})))
        equation |= left is before[0] and left.op == "mean" and blame.has_data(right)
        equation |= any(
            side.op == "symbol" and side.name in self.scope.estimated for side in (left, right)
        ) and blame.has_data(left + right)
        left, right = (self.explicit(side) if {"mean", "covariance"} & side.ops else side for side in (left, right))
        head = left if len(before) == 1 else before[0]
        return Link(head, left, right, "∝" if "∝" in statement.signs[start : k + 1] else "=", equation)

    def unknown(self, link: Link) -> list[str]:
        both = link.left + link.right
        names = [name for name in both.symbols - {"const"} if not self.scope.is_known(name)]
        return sorted(names) + sorted(both.samples - {*self.scope.model.sizes})

    def verdicts(self, statement: Statement) -> list[Verdict]:
        found: list[Verdict] = []
        for k in range(len(statement.signs)):
            self.budget.left = WORK_A_STEP
            try:
                found.append(self.step(statement, k, found))
            except Unreadable as error:
                found.append(verdict("unchecked", error.remark))
            except RecursionError:
                found.append(verdict("unchecked", Exhausted().remark))
        return found

    def step(self, statement: Statement, k: int, before: list[Verdict]) -> Verdict:
        sign, sides = statement.signs[k], self.sides[statement]
        for side in statement.chain.sides[k + bool(k) : k + 2]:
            if isinstance(side.syntax, Unreadable):
                raise side.syntax
        if statement.given or statement.chain.hypothesis or self.is_range(statement, k):
            return verdict("defines")
        if sign == "∼":
            return self.law(statement, k)
        if sign in "≈→":
            raise Unreadable("A limit or an approximation is not checked.")
        link = self.link(statement, k)
        if self.defines(statement, k):
            return self.definition(statement, link)
        for side in (sides[k + 1], sides[k]):
            if isinstance(side, Unreadable) and not link:
                raise side
        if link is None:
            return self.inequality(statement, k)
        trouble = None
        try:
            if match := link.match(self.trial, self.conventions.chosen):
                return self.agreed(statement, k, link, match)
        except Unreadable as error:
            trouble = error
        # The right line after a wrong one.
        for earlier in (side for side in sides[:k] if isinstance(side, Expr) and before[-1].status != "holds"):
            back = Link(
                link.head,
                self.explicit(earlier) if "mean" in earlier.ops else earlier,
                link.right,
                link.sign,
                ZERO in (earlier, link.right),
            )
            if set(statement.signs[:k]) <= set("=∝") and back.fits(self.trial, self.conventions.chosen):
                return verdict("holds", Remark("It agrees with an earlier side of its chain."))
        if trouble and not self.unknown(link):
            raise trouble
        return self.disagreed(statement, k, link, before)

    def is_range(self, statement: Statement, k: int) -> bool:
        left, right = statement.sides[k : k + 2]
        if statement.signs[k] == "∈" or any(
            node.kind == "dots" for node in right.walk() if right and right.kind in ("list", "bracket")
        ):
            return True
        simple = [side is not None and all(part.is_name for part in side.items) for side in (left, right)]
        if statement.signs[k] == "=":
            return (
                k == 0
                and simple[0]
                and right is not None
                and (right.kind == "list" or left.text in "ij")
                and left.text not in "IL"
            )
        return statement.signs[k] in "<>≤≥≠" and any(simple) and "=" not in statement.signs

    def defines(self, statement: Statement, k: int) -> bool:
        if k == 0 and statement.signs[0] == "=" and variate(statement):
            return True
        ends = [statement.sides[0]] * (k == 0) + [statement.sides[-1]] * (k == len(statement.signs) - 1)
        heads = [found[0] for found in map(head_of, ends) if found]
        return any(
            one.place == statement.place and one.head == head
            for head in heads
            for one in self.scope.definitions.get(key(head), [])
        )

    def definition(self, statement: Statement, link: Link | None) -> Verdict:
        """A symbol that has a usual meaning, or an earlier definition, may be restated rather than defined."""
        found = head_of(statement.sides[0])
        if link and found and statement.sides[0] and len(statement.signs) and not variate(statement):
            reader = Reader(self.scope, statement.place - 1)
            if (
                self.scope.definitions.get(key(found[0]), [None])[0]
                and self.scope.definitions[key(found[0])][0].place == statement.place
            ):
                reader.opened.append(key(found[0]))
            with suppress(Unreadable):
                usual = Link(link.head, reader.read(statement.sides[0]), link.right)
                if not self.unknown(usual) and link.left is link.head and usual.match(self.trial, {}):
                    return verdict("holds")
        return verdict("defines")

    def law(self, statement: Statement, k: int) -> Verdict:
        left, right = (
            next((side for side in self.sides[statement][k::-1] if isinstance(side, Expr)), None),
            statement.sides[k + 1],
        )
        printed = variate(statement)
        if printed and key(printed) not in self.scope.definitions:
            return verdict("defines")
        if left is None or not isinstance(right, Syntax):
            raise next(side for side in self.sides[statement] if isinstance(side, Unreadable))
        self.scope.model.require_laws()
        statistic = resolved(self.explicit(left), self.conventions.chosen)
        readings = distributions(Reader(self.scope, statement.place), right, self.scope.model.laws[0].sample)
        found = judge_law(self.trial, statistic, [law for law, _, _ in readings])
        return verdict("unchecked", UNEXPLAINED) if found.status == "fails" and self.lost else found

    def inequality(self, statement: Statement, k: int) -> Verdict:
        left, right = self.sides[statement][k : k + 2]
        if (
            isinstance(left, Expr)
            and right == ZERO
            and statement.signs[k] in "<>≤≥"
            and "derivative" in _ops(self.sides[statement])
        ):
            tree, wanted = resolved(left, self.conventions.chosen), 1 if statement.signs[k] in ">≥" else -1
            values = [entries(self.trial.value(tree, point).value) for point in self.trial.points]
            if (
                values
                and all(map(self.scope.is_known, tree.symbols))
                and all(len(v) == 1 and wanted * v[0] > 1e-15 for v in values)
            ):
                return verdict("holds")
        raise Unreadable(
            "An inequality is checked only as the sign of a derivative, and this one is not always true or is of another kind."
        )

    def agreed(self, statement: Statement, k: int, link: Link, match: Match) -> Verdict:
        left, right = link.sides(match.chosen)
        if any(option >= choice.usual and not choice.labels for choice, option in match.chosen.items()):
            raise Unreadable(
                "It holds only if an operator reaches over the terms after it. Brackets would settle that."
            )
        remarks = self.conventions.remarks(link, match.chosen)
        with suppress(Exhausted):
            edit = None
            if (
                match.sense in ("shift", "scale")
                and not link.declares_constant
                and not self.slips.found
                and not self.unknown(link)
            ):
                edit = blame.wrong_constant(self.trial, link, match.chosen, self.symbols)
            # An identity with a slip in it can still be true at the estimate.
            if (
                match.sense.startswith("estimate")
                and not self.solving
                and ZERO not in (left, right)
                and left.symbols & right.symbols & {*self.scope.estimated}
            ):
                edit = (blame.mend(self.trial, link, match.chosen, ["exact"], self.symbols) or (0, None))[1]
            if edit:
                self.slips.found.append((_line(statement, k), left, right, edit))
                return verdict("fails", self.trial.witness(left, right), edit.remark)
        if blame.is_quantity(left):
            self.confirmed, self.lost = True, False
        self.solving = match.sense.startswith("estimate") or "derivative" in link.head.ops
        return verdict("holds", *([_SENSES[match.sense]] if match.sense in _SENSES else []), *remarks)

    def disagreed(self, statement: Statement, k: int, link: Link, before: list[Verdict]) -> Verdict:
        chosen, line = self.conventions.chosen, _line(statement, k)
        left, right = link.sides(chosen)
        senses = link.senses(chosen, self.scope)
        unknown = self.unknown(link)
        # With no model, only a slip between two lines in the same symbols can be told.
        alike = (
            k > 0
            and left.symbols == right.symbols
            and left.samples == right.samples
            and not any(name.startswith("hat") for name in unknown)
        )
        if unknown and not alike:
            if not self.scope.model.parameters:
                self.scope.model.require_laws()
            raise Unreadable(
                "The symbol {name} is not known. A comment such as wilks: {name} := … would define it.", name=unknown[0]
            )
        if reason := blame.doubt(link, left, right, self.scope) or self.conventions.doubt(link):
            return verdict("unchecked", reason)
        if source := self.slips.source(self.trial, left, right, senses):
            self.slips.found.append((source, left, right, None))
            return verdict("unchecked", Remark("It follows from line {line}, which is not right.", line=source))
        mended = None
        for reading in list(link.readings(chosen))[:3]:
            with suppress(Exhausted):
                mended = mended or blame.mend(
                    self.trial, link, reading, senses[:2] if senses[1:2] != ["shift"] else senses, self.symbols
                )
        self.budget.left = WORK_A_STEP
        if mended and (source := self.slips.repeated(mended[1])):
            return verdict("unchecked", Remark("It follows from line {line}, which is not right.", line=source))
        self.slips.found.append((line, left, right, mended[1] if mended else None))
        sense = (
            senses[1]
            if senses[1:2] == ["estimate"] and (self.solving or ZERO in (left, right) or left.op == "symbol")
            else "exact"
        )
        witness = self.trial.witness(*(self.trial.posed(side, sense) for side in (left, right)))
        if (
            mended
            and not (self.lost and (k == 0 or before[-1].status != "holds"))
            and not self.is_another_estimator(left, mended[1].kind)
        ):
            return verdict("fails", witness, mended[1].remark, *self.conventions.remarks(link, chosen))
        if not unknown and not mended and self.is_firm(statement, k, link, before):
            return verdict("fails", witness, *self.conventions.remarks(link, chosen))
        self.lost |= k == 0 and blame.is_quantity(left) and left.name in ("ℓ", "L", "f")
        return verdict("unchecked", UNEXPLAINED, witness)

    def is_another_estimator(self, left: Expr, kind: str) -> bool:
        """Away from any likelihood, σ̂² with the divisor n − 1 may be meant as the unbiased estimator."""
        return bool(symbols.estimand(left)) and left.op == "power" and kind == "dropped" and not self.solving

    def is_firm(self, statement: Statement, k: int, link: Link, before: list[Verdict]) -> bool:
        """Whether a step that no single edit mends is surely meant as it is read."""
        left, right = link.sides(self.conventions.chosen)
        if statement.chain.sides[k + 1].cut_short or self.lost or not right.symbols | right.samples:
            return False
        later = self.link(statement, k + 1) if statement.signs[k + 1 :] else None
        if (
            later
            and Link(link.head, link.left, later.right, later.sign).fits(self.trial, self.conventions.chosen)
            and later.right != ZERO
        ):
            return True
        parameters = {*self.scope.model.parameters}
        if blame.has_data(left) != blame.has_data(right) or left.symbols & parameters != right.symbols & parameters:
            return False
        if k:
            return before[-1].status == "holds" and left.samples == right.samples
        return (self.confirmed and left.name in ("∂", "I")) or (self.solving and bool(symbols.estimand(left)))


def _ops(sides: Sequence[Expr | Unreadable]) -> Iterator[str]:
    return (op for side in sides if isinstance(side, Expr) for op in side.ops)


def _line(statement: Statement, k: int) -> int:
    return statement.start(k).line
