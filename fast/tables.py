"""How results show themselves: as a table in a terminal or a notebook, and as a DataFrame."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from fast.status import Status

if TYPE_CHECKING:
    import pandas as pd


class Tabular:
    """A result that prints as a table. A dataclass that inherits this needs `repr=False`."""

    def to_frame(self) -> "pd.DataFrame":
        """The result as a DataFrame, with a row for each sample of a batch and each parameter that it names."""
        import pandas as pd  # it takes longer to load than all of `fast`

        columns, names = self._columns(), self._parameter_names()
        arrays = dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
        shape = next(iter(arrays.values())).shape
        batch = shape[:-1] if names else shape
        levels: dict[str, Any] = {f"sample_{k}" if len(batch) > 1 else "sample": range(n) for k, n in enumerate(batch)}
        if names:
            levels["parameter"] = names
        frame = pd.DataFrame({name: array.ravel() for name, array in arrays.items()})
        if levels:
            index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
            frame.index = index if len(levels) > 1 else index.get_level_values(0)
        for name in columns:
            if name.endswith("status"):
                frame[name] = pd.Categorical.from_codes(frame[name], [status.name for status in Status])
        return frame

    def _columns(self) -> Mapping[str, Any]:
        """Arrays that broadcast together. If the result names parameters, they lie on the last axis."""
        raise NotImplementedError

    def _parameter_names(self) -> Sequence[str]:
        return ()

    def _title(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        return f"{self._title()}\n{self._shown('to_string')}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._title())}</p>{self._shown('to_html')}"

    def _shown(self, method: str) -> Any:
        frame = self.to_frame()
        most_rows = max(20, len(self._parameter_names()))
        return getattr(frame, method)(max_rows=most_rows, float_format="{:.6g}".format, index=any(frame.index.names))
