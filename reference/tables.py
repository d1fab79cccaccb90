"""How results show themselves: as a table in a terminal or a notebook, and as a DataFrame."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from reference.status import Status

if TYPE_CHECKING:
    import pandas as pd


class Tabular:
    """A result that prints as a table. A dataclass that inherits this needs `repr=False`."""

    def to_frame(self) -> "pd.DataFrame":
        """The result as a DataFrame of mpmath numbers, with a row for each parameter that it names."""
        import pandas as pd  # slow to load

        columns = {name: part.name if isinstance(part, Status) else part for name, part in self._columns().items()}
        names = self._parameter_names()
        return pd.DataFrame(columns, index=pd.Index(names, name="parameter") if names else [0])

    def _columns(self) -> Mapping[str, Any]:
        """Each is one value, or a list with an entry for each parameter."""
        raise NotImplementedError

    def _parameter_names(self) -> Sequence[str]:
        return ()

    def _title(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.to_frame().to_string(index=bool(self._parameter_names()))}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._title())}</p>{self.to_frame().to_html(index=bool(self._parameter_names()))}"
