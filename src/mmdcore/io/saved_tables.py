"""A result's table as tab-separated text that spreadsheets take as text, and that loads exactly."""

import csv
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

MISSING = "NA"
# A spreadsheet would run the first kind. The others would be mistaken for a guard or a gap.
_NEEDS_GUARD = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n']|NA\Z")
_NEEDS_QUOTES = re.compile(r'[\t\r\n"]')
_NUMBERS = {"float": np.float64, "integer": np.int64}
_ROWS_AT_ONCE = 50_000


def write_table(table: pd.DataFrame, path: Path) -> dict[str, Any]:
    """Write the table, and return the description that `read_table` needs."""
    index = table.index.name
    table = table if index is None else table.reset_index()
    columns = [_describe(str(name), values) for name, values in table.items()]
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_line(_guard(column["name"]) for column in columns))
        for start in range(0, len(table), _ROWS_AT_ONCE):
            part = table.iloc[start : start + _ROWS_AT_ONCE]
            cells = (_cells(part.iloc[:, i], c["type"]) for i, c in enumerate(columns))
            file.writelines(map(_line, zip(*cells, strict=True)))
    return {"file": path.name, "rows": len(table), "index": index, "columns": columns}


def read_table(path: Path, description: dict[str, Any]) -> pd.DataFrame:
    """Raises ValueError if the file no longer fits its description."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    columns = description["columns"]
    if header != [_guard(column["name"]) for column in columns]:
        raise ValueError("its columns have changed")
    if len(rows) != description["rows"] or any(len(row) != len(header) for row in rows):
        raise ValueError(f"it should have {description['rows']:,} whole rows")
    table = pd.DataFrame(
        {c["name"]: _values([row[i] for row in rows], c) for i, c in enumerate(columns)}
    )
    return table if description["index"] is None else table.set_index(description["index"])


def _describe(name: str, values: pd.Series) -> dict[str, Any]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = values.cat.categories.to_series()
        return _describe(name, levels) | {"categories": _cells(levels, _type_of(levels))}
    return {"name": name, "type": _type_of(values)}


def _type_of(values: pd.Series) -> str:
    if values.dtype.kind in "fi":
        return "float" if values.dtype.kind == "f" else "integer"
    textual = pd.api.types.infer_dtype(values, skipna=True) in ("string", "empty")
    return "text" if textual or values.isna().all() else "json"


def _cells(values: pd.Series, kind: str) -> list[str]:
    writers: dict[str, Callable[[Any], str]] = {
        "text": _guard,
        "json": lambda value: _guard(json.dumps(value, ensure_ascii=False, default=_plain)),
    }
    write = writers.get(kind, repr)
    pairs = zip(values.tolist(), values.isna().tolist(), strict=True)
    return [MISSING if gap else write(value) for value, gap in pairs]


def _values(cells: list[str], column: dict[str, Any]) -> pd.Series:
    if "categories" in column:
        levels = _values(column["categories"], {"type": column["type"]})
        codes = {cell: code for code, cell in enumerate(column["categories"])} | {MISSING: -1}
        return pd.Series(
            pd.Categorical.from_codes([codes[cell] for cell in cells], pd.Index(levels))
        )
    if column["type"] in _NUMBERS:
        numbers = ["nan" if cell == MISSING else cell for cell in cells]
        return pd.Series(np.array(numbers, _NUMBERS[column["type"]]))
    texts = [None if cell == MISSING else cell.removeprefix("'") for cell in cells]
    if column["type"] == "text":
        return pd.Series([np.nan if text is None else text for text in texts], dtype=str)
    labels = [np.nan if text is None else json.loads(text) for text in texts]
    return pd.Series([tuple(v) if isinstance(v, list) else v for v in labels], dtype=object)


def _line(cells: Iterable[str]) -> str:
    # The csv module of Python 3.11 leaves a lone carriage return unquoted.
    quoted = ('"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells)
    return "\t".join(quoted) + "\n"


def _guard(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else str(value)
