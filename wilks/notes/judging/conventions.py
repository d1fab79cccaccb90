"""Takes the conventions under which most of a section's steps hold, and keeps to them."""

from collections.abc import Sequence

from wilks.notes.judging.links import Chosen, Link
from wilks.notes.judging.trial import Trial
from wilks.notes.meaning.tree import Choice
from wilks.notes.steps import Remark, Unreadable
from wilks.notes.values.evaluate import Exhausted


class Conventions:
    def __init__(self, trial: Trial, links: Sequence[Link], work: int) -> None:
        self.trial, self.links, self.work = trial, links, work
        self.chosen: dict[Choice, int] = {}
        self.votes: dict[Choice, list[int]] = {}
        for choice, count in {choice: count for link in links for choice, count in link.conventions.items()}.items():
            voters = [link for link in links if choice in link.conventions]
            votes = [self.support(voters, {choice: 0})]
            if votes[0] < len(voters):
                votes += [self.support(voters, {choice: option}) for option in range(1, count)]
            self.votes[choice] = votes
            eligible = [vote if option < choice.usual or vote > 1 else -1 for option, vote in enumerate(votes)]
            self.chosen[choice] = eligible.index(max(eligible))

    def support(self, links: Sequence[Link], fixed: Chosen) -> int:
        count = 0
        for link in links:
            self.trial.budget.left = self.work
            try:
                count += bool(link.fits(self.trial, {**self.chosen, **fixed}))
            except (Exhausted, RecursionError):
                continue
        return count

    def remarks(self, link: Link, chosen: Chosen) -> list[Remark]:
        taken = [(choice, chosen.get(choice, 0)) for choice in link.conventions]
        # That ℓ is the log-likelihood goes without saying.
        labels = [(c.labels[option], c.key) for c, option in taken if option or "{name}" not in c.labels[0]]
        law = self.trial.scope.model.reading if "named" in link.left.ops or "mean" in link.left.ops else ""
        return [Remark(label, name=name) for label, name in [*labels, (law, "")] if label]

    def doubt(self, link: Link) -> Remark | None:
        """A step may be right under another convention, unless its section clearly keeps to one."""
        for choice, count in link.conventions.items():
            votes = self.votes.get(choice, [0])
            for option in range(count):
                lead = votes[self.chosen.get(choice, 0)] - (votes[option] if option < len(votes) else 0)
                firm = lead >= (1 if option >= choice.usual else 2) and choice.key in ("divisor", "ℓ", "l", "LL", "L")
                try:
                    if not firm and link.fits(self.trial, {**self.chosen, choice: option}):
                        return Remark("It holds only under a convention that the rest of its section does not keep.")
                except Unreadable as error:
                    return error.remark
        return None
