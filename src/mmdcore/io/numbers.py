"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable

from mmdcore.errors import InputError

MISSING_WORDS = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", ".", "missing", "not available"}
    | {"not applicable", "not collected", "not provided", "restricted access"}
    | {"missing: not collected", "missing: not provided", "missing: restricted access"}
)
# In metadata these could be real levels ("ND" for a normal diet), so they count in tables alone.
_NOT_DETECTED = re.compile(
    r"n[./]?[dfq]\.?|none|[-–—]+|b[dlq][lq]|b?l?lo[dq]|not (detected|found)|below \w+|[<≤].+"
)

_SPACES = "[ \xa0\u202f\u2009'’]"
_NUMBER = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}((\{group}|{_SPACES})\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)"
        r"([eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_GROUPING = {".": re.compile(f",|{_SPACES}"), ",": re.compile(rf"\.|{_SPACES}")}
_TYPOGRAPHIC = str.maketrans("−－．，％", "--.,%")
# So many numbers that could be read both ways leave no hope of one that cannot.
_MOST_DOUBTFUL = 2000


def parse_number(cell: str, mark: str) -> float | None:
    """The number in a cell whose decimal mark is `mark`, or None. "12%" is 12."""
    cell = cell.translate(_TYPOGRAPHIC).strip().removesuffix("%").rstrip()
    if _NUMBER[mark].fullmatch(cell):
        return float(_GROUPING[mark].sub("", cell).replace(",", "."))
    if cell.lower().lstrip("+-") in ("inf", "infinity"):
        return -math.inf if cell.startswith("-") else math.inf
    return None


def is_number(cell: str) -> bool:
    return any(parse_number(cell, mark) is not None for mark in ".,")


def is_unmeasured(cell: str) -> bool:
    word = cell.strip().lower()
    return word in MISSING_WORDS or bool(_NOT_DETECTED.fullmatch(word))


def decimal_mark(
    rows: Iterable[tuple[int, list[str]]], source: str, separator: str, fallback: str | None
) -> str:
    """The decimal mark of the first number that can be read in only one way.

    "1,234" can be read in two. So can "1.234" between semicolons, which is how spreadsheets save
    where the comma is decimal, or between tabs and beside whole numbers such as "987". With no
    other evidence, `fallback` decides or the file is refused.
    """
    doubtful: list[tuple[int, str]] = []
    whole = False
    for line, cells in rows:
        whole = whole or any(cell.isdecimal() and cell.strip("0") for cell in cells)
        joined = "".join(cells)
        for cell in cells if "," in joined or "." in joined else ():
            if "," not in cell and "." not in cell:
                continue
            point, comma = parse_number(cell, "."), parse_number(cell, ",")
            if (point is None) != (comma is None):
                return "." if comma is None else ","
            if point is not None:
                doubtful.append((line, cell))
        if len(doubtful) > _MOST_DOUBTFUL:
            break
    if separator != ";" and not (separator == "\t" and whole):
        doubtful = [(line, cell) for line, cell in doubtful if "," in cell]
    if doubtful and not fallback:
        line, cell = doubtful[0]
        raise InputError(
            f"{source}{f', row {line}' if line else ''}: '{cell}' could hold a decimal mark or a "
            "thousands separator, and no other number shows which. Give --decimal . or --decimal ,"
        )
    return fallback if doubtful and fallback else "."
