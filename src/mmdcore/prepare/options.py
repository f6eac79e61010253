"""The settings of a preparation."""

import difflib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Self

import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.lineages import RANKS, rank_number
from mmdcore.io.names import as_text, as_texts

# What the settings hold in place of a DataFrame.
IN_MEMORY = "a table in memory"


@dataclass(frozen=True, kw_only=True)
class Options:
    """What both analyses share.

    Tables are named by role: "microbes", "metabolites", "metadata", "taxonomy", "exposures" or
    "mediators". "external_microbes" and the like stand for every external cohort, and a cohort's
    name in place of "external" for that one alone.

    Attributes:
        outcome: The metadata column to explain.
        covariates: Metadata columns to adjust for.
        subject: The column that names each sample's person. By default, a column with a
            conventional name whose values repeat.
        independent_samples: Look for no such column, and take every sample as its own person.
        earliest: Keep each person's first usable sample by this column, in place of their mean.
        where: Keep the samples that have one of the given values in each given column.
        log_outcome: Analyse the outcome's natural log.
        reference: The class of the outcome that the other is compared with.
        categorical: Columns whose values are classes as written, even if they are numbers.
        ordered: Columns of ordered classes, each with its levels from lowest to highest.
            A column of numbers needs no levels.
        missing: Codes that stand for no value, such as 999.
        rank: The taxonomic rank to take or to sum to.
        taxonomy: The lineages of the target's microbes, or of the mediators.
        prevalence: The share of samples in which a taxon must be present.
        transformed: Tables that are already on a log or similar scale.
        untransformed: Tables that are not, although they look it.
        sheets: The sheet to read for each table that is in a workbook.
        mothur_label: The label to take from a mothur file that has several.
        decimal: The decimal mark of any file whose numbers could be read both ways.
    """

    outcome: str
    covariates: Sequence[str] = ()
    subject: str | None = None
    independent_samples: bool = False
    earliest: str | None = None
    where: Mapping[str, Any] | None = None
    log_outcome: bool = False
    reference: str | None = None
    categorical: Sequence[str] = ()
    ordered: Mapping[str, Any] | None = None
    missing: Sequence[Any] = ()
    rank: str | None = None
    taxonomy: Any = None
    prevalence: float = 0.1
    transformed: Sequence[str] = ()
    untransformed: Sequence[str] = ()
    sheets: Mapping[str, str] | None = None
    mothur_label: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.outcome, str) or not self.outcome:
            raise InputError("outcome must be the name of a metadata column.")
        for name in ("covariates", "categorical", "missing", "transformed", "untransformed"):
            self._set(name, _texts(getattr(self, name)))
        for name in ("subject", "earliest", "reference", "mothur_label"):
            if getattr(self, name) is not None:
                self._set(name, as_text(getattr(self, name)))
        for name in ("where", "ordered"):
            self._set(name, {key: _texts(value) for key, value in self._mapping(name).items()})
        self._set("sheets", {key: str(value) for key, value in self._mapping("sheets").items()})
        if self.rank is not None:
            self._set("rank", RANKS[rank_number(self.rank)])
        self._check_share("prevalence")
        if self.independent_samples and (self.subject or self.earliest):
            raise InputError("--independent-samples rules out --subject and --earliest. Give one.")
        if both := set(self.transformed) & set(self.untransformed):
            raise InputError(f"'{min(both)}' is given as both transformed and untransformed.")

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        known = [each.name for each in fields(cls)]
        for name in keywords:
            if name not in known:
                close = difflib.get_close_matches(name, known, n=1)
                remedy = f"Did you mean '{close[0]}'?" if close else f"Choose among {known}."
                raise InputError(f"There is no option '{name}'. {remedy}")
        return cls(**{"outcome": "", **keywords})

    def settings(self) -> dict[str, Any]:
        """Every setting, in a form that JSON can hold."""
        return {each.name: _jsonable(getattr(self, each.name)) for each in fields(self)}

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)

    def _mapping(self, name: str) -> dict[str, Any]:
        value = getattr(self, name)
        if value is not None and not isinstance(value, Mapping):
            raise InputError(f"{name} must be a dictionary, not {value!r}.")
        return {as_text(key): entry for key, entry in (value or {}).items()}

    def _check_share(self, name: str) -> None:
        value = getattr(self, name)
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise InputError(f"{name} is {value!r}. Give a share from 0 to 1, such as 0.1 for 10%.")
        self._set(name, float(value))


@dataclass(frozen=True, kw_only=True)
class PathwayOptions(Options):
    """How to prepare cohorts for a pathway analysis.

    Attributes:
        external_subject: The column that names people in the external metadata. By default
            `subject` if it is there, or else a column with a conventional name.
        pseudocount: What is added to each proportion before its log is taken.
        detection: The share of samples in which a metabolite must be detected.
        rename: Old and new taxon names: a mapping, or a table of two columns.
        shared_feature_ids: Numbered features, such as ASV1, are the same in every cohort.
        metabolite_ids: Tables that give metabolites' HMDB or KEGG ids.
        stand_ins: For an external metabolite, the target's metabolite that stands in for it.
    """

    external_subject: str | None = None
    pseudocount: float = 1e-5
    detection: float = 0.5
    rename: Any = None
    shared_feature_ids: bool = False
    metabolite_ids: Any = ()
    stand_ins: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_share("detection")
        self._check_share("pseudocount")
        if not self.pseudocount:
            raise InputError("pseudocount must be above 0, because zeros have no log.")
        maps = () if self.metabolite_ids is None else self.metabolite_ids
        self._set("metabolite_ids", tuple(maps) if isinstance(maps, list | tuple) else (maps,))
        self._set("stand_ins", {k: as_text(v) for k, v in self._mapping("stand_ins").items()})


def _texts(values: Any) -> tuple[str, ...]:
    if values is None:
        return ()
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(dict.fromkeys(as_texts(values if several else [values])))


def _jsonable(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): _jsonable(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(entry) for entry in value]
    if isinstance(value, pd.DataFrame | pd.Series):
        return IN_MEMORY
    return value if value is None or isinstance(value, str | int | float) else str(value)
