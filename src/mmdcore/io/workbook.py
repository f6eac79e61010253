"""Worksheets as rows of cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce

from mmdcore.errors import InputError
from mmdcore.io.files import File, check_cells
from mmdcore.io.grid import Grid, Row
from mmdcore.io.names import as_texts, examples

# A workbook's cell takes four times the memory of a number.
_CELL_COST = 4


class Workbook:
    def __init__(self, file: File) -> None:
        from python_calamine import CalamineError, CalamineWorkbook

        self.name = file.name
        try:
            _check_extent(file)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
            raise self._damaged(error) from error
        self.sheets: list[str] = self._book.sheet_names
        self._grids: dict[str, Grid] = {}

    def grid(self, sheet: str | None) -> Grid:
        """The named sheet, or the only one that holds a table."""
        if sheet is None:
            tables = [grid for grid in map(self.grid, self.sheets) if _holds_table(grid)]
            if len(tables) > 1:
                raise InputError(
                    f"{self.name} has several sheets with tables: {examples(self.sheets, 20)}. "
                    "Choose one with --sheet."
                )
            return tables[0] if tables else self.grid(self.sheets[0])
        if sheet not in self.sheets:
            raise InputError(
                f"{self.name} has no sheet '{sheet}'. Choose among {examples(self.sheets, 20)}."
            )
        if sheet not in self._grids:
            self._grids[sheet] = self._read(sheet)
        return self._grids[sheet]

    def _read(self, sheet: str) -> Grid:
        from python_calamine import CalamineError

        try:
            worksheet = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            cells = worksheet.to_python(skip_empty_area=False)
        except CalamineError as error:
            raise self._damaged(error) from error

        def rows() -> Iterator[Row]:
            numbered = enumerate(map(as_texts, cells), start=1)
            return ((line, row) for line, row in numbered if any(row))

        return Grid(f"{self.name}, sheet '{sheet}'", rows)

    def _damaged(self, error: Exception) -> InputError:
        return InputError(f"{self.name} is a damaged workbook ({error}). Save it again as xlsx.")


def _holds_table(grid: Grid) -> bool:
    wide_rows = (cells for _, cells in grid.rows() if sum(map(bool, cells)) > 1)
    return all(next(wide_rows, None) for _ in range(3))


def _check_extent(file: File) -> None:
    """One stray cell in a far corner would make the reader allocate all that lies between."""
    if not file.data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        for member in archive.namelist():
            if not member.startswith("xl/worksheets/"):
                continue
            # Cells that only carry a style close themselves, and take no room.
            filled = re.finditer(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(member))
            letters, last_row = {b"A"}, b"0"
            for cell in filled:
                letters.add(cell[1])
                last_row = cell[2]
            width = max(reduce(lambda n, c: 26 * n + c - 64, name, 0) for name in letters)
            check_cells(int(last_row), width, file.name, _CELL_COST)
