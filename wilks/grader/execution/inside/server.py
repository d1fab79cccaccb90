"""Loads the libraries once, then forks a process for each job. It never reads a job, so none is inherited."""

import gc
import json
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from . import student


def _load(libraries: list[str]) -> None:
    for library in libraries:
        with suppress(Exception):  # the student's own import will report it
            import_module(library)


def serve() -> None:
    from .confine import confine, shield

    shield()
    guards = json.loads(Path("guards.json").read_bytes())
    control = socket.socket(fileno=0)
    while True:
        request, channels, _, _ = socket.recv_fds(control, 1 << 16, 1)
        if not request:
            return
        folder, libraries = json.loads(request)
        _load(libraries)
        gc.freeze()  # or the child's collector would touch, and so copy, every page
        child = os.fork()
        if child == 0:
            try:
                os.chdir(folder)
                os.environ["HOME"] = os.environ["TMPDIR"] = folder
                student.run(channels[0], partial(confine, *guards))
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(channels[0])
        control.recv(16)  # the grader has finished with this job, or has itself ended
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        control.send(b"stopped")


def run_trusted(libraries: list[str]) -> None:
    """One job in this very process, which ends when the grader closes its input."""
    lifeline = os.dup(0)

    def end_with_the_grader() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    threading.Thread(target=end_with_the_grader, daemon=True).start()
    channel = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library may print as it loads
    _load(libraries)
    student.run(channel, confine=lambda: None)
