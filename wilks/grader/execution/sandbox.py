"""Starts a student's process, collects its replies against the clock, and ends it."""

import json
import os
import queue
import secrets
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from wilks.grader.execution.inside.calls import Reply
from wilks.grader.execution.inside.student import READER

INSIDE = Path(__file__).resolve().with_name("inside")
START_SECONDS = 120
MAX_REPLY_BYTES = 4_000_000
KINDS: dict[str, Any] = {"value": (float, list), "outputs": list, "changed": bool, "missing": bool, "searched": bool}


class SandboxError(OSError):
    """A fault of the grader or the machine, never of the student."""


@dataclass(frozen=True)
class Access:
    isolation: str
    import_path: list[str]
    readable: list[str]
    listable: list[str]
    hidden: Sequence[str] = ()  # closed to other users while a sandbox is open


def _parsed(line: bytes) -> Reply:
    """The student controls the line, so only the expected keys, with the expected types, pass."""
    with suppress(ValueError, RecursionError):
        reply = json.loads(line.decode())
        if isinstance(reply, dict) and all(isinstance(reply[key], KINDS.get(key, str)) for key in reply):
            return reply
    return {"ended": "crash"}


def _collect(stream: IO[bytes], limits: Sequence[float]) -> list[Reply]:
    """A reply for each limit, in seconds, stopping after the first that says the process `ended`."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        with stream:
            for _ in limits:
                lines.put(stream.readline(MAX_REPLY_BYTES))

    threading.Thread(target=read, daemon=True).start()
    replies = []
    for limit in limits:
        try:
            replies.append(_parsed(lines.get(timeout=limit)))
        except queue.Empty:
            replies.append({"ended": "timeout"})
        if "ended" in replies[-1]:
            break
    return replies


def _empty(folder: str) -> None:
    """Removes all that is in `folder`. Subfolders move up first, since `rmtree` fails on very deep ones."""
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        with suppress(OSError):
            for entry in list(os.scandir(current)):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry.path, 0o700)
                    waiting.append(os.path.join(folder, secrets.token_hex(8)))
                    os.rename(entry.path, waiting[-1])
                else:
                    os.unlink(entry.path)
            if current != folder:
                os.rmdir(current)


class Sandbox(AbstractContextManager["Sandbox"]):
    """Runs one job at a time, each in a fresh process and folder."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self.home = tempfile.TemporaryDirectory(prefix="wilks-", ignore_cleanup_errors=True)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process: subprocess.Popen[bytes] | None = None
        self.control: socket.socket | None = None
        self.busy = threading.Lock()
        self.closed = False
        self.modes: dict[str, int] = {}  # of the hidden paths, to put back
        self.of_formulas: Sandbox | None = None

    def run(
        self,
        job: Mapping[str, Any],
        limits: Sequence[float],
        libraries: Sequence[str] = (),
        files: Mapping[str, bytes] | None = None,
    ) -> list[Reply]:
        start = self._trusted if self.access.isolation == "none" else self._forked
        with self.busy, self._folder({**(files or {}), "job.json": json.dumps(job).encode()}) as folder:
            self._hide()
            with start(folder, libraries) as stream:
                ready, *replies = _collect(stream, [START_SECONDS, *limits])
            if ready or self.closed:
                self.log.seek(0)
                raise SandboxError(f"no process started: {self.log.read()[-300:].decode(errors='replace')}")
        return replies

    def work_out(self, formula: Mapping[str, Any], seconds: float, megabytes: int) -> Reply:
        """Runs the reader of formulas. It is part of Wilks, and so has a sandbox where no student's code runs."""
        with self.busy:
            if self.closed:
                raise SandboxError("the sandbox is closed")
            if not self.of_formulas:
                root = INSIDE.parents[3]
                paths = [*self.access.import_path, str(root)], [*self.access.readable, str(root / "wilks")]
                self.of_formulas = Sandbox(Access(self.access.isolation, *paths, self.access.listable))
        job = {"statements": [], "calls": {}, "forbidden": [], "memory": megabytes, "formula": formula}
        return self.of_formulas.run(job, [seconds], [READER])[0]

    @contextmanager
    def _folder(self, files: Mapping[str, bytes]) -> Iterator[str]:
        folder = tempfile.mkdtemp(dir=self.home.name)
        try:
            for name, content in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            yield folder
        finally:
            # Under bubblewrap the student could write in all of the server's folder.
            _empty(self.home.name if self.access.isolation == "bubblewrap" else folder)
            with suppress(OSError):
                os.rmdir(folder)

    def _hide(self) -> None:
        """Before each job, since the output folder may be newer than the sandbox."""
        for path in filter(os.path.exists, self.access.hidden):
            if (mode := stat.S_IMODE(os.stat(path).st_mode)) & 0o077:
                self.modes[path] = mode
                os.chmod(path, mode & ~0o077)

    def _launch(self, entry: str, folder: str, **streams: Any) -> subprocess.Popen[bytes]:
        # Only `inside` is imported, as a package of its own: in a container the rest of Wilks is not there.
        code = f"import sys; sys.path[:] = {[*self.access.import_path, str(INSIDE.parent)]!r}\n"
        code += f"from inside.server import *; sys.path.pop(); {entry}"
        command = [os.path.realpath(sys.executable), "-I", "-S", "-B", "-X", "utf8", "-c", code]
        if self.access.isolation == "bubblewrap":
            command = [*self._bubblewrap(command[0]), *command]
        environment = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}
        environment |= dict.fromkeys(["HOME", "USERPROFILE", "MPLCONFIGDIR"], self.home.name)
        environment |= {key: os.environ[key] for key in os.environ.keys() & {"SYSTEMROOT", "LD_LIBRARY_PATH"}}
        environment["MPLBACKEND"] = "Agg"
        # In a session of its own, Ctrl-C does not reach the student's code and pass for its exception.
        self.process = subprocess.Popen(
            command, cwd=folder, env=environment, stderr=self.log, start_new_session=True, **streams
        )
        return self.process

    def _bubblewrap(self, python: str) -> list[str]:
        command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--as-pid-1"]
        command += ["--cap-drop", "ALL"]
        for path in [*self.access.readable, python, str(INSIDE)]:
            command += ["--ro-bind", path, path]
        for link in filter(os.path.islink, ["/lib", "/lib64"]):
            command += ["--symlink", os.readlink(link), link]
        command += ["--dev", "/dev", "--proc", "/proc", "--bind", self.home.name, self.home.name]
        return [*command, "--remount-ro", "/dev", "--remount-ro", "/"]

    @contextmanager
    def _forked(self, folder: str, libraries: Sequence[str]) -> Iterator[IO[bytes]]:
        if not (self.control and self.process and self.process.poll() is None):
            self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            guards = [self.access.isolation, self.access.readable, self.access.listable]
            Path(self.home.name, "guards.json").write_text(json.dumps(guards))
            with theirs:
                self._launch("serve()", self.home.name, stdin=theirs, stdout=subprocess.DEVNULL)
        reading, writing = os.pipe()
        with open(writing, "wb"):
            socket.send_fds(self.control, [json.dumps([folder, libraries]).encode()], [writing])
        yield open(reading, "rb")  # noqa: SIM115
        self.control.send(b"stop")
        if not self.control.recv(16):
            raise SandboxError("the server of student processes ended")

    @contextmanager
    def _trusted(self, folder: str, libraries: Sequence[str]) -> Iterator[IO[bytes]]:
        process = self._launch(f"run_trusted({list(libraries)})", folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        with process.stdin:
            yield process.stdout
            self._kill()

    def _kill(self) -> None:
        if self.process and self.process.returncode is None:
            if sys.platform == "win32":
                self.process.kill()
            else:
                with suppress(OSError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def __exit__(self, *exception: object) -> None:
        self.closed = True
        self._kill()
        with self.busy:
            if self.of_formulas:
                self.of_formulas.__exit__()
            if self.control:
                self.control.close()
            self.log.close()
            self.home.cleanup()
            for path, mode in self.modes.items():
                with suppress(FileNotFoundError):
                    os.chmod(path, mode)
