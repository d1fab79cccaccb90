"""Whose file it is, from the ids and names in its path and in the rest of the class's."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

WORDS = re.compile(r"\d+|[a-zà-ž]+|[^\W\d_a-zà-ž]+")
SYLLABLES = re.compile(r"\d+|[a-zà-ž]+|[^\W_]")  # Korean sets no space after a name: 김하나과제.py
DATE = re.compile(r"(20)?[23]\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
NUMBER = re.compile(r"(?<!\d)\d{4}[-_ ]\d{5,6}(?!\d)|\d{6,}")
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


class Placement(NamedTuple):
    owner: Student | None
    suspects: Sequence[Student] = ()  # with no owner, whom the path points to


def _folded(text: str) -> str:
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
    return _spelling(WORDS.findall(_folded(text)))


class Index:
    """Finds ids or names in a text, as whole numbers and whole words."""

    def __init__(self, entries: Iterable[tuple[str, Student]], words: re.Pattern[str] = WORDS) -> None:
        self.words = words
        self.known: defaultdict[str, dict[Student, None]] = defaultdict(dict)
        self.longest = 2
        for text, student in entries:
            self.known[spelling(text)][student] = None
            self.longest = min(MAX_WORDS, max(self.longest, len(words.findall(_folded(text)))))

    def find(self, text: str) -> Iterator[tuple[Student, str]]:
        """Each student, with the word before. The longest match wins: 김민수 does not mention 김민."""
        words, start = self.words.findall(_folded(text)), 0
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


def _word_before(path: str, start: int) -> str:
    return "".join(WORDS.findall(path[:start].rpartition("/")[2].lower())[-1:])


def _matched(path: str, ids: Index, pattern: re.Pattern[str]) -> Iterator[Mention]:
    for id, start in whole_matches(pattern, path):
        folder = path[: max(0, path.find("/", start))]
        yield from (Mention(student, folder, _word_before(path, start)) for student in ids.known.get(spelling(id), ()))


def _clues(path: str, ids: Index, names: Sequence[Index], pattern: re.Pattern[str] | None) -> Clues:
    if pattern:
        return Clues(path, list(_matched(path, ids, pattern)), _mentions(path, *names))
    clues = Clues(path, _mentions(path, ids), _mentions(path, *names))
    # An id as short as the 3 of hw3 must open a name, or have the student's name beside it.
    clues.ids = [m for m in clues.ids if len(spelling(m.student.id)) > 2 or not m.after or m.student in clues.named]
    return clues


def _drop_shared(everyone: Sequence[Clues]) -> None:
    """What most paths have beside different students is a date, a homework's number or the teacher's name."""
    paths: Counter[Mention] = Counter()
    company: defaultdict[Mention, set[Student]] = defaultdict(set)
    for clues in everyone:
        for mention in {*clues.ids, *clues.names}:
            paths[mention] += 1
            company[mention] |= set(clues.suspects) - {mention.student}
    shared = {mention for mention in paths if 2 * paths[mention] > len(everyone) and len(company[mention]) > 2}
    for clues in everyone:
        clues.ids = [mention for mention in clues.ids if mention not in shared]
        clues.names = [mention for mention in clues.names if mention not in shared]


def _by_name(clues: Clues) -> list[Student]:
    """Whom the ids may mean, once the names have spoken. Nobody, if the name is another student's."""
    return clues.confirmed if clues.named else clues.numbered


def _settle_ties(everyone: Sequence[Clues]) -> list[Student | None]:
    """The name settles a tie, and then the file's own name, unless this class has a folder for each student."""
    hosts: defaultdict[Student, set[Student]] = defaultdict(set)  # whose folders hold a file with this id
    guests: defaultdict[str, set[Student]] = defaultdict(set)  # whose files this folder holds
    for clues in everyone:
        for mention in clues.in_folders:
            for student in clues.in_own_name - {mention.student}:
                guests[mention.folder].add(student)
                hosts[student].add(mention.student)
    sure = [(clues, pool[0]) for clues in everyone if len(pool := _by_name(clues)) == 1]
    at_home = [
        any(m.student is student and len(guests[m.folder]) < 2 for m in clues.in_folders) for clues, student in sure
    ]
    by_folder = 2 * sum(at_home) > len(sure)
    owners: list[Student | None] = []
    for clues in everyone:
        pool = _by_name(clues)
        is_common_folder = all(len(guests[mention.folder]) > 2 for mention in clues.in_folders)
        if len(pool) > 1 and (is_common_folder or not by_folder):
            pool = [student for student in pool if student in clues.in_own_name and len(hosts[student]) < 2]
        owners.append(pool[0] if len(pool) == 1 else None)
    return owners


def _digits(text: str) -> str:
    return re.sub(r"\D", "", _folded(text)).lstrip("0")


def _numbers(path: str) -> Iterator[tuple[str, str]]:
    """Each long number, after the word before it."""
    return ((_word_before(path, match.start()), _digits(match[0])) for match in NUMBER.finditer(path))


def _strangers(everyone: Sequence[Clues], students: Sequence[Student]) -> list[bool]:
    """Which paths hold what looks like the id of someone who is not on the roster."""
    ids = {_digits(student.id) for student in students}
    lengths, stems = set(map(len, ids)), {id[:-2] for id in ids}
    company: defaultdict[tuple[str, str], set[frozenset[Student]]] = defaultdict(set)
    numbers = [{entry for entry in _numbers(clues.path) if entry[1] not in ids} for clues in everyone]
    for clues, own in zip(everyone, numbers, strict=True):
        for entry in own:
            company[entry].add(frozenset(clues.suspects))

    def is_strange(after: str, number: str) -> bool:
        if DATE.fullmatch(number):  # a date, if it is unlike the ids, or stands alike in several students' paths
            return number[:-2] in stems and len(company[after, number]) < 3
        return len(number) in lengths or not DATE.fullmatch(number[:8])

    return [any(is_strange(*entry) for entry in own) for own in numbers]


def place(
    paths: Sequence[str], students: Sequence[Student], pattern: re.Pattern[str] | None, *, by_name: bool
) -> list[Placement]:
    """With `by_name`, a name that only one student has is enough where the path has no id."""
    ids, whole_names = Index((student.id, student) for student in students), name_index(students)
    # Two syllables turn up inside other words and names by chance.
    names = [whole_names, name_index((student for student in students if len(student.name) > 2), SYLLABLES)]
    everyone = [_clues(path, ids, names, pattern) for path in paths]
    _drop_shared(everyone)
    settled = list(zip(everyone, _settle_ties(everyone), _strangers(everyone, students), strict=True))
    # A number that lost a tie in one path is likely to be a date where it stands alike in another.
    lost = {
        mention
        for clues, owner, _ in settled
        for mention in clues.ids
        if owner is not mention.student and (owner or (mention.folder and len(clues.suspects) > 1))
    }
    placements = []
    for clues, owner, has_stranger in settled:
        suspects = clues.suspects
        if owner and owner not in clues.named:
            evidence = {mention for mention in clues.ids if mention.student is owner}
            may_be_a_date = DATE.fullmatch(owner.id.lstrip("0")) and PurePosixPath(clues.path).stem != owner.id
            if evidence <= lost or (has_stranger and may_be_a_date):
                owner = None
        elif by_name and not clues.ids and len(suspects) == 1 and not has_stranger:
            owner = suspects[0] if suspects[0] in dict(whole_names.find(clues.path)) else None
        placements.append(Placement(owner, suspects))
    return placements
