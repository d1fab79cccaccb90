"""Running a Python file that a user wrote: a model, claims or exercises."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import Any


def run_file(path: Path) -> dict[str, Any]:
    """The names that the file defines. If it cannot be run, a ValueError gives the cause and its line."""
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # last, so that its neighbours can be imported but shadow nothing
    try:
        # Not the bare stem: while it runs, a file called random.py would stand in for that module.
        return runpy.run_path(str(path), run_name=f"user_file_{path.stem}")
    except (Exception, SystemExit) as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(path)]
        where = f" at line {lines[-1]}" if lines else ""
        raise ValueError(f"{path} could not be loaded{where}: {type(error).__name__}: {error}") from None
