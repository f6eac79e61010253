"""Files that give each feature's lineage."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.files import opened
from mmdcore.io.metadata import load_sheet
from mmdcore.io.ranks import lineage_column
from mmdcore.io.table import ReadOptions, checked_ids


def read_taxonomy(path: Any, *, sheet: str | None = None) -> pd.DataFrame:
    """Reads a taxonomy from QIIME 2, mothur or DADA2, or any sheet of ids and lineages.

    Returns:
        The file's columns as text, under the features' ids.
    """
    read = load_sheet(opened(path), "The taxonomy", ReadOptions(sheet=sheet))
    cells = read.cells
    heading = cells.columns[0]
    if names.is_row_numbers(heading, list(cells[heading])):
        # The next column holds the ids, unless it is where the lineages start.
        following = cells.iloc[:, 1:2]
        if not following.empty and lineage_column(following) is None:
            heading = following.columns[0]
    columns = cells.drop(columns=heading)
    if lineage_column(columns) is None:
        raise InputError(
            f"{read.source} has no lineages. After the ids it needs a column named Taxon or "
            f"Taxonomy, or one for each rank, but it has {names.examples(columns)}."
        )
    return columns.set_axis(checked_ids(cells[heading].tolist(), "feature", read.source))


def taxonomy_map(taxonomy: Any, sheet: str | None = None) -> dict[str, str]:
    """Each feature's lineage, from a file, a table or a mapping."""
    if isinstance(taxonomy, Mapping | pd.Series):
        return {names.as_text(name): names.as_text(text) for name, text in taxonomy.items()}
    table = read_taxonomy(taxonomy, sheet=sheet)
    return dict(zip(table.index, lineage_column(table) or (), strict=True))
