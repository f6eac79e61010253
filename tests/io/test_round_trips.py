"""Random tables, written by other libraries in each dialect, come back as they were."""

import csv
import gzip
import io
import zipfile

import biom
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from mmdcore.io import read_metadata, read_table

AWKWARD = ["1,3-diol", "C16:1 CE*", "5'-AMP", "µ-acid", "a;b", "x|y", 'say "b"', "café au lait"]
ID_STYLES = ["S{}", "{:03d}", "20{}", "{}_2", "P {}-a", "{}E5"]


@st.composite
def tables(draw, gaps=True):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, p = draw(st.integers(3, 40)), draw(st.integers(2, 8))
    values = rng.lognormal(2, 4, (n, p)) * (rng.random((n, p)) < 0.8)
    if draw(st.booleans()):
        values = values.round()
    if gaps and draw(st.booleans()):
        values[1:, 1:][rng.random((n - 1, p - 1)) < 0.2] = np.nan
    ids = [draw(st.shared(st.sampled_from(ID_STYLES))).format(i + 2) for i in rng.permutation(n)]
    return pd.DataFrame(values, ids, rng.permutation(AWKWARD)[:p].tolist())


def assert_same(read, table):
    pd.testing.assert_frame_equal(read, table, rtol=1e-14, atol=0, check_names=False)


def workbook(table):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as book:
        pd.DataFrame(["Measured in March."]).to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
    return buffer.getvalue()


def hdf5(table):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        as_biom(table).to_hdf5(file, "a test")
    return buffer.getvalue()


def artifact(table):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("0a1b/metadata.yaml", "type: FeatureTable[Frequency]")
        archive.writestr("0a1b/data/feature-table.biom", hdf5(table))
    return buffer.getvalue()


def as_biom(table):
    return biom.Table(table.to_numpy().T, list(table.columns), list(table.index))


def mothur(table):
    table = table.rename_axis("Group").reset_index()
    table.insert(0, "label", "0.03")
    table.insert(2, "numOtus", table.shape[1] - 2)
    return table.to_csv(sep="\t", index=False, lineterminator="\t\n")


def bracken(table):
    columns = {"taxonomy_id": range(table.shape[1]), "taxonomy_lvl": "S"}
    for sample, row in table.iterrows():
        columns |= {f"{sample}_num": row, f"{sample}_frac": row / (row.sum() + 1)}
    return pd.DataFrame(columns).to_csv(sep="\t", index_label="name")


def geo(table):
    accessions = "\t".join(f'"{name}"' for name in table.index)
    body = table.T.to_csv(sep="\t", index_label="ID_REF", quoting=csv.QUOTE_NONNUMERIC)
    return (
        f'!Series_title\t"A study"\n\n!Sample_geo_accession\t{accessions}\n'
        f"!series_matrix_table_begin\n{body}!series_matrix_table_end\n"
    )


def metaboanalyst(table):
    labels = pd.DataFrame("case", ["Label"], table.index)
    return pd.concat([labels, table.T]).to_csv(index_label="Sample")


TEXT = {
    "pandas csv": lambda t: t.to_csv(),
    "pandas tsv": lambda t: t.to_csv(sep="\t", index_label="id"),
    "bars": lambda t: t.to_csv(sep="|", index_label="id"),
    "write.csv": lambda t: t.to_csv(quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"),
    "write.csv2": lambda t: t.to_csv(sep=";", decimal=",", na_rep="NA"),
    "write.table": lambda t: t.to_csv(
        sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"
    ),
    "write.table with tabs": lambda t: t.to_csv(sep="\t", index_label=False, na_rep="NA"),
    "titled": lambda t: "Table S1. Levels\n\n" + t.to_csv(index_label="id"),
    "commented": lambda t: "# version 2\n# by script\n" + t.to_csv(sep="\t", index_label="#ID"),
    "padded": lambda t: t.to_csv(index_label="id", lineterminator=",,\r\n") + ",,,\r\n",
}
STORED = {
    "utf-8": str.encode,
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
}
FIXED_LAYOUTS = {
    "biom 1": lambda t: as_biom(t).to_json("a test"),
    "biom 2": hdf5,
    "qza": artifact,
    "qiime export": lambda t: as_biom(t).to_tsv(),
    "mothur": mothur,
    "bracken": bracken,
    "geo": geo,
    "metaboanalyst": metaboanalyst,
}


@pytest.mark.parametrize("dialect", TEXT)
@given(table=tables(), side=st.sampled_from(["rows", "columns"]), how=st.sampled_from(list(STORED)))
def test_delimited_text(saved, dialect, table, side, how):
    text = TEXT[dialect](table if side == "rows" else table.T)
    assert_same(read_table(saved(STORED[how](text)), samples_in=side), table)


@given(table=tables(), side=st.sampled_from(["rows", "columns"]))
def test_workbooks(saved, table, side):
    path = saved(workbook(table if side == "rows" else table.T))
    assert_same(read_table(path, samples_in=side), table)


@pytest.mark.parametrize("layout", FIXED_LAYOUTS)
@given(table=tables(gaps=False))
def test_formats_that_show_their_orientation(saved, layout, table):
    table = table.round(5)  # the library writes six decimals to JSON
    assert_same(read_table(saved(FIXED_LAYOUTS[layout](table))), table)


@given(table=tables(gaps=False))
def test_tables_in_memory(table):
    class Annotated:
        def to_df(self):
            return table

    matrix = scipy.sparse.csr_matrix(table.to_numpy())
    sparse = pd.DataFrame.sparse.from_spmatrix(matrix, table.index, table.columns)
    with_id_column = table.rename_axis("sample").reset_index()
    for given_as in (table.astype("Float64"), sparse, with_id_column, as_biom(table), Annotated()):
        assert_same(read_table(given_as), table)
    assert_same(read_table(table.T, samples_in="columns"), table)


@pytest.mark.parametrize("dialect", TEXT)
@given(table=tables(), how=st.sampled_from(list(STORED)))
def test_metadata(saved, dialect, table, how):
    table["site"] = np.resize(["Zürich", "New York, NY"], len(table))
    assert_same(read_metadata(saved(STORED[how](TEXT[dialect](table)))), table)
