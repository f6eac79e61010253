"""Finding the column names among titles, comments and group names."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from mmdcore.errors import InputError
from mmdcore.io.grid import Grid, Row
from mmdcore.io.names import ID_HEADINGS, as_texts, plain
from mmdcore.io.numbers import is_number, is_unmeasured

_ROWS_SEARCHED = 30
_COLUMNS_COMPARED = 200


@dataclass(frozen=True)
class Body:
    """A grid's column names, and the rows beneath them."""

    grid: Grid
    header: list[str]
    line: int

    def rows(self, fewest: int = 0) -> Iterator[Row]:
        """Rows as wide as the header. One with under `fewest` cells is refused."""
        width = len(self.header)
        for line, cells in self.grid.rows():
            if line <= self.line or _is_remark(cells):
                continue
            if len(cells) < fewest or any(cell.strip() for cell in cells[width:]):
                raise InputError(
                    f"{self.grid.source}, row {line}: {len(cells)} cells, but the header on row "
                    f"{self.line} has {width}. Check for a file cut short, a column without a "
                    "name, or a separator inside a name that needs quotation marks."
                )
            yield line, cells if len(cells) == width else (cells + [""] * width)[:width]


def find_body(grid: Grid) -> Body:
    rows = (row for row in grid.rows() if not _is_remark(row[1]))
    written = dict(islice(rows, _ROWS_SEARCHED))
    head = [(line, _trimmed(cells)) for line, cells in written.items()]
    # Of a block of comments, only the last can be the header, as "#OTU ID" is.
    while len(head) > 2 and _is_comment(head[0][1]) and _is_comment(head[1][1]):
        if plain(head[0][1][0]) in ID_HEADINGS:
            break
        del head[0]
    if len(head) < 2:
        raise InputError(
            f"{grid.source} is an empty table: it needs a row of names and rows of values."
        )
    data = [cells for _, cells in head[len(head) // 2 :]]
    position = _header_position([cells for _, cells in head[:-1]], data)
    line = head[position][0]
    if not any(cells[0].strip() for _, cells in head[position:]):
        return find_body(_without_margin(grid))
    header = _completed(written[line], [written[below] for below, _ in head[position + 1 :]])
    if len(header) < 2:
        raise InputError(
            f"{grid.source} has a single column. It needs ids and values, separated by tabs, "
            "commas, semicolons, bars or spaces."
        )
    return Body(grid, header, line)


def _without_margin(grid: Grid) -> Grid:
    """The grid without the empty column that spreadsheets often have on the left."""

    def rows() -> Iterator[Row]:
        return ((line, cells[1:]) for line, cells in grid.rows() if "".join(cells[1:]).strip())

    return replace(grid, rows=rows)


def _completed(written: list[str], below: list[list[str]]) -> list[str]:
    """The header, with an empty name for a first or last column that has none."""
    header = as_texts(_trimmed(written))
    overhanging = sum(len(_trimmed(cells)) == len(header) + 1 for cells in below)
    short = 2 * sum(len(cells) == len(written) + 1 for cells in below) > len(below)
    if not (2 * overhanging > len(below) or (overhanging and short)):
        return header
    # R writes no name above its row names, whatever the first column after them is called.
    if not header[0] or _is_comment(header) or (plain(header[0]) in ID_HEADINGS and not short):
        return [*header, ""]
    return ["", *header]


def _header_position(candidates: list[list[str]], data: list[list[str]]) -> int:
    """The first row that names nearly every column, unless the next is plainly the header."""
    used = len({j for cells in data for j, cell in enumerate(cells) if cell.strip()})
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in candidates]
    typical = sorted(filled)[len(filled) // 2]
    enough = min(max(filled), max(2, min(used - 1, typical), used // 2 + 1))
    position = next(i for i, count in enumerate(filled) if count >= enough)
    if filled[0] == 1 and used == 2 and not candidates[0][0].strip():
        return 0
    while position + 1 < len(candidates):
        this, following = candidates[position : position + 2]
        poorer = _distinct_count(this) < _distinct_count(following) - (not this[0].strip())
        if not (poorer and _names_numbers(following, data)):
            break
        position += 1
    return position


def _names_numbers(cells: list[str], data: list[list[str]]) -> bool:
    """Whether a row has words in all the columns where the data have numbers."""
    numeric = [
        j
        for j in range(1, min(len(cells), _COLUMNS_COMPARED))
        if 2 * sum(j < len(row) and is_number(row[j]) for row in data) > len(data)
    ]
    words = [not is_number(cells[j]) and not is_unmeasured(cells[j]) for j in numeric]
    return plain(cells[0]) in ID_HEADINGS or (bool(words) and all(words))


def _distinct_count(cells: list[str]) -> int:
    return len({cell.strip() for cell in cells} - {""})


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "!", "```"))


def _is_remark(cells: list[str]) -> bool:
    return _is_comment(cells) and not any(cell.strip() for cell in cells[1:])
