"""Walks through a formula's tokens as TeX does: spaces count for nothing, and braces hold one argument."""

import re

from wilks.notes.finding.tokens import Token, closing_braces

_LONGEST_RUN = 60


class Cursor:
    def __init__(self, found: list[Token]) -> None:
        self.found, self.at = found, 0
        self.braces = closing_braces(found)

    def peek(self) -> str:
        while self.at < len(self.found) and self.found[self.at].text.isspace():
            self.at += 1
        return self.found[self.at].text if self.at < len(self.found) else ""

    def skip(self, *texts: str) -> bool:
        """Pass these tokens, if they all come next."""
        start = self.at
        for text in texts:
            if self.peek() != text:
                self.at = start
                return False
            self.at += 1
        return True

    def upcoming(self) -> str:
        """The characters that follow at once, with a space for each command."""
        ahead = self.found[self.at : self.at + _LONGEST_RUN]
        return "".join(token.text if len(token.text) == 1 else " " for token in ahead)

    def take(self, pattern: str) -> str:
        """Pass the characters that match, if any do."""
        match = re.match(pattern, self.upcoming())
        taken = match[0] if match else ""
        self.at += len(taken)
        return taken

    def raw_argument(self) -> list[Token]:
        if not self.peek():
            return []
        start, end = self.at, self.braces.get(self.at)
        self.at = (end or start) + 1
        return self.found[start + 1 : end] if end else [self.found[start]]

    def before(self) -> list[str]:
        """The few tokens before the one just passed."""
        return [token.text for token in self.found[max(0, self.at - 4) : self.at - 1] if not token.text.isspace()]
