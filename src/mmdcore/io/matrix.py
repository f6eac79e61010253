"""Telling a grid's numbers from the text that describes them."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.files import check_cells
from mmdcore.io.header import Body
from mmdcore.io.numbers import decimal_mark, is_number, is_unmeasured, parse_number
from mmdcore.io.table import ReadOptions, Table, oriented_table

Mask = NDArray[np.bool_]

_ROWS_COMPARED = 50


def read_matrix(body: Body, options: ReadOptions) -> Table:
    """Reads any grid of numbers with names along two sides."""
    values, rows, columns = split_labels(body, options)
    return oriented_table(body.grid.source, values, rows, columns)


def split_labels(
    body: Body, options: ReadOptions, label_columns: int = 0
) -> tuple[NDArray[np.float64], pd.DataFrame, pd.DataFrame]:
    """The numbers as they lie, the labels of their rows, and the labels of their columns.

    The first `label_columns` columns are labels whatever they hold.
    """
    header = body.header
    named = np.array([names.plain(name) in names.ANNOTATION_HEADINGS for name in header])
    named[:label_columns] = True
    # Rows may leave out annotations at their end, but not values.
    fewest = len(header) - int(np.argmin(named[::-1]))
    named[0] = named[0] or _ids_come_first(body)
    values, text, first_cells = _parse(body, named, fewest, options)

    numbers = ~np.isnan(values)
    label_rows = _label_rows(numbers, text, ~named, first_cells)
    numbers[label_rows] = text[label_rows] = False
    number_counts, text_counts = numbers.sum(axis=0), text.sum(axis=0)
    labels = named | ((text_counts > 0) & (text_counts >= 10 * number_counts))
    del numbers
    if text[:, ~labels].any():
        row, column = np.argwhere(text & ~labels)[0]
        raise _text_error(body, row, column, int(np.argmax(labels)))

    beside, above = [], [header]
    positions = np.flatnonzero(labels).tolist()
    for is_label, (_, cells) in zip(label_rows, body.rows(), strict=True):
        if is_label:
            above.append(names.as_texts(cells))
        else:
            beside.append([names.as_text(cells[j]) for j in positions])
    rows = pd.DataFrame(beside, columns=names.distinct(header[j] for j in positions), dtype=object)
    headings = names.distinct(["", *(cells[positions[0]] for cells in above[1:])])
    columns = pd.DataFrame(np.array(above, dtype=object).T[~labels], columns=headings, dtype=object)
    return values[np.ix_(~label_rows, ~labels)], rows, columns


def _ids_come_first(body: Body) -> bool:
    """Whether the first column holds names. Refuses a table that lacks them on either side."""
    source, (first, *others) = body.grid.source, body.header
    rows = [cells for _, cells in islice(body.rows(), _ROWS_COMPARED)]
    ids, *columns = (list(column) for column in zip(*rows, strict=True)) if rows else [[]]
    if not first or names.is_row_numbers(first, ids):
        return True
    if any(map(_is_word, ids)):
        if _same_series(first, ids[0]) and all(map(is_number, others)):
            raise InputError(
                f"{source} has no header: row {body.line} holds values. Add a row of names."
            )
        return True
    headings = {names.plain(heading) for heading in others}
    if headings & (names.ID_HEADINGS - names.LINEAGE_HEADINGS - names.SUBJECT_HEADINGS):
        return False
    # Whole numbers can be ids, but not under a heading such as S1 that has S2 beside it.
    in_series = _same_series(first, others[0])
    numbered = len(set(ids)) == len(ids) and all(name.strip().isdecimal() for name in ids)
    if any(len(set(cells)) == len(ids) and all(map(_is_word, cells)) for cells in columns):
        return numbered and not in_series and bool(others[-1])
    if in_series:
        raise InputError(
            f"{source} has no column of names: its first, '{first}', holds values. Add one."
        )
    return True


def _is_word(cell: str) -> bool:
    return not is_number(cell) and not is_unmeasured(cell)


def _same_series(name: str, other: str) -> bool:
    """Whether two names differ in their digits alone."""
    return name != other and re.sub(r"\d+", "0", name) == re.sub(r"\d+", "0", other)


def _parse(
    body: Body, named: Mask, fewest: int, options: ReadOptions
) -> tuple[NDArray[np.float64], Mask, list[str]]:
    """Each cell's number or NaN, which cells hold words, and each row's first cell."""
    grid, width = body.grid, len(body.header)
    measured = np.flatnonzero(~named).tolist()
    unlabelled = ((line, [cells[j] for j in measured]) for line, cells in body.rows())
    mark = decimal_mark(unlabelled, grid.source, grid.separator, options.decimal)

    @lru_cache(maxsize=4096)
    def read(cell: str) -> float | None:
        number = parse_number(cell, mark)
        if number is None and (is_unmeasured(cell) or cell.strip() in options.missing):
            return math.nan
        return number

    # One growing buffer, where a list of rows would need a second copy to be joined.
    buffer, words, first_cells = bytearray(), bytearray(), []
    for count, (line, cells) in enumerate(body.rows(fewest), start=1):
        check_cells(count, width, grid.source)
        numbers, failed = _parse_row(cells, read, mark)
        is_word = np.zeros(width, dtype=bool)
        is_word[failed] = True
        for j in failed:
            if not named[j] and is_number(cells[j]):
                raise InputError(
                    f"{grid.source}, row {line}, column '{body.header[j]}': '{cells[j]}' does not "
                    f"use the decimal mark '{mark}' of the other numbers. Use one mark throughout."
                )
        buffer += np.array(numbers).data
        words += is_word.data
        first_cells.append(cells[0])
    values = np.frombuffer(buffer).reshape(-1, width)
    return values, np.frombuffer(words, dtype=bool).reshape(-1, width), first_cells


def _parse_row(
    cells: list[str], read: Callable[[str], float | None], mark: str
) -> tuple[list[float], list[int]]:
    """A row's numbers, and the positions of its words."""
    numbers: list[float] = []
    failed: list[int] = []

    def read_next() -> None:
        number = read(cells[len(numbers)])
        if number is None:
            failed.append(len(numbers))
        numbers.append(math.nan if number is None else number)

    # float() is quick, and `read` takes the cells that it refuses.
    pointed = cells if mark == "." else ["" if "." in x else x.replace(",", ".") for x in cells]
    remaining = iter(pointed)
    while len(numbers) < len(cells):
        try:
            numbers.extend(map(float, remaining))
        except ValueError:
            read_next()
    # float() takes "1_2" for 12, so a row that may hold such a name is read again.
    if "".join(cells).count("_") == sum(cells[j].count("_") for j in failed):
        return numbers, failed
    numbers.clear()
    failed.clear()
    for _ in cells:
        read_next()
    return numbers, failed


def _label_rows(numbers: Mask, text: Mask, measured: Mask, first_cells: list[str]) -> Mask:
    """Rows of class labels or units: words where the other rows have numbers."""
    numeric = measured & numbers.any(axis=0)
    wordy = text.sum(axis=1, where=numeric) >= max(2, numeric.sum() / 2)
    headed = [names.plain(cell) in names.ANNOTATION_HEADINGS for cell in first_cells]
    return (wordy & ~numbers.any(axis=1, where=numeric)) | np.array(headed, dtype=bool)


def _text_error(body: Body, row: int, column: int, id_column: int) -> InputError:
    line, cells = next(found for i, found in enumerate(body.rows()) if i == row)
    return InputError(
        f"{body.grid.source}, row {line} ('{cells[id_column]}'), column '{body.header[column]}': "
        f"'{cells[column]}' is not a number. Correct it, or if it stands for no value give "
        f"--missing '{cells[column].strip()}'."
    )
