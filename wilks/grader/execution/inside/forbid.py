"""An assignment's forbidden imports. Importing one is free; using it raises, so it costs only the user."""

import builtins
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn


class Forbidden:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise ImportError(f"{self._name} is forbidden in this assignment")

    __getattr__ = __call__


def importer(forbidden: list[str]) -> Callable[..., Any]:
    """An `__import__` for the student's code alone: scipy itself may still use what the student may not."""
    banned = tuple(f"{name}." for name in [*forbidden, "importlib"])

    def guarded(value: Any, name: str) -> Any:
        inside = f"{name}.".startswith(banned)
        if isinstance(value, ModuleType) and (inside or any(ban.startswith(f"{name}.") for ban in banned)):

            def attribute(key: str) -> Any:
                found = getattr(value, key)
                return found if key.startswith("__") else guarded(found, f"{name}.{key}")

            view = ModuleType(name)
            vars(view).update(__getattr__=attribute, __all__=getattr(value, "__all__", dir(value)))
            return view
        return Forbidden(name) if inside else value

    def guarded_import(*args: Any, **kwargs: Any) -> Any:
        module = builtins.__import__(*args, **kwargs)
        return guarded(module, module.__name__)

    return guarded_import if forbidden else builtins.__import__
