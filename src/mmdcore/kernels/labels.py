"""Joining DataFrames by label, so that their order never matters."""

from typing import Any

import pandas as pd

from mmdcore.errors import InputError


def align_rows(**tables: Any) -> list[Any]:
    """The tables, in the order given, with their rows matched.

    DataFrames and Series must hold the same labels. They come back sorted by label, so that folds
    and sums do not depend on the order of rows. Arrays go by position, beside the first labelled
    table, and None stays None.
    """
    labelled = {n: t for n, t in tables.items() if isinstance(t, pd.DataFrame | pd.Series)}
    if not labelled:
        return list(tables.values())
    first, *_ = labelled
    index = labelled[first].index
    for name, table in labelled.items():
        require_same_labels(index, table.index, (first, name), "row")
    if all(table is None or name in labelled for name, table in tables.items()):
        index = sorted_labels(index)
    return [
        table.loc[index] if name in labelled and not table.index.equals(index) else table
        for name, table in tables.items()
    ]


def sorted_labels(index: pd.Index) -> pd.Index:
    if pd.api.types.is_numeric_dtype(index):
        return index.sort_values()
    return index[pd.Index([str(label) for label in index]).argsort()]


def require_unique(index: pd.Index, name: str, axis: str) -> None:
    if index.to_flat_index().hasnans:
        raise InputError(f"{name} has a {axis} without a label. Give each {axis} its own label.")
    if not index.is_unique:
        raise InputError(
            f"{name} has the {axis} label '{index[index.duplicated()][0]}' more than once. "
            f"Give each {axis} its own label."
        )


def require_same_labels(left: pd.Index, right: pd.Index, names: tuple[str, str], axis: str) -> None:
    require_unique(left, names[0], axis)
    require_unique(right, names[1], axis)
    for here, there, (has, lacks) in ((left, right, names), (right, left, names[::-1])):
        missing = here[~here.isin(there)]
        if len(missing):
            raise InputError(
                f"{lacks} lacks {len(missing)} of the {axis} labels of {has}, such as "
                f"{missing[:3].tolist()}; its own look like {there[:3].tolist()}. Labelled tables "
                f"are joined by label: give both the same {axis}s."
            )
