"""Which external cohorts, and which of their samples, can be used."""

from dataclasses import dataclass, field, replace

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.names import examples
from mmdcore.prepare.design import FEWEST_PEOPLE, Design
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.joining import shared_samples
from mmdcore.prepare.loading import Loaded
from mmdcore.prepare.metabolites import Metabolites
from mmdcore.prepare.options import PathwayOptions
from mmdcore.prepare.overlap import overlapping_samples, ways_to_name
from mmdcore.prepare.subjects import find_subjects
from mmdcore.prepare.taxa import Taxa, check_comparable

FEWEST_TAXA = 3


@dataclass(frozen=True, eq=False)
class External:
    """An external cohort, with the samples that have both microbes and metabolites.

    `keys` are the taxa that it is fitted on, once `choose_cohorts` has found them.
    """

    name: str
    inputs: Inputs
    taxa: Taxa
    metabolites: Metabolites
    samples: pd.Index
    people: pd.Series | None
    keys: pd.Index = field(default_factory=lambda: pd.Index([]))

    def without(self, samples: pd.Index, reason: str) -> "External":
        gone = self.samples.isin(samples)
        self.inputs.record.drop("sample", self.taxa.role, self.samples[gone], reason)
        return replace(self, samples=self.samples[~gone])

    @property
    def size(self) -> int:
        return len(self.samples) if self.people is None else self.people[self.samples].nunique()


def external_cohort(
    loaded: Loaded,
    metabolites: Metabolites,
    taxa: Taxa,
    target: Taxa,
    design: Design,
    options: PathwayOptions,
) -> External:
    """Selects a cohort's samples, which must not come from the people of the target's `design`."""
    inputs, sheet = loaded.inputs, loaded.sheet
    check_comparable(target, taxa, options)
    tables = {taxa.role: taxa.frame.index, metabolites.role: metabolites.frame.index}
    samples = shared_samples(tables, inputs.record)
    people = None if options.independent_samples else _people(loaded, samples, options)
    cohort = External(str(inputs.cohort), inputs, taxa, metabolites, samples, people)
    if people is not None:
        unknown = samples.difference(people.index[people != ""])
        cohort = cohort.without(unknown, f"no value for {people.name}")
    cohort = cohort.without(samples.difference(metabolites.measured), "no metabolite values")
    cohort = cohort.without(taxa.empty_samples(), "no classified taxa")

    # The target's metadata may describe these samples too, if both come from one study.
    sheets = [] if options.independent_samples else [design.sheet, sheet]
    named = [design.subject, None if people is None else str(people.name)]
    own = ways_to_name(design.samples, sheets[:1], named)
    shared = overlapping_samples(target, own, taxa, ways_to_name(cohort.samples, sheets, named))
    if len(shared):
        inputs.record.note(
            f"{len(shared):,} samples of {cohort.name} come from the target's own people, by id "
            "and by microbes, and are left out of it."
        )
    return cohort.without(shared, "also in the target")


def _people(loaded: Loaded, samples: pd.Index, options: PathwayOptions) -> pd.Series | None:
    sheet, record = loaded.sheet, loaded.inputs.record
    named = [n for n in (options.external_subject, options.subject) if n in sheet.cells.columns]
    described = samples.intersection(sheet.cells.index)
    people = find_subjects(sheet, described, named[0] if named else None, record)
    roles = [each["role"] for each in record.inputs]
    if people is None and loaded.inputs.role("metadata") not in roles:
        record.note(
            f"The {loaded.inputs.cohort} cohort has no metadata, so each sample is taken to be a "
            "different person. If people repeat, its prediction skill is overstated: give "
            "--external-metadata."
        )
    return people


def choose_cohorts(
    cohorts: list[External], target: Taxa, common: pd.Index, prevalence: float
) -> list[External]:
    """The usable cohorts, each with the taxa that it shares with the target's `common` ones.

    Each keeps its own set, so that a cohort with few taxa takes none from the others.
    """
    record, reasons, usable = cohorts[0].inputs.record, {}, []
    for cohort in cohorts:
        if cohort.size < FEWEST_PEOPLE:
            reasons[cohort.name] = (
                f"it has {cohort.size} usable people, and needs {FEWEST_PEOPLE} who are not in "
                f"the target (samples dropped: {record.losses('sample') or 'none'})"
            )
            continue
        keys = common.intersection(cohort.taxa.common(cohort.samples, prevalence)).sort_values()
        if len(keys) < FEWEST_TAXA:
            reasons[cohort.name] = _too_few_taxa(target, cohort.taxa, len(keys), prevalence)
        else:
            cohort = cohort.without(cohort.taxa.empty_samples(keys), "none of the kept taxa")
            usable.append(replace(cohort, keys=keys))
    if not usable:
        listed = " ".join(f"{name}: {reason}." for name, reason in reasons.items())
        raise InputError(f"No external cohort can be used. {listed}")
    for name, reason in reasons.items():
        record.drop("cohort", name, [name], reason)
        record.note(f"The external cohort {name} is left out: {reason}.")
    return usable


def _too_few_taxa(target: Taxa, external: Taxa, count: int, prevalence: float) -> str:
    matched = target.frame.columns.intersection(external.frame.columns)
    if len(matched) >= FEWEST_TAXA:
        return (
            f"of the {len(matched)} taxa that it shares with the target, --prevalence "
            f"{prevalence:g} leaves {count}. Lower it"
        )
    return (
        f"it shares {len(matched)} taxa with the target. {target.source} has "
        f"{examples(target.names, 3)}, and {external.source} has {examples(external.names, 3)}. "
        "Bring them to one --rank, or give --rename"
    )
