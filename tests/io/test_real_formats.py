import re

import numpy as np
import pandas as pd
import pytest

from mmdcore import InputError
from mmdcore.io import read_metadata, read_table, read_taxonomy


def read(path, expected):
    if "taxonomy" in expected.kind and "+" not in expected.kind:
        return read_taxonomy(path)
    if "metadata" in expected.kind:
        return read_metadata(path)
    rank = re.search(r"read at (\w+) rank", expected.notes)
    return read_table(path, rank=rank and rank[1].lower())


def test_every_file_gives_its_expected_reading(formats):
    listed = pd.read_csv(formats / "EXPECTED.tsv", sep="\t", keep_default_na=False)
    assert len(listed) >= 29
    for expected in listed[listed.n_features > 0].itertuples():
        table = read(formats / expected.file, expected)
        assert table.shape == (expected.n_samples, expected.n_features), expected.file
        row, column, value = re.fullmatch(
            r"\[(.*?) \| (.*)\] = (.*)", expected.checked_cell
        ).groups()
        cell = table.loc[row, column]
        assert cell == (value if isinstance(cell, str) else pytest.approx(float(value)))
        if total := re.search(r"grand total ([\d.e+]+)", expected.notes):
            assert np.nansum(table) == pytest.approx(float(total[1]), rel=1e-8)
        if missing := re.search(r"missing cells (\d+)", expected.notes):
            assert table.isna().sum().sum() == int(missing[1])


def test_an_empty_geo_series_points_to_its_supplement(formats):
    with pytest.raises(InputError, match="supplementary"):
        read_table(formats / "geo_GSE99709_empty_series_matrix.txt")


def test_geo_characteristics_serve_as_metadata(formats):
    path = formats / "geo_GSE158089_series_matrix.txt"
    assert read_metadata(path).index.equals(read_table(path).index)


@pytest.mark.parametrize(
    ("table", "taxonomy"),
    [
        ("q2_table_movingpictures.qza", "q2_taxonomy_movingpictures.qza"),
        ("mothur_baxter.shared", "mothur_baxter.cons.taxonomy"),
        ("q2_export_tax_soil.tsv", None),
        ("biom1_sparse_humanization.biom", None),
    ],
)
def test_summing_to_a_rank_keeps_every_read(formats, table, taxonomy):
    features = read_table(formats / table)
    phyla = read_table(formats / table, rank="phylum", taxonomy=taxonomy and formats / taxonomy)
    assert {"Firmicutes", "Proteobacteria"} < set(phyla)
    pd.testing.assert_series_equal(phyla.sum(axis=1), features.sum(axis=1))
