"""Cohorts to the numbers of a pathway analysis."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.names import examples
from mmdcore.prepare.abundances import abundances
from mmdcore.prepare.cohort import Cohort
from mmdcore.prepare.design import FEWEST_PEOPLE, Design, select_samples
from mmdcore.prepare.externals import FEWEST_TAXA, External, choose_cohorts, external_cohort
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.joining import shared_samples
from mmdcore.prepare.loading import Loaded, load_cohort
from mmdcore.prepare.metabolite_names import match_metabolites
from mmdcore.prepare.metabolites import Metabolites
from mmdcore.prepare.options import PathwayOptions
from mmdcore.prepare.record import Record
from mmdcore.prepare.subjects import person_means
from mmdcore.prepare.taxa import Taxa, account_for_taxa, agreed_lineages, keyed_taxa, read_renames
from mmdcore.prepare.variables import is_categorical

_TABLES = ("microbes", "metabolites", "metadata", "taxonomy")


@dataclass(frozen=True, eq=False)
class ExternalData:
    """An external cohort, a row for each sample.

    Attributes:
        x: Centred log-ratios of the target's taxa. One that this cohort lacks is zero throughout,
            so that no lasso picks it.
        m: The usable metabolites, logged and standardised.
        groups: Each sample's person, if known.
    """

    name: str
    x: pd.DataFrame
    m: pd.DataFrame
    groups: pd.Series | None


@dataclass(frozen=True, eq=False)
class PathwayData:
    """The target, a row for each person, and its external cohorts.

    No order of rows or columns here depends on the files' order, except that of `status`.

    Attributes:
        x: Centred log-ratios.
        y: The outcome. Of two classes, the reference is 0 and the other 1.
        m: The metabolites that the target measured, under their external names if there are
            external cohorts. A person without metabolomics has NaN throughout.
        measured_as: The target's own name for each column of `m`.
        status: For every metabolite given, "ok" or why it is left out.
    """

    x: pd.DataFrame
    y: pd.Series
    covariates: pd.DataFrame | None
    m: pd.DataFrame | None
    measured_as: pd.Series
    externals: tuple[ExternalData, ...]
    status: pd.Series
    record: Record


def prepare_pathways(
    target: Cohort, externals: Sequence[Cohort], options: PathwayOptions
) -> PathwayData:
    """Reads, joins, filters and transforms the cohorts of a pathway analysis."""
    _check_cohorts(target, externals, options)
    record = Record()
    inputs = Inputs(options, record)
    names = _cohort_names(externals)
    prefixes = ["", *(f"{name}_" for name in (["external", *names] if names else []))]
    inputs.check_roles(prefix + table for prefix in prefixes for table in _TABLES)
    own = load_cohort(target, inputs)
    others = [load_cohort(c, inputs.of(name)) for c, name in zip(externals, names, strict=True)]
    _check_external_subject(others, options.external_subject)
    taxa, *their_taxa = _taxa([own, *others], options)
    design = _target_design(own, taxa, needs_metabolites=not others, options=options)

    keys = taxa.common(design.samples, options.prevalence)
    if len(keys) < FEWEST_TAXA:
        raise InputError(
            f"--prevalence {options.prevalence:g} leaves {len(keys)} of the {taxa.frame.shape[1]} "
            f"taxa in {taxa.source}, and {FEWEST_TAXA} are needed. Lower it, or use a finer --rank."
        )
    given = [
        external_cohort(loaded, loaded.metabolites, theirs, taxa, design, options)
        for loaded, theirs in zip(others, their_taxa, strict=True)
        if loaded.metabolites is not None
    ]
    cohorts: list[External] = []
    if given:
        cohorts = choose_cohorts(given, taxa, keys, options.prevalence)
        keys = _union(cohort.keys for cohort in cohorts)
    design = design.without(taxa.empty_samples(keys), taxa.role, "none of the kept taxa")

    y = _numeric_outcome(design)
    covariates = design.covariates()
    labels = pd.Index(taxa.names[keys].tolist())
    x = taxa.log_ratios(design.samples, keys, options.pseudocount).set_axis(labels, axis=1)
    _account(taxa, design, cohorts, keys, options)

    data: list[ExternalData] = []
    if not given and own.metabolites is not None:
        m, status = own.metabolites.standardised(design.samples, options.detection, inputs)
        measured: pd.DataFrame | None = person_means(m, design.people)
        measured_as = m.columns.to_series()
    else:
        data, status = _external_data(given, cohorts, keys, labels, options)
        measured, measured_as = _measured(own, given, status, design, options)
    if not (status == "ok").any():
        raise InputError(
            f"No metabolite is left: {record.losses('metabolite')}. Check the table, or lower "
            f"--detection from {options.detection:g}."
        )
    record.facts.update(metabolites=len(status), metabolites_kept=int((status == "ok").sum()))
    x = person_means(x, design.people)
    return PathwayData(x, y, covariates, measured, measured_as, tuple(data), status, record)


def _check_cohorts(target: Cohort, externals: Sequence[Cohort], options: PathwayOptions) -> None:
    if not all(isinstance(cohort, Cohort) for cohort in (target, *externals)):
        raise InputError("Give each cohort as Cohort(microbes, metabolites, metadata).")
    if any(cohort.metabolites is None for cohort in externals):
        raise InputError("Each external cohort needs metabolites as well as microbes.")
    if not externals and (options.stand_ins or options.metabolite_ids):
        raise InputError("--stand-in and --metabolite-ids match cohorts. Add an external one.")
    if not externals and target.metabolites is None:
        raise InputError("Give the target's metabolites, or an external cohort that has some.")


def _check_external_subject(cohorts: list[Loaded], column: str | None) -> None:
    if column and not any(column in cohort.sheet.cells.columns for cohort in cohorts):
        raise InputError(
            f"No external cohort's metadata has the column '{column}'. Check --external-subject "
            "and --external-metadata."
        )


def _union(indexes: Iterable[pd.Index]) -> pd.Index:
    return pd.Index(sorted(set().union(*indexes)))


def _cohort_names(externals: Sequence[Cohort]) -> list[str]:
    """Each cohort's own name, or else its folder's where that tells them apart."""
    if len(externals) == 1:
        return [externals[0].name or "external"]
    paths = [cohort.microbes for cohort in externals]
    folders = [Path(p).parent.name if isinstance(p, str | os.PathLike) else "" for p in paths]
    if not all(folders) or len(set(folders)) < len(folders):
        folders = [f"external{number}" for number in range(1, len(externals) + 1)]
    names = [cohort.name or folder for cohort, folder in zip(externals, folders, strict=True)]
    if len(set(names)) < len(names):
        raise InputError(f"The external cohorts need distinct names, not {examples(names)}.")
    return names


def _taxa(cohorts: list[Loaded], options: PathwayOptions) -> list[Taxa]:
    renames = read_renames(options.rename, cohorts[0].inputs)
    lineages: Sequence[Any] = [None] * len(cohorts)
    if options.rank:
        tables, taxonomies = [c.microbes for c in cohorts], [c.taxonomy for c in cohorts]
        lineages = agreed_lineages(tables, taxonomies, renames)
    return [
        keyed_taxa(
            abundances(cohort.microbes, "microbes", cohort.inputs, cohort.taxonomy, placed),
            renames if renames or len(cohorts) > 1 else None,
            cohort.inputs.record,
        )
        for cohort, placed in zip(cohorts, lineages, strict=True)
    ]


def _target_design(
    own: Loaded, taxa: Taxa, needs_metabolites: bool, options: PathwayOptions
) -> Design:
    record = own.inputs.record
    tables = {"microbes": taxa.frame.index, "metadata": own.sheet.cells.index}
    design = select_samples(own.sheet, shared_samples(tables, record), options, record)
    design = design.without(taxa.empty_samples(), "microbes", "no classified taxa")
    if own.metabolites is not None:
        strays = own.metabolites.frame.index.difference(
            tables["microbes"].union(tables["metadata"])
        )
        record.drop("sample", "metabolites", strays, "not in the microbes")
        if needs_metabolites:
            lacking = design.samples.difference(own.metabolites.measured)
            design = design.without(lacking, "microbes", "no metabolite values")
    return design.one_sample_each()


def _numeric_outcome(design: Design) -> pd.Series:
    _check_two_classes(design)
    outcome = design.outcome()
    if not is_categorical(outcome):
        return outcome
    facts = design.record.facts["outcome"]
    design.record.note(
        f"The reference class of '{outcome.name}' is '{facts['reference']}', and effects are in "
        f"{facts['unit']}."
    )
    return outcome.cat.codes.astype(float).rename(str(outcome.name))


def _check_two_classes(design: Design) -> None:
    values = design.variables.iloc[:, 0]
    if is_categorical(values) and not values.cat.ordered and values.nunique() > 2:
        counts = values.value_counts()
        listed = [f"{level} ({count})" for level, count in counts.items() if count]
        raise InputError(
            f"The outcome '{values.name}' has {len(listed)} classes: {examples(listed, 8)}. "
            f"Pathways compare two, so add for instance --where "
            f"{shlex.quote(f'{values.name}={counts.index[0]},{counts.index[1]}')}"
        )


def _account(
    taxa: Taxa, design: Design, cohorts: list[External], keys: pd.Index, options: PathwayOptions
) -> None:
    record, own = design.record, taxa.frame.columns

    def shares(
        table: Taxa, samples: pd.Index, kept: pd.Index, others: pd.Index
    ) -> dict[str, float]:
        matched = table.frame.columns.intersection(others)
        return account_for_taxa(table, samples, kept, matched, options.prevalence, record)

    theirs = _union(cohort.taxa.frame.columns for cohort in cohorts) if cohorts else own
    record.facts.update(taxa=len(keys), **shares(taxa, design.samples, keys, theirs))
    record.facts["microbes_given_as"] = "transformed values" if taxa.transformed else "abundances"
    record.facts["externals"] = [
        {"name": c.name, "samples": len(c.samples), "taxa": len(c.keys)}
        | {"people": None if c.people is None else c.size}
        | shares(c.taxa, c.samples, c.keys, own)
        for c in cohorts
    ]


def _external_data(
    given: list[External],
    cohorts: list[External],
    keys: pd.Index,
    labels: pd.Index,
    options: PathwayOptions,
) -> tuple[list[ExternalData], pd.Series]:
    """The cohorts' numbers, and a status that is "ok" if any of them can use the metabolite."""
    every = pd.concat([cohort.metabolites.frame.columns.to_series() for cohort in given])
    status = pd.Series("cohort left out", index=every.index.unique(), dtype=object)
    data = []
    for cohort in cohorts:
        m, own = cohort.metabolites.standardised(cohort.samples, options.detection, cohort.inputs)
        undecided = own.index[(status[own.index] != "ok").to_numpy()]
        status[undecided] = own[undecided]
        x = cohort.taxa.log_ratios(cohort.samples, cohort.keys, options.pseudocount)
        x = x.reindex(columns=keys, fill_value=0.0)
        groups = None if cohort.people is None else cohort.people[cohort.samples]
        data.append(ExternalData(cohort.name, x.set_axis(labels, axis=1), m, groups))
    return data, status


def _measured(
    own: Loaded, given: list[External], status: pd.Series, design: Design, options: PathwayOptions
) -> tuple[pd.DataFrame | None, pd.Series]:
    """The target's measurements of the external metabolites, and their names in the target."""
    table: Metabolites | None = own.metabolites
    nothing = None, pd.Series([], dtype=object)
    if table is None:
        if options.stand_ins:
            raise InputError("--stand-in needs the target's metabolites. Give --metabolites.")
        return nothing
    samples = design.samples.intersection(table.measured).sort_values()
    if design.people[samples].nunique() < FEWEST_PEOPLE:
        design.record.note(
            f"{table.source} covers too few of the people analysed, and is not used."
        )
        return nothing
    matched = match_metabolites(table, [c.metabolites for c in given], options, own.inputs)
    m, _ = table.standardised(samples, options.detection, own.inputs)
    names = pd.Series(matched, dtype=object).sort_index()
    names = names[names.isin(m.columns) & names.index.isin(status.index[status == "ok"])]
    unused = m.columns.difference(pd.Index(names))
    design.record.drop("metabolite", table.role, unused, "no usable external match")
    if names.empty:
        return nothing
    means = person_means(m[names.tolist()].set_axis(names.index, axis=1), design.people)
    return means.reindex(sorted(set(design.people))), names
