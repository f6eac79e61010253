import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmdcore import InputError

TABLES = ("microbes", "metabolites", "metadata")


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    ids=st.sampled_from(["S{}", "{:03d}", "10{}", "{}"]),
    total=st.sampled_from([None, 1, 100]),
    rank=st.sampled_from([None, "genus"]),
    in_files=st.booleans(),
)
def test_order_orientation_and_units_change_nothing(
    make_study, assert_same, tmp_path_factory, seed, ids, total, rank, in_files
):
    rng = np.random.default_rng(seed)

    def rearranged(study):
        if total:
            counts = study.microbes
            study = study.having(microbes=total * counts.div(counts.sum(axis=1), axis=0))
        tables = {}
        for name in TABLES:
            table = getattr(study, name).sample(frac=1, random_state=rng)
            table = table.sample(frac=1, axis=1, random_state=rng)
            tables[name] = table = table.T if rng.random() < 0.5 else table
            if in_files:
                tables[name] = tmp_path_factory.mktemp("study") / name
                table.to_csv(tables[name])
        return study.having(**tables)

    target, external = make_study(seed, ids), make_study(seed + 1, ids)
    target.metadata["subject"] = [f"P{i // 2}" for i in range(24)]
    options = {"covariates": ["age", "site"], "rank": rank}
    expected = target.prepare(external, **options)
    found = rearranged(target).prepare(rearranged(external), **options)
    assert_same(found, expected, atol=1e-10 if total else 0)


@pytest.mark.parametrize(
    ("ids", "mangle"),
    [
        ("{:03d}", int),
        ("{:03d}", float),
        ("{}-a", lambda name: "X" + name.replace("-", ".")),
        ("Gut {}", lambda name: name.upper().replace(" ", "_")),
    ],
)
@pytest.mark.parametrize("table", ["microbes", "metabolites"])
def test_ids_that_r_or_a_spreadsheet_changed(make_study, assert_same, ids, mangle, table):
    study = make_study(ids=ids)
    data = study.having(**{table: getattr(study, table).rename(mangle)[::-1]}).prepare()
    assert_same(data, study.prepare())
    assert any("24 ids match" in note for note in data.record.notes)


def test_a_spelling_that_fits_two_ids_joins_neither(study, reasons):
    study.microbes = study.microbes.rename({"S01": "a.1"})
    study.metadata = study.metadata.rename({"S01": "a-1", "S02": "a_1"})
    data = study.prepare()
    assert reasons(data, "sample")["a.1"] == "not in the metadata"
    assert any("check their spelling" in note for note in data.record.notes)


def test_integer_ids_join_text_ids_in_a_file(make_study, assert_same, tmp_path):
    study = make_study(ids="{}")
    study.metadata.to_csv(tmp_path / "metadata.csv", index_label="code")
    frame = study.microbes.rename(int).rename_axis("sample").reset_index()[::-1]
    found = study.having(microbes=frame, metadata=tmp_path / "metadata.csv").prepare()
    assert_same(found, study.prepare())


def test_an_unnamed_count_of_rows_is_not_the_ids(make_study, assert_same):
    study = make_study(ids="{}")
    sheet = study.metadata.rename(int).rename_axis("tube")[::-1].reset_index()
    assert_same(study.having(metadata=sheet).prepare(), study.prepare())
    with pytest.raises(InputError, match="start at 0"):
        study.having(microbes=study.microbes.reset_index(drop=True)).prepare()


def test_a_sheet_of_visits_is_not_joined_to_people_by_row_number(make_study):
    study = make_study(ids="{}")
    study.metadata["subject"] = [i // 2 + 1 for i in range(24)]
    with pytest.raises(InputError, match="duplicate sample ids"):
        study.having(microbes=study.microbes[:12]).prepare()


def test_tables_whose_ids_differ_are_not_joined_by_position(study):
    microbes = study.microbes.rename("gut{}".format).rename_axis("tube").reset_index()
    metadata = study.metadata.rename_axis("tube").reset_index()
    with pytest.raises(InputError, match=r"share no sample ids.*'gutS01'.*'S01'"):
        study.having(microbes=microbes, metadata=metadata).prepare()


@pytest.mark.parametrize(
    ("ids", "features"), [("{}", [f"X{j}" for j in range(1, 61)]), ("1{:02d}", range(90, 150))]
)
def test_numbered_features_are_not_taken_for_the_samples(make_study, ids, features):
    study = make_study(ids=ids)
    counts = np.random.default_rng(0).poisson(20, (24, 60))
    microbes = pd.DataFrame(counts, study.microbes.index, features)
    for table in (microbes, microbes.T):
        assert study.having(microbes=table).prepare().x.shape == (24, 60)


def test_each_table_may_use_another_id_column(study, assert_same):
    expected = study.prepare()
    study.metadata["vial"] = [f"V{i}" for i in range(24, 0, -1)]
    study.metabolites.index = study.metadata["vial"].tolist()
    study.metadata = study.metadata.rename_axis("stool").reset_index().iloc[:, ::-1]
    assert_same(study.prepare(), expected)


def test_pooled_injections_are_not_people(study, external, reasons):
    pooled = external.metabolites[:3].set_axis(["QC", "QC", "Pooled QC 2"])
    external.metabolites = pd.concat([external.metabolites, pooled])
    data = study.prepare(external.having(metadata=None))
    assert reasons(data, "sample") == {"QC": "quality control", "Pooled QC 2": "quality control"}


@pytest.mark.parametrize("table", TABLES)
def test_duplicate_samples_are_refused(study, table):
    spoiled = study.having(**{table: getattr(study, table).rename({"S05": "S02"})})
    with pytest.raises(InputError, match=rf"{table}.*duplicate sample ids 'S02'"):
        spoiled.prepare()


def test_every_sample_is_used_or_listed(study, reasons):
    study.metadata.loc["S01", "crp"] = np.nan
    study.metadata.loc["S02", "age"] = 999
    study.metadata.loc["S03", "site"] = "east"
    study.microbes.loc["S04"] = 0
    study.metabolites.loc["S05"] = np.nan
    study.microbes = study.microbes.drop("S06")
    study.metadata = study.metadata.drop("S07")
    data = study.prepare(covariates="age", missing=999, where={"site": ["north", "south", "west"]})
    assert reasons(data, "sample") == {
        "S01": "no value for crp",
        "S02": "no value for age",
        "S03": "outside site=north,south,west",
        "S04": "no classified taxa",
        "S05": "no metabolite values",
        "S06": "not in the microbes",
        "S07": "not in the metadata",
    }
    assert list(data.x.index) == [f"S{i:02d}" for i in range(8, 25)]
    assert "1 × sample in metadata: no value for crp" in data.record.describe()
