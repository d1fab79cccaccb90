"""The output folder. A file there is replaced only if it is, byte for byte, one that the grader wrote."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from wilks.grader.messages import Refused


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.ledger = root / ".wilks" / "written"
        self.written = set(self.ledger.read_text().split()) if self.ledger.exists() else set()

    def _is_ours(self, path: Path) -> bool:
        return path.is_file() and not path.is_symlink() and sha256(path.read_bytes()).hexdigest() in self.written

    def claim(self, names: Iterable[str]) -> None:
        for path in (self.root / name for name in names):
            if (path.exists() or path.is_symlink()) and not self._is_ours(path):
                raise Refused(f"{path} was edited, or not written by the grader. Move it, or choose another --out")

    def read(self, name: str) -> bytes | None:
        self.claim([name])
        return (self.root / name).read_bytes() if (self.root / name).exists() else None

    def write(self, name: str, data: bytes) -> None:
        """Whole or not at all, whenever the run is stopped."""
        self.claim([name])
        path, draft = self.root / name, self.ledger.with_name("draft")
        for folder in (path.parent, draft.parent):
            folder.mkdir(parents=True, exist_ok=True)
        self.written.add(digest := sha256(data).hexdigest())
        with self.ledger.open("a") as ledger:
            ledger.write(f"{digest}\n")
        draft.write_bytes(data)
        draft.replace(path)

    def prune(self, pattern: str, keep: Iterable[str]) -> None:
        for path in set(self.root.glob(pattern)) - {self.root / name for name in keep}:
            if self._is_ours(path):
                path.unlink()
