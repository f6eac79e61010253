"""Metadata columns as numbers or classes."""

import difflib

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.metadata import Sheet
from mmdcore.io.names import examples, plain
from mmdcore.io.numbers import parse_number
from mmdcore.prepare.options import Options
from mmdcore.prepare.record import Record

_USUAL_MISSING_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
_FEW_CODES = 5


def find_column(sheet: Sheet, name: str) -> str:
    """The column called `name`, or the only one that differs from it in case or punctuation."""
    columns = list(sheet.cells.columns)
    if name in columns:
        return name
    alike = [column for column in columns if plain(column) == plain(name)]
    if len(alike) == 1:
        return alike[0]
    close = alike or difflib.get_close_matches(name, columns, n=2)
    hint = f" Did you mean {examples(close)}?" if close else ""
    raise InputError(
        f"{sheet.source} has no column '{name}'.{hint} "
        f"It has {examples(filter(None, columns), 30)}."
    )


def matches(sheet: Sheet, column: str, wanted: tuple[str, ...], options: Options) -> pd.Series:
    """Which samples have one of the `wanted` values."""
    cells = sheet.cells[column]
    levels = sorted(set(cells))
    chosen: set[str] = set()
    for value in wanted:
        number = parse_number(value, ".")
        same = [
            level
            for level in levels
            if level == value or (number is not None and parse_number(level, ".") == number)
        ]
        if not same:
            raise InputError(
                f"--where {column}={value} leaves no samples with that value. In {sheet.source}, "
                f"'{column}' holds {examples(levels, 12)}."
            )
        chosen.update(same)
    if not _declared(sheet, column, options):
        spellings = {_spelling(level) for level in chosen}
        alike = [level for level in levels if _spelling(level) in spellings]
        if set(alike) != chosen:
            _check_spellings(cells[cells.isin(alike)], sheet)
    return cells.isin(chosen)


def variable(
    sheet: Sheet, column: str, samples: pd.Index, options: Options, record: Record
) -> pd.Series:
    """A column over `samples`, as floats or as a Categorical. Missing values are NaN."""
    text = sheet.values(column, tuple(options.missing)).loc[samples]
    given = text != ""
    declared_orders = {find_column(sheet, k): v for k, v in (options.ordered or {}).items()}
    order = (sheet.ordered | declared_orders).get(column)
    if order:
        if unknown := sorted(set(text[given]) - set(order)):
            raise InputError(
                f"{sheet.source}: '{column}' holds {examples(unknown)}, which its ordered levels "
                f"{examples(order, 12)} leave out. List every level, or drop those with --where."
            )
        return _classes(text, [level for level in order if level in set(text)], ordered=True)

    numbers = sheet.numbers(text)
    words = text[given & numbers.isna()]
    declared = _declared(sheet, column, options) or column in sheet.categorical
    if words.empty:
        _check_finite(numbers, sheet)
        if order is None and not declared:
            _note_codes(numbers, record)
            return numbers
        # "1" and "1.0" are one class.
        first = text[given].groupby(numbers[given]).min()
        return _classes(numbers.map(first), list(first), ordered=order is not None)
    if order is not None:
        raise InputError(
            f"{sheet.source}: '{column}' holds words, so their order must be given: "
            f"--ordered {column}={','.join(sorted(set(text[given]))[:8])}, lowest first."
        )
    if not declared:
        if numbers.count() >= len(words) or numbers.nunique() > _FEW_CODES:
            raise InputError(
                f"{sheet.source}, sample '{words.index[0]}', column '{column}': '{words.iloc[0]}' "
                f"is not a number. Correct it, give --missing '{words.iloc[0]}' if it stands for "
                f"no value, or give --categorical {column} if the column holds classes."
            )
        _check_spellings(text[given], sheet)
    return _classes(text, sorted(set(text[given])), ordered=False)


def is_categorical(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def _classes(text: pd.Series, levels: list[str], ordered: bool) -> pd.Series:
    return text.where(text.isin(levels)).astype(pd.CategoricalDtype(levels, ordered=ordered))


def _declared(sheet: Sheet, column: str, options: Options) -> bool:
    return column in {find_column(sheet, name) for name in options.categorical}


def _spelling(level: str) -> str:
    """A level without what typing varies. Signs stay, because "HIV+" is not "HIV-"."""
    return "".join(plain(character) or character.strip(" ._") for character in level)


def _check_spellings(text: pd.Series, sheet: Sheet) -> None:
    seen: dict[str, str] = {}
    for level in text.value_counts().index:
        if parse_number(level, ".") is None and seen.setdefault(_spelling(level), level) != level:
            raise InputError(
                f"{sheet.source}, sample '{text.index[text == level][0]}', column '{text.name}': "
                f"'{level}' looks like another spelling of '{seen[_spelling(level)]}'. Spell them "
                f"alike, or give --categorical {text.name} if they are different classes."
            )


def _check_finite(numbers: pd.Series, sheet: Sheet) -> None:
    infinite = numbers.index[np.isinf(numbers)]
    if len(infinite):
        raise InputError(
            f"{sheet.source}, sample '{infinite[0]}', column '{numbers.name}': the value is "
            "infinite. Correct it, or give --missing inf."
        )


def _note_codes(numbers: pd.Series, record: Record) -> None:
    """Points out numbers that may be codes."""
    levels = np.unique(numbers.dropna())
    if 2 < len(levels) <= _FEW_CODES and (levels == levels.round()).all():
        record.note(
            f"'{numbers.name}' holds only {len(levels)} whole numbers and is used as a quantity. "
            f"If they are codes for classes, give --categorical {numbers.name}."
        )
    ordinary = levels[~np.isin(levels, _USUAL_MISSING_CODES)]
    for code in np.setdiff1d(levels, ordinary) if len(ordinary) > 1 else ():
        if np.abs(ordinary - code).min() > np.ptp(ordinary):
            record.note(
                f"'{numbers.name}' holds {code:g}, far from its other values, and it is used as a "
                f"number. If it stands for no value, give --missing {code:g}."
            )
