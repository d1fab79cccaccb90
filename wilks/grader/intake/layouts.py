"""Recognises a download from Moodle or Canvas, and bundles its files by the numbers that the LMS gave them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from wilks.grader.intake.files import File
from wilks.grader.intake.sheet import Sheet

# The first such folder is Moodle's. Any later one is a name that the student chose.
MOODLE = re.compile(r"(?:[^/]*/)*?(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<given>[^/]*)")
CANVAS = re.compile(
    r"(?:[^/]*/)*(?:(?!(?:LATE_)?anon_)(?P<name>[^/]*?)_)?(?P<late>LATE_|late_)?(?P<id>[1-9]\d*|anon_[A-Za-z\d]+)_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<given>[^/]+)|(?:text|link)\.html)$"
)
BLACKBOARD = re.compile(r"_\w+_\d{4}(?:-\d\d){5}_(?P<given>[^/]+)$")


@dataclass
class Bundle:
    id: str
    name: str
    files: list[File] = field(default_factory=list)


class Layout(NamedTuple):
    system: str
    bundles: list[Bundle]
    loose: list[File]

    @property
    def files(self) -> list[File]:
        return [*(file for bundle in self.bundles for file in bundle.files), *self.loose]


def _moodle(files: Sequence[File]) -> Layout:
    bundles: dict[tuple[str, str], Bundle] = {}
    loose = []
    for file in files:
        if match := MOODLE.match(file.path):
            key = match["id"] or match["name"] or "_", match["name"]  # the default group has no number
            given = match["given"] if match.end() == len(file.path) else ""
            folder = f"{key[1].replace('_', ' ')}_{key[0]}_assignsubmission_file_"
            bundles.setdefault(key, Bundle(*key)).files.append(replace(file, given_name=given, moodle_folder=folder))
        else:
            loose.append(file)
    return Layout("moodle", list(bundles.values()), loose)


def _canvas_name(path: str, users: Collection[str], cells: Collection[str]) -> re.Match[str] | None:
    """A user's name may end in the student number: kim_20261234_101_9001_hw.py is user 101's."""
    match = CANVAS.match(path)
    if match and match["upload"] in users and match["id"] in cells and match["id"] not in users:
        return CANVAS.match(path[: match.start("id") - 1] + path[match.start("id") :])
    return match


def _canvas(files: Sequence[File], users: Collection[str], cells: Collection[str]) -> Layout:
    bundles: dict[tuple[str, str], Bundle] = {}
    loose = []
    for file in files:
        if match := _canvas_name(file.path, users, cells):
            key = match["id"].removeprefix("anon_"), match["name"] or ""
            late = bool(match["late"])
            file = replace(file, given_name=match["given"] or "", upload=int(match["upload"] or 0), late=late)
            bundles.setdefault(key, Bundle(*key)).files.append(file)
        else:
            loose.append(file)
    return Layout("canvas", list(bundles.values()), loose)


def _most(findings: Sequence[bool]) -> bool:
    return 2 * sum(findings) >= len(findings)


def _is_canvas(layout: Layout, users: Collection[str], cells: Collection[str]) -> bool:
    """Names such as stat_101_20261234_kim.py fit the pattern too, and would make many students one."""
    bundles = layout.bundles
    files = [file for bundle in bundles for file in bundle.files]
    names = [bundle.name for bundle in bundles if bundle.name]
    of_people = 2 * len(set(names)) > len(names) if names else all("anon_" in file.path for file in files)
    one_name_each = len({bundle.id for bundle in bundles}) == len(bundles)
    if not (files and of_people and one_name_each) or len(files) < len(layout.loose):
        return False
    numbered = any(re.search(r"\d{6}", name) for name in names)  # then the student's number stands there
    has_student_numbers = not numbered and _most([str(file.upload) in cells for file in files])
    if _most([bundle.id in users for bundle in bundles]):
        return len(bundles) > 1 or not has_student_numbers
    if users and _most([bundle.id in cells for bundle in bundles]):  # those are student numbers, and not users
        return False
    as_canvas_writes = all(len(b.id) > 2 and re.fullmatch(r"\w*", b.name) and b.name == b.name.lower() for b in bundles)
    return as_canvas_writes and not has_student_numbers and (len(bundles) > 1 or len(files) == 1)


def recognise(files: Sequence[File], sheet: Sheet | None) -> Layout:
    users = set(map(sheet.lms_id, sheet.rows)) if sheet and sheet.system == "canvas" else set()
    cells = sheet.ids if sheet else set()
    moodle, canvas = _moodle(files), _canvas(files, users, cells)
    if moodle.bundles and len(moodle.bundles) >= len(canvas.bundles) / 2:
        return moodle
    if _is_canvas(canvas, users, cells):
        return canvas
    given = (BLACKBOARD.search(file.path) for file in files)
    named = [
        replace(file, given_name=match["given"]) if match else file for file, match in zip(files, given, strict=True)
    ]
    return Layout("files", [], named)
