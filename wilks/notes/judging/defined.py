"""A definition cannot be false, but the rest of its section can show that it is misprinted."""

from collections.abc import Sequence
from itertools import combinations

from wilks.notes.judging.doubts import atoms
from wilks.notes.judging.edits import Edit, edits
from wilks.notes.judging.links import Chosen, Link
from wilks.notes.judging.mending import mend
from wilks.notes.judging.trial import Trial
from wilks.notes.meaning.tree import Expr, resolved


def against_others(trial: Trial, body: Expr, others: Sequence[Expr], chosen: Chosen) -> Edit | None:
    """Where two other formulas for the same symbol agree, and this one is an edit away from them."""
    known = [other for other in others if other != body and not trial.scope.unknown(other)][:6]
    agreed = next((a for a, b in combinations(known, 2) if Link(a, a, b).fits(trial, chosen)), None)
    if agreed is None or any(Link(other, other, body).fits(trial, chosen) for other in known):
        return None
    edit = mend(trial, Link(agreed, Expr("named", (agreed,), "∂"), body), chosen, ["exact"], [])
    return edit if edit and edit.kind not in ("size", "other") else None


def against_uses(trial: Trial, body: Expr, links: Sequence[Link], chosen: Chosen) -> Edit | None:
    """Where steps that use it are false, one edit of it mends them all, and no edit of their own would."""
    uses = [
        link
        for link in links
        if any(node.op == "named" and body in node.walk() for node in (link.left + link.right).walk(printed=True))
    ]
    uses = [link for link in uses if body not in (link.left, link.right)][:8]
    false = [link for link in uses if not link.fits(trial, chosen)]
    if not false or (len(false) == 1 and mend(trial, false[0], chosen, ["exact"], [])):
        return None
    plain = resolved(body, chosen)
    for edit in edits(plain, atoms(plain), trial.scope.size(plain)):
        table = {body: edit.tree}
        mended = (
            Link(one.head, one.left.replaced(table), one.right.replaced(table), one.sign, one.equation)
            for one in [*false, *uses]
        )
        if edit.kind != "other" and all(link.fits(trial, chosen) for link in mended):
            return edit
    return None
