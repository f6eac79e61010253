"""Users' tables as the checked numbers that every mediation method takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels.checks import as_matrix, require_same_rows
from mmdcore.kernels.labels import align_rows, require_unique
from mmdcore.kernels.variables import (
    NUMERIC,
    ORDERED,
    UNORDERED,
    Variables,
    as_variables,
    class_labels,
    column_names,
    names_as_text,
    of_kind,
)

FEWEST_SAMPLES = 10
MOST_CLASSES = 40


@dataclass(frozen=True, eq=False)
class Study:
    """The usable exposures `x` and taxa `m`, the outcome `y`, and the covariates.

    Attributes:
        exposure_status, taxon_status: For every column given, "ok" or why it is left out.
        exposure_classes, outcome_classes: The labels of categorical columns, by the column's name.
    """

    x: Variables
    m: Variables
    y: Variables
    covariates: Variables | None
    exposure_status: pd.Series
    taxon_status: pd.Series
    exposure_classes: dict[Any, pd.Index]
    outcome_classes: pd.Index | None
    outcome_name: str
    covariate_names: list[str]

    @property
    def samples(self) -> int:
        return len(self.y.values)

    @property
    def outcome(self) -> pd.Series:
        values = pd.Series(self.y.values[:, 0], name=self.outcome_name)
        if self.outcome_classes is None:
            return values
        labels = pd.Index([str(label) for label in self.outcome_classes])
        classes = pd.Categorical.from_codes(values.astype(int), labels, self.y.kinds[0] == ORDERED)
        return pd.Series(classes.remove_unused_categories(), name=self.outcome_name)

    @property
    def exposures(self) -> pd.Index:
        return self.exposure_status.index[self.exposure_status == "ok"]

    @property
    def taxa(self) -> pd.Index:
        return self.taxon_status.index[self.taxon_status == "ok"]


def checked_study(exposures: Any, mediators: Any, outcome: Any, covariates: Any) -> Study:
    exposures, mediators, outcome, covariates = align_rows(
        exposures=exposures, mediators=mediators, outcome=outcome, covariates=covariates
    )
    x = as_variables(exposures, "exposures", finite=False)
    m = of_kind(as_matrix(mediators, "mediators", finite=False), NUMERIC)
    y = as_variables(outcome, "outcome")
    z = None if covariates is None else as_variables(covariates, "covariates")
    require_same_rows(
        exposures=x.values, mediators=m.values, outcome=y.values, covariates=z and z.values
    )
    _check_outcome(y)
    exposure_names, taxon_names = column_names(exposures, len(x)), column_names(mediators, len(m))
    categorical = np.flatnonzero(x.kinds).tolist()
    classes = {exposure_names[i]: class_labels(exposures, i) for i in categorical}
    x, exposure_status = _usable(x, exposure_names, "exposures")
    m, taxon_status = _usable(m, taxon_names, "mediators")
    outcome_classes = class_labels(outcome, 0) if y.kinds[0] else None
    return Study(
        x=x,
        m=m,
        y=y,
        covariates=z,
        exposure_status=exposure_status,
        taxon_status=taxon_status,
        exposure_classes=classes,
        outcome_classes=outcome_classes,
        outcome_name=names_as_text(outcome, 1, "outcome")[0],
        covariate_names=names_as_text(covariates, len(z), "covariate") if z else [],
    )


def _check_outcome(y: Variables) -> None:
    if len(y) != 1:
        raise InputError(f"outcome has {len(y)} columns. Pass one.")
    if len(y.values) < FEWEST_SAMPLES:
        raise InputError(
            f"Too few samples: there are {len(y.values)}, and at least {FEWEST_SAMPLES} are needed."
        )
    fault = _faults(y)[0]
    if fault == "constant":
        raise InputError("The outcome is constant, so there is nothing to explain.")
    if fault != "ok":
        raise InputError(
            f"The outcome has {fault} for {len(y.values)} samples. Merge them, or pass numbers."
        )


def _usable(table: Variables, names: pd.Index, role: str) -> tuple[Variables, pd.Series]:
    require_unique(names, role, "column")
    status = pd.Series(_faults(table), names, dtype=object)
    usable = (status == "ok").to_numpy()
    if not usable.any():
        raise InputError(
            f"No column of {role} can be used. The first, '{names[0]}', is left out as "
            f"'{status.iloc[0]}'. Pass columns that vary and have a value for every sample."
        )
    return table if usable.all() else table.take(usable), status


def _faults(table: Variables) -> np.ndarray:
    low, high = table.values.min(axis=0), table.values.max(axis=0)
    crowded = np.zeros(len(table), bool)
    for i in np.flatnonzero(table.kinds == UNORDERED):
        crowded[i] = len(np.unique(table.values[:, i])) > min(MOST_CLASSES, len(table.values) / 2)
    return np.select(
        [~np.isfinite(low) | ~np.isfinite(high), low == high, crowded],
        ["missing or infinite values", "constant", "too many classes"],
        "ok",
    )
