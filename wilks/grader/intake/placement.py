"""Whose a file is, from the clues in its path and in the rest of the class's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from wilks.grader.intake.mentions import (
    SYLLABLES,
    Clues,
    Index,
    Mention,
    Student,
    clues_in,
    folded,
    name_index,
    word_before,
)

DATE = re.compile(r"(20)?[23]\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
NUMBER = re.compile(r"(?<!\d)\d{4}[-_ ]\d{5,6}(?!\d)|\d{6,}")


class Placement(NamedTuple):
    owner: Student | None
    suspects: Sequence[Student] = ()  # with no owner, whom the path points to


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
    return re.sub(r"\D", "", folded(text)).lstrip("0")


def _numbers(path: str) -> Iterator[tuple[str, str]]:
    """Each long number, after the word before it."""
    return ((word_before(path, match.start()), _digits(match[0])) for match in NUMBER.finditer(path))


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
    everyone = [clues_in(path, ids, names, pattern) for path in paths]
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
