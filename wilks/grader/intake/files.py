"""Lists the files in a folder or a zip. Nothing is ever unpacked to disk."""

import io
import os
import posixpath
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO

from wilks.grader.intake import sources
from wilks.grader.messages import Refused, Unreadable, printable

MAX_FILES = 50_000
MAX_FILE_BYTES = 50 << 20
MAX_ARCHIVE_BYTES = 4 << 30
FLAGGED_UTF8 = 0x800
# Listed by name, since a student's name or file may begin with a dot too.
LITTER = re.compile(
    r"(^|/)(__MACOSX|__pycache__|\.?venv|Thumbs\.db|desktop\.ini|(\._|~\$|\.~)[^/]*$"
    r"|\.(DS_Store|git[a-z]*|idea|vscode|spyproject|ipynb_checkpoints|virtual_documents|hypothesis|[a-z]+_cache))(/|$)"
)


@dataclass(frozen=True)
class File:
    path: str  # an empty folder's ends in "/"
    read: Callable[[], bytes]
    saved: datetime | None = None
    given_name: str = ""  # the student's, where the LMS has added to it
    upload: int = 0  # Canvas numbers uploads in order
    late: bool = False  # by Canvas's word
    moodle_folder: str = ""  # where Moodle looks for feedback on it

    @property
    def name(self) -> str:
        return self.given_name or posixpath.basename(self.path)

    @property
    def is_litter(self) -> bool:
        """Whether an operating system or an editor left it."""
        return LITTER.search(self.path) is not None

    @property
    def is_zip(self) -> bool:
        return self.path.lower().endswith(".zip")

    def members(self, encoding: str | None) -> list["File"]:
        try:
            return _under(self.path, _archive(io.BytesIO(self.read()), self.name, encoding))
        except Refused as error:
            raise Unreadable("{file} cannot be read: {error}", file=self.name, error=error) from None


def _under(folder: str, files: Iterable[File]) -> list[File]:
    return [replace(file, path=f"{folder}/{file.path}") for file in files]


def _tidy(path: str) -> str:
    return printable(unicodedata.normalize("NFC", path))


def _decoded(names: Sequence[bytes], encoding: str | None) -> list[str]:
    """All together, since one short CP949 name can be valid UTF-8 too. Their digits are right in any case."""
    joined = b"\0".join(names)
    text = sources.text_of(joined, ["utf_8", encoding or "cp949"]) or joined.decode("ascii", "replace")
    return text.split("\0") if names else []


def _read(opener: Callable[[], IO[bytes]], name: str) -> bytes:
    try:
        with opener() as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # each of zipfile's decompressors has errors of its own
        raise Unreadable("{file} cannot be read: {error}", file=name, error=error) from None
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable("{file} is past the limit of 50 MB.", file=name)
    return data


def _member_names(members: Sequence[zipfile.ZipInfo], encoding: str | None) -> list[str]:
    names = {member: member.orig_filename.partition("\0")[0] for member in members}
    unflagged = [member for member in members if not member.flag_bits & FLAGGED_UTF8 and not names[member].isascii()]
    raw = [names[member].replace("\\", "/").encode("cp437") for member in unflagged]
    names.update(zip(unflagged, _decoded(raw, encoding), strict=True))
    return [_tidy(name.replace("\\", "/")) for name in names.values()]


def _saved(member: zipfile.ZipInfo) -> datetime | None:
    with suppress(ValueError):
        return datetime(*member.date_time)
    return None


def _archive(source: Path | io.BytesIO, name: str, encoding: str | None) -> list[File]:
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise Refused(f"{name} is not a readable zip: {error}") from None
    members = archive.infolist()
    if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise Refused(f"{name} is past the limit of {MAX_FILES:,} files or 4 GB unpacked")
    files: dict[str, File] = {}
    for member, written in zip(members, _member_names(members, encoding), strict=True):
        if re.search(r"^/.|^[A-Za-z]:|(^|/)\.\.(/|$)", written):  # some tools list the root itself, as "/"
            raise Refused(f"{name} holds a path that escapes the archive: {written}")
        if (path := str(PurePosixPath(written))) in ("/", "."):
            continue
        if written.endswith("/"):
            files[f"{path}/"] = File(f"{path}/", bytes)
        elif path in files and not files[path].is_litter:
            raise Refused(f"{name} holds two files named {path}")
        else:
            files[path] = File(path, partial(_read, partial(archive.open, member), path), _saved(member))
    # An empty folder stays, as a student with no work. Any other is followed, in order, by what it holds.
    full = {path for path, after in pairwise(sorted(files)) if path.endswith("/") and after.startswith(path)}
    return [file for file in files.values() if file.path not in full]


def _open_plain(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at the teacher's own solution
        raise OSError("it is a link or a special file")
    return path.open("rb")


def _on_disk(path: Path, name: str) -> File:
    return File(name, partial(_read, partial(_open_plain, path), name), datetime.fromtimestamp(path.lstat().st_mtime))


def _folder(root: Path, encoding: str | None, exclude: Sequence[Path]) -> Iterator[File]:
    paths = [path for path in sorted(root.iterdir()) if path not in exclude and not (path / ".wilks").exists()]
    # Unpacked on Linux, a zip from Korean Windows leaves names that are not the file system's text.
    foreign = [path for path in paths if re.search("[\udc80-\udcff]", path.name)]
    names = dict(zip(foreign, _decoded([os.fsencode(path.name) for path in foreign], encoding), strict=True))
    for path in paths:
        name = _tidy(names.get(path, path.name))
        if path.is_dir() and not path.is_symlink():
            inner = [] if LITTER.search(name) else list(_folder(path, encoding, exclude))
            yield from _under(name, inner or [File("", bytes)])
        else:
            yield _on_disk(path, name)


def without_litter(files: Sequence[File]) -> list[File]:
    """A folder that held nothing else stays, as a student with no work."""
    kept = [file for file in files if not file.is_litter]
    occupied = {file.path[: slash.start()] for file in kept for slash in re.finditer("/", file.path)}
    emptied = {file.path[: match.start()] for file in files if (match := LITTER.search(file.path))}
    return [*kept, *(File(f"{folder}/", bytes) for folder in sorted(emptied - occupied - {""}))]


def files_in(source: Path, encoding: str | None, exclude: Sequence[Path] = ()) -> list[File]:
    if source.is_dir():
        return list(_folder(source.resolve(), encoding, [path.resolve() for path in exclude]))
    name = _tidy(source.name)
    if source.suffix.lower() == ".zip":
        return _archive(source, name, encoding)
    return [_on_disk(source.resolve(), name)]
