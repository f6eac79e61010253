"""A whole pathway analysis, from the tables that a study has."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels.checks import as_count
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
        n_jobs: Threads, or -1 for all cores. The result does not depend on it.
        **options: `folds`, `repeats`, `seed`, `level`, `threshold`, `stability` and `resamples` as
            in `two_stage`, `splits` as in `sample_splitting`, and the fields of
            `mmdcore.prepare.PathwayOptions`.
    """
    options |= {"outcome": outcome, "covariates": covariates, "subject": subject}
    plan = _Plan(external, method, regulated_only, options)
    data = prepare_pathways(target, plan.externals, plan.reading)
    keywords = vars(plan.settings) | plan.counts | {"covariates": data.covariates, "n_jobs": n_jobs}
    if isinstance(named := plan.settings.stability, list):
        keywords["stability"] = [name for name in named if data.status.get(name, OK) == OK]
    result = (
        _with_externals(data, keywords) if plan.externals else _one_cohort(data, plan, keywords)
    )

    table = result.table.reindex(data.status.index.rename("metabolite"))
    table["status"] = data.status.where(data.status != OK, table["status"]).astype(str)
    data.record.drop_failed("metabolite", "analysis", table["status"][data.status == OK])
    tested = {"metabolites_tested": int((table["status"] == OK).sum())}
    chosen = {"method": plan.method, "regulated_only": plan.regulated_only}
    return replace(
        result,
        table=in_documented_order(table),
        settings=plan.reading.settings() | chosen | result.settings,
        facts=result.facts | data.record.facts | tested,
        notes=(*result.notes, *data.record.notes),
        dropped=data.record.dropped(),
        inputs=tuple(data.record.inputs),
    )


def check_pathways(
    target: Cohort,
    external: Cohort | Sequence[Cohort] | None = None,
    *,
    method: str | None = None,
    regulated_only: bool = False,
    n_jobs: int = -1,
    **options: Any,
) -> Record:
    """What `find_pathways` would analyse, given the same arguments. Print its `.describe()`."""
    plan = _Plan(external, method, regulated_only, options)
    return prepare_pathways(target, plan.externals, plan.reading).record


class _Plan:
    """The arguments, checked before any file is read."""

    def __init__(
        self, external: Any, method: str | None, regulated_only: bool, options: dict[str, Any]
    ) -> None:
        several = isinstance(external, list | tuple)
        self.externals = [] if external is None else list(external) if several else [external]
        self.method = _choose_method(method, bool(self.externals), regulated_only)
        self.regulated_only, self.counts = bool(regulated_only), {}
        for name, owner in (("repeats", "two-stage"), ("splits", "splitting")):
            if (count := options.pop(name, None)) is not None:
                if self.method != owner:
                    raise InputError(f"--{name} is for the {owner} method. Leave it out.")
                self.counts[name] = as_count(count, name, least=1)
        fitting = [field.name for field in fields(FitSettings) if field.name in options]
        self.settings = FitSettings(**{name: options.pop(name) for name in fitting})
        self.reading = PathwayOptions.from_keywords(**options)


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


def _one_cohort(data: PathwayData, plan: _Plan, keywords: dict[str, Any]) -> PathwayResult:
    m = pd.DataFrame(data.m)
    screen = mirkat(data.x, m, covariates=data.covariates)
    passed = screen["q_value"] <= keywords["level"]
    if plan.regulated_only:
        # The others stay as empty columns, so that every metabolite keeps its row.
        m = m.loc[:, passed].reindex(columns=m.columns)
    test = sample_splitting if plan.method == "splitting" else target_only
    result = test(data.x, data.y, m, **keywords)
    result.table["p_mirkat"] = screen["p_value"]
    if plan.regulated_only:
        result.table.loc[~passed, "status"] = screen["status"].replace(OK, NOT_REGULATED)
    return result
