"""Matching taxa across cohorts, and their centred log-ratios."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io.files import File
from mmdcore.io.frames import as_frame
from mmdcore.io.lineages import GENUS, SPECIES, Lineage, parse_lineage, taxon_key
from mmdcore.io.metadata import file_grid
from mmdcore.io.names import as_text, as_texts, examples
from mmdcore.io.ranks import feature_lineages, sum_columns
from mmdcore.io.table import Table
from mmdcore.prepare.abundances import Abundances, empty_samples, present_in, varies
from mmdcore.prepare.inputs import Inputs
from mmdcore.prepare.options import PathwayOptions
from mmdcore.prepare.record import Record

_NUMBERED = re.compile(r"(z?otu|asv|sv|denovo)[ _.-]?\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Taxa:
    """One cohort's taxa under the keys that cohorts share, with both axes sorted.

    Attributes:
        frame: Proportions, or the values as given if they are `transformed`.
        keys: The key of each name in the file.
    """

    source: str
    role: str
    frame: pd.DataFrame
    transformed: bool
    keys: pd.Series

    @property
    def names(self) -> pd.Series:
        """The file's name for each key."""
        first = self.keys.sort_index().drop_duplicates()
        return pd.Series(first.index, index=pd.Index(first.to_numpy()))

    def common(self, samples: pd.Index, prevalence: float) -> pd.Index:
        """The keys of the taxa that are usable over `samples`."""
        values = self.frame.loc[samples].to_numpy()
        if self.transformed:
            return self.frame.columns[np.isfinite(values).all(axis=0) & varies(values)]
        return self.frame.columns[present_in(values, prevalence)]

    def empty_samples(self, keys: pd.Index | None = None) -> pd.Index:
        return empty_samples(self.frame if keys is None else self.frame[keys], self.transformed)

    def is_log_ratios(self) -> bool:
        """Whether a transformed table's samples sum to zero."""
        values = np.nan_to_num(self.frame.to_numpy(), posinf=0, neginf=0)
        return bool((np.abs(values.sum(axis=1)) <= 1e-3 * np.abs(values).sum(axis=1)).all())

    def log_ratios(self, samples: pd.Index, keys: pd.Index, pseudocount: float) -> pd.DataFrame:
        values = np.array(self.frame.loc[samples, keys], order="C")
        if not self.transformed:
            values += pseudocount
            np.log(values, out=values)
        # Log-ratios over more taxa become those over `keys` by centring again.
        if not self.transformed or (len(keys) < self.frame.shape[1] and self.is_log_ratios()):
            values -= values.mean(axis=1, keepdims=True)
        return pd.DataFrame(values, index=samples, columns=keys, copy=False)


def keyed_taxa(table: Abundances, renames: Mapping[str, str] | None, record: Record) -> Taxa:
    """Closes each sample to proportions. With no `renames`, there is nothing to match with."""
    record.drop_failed("taxon", table.role, table.status)
    frame = table.frame.loc[table.frame.index.sort_values(), (table.status == "ok").to_numpy()]
    if frame.empty:
        raise InputError(f"{table.source} holds no classified taxa. Check the file and --rank.")
    keys = list(frame.columns)
    if renames is not None:
        keys = [taxon_key(renames.get(key, name)) for name in keys for key in [taxon_key(name)]]
    key_of = pd.Series(keys, index=frame.columns)
    if merged := list(key_of.index[key_of.duplicated(keep=False)]):
        if table.transformed:
            raise InputError(
                f"{table.source}: {examples(merged)} name the same taxa, and transformed values "
                "cannot be summed. Keep one column for each."
            )
        record.note(f"{table.source}: columns that name one taxon are summed: {examples(merged)}.")
    frame = sum_columns(frame, keys)
    if not table.transformed:
        values = np.ascontiguousarray(frame.to_numpy())
        totals = values.sum(axis=1, keepdims=True)
        frame = pd.DataFrame(values / np.where(totals > 0, totals, 1), frame.index, frame.columns)
    return Taxa(table.source, table.role, frame, table.transformed, key_of)


def read_renames(source: Any, inputs: Inputs) -> dict[str, str]:
    """The new name for each old name's key. A header row is a pair that matches nothing."""
    if source is None:
        return {}
    if isinstance(source, Mapping | pd.Series):
        pairs = [[as_text(old), as_text(new)] for old, new in source.items()]
    elif isinstance(source := inputs.open(source, "rename"), File):
        pairs = [as_texts(cells) for _, cells in file_grid(source, None).rows()]
    else:
        frame = as_frame(source, "the rename table")
        pairs = [as_texts(row) for row in frame.reset_index(drop=frame.shape[1] > 1).to_numpy()]
    for pair in pairs:
        if not pair[0].startswith("#") and (len(pair) < 2 or not all(pair[:2])):
            raise InputError(
                f"The rename table has the row {pair}. Each row needs an old and a new name."
            )
    return {taxon_key(pair[0]): pair[1] for pair in pairs if not pair[0].startswith("#")}


def agreed_lineages(
    tables: list[Table], taxonomies: list[dict[str, str] | None], renames: Mapping[str, str]
) -> list[list[Lineage]]:
    """Each table's lineages, with a species placed alike in all of them.

    "Ruminococcus_gnavus" alone would be summed into Ruminococcus, while a cohort that gives its
    lineage has it in Blautia. The first cohort that gives a species' lineage decides.
    """
    own = [feature_lineages(*pair) for pair in zip(tables, taxonomies, strict=True)]
    bare = [[_renamed(lineage, renames) for lineage in lineages] for lineages in own]
    placed: dict[str, Lineage] = {}
    for table, lineages in zip(tables, bare, strict=True):
        by_name = sorted(zip(table.feature_ids, lineages, strict=True), key=lambda pair: pair[0])
        for _, lineage in by_name:
            if lineage.get(SPECIES) and lineage != parse_lineage(lineage[SPECIES]):
                placed.setdefault(taxon_key(lineage[SPECIES]), lineage)
    return [
        [placed.get(taxon_key(x[SPECIES]), x) if x.get(SPECIES) else x for x in lineages]
        for lineages in bare
    ]


def _renamed(lineage: Lineage, renames: Mapping[str, str]) -> Lineage:
    new = renames.get(taxon_key(lineage[SPECIES])) if lineage.get(SPECIES) else None
    if new is None:
        return lineage
    return {rank: name for rank, name in lineage.items() if rank < GENUS} | parse_lineage(new)


def check_comparable(target: Taxa, external: Taxa, options: PathwayOptions) -> None:
    shared = target.names.loc[target.frame.columns.intersection(external.frame.columns)]
    numbered = [name for name in shared if _NUMBERED.fullmatch(name)]
    if 2 * len(numbered) > len(shared) and not options.shared_feature_ids:
        raise InputError(
            f"{target.source} and {external.source} both have {examples(numbered, 3)}, but each "
            "study numbers its own features. Sum them to a --rank with each cohort's taxonomy, "
            "or give --shared-feature-ids if the cohorts were processed together."
        )
    if target.transformed != external.transformed:
        odd, other = (target, external) if target.transformed else (external, target)
        if not odd.is_log_ratios():
            raise InputError(
                f"{odd.source} is already transformed, but not to centred log-ratios, so it is not "
                f"on the scale of {other.source}. Give counts or proportions for both."
            )
        if not {odd.role, odd.role if odd is target else "external_microbes"} & {
            *options.transformed
        }:
            raise InputError(
                f"{odd.source} holds log-ratios and {other.source} does not. Logs to another base "
                "would rescale every effect. Give counts or proportions for both, or confirm that "
                f"they are natural logs with --transformed {odd.role}."
            )


def account_for_taxa(
    taxa: Taxa,
    samples: pd.Index,
    kept: pd.Index,
    matched: pd.Index,
    prevalence: float,
    record: Record,
) -> dict[str, float]:
    """Lists the taxa that left, and gives the shares of abundance that were matched and kept."""
    status = pd.Series("rare in another cohort", index=taxa.frame.columns, dtype=object)
    status[~status.index.isin(taxa.common(samples, prevalence))] = (
        "constant or incomplete" if taxa.transformed else "rare"
    )
    status[~status.index.isin(matched)] = "not in the other cohort"
    status[status.index.isin(kept)] = "ok"
    record.drop_failed("taxon", taxa.role, taxa.keys.map(status))
    if taxa.transformed:
        return {}
    share = taxa.frame.loc[samples].mean()
    note = (
        f"{taxa.source}: the {len(kept):,} taxa kept hold {share[kept].sum():.0%} of the abundance"
    )
    largest = share.drop(matched).nlargest(5)
    if (largest := largest[largest > 0]).size:
        names = taxa.names
        listed = ", ".join(f"{names[key]} ({largest[key]:.1%})" for key in largest.index)
        note += (
            f", and the {len(matched):,} matched across cohorts hold {share[matched].sum():.0%}. "
            f"The largest unmatched are {listed}"
        )
    record.note(f"{note}.")
    return {
        "abundance_matched": round(float(share[matched].sum()), 4),
        "abundance_kept": round(float(share[kept].sum()), 4),
    }
