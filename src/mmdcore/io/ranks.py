"""Taking one rank from a stacked table, and summing features to a rank."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.lineages import (
    GENUS,
    RANKS,
    SPECIES,
    Lineage,
    is_unclassified,
    name_at,
    parse_lineage,
    rank_number,
)
from mmdcore.io.table import Table, id_frame

_LINEAGE_START = re.compile(r"\w{1,3}__|Bacteria|Archaea|Eukaryota|Fungi|Viruses|[Rr]oot")
_BRACKEN_RANKS = dict(zip("KPCOFGS", range(7), strict=True)) | {"D": 0}


def unstack_ranks(table: Table, rank: str | None) -> Table:
    """One rank of a table that lists every clade, by default species. Others pass unchanged."""
    ids = table.feature_ids
    if not _is_stacked(ids, table.values):
        return table
    depths = np.array([max(parse_lineage(name), default=-1) for name in ids])
    depths[(depths < 0) & ~np.array([is_unclassified(name) for name in ids])] = 0
    wanted = rank_number(rank) if rank else min(SPECIES, int(depths.max()))
    if wanted not in depths:
        held = ", ".join(RANKS[depth] for depth in np.unique(depths[depths >= 0]))
        raise InputError(f"{table.source} has no rows at rank {rank}. Choose among {held}.")
    kept = depths == wanted
    return table.keep_features(kept).noting(
        f"ranks are stacked, so only the {kept.sum():,} {RANKS[wanted]} rows of {len(ids):,} "
        "are used."
    )


def _is_stacked(ids: list[str], values: np.ndarray) -> bool:
    """Whether clades hold their children's reads, and not just reads that went no deeper."""
    position = {name: j for j, name in enumerate(ids)}
    children: dict[int, list[int]] = {}
    nested = 0
    for j, name in enumerate(ids):
        cuts = [separator.start() for separator in re.finditer(r"[;|]|\.(?=[a-z]__)", name)]
        cuts = cuts if _LINEAGE_START.match(name) else []
        nested += bool(cuts)
        parent = next((name[:cut] for cut in reversed(cuts) if name[:cut] in position), None)
        if parent is not None:
            children.setdefault(position[parent], []).append(j)
    if not children or sum(map(len, children.values())) < nested / 2:
        return False
    covered = []
    for clade, below in children.items():
        total = np.nansum(values[:, below], axis=1)
        if total.any():
            # The margin allows for rounding in the file.
            covered.append(np.mean(values[total > 0, clade] >= 0.98 * total[total > 0]) > 0.9)
    return bool(covered) and bool(np.mean(covered) > 0.9)


def feature_lineages(table: Table, taxonomy: Mapping[str, str] | None = None) -> list[Lineage]:
    """Each feature's lineage: from `taxonomy`, the table's own annotation, or its name."""
    ids = table.feature_ids
    if taxonomy is not None:
        if not any(name in taxonomy for name in ids):
            raise InputError(
                f"The taxonomy names none of the features of {table.source}. It has "
                f"{names.examples(taxonomy, 3)}, and the table has {names.examples(ids, 3)}."
            )
        return [parse_lineage(_as_lineage(taxonomy.get(name, ""))) for name in ids]
    annotated = lineage_column(table.features.iloc[:, 1:])
    if annotated is not None:
        return [parse_lineage(_as_lineage(text)) for text in annotated]
    if "taxonomy_lvl" in table.features:
        levels = [_BRACKEN_RANKS.get(level, SPECIES) for level in table.features["taxonomy_lvl"]]
        return [
            parse_lineage(name) | {level: name} if level == SPECIES else {level: name}
            for name, level in zip(ids, levels, strict=True)
        ]
    return [parse_lineage(name) for name in ids]


def _as_lineage(text: str) -> str:
    """In a column of lineages, a lone word is a kingdom."""
    return f"k__{text}" if text.isalpha() else text


def lineage_column(labels: pd.DataFrame) -> list[str] | None:
    """Lineages from a column of them, or from a column for each rank."""
    headings = {
        names.plain(heading).replace("domain", "kingdom"): heading for heading in labels.columns
    }
    for key, heading in headings.items():
        if key in names.LINEAGE_HEADINGS:
            return names.as_texts(labels[heading])
    by_rank = [
        [f"{prefix}__{re.sub('^[a-z]__', '', name)}" for name in names.as_texts(labels[heading])]
        for prefix, rank in zip("kpcofgs", RANKS, strict=False)
        if (heading := headings.get(rank, "")) != ""
    ]
    return [";".join(parts) for parts in zip(*by_rank, strict=True)] if by_rank else None


def sum_to_rank(table: Table, lineages: list[Lineage], rank: str) -> Table:
    """Adds up the features of each taxon. A table already at `rank` keeps its names."""
    wanted, ids = rank_number(rank), table.feature_ids
    deepest = max(max(lineage, default=-1) for lineage in lineages)
    bare = [name for name, lineage in zip(ids, lineages, strict=True) if not lineage]
    if wanted == GENUS and sum(name.isalpha() and len(name) < 30 for name in bare) > len(ids) / 2:
        return table
    if deepest < wanted or not any(above <= wanted for lineage in lineages for above in lineage):
        raise InputError(
            f"{table.source} cannot be summed to {rank}: names such as {names.examples(ids, 3)} "
            "do not give that rank. Give --taxonomy, or a rank that the names hold."
        )
    taxa = [name_at(lineage, wanted) for lineage in lineages]
    named_by_lineage = all(max(parse_lineage(name), default=wanted) == wanted for name in ids)
    if deepest == wanted and named_by_lineage and any(map(parse_lineage, ids)):
        return table
    summed = sum_columns(pd.DataFrame(table.values, columns=pd.Index(ids), copy=False), taxa)
    table = replace(table, values=summed.to_numpy(), features=id_frame(list(summed.columns)))
    return table.noting(f"{len(ids):,} features are summed to {summed.shape[1]:,} at rank {rank}.")


def sum_columns(frame: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """Sums by group, in an order that gives the same bits however the columns were arranged."""
    order = sorted(
        range(len(groups)), key=list(zip(groups, frame.columns, strict=True)).__getitem__
    )
    ordered = pd.Index(groups)[order]
    starts = np.flatnonzero(~ordered.duplicated())
    values = frame.to_numpy()[:, order]
    if len(starts) < len(groups):
        values[np.isnan(values)] = 0
        values = np.add.reduceat(values, starts, axis=1)
    return pd.DataFrame(values, index=frame.index, columns=ordered[starts], copy=False)
