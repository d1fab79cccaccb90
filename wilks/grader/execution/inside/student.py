"""Runs the job in the current folder: a submission's statements, then the calls. One line of JSON a step."""

import __future__

import builtins
import json
import os
import random
import site
import sys
import warnings
from collections.abc import Callable
from functools import partial
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .calls import Reply, call, failure
from .forbid import importer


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
        self.names = vars(module)
        self.names["__builtins__"] = vars(builtins) | {"__import__": importer(job["forbidden"]), "display": print}
        allow_own_files(os.getcwd(), self.names["__builtins__"])
        self.wanted = list(job["calls"])
        self.functions: dict[str, Callable[..., Any]] = {}

    def execute(self, file: str, line: int, code: str) -> Reply:
        # Annotations stay unevaluated, since they may name a package that is not installed.
        exec(compile("\n" * (line - 1) + code, file, "exec", __future__.annotations.compiler_flag), self.names)
        return {}

    def keep_functions(self) -> None:
        """Undoes `f = f(x)` and `del f`, which are accidents outside the function."""
        self.functions |= {name: self.names[name] for name in self.wanted if callable(self.names.get(name))}
        self.names.update(self.functions)

    def call(self, name: str, arguments: list[Any]) -> Reply:
        return call(self.functions[name], arguments) if name in self.functions else {"missing": True}


def run(channel: int, confine: Callable[[], None]) -> None:
    job = json.loads(Path("job.json").read_bytes())
    limit_resources(job["memory"])
    confine()
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    site.setquit()
    warnings.simplefilter("ignore")
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    session = Session(job)
    files = tuple({file for file, _, _ in job["statements"]})
    steps: list[Callable[[], Reply]] = [dict]  # the first reply says that the process is ready
    steps += [partial(session.execute, *statement) for statement in job["statements"]]
    steps += [partial(session.call, name, args) for name, ladder in job["calls"].items() for args in ladder]
    with open(channel, "wb") as replies:
        for step in steps:
            try:
                line = json.dumps(step()).encode()
            except MemoryError:
                line = b'{"ended": "memory"}'
            except BaseException as error:
                line = json.dumps(failure(error, files)).encode()
            session.keep_functions()
            replies.write(line + b"\n")
            replies.flush()
