"""A table of taxa at one rank, with its cells checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.lineages import Lineage, is_unclassified
from mmdcore.io.names import plain
from mmdcore.io.ranks import feature_lineages, sum_to_rank, unstack_ranks
from mmdcore.io.table import Table
from mmdcore.prepare.inputs import Inputs

# Centred or logged values are negative throughout. Fewer negative cells than this are mistakes.
_STRAY_NEGATIVES = 0.02
# Numbers about the samples that people keep beside the taxa.
_SAMPLE_FACTS = frozenset(
    {"age", "bmi", "sex", "gender", "day", "week", "time", "timepoint", "visit", "depth", "reads"}
    | {"readcount", "librarysize", "shannon", "simpson", "chao1", "richness"}
)


@dataclass(frozen=True, eq=False)
class Abundances:
    """Samples by taxa, in the order given.

    Attributes:
        transformed: Whether the values are on a log or similar scale. If not, they are finite
            and not negative.
        status: "ok" for each column, or why it cannot be used.
    """

    source: str
    role: str
    frame: pd.DataFrame
    transformed: bool
    status: pd.Series


def abundances(
    table: Table,
    name: str,
    inputs: Inputs,
    taxonomy: Mapping[str, str] | None = None,
    lineages: list[Lineage] | None = None,
) -> Abundances:
    """Checks a joined table and brings it to the rank asked for.

    `lineages`, one for each feature of a table that is not stacked, take the place of its own.
    """
    rank, record = inputs.options.rank, inputs.record
    table = unstack_ranks(table, rank)
    variables = {inputs.options.outcome, *inputs.options.covariates}
    described = np.array([x in variables or plain(x) in _SAMPLE_FACTS for x in table.feature_ids])
    frame = table.frame()
    if described.any():
        record.drop("taxon", inputs.role(name), frame.columns[described], "describes the samples")
        table = table.keep_features(~described)
        lineages = lineages and list(compress(lineages, ~described))
        frame = table.frame()
    transformed = _is_transformed(frame, name, inputs)
    if not transformed:
        _check_counts(frame, table.source, inputs.role(name))
    if rank:
        summed = sum_to_rank(table, lineages or feature_lineages(table, taxonomy), rank)
        if transformed and summed is not table:
            raise InputError(
                f"{table.source} is already transformed, so it cannot be summed to {rank}. "
                "Give the counts or proportions."
            )
        table, frame = summed, summed.frame()
    elif taxonomy is not None:
        record.note(f"{table.source}: the taxonomy is not used, because no --rank is given.")
    note_table(table, inputs)

    status = pd.Series("ok", index=frame.columns, dtype=object)
    if transformed:
        record.note(f"{table.source} is taken as already transformed, and is used as it is.")
    elif blanks := int(np.isnan(frame.to_numpy()).sum()):
        record.note(f"{table.source}: {blanks:,} cells with no value are taken as zero.")
        frame = frame.fillna(0.0)
    status[[is_unclassified(taxon) for taxon in frame.columns]] = "not a taxon"
    return Abundances(table.source, inputs.role(name), frame, transformed, status)


def note_table(table: Table, inputs: Inputs) -> None:
    """Records what the reader chose, and the rows and columns that it took for labels."""
    inputs.record.note(*table.noting_labels().notes)


def present_in(values: np.ndarray, share: float) -> np.ndarray:
    """Which columns are positive in at least `share` of the rows, and in one at least."""
    # The margin keeps 10% of 70 at 7, which floating point makes a little more.
    return (values > 0).sum(axis=0) >= max(1, share * len(values) - 1e-9)


def varies(values: np.ndarray) -> np.ndarray:
    """Which columns hold more than rounding error."""
    high, low = values.max(axis=0), values.min(axis=0)
    with np.errstate(invalid="ignore"):
        return high - low > 1e-12 * np.maximum(np.abs(high), np.abs(low))


def empty_samples(frame: pd.DataFrame, transformed: bool) -> pd.Index:
    values = frame.to_numpy()
    held = np.isfinite(values) if transformed else values > 0
    return frame.index[np.flatnonzero(~held.any(axis=1))]


def cell_name(frame: pd.DataFrame, marked: np.ndarray) -> str:
    """The first marked cell, for a message."""
    row, column = divmod(int(np.argmax(marked)), marked.shape[1])
    value = frame.to_numpy()[row, column]
    return f"sample '{frame.index[row]}', feature '{frame.columns[column]}': {value:g}"


def _is_transformed(frame: pd.DataFrame, name: str, inputs: Inputs) -> bool:
    declared = inputs.is_transformed(name)
    if declared is not None:
        return declared
    values = frame.to_numpy()
    negative = values < 0
    # A code such as -1 or -999 can be common, but it is a whole number.
    coded = (
        bool((values[negative] % 1 == 0).all()) if np.isfinite(values[negative]).all() else False
    )
    return bool(negative.mean() > _STRAY_NEGATIVES) and not coded


def _check_counts(frame: pd.DataFrame, source: str, role: str) -> None:
    values = frame.to_numpy()
    if (values < 0).any():
        raise InputError(
            f"{source}, {cell_name(frame, values < 0)} is negative, which a count or proportion "
            f"cannot be. Correct it, declare it with --missing, or give --transformed {role} if "
            "the table is on a log scale."
        )
    if np.isinf(values).any():
        raise InputError(f"{source}, {cell_name(frame, np.isinf(values))} is infinite. Correct it.")
