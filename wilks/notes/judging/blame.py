"""Decides whether a step that is false as read is a misprint. Where it may be something else, it is unchecked."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from wilks.notes.judging.edits import Edit, edits
from wilks.notes.judging.links import Chosen, Link
from wilks.notes.judging.trial import Trial
from wilks.notes.meaning.coordinates import derivative
from wilks.notes.meaning.scope import Scope
from wilks.notes.meaning.tree import ZERO, Expr, Hat, at, function, number, symbol
from wilks.notes.steps import Remark

# Without 2π, the commonest constant to drop from a log-likelihood.
_WITHOUT_TWO_PI = {function("pi"): number("1/2")}


def atoms(tree: Expr) -> list[Expr]:
    return [
        node
        for node in tree.walk(printed=True)
        if node.op in ("symbol", "item", "named") and node.name not in ("i", "j", "const")
    ]


def has_data(tree: Expr) -> bool:
    """Whether it depends on the sample other than through an expectation."""
    return tree.op == "item" or (tree.op not in ("mean", "covariance") and any(map(has_data, tree.args)))


def is_quantity(tree: Expr) -> bool:
    """Whether it is ℓ, a derivative, an expectation or the like, rather than a formula."""
    labelled = (node.op == "named" and node.name in ("ℓ", "L", "f", "∂", "I", "Λ") for node in tree.walk(printed=True))
    return any(labelled) or any(node.op in ("mean", "covariance", "derivative") for node in tree.walk(printed=True))


def _has_figures(tree: Expr) -> bool:
    """Decimals and large numbers come from a particular sample."""
    printed = list(tree.walk(printed=True))
    return any(node.op == "number" and node.name > 16 for node in printed) or any(
        node.op == "named" and node.args[0].op == "number" and node.name != "0.5" for node in printed
    )


def doubt(link: Link, left: Expr, right: Expr, scope: Scope) -> Remark | None:
    """Why the step may be true of something other than every sample and parameter."""
    particular = Remark("It may be a value for particular data or parameters.")
    if _has_figures(left) or _has_figures(right):
        return particular
    first = link.head is link.left
    for a, b in ((left, right), (right, left)):
        if not atoms(a) and a != ZERO and not (is_quantity(b) and not has_data(b)) and (first or has_data(b)):
            return particular
        if a == ZERO and len(atoms(b)) == 1 and not is_quantity(b):
            return particular
    if first and not is_quantity(left) and not is_quantity(right):
        if (
            not has_data(left)
            and not has_data(right)
            and (min(left.size, right.size) < 4 or left.symbols != right.symbols)
        ):
            return Remark("It reads as a condition on the parameters.")
        if left.op == "item" or (left.op == "symbol" and left.name not in scope.model.parameters):
            return particular
    if (
        "mean" in left.ops | right.ops
        and has_data(left) != has_data(right)
        and not scope.model.covariates
        and link.equation
    ):
        return Remark("It may be an equation of the method of moments.")
    return None


def mend(trial: Trial, link: Link, chosen: Chosen, senses: list[str], symbols: list[Expr]) -> tuple[int, Edit] | None:
    """A single edit after which the step holds, and which side takes it."""
    sides = link.sides(chosen)
    swaps = list(dict.fromkeys([*atoms(sides[0]), *atoms(sides[1]), *symbols]))[:14]
    swaps = [atom for atom in swaps if not is_quantity(atom)]
    for k in (1, 0):
        if sides[k] == ZERO or (k == 0 and is_quantity(sides[0]) and sides[0].op == "named"):
            continue
        targets = [(sense, trial.posed(sides[1 - k], sense)) for sense in senses]
        for edit in edits(sides[k], swaps, trial.scope.size(sides[k] + sides[1 - k])):
            # Making the sides alike, or one of them vanish, mends nothing.
            if edit.tree == sides[1 - k] and edit.kind in ("symbol", "dropped") and len(atoms(edit.tree)) < 2:
                continue
            for sense, target in targets:
                if trial.surely(trial.posed(edit.tree, sense), target) and not _is_empty(trial, edit, sides[1 - k]):
                    return k, edit
    return None


def _is_empty(trial: Trial, edit: Edit, other: Expr) -> bool:
    return other == ZERO and len(atoms(edit.tree)) <= 2 and not is_quantity(edit.tree) and trial.surely(edit.tree, ZERO)


def wrong_constant(trial: Trial, link: Link, chosen: Chosen, symbols: list[Expr]) -> Edit | None:
    """A likelihood may drop a constant, but one that it prints must be right."""
    left, right = link.sides(chosen)
    for target in dict.fromkeys([left, left.replaced(_WITHOUT_TWO_PI)]):
        if trial.surely(target, right):
            return None
    keeps_pi = function("pi") in right.walk()
    for target in dict.fromkeys([left, left if keeps_pi else left.replaced(_WITHOUT_TWO_PI)]):
        for edit in edits(right, list(dict.fromkeys([*atoms(right), *symbols]))[:8], trial.scope.size(right)):
            inserts = (
                edit.kind in ("factor", "size", "other")
                and not keeps_pi
                and edit.old.symbols & {*trial.scope.estimated}
            )
            if not inserts and trial.surely(target, edit.tree):
                return edit
    return None


@dataclass
class Slips:
    """The false steps so far, from which a later one may rightly follow."""

    found: list[tuple[int, Expr, Expr, Edit | None]] = field(default_factory=list)

    def source(self, trial: Trial, left: Expr, right: Expr, senses: list[str]) -> int | None:
        for line, head, wrong, _ in self.found[-4:]:
            table = {head: wrong, head.bare: wrong} if is_quantity(head) or head.op != "number" else {}
            carried = left.replaced(table), right.replaced(table)
            if (carried != (left, right) and carried[0] != carried[1]) or (left, right) == (head, wrong):
                if any(trial.surely(*(trial.posed(side, sense) for side in carried)) for sense in senses):
                    return line
            if any(trial.surely(*pair) for pair in _at_wrong_roots(trial, head, wrong, left, right)):
                return line
        return None

    def repeated(self, edit: Edit) -> int | None:
        return next((line for line, _, _, old in self.found if old and old[1:] == edit[1:] and edit.old.size > 1), None)


def _at_wrong_roots(trial: Trial, head: Expr, wrong: Expr, left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The sides where one estimate solves the false equation, and the others are right."""
    model = trial.scope.model

    def plain(tree: Expr) -> Expr:
        return tree.rewritten(lambda node: node.name.target if isinstance(node.name, Hat) else None)

    for name in trial.scope.estimated:
        equation = {
            "ℓ": derivative(wrong, symbol(name)),
            "L": derivative(function("log", wrong), symbol(name)),
            "∂": wrong,
        }
        zero = plain(equation.get(head.name, head - wrong) if head.op == "named" else head - wrong)
        if name in zero.symbols and not {"mean", "covariance"} & (zero + left + right).ops:
            root = {name: Expr("root", (zero,), name)}
            first, second = (model.fitted(at(plain(side), root), trial.scope.estimated) for side in (left, right))
            yield first, second
