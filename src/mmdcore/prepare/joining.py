"""Settling each table's orientation and id column by its overlap with the others."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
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

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each id under what R and spreadsheets would leave of it, if no other id shares that."""
        keys = {name: _spelling(name) for name in self.ids if name}
        counts = Counter(keys.values())
        return {key: name for name, key in keys.items() if counts[key] == 1}

    @cached_property
    def row_numbers(self) -> bool:
        return names.is_row_numbers(self.heading, self.ids)

    def spelled_as(self, other: "_Reading") -> list[str]:
        """The ids, as `other` writes those that it has too."""
        shared = self.spellings.keys() & other.spellings.keys()
        theirs = {self.spellings[key]: other.spellings[key] for key in shared}
        return [theirs.get(name, name) for name in self.ids]


def _spelling(name: str) -> str:
    """An id without its case, kind of punctuation, leading zeros, or the X that R puts first."""
    key = re.sub(r"[\W_]", ".", re.sub(r"^X(?=[\d.])", "", name).casefold())
    return key.lstrip("0") if key.isdecimal() else key


def join_metadata(table: Table, sheet: Sheet, role: str, record: Record) -> tuple[Table, Sheet]:
    """The table with its sample ids settled, and the sheet's cells indexed by the same ids."""
    ours, theirs = _best_pair(list(_table_readings(table)), list(_sheet_readings(sheet)))
    sheet = theirs.side
    if theirs.heading and theirs.heading != sheet.cells.columns[0]:
        record.note(f"{sheet.source}: the sample ids are in the column '{theirs.heading}'.")
    table = _settled(ours, theirs, role, record)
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
    table = _settled(ours, theirs, role, record)
    if theirs.ids == own.ids:
        return table
    record.note(f"{table.source} is joined through '{theirs.heading}' in {sheet.source}.")
    known = set(table.sample_ids)
    checked_ids([name for name in theirs.ids if name in known], "sample", sheet.source)
    sample_of = dict(zip(theirs.ids, own.ids, strict=True))
    listed = np.array([name in sample_of for name in table.sample_ids])
    record.drop("sample", role, np.array(table.sample_ids)[~listed].tolist(), "not in the metadata")
    table = table.keep_samples(listed)
    return _renamed(table, [sample_of[name] for name in table.sample_ids])


def join_tables(
    first: Table, second: Table, roles: tuple[str, str], record: Record
) -> tuple[Table, Table]:
    """Two tables with their sample ids settled against each other."""
    ours, theirs = _best_pair(list(_table_readings(first)), list(_table_readings(second)))
    return _settled(ours, ours, roles[0], record), _settled(theirs, ours, roles[1], record)


def shared_samples(tables: dict[str, pd.Index], record: Record) -> pd.Index:
    """The samples that every table has, sorted. `tables` gives each role's ids."""
    shared = pd.Index(sorted(set.intersection(*map(set, tables.values()))))
    listed = shared
    strays = {role: ids.difference(shared) for role, ids in tables.items()}
    if all(len(ids) for ids in strays.values()):
        sides = (f"{role} has {names.examples(ids, 3)}" for role, ids in strays.items())
        record.note(f"Some ids match nothing, so check their spelling: {'; '.join(sides)}.")
    for role, ids in tables.items():
        for other, other_ids in tables.items():
            absent = ids.difference(other_ids).difference(listed)
            record.drop("sample", role, absent, f"not in the {other.replace('_', ' ')}")
            listed = listed.append(absent)
    return shared


def _table_readings(table: Table) -> Iterator[_Reading[Table]]:
    for turned in (table, table.flipped()) if table.written_in else (table,):
        for position, heading in enumerate(names.id_columns(turned.samples)):
            ids = names.as_texts(turned.samples[heading])
            numbering = names.is_row_numbers(heading, ids)
            credible = (turned is table or not table.oriented) and not numbering
            # Beside real ids, row numbers would join the tables by position.
            if not (numbering and position):
                yield _Reading(turned, heading, ids, credible, turned is table)


def _column_readings(sheet: Sheet, as_written: bool) -> Iterator[_Reading[Sheet]]:
    first = sheet.cells.columns[0]
    leading = sheet.cells.columns[: 1 + names.is_row_numbers(first, sheet.cells[first].tolist())]
    for heading in names.id_columns(sheet.cells):
        ids = sheet.cells[heading].tolist()
        # Ages and run orders can be distinct whole numbers too.
        headed = heading in leading or names.plain(heading) in names.ID_HEADINGS
        measured = not headed and all(len(name) < 4 and name.isdecimal() for name in ids if name)
        credible = as_written and not measured and not names.is_row_numbers(heading, ids)
        if not measured or "id" in heading.lower():
            yield _Reading(sheet, heading, ids, credible, as_written)


def _sheet_readings(sheet: Sheet) -> Iterator[_Reading[Sheet]]:
    yield from _column_readings(sheet, True)
    first, *others = sheet.cells.columns
    people = [heading for heading in others if names.plain(heading) in names.SUBJECT_HEADINGS]
    # Beside people alone, 1, 2, 3 may well be the samples. If the people fit, repeats are refused.
    if people and not any(names.plain(h) in names.ID_HEADINGS for h in {*others} - {*people}):
        for heading in (*people, first):
            yield _Reading(sheet, heading, sheet.cells[heading].tolist(), False, True)
    headings = pd.Index(names.distinct([first, *sheet.cells[first]]))
    turned = np.vstack([others, sheet.cells[others].to_numpy()]).T
    cells = pd.DataFrame(turned, columns=headings, dtype=object)
    yield _Reading(replace(sheet, cells=cells), first, others, False, False)


def _best_pair(ours: list[_Reading], theirs: list[_Reading]) -> tuple[_Reading, _Reading]:
    merits = {(a, b): merit for a in ours for b in theirs if (merit := _merit(a, b))}
    if not merits:
        a, b = ours[0], theirs[0]
        counted = " Row numbers that start at 0 are not ids." * _off_by_one(a, b)
        raise InputError(
            f"{a.side.source} and {b.side.source} share no sample ids, in either orientation or "
            f"any column. The first has {names.examples(a.ids, 4)}, and the second has "
            f"{names.examples(b.ids, 4)}.{counted} Write the ids the same way in both."
        )
    return max(merits, key=merits.__getitem__)


def _merit(a: _Reading, b: _Reading) -> tuple[float, ...] | None:
    """How well two readings join, the weightiest point first. None if they do not."""
    ours, theirs = set(a.spelled_as(b)), set(b.ids) - {""}
    overlap = len(ours & theirs)
    if not overlap or _off_by_one(a, b):
        return None
    # A stray match or two must not outweigh a reading that joins most samples.
    substantial = min(len(ours), len(theirs)) / 4
    credible = a.credible and b.credible
    return (
        len(theirs.intersection(a.ids)) >= substantial,
        overlap >= substantial,
        credible,
        2 if credible else a.as_written + b.as_written,
        # Numbered features can include every sample's number, but hold many others too.
        overlap**2 / len(ours),
    )


def _off_by_one(a: _Reading, b: _Reading) -> bool:
    """Whether one side is pandas' count of rows from 0, and the other is not."""
    return any(x.row_numbers and "0" in x.ids and "0" not in y.ids for x, y in ((a, b), (b, a)))


def _settled(reading: _Reading[Table], partner: _Reading, role: str, record: Record) -> Table:
    """The table as `reading` has it, with its ids spelled as in `partner`."""
    table = reading.side
    if reading.heading != table.samples.columns[0]:
        record.note(f"{table.source}: the sample ids are those under '{reading.heading}'.")
    table = replace(table, samples=led_by(table.samples, reading.heading))
    if table.written_in == "columns":
        record.note(f"{table.source}: the samples are in columns.")
    ids = reading.spelled_as(partner)
    if changed := [
        f"{old} is {new}" for old, new in zip(reading.ids, ids, strict=True) if old != new
    ]:
        record.note(
            f"{table.source}: {len(changed):,} ids match those of {partner.side.source} but for "
            f"case, punctuation, leading zeros or an X in front: {names.examples(changed, 3)}."
        )
        table = _renamed(table, ids)
    if partner.row_numbers:
        record.note(
            f"{table.source} is joined by ids that look like row numbers. Check that they name "
            "the same samples in every table."
        )
    pooled = _pooled(table)
    record.drop("sample", role, np.array(reading.ids)[pooled].tolist(), "quality control")
    table = table.keep_samples(~pooled)
    checked_ids(table.sample_ids, "sample", table.source)
    return table


def _renamed(table: Table, ids: list[str]) -> Table:
    samples = table.samples.copy()
    samples.isetitem(0, np.array(ids, dtype=object))
    return replace(table, samples=samples)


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
