"""Recognising a table's format from its content."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.biom_tables import biom_table, is_biom, read_biom
from mmdcore.io.files import File, opened
from mmdcore.io.frames import as_frame, frame_table
from mmdcore.io.grid import text_grid
from mmdcore.io.layouts import grid_table
from mmdcore.io.metabolon import metabolon_table
from mmdcore.io.numbers import parse_number
from mmdcore.io.ranks import feature_lineages, sum_to_rank, unstack_ranks
from mmdcore.io.table import ReadOptions, Table
from mmdcore.io.taxonomy import taxonomy_map
from mmdcore.io.workbook import Workbook


def read_table(
    path: Any,
    *,
    rank: str | None = None,
    sheet: str | None = None,
    taxonomy: Any = None,
    samples_in: Literal["rows", "columns"] | None = None,
    mothur_label: str | None = None,
    decimal: str | None = None,
    missing: Sequence[str] = (),
) -> pd.DataFrame:
    """Reads a table of microbes, metabolites or genes.

    Args:
        path: A file in any supported format, plain or gzipped, or a table in memory.
        rank: The rank to take from a table of stacked ranks (by default species), or to sum
            any other table to.
        sheet: The sheet of a workbook that has several tables.
        taxonomy: The features' lineages, for `rank`, if the table does not hold them.
        samples_in: Where the file has its samples. By default the format and the names decide,
            and where they show nothing the samples are taken to be in rows.
        mothur_label: The label to take from a mothur file that has several. By default 0.03.
        decimal: The decimal mark, "." or ",", for a file whose numbers could be read both ways.
        missing: Further words, or negative codes, that stand for no value.

    Returns:
        The values as written, with samples in rows and text ids. A cell with no value is NaN.
        `.attrs["notes"]` says what was chosen or left out.
    """
    if samples_in not in (None, "rows", "columns"):
        raise InputError(f"samples_in is '{samples_in}'. Give 'rows' or 'columns'.")
    codes = (missing,) if isinstance(missing, str) else tuple(map(str, missing))
    options = ReadOptions(sheet=sheet, mothur_label=mothur_label, decimal=decimal, missing=codes)
    table = load_table(opened(path), "The table", options)
    if samples_in and table.written_in not in (None, samples_in):
        table = table.flipped()
    elif not samples_in and not table.oriented:
        table = table.noting("nothing shows where the samples are, so they are taken as the rows.")
    table = unstack_ranks(table, rank).noting_labels()
    frame = table.frame()
    if rank:
        lineages = feature_lineages(table, None if taxonomy is None else taxonomy_map(taxonomy))
        table = sum_to_rank(table, lineages, rank)
        frame = table.frame()
    frame.attrs["notes"] = table.notes
    return frame


def load_table(source: Any, description: str, options: ReadOptions) -> Table:
    """Reads a `File` or a table in memory, which messages call `description`."""
    if isinstance(source, File):
        table = _file_table(source, options)
    elif hasattr(source, "matrix_data"):
        table = biom_table(source, description)
    else:
        table = frame_table(as_frame(source, description), description, options)
    # A positive code such as 999 could be a real count or intensity.
    codes = [code for text in options.missing if (code := parse_number(text, ".")) and code < 0]
    if codes:
        return replace(table, values=np.where(np.isin(table.values, codes), np.nan, table.values))
    return table


def _file_table(file: File, options: ReadOptions) -> Table:
    if is_biom(file):
        return read_biom(file)
    if not file.is_workbook:
        return grid_table(text_grid(file), options)
    book = Workbook(file)
    return metabolon_table(book, options) or grid_table(book.grid(options.sheet), options)
