"""Groups files that no id has placed: a folder is one student's, and so are hw.py and hw.pdf beside it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from wilks.grader.intake.files import File
from wilks.grader.intake.submissions import CODE

STUDENT_NUMBER = re.compile(r"\d{6,}")


def _entries(files: Sequence[File], folder: str) -> dict[str, list[File]]:
    """The files in `folder` (which ends in "/", or is empty), by subfolder or by name without its extension."""
    entries: dict[str, list[File]] = {}
    for file in files:
        name, slash, _ = file.path.removeprefix(folder).partition("/")
        stem = re.sub(r"(?i)(?<=.)(\.py|\.ipynb)?\.[^.]*$", "", name)
        entries.setdefault(folder + (name + slash if slash else stem), []).append(file)
    return entries


def _holds_several(files: Sequence[File], folder: str) -> bool:
    """Whether the work in it bears different student numbers, as in a section's folder."""
    work = [file for file in files if file.is_zip or file.name.lower().endswith(CODE)]
    numbers = {tuple(STUDENT_NUMBER.findall(file.path.removeprefix(folder))) for file in work}
    return len(numbers - {()}) > 1


def _split(files: Sequence[File], folder: str, shared: set[str]) -> Iterator[tuple[str, list[File]]]:
    for path, inside in _entries(files, folder).items():
        if path != folder and path.endswith("/") and (path in shared or _holds_several(inside, path)):
            yield from _split(inside, path, shared)
        else:
            yield path.rstrip("/"), inside


def group(files: Sequence[File], everything: Sequence[File]) -> dict[str, list[File]]:
    """`files` by an id made of their path. A folder that holds any of the rest of `everything` is not theirs."""
    paths = {file.path for file in files}
    wrapper = posixpath.commonpath([posixpath.dirname(file.path) for file in everything])
    others = [f"{wrapper}/", *(file.path for file in everything if file.path not in paths)]
    shared = {path[: match.end()] for path in others for match in re.finditer("/", path)}
    groups = list(_split(files, "", shared))
    uses = Counter(posixpath.basename(path) for path, _ in groups)
    named = {}
    for path, inside in groups:
        short = posixpath.basename(path)
        named[short if uses[short] == 1 else inside[0].path] = inside
    return named
