"""The options of a run. They live in the environment, which plain pytest and every worker can read."""

import os
from ast import literal_eval
from typing import Any

DEFAULT_SEED = 1


def seed() -> int:
    return int(os.environ.get("WILKS_SEED") or DEFAULT_SEED)


def thorough() -> bool:
    return os.environ.get("WILKS_THOROUGH") == "1"


def model_file() -> str | None:
    return os.environ.get("WILKS_MODEL") or None


def replayed_input() -> dict[str, Any] | None:
    text = os.environ.get("WILKS_INPUT")
    return literal_eval(text) if text else None
