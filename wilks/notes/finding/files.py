"""Reads a document, and the files that it takes in from its own folder."""

import os
import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from wilks.notes.finding.formulas import Formula, Heading, formulas
from wilks.notes.finding.laws import with_sampled_laws, with_whole_laws
from wilks.notes.finding.macros import Expansion
from wilks.notes.finding.markdown import markdown, notebook
from wilks.notes.finding.tokens import Token, tokens
from wilks.notes.steps import SUFFIXES, Remark, Unreadable

MOST_BYTES = 2_000_000
MOST_NOTEBOOK_BYTES = 50_000_000  # its pictures count too
MOST_INPUTS = 200
_ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]


def read_document(path: Path) -> list[Heading | Formula]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise Unreadable("Only these kinds of file are read: {suffixes}.", suffixes=", ".join(SUFFIXES))
    if suffix == ".ipynb":
        source = notebook(_text(path, MOST_NOTEBOOK_BYTES), str(path))
    elif suffix == ".tex":
        source = tokens(with_whole_laws(_text(path, MOST_BYTES)), str(path))
    else:
        source = markdown(_text(path, MOST_BYTES), str(path))
    return with_sampled_laws(list(formulas(Expansion(source, _Inputs(path)).run())))


def _text(path: Path, limit: int) -> str:
    try:
        if not path.is_file():
            raise Unreadable("There is no such file.")
        if path.stat().st_size > limit:
            raise Unreadable("It is larger than {limit} MB.", limit=limit // 1_000_000)
        decoded = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1).best()
    except OSError as error:
        raise Unreadable("It cannot be opened: {cause}.", cause=error.strerror) from None
    if decoded is None or "\0" in str(decoded):
        raise Unreadable("It is not text in UTF-8, UTF-16, CP949 or Windows-1252.")
    return unicodedata.normalize("NFC", str(decoded)).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")


class _Inputs:
    def __init__(self, document: Path) -> None:
        self.folder = document.parent
        self.count = 0
        self.takers: dict[str, list[str]] = {str(document): []}  # for each file, those that led to it

    def __call__(self, command: Token, name: str) -> list[Token]:
        package = command.text == r"\usepackage"
        try:
            return self.read(name + ".sty" if package else name, command.file)
        except Unreadable as error:
            fault = Remark("{name} is not read. {cause}", name=name, cause=error.remark)
            return [] if package else [Token(f"{command.text}{{{name}}}", command.line, command.file, fault)]

    def read(self, name: str, taker: str) -> list[Token]:
        path = self.folder / name
        if not os.path.isfile(path):
            path = self.folder / f"{name}.tex"
        if "\0" in name or not Path(os.path.realpath(path)).is_relative_to(self.folder.resolve()):
            raise Unreadable("It lies outside the document's folder.")
        takers = [*self.takers[taker], os.path.realpath(taker)]
        if os.path.realpath(path) in takers:
            raise Unreadable("It takes itself in.")
        text = _text(path, MOST_BYTES)
        self.count += 1
        if self.count > MOST_INPUTS:
            raise Unreadable("A document may take in at most {limit} files.", limit=MOST_INPUTS)
        self.takers[str(path)] = takers
        return [token for token in tokens(with_whole_laws(text), str(path)) if token.text != r"\end{document}"]
