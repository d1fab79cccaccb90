"""The output folder. A file there is replaced only if it is, byte for byte, one that the grader wrote."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from wilks.grader.messages import Refused


@contextmanager
def _unlocked(path: Path) -> Iterator[None]:
    """Windows lets nobody replace a file that Excel has open."""
    try:
        yield
    except PermissionError:
        raise Refused(
            f"{path} is open in another program, such as Excel, or is read-only. "
            "Close it and run the same command again: what is graded is kept"
        ) from None


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.ledger = root / ".wilks" / "written"
        self.written = set(self.ledger.read_text().split()) if self.ledger.exists() else set()

    def _is_ours(self, path: Path) -> bool:
        with _unlocked(path):
            return path.is_file() and not path.is_symlink() and sha256(path.read_bytes()).hexdigest() in self.written

    def claim(self, names: Iterable[str]) -> None:
        for path in (self.root / name for name in names):
            if (path.exists() or path.is_symlink()) and not self._is_ours(path):
                raise Refused(
                    f"{path} was edited, or not written by the grader. Move it, or choose another --out. "
                    "To change a grade, use decisions.csv"
                )

    def read(self, name: str) -> bytes | None:
        self.claim([name])
        return (self.root / name).read_bytes() if (self.root / name).exists() else None

    def write(self, name: str, data: bytes) -> None:
        if self.read(name) == data:
            return
        self.ledger.parent.mkdir(parents=True, exist_ok=True)
        self.written.add(digest := sha256(data).hexdigest())
        with self.ledger.open("a") as ledger:
            ledger.write(f"{digest}\n")
        self.replace(name, data)

    def replace(self, name: str, data: bytes) -> None:
        """Whoever wrote it; and whole or not at all, whenever the run is stopped."""
        path, draft = self.root / name, self.ledger.with_name("draft")
        for folder in (path.parent, draft.parent):
            folder.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        with _unlocked(path):
            draft.replace(path)

    def prune(self, pattern: str, keep: Iterable[str]) -> None:
        for path in set(self.root.glob(pattern)) - {self.root / name for name in keep}:
            if self._is_ours(path):
                with _unlocked(path):
                    path.unlink()
