"""Tables of mixed types, as the numbers that the information kernels take."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Flags, Floats, Indices, as_matrix

NUMERIC, UNORDERED, ORDERED = range(3)


@dataclass(frozen=True)
class Variables:
    """Variables with samples in rows. Each is `parts` adjacent columns, whose kernels multiply.

    A categorical column holds its levels' positions. With no `bandwidths`, the rule of thumb holds.
    """

    values: Floats
    kinds: NDArray[np.intc]
    bandwidths: Floats | None = None
    parts: int = 1

    def __len__(self) -> int:
        return len(self.kinds) // self.parts

    def take(self, which: slice | Indices | Flags | list[int]) -> "Variables":
        columns = np.arange(len(self.kinds)).reshape(-1, self.parts)[which].ravel()
        widths = None if self.bandwidths is None else self.bandwidths[columns]
        return Variables(self.values.take(columns, axis=1), self.kinds[columns], widths, self.parts)

    def among(self, rows: Flags) -> "Variables":
        return Variables(
            self.values.compress(rows, axis=0), self.kinds, self.bandwidths, self.parts
        )


def of_kind(values: NDArray[Any], kind: int) -> Variables:
    return Variables(np.ascontiguousarray(values, float), np.full(values.shape[1], kind, np.intc))


def as_variables(table: Any, name: str, *, finite: bool = True) -> Variables:
    """Text, booleans and pandas categoricals are categorical; all else is numeric."""
    if isinstance(table, pd.Series | pd.Categorical) or _holds_labels(table):
        table = pd.DataFrame(table)
    if not isinstance(table, pd.DataFrame):
        return of_kind(as_matrix(table, name, finite=finite), NUMERIC)
    kinds = np.zeros(table.shape[1], np.intc)
    others = [i for i, dtype in enumerate(table.dtypes) if dtype.kind in "ObSU"]
    if others:
        values = np.empty(table.shape)
        numeric = np.setdiff1d(np.arange(len(kinds)), others)
        if len(numeric):
            values[:, numeric] = as_matrix(table.iloc[:, numeric], name, finite=False)
        for i in others:
            values[:, i], kinds[i] = _encode(table.iloc[:, i], name)
        table = pd.DataFrame(values, table.index, table.columns)
    return Variables(as_matrix(table, name, finite=finite), kinds)


def column_names(table: Any, count: int) -> pd.Index:
    if isinstance(table, pd.Series) and table.name is not None:
        return pd.Index([table.name])
    return table.columns if isinstance(table, pd.DataFrame) else pd.RangeIndex(count)


def names_as_text(table: Any, count: int, role: str) -> list[str]:
    """For a report. Columns without labels are named after their `role`."""
    names = column_names(table, count)
    if isinstance(names, pd.RangeIndex):
        return [role] if count == 1 else [f"{role} {i + 1}" for i in range(count)]
    return [str(name) for name in names]


def class_labels(table: Any, column: int) -> pd.Index:
    """What the positions in a categorical column of `as_variables(table)` stand for."""
    return pd.Categorical(pd.DataFrame(table).iloc[:, column]).categories


def _holds_labels(table: Any) -> bool:
    if isinstance(table, list | tuple):
        return len(table) > 0 and isinstance(table[0], str | bool)
    return isinstance(table, np.ndarray) and table.dtype.kind in "ObSU" and table.ndim in (1, 2)


def _encode(column: pd.Series, name: str) -> tuple[Floats, int]:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        content = pd.api.types.infer_dtype(column)
        if content not in ("string", "bytes", "boolean"):
            return as_matrix(column, name, finite=False)[:, 0], NUMERIC
        numbers = pd.to_numeric(column, errors="coerce").notna()
        if content == "string" and numbers.mean() > 0.5 and column.nunique() > 10:
            raise InputError(
                f"Column '{column.name}' of {name} holds numbers as text. Convert it with "
                "pandas.to_numeric, or with .astype('category') if they are labels."
            )
    levels = pd.Categorical(column)
    codes = np.where(levels.codes < 0, np.nan, levels.codes)
    return codes, ORDERED if levels.ordered else UNORDERED
