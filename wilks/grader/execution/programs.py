"""Turns a submission's files into the programs to run, and the files that those find beside them."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from wilks.grader.intake import magics, recovery
from wilks.grader.intake.recovery import Statement
from wilks.grader.intake.sources import Cell
from wilks.grader.messages import Unreadable

Code = Mapping[str, Sequence[Cell]]
MAX_FOLDER_DEPTH = 3


def definitions(program: Sequence[Statement]) -> dict[str, Statement]:
    """The last of each name. An untouched starter beside the answers is no second answer."""
    return {name: statement for statement in program for name in statement.defines if not statement.is_stub}


def _file_name(cells: Sequence[Cell]) -> str:
    """As the student gave it."""
    label = cells[0].label if cells else ""
    return label.rpartition("[")[0] if label.endswith("]") else label


def _written(code: Code) -> dict[str, str]:
    """The files that `%%writefile` cells make."""
    files: dict[str, str] = {}
    for cell in (cell for cells in code.values() for cell in cells):
        if command := magics.WRITES.match(text := cell.code.lstrip()):
            before = files.get(command["name"], "") + "\n" if command["append"] else ""
            files[command["name"]] = before + text[command.end() :]
    return files


def _with_runs(file: Sequence[Statement], waiting: dict[str, list[Statement]]) -> Iterator[Statement]:
    """`file`, with the statements of each file that it `%run`s. Those leave `waiting`, and so run only once."""
    for statement in file:
        command = magics.RUNS.match(statement.code) if statement.is_command else None
        name = PurePosixPath(command["quoted"] or command["bare"]).name if command else ""
        if found := next((known for known in (name, f"{name}.py") if name and known in waiting), None):
            yield from _with_runs(waiting.pop(found), waiting)
        else:
            yield statement


def programs(code: Code, names: Sequence[str]) -> list[list[Statement]]:
    """The files to run. Of several, those that name an exercise; the rest can be imported."""
    files = [recovery.statements(cells) for cells in code.values()]
    defined = list(map(definitions, files))
    for name in names:
        versions = [found[name] for found in defined if name in found]
        if len(versions) > 1 and len({ast.dump(s.tree) if s.tree else s.code for s in versions}) > 1:
            places = ", ".join(version.label for version in versions)
            raise Unreadable("{name} is defined differently in {files}. Keep one.", name=name, files=places)
    if any(statement.is_command and magics.RUNS.match(statement.code) for file in files for statement in file):
        known = dict(zip(map(_file_name, code.values()), files, strict=True))
        known |= {name: recovery.statements([Cell(name, text)]) for name, text in _written(code).items()}
        # A file that runs another comes last, and so its process is the one that answers.
        files = sorted((list(_with_runs(file, dict(known))) for file in files), key=len)
    # Stubs go first, so that an answer above one still counts.
    files = [sorted(dict.fromkeys(file), key=lambda statement: not statement.is_stub) for file in files]
    # Not only by `def`: an answer may be an alias, an import, or a definition under `try`.
    answering = [file for file in files if any(name in statement.code for statement in file for name in names)]
    return answering or files


def files_beside(code: Code, data: Mapping[str, bytes]) -> dict[str, bytes]:
    """The student's modules and data, by each path that may lead to them: a.csv, in/a.csv and hw/in/a.csv."""
    files = dict(data) | {name: text.encode() for name, text in _written(code).items() if name.endswith(".py")}
    for path, cells in code.items():
        if len(code) > 1 and (name := _file_name(cells)).endswith(".py"):
            files[str(PurePosixPath(path).with_name(name))] = cells[0].code.encode()
    placed: dict[str, bytes] = {}
    # Where two files meet at one path, the one that is really there wins.
    for path in sorted(files, key=lambda path: -path.count("/")):
        parts = PurePosixPath(path).parts[-1 - MAX_FOLDER_DEPTH :]
        tails = [parts[k:] for k in range(len(parts)) if all(map(_is_plain, parts[k:]))]
        placed |= {"/".join(tail): files[path] for tail in tails}
    folders = {str(parent) for path in placed for parent in PurePosixPath(path).parents}
    return {path: content for path, content in placed.items() if path not in folders}


def _is_plain(part: str) -> bool:
    """Whether a file can have this name, and stay in its folder, on any system."""
    return part != ".." and len(part.encode()) < 256 and not set(part) & set('/\\:*?"<>|\0')
