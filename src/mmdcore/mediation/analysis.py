"""Mediation analyses, from prepared numbers or from raw tables."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from numbers import Integral
from typing import Any

from mmdcore.errors import InputError
from mmdcore.kernels.checks import as_fraction
from mmdcore.kernels.parallel import one_blas_thread
from mmdcore.mediation.calibrated import calibrated_findings
from mmdcore.mediation.diagnosis import diagnosis
from mmdcore.mediation.published import PENALTIES, PUBLISHED, Procedure, published_findings
from mmdcore.mediation.study import Study, checked_study
from mmdcore.mediation.tables import Tables, for_all
from mmdcore.prepare.design import outcome_facts
from mmdcore.prepare.mediation import MediationData, MediationOptions, prepare_mediation
from mmdcore.prepare.record import Record
from mmdcore.results import MediationResult

METHODS = ("calibrated", *PUBLISHED)


def npem(
    exposures: Any,
    mediators: Any,
    outcome: Any,
    *,
    method: str = "calibrated",
    covariates: Any = None,
    level: float = 0.05,
    penalty: str = "redundancy",
    n_jobs: int = -1,
) -> MediationResult:
    """Find the taxa that depend on an exposure, and on which the outcome depends in turn.

    Nothing is filtered or transformed. Samples are in rows, and labelled rows are joined by label.
    Text, booleans and pandas categoricals are classes. An exposure or taxon that is constant or
    has a gap gets a status in place of a p-value.

    Args:
        exposures: One column or many, of any types.
        mediators: Numbers. Zero means absent, unless the table holds negative values.
        outcome: One column, of any type.
        method: "calibrated", which controls the false discovery rate, or one of the published
            procedures "UV", "UVS", "BV" and "BVS", which do not.
        covariates: Columns to adjust both legs for. Only the calibrated test can.
        level: The q-value at or below which a taxon is a hit.
        penalty: For the published procedures, "redundancy" as in the paper's equation 7, or
            "joint" as in its authors' program.
        n_jobs: Threads, or -1 for all cores. The result does not depend on it.
    """
    test = _Test.checked(method, level, penalty, n_jobs, adjusted=covariates is not None)
    return test.run(checked_study(exposures, mediators, outcome, covariates), Record())


def find_mediators(
    exposures: Any,
    mediators: Any,
    metadata: Any,
    *,
    outcome: str,
    covariates: Sequence[str] = (),
    subject: str | None = None,
    method: str = "calibrated",
    level: float = 0.05,
    penalty: str = "redundancy",
    n_jobs: int = -1,
    **options: Any,
) -> MediationResult:
    """Read and join three tables, drop rare taxa, allow for sequencing depth, and run `npem`.

    Args:
        exposures: A path or a DataFrame, or the names of columns of the metadata.
        mediators: A path or a DataFrame of counts, proportions or transformed values.
        metadata: A path or a DataFrame that describes the samples.
        outcome, covariates: Columns of the metadata.
        subject: The column that names each sample's person. A person counts once, by their mean.
        method, level, penalty, n_jobs: As for `npem`.
        options: Any other field of `mmdcore.prepare.MediationOptions`, such as `where`, `rank`,
            `prevalence` or `fold_change`.
    """
    chosen = MediationOptions.from_keywords(
        outcome=outcome, covariates=covariates, subject=subject, **options
    )
    test = _Test.checked(method, level, penalty, n_jobs, adjusted=bool(chosen.covariates))
    data, study = _prepared(exposures, mediators, metadata, chosen, test)
    result = test.run(study, data.record)
    status = data.status.copy()
    status[result.table.index] = result.table["status"]
    named = {"exposures": data.exposure_columns} if data.exposure_columns else {}
    return replace(
        result,
        table=for_all(result.table, status, "taxon"),
        settings=named | chosen.settings() | result.settings,
    )


def check_mediators(
    exposures: Any,
    mediators: Any,
    metadata: Any,
    *,
    method: str = "calibrated",
    level: float = 0.05,
    penalty: str = "redundancy",
    n_jobs: int = -1,
    **options: Any,
) -> Record:
    """What `find_mediators` would analyse, given the same arguments. Nothing is fitted."""
    chosen = MediationOptions.from_keywords(**options)
    test = _Test.checked(method, level, penalty, n_jobs, adjusted=bool(chosen.covariates))
    data, study = _prepared(exposures, mediators, metadata, chosen, test)
    _record_study(study, data.record)
    return data.record


@dataclass(frozen=True)
class _Test:
    method: str
    level: float
    penalty: str
    n_jobs: int

    @classmethod
    def checked(cls, method: Any, level: Any, penalty: Any, n_jobs: Any, adjusted: bool) -> "_Test":
        method = _choice(method, "method", METHODS)
        if adjusted and method in PUBLISHED:
            raise InputError(
                f"{method} cannot adjust for covariates. Drop them, or use the calibrated test."
            )
        if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise InputError(
                f"n_jobs is {n_jobs!r}. Pass a number of threads, or -1 for all cores."
            )
        level, penalty = as_fraction(level, "level"), _choice(penalty, "penalty", PENALTIES)
        return cls(method, level, penalty, int(n_jobs))

    def run(self, study: Study, record: Record) -> MediationResult:
        _record_study(study, record)
        with one_blas_thread():
            if self.method in PUBLISHED:
                findings = published_findings(study, Procedure(**asdict(self)))
            else:
                findings = calibrated_findings(study, self.level, self.n_jobs)
            tables = Tables(study, findings)
            return MediationResult(
                table=tables.taxa(),
                links=tables.links(),
                exposures=tables.exposures(),
                evidence=tables.evidence(self.level),
                method=self.method,
                settings=asdict(self),
                facts=record.facts | findings.facts | diagnosis(study, findings, self.level),
                notes=(*findings.notes, *record.notes),
                dropped=record.dropped(),
                inputs=tuple(record.inputs),
            )


def _prepared(
    exposures: Any, mediators: Any, metadata: Any, options: MediationOptions, test: _Test
) -> tuple[MediationData, Study]:
    adjust = test.method not in PUBLISHED
    data = prepare_mediation(exposures, mediators, metadata, options, adjust_for_depth=adjust)
    return data, checked_study(data.exposures, data.mediators, data.outcome, data.covariates)


def _record_study(study: Study, record: Record) -> None:
    record.drop_failed("exposure", "exposures", study.exposure_status)
    record.drop_failed("taxon", "mediators", study.taxon_status)
    record.facts.setdefault("samples", study.samples)
    record.facts.setdefault("outcome", outcome_facts(study.outcome, logged=False))
    record.facts.setdefault("covariates", study.covariate_names)
    record.facts.update(people=study.samples, taxa=len(study.m), exposures=len(study.x))


def _choice(value: Any, name: str, choices: tuple[str, ...]) -> str:
    for choice in choices:
        if isinstance(value, str) and value.lower() == choice.lower():
            return choice
    raise InputError(f"{name} is {value!r}. Choose from {', '.join(choices)}.")
