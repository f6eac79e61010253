"""Delimited text as rows of cells."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from mmdcore.errors import InputError
from mmdcore.io.files import File, check_cells

Row = tuple[int, list[str]]

_SNIFFED_LINES = 40
_SNIFFED_CHARACTERS = 20_000


@dataclass(frozen=True)
class Grid:
    """Rows of text cells, each with its number in the file. Blank rows are left out.

    `rows` starts a new pass on each call, so that a large table never exists as strings.
    A worksheet has no `separator`.
    """

    source: str
    rows: Callable[[], Iterator[Row]]
    separator: str = ""


def text_grid(file: File) -> Grid:
    encoding = _encoding(file)

    def lines() -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(file.data), encoding, newline="")
        # Fixed-width exports pad with NUL, which the csv module refuses.
        return (line.replace("\0", "") for line in text)

    separator = _separator(lines())
    height = max(1, file.data.count(b"\n"))
    check_cells(height, file.data.count(separator.encode()) // height + 1, file.name)

    def rows() -> Iterator[Row]:
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=separator != "\t")
        line = 1
        try:
            for cells in reader:
                if reader.line_num > line:
                    _check_quotes_closed(cells, separator)
                if any(cell.strip() for cell in cells):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{file.name}, row {line}: a cell runs on past its row ({error}). "
                "Close or remove its quotation mark."
            ) from error

    return Grid(file.name, rows, separator)


def _check_quotes_closed(cells: list[str], separator: str) -> None:
    """A quoted cell may hold line breaks, but not whole rows."""
    for cell in cells:
        if len(cell.splitlines()) > 1 and cell.count(separator) >= max(1, len(cells) - 1):
            raise csv.Error("it holds the rows that follow")


def _encoding(file: File) -> str:
    import charset_normalizer

    match = charset_normalizer.from_bytes(
        file.data, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if match is None:
        raise InputError(
            f"{file.name} is not a table in any known format, nor UTF-8, UTF-16 or Windows text. "
            "Save it as UTF-8 CSV or as xlsx."
        )
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _separator(lines: Iterator[str]) -> str:
    filled = (line.rstrip("\r\n") for line in lines if line.strip() and line[0] not in "#`")
    head = list(islice(filled, _SNIFFED_LINES))
    # Commas, semicolons and bars are common inside names. Tabs are not.
    if 2 * sum("\t" in line for line in head) >= len(head):
        return "\t"
    import clevercsv

    # The last lines are past any title.
    count = max(2, _SNIFFED_CHARACTERS // len(head[-1]))
    dialect = clevercsv.Sniffer().sniff("\n".join(head[-count:]), delimiters=list(",;| \t"))
    return dialect.delimiter if dialect and dialect.delimiter else ","
