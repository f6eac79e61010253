"""A whole pathway analysis, from the tables that a study has."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.pathways.inputs import OK
from mmdcore.pathways.mirkat import mirkat
from mmdcore.pathways.settings import FitSettings
from mmdcore.pathways.splitting import sample_splitting
from mmdcore.pathways.tables import in_documented_order
from mmdcore.pathways.target_only import target_only
from mmdcore.pathways.two_stage import two_stage
from mmdcore.prepare import Cohort, PathwayData, PathwayOptions, Record, prepare_pathways
from mmdcore.results import PathwayResult

METHODS = ("two-stage", "target-only", "splitting")
NOT_REGULATED = "not tied to the microbiome by MiRKAT"


def find_pathways(
    target: Cohort,
    external: Cohort | Sequence[Cohort] | None = None,
    *,
    outcome: str,
    covariates: Sequence[str] = (),
    subject: str | None = None,
    method: str | None = None,
    regulated_only: bool = False,
    splits: int = 21,
    repeats: int | None = None,
    n_jobs: int = -1,
    **options: Any,
) -> PathwayResult:
    """Which metabolites affect an outcome, and through which microbes.

    Reads, joins, filters and transforms the tables, and records all that it drops.

    Args:
        target: The cohort with the outcome.
        external: One or more cohorts with microbes and metabolites.
        outcome: The metadata column to explain: numbers, or two classes.
        covariates: Metadata columns to adjust for.
        subject: The column that names each sample's person. By default, a column with a
            conventional name whose values repeat.
        method: "two-stage" with an external cohort; "target-only" or "splitting" without one.
            The default is the first that fits.
        regulated_only: With one cohort, test only the metabolites that MiRKAT ties to the
            microbiome.
        splits: As in `sample_splitting`.
        repeats: As in `two_stage`.
        n_jobs: Threads, or -1 for all cores. The result does not depend on it.
        **options: `folds`, `seed`, `level`, `threshold`, `stability` and `resamples` as in
            `two_stage`, and the fields of `mmdcore.prepare.PathwayOptions`.
    """
    externals = _as_list(external)
    method = _choose_method(method, bool(externals), regulated_only)
    settings, reading = _split_options(options, outcome, covariates, subject)
    data = prepare_pathways(target, externals, reading)
    if isinstance(settings.stability, list):
        left_out = data.status.index[data.status != OK]
        settings = replace(settings, stability=[n for n in settings.stability if n not in left_out])
    common = vars(settings) | {"covariates": data.covariates, "n_jobs": n_jobs}
    if method == "two-stage":
        result = _with_externals(data, common | {"repeats": repeats})
    else:
        result = _one_cohort(data, method, regulated_only, splits, common)

    table = result.table.reindex(data.status.index.rename("metabolite"))
    table["status"] = data.status.where(data.status != OK, table["status"]).astype(str)
    data.record.drop_failed("metabolite", "analysis", table["status"][data.status == OK])
    tested = {"metabolites_tested": int((table["status"] == OK).sum())}
    chosen = {"method": method, "regulated_only": bool(regulated_only)}
    return replace(
        result,
        table=in_documented_order(table),
        settings=reading.settings() | chosen | result.settings,
        facts=result.facts | data.record.facts | tested,
        notes=(*result.notes, *data.record.notes),
        dropped=data.record.dropped(),
        inputs=tuple(data.record.inputs),
    )


def check_pathways(
    target: Cohort,
    external: Cohort | Sequence[Cohort] | None = None,
    *,
    outcome: str,
    covariates: Sequence[str] = (),
    subject: str | None = None,
    method: str | None = None,
    regulated_only: bool = False,
    **options: Any,
) -> Record:
    """Read and join all that `find_pathways` would, and fit nothing. Print `.describe()`."""
    externals = _as_list(external)
    _choose_method(method, bool(externals), regulated_only)
    options = {k: v for k, v in options.items() if k not in ("splits", "repeats", "n_jobs")}
    _, reading = _split_options(options, outcome, covariates, subject)
    return prepare_pathways(target, externals, reading).record


def _as_list(external: Any) -> list[Cohort]:
    if external is None:
        return []
    return list(external) if isinstance(external, list | tuple) else [external]


def _choose_method(method: str | None, has_external: bool, regulated_only: bool) -> str:
    method = method or METHODS[0 if has_external else 1]
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose one of: {', '.join(METHODS)}.")
    if (method == "two-stage") != has_external:
        remedy = "uses one cohort. Leave out the" if has_external else "needs two. Add an"
        raise InputError(f"The {method} method {remedy} external cohort.")
    if regulated_only and has_external:
        raise InputError(
            "--regulated-only is for one cohort. The two-stage method already tests only the "
            "metabolites that the microbes predict, so leave it out."
        )
    return method


def _split_options(
    options: dict[str, Any], outcome: str, covariates: Sequence[str], subject: str | None
) -> tuple[FitSettings, PathwayOptions]:
    names = {field.name for field in fields(FitSettings)}
    reading = {name: value for name, value in options.items() if name not in names}
    return (
        FitSettings(**{name: options[name] for name in names & set(options)}),
        PathwayOptions.from_keywords(
            outcome=outcome, covariates=covariates, subject=subject, **reading
        ),
    )


def _with_externals(data: PathwayData, keywords: dict[str, Any]) -> PathwayResult:
    cohorts = [cohort for cohort in data.externals if cohort.m.shape[1]]
    result = two_stage(
        data.x,
        data.y,
        {cohort.name: cohort.x for cohort in cohorts},
        {cohort.name: cohort.m for cohort in cohorts},
        external_groups={cohort.name: cohort.groups for cohort in cohorts},
        m_target=data.m,
        **keywords,
    )
    if "target_correlation" in result.table:
        result.table["measured_as"] = data.measured_as.astype(str)
    return result


def _one_cohort(
    data: PathwayData, method: str, regulated_only: bool, splits: int, keywords: dict[str, Any]
) -> PathwayResult:
    m = pd.DataFrame(data.m)
    screen = mirkat(data.x, m, covariates=data.covariates)
    passed = screen["q_value"] <= keywords["level"]
    if regulated_only:
        # The others stay as empty columns, so that every metabolite keeps its row.
        m = m.loc[:, passed].reindex(columns=m.columns)
    if method == "splitting":
        result = sample_splitting(data.x, data.y, m, splits=splits, **keywords)
    else:
        result = target_only(data.x, data.y, m, **keywords)
    result.table["p_mirkat"] = screen["p_value"]
    if regulated_only:
        result.table.loc[~passed, "status"] = screen["status"].replace(OK, NOT_REGULATED)
    return result
