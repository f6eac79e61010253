"""Tables to the numbers of a mediation analysis."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.prepare.abundances import Abundances, abundances, empty_samples, present_in, varies
from mmdcore.prepare.depth import scale_to_common_depth
from mmdcore.prepare.design import Design, select_samples
from mmdcore.prepare.exposures import (
    complete_samples,
    exposure_columns,
    person_exposures,
    read_exposures,
)
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.joining import join_metadata, shared_samples
from mmdcore.prepare.options import Options
from mmdcore.prepare.record import Record
from mmdcore.prepare.subjects import person_means
from mmdcore.prepare.variables import is_categorical

# No log2 expression comes near this, so a table that exceeds it is on a linear scale.
_LARGEST_LOG = 50


@dataclass(frozen=True, kw_only=True)
class MediationOptions(Options):
    """How to prepare tables for a mediation analysis.

    Attributes:
        fold_change: Keep only the exposures whose log2 fold change between the outcome's two
            classes is at least this. The filter looks at the outcome, so it is off by default.
    """

    fold_change: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        change = self.fold_change
        if change is not None and not (isinstance(change, Real) and change > 0):
            raise InputError(f"fold_change is {change!r}. Give a positive log2 fold change.")


@dataclass(frozen=True, eq=False)
class MediationData:
    """A row for each person, sorted.

    Attributes:
        exposures: Floats, or Categoricals for classes.
        mediators: The usable mediators, scaled. Zeros stay exactly zero.
        outcome: Floats, or a Categorical.
        covariates: Numbers, with log depth if the mediators are counts.
        status: For every mediator given, in that order, "ok" or why it is left out.
        exposure_columns: The metadata columns that the exposures came from, if they did.
    """

    exposures: pd.DataFrame
    mediators: pd.DataFrame
    outcome: pd.Series
    covariates: pd.DataFrame | None
    status: pd.Series
    exposure_columns: list[str]
    record: Record


def prepare_mediation(
    exposures: Any,
    mediators: Any,
    metadata: Any,
    options: MediationOptions,
    *,
    adjust_for_depth: bool = True,
) -> MediationData:
    """Reads, joins, filters and scales. `exposures` is a table, or names metadata columns."""
    record = Record()
    inputs = Inputs(options, record)
    inputs.check_roles(("exposures", "mediators", "metadata", "taxonomy"))
    table = inputs.table(mediators, "mediators")
    table, sheet = join_metadata(table, inputs.sheet(metadata), "mediators", record)
    taxa = abundances(table, "mediators", inputs, inputs.taxonomy(options.taxonomy))
    ids = {"mediators": taxa.frame.index, "metadata": sheet.cells.index}
    columns = exposure_columns(exposures, sheet)
    measured = None if columns else read_exposures(exposures, sheet, inputs)
    if measured is not None:
        ids["exposures"] = measured.numbers.index

    design = select_samples(sheet, shared_samples(ids, record), options, record, columns)
    if measured is not None:
        design = complete_samples(design, measured)
    usable = taxa.frame.loc[:, taxa.status == "ok"]
    # A lone mediator's zero is a value, where a whole row of zeros is a failed sample.
    empty = empty_samples(usable, taxa.transformed or usable.shape[1] == 1)
    design = design.without(empty, "mediators", "no values").one_sample_each()

    outcome = design.outcome()
    m, log_depth, status = _mediators(taxa, design)
    covariates = design.covariates(
        log_depth.to_frame() if adjust_for_depth and log_depth is not None else None
    )
    x = person_exposures(design, measured, columns)
    if options.fold_change is not None:
        x = _changed_exposures(x, outcome, options.fold_change, inputs)
    record.facts.update(taxa=m.shape[1], exposures=x.shape[1])
    return MediationData(x, m, outcome, covariates, status, columns, record)


def _mediators(
    taxa: Abundances, design: Design
) -> tuple[pd.DataFrame, pd.Series | None, pd.Series]:
    """The usable mediators for each person, each sample's log depth, and every status."""
    record, prevalence = design.record, design.options.prevalence
    status = taxa.status.copy()
    frame = taxa.frame.loc[design.samples, (status == "ok").to_numpy()]
    log_depth = None
    record.facts["microbes_given_as"] = "transformed values" if taxa.transformed else "abundances"
    record.facts["scaled_for_depth"] = not taxa.transformed and frame.shape[1] > 1
    if taxa.transformed:
        status[frame.columns[~np.isfinite(frame.to_numpy()).all(axis=0)]] = "missing values"
    else:
        status[frame.columns[~present_in(frame.to_numpy(), prevalence)]] = "rare"
        if frame.shape[1] == 1:
            record.note(f"{taxa.source} holds one mediator, so it is not scaled for depth.")
        else:
            frame, log_depth = scale_to_common_depth(frame)
            record.note(
                f"{taxa.source}: samples are scaled to a common depth. If the values are not "
                "reads or proportions, give --transformed mediators."
            )
    frame = person_means(frame[status.index[status == "ok"]], design.people)
    status[frame.columns[~varies(frame.to_numpy())]] = "constant"
    record.drop_failed("taxon", taxa.role, status)
    if not (status == "ok").any():
        raise InputError(
            f"No mediator is left: {record.losses('taxon')}. Check the table, or lower "
            f"--prevalence from {prevalence:g}."
        )
    return frame[status.index[status == "ok"]], log_depth, status


def _changed_exposures(
    exposures: pd.DataFrame, outcome: pd.Series, threshold: float, inputs: Inputs
) -> pd.DataFrame:
    if not is_categorical(outcome) or outcome.nunique() != 2:
        raise InputError("--fold-change compares two classes, which this outcome does not have.")
    genes = exposures.select_dtypes("number")
    values, cases = genes.to_numpy(), outcome.cat.codes.to_numpy() == 1
    means = np.array([values[cases].mean(axis=0), values[~cases].mean(axis=0)])
    logged = inputs.is_transformed("exposures")
    if logged is None:
        logged = values.min(initial=0) < 0 or values.max(initial=0) <= _LARGEST_LOG
    if not logged:
        means = np.log2(np.maximum(means, np.finfo(float).tiny))
    flat = genes.columns[np.abs(means[0] - means[1]) < threshold]
    if len(flat) == exposures.shape[1]:
        raise InputError(f"--fold-change {threshold:g} leaves no exposure. Lower it.")
    inputs.record.drop("exposure", "exposures", flat, "small fold change")
    inputs.record.note(
        f"Exposures, taken as on a {'log2' if logged else 'linear'} scale, were filtered by their "
        "fold change. That looks at the outcome, so the p-values can be too small."
    )
    return exposures.drop(columns=flat)
