"""Finds whose files are whose in a file, a folder or a zip. Nothing is ever unpacked to disk."""

import io
import os
import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO

from wilks.grader.intake import sources
from wilks.grader.messages import Refused, Unreadable, printable

MAX_FILES = 50_000
MAX_FILE_BYTES = 50 << 20
MAX_ARCHIVE_BYTES = 4 << 30
MAX_FILES_EACH = 50
CODE = (".py", ".ipynb")
PERHAPS_CODE = (".txt", ".json", ".zip", ".7z", ".rar", ".tar", ".gz", ".egg", ".alz")
LITTER = re.compile(r"(^|/)(\.[^/.][^/]*|~\$[^/]*|__MACOSX|__pycache__|venv|Thumbs\.db|desktop\.ini)(/|$)")
MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_")
CANVAS = re.compile(r"(?i)^(?:LATE_)?(?P<name>[^/]*?)_(?:LATE_)?(?P<id>\d+|(?<=anon_)[a-z\d]+)_\d+_(?=[^/]+$)")
LOOSE = re.compile(r"^(?P<id>[^/]+(?=/)|.+(?=\.[^.]*$)|.+)")


@dataclass(frozen=True)
class File:
    path: str
    read: Callable[[], bytes]


@dataclass
class Submission:
    id: str
    name: str = ""
    files: list[File] = field(default_factory=list)

    def _unzipped(self, encoding: str | None) -> Iterator[File]:
        for file in self.files:
            if not file.path.lower().endswith(".zip"):
                yield file
                continue
            try:
                inner = _archive(io.BytesIO(file.read()), file.path, encoding)
            except Refused as error:
                raise Unreadable("{file} cannot be read: {error}", file=file.path, error=error) from None
            yield from _under(file.path, inner)  # two zips may each hold a main.py

    def unread(self, encoding: str | None) -> list[str]:
        """The files that `code` passes over though they may hold some, such as hw.py.txt."""
        return [_short(file.path) for file in self._unzipped(encoding) if file.path.lower().endswith(PERHAPS_CODE)]

    def code(self, encoding: str | None) -> dict[str, list[sources.Cell]]:
        """The cells of each .py and .ipynb file, those inside a student's own zip included."""
        files = [file for file in self._unzipped(encoding) if file.path.lower().endswith(CODE)]
        if not files:
            raise Unreadable("It has no .py or .ipynb file.")
        if len(files) > MAX_FILES_EACH:
            raise Unreadable("It has more than 50 files of code.")
        return {file.path: sources.cells(file.read(), _short(file.path), encoding) for file in files}


def _under(folder: str, files: Iterable[File]) -> list[File]:
    return [File(f"{folder}/{file.path}", file.read) for file in files]


def _short(path: str) -> str:
    """The name that the student gave the file."""
    return CANVAS.sub("", re.sub(r".*_assignsubmission_file_?", "", PurePosixPath(path).name))


def _tidy(path: str) -> str:
    return printable(unicodedata.normalize("NFC", path))


def _read(opener: Callable[[], IO[bytes]], name: str) -> bytes:
    try:
        with opener() as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # each of zipfile's decompressors has errors of its own
        raise Unreadable("{file} cannot be read: {error}", file=name, error=error) from None
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable("{file} is past the limit of 50 MB.", file=name)
    return data


def _names(members: Sequence[zipfile.ZipInfo], encoding: str) -> list[str]:
    """As `ZipFile(metadata_encoding=...)`, which Gradescope's Python 3.10 lacks."""
    flagged_utf8 = 0x800
    return [
        member.orig_filename
        if member.flag_bits & flagged_utf8 or member.orig_filename.isascii()
        else member.orig_filename.encode("cp437").decode(encoding)
        for member in members
    ]


def _archive(source: Path | io.BytesIO, name: str, encoding: str | None) -> list[File]:
    try:
        archive = zipfile.ZipFile(source)
        members = archive.infolist()
        try:
            names = _names(members, encoding or "utf-8")  # the setting first: some CP949 is valid UTF-8 too
        except UnicodeError:
            names = _names(members, "utf-8")  # the setting was for the files' text
    except UnicodeError:
        raise Refused(
            f"the file names in {name} are not {encoding or 'UTF-8'}. "
            "Give their encoding with --encoding (Korean Windows: cp949)"
        ) from None
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise Refused(f"{name} is not a readable zip: {error}") from None
    if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise Refused(f"{name} is past the limit of {MAX_FILES:,} files or 4 GB unpacked")
    files: dict[str, File] = {}
    for member, raw in zip(members, names, strict=True):
        written = _tidy(raw.replace("\\", "/"))
        if re.search(r"^/.|^[A-Za-z]:|(^|/)\.\.(/|$)", written):  # some tools list the root itself, as "/"
            raise Refused(f"{name} holds a path that escapes the archive: {written}")
        if LITTER.search(path := str(PurePosixPath(written))) or path in ("/", "."):
            continue
        if written.endswith("/"):
            files[f"{path}/"] = File(f"{path}/", bytes)
        elif path in files:
            raise Refused(f"{name} holds two files named {path}")
        else:
            files[path] = File(path, partial(_read, partial(archive.open, member), path))
    # An empty folder stays, as a student with no work. Any other is followed, in order, by what it holds.
    full = {path for path, after in pairwise(sorted(files)) if path.endswith("/") and after.startswith(path)}
    return [file for file in files.values() if file.path not in full]


def _open_plain(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at the teacher's own solution
        raise OSError("it is a link or a special file")
    return path.open("rb")


def _folder(root: Path, encoding: str | None, exclude: Sequence[Path]) -> Iterator[File]:
    for path in sorted(root.iterdir()):
        if LITTER.search(path.name) or path in exclude or (path / ".wilks").exists():
            continue
        try:
            name = _tidy(sources.decode(os.fsencode(path.name), f"The name {path.name!a}", encoding))
        except Unreadable as error:
            raise Refused(error) from None
        if path.is_dir() and not path.is_symlink():
            inner = list(_folder(path, encoding, exclude)) or [File("", bytes)]  # an empty folder is a student too
            yield from _under(name, inner)
        else:
            yield File(name, partial(_read, partial(_open_plain, path), name))


def files_in(source: Path, encoding: str | None, exclude: Sequence[Path] = ()) -> list[File]:
    if source.is_dir():
        return list(_folder(source.resolve(), encoding, [path.resolve() for path in exclude]))
    name = _tidy(source.name)
    if source.suffix.lower() == ".zip":
        return _archive(source, name, encoding)
    return [File(name, partial(_read, partial(_open_plain, source.resolve()), name))]


def _system(paths: Sequence[str]) -> tuple[str, re.Pattern[str]]:
    if any(map(MOODLE.search, paths)):
        return "moodle", MOODLE
    owners = [(match["id"], match["name"]) for match in map(CANVAS.search, paths) if match]
    ids = {id for id, _ in owners}
    # Names such as hw_1_20261234_kim.py and 20261234_1_2_hw.py look like Canvas's, but would make many students one.
    one_name_each = len(set(owners)) == len(ids)
    if 2 * len(owners) >= len(paths) and one_name_each and (len(ids) > 1 or len(owners) <= 2):
        return "canvas", CANVAS
    return "files", LOOSE


def group(files: Sequence[File], pattern: re.Pattern[str] | None = None) -> tuple[str, list[Submission]]:
    """Which system the files came from, and each student's. A file that fits no pattern stands alone."""
    wrapper = posixpath.commonpath([posixpath.dirname(file.path) for file in files] or [""])
    if wrapper and not MOODLE.search(wrapper) and not (pattern and pattern.search(wrapper)):
        files = [File(file.path[len(wrapper) + 1 :], file.read) for file in files]
    files = [file for file in files if file.path]
    if not files:
        raise Refused("there are no submissions in it")
    system, pattern = ("files", pattern) if pattern else _system([file.path for file in files])
    found: dict[str, Submission] = {}
    for file in sorted(files, key=lambda file: file.path):
        match = pattern.search(file.path) or LOOSE.search(file.path)
        assert match
        key = match.groupdict().get("id") or match[match.lastindex or 0] or file.path
        found.setdefault(key, Submission(key, match.groupdict().get("name") or "")).files.append(file)
    return system, list(found.values())
