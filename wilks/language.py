"""English text is the key; the files in `ko/` hold its Korean."""

import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "ko")
Say = Callable[..., str]


@cache
def korean() -> dict[str, str]:
    files = sorted(Path(__file__).with_name("ko").glob("*.toml"))
    return {key: text for file in files for key, text in tomllib.loads(file.read_text("utf-8")).items()}


def translate(text: str, lang: str, /, **fields: object) -> str:
    """`text` in `lang`, with its `{fields}` filled in. A user's own text has no entry and stays as it is."""
    template = korean().get(text, text) if lang == "ko" else text
    return template.format(**fields) if fields else template


def speaker(lang: str) -> Say:
    """`translate`, for one language."""
    return lambda text, /, **fields: translate(text, lang, **fields)
