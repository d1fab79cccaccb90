"""Reading a user's model file."""

import runpy
from typing import Any


def load(path: str) -> Any:
    """An instance of the file's model class. A file that cannot be used raises ValueError with the cause."""
    (model,) = (value for value in runpy.run_path(path).values() if hasattr(value, "log_density"))
    return model()


def points(model: Any) -> tuple[tuple[float, ...], ...]:
    return (tuple(map(float, model.start)),)
