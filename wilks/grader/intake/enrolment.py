"""Gives each file of a class to its student, or to nobody with the reason. It never guesses."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from wilks.grader.intake import layouts, loose, mentions, roster
from wilks.grader.intake.files import File, without_litter
from wilks.grader.intake.layouts import Bundle, Layout
from wilks.grader.intake.mentions import Placement, Student, spelling
from wilks.grader.intake.sheet import Sheet
from wilks.grader.intake.submissions import Submission
from wilks.grader.messages import Refused, Unreadable, printable
from wilks.language import Say

TEAM = re.compile(r"(?i)group|team|모둠|그룹|팀|조")


@dataclass(frozen=True)
class Class:
    submissions: list[Submission]
    students: list[Student]  # the sheet's
    litter: list[str]

    @property
    def absent(self) -> list[Student]:
        rows = {submission.row for submission in self.submissions}
        return [student for student in self.students if student.row not in rows]


def _unplaced(suspects: Sequence[Student], say: Say) -> str:
    if not suspects:
        return say("The sheet has no row for this id.")
    who = ", ".join(f"{student.id} {student.name}".strip() for student in suspects)
    return say("It is not certain whose this is. Its path points to {students}.", students=who)


def _of_bundle(bundle: Bundle, system: str) -> Submission:
    folder = f"{bundle.name.replace('_', ' ')}_{bundle.id}_assignsubmission_file_" if system == "moodle" else ""
    return Submission(bundle.id, bundle.name, bundle.files, late=bundle.late, moodle_folder=folder)


def _given(submission: Submission, student: Student) -> Submission:
    return replace(submission, id=student.id, name=student.name or submission.name, row=student.row, unplaced="")


def _teams(sheet: Sheet, students: Sequence[Student]) -> dict[str, list[Student]]:
    """Moodle's groups, by their spelling. In a language that we do not know, theirs stands just before the grade."""
    teams: dict[str, list[Student]] = {}
    column = next(iter(sheet.columns(TEAM)), sheet.column - 1)
    for student in students if sheet.system == "moodle" and column > 1 else ():
        assert student.row is not None
        if team := spelling(sheet.cell(student.row, column)):
            teams.setdefault(team, []).append(student)
    return teams


def _by_lms_id(layout: Layout, sheet: Sheet, students: Sequence[Student], say: Say) -> Iterator[Submission]:
    """The sheet and the files are from one LMS. The number in a Moodle team's folder is the team's own."""
    ids, names, teams = {s.id: s for s in students}, mentions.name_index(students), _teams(sheet, students)
    for bundle in layout.bundles:
        submission, student, label = _of_bundle(bundle, layout.system), ids.get(bundle.id), spelling(bundle.name)
        own = spelling(student.name) if student else ""
        agrees = bool(own) and (own in label or label in own)
        namesakes = list(names.known.get(label, ()))
        if label in teams and label != own:
            yield from (replace(_given(submission, member), team=bundle.name) for member in teams[label])
        elif student and (agrees or not (namesakes or (own and teams and sheet.columns(TEAM)))):
            yield _given(submission, student)
        else:
            yield replace(submission, unplaced=_unplaced([*filter(None, [student]), *namesakes], say))


def _lms_path(bundle: Bundle, with_id: bool) -> str:
    """A path of what the LMS wrote and what the student did, without the LMS's own numbers."""
    return f"{bundle.name} {bundle.id if with_id else ''}/" + " ".join(file.name for file in bundle.files)


class Matcher:
    """Places files by their paths: on the rows of a sheet, or under what the teacher's pattern finds."""

    def __init__(self, sheet: Sheet | None, pattern: re.Pattern[str] | None, say: Say, encoding: str | None) -> None:
        self.sheet, self.pattern, self.say, self.encoding = sheet, pattern, say, encoding
        self.students: list[Student] = []

    def _place(self, paths: Sequence[str], written_by_lms: bool = False) -> list[Placement]:
        """A name is enough if an LMS wrote it, or if the class's files go by name."""
        found = [id for path in paths if self.pattern for id, _ in mentions.whole_matches(self.pattern, path)]
        self.students, by_name = [Student(id) for id in dict.fromkeys(found)], False
        if self.sheet:
            self.students, by_name = roster.students_in(self.sheet, found or paths)
        return mentions.place(paths, self.students, self.pattern, by_name=by_name or written_by_lms)

    def _opened(self, files: Sequence[File]) -> Iterator[File]:
        """A zip whose name points to nobody may be a whole section's, or have the id inside."""
        for file, placement in zip(files, self._place([file.path for file in files]), strict=True):
            members = []
            if file.is_zip and not placement.owner:
                with suppress(Unreadable):  # it will say so when it is graded
                    members = [member for member in file.members(self.encoding) if not member.is_litter]
            yield from members or [file]

    def loose(self, files: Sequence[File]) -> Iterator[Submission]:
        files = list(self._opened(files))
        if self.pattern and not any(self.pattern.search(file.path) for file in files):
            raise Refused(
                f"--id-pattern {self.pattern.pattern} matches no path, such as {files[0].path}. "
                "Windows's cmd needs double quotes around it"
            )
        placed = dict(zip(files, self._place([file.path for file in files]), strict=True))
        homes = {(posixpath.dirname(file.path), placement.owner) for file, placement in placed.items()}
        owned: dict[Student, list[File]] = {}
        strays: list[File] = []
        for file, (owner, suspects) in placed.items():
            # A helper with no id, in a folder that has the name of the student whose work is in it.
            if not owner and len(suspects) == 1 and (folder := posixpath.dirname(file.path), suspects[0]) in homes:
                owner = suspects[0] if spelling(suspects[0].name) == spelling(posixpath.basename(folder)) else None
            (owned.setdefault(owner, []) if owner else strays).append(file)
        yield from (Submission(student.id, student.name, own, student.row) for student, own in owned.items())
        for id, own in loose.group(strays, files).items():
            suspects = list(dict.fromkeys(student for file in own for student in placed[file].suspects))
            yield Submission(id, files=own, unplaced=_unplaced(suspects, self.say) if self.sheet or suspects else "")

    def bundled(self, layout: Layout) -> Iterator[Submission]:
        """An LMS's download, with a roster from elsewhere."""
        assert self.sheet
        cells = self.sheet.ids
        with_id = layout.system == "canvas" and 2 * sum(b.id in cells for b in layout.bundles) > len(layout.bundles)
        placements = self._place([_lms_path(bundle, with_id) for bundle in layout.bundles], written_by_lms=True)
        for bundle, (owner, suspects) in zip(layout.bundles, placements, strict=True):
            submission = _of_bundle(bundle, layout.system)
            yield _given(submission, owner) if owner else replace(submission, unplaced=_unplaced(suspects, self.say))


def _one_each(submissions: Sequence[Submission], students: Sequence[Student], say: Say) -> Iterator[Submission]:
    """Two submissions under one id are both in doubt. One in doubt never has a student's id."""
    uses = Counter(submission.id for submission in submissions if not submission.unplaced)
    rows = Counter(student.id for student in students)
    taken = {*uses, *rows}
    seen = set()
    for submission in submissions:
        if not submission.unplaced and max(uses[submission.id], rows[submission.id]) > 1:
            reason = say("More than one submission, or row of the sheet, has the id {id}.", id=submission.id)
            submission = replace(submission, unplaced=reason, row=None)
        if submission.unplaced:
            if (path := submission.files[0].path) in seen:  # a team's, once is enough
                continue
            submission = replace(submission, id=path if submission.id in taken else submission.id)
            seen.add(path)
            taken.add(submission.id)
        yield submission


def _claimed(
    found: Sequence[Submission], students: Sequence[Student], claims: Mapping[str, Sequence[str]]
) -> list[Submission]:
    """With the submissions that the teacher has given to a student, or to each of a team."""
    by_id, rows = {s.id: s for s in found}, {spelling(student.id): student for student in students}
    for label, ids in claims.items():
        if label not in by_id or not by_id[label].unplaced:
            raise Refused(f"decisions.csv: {label} is neither an exercise nor a submission without a student")
        stray = by_id.pop(label)
        for id in ids:
            if students and spelling(id) not in rows:
                raise Refused(f"decisions.csv gives {label} to {id}, whom the sheet does not have")
            student = rows.get(spelling(id), Student(id))
            earlier = by_id.get(student.id, Submission(student.id))
            by_id[student.id] = replace(_given(stray, student), files=[*earlier.files, *stray.files])
    return list(by_id.values())


def enrol(
    files: Sequence[File],
    sheet: Sheet | None,
    pattern: re.Pattern[str] | None,
    claims: Mapping[str, Sequence[str]],
    say: Say,
    encoding: str | None = None,
) -> Class:
    litter = [file.path for file in files if file.is_litter]
    work = sorted(without_litter(files), key=lambda file: file.path)
    if not any(file.name for file in work):
        raise Refused("there are no submissions in it")
    students = []
    if sheet and sheet.system != "files":
        students = [Student(printable(sheet.lms_id(row)), printable(sheet.name(row)), row) for row in sheet.rows]
    layout = layouts.recognise(work, sheet)
    matcher = Matcher(sheet, pattern, say, encoding)
    if pattern or layout.system == "files":
        found = list(matcher.loose(layout.loose if layout.system == "files" else work))
    elif not sheet:
        found = [_of_bundle(bundle, layout.system) for bundle in layout.bundles]
    elif sheet.system == layout.system:
        found = list(_by_lms_id(layout, sheet, students, say))
    else:
        found = list(matcher.bundled(layout))
    if layout.bundles and not pattern:
        reason = say("It is not named as the rest of the download is.")
        found += [Submission(id, files=own, unplaced=reason) for id, own in loose.group(layout.loose, work).items()]
    students = matcher.students or students if sheet else []
    found = _claimed(list(_one_each(found, students, say)), students, claims)
    if sheet and all(submission.unplaced == _unplaced([], say) for submission in found):
        raise Refused(f"no row of {sheet.path} has the id of a submission, such as {found[0].files[0].path}")
    return Class(sorted(found, key=lambda submission: (bool(submission.unplaced), submission.row or 0)), students, litter)
