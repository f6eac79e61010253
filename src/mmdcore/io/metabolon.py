"""Metabolon's workbooks."""

from dataclasses import replace
from itertools import islice

import pandas as pd

from mmdcore.io import names
from mmdcore.io.grid import Grid
from mmdcore.io.header import Body, find_body
from mmdcore.io.matrix import read_matrix, split_labels
from mmdcore.io.table import ReadOptions, Table, led_by
from mmdcore.io.workbook import Workbook

_MOST_SAMPLE_ROWS = 100


def metabolon_table(book: Workbook, options: ReadOptions) -> Table | None:
    """The chosen sheet, by default the unscaled peak areas. None for any other workbook."""
    unscaled = [
        name for name in book.sheets if names.plain(name).startswith(("origscale", "peakarea"))
    ]
    sheet = options.sheet or (unscaled[0] if len(unscaled) == 1 else None)
    grid = book.grid(sheet)
    options = replace(options, decimal=options.decimal or ".")
    table = _block_layout(grid, options)
    if table is None and "Chemical Annotation" in book.sheets:
        table = _sheet_layout(book, grid, options)
    if table is not None and sheet and not options.sheet:
        return table.noting("this sheet holds the unscaled peak areas, and is the one used.")
    return table


def _block_layout(grid: Grid, options: ReadOptions) -> Table | None:
    """Sample descriptions above the numbers, and chemical annotations to their left."""
    head = list(islice(grid.rows(), _MOST_SAMPLE_ROWS))
    position = next((i for i, (_, cells) in enumerate(head) if "BIOCHEMICAL" in cells), 0)
    line, header = head[position] if head else (0, [])
    above = [cells for _, cells in head[:position] if not cells[0] and sum(map(bool, cells)) > 2]
    if not above:
        return None
    # The blocks meet in one column, which names the sample rows and holds the last annotation.
    corner = min(next(j for j, cell in enumerate(cells) if cell) for cells in above)
    if corner < header.index("BIOCHEMICAL"):
        return None
    used = [j for j in range(corner + 1, len(header)) if any(cells[j] for cells in above)]
    headings = [*header[: corner + 1], *(f"column {j + 1}" for j in range(corner + 1, len(header)))]
    values, features, columns = split_labels(Body(grid, headings, line), options, corner + 1)
    numeric = pd.Index(columns.iloc[:, 0]).get_indexer(pd.Index([headings[j] for j in used]))
    used = [j for j, found in zip(used, numeric, strict=True) if found >= 0]
    described = [*above, header]
    samples = pd.DataFrame(
        [[cells[j] for cells in described] for j in used],
        columns=names.distinct([*(cells[corner] for cells in above), "Group"]),
        dtype=object,
    )
    samples = led_by(samples, names.id_columns(samples)[0])
    return Table(
        grid.source, values.T[numeric[numeric >= 0]], samples, led_by(features, "BIOCHEMICAL")
    )


def _sheet_layout(book: Workbook, grid: Grid, options: ReadOptions) -> Table:
    """Numbers under chemical ids, with the names and the samples on sheets of their own."""
    table = read_matrix(find_body(grid), options)
    features = _described(book, "Chemical Annotation", table.feature_ids)
    if "CHEMICAL_NAME" in features:
        chemical = features["CHEMICAL_NAME"]
        usable = (chemical != "") & ~chemical.duplicated(keep=False)
        features["CHEMICAL_NAME"] = chemical.where(usable, features.iloc[:, 0])
        features = led_by(features, "CHEMICAL_NAME")
    table = replace(table, features=features, oriented=True)
    if "Sample Meta Data" in book.sheets:
        return replace(table, samples=_described(book, "Sample Meta Data", table.sample_ids))
    return table


def _described(book: Workbook, sheet: str, ids: list[str]) -> pd.DataFrame:
    """A sheet's rows for `ids`, which its first column holds."""
    header, *rows = [cells for _, cells in book.grid(sheet).rows()] or [[""]]
    by_id = {cells[0]: cells for cells in rows}
    found = [by_id.get(name, [name] + [""] * (len(header) - 1)) for name in ids]
    return pd.DataFrame(found, columns=names.distinct(header), dtype=object)
