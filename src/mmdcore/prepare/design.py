"""Which samples are analysed, whose they are, and their outcome and covariates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.metadata import Sheet
from mmdcore.io.names import as_text, examples, plain
from mmdcore.prepare.options import Options
from mmdcore.prepare.record import Record
from mmdcore.prepare.subjects import earliest_samples, find_subjects, person_means, person_values
from mmdcore.prepare.variables import find_column, is_categorical, matches, variable

FEWEST_PEOPLE = 10

# Labels of the class that others are compared with, the plainest first.
_CONTROLS = (
    *("control", "controls", "ctrl", "ctl", "healthy", "healthycontrol", "healthycontrols", "hc"),
    *("normal", "placebo", "untreated", "unaffected", "wildtype", "wt", "baseline", "no", "false"),
    *("negative", "neg", "absent", "none", "never", "n", "low"),
)


@dataclass(frozen=True, eq=False)
class Design:
    """The samples in use, sorted by id.

    Attributes:
        variables: The outcome, the covariates and any other columns asked for, by sample.
        people: Each sample's person, which is the sample itself if nobody is sampled twice.
        subject: The column that `people` came from.
    """

    sheet: Sheet
    options: Options
    record: Record
    variables: pd.DataFrame
    people: pd.Series
    subject: str | None

    @property
    def samples(self) -> pd.Index:
        return self.people.index

    def without(self, samples: pd.Index, table: str, reason: str) -> "Design":
        """The design with `samples` dropped, on the record."""
        gone = self.samples.isin(samples)
        self.record.drop("sample", table, self.samples[gone], reason)
        design = replace(self, variables=self.variables[~gone], people=self.people[~gone])
        design.check_size()
        return design

    def one_sample_each(self) -> "Design":
        """Each person's earliest sample, if the options ask for that."""
        if not self.options.earliest:
            return self
        column = find_column(self.sheet, self.options.earliest)
        times = self.sheet.values(column, tuple(self.options.missing))
        design = self.without(times.index[times == ""], "metadata", f"no value for {column}")
        first = earliest_samples(self.sheet, column, design.people)
        later = design.samples.difference(first)
        return design.without(later, "metadata", f"not the person's earliest by {column}")

    def check_size(self) -> None:
        count = self.people.nunique()
        if count < FEWEST_PEOPLE:
            grouped = f" by '{self.subject}'" if self.subject else ""
            losses = self.record.losses("sample")
            raise InputError(
                f"Too few samples: {len(self.samples)} are left, from {count} people{grouped}, and "
                f"at least {FEWEST_PEOPLE} people are needed."
                + (f" Samples dropped: {losses}." if losses else "")
            )

    def column(self, name: str) -> pd.Series:
        """A variable for each person. Two distinct numbers are two classes."""
        return person_values(self._by_sample(name), self.people)

    def outcome(self) -> pd.Series:
        """The outcome for each person: floats, or classes with the reference first.

        Also records the facts of the design.
        """
        options = self.options
        values = self._by_sample(options.outcome)
        if options.log_outcome:
            values = self._logged(values)
        outcome = person_values(values, self.people)
        if outcome.nunique() < 2:
            raise InputError(
                f"The outcome '{outcome.name}' is constant: it is '{outcome.iloc[0]}' for all "
                f"{len(outcome)} people. Choose another column, or widen --where."
            )
        if is_categorical(outcome):
            outcome = reference_first(outcome, options.reference)
        elif options.reference is not None:
            raise InputError(f"--reference needs classes, but '{outcome.name}' is a quantity.")
        self.record.facts.update(
            samples=len(self.samples),
            people=len(outcome),
            subject=self.subject,
            outcome=outcome_facts(outcome, options.log_outcome),
        )
        if len(outcome) < len(self.samples):
            self.record.note(
                f"The {len(self.samples):,} samples come from {len(outcome):,} people by "
                f"'{self.subject}', and are reduced to one mean a person."
            )
        return outcome

    def covariates(self, extra: pd.DataFrame | None = None) -> pd.DataFrame | None:
        """The covariates for each person as numbers, followed by `extra`, which is by sample."""
        columns = dict.fromkeys(find_column(self.sheet, name) for name in self.options.covariates)
        parts = [self._indicators(self.variables[column]) for column in columns]
        parts += [] if extra is None else [extra.loc[self.samples]]
        means = person_means(pd.concat(parts, axis=1), self.people) if parts else pd.DataFrame()
        kept = _independent_columns(means, self.record)
        self.record.facts["covariates"] = list(kept.columns)
        if kept.empty:
            return None
        if len(kept) - kept.shape[1] < FEWEST_PEOPLE // 2:
            raise InputError(
                f"The covariates take {kept.shape[1]} columns, too many for {len(kept)} people. "
                "Use fewer, or merge rare classes."
            )
        self._check_outcome_free(kept)
        return kept

    def _by_sample(self, name: str) -> pd.Series:
        values = self.variables[find_column(self.sheet, name)]
        if is_categorical(values):
            return values.cat.remove_unused_categories()
        if values.nunique() != 2:
            return values
        levels = [as_text(level) for level in sorted(set(values))]
        return values.map(as_text).astype(pd.CategoricalDtype(levels))

    def _logged(self, values: pd.Series) -> pd.Series:
        if is_categorical(values):
            raise InputError(
                f"'{values.name}' holds classes, which have no log. Drop --log-outcome."
            )
        if (values <= 0).any():
            raise InputError(
                f"{self.sheet.source}, sample '{values.idxmin()}', column '{values.name}': "
                f"{values.min():g} has no log. Drop --log-outcome, put a positive value such as "
                "half the detection limit in its place, or declare it with --missing."
            )
        return values.transform(np.log)

    def _indicators(self, values: pd.Series) -> pd.DataFrame:
        if not is_categorical(values):
            return values.to_frame()
        values = reference_first(values.cat.remove_unused_categories(), None)
        count = len(values.cat.categories)
        if count > self.people.nunique() / 2:
            raise InputError(
                f"The covariate '{values.name}' has {count} classes, such as "
                f"{examples(values.cat.categories, 3)}, for {self.people.nunique()} people. "
                "Merge its classes, or write it as numbers. For repeated samples use --subject."
            )
        indicators = pd.get_dummies(values, prefix=str(values.name), prefix_sep="=", dtype=float)
        return indicators.iloc[:, 1:] if count > 1 else indicators

    def _check_outcome_free(self, covariates: pd.DataFrame) -> None:
        values = self.column(self.options.outcome)
        y = pd.get_dummies(values) if is_categorical(values) else values.to_frame()
        centred = (y.astype(float) - y.mean()).to_numpy()
        basis = np.linalg.qr((covariates - covariates.mean()).to_numpy())[0]
        if np.linalg.norm(centred - basis @ (basis.T @ centred)) < 1e-8 * np.linalg.norm(centred):
            raise InputError(
                f"The covariates {examples(covariates)} determine the outcome '{values.name}' "
                "exactly, so nothing is left to explain. Remove the one that repeats it."
            )


def select_samples(
    sheet: Sheet, samples: pd.Index, options: Options, record: Record, others: Sequence[str] = ()
) -> Design:
    """Applies `where`, finds people, and drops the samples that lack a value.

    `others` names further columns that every sample needs.
    """
    samples = samples.sort_values()
    for name, wanted in (options.where or {}).items():
        column = find_column(sheet, name)
        kept = matches(sheet, column, wanted, options).loc[samples].to_numpy()
        condition = f"{column}={','.join(wanted)}"
        if not kept.any():
            raise InputError(
                f"--where {condition} leaves none of the {len(samples)} samples that remained. "
                f"They have {examples(sorted(set(sheet.cells[column].loc[samples])), 12)}."
            )
        record.drop("sample", "metadata", samples[~kept], f"outside {condition}")
        samples = samples[kept]

    outcome, *rest = (
        find_column(sheet, n) for n in (options.outcome, *options.covariates, *others)
    )
    if outcome in rest:
        raise InputError(f"'{outcome}' is the outcome, so it cannot also explain it. Remove it.")
    if both := set(rest[: len(options.covariates)]) & set(rest[len(options.covariates) :]):
        raise InputError(f"'{min(both)}' is both an exposure and a covariate. Make it one of them.")
    variables = pd.DataFrame(
        {column: variable(sheet, column, samples, options, record) for column in (outcome, *rest)}
    )
    people = None
    if not options.independent_samples:
        people = find_subjects(sheet, samples, options.subject, record)
    subject = None if people is None else str(people.name)
    if people is None:
        people = pd.Series(samples, index=samples)
    design = Design(sheet, options, record, variables, people, subject)
    for column in variables.columns:
        absent = samples[variables[column].isna()]
        design = design.without(absent, "metadata", f"no value for {column}")
    return design.without(samples[people == ""], "metadata", f"no value for {subject}")


def reference_first(classes: pd.Series, reference: str | None) -> pd.Series:
    levels = list(classes.cat.categories)
    if reference is not None and reference not in levels:
        raise InputError(
            f"--reference {reference} is not a class of '{classes.name}', which has "
            f"{examples(levels, 12)}."
        )
    if classes.cat.ordered and len(levels) > 2 and reference not in (None, levels[0]):
        raise InputError(
            f"'{classes.name}' is ordered from '{levels[0]}', which is therefore its reference. "
            "Drop --reference, or reorder its classes."
        )
    if classes.cat.ordered and (reference is None or len(levels) > 2):
        return classes
    if reference is None:
        reference = min(levels, key=lambda level: _control_rank(level, levels))
    return classes.cat.reorder_categories([reference, *(x for x in levels if x != reference)])


def _control_rank(level: str, levels: list[str]) -> int:
    word = plain(level)
    if word in _CONTROLS:
        return _CONTROLS.index(word)
    negated = {prefix + plain(other) for other in levels for prefix in ("non", "no", "not", "un")}
    return len(_CONTROLS) + (word not in negated and not word.startswith("non"))


def outcome_facts(outcome: pd.Series, logged: bool) -> dict[str, Any]:
    name = str(outcome.name)
    if not is_categorical(outcome):
        unit = f"natural log of {name}" if logged else name
        return {"name": name, "kind": "continuous", "unit": unit, "levels": None, "reference": None}
    levels = list(outcome.cat.categories)
    if len(levels) == 2:
        kind, unit = "two-class", f"probability of {levels[1]} rather than {levels[0]}"
    elif outcome.cat.ordered:
        kind, unit = "ordered", f"steps of {name}"
    else:
        kind, unit = "multi-class", f"class of {name}"
    return {"name": name, "kind": kind, "unit": unit, "levels": levels, "reference": levels[0]}


def _independent_columns(covariates: pd.DataFrame, record: Record) -> pd.DataFrame:
    """Drops each column that is constant, or that those before it determine."""
    basis = np.empty((len(covariates), 0))
    kept = []
    for name in covariates:
        values = covariates[name].to_numpy()
        centred = values - values.mean()
        residual = centred - basis @ (basis.T @ centred)
        if np.ptp(values) <= 1e-12 * np.abs(values).max():
            reason = "constant"
        elif np.linalg.norm(residual) < 1e-8 * np.linalg.norm(centred):
            reason = "determined by the other covariates"
        else:
            basis = np.column_stack([basis, residual / np.linalg.norm(residual)])
            kept.append(name)
            continue
        record.drop("covariate", "metadata", [str(name)], reason)
        record.note(f"The covariate '{name}' is {reason}, and is left out.")
    return covariates[kept]
