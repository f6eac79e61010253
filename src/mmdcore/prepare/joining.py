"""Settling each table's orientation and id column by its overlap with the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.metadata import Sheet
from mmdcore.io.table import Table, checked_ids, led_by
from mmdcore.prepare.record import Record

_POOLED = re.compile(
    r"(.*[ _.-])?(pool(ed)?[ _.-]?qc|qc[ _.-]?pool(ed)?|p?qc)([ _.-]?\d+|[ _.-].*)?"
    r"|(pool(ed)?|blank|quality control)([ _.-]?\d+)?",
    re.IGNORECASE,
)
_CLASS_HEADINGS = frozenset({"label", "class", "group", "type", "sampletype"})

Side = TypeVar("Side", Table, Sheet)


@dataclass(frozen=True, eq=False)
class _Reading(Generic[Side]):
    """One way to read a table's sample ids."""

    side: Side
    heading: str
    ids: list[str]
    # Row numbers, and ids on the side that the file shows to be features, can overlap by chance.
    credible: bool
    as_written: bool


def join_metadata(table: Table, sheet: Sheet, role: str, record: Record) -> tuple[Table, Sheet]:
    """The table with its sample ids settled, and the sheet's cells indexed by the same ids."""
    ours, theirs = _best_pair(list(_table_readings(table)), list(_sheet_readings(sheet)))
    sheet = theirs.side
    if theirs.heading and theirs.heading != sheet.cells.columns[0]:
        record.note(f"{sheet.source}: the sample ids are in the column '{theirs.heading}'.")
    table = _settled(ours, role, record)
    # Only a repeat among the samples in use is ambiguous.
    ids = pd.Index(theirs.ids)
    used = ids.isin(table.sample_ids)
    numbered = [name if used[i] else f"\0{i}" for i, name in enumerate(theirs.ids)]
    checked_ids(numbered, "sample", sheet.source)
    kept = used | (~ids.duplicated() & (ids != ""))
    return table, replace(sheet, cells=sheet.cells.set_axis(ids).loc[kept])


def join_table(table: Table, sheet: Sheet, role: str, record: Record) -> Table:
    """The table under the ids of a joined sheet, any of whose id columns it may use."""
    own = _Reading(sheet, "", list(sheet.cells.index), True, True)
    own = replace(own, credible=not names.is_row_numbers("", own.ids))
    ours, theirs = _best_pair(list(_table_readings(table)), [own, *_column_readings(sheet, True)])
    table = _settled(ours, role, record)
    if theirs.ids == own.ids:
        return table
    record.note(f"{table.source} is joined through '{theirs.heading}' in {sheet.source}.")
    known = set(table.sample_ids)
    checked_ids([name for name in theirs.ids if name in known], "sample", sheet.source)
    sample_of = dict(zip(theirs.ids, own.ids, strict=True))
    listed = np.array([name in sample_of for name in table.sample_ids])
    record.drop("sample", role, np.array(table.sample_ids)[~listed].tolist(), "not in the metadata")
    table = table.keep_samples(listed)
    samples = table.samples.copy()
    samples.isetitem(0, np.array([sample_of[name] for name in table.sample_ids], dtype=object))
    return replace(table, samples=samples)


def join_tables(
    first: Table, second: Table, roles: tuple[str, str], record: Record
) -> tuple[Table, Table]:
    """Two tables with their sample ids settled against each other."""
    ours, theirs = _best_pair(list(_table_readings(first)), list(_table_readings(second)))
    return _settled(ours, roles[0], record), _settled(theirs, roles[1], record)


def shared_samples(tables: dict[str, pd.Index], record: Record) -> pd.Index:
    """The samples that every table has, sorted. `tables` gives each role's ids."""
    shared = pd.Index(sorted(set.intersection(*map(set, tables.values()))))
    listed = shared
    for role, ids in tables.items():
        for other, other_ids in tables.items():
            absent = ids.difference(other_ids).difference(listed)
            record.drop("sample", role, absent, f"not in the {other.replace('_', ' ')}")
            listed = listed.append(absent)
    return shared


def _table_readings(table: Table) -> Iterator[_Reading[Table]]:
    for turned in (table, table.flipped()) if table.written_in else (table,):
        for heading in names.id_columns(turned.samples):
            ids = names.as_texts(turned.samples[heading])
            plausible = turned is table or not table.oriented
            credible = plausible and not names.is_row_numbers(heading, ids)
            yield _Reading(turned, heading, ids, credible, turned is table)


def _column_readings(sheet: Sheet, as_written: bool) -> Iterator[_Reading[Sheet]]:
    for position, heading in enumerate(names.id_columns(sheet.cells)):
        ids = sheet.cells[heading].tolist()
        # Ages and run orders can be distinct whole numbers too.
        headed = position == 0 or names.plain(heading) in names.ID_HEADINGS
        measured = not headed and all(len(name) < 4 and name.isdecimal() for name in ids if name)
        credible = as_written and not measured and not names.is_row_numbers(heading, ids)
        if not measured or "id" in heading.lower():
            yield _Reading(sheet, heading, ids, credible, as_written)


def _sheet_readings(sheet: Sheet) -> Iterator[_Reading[Sheet]]:
    yield from _column_readings(sheet, True)
    first, *others = sheet.cells.columns
    headings = pd.Index(names.distinct([first, *sheet.cells[first]]))
    turned = np.vstack([others, sheet.cells[others].to_numpy()]).T
    cells = pd.DataFrame(turned, columns=headings, dtype=object)
    yield _Reading(replace(sheet, cells=cells), first, others, False, False)


def _best_pair(ours: list[_Reading], theirs: list[_Reading]) -> tuple[_Reading, _Reading]:
    their_ids = [set(reading.ids) - {""} for reading in theirs]
    merit = {}
    for a in ours:
        our_ids = set(a.ids)
        for b, ids in zip(theirs, their_ids, strict=True):
            if overlap := len(our_ids & ids):
                # A stray match or two must not outweigh a reading that joins most samples.
                substantial = overlap >= min(len(our_ids), len(ids)) / 4
                credible = a.credible and b.credible
                as_written = 2 if credible else a.as_written + b.as_written
                merit[a, b] = (substantial, credible, as_written, overlap)
    if not merit:
        raise _no_overlap(ours[0], theirs[0])
    return max(merit, key=merit.__getitem__)


def _no_overlap(ours: _Reading, theirs: _Reading) -> InputError:
    def loose(ids: list[str]) -> set[str]:
        return {re.sub(r"^x?0*(?=\d)", "", names.plain(name)) for name in ids}

    hint = ""
    if loose(ours.ids) & loose(theirs.ids) - {""}:
        hint = " They differ only in case, punctuation, leading zeros or the X that R puts first."
    return InputError(
        f"{ours.side.source} and {theirs.side.source} share no sample ids, in either orientation "
        f"or any column. The first has {names.examples(ours.ids, 4)}, and the second has "
        f"{names.examples(theirs.ids, 4)}.{hint} Write the ids the same way in both."
    )


def _settled(reading: _Reading[Table], role: str, record: Record) -> Table:
    table = reading.side
    if reading.heading != table.samples.columns[0]:
        record.note(f"{table.source}: the sample ids are those under '{reading.heading}'.")
    table = replace(table, samples=led_by(table.samples, reading.heading))
    if table.written_in == "columns":
        record.note(f"{table.source}: the samples are in columns.")
    pooled = _pooled(table)
    record.drop("sample", role, np.array(reading.ids)[pooled].tolist(), "quality control")
    table = table.keep_samples(~pooled)
    checked_ids(table.sample_ids, "sample", table.source)
    return table


def _pooled(table: Table) -> np.ndarray:
    """Which samples are pooled injections or blanks, by their name or class."""
    pooled = np.zeros(len(table.samples), dtype=bool)
    for position, heading in enumerate(table.samples.columns):
        if position == 0 or names.plain(heading) in _CLASS_HEADINGS:
            cells = names.as_texts(table.samples[heading])
            matched = np.array([bool(_POOLED.fullmatch(cell)) for cell in cells], dtype=bool)
            # If most names match, QC is the study's own prefix.
            pooled |= matched & (position > 0 or matched.mean() < 0.5)
    return pooled
