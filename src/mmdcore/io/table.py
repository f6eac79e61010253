"""A table of measurements, with all that its file says about its rows and columns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmdcore.errors import InputError
from mmdcore.io import names


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read one file. `read_table` explains each."""

    sheet: str | None = None
    mothur_label: str | None = None
    decimal: str | None = None
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is '{self.decimal}'. Give '.' or ','.")


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers with samples in rows.

    Attributes:
        samples: A row for each sample. The first column holds its id, and the others whatever
            else the file says about it, which may include other ids.
        features: The same for each feature.
        oriented: Whether the file shows which side the samples are on.
        written_in: Whether the samples were the file's "rows" or "columns". None where the
            format leaves no choice.
    """

    source: str
    values: NDArray[np.float64]
    samples: pd.DataFrame
    features: pd.DataFrame
    oriented: bool = True
    written_in: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def sample_ids(self) -> list[str]:
        return names.as_texts(self.samples.iloc[:, 0])

    @property
    def feature_ids(self) -> list[str]:
        return names.as_texts(self.features.iloc[:, 0])

    def flipped(self) -> Self:
        side = self.written_in and ("columns" if self.written_in == "rows" else "rows")
        return replace(
            self,
            values=self.values.T,
            samples=self.features,
            features=self.samples,
            written_in=side,
        )

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, f"{self.source}: {note}"))

    def noting_labels(self) -> Self:
        labels = [name for side in (self.samples, self.features) for name in side.columns[1:]]
        note = f"taken as labels, not values: {names.examples(labels, 30)}."
        return self.noting(note) if any(labels) else self

    def keep_samples(self, kept: NDArray[np.bool_]) -> Self:
        if kept.all():
            return self
        samples = self.samples[kept].reset_index(drop=True)
        return replace(self, values=self.values[kept], samples=samples)

    def keep_features(self, kept: NDArray[np.bool_]) -> Self:
        return self.flipped().keep_samples(kept).flipped()

    def frame(self) -> pd.DataFrame:
        """The numbers under their ids, which must be present and distinct."""
        if not self.values.size:
            raise InputError(
                f"{self.source} is an empty table: it holds no numbers. Check that it is the "
                "right file, with a row of names above rows of values."
            )
        index = checked_ids(self.sample_ids, "sample", self.source)
        columns = checked_ids(self.feature_ids, "feature", self.source)
        return pd.DataFrame(self.values, index=index, columns=columns, copy=False)


def id_frame(ids: list[str], heading: str = "") -> pd.DataFrame:
    return pd.DataFrame({heading: ids}, dtype=object)


def led_by(labels: pd.DataFrame, heading: str) -> pd.DataFrame:
    """`labels` with `heading` as the id column."""
    return labels[[heading, *labels.columns.drop(heading)]]


def checked_ids(ids: list[str], kind: str, source: str) -> pd.Index:
    index = pd.Index(ids)
    if "" in index:
        raise InputError(
            f"{source}: {kind} number {ids.index('') + 1} has values but no name. "
            "Name it or remove it."
        )
    if not index.is_unique:
        repeated = index[index.duplicated()].unique()
        places = np.flatnonzero(index == repeated[0])[:2] + 1
        raise InputError(
            f"{source}: duplicate {kind} ids {names.examples(repeated)}. The first is both {kind} "
            f"number {places[0]} and number {places[1]}. Rename, merge or remove the repeats."
        )
    return index


def oriented_table(
    source: str, values: NDArray[np.float64], rows: pd.DataFrame, columns: pd.DataFrame
) -> Table:
    """A table from a plain grid, turned as its names suggest and without its totals."""
    rows, columns = (led_by(side, names.id_columns(side)[0]) for side in (rows, columns))
    table = Table(source, values, rows, columns, written_in="rows")
    table = _without_totals(_without_totals(table).flipped()).flipped()
    lean = _lean_to_samples_in_rows(table)
    table = replace(table.flipped() if lean < 0 else table, oriented=lean != 0)
    return _without_barplot_metadata(table)


def _without_barplot_metadata(table: Table) -> Table:
    """The CSV of a QIIME 2 bar plot is headed "index", and has the metadata after the taxa."""
    ids = table.feature_ids
    taxa = np.array(["__" in name or ";" in name or name == "Unassigned" for name in ids])
    if table.samples.columns[0] != "index" or not taxa[:1].any():
        return table
    described = {ids[j]: names.as_texts(table.values[:, j]) for j in np.flatnonzero(~taxa)}
    return replace(table.keep_features(taxa), samples=table.samples.assign(**described))


def _without_totals(table: Table) -> Table:
    ids = table.sample_ids
    totals = np.array([names.plain(name) in names.TOTAL_HEADINGS for name in ids], dtype=bool)
    unnamed = np.array([not name for name in ids], dtype=bool)
    padding = np.zeros_like(unnamed)
    padding[unnamed] = np.isnan(table.values[unnamed]).all(axis=1) & bool(table.values.size)
    if len(ids) > 2 and unnamed[-1] and not padding[-1]:
        totals[-1] = np.allclose(table.values[-1], np.nansum(table.values[:-1], axis=0), rtol=1e-3)
    if totals.any():
        named = (name or "the unnamed last line" for name in np.array(ids)[totals])
        table = table.noting(f"taken as totals, and not used: {names.examples(named)}.")
    return table.keep_samples(~totals & ~padding)


def _lean_to_samples_in_rows(table: Table) -> int:
    """1 if the samples seem to be in rows, -1 if in columns, and 0 if nothing shows."""
    row_headings = [names.plain(heading) for heading in table.samples.columns]
    column_headings = {names.plain(heading) for heading in table.features.columns}
    likeness = names.feature_likeness(table.feature_ids) - names.feature_likeness(table.sample_ids)
    if abs(likeness) > 0.5:
        return 1 if likeness > 0 else -1
    if row_headings[0] in names.FEATURE_HEADINGS or names.LINEAGE_HEADINGS & set(row_headings):
        return -1
    if column_headings & {"label", "class", "group", "sampleid"}:
        return -1
    # "Sample" in the corner can head the column beneath it or the row beside it.
    if abs(likeness) > 0.2:
        return 1 if likeness > 0 else -1
    return int(row_headings[0] in names.SAMPLE_HEADINGS | names.SUBJECT_HEADINGS)
