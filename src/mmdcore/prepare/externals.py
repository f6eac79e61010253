"""Which external cohorts, and which of their samples, can be used."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.names import examples
from mmdcore.prepare.design import FEWEST_PEOPLE
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.joining import shared_samples
from mmdcore.prepare.loading import Loaded
from mmdcore.prepare.metabolites import Metabolites
from mmdcore.prepare.options import PathwayOptions
from mmdcore.prepare.subjects import find_subjects
from mmdcore.prepare.taxa import Taxa, check_comparable

FEWEST_TAXA = 3


@dataclass(frozen=True, eq=False)
class External:
    """An external cohort, with the samples that have both microbes and metabolites."""

    name: str
    inputs: Inputs
    taxa: Taxa
    metabolites: Metabolites
    samples: pd.Index
    people: pd.Series | None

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
    used: pd.Index,
    options: PathwayOptions,
) -> External:
    """Selects a cohort's samples. `used` are the target's, which must not be among them."""
    inputs, sheet = loaded.inputs, loaded.sheet
    check_comparable(target, taxa, options.shared_feature_ids)
    tables = {taxa.role: taxa.frame.index, metabolites.role: metabolites.frame.index}
    samples = shared_samples(tables, inputs.record)
    people = None
    if not options.independent_samples:
        named = options.external_subject
        if named is None and options.subject in sheet.cells.columns:
            named = options.subject
        described = samples.intersection(sheet.cells.index)
        people = find_subjects(sheet, described, named, inputs.record)
    cohort = External(str(inputs.cohort), inputs, taxa, metabolites, samples, people)
    if people is not None:
        unknown = samples.difference(people.index[people != ""])
        cohort = cohort.without(unknown, f"no value for {people.name}")
    cohort = cohort.without(samples.difference(metabolites.measured), "no metabolite values")
    cohort = cohort.without(taxa.empty_samples(), "no classified taxa")
    return cohort.without(_target_samples(cohort, target, used), "also in the target")


def _target_samples(cohort: External, target: Taxa, used: pd.Index) -> pd.Index:
    """Samples that both cohorts hold, which would let the target's noise into the prediction.

    Two studies can both have an S1, so shared ids count only if their microbes agree too.
    """
    shared = cohort.samples.intersection(used)
    keys = target.common(used, 0.1).intersection(cohort.taxa.common(cohort.samples, 0.1))
    if shared.empty or len(keys) < FEWEST_TAXA:
        return shared[:0]
    profiles = []
    for taxa, samples in ((target, used), (cohort.taxa, cohort.samples)):
        x = taxa.log_ratios(samples, keys, 1e-5)
        x -= x.mean()
        profiles.append(x.div(np.maximum(np.linalg.norm(x, axis=1), 1e-300), axis=0))
    nearest = (profiles[0].loc[shared] @ profiles[1].T).idxmax(axis=1)
    if (nearest == shared).mean() <= 0.5:
        return shared[:0]
    cohort.inputs.record.note(
        f"{len(shared):,} samples of {cohort.name} are the target's own, by id and by microbes, "
        "and are left out of it."
    )
    return shared


def choose_cohorts(
    cohorts: list[External], target: Taxa, common: pd.Index, prevalence: float
) -> tuple[list[External], pd.Index]:
    """The cohorts to use, and the taxa that all of them share with the target's `common` ones.

    Cohorts join in order of how many taxa they share. One that would leave under half of what
    the best shares is left out, so that it cannot spoil the others.
    """
    record = cohorts[0].inputs.record
    reasons, shared = {}, {}
    for cohort in cohorts:
        if cohort.size < FEWEST_PEOPLE:
            reasons[cohort.name] = (
                f"it has {cohort.size} usable people, and needs {FEWEST_PEOPLE} who are not in "
                f"the target (samples dropped: {record.losses('sample') or 'none'})"
            )
            continue
        keys = common.intersection(cohort.taxa.common(cohort.samples, prevalence))
        if len(keys) < FEWEST_TAXA:
            reasons[cohort.name] = _too_few_taxa(target, cohort.taxa, len(keys), prevalence)
        else:
            shared[cohort.name] = keys
    if not shared:
        listed = " ".join(f"{name}: {reason}." for name, reason in reasons.items())
        raise InputError(f"No external cohort can be used. {listed}")

    ranked = sorted(shared, key=lambda name: (-len(shared[name]), list(shared[name])))
    kept = best = shared[ranked[0]]
    for name in ranked[1:]:
        narrowed = kept.intersection(shared[name])
        if len(narrowed) < max(FEWEST_TAXA, len(best) / 2):
            reasons[name] = f"it would cut the shared taxa from {len(kept)} to {len(narrowed)}"
        else:
            kept = narrowed
    for name, reason in reasons.items():
        record.drop("cohort", name, [name], reason)
        record.note(f"The external cohort {name} is left out: {reason}.")
    return [cohort for cohort in cohorts if cohort.name not in reasons], kept.sort_values()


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
