"""Finds the students whose ids and names stand in a path."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

WORDS = re.compile(r"\d+|[a-zà-ž]+|[^\W\d_a-zà-ž]+")
SYLLABLES = re.compile(r"\d+|[a-zà-ž]+|[^\W_]")  # Korean sets no space after a name: 김하나과제.py
MAX_WORDS = 8


@dataclass(frozen=True, eq=False)
class Student:
    id: str
    name: str = ""
    row: int | None = None


class Mention(NamedTuple):
    student: Student
    folder: str  # the folder whose name it is in; empty in the file's own name
    after: str  # the word before it


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()  # a Korean keyboard has full-width digits too


def _spelling(words: Sequence[str]) -> str:
    """2026-12345 is the id 202612345, but the date 2026-12-04 is not 20261204. Excel drops leading zeros."""
    text = "".join(words[:1])
    for before, word in pairwise(words):
        apart = before.isdigit() and word.isdigit() and min(len(before), len(word)) < 4
        text += f"-{word}" if apart else word
    return text.lstrip("0") or text


def spelling(text: str) -> str:
    """What an id or a name has in common with other ways to write it."""
    return _spelling(WORDS.findall(folded(text)))


class Index:
    """Finds ids or names in a text, as whole numbers and whole words."""

    def __init__(self, entries: Iterable[tuple[str, Student]], words: re.Pattern[str] = WORDS) -> None:
        self.words = words
        self.known: defaultdict[str, dict[Student, None]] = defaultdict(dict)
        self.longest = 2
        for text, student in entries:
            self.known[spelling(text)][student] = None
            self.longest = min(MAX_WORDS, max(self.longest, len(words.findall(folded(text)))))

    def find(self, text: str) -> Iterator[tuple[Student, str]]:
        """Each student, with the word before. The longest match wins: 김민수 does not mention 김민."""
        words, start = self.words.findall(folded(text)), 0
        while start < len(words):
            ends = range(min(len(words), start + self.longest), start, -1)
            end = next((end for end in ends if _spelling(words[start:end]) in self.known), start)
            for student in self.known[_spelling(words[start:end])] if end > start else ():
                yield student, words[start - 1] if start else ""
            start = max(end, start + 1)


def name_index(students: Iterable[Student], words: re.Pattern[str] = WORDS) -> Index:
    """Each name in either order: "Kim, Hana" is also hana_kim."""
    parts = [(re.split(r"[ ,]+", student.name), student) for student in students if len(student.name) > 1]
    return Index(((" ".join(p[k:] + p[:k]), student) for p, student in parts for k in range(len(p))), words)


def whole_matches(pattern: re.Pattern[str], path: str) -> Iterator[tuple[str, int]]:
    """What the teacher's pattern finds, and where. A match that ends inside a number takes the rest of it."""
    for match in pattern.finditer(path):
        start, end = match.span("id" if "id" in pattern.groupindex else match.lastindex or 0)
        while match.start() >= start > 0 and path[start - 1 : start + 1].isdigit():
            start -= 1
        while match.end() <= end < len(path) and path[end - 1 : end + 1].isdigit():
            end += 1
        if end > start:
            yield path[start:end], start


@dataclass
class Clues:
    path: str
    ids: list[Mention]
    names: list[Mention]

    @property
    def numbered(self) -> list[Student]:
        return list(dict.fromkeys(mention.student for mention in self.ids))

    @property
    def named(self) -> list[Student]:
        return list(dict.fromkeys(mention.student for mention in self.names))

    @property
    def confirmed(self) -> list[Student]:
        """Those with both their id and their name in the path."""
        return [student for student in self.numbered if student in self.named]

    @property
    def suspects(self) -> list[Student]:
        return list(dict.fromkeys([*self.numbered, *self.named]))

    @property
    def in_folders(self) -> list[Mention]:
        return [mention for mention in self.ids if mention.folder]

    @property
    def in_own_name(self) -> set[Student]:
        return {mention.student for mention in self.ids if not mention.folder}


def _mentions(path: str, *indexes: Index) -> list[Mention]:
    parts = path.split("/")
    folders = ["/".join(parts[: k + 1]) for k in range(len(parts) - 1)] + [""]
    return [
        Mention(student, folder, after)
        for part, folder in zip(parts, folders, strict=True)
        for index in indexes
        for student, after in index.find(part)
    ]


def word_before(path: str, start: int) -> str:
    return "".join(WORDS.findall(path[:start].rpartition("/")[2].lower())[-1:])


def _matched(path: str, ids: Index, pattern: re.Pattern[str]) -> Iterator[Mention]:
    for id, start in whole_matches(pattern, path):
        folder = path[: max(0, path.find("/", start))]
        yield from (Mention(student, folder, word_before(path, start)) for student in ids.known.get(spelling(id), ()))


def clues_in(path: str, ids: Index, names: Sequence[Index], pattern: re.Pattern[str] | None) -> Clues:
    if pattern:
        return Clues(path, list(_matched(path, ids, pattern)), _mentions(path, *names))
    clues = Clues(path, _mentions(path, ids), _mentions(path, *names))
    # An id as short as the 3 of hw3 must open a name, or have the student's name beside it.
    clues.ids = [m for m in clues.ids if len(spelling(m.student.id)) > 2 or not m.after or m.student in clues.named]
    return clues
