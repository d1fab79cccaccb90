"""Runs the job in the current folder: a submission's statements, then the calls. One line of JSON a step."""

import __future__

import builtins
import json
import os
import random
import site
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from . import variants
from .calls import Reply, failure, formula_in
from .forbid import importer
from .searches import Searches

READER = "wilks.grader.execution.reader"  # only the sandbox for formulas can import it


def limit_resources(megabytes: int) -> None:
    """`megabytes` of address space beyond what the loaded libraries take, and only small files."""
    if sys.platform == "linux":
        import resource

        loaded = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (loaded + (megabytes << 20),) * 2)
        resource.setrlimit(resource.RLIMIT_FSIZE, (16 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def allow_own_files(folder: str, built_ins: dict[str, Any]) -> None:
    """Lets the student import the files in `folder`, which get the same `built_ins`, and so the same bans."""

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            vars(module)["__builtins__"] = built_ins
            super().exec_module(module)

    def finder(path: str) -> FileFinder:
        if not Path(path).is_relative_to(folder):
            raise ImportError(path)
        return FileFinder(path, (Loader, [".py"]))

    sys.path_hooks.insert(0, finder)
    sys.path.append(folder)  # last, so that a student's csv.py hides nothing


class Session:
    def __init__(self, job: dict[str, Any]) -> None:
        module = sys.modules["submission"] = ModuleType("submission")
        self.job, self.names = job, vars(module)
        self.names["__builtins__"] = vars(builtins) | {"__import__": importer(job["forbidden"]), "display": print}
        allow_own_files(os.getcwd(), self.names["__builtins__"])
        self.answers: dict[str, Any] = {}
        self.searches = Searches()

    def execute(self, file: str, line: int, code: str) -> Reply:
        self.names["__file__"] = os.path.abspath(file)
        try:
            # Annotations stay unevaluated, since they may name a package that is not installed.
            exec(compile("\n" * (line - 1) + code, file, "exec", __future__.annotations.compiler_flag), self.names)
        finally:
            self._keep_answers()
        return {}

    def _keep_answers(self) -> None:
        """Undoes `f = f(x)` and `del f`, which are accidents outside the function."""
        for name in self.job["calls"]:
            value = self.names.get(name)
            if value is not self.answers.get(name) and (callable(value) or formula_in(value)):
                self.answers[name] = value
        self.names.update(self.answers)

    def call(self, name: str, arguments: list[Any]) -> Reply:
        if name not in self.answers:
            return {"missing": True}
        if formula := formula_in(self.answers[name]):
            return {"formula": formula}
        return self.searches.call(self.answers[name], arguments, self.job.get("thorough", False))

    def edited(self, request: dict[str, Any]) -> Reply:
        return {"outputs": variants.outputs(self.names, **request)}

    def steps(self) -> Iterator[Callable[[], Reply]]:
        yield dict  # the first reply says that the process is ready
        for statement in self.job["statements"]:
            yield partial(self.execute, *statement)
        for name, ladder in self.job["calls"].items():
            for arguments in ladder:
                yield partial(self.call, name, arguments)
        if "formula" in self.job:
            yield lambda: {"outputs": import_module(READER).sides(**self.job["formula"])}
        if "edits" in self.job:
            yield partial(self.edited, self.job["edits"])


def run(channel: int, confine: Callable[[], None]) -> None:
    job = json.loads(Path("job.json").read_bytes())
    limit_resources(job["memory"])
    confine()
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    site.setquit()
    warnings.simplefilter("ignore")
    for library, names in job.get("imports", ()):  # before the clock starts: a slow disk is not the student's fault
        with suppress(Exception, SystemExit):
            __import__(library, fromlist=names)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    session = Session(job)
    files = tuple({file for file, _, _ in job["statements"]})
    with open(channel, "wb") as replies, session.searches.watching():
        for step in session.steps():
            try:
                line = json.dumps(step()).encode()
            except MemoryError:
                line = b'{"ended": "memory"}'
            except BaseException as error:
                line = json.dumps(failure(error, files)).encode()
            replies.write(line + b"\n")
            replies.flush()
