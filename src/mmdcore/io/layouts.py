"""Delimited files whose tool fixes their layout: mothur, Bracken, MetaPhlAn and GEO."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.io import names
from mmdcore.io.grid import Grid, Row
from mmdcore.io.header import Body, find_body
from mmdcore.io.matrix import read_matrix, split_labels
from mmdcore.io.table import ReadOptions, Table, id_frame

_USUAL_MOTHUR_LABEL = "0.03"


def grid_table(grid: Grid, options: ReadOptions) -> Table:
    line, first = next(grid.rows(), (0, [""]))
    if is_geo(grid):
        return _geo(grid, options)
    if re.fullmatch(r"label group num\w+", " ".join(map(names.plain, first[:3]))):
        return _mothur(grid, line, first, options)
    body = find_body(grid)
    if body.header[:3] == ["name", "taxonomy_id", "taxonomy_lvl"]:
        return _bracken(body, options)
    return _with_profile_aliases(read_matrix(body, options))


def is_geo(grid: Grid) -> bool:
    return next(grid.rows(), (0, [""]))[1][0].startswith(("!Series_", "!Sample_"))


def geo_samples(grid: Grid) -> pd.DataFrame:
    """Each sample's accession, title and characteristics."""
    columns: dict[str, dict[int, str]] = {"geo_accession": {}, "title": {}}
    for _, (key, *cells) in grid.rows():
        field = key.removeprefix("!Sample_")
        if not key.startswith("!"):
            break
        if field in ("geo_accession", "title"):
            columns[field] = dict(enumerate(names.as_texts(cells)))
        elif field.startswith("characteristics"):
            # One row can hold different characteristics for different samples.
            for i, cell in enumerate(cells):
                name, colon, value = cell.partition(":")
                if colon:
                    columns.setdefault(name.strip(), {}).setdefault(i, names.as_text(value))
    return pd.DataFrame(columns, dtype=object).sort_index().fillna("")


def _geo(grid: Grid, options: ReadOptions) -> Table:
    rows = replace(grid, rows=lambda: (r for r in grid.rows() if not r[1][0].startswith("!")))
    data = rows.rows()
    line, header = next(data, (0, []))
    if next(data, None) is None:
        raise InputError(
            f"{grid.source} is a GEO series matrix with an empty table, as is usual for RNA-seq. "
            "Download the counts from the series' supplementary files and give that table. "
            "This file can still serve as the metadata."
        )
    values, features, samples = split_labels(Body(rows, names.as_texts(header), line), options, 1)
    described = geo_samples(grid).drop_duplicates("geo_accession").set_index("geo_accession")
    accessions = pd.Index(samples.iloc[:, 0], name="geo_accession")
    return Table(grid.source, values.T, described.reindex(accessions).reset_index(), features)


def _mothur(grid: Grid, line: int, header: list[str], options: ReadOptions) -> Table:
    widths = {cells[0]: cells[2:3] for number, cells in grid.rows() if number > line}
    label = options.mothur_label
    if label is None:
        label = next(iter(widths)) if len(widths) == 1 else _USUAL_MOTHUR_LABEL
    if label not in widths:
        raise InputError(
            f"{grid.source} has no rows with the label '{label}'. Choose among "
            f"{names.examples(widths, 20)} with --mothur-label."
        )
    # Each label has its own number of OTUs, under the header of the first.
    count = "".join(widths[label])
    width = 3 + int(count) if len(widths) > 1 and count.isdecimal() else len(header)

    def rows() -> Iterator[Row]:
        return (row for row in grid.rows() if row[1][0] == label)

    kept = [name for name in names.as_texts(header[:width]) if name]
    values, samples, features = split_labels(Body(replace(grid, rows=rows), kept, line), options, 3)
    table = Table(grid.source, values, id_frame(samples.iloc[:, 1].tolist(), "Group"), features)
    if len(widths) > 1:
        return table.noting(f"of its {len(widths)} labels, {label} is used.")
    return table


def _bracken(body: Body, options: ReadOptions) -> Table:
    values, features, columns = split_labels(body, options, 3)
    headings = columns.iloc[:, 0].tolist()
    counts = np.array([heading.endswith("_num") for heading in headings])
    if not counts.any():
        raise InputError(
            f"{body.grid.source} is Bracken's output for one sample. Merge the samples with "
            "combine_bracken_outputs.py and give that table."
        )
    samples = [heading.removesuffix("_num") for heading in headings if heading.endswith("_num")]
    return Table(body.grid.source, values.T[counts], id_frame(samples), features)


def _with_profile_aliases(table: Table) -> Table:
    """MetaPhlAn names each sample after its file, which the metadata does not."""
    ids = table.sample_ids
    if not all(name.endswith("_profile") for name in ids):
        return table
    short = [name.removesuffix("_profile") for name in ids]
    return replace(table, samples=table.samples.assign(**{"name without _profile": short}))
