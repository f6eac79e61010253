"""Sheets that describe samples."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.files import File, check_cells, opened
from mmdcore.io.frames import as_frame, index_labels
from mmdcore.io.grid import Grid, text_grid
from mmdcore.io.header import find_body
from mmdcore.io.layouts import geo_samples, is_geo
from mmdcore.io.numbers import MISSING_WORDS, decimal_mark, is_number, parse_number
from mmdcore.io.table import ReadOptions, checked_ids
from mmdcore.io.workbook import Workbook

# Every cell of a sheet is kept as text, which takes eight times the memory of a number.
_CELL_COST = 8


@dataclass(frozen=True, eq=False)
class Sheet:
    """Cells as text, so that any column can serve as the ids.

    Attributes:
        categorical: The columns that their source declares categorical.
        ordered: The levels of the columns that their source declares ordered.
        separator: What separated the cells, if they come from delimited text.
    """

    source: str
    cells: pd.DataFrame
    categorical: frozenset[str] = frozenset()
    ordered: dict[str, tuple[str, ...]] = field(default_factory=dict)
    separator: str = ""
    decimal: str | None = None

    def values(self, column: str, missing: tuple[str, ...] = ()) -> pd.Series:
        """A column's text, with "" wherever it has no value."""
        codes = {parse_number(code, ".") for code in missing} - {None}
        cells = self.cells[column]
        absent = {
            cell
            for cell in set(cells)
            if cell.lower() in MISSING_WORDS
            or cell in missing
            or (codes and parse_number(cell.replace(",", "."), ".") in codes)
        }
        return cells.mask(cells.isin(absent), "")

    def numbers(self, values: pd.Series) -> pd.Series:
        """`values` as numbers, with NaN for each cell that is not one."""
        # The column's own numbers come first, and the other columns settle any doubt.
        source = f"{self.source}, column '{values.name}'"
        mark = decimal_mark([(0, values.tolist())], source, self.separator, self.decimal)
        parsed = [parse_number(cell, mark) for cell in values]
        numbers = pd.Series(np.array(parsed, dtype=float), index=values.index, name=values.name)
        # Beside 0.2, nothing shows whether 20% is 20 or 0.2.
        percent = np.array([cell.endswith("%") for cell in values], dtype=bool)
        return numbers.mask(percent) if numbers[~percent].any() else numbers


def read_metadata(
    path: Any, *, sheet: str | None = None, decimal: str | None = None
) -> pd.DataFrame:
    """Reads a sheet with a row for each sample.

    Returns:
        The columns under the samples' ids, which are text. A column of numbers is numeric, unless
        it holds ids or QIIME 2's `#q2:types` calls it categorical. A cell with no value is NaN.
    """
    read = load_sheet(opened(path), "The metadata", ReadOptions(sheet=sheet, decimal=decimal))
    heading = names.id_columns(read.cells)[0]
    read = replace(read, cells=read.cells[_describes_sample(read.cells, heading)])
    columns = {}
    for column in read.cells.columns.drop(heading):
        values = read.values(column)
        columns[column] = values.mask(values == "").infer_objects()
        if column not in read.categorical and names.plain(column) not in names.ID_HEADINGS:
            numbers = read.numbers(values)
            if numbers.count() == (values != "").sum():
                columns[column] = numbers
    ids = checked_ids(read.cells[heading].tolist(), "sample", read.source)
    return pd.DataFrame(columns, index=read.cells.index).set_axis(ids.rename(heading or None))


def _describes_sample(cells: pd.DataFrame, heading: str) -> list[bool]:
    """False for a row of totals, and for a row of units under the header."""
    described = [names.plain(name) not in names.TOTAL_HEADINGS for name in cells[heading]]
    described[0] &= bool(cells[heading].iloc[0]) or any(map(is_number, cells.iloc[0]))
    return described


def load_sheet(source: Any, description: str, options: ReadOptions) -> Sheet:
    """Reads a `File` or a table in memory, which messages call `description`."""
    if not isinstance(source, File):
        frame = as_frame(source, description)
        parts = [index_labels(frame.index), frame.reset_index(drop=True)]
        if frame.index.name is not None and frame.index.name in frame.columns:
            parts[0].columns = pd.Index([""])
        return replace(frame_sheet(pd.concat(parts, axis=1), description), decimal=options.decimal)
    grid = file_grid(source, options.sheet)
    if is_geo(grid):
        return Sheet(grid.source, geo_samples(grid))
    body = find_body(grid)
    rows: list[list[str]] = []
    types = [""] * len(body.header)
    # In QIIME's sheets, any row that starts with # is a comment.
    qiime = body.header[0].lower() in ("#sampleid", "#sample id", "sample-id", "feature id")
    for _, cells in body.rows():
        check_cells(len(rows), len(cells), grid.source, _CELL_COST)
        if cells[0].lower().startswith("#q2:types"):
            types, qiime = cells, True
        elif not (qiime and cells[0].startswith("#")):
            rows.append(names.as_texts(cells))
    frame = pd.DataFrame(rows, columns=pd.Index(body.header), dtype=object)
    frame = _checked(frame, grid.source)
    declared = {h for h, kind in zip(body.header, types, strict=True) if kind == "categorical"}
    decimal = options.decimal or _evident_mark(rows)
    return Sheet(grid.source, frame, frozenset(declared), {}, grid.separator, decimal)


def file_grid(file: File, sheet: str | None) -> Grid:
    return Workbook(file).grid(sheet) if file.is_workbook else text_grid(file)


def frame_sheet(frame: pd.DataFrame, source: str) -> Sheet:
    headings = names.as_texts(frame.columns)
    text = [names.as_texts(row) for row in frame.astype(object).to_numpy()]
    cells = pd.DataFrame(text, columns=pd.Index(headings), dtype=object)
    dtypes = {
        heading: dtype
        for heading, dtype in zip(headings, frame.dtypes, strict=True)
        if isinstance(dtype, pd.CategoricalDtype)
    }
    ordered = {h: tuple(names.as_texts(d.categories)) for h, d in dtypes.items() if d.ordered}
    return Sheet(source, _checked(cells, source), frozenset(dtypes), ordered)


def _evident_mark(rows: list[list[str]]) -> str | None:
    """The decimal mark that the sheet's unambiguous numbers agree on."""
    marks = {
        mark
        for cell in {cell for row in rows for cell in row if "," in cell or "." in cell}
        for mark, other in (".,", ",.")
        if parse_number(cell, mark) is not None and parse_number(cell, other) is None
    }
    return marks.pop() if len(marks) == 1 else None


def _checked(cells: pd.DataFrame, source: str) -> pd.DataFrame:
    """`cells` without its padding, under headings that tell its columns apart."""
    cells = cells.loc[:, (cells.columns != "") | (cells != "").any().to_numpy()]
    if cells.empty:
        raise InputError(f"{source} is an empty table: it needs a row for each sample.")
    checked_ids([heading for heading in cells.columns if heading], "column", source)
    return cells.set_axis(names.distinct(cells.columns), axis=1)
