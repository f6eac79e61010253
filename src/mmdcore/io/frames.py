"""Tables that are already in memory."""

from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.files import check_cells
from mmdcore.io.numbers import is_unmeasured, parse_number
from mmdcore.io.table import ReadOptions, Table, id_frame, oriented_table


def as_frame(table: Any, source: str) -> pd.DataFrame:
    if isinstance(table, pd.Series):
        return table.to_frame()
    if isinstance(table, pd.DataFrame):
        return table
    for method in ("to_df", "to_dataframe"):
        if hasattr(table, method):
            return getattr(table, method)()
    raise InputError(
        f"{source} is a {type(table).__name__}. Give a path, a DataFrame, or an object with "
        "to_df() or to_dataframe(), so that its rows and columns have names."
    )


def index_labels(index: pd.Index) -> pd.DataFrame:
    """An index as text, a column for each of its levels."""
    levels = [names.as_texts(index.get_level_values(i)) for i in range(index.nlevels)]
    headings = names.distinct(names.as_texts(index.names))
    return pd.DataFrame(dict(zip(headings, levels, strict=True)), dtype=object)


def frame_table(frame: pd.DataFrame, source: str, options: ReadOptions) -> Table:
    check_cells(*frame.shape, source)
    if frame.empty:
        raise InputError(f"{source} is an empty table. It needs samples and features.")
    columns = index_labels(frame.columns)
    headings = columns.iloc[:, 0].tolist()
    kinds = np.array([dtype.kind for dtype in frame.dtypes])
    numeric = np.isin(kinds, list("biuf"))
    labels = np.array([names.plain(name) in names.ANNOTATION_HEADINGS for name in headings])
    converted = {}
    for j in np.flatnonzero(~numeric & ~labels).tolist():
        numbers = _numbers_from_text(frame.iloc[:, j], source, options)
        if numbers is None:
            labels[j] = True
        else:
            converted[j] = numbers

    if numeric.all() and not labels.any():
        values = _floats(frame)
    else:
        values = np.empty(frame.shape)
        values[:, numeric] = _floats(frame.iloc[:, numeric])
        for j, numbers in converted.items():
            values[:, j] = numbers
        values = values[:, ~labels]
    beside = frame.iloc[:, labels].reset_index(drop=True)
    rows = pd.concat([index_labels(frame.index), beside], axis=1)
    rows.columns = pd.Index(names.distinct(names.as_texts(rows.columns)))
    # A name on the columns describes them, and must not be taken for a row of class labels.
    columns = columns if frame.columns.nlevels > 1 else id_frame(headings)
    return oriented_table(source, values, rows, columns[~labels].reset_index(drop=True))


def _floats(frame: pd.DataFrame) -> np.ndarray:
    dtypes = set(frame.dtypes)
    if dtypes and all(isinstance(dtype, pd.SparseDtype) for dtype in dtypes):
        # SciPy's matrices arrive with NaN or 0 as the fill, by pandas version. Both mean zero.
        values = frame.to_numpy(dtype=float)
        return np.where(np.isnan(values), 0.0, values)
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return frame.to_numpy(dtype=float)
    return frame.to_numpy(dtype=float, na_value=np.nan)


def _numbers_from_text(column: pd.Series, source: str, options: ReadOptions) -> list[float] | None:
    """A column's numbers, or None if it is a label."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    cells = names.as_texts(column)
    numbers = [parse_number(cell, options.decimal or ".") for cell in cells]
    words = [
        i
        for i, cell in enumerate(cells)
        if numbers[i] is None and not is_unmeasured(cell) and cell not in options.missing
    ]
    if not words:
        return [np.nan if number is None else number for number in numbers]
    if len(words) >= 10 * (len(cells) - numbers.count(None)):
        return None
    raise InputError(
        f"{source}, row '{column.index[words[0]]}', column '{column.name}': '{cells[words[0]]}' is "
        "not a number. Correct it, or if it stands for no value list it in missing=."
    )
