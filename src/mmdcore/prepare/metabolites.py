"""Metabolites on a standardised log scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.table import Table
from mmdcore.prepare.abundances import cell_name, note_table, varies
from mmdcore.prepare.inputs import Inputs

# No log of a measurement, even to base 2, comes near this.
_LARGEST_LOG = 50
# With fewer metabolites, a sample could lack them all and still have been measured.
_PANEL = 10
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Metabolites:
    """A cohort's metabolites as given.

    Attributes:
        annotations: What the file says about each metabolite, such as its HMDB id.
        measured: The samples that have any value.
    """

    source: str
    role: str
    frame: pd.DataFrame
    annotations: pd.DataFrame
    transformed: bool
    measured: pd.Index

    def standardised(
        self, samples: pd.Index, detection: float, inputs: Inputs
    ) -> tuple[pd.DataFrame, pd.Series]:
        """The usable metabolites over `samples`, sorted by name, and a status for every one."""
        order = self.frame.columns.argsort()
        rows = self.frame.index.get_indexer(samples)
        given = self.frame.to_numpy()
        result = np.empty((len(order), len(rows)))
        status = np.empty(len(order), dtype=object)
        count = filled = 0
        # Blocks keep the working copies small beside the table.
        for start in range(0, len(order), _BLOCK):
            columns = order[start : start + _BLOCK]
            block = np.ascontiguousarray(given.T[np.ix_(columns, rows)])
            values, status[columns], gaps = _standardise(block, self.transformed, detection)
            result[count : count + len(values)] = values
            count, filled = count + len(values), filled + gaps
        scale = "taken as already transformed, so only" if self.transformed else "logged and"
        note = f"{self.source}: {count:,} of {len(order):,} metabolites are kept, "
        note += f"{scale} standardised."
        if filled:
            fill = "the metabolite's smallest value"
            note += (
                f" {filled:,} non-detects become {fill if self.transformed else f'half {fill}'}."
            )
        inputs.record.note(note)
        statuses = pd.Series(status, index=self.frame.columns, dtype=object)
        inputs.record.drop_failed("metabolite", self.role, statuses)
        kept = self.frame.columns[order[status[order] == "ok"]]
        return pd.DataFrame(result[:count].T, index=samples, columns=kept, copy=False), statuses


def read_metabolites(table: Table, inputs: Inputs) -> Metabolites:
    frame, role = table.frame(), inputs.role("metabolites")
    note_table(table, inputs)
    transformed = inputs.is_transformed("metabolites")
    if transformed is None:
        transformed = _looks_transformed(frame, table.source, role)
    values = frame.to_numpy()
    empty = np.isnan(values)
    if not transformed and values.shape[1] >= _PANEL:
        empty |= values == 0
    measured = frame.index[~empty.all(axis=1)]
    return Metabolites(table.source, role, frame, table.features, transformed, measured)


def _looks_transformed(frame: pd.DataFrame, source: str, role: str) -> bool:
    values = frame.to_numpy()
    finite = np.isfinite(values)
    negative = finite & (values < 0)
    largest = values.max(where=finite, initial=0)
    if negative.any():
        lowest = values.min(where=finite, initial=0)
        coded = lowest % 1 == 0 and lowest == values.max(where=negative, initial=lowest)
        if largest > _LARGEST_LOG and (coded or negative.mean() < 0.05):
            raise InputError(
                f"{source}, {cell_name(frame, negative)} is negative, but values reach "
                f"{largest:g}, too large for logs. Give --untransformed {role} to take negative "
                f"values as not detected, or --transformed {role} to use the table as it is."
            )
        return True
    if largest > _LARGEST_LOG or not largest:
        return False
    # Logged intensities are all positive too, but lie well above zero and are not skewed.
    columns = np.sort(frame.columns.argsort()[:: max(1, frame.shape[1] // 500)])
    tried = values[:, columns]
    tried = np.where(np.isfinite(tried) & (tried > 0), tried, np.nan)
    tried = tried[:, (~np.isnan(tried)).any(axis=0)]
    if not tried.size:
        return False
    low, middle, high = np.nanquantile(tried, [0.05, 0.5, 0.95], axis=0)
    symmetric = np.median((high - middle) - 1.25 * (middle - low)) <= 0
    return bool(np.median(middle) > 3 and np.median((high - low) / middle) < 0.8 and symmetric)


def _standardise(
    block: np.ndarray, transformed: bool, detection: float
) -> tuple[np.ndarray, np.ndarray, int]:
    """The usable rows of metabolites × samples, each row's status, and the non-detects filled."""
    detected = block > (-np.inf if transformed else 0)
    status = np.full(len(block), "ok", dtype=object)
    status[detected.sum(axis=1) < max(1, detection * block.shape[1] - 1e-9)] = "rarely detected"
    status[np.isposinf(block).any(axis=1)] = "infinite value"
    usable = np.flatnonzero(status == "ok")
    block, detected = block[usable], detected[usable]
    smallest = block.min(axis=1, where=detected, initial=np.inf, keepdims=True)
    values = np.where(detected, block, smallest if transformed else smallest / 2)
    varying = varies(values.T)
    status[usable[~varying]] = "constant"
    values = values[varying] if transformed else np.log(values[varying])
    values -= values.mean(axis=1, keepdims=True)
    values /= values.std(axis=1, ddof=1, keepdims=True)
    return values, status, int((~detected[varying]).sum())
