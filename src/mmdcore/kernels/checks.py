"""Checks that turn users' arrays into what the kernels take, or say why they cannot."""

from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmdcore.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]


def as_matrix(values: Any, name: str, *, finite: bool = True) -> Floats:
    """A C-ordered float64 matrix, in which a vector becomes one column."""
    if hasattr(values, "toarray"):
        values = values.toarray()
    try:
        if isinstance(values, pd.DataFrame | pd.Series):
            matrix = _unmasked(values)
        elif np.ma.isMaskedArray(values):
            matrix = np.ma.filled(values.astype(np.float64), np.nan)
        else:
            matrix = np.asarray(values)
        if matrix.dtype.kind in "cmM":
            raise TypeError(f"its type is {matrix.dtype}")
        matrix = np.require(matrix, np.float64, ["C", "A"])
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers only ({error}).") from None
    if matrix.ndim not in (1, 2) or matrix.size == 0:
        raise InputError(
            f"{name} has shape {matrix.shape}. Pass a vector or a matrix with samples in rows "
            "and at least one value."
        )
    matrix = matrix.reshape(len(matrix), -1)
    if finite and not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(
            f"{name} holds {matrix[row, column]} at {_place(values, row, column)}. "
            "Remove that sample or fill the value in."
        )
    return matrix


def as_vector(values: Any, name: str) -> Floats:
    matrix = as_matrix(values, name)
    if matrix.shape[1] != 1:
        raise InputError(f"{name} has {matrix.shape[1]} columns. Pass one.")
    return matrix[:, 0]


def require_same_rows(**tables: Any) -> None:
    """Every table that is not None must have as many rows as the first."""
    (first, rows), *others = ((name, len(t)) for name, t in tables.items() if t is not None)
    for name, count in others:
        if count != rows:
            raise InputError(
                f"{first} has {rows} rows and {name} has {count}. "
                "Each needs one row for every sample."
            )


def as_count(value: Any, name: str, *, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}. Pass a whole number of {least} or more.")
    return int(value)


def as_fraction(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} is {value!r}. Pass a number between 0 and 1.")
    return float(value)


def require_memory(size: float, job: str, remedy: str) -> None:
    """Refuse, before it starts, a job whose estimated `size` in bytes cannot fit."""
    if size < 2**27:
        return
    import psutil

    available = psutil.virtual_memory().available
    if size > available:
        raise InputError(
            f"{job} needs about {size / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB "
            f"is available. {remedy}"
        )


def _unmasked(values: pd.DataFrame | pd.Series) -> NDArray[Any]:
    array = values.to_numpy()
    return np.where(pd.isna(array), np.nan, array) if array.dtype == object else array


def _place(values: Any, row: int, column: int) -> str:
    if isinstance(values, pd.DataFrame):
        return f"row '{values.index[row]}', column '{values.columns[column]}'"
    if isinstance(values, pd.Series):
        return f"row '{values.index[row]}'"
    return f"row {row}, column {column}"
