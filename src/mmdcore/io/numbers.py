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
_NOT_DETECTED = re.compile(r"n\.?d\.?|n/f|none|-+|b[dl][lq]|b?lo[dq]|not detected|<\s*[\w.,]+")

_SPACES = "[ \xa0\u202f\u2009'’]"
_NUMBER = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}((\{group}|{_SPACES})\d{{3}})+)(\{mark}\d*)?|\{mark}\d+)"
        r"([eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_GROUPING = {".": re.compile(f",|{_SPACES}"), ",": re.compile(rf"\.|{_SPACES}")}


def parse_number(cell: str, mark: str) -> float | None:
    """The number in a cell whose decimal mark is `mark`, or None."""
    cell = cell.strip().replace("−", "-")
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
    where the comma is decimal. With no other evidence, `fallback` decides or the file is refused.
    """
    doubtful = None
    for line, cells in rows:
        joined = "".join(cells)
        if "," not in joined and "." not in joined:
            continue
        for cell in cells:
            if "," not in cell and "." not in cell:
                continue
            point, comma = parse_number(cell, "."), parse_number(cell, ",")
            if (point is None) != (comma is None):
                return "." if comma is None else ","
            if point is not None and ("," in cell or separator == ";"):
                doubtful = doubtful or (line, cell)
    if doubtful and not fallback:
        raise InputError(
            f"{source}, row {doubtful[0]}: '{doubtful[1]}' could hold a decimal mark or a "
            "thousands separator, and no other number shows which. Give --decimal . or --decimal ,"
        )
    return fallback if doubtful and fallback else "."
