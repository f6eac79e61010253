"""Exposures, from a table or from columns of the metadata."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.metadata import Sheet, frame_sheet
from mmdcore.io.names import ID_HEADINGS, plain
from mmdcore.io.table import Table
from mmdcore.prepare.abundances import varies
from mmdcore.prepare.design import Design, reference_first
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.joining import join_table
from mmdcore.prepare.record import Record
from mmdcore.prepare.subjects import person_means, person_values
from mmdcore.prepare.variables import is_categorical, variable

# Among a few chosen exposures a gap costs the sample. In a screen it costs the exposure.
_FEW_EXPOSURES = 20


@dataclass(frozen=True, eq=False)
class ExposureTable:
    """A table's exposures by sample: its numbers, and its columns of classes."""

    numbers: pd.DataFrame
    classes: Sheet


def exposure_columns(exposures: Any, sheet: Sheet) -> list[str]:
    """The metadata columns that `exposures` names. Empty if it is a table."""
    if isinstance(exposures, list | tuple):
        if not exposures or not all(isinstance(name, str) for name in exposures):
            raise InputError("Give the exposures as one table, or as names of metadata columns.")
        return list(exposures)
    if isinstance(exposures, str) and not os.path.isfile(exposures):
        if plain(exposures) in map(plain, sheet.cells.columns):
            return [exposures]
        if not os.path.exists(exposures):
            raise InputError(
                f"The exposures '{exposures}' are neither a file nor a column of {sheet.source}."
            )
    return []


def read_exposures(source: Any, sheet: Sheet, inputs: Inputs) -> ExposureTable:
    """Reads a table of exposures, and joins it to the metadata."""
    table: Table = join_table(inputs.table(source, "exposures"), sheet, "exposures", inputs.record)
    inputs.record.note(*table.notes)
    ids = pd.Index(table.sample_ids)
    numbers = table.frame() if table.values.size else pd.DataFrame(index=ids)
    # A format such as GEO's describes its samples beside the values, and that is no exposure.
    labels = frame_sheet(
        table.samples if table.written_in else table.samples.iloc[:, :1], table.source
    )
    return ExposureTable(numbers, replace(labels, cells=labels.cells.iloc[:, 1:].set_axis(ids)))


def complete_samples(design: Design, table: ExposureTable) -> Design:
    """Drops the samples that lack exposures."""
    gaps = ~np.isfinite(table.numbers.loc[design.samples].to_numpy())
    if gaps.shape[1] <= _FEW_EXPOSURES:
        lacking = gaps[:, ~gaps.all(axis=0)].any(axis=1)
    else:
        lacking = gaps.all(axis=1)
    for _, classes in _classes(table, design).items():
        lacking |= classes.isna().to_numpy()
    return design.without(design.samples[lacking], "exposures", "no value for an exposure")


def person_exposures(
    design: Design, table: ExposureTable | None, columns: list[str]
) -> pd.DataFrame:
    """The usable exposures for each person, in the order given."""
    record = design.record
    if table is None:
        frame = pd.concat([design.column(name) for name in columns], axis=1)
        frame = frame.loc[:, ~frame.columns.duplicated()]
        status = pd.Series(np.where(frame.nunique() > 1, "ok", "constant"), index=frame.columns)
    else:
        frame = person_means(table.numbers.loc[design.samples], design.people)
        values = frame.to_numpy()
        faults = [~np.isfinite(values).all(axis=0), ~varies(values)]
        reasons = np.select(faults, ["missing or infinite values", "constant"], "ok")
        status = pd.Series(reasons, index=frame.columns).astype(object)
        if classes := _classes(table, design):
            by_person = pd.DataFrame(
                {k: person_values(v, design.people) for k, v in classes.items()}
            )
            frame = pd.concat(
                [frame.drop(columns=list(classes), errors="ignore"), by_person], axis=1
            )
            status = status.reindex(frame.columns)
            status[list(classes)] = np.where(by_person.nunique() > 1, "ok", "constant")
    record.drop_failed("exposure", "exposures", status)
    kept = (status == "ok").to_numpy()
    if not kept.any():
        raise InputError(
            f"No exposure is left: {record.losses('exposure') or 'none holds values'}."
        )
    return _controls_first(frame if kept.all() else frame.loc[:, kept], record)


def _controls_first(frame: pd.DataFrame, record: Record) -> pd.DataFrame:
    """Directions run from the first class to the second, so a placebo must come first."""
    classes = frame.select_dtypes("category")
    if classes.empty:
        return frame
    frame = frame.copy()
    for name, values in classes.items():
        frame[name] = reference_first(values, None)
        levels = frame[name].cat.categories
        if len(levels) == 2 and classes.shape[1] <= _FEW_EXPOSURES:
            record.note(f"Directions for '{name}' compare {levels[1]} with {levels[0]}.")
    return frame


def _classes(table: ExposureTable, design: Design) -> dict[str, pd.Series]:
    """The table's columns of words that are exposures, and not ids or the design's own columns."""
    options = replace(design.options, categorical=(), ordered=None)
    taken = (
        {plain(name) for name in design.variables.columns}
        | ID_HEADINGS
        | {plain(design.subject or "")}
    )
    outcome = design.sheet.cells[design.variables.columns[0]].loc[design.samples]
    found = {}
    for column in table.classes.cells.columns:
        cells = table.classes.cells[column].loc[design.samples]
        if plain(column) in taken or cells.nunique() > len(cells) / 2 or (cells == outcome).all():
            design.record.note(f"{table.classes.source}: '{column}' is a label, not an exposure.")
            continue
        values = variable(table.classes, column, design.samples, options, design.record)
        if values.count():
            found[column] = (
                values.cat.remove_unused_categories() if is_categorical(values) else values
            )
    return found
