"""Decides whether a step is a misprint, given the steps before it. Where it may be something else, it is unchecked."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from wilks.notes.judging import mending
from wilks.notes.judging.conventions import Conventions
from wilks.notes.judging.doubts import atoms, doubt, has_data, is_quantity
from wilks.notes.judging.edits import Edit
from wilks.notes.judging.estimates import Estimates
from wilks.notes.judging.links import Link, Match, Occasion, Sides, Verdict, verdict
from wilks.notes.judging.slips import Slip
from wilks.notes.judging.trial import Trial
from wilks.notes.meaning.modelling import subject
from wilks.notes.meaning.refusals import symbolic_size
from wilks.notes.meaning.survey import Statement
from wilks.notes.meaning.symbols import estimand
from wilks.notes.meaning.tree import ZERO, Expr, function, resolved, symbol
from wilks.notes.steps import Remark, Unreadable
from wilks.notes.values.evaluate import Exhausted

_UNEXPLAINED = Remark(
    "It differs from the model's, by more than one edit. If the model has changed, state the new one."
)
_ANOTHER = Remark("It is not the MLE, but may be meant as another estimator.")
_AT_ESTIMATE = Remark("It holds at the estimate.")
_SENSES = {
    "exact": (),
    "shift": (Remark("It holds up to terms that are free of the parameters."),),
    "scale": (Remark("It holds up to factors that are free of the parameters."),),
    "estimate": (_AT_ESTIMATE,),
    "estimates": (_AT_ESTIMATE,),
}


class Blame:
    def __init__(
        self, trial: Trial, conventions: Conventions, estimates: Estimates, sides: Mapping[Statement, Sides]
    ) -> None:
        self.trial, self.scope, self.conventions, self.estimates = trial, trial.scope, conventions, estimates
        trees = [resolved(side, {}) for read in sides.values() for side in read if isinstance(side, Expr)]
        self.uses = Counter(name for tree in trees for name in self.scope.unknown(tree))
        printed = [atom for tree in trees for atom in atoms(tree) if not self.scope.unknown(atom)]
        self.symbols = list(dict.fromkeys([*map(symbol, self.scope.model.kinds), self.scope.model.size, *printed]))
        self.has_likelihood = any(map(subject, sides))
        self.set_to_zero = {statement for statement, read in sides.items() if ZERO in read}
        self.slips: list[Slip] = []
        self.settled: set[Expr] = set()  # the left sides of the steps that held
        self.solving = False  # the last step that held was a derivative or a likelihood equation
        self.confirmed = False  # some step has shown that the section means this model
        self.lost = False  # since then, a likelihood was printed that is not this model's

    def agreed(self, step: Occasion, link: Link, match: Match) -> Verdict:
        left, right = link.sides(match.chosen)
        if any(option >= choice.usual and not choice.labels for choice, option in match.chosen.items()):
            raise Unreadable(
                "It holds only if an operator reaches over the terms after it. Brackets would settle that."
            )
        unknown = link.unknown(self.scope)
        if sum(name[0].isupper() and name != "N" for name in unknown) > 1:  # they may not commute
            raise symbolic_size()
        if match.sense != "exact" and unknown and not link.declares_constant:
            return self.of_unknown(step, link)
        with suppress(Exhausted):
            if edit := self.hidden_slip(link, match):
                return self.failure(step, link, edit)
        only_at_estimate = match.sense.startswith("estimate") and step.statement not in self.set_to_zero
        if only_at_estimate and self.trial.surely(self.trial.posed(left, match.sense), ZERO):
            raise Unreadable("Its sides agree only at the estimate, where both are 0.")
        if (is_quantity(left) or estimand(left)) and not is_quantity(right):
            self.confirmed, self.lost = True, False
        self.settled.add(link.left)
        self.solving = match.sense.startswith("estimate") or "derivative" in link.head.ops or ZERO in (left, right)
        return verdict("holds", *_SENSES[match.sense], *self.conventions.remarks(link, match.chosen))

    def hidden_slip(self, link: Link, match: Match) -> Edit | None:
        """A slip in a constant is lost in the slope, and an identity with a slip can be true at the estimate."""
        left, right = link.sides(match.chosen)
        if match.sense in ("shift", "scale") and not link.declares_constant and not self.slips:
            return mending.wrong_constant(self.trial, link, match.chosen, self.symbols)
        shared = left.symbols & right.symbols & {*self.scope.estimated}
        if match.sense.startswith("estimate") and shared and not self.solving and not is_quantity(left):
            return mending.mend(self.trial, link, match.chosen, ["exact"], self.symbols)
        return None

    def disagreed(self, step: Occasion, link: Link, following: Link | None) -> Verdict:
        chosen = self.conventions.chosen
        left, right = link.sides(chosen)
        senses, unknown = link.senses(chosen, self.scope), link.unknown(self.scope)
        # With no model, only a slip between two lines in the same symbols can be told.
        alike = step.k > 0 and (left.symbols, left.samples) == (right.symbols, right.samples)
        if unknown and (not alike or any(name.startswith("hat") for name in unknown)):
            return self.of_unknown(step, link)
        if any(self.trial.points) and self.is_rounded(link):
            return verdict("holds", Remark("It holds to the decimals shown."))
        slope = (
            self.trial.posed(self.trial.posed(right, "shift"), "estimate")
            if link.sign == "∝" and "shift" in senses
            else None
        )
        if slope and self.trial.surely(slope, ZERO):
            return verdict("unchecked", Remark("It is not the log-likelihood, but has its maximum at the same place."))
        if reason := doubt(link, left, right, self.scope) or self.conventions.doubt(link):
            return verdict("unchecked", reason)
        cause = next((slip for slip in self.slips[-4:] if slip.leads_to(self.trial, left, right, senses)), None)
        edit = None if cause else self.mend(link, senses)
        if cause := cause or next((slip for slip in self.slips if edit and slip.is_repeated_by(edit)), None):
            self.slips.append(Slip(cause.line, left, right))
            return verdict("unchecked", Remark("It follows from line {line}, which is not right.", line=cause.line))
        if step.statement.chain.sides[step.k + 1].cut_short and edit and edit.kind in ("factor", "size", "other"):
            edit = None  # the missing factor may be what follows the gap
        if self.is_another_estimator(step, left, right, edit):
            self.slips += [Slip(step.line, left, right)] * bool(estimand(left))
            return verdict("unchecked", _ANOTHER)
        if (step.previous == "holds" or not self.lost) and (
            edit or (not unknown and self.is_firm(step, link, following))
        ):
            return self.failure(step, link, edit)
        self.slips.append(Slip(step.line, left, right))
        self.lost |= left.name in ("ℓ", "L", "f")
        return verdict("unchecked", _UNEXPLAINED, self.witness(link))

    def mend(self, link: Link, senses: list[str]) -> Edit | None:
        self.trial.budget.renew()
        try:
            readings = list(link.readings(self.conventions.chosen))[:3]
            return next(
                filter(None, (mending.mend(self.trial, link, one, senses, self.symbols) for one in readings)), None
            )
        except Exhausted:
            return None
        finally:
            self.trial.budget.renew()

    def of_unknown(self, step: Occasion, link: Link) -> Verdict:
        name, *others = link.unknown(self.scope)
        if not self.scope.model.parameters:
            self.scope.model.require_laws()
        if not others and self.uses[name] == 1 and not self.lost:
            senses = [sense for sense in link.senses(self.conventions.chosen, self.scope) if sense != "scale"]
            if edit := mending.stray_symbol(self.trial, link, self.conventions.chosen, senses, self.symbols):
                return self.failure(step, link, edit)
        raise Unreadable(
            "The symbol {name} is not known. A comment such as wilks: {name} := … would define it.", name=name
        )

    def restated(self, step: Occasion, link: Link) -> Verdict | None:
        """A usual symbol may be defined otherwise, but not with a wrong sign or power."""
        edit = mending.mend(self.trial, link, {}, ["exact"], self.symbols)
        same = resolved(link.left, {}).samples and not any(
            atom.name in self.scope.model.kinds for atom in atoms(link.right)
        )
        return self.failure(step, link, edit) if edit and same and edit.kind in ("sign", "number", "factor") else None

    def of_law(self, found: Verdict, statistic: Expr) -> Verdict:
        doubted = self.lost or any(slip.head in statistic.walk() for slip in self.slips if not slip.edit)
        # A σ̂ that is never given a formula may be the unbiased one.
        variances = {one.args[0] for one in self.scope.model.coordinates if one.op == "power"}
        printed = {estimand(head.args[0] if head.op == "power" else head) for head in self.estimates.last_right}
        if found.status == "fails" and any(estimand(node) in variances - printed for node in statistic.walk()):
            return verdict("unchecked", _ANOTHER)
        return verdict("unchecked", _UNEXPLAINED) if found.status == "fails" and doubted else found

    def failure(self, step: Occasion, link: Link, edit: Edit | None) -> Verdict:
        chosen = self.conventions.chosen
        remarks = [self.witness(link), *([edit.remark] if edit else []), *self.conventions.remarks(link, chosen)]
        self.slips.append(Slip(step.line, *link.sides(chosen), edit))
        return verdict("fails", *remarks)

    def witness(self, link: Link) -> Remark:
        sides = link.sides(self.conventions.chosen)
        solved = link.equation and (self.solving or ZERO in sides or sides[0].op == "symbol")
        at_estimate = (
            [self.trial.posed(side, "estimate") for side in sides] if solved and self.scope.estimated else sides
        )
        return self.trial.witness(*(sides if self.trial.surely(*at_estimate) else at_estimate))

    def is_another_estimator(self, step: Occasion, left: Expr, right: Expr, edit: Edit | None) -> bool:
        """Once the MLE is done with, its symbol may go to the unbiased estimator, or to that of another model."""
        last = max(
            (place for head, place in self.estimates.last_right.items() if resolved(head, {}) == left), default=None
        )
        if not self.has_likelihood and self.estimates.is_unbiased(left, right):
            return True
        if self.solving or (last or 0) > step.statement.place or not has_data(right):
            return False
        if left in self.scope.model.coordinates or self.estimates.is_unbiased(left, right):
            return True
        return last is not None and edit is not None and edit.kind == "other"

    def is_rounded(self, link: Link) -> bool:
        """Whether the sides are numbers that agree to the decimals shown."""
        left, right = link.sides({})
        shown = [side.name for side in (left, right) if side.op == "named" and side.args[0].op == "number"]
        if not shown or (left + right).symbols or (left + right).samples:
            return False
        gap = self.trial.value(function("abs", left - right), next(iter(self.trial.points))).value
        return bool(gap <= 0.5 * 10.0 ** -min(len(text.partition(".")[2]) for text in shown))

    def is_firm(self, step: Occasion, link: Link, following: Link | None) -> bool:
        """Whether a step that no single edit mends is surely meant as it is read."""
        chosen, parameters = self.conventions.chosen, {*self.scope.model.parameters}
        left, right = link.sides(chosen)
        if step.statement.chain.sides[step.k + 1].cut_short or not right.symbols | right.samples:
            return False
        around = following and following.right != ZERO and Link(link.head, link.left, following.right, following.sign)
        if around and around.fits(self.trial, chosen):
            return True
        if has_data(left) != has_data(right) or left.symbols & parameters != right.symbols & parameters:
            return False
        if step.k:
            return step.previous == "holds" and left.samples == right.samples
        awaited = self.solving and bool(estimand(left)) and link.left not in self.settled
        return (self.confirmed and left.name in ("∂", "I")) or awaited
