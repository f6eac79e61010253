import numpy as np
import pandas as pd
import pytest

from mmdcore import InputError


def log_ratios(counts, kept):
    logs = np.log(counts.div(counts.sum(axis=1), axis=0)[kept] + 1e-5)
    return logs.sub(logs.mean(axis=1), axis=0)


def lineage(species):
    return f"k__Bacteria|f__Family|g__{species.split('_')[0]}|s__{species}"


def test_log_ratios_are_over_the_same_taxa_in_every_cohort(study, external):
    study.microbes.iloc[2:, 0] = 0
    external.microbes.iloc[2:, 1] = 0
    external.microbes = external.microbes.drop(columns="Blautia_longa")
    kept = study.microbes.columns[3:]
    target = study.having(microbes=study.microbes.assign(UNKNOWN=500))
    data = target.prepare(external)
    pd.testing.assert_frame_equal(data.x, log_ratios(study.microbes, kept))
    pd.testing.assert_frame_equal(data.externals[0].x, log_ratios(external.microbes, kept))
    dropped = data.record.dropped().query("table == 'microbes'")
    assert dict(zip(dropped.name, dropped.reason, strict=True)) == {
        "UNKNOWN": "not a taxon",
        "Blautia_alba": "rare",
        "Blautia_brevis": "rare in another cohort",
        "Blautia_longa": "not in the other cohort",
    }
    share = (study.microbes.Blautia_longa / study.microbes.sum(axis=1)).mean()
    assert data.record.facts["abundance_matched"] == pytest.approx(1 - share, abs=1e-4)
    assert f"largest unmatched are Blautia_longa ({share:.1%})" in data.record.describe()


@pytest.mark.parametrize("rank", [None, "species", "genus"])
@pytest.mark.parametrize("spell", [lineage, lambda name: name.replace("_", ".")])
def test_taxa_match_however_they_are_written(study, external, assert_same, spell, rank):
    respelled = external.having(microbes=external.microbes.rename(columns=spell))
    assert_same(study.prepare(respelled, rank=rank), study.prepare(external, rank=rank))


def test_species_are_summed_to_meet_a_table_of_genera(study, external):
    def genera(table):
        return table.T.groupby(lambda name: name.split("_")[0]).sum().T

    external.microbes = genera(external.microbes)
    with pytest.raises(InputError, match=r"shares 0 taxa.*'Blautia_alba'.*'Blautia'.*--rank"):
        study.prepare(external)
    data = study.prepare(external, rank="genus")
    expected = log_ratios(genera(study.microbes), external.microbes.columns)
    pd.testing.assert_frame_equal(data.x, expected)


def test_a_rename_table_joins_renamed_species(study, external, assert_same, tmp_path):
    expected = study.prepare(external)
    external.microbes = external.microbes.rename(columns={"Prevotella_alba": "Segatella_alba"})
    assert study.prepare(external).x.shape[1] == 11
    (tmp_path / "names.csv").write_text("old,new\nSegatella alba,Prevotella alba\n")
    assert_same(study.prepare(external, rename=tmp_path / "names.csv"), expected)


def test_numbered_features_are_not_matched_across_studies(study, external):
    for cohort in (study, external):
        cohort.microbes.columns = [f"ASV{j}" for j in range(12)]
    with pytest.raises(InputError, match="numbers its own features"):
        study.prepare(external)
    assert study.prepare(external, shared_feature_ids=True).x.shape[1] == 12


def test_facts_about_the_samples_are_not_taxa(study, assert_same, reasons):
    mixed = study.having(microbes=study.microbes.join(study.metadata)).prepare()
    assert_same(mixed, study.prepare())
    assert set(reasons(mixed, "taxon")) == {"crp", "age"}


def test_log_ratios_are_not_transformed_again(study, external, assert_same):
    ready = study.having(microbes=log_ratios(study.microbes, study.microbes.columns))
    external.microbes = external.microbes.iloc[:, 2:]
    assert_same(ready.prepare(external, transformed="microbes"), study.prepare(external))
    with pytest.raises(InputError, match="confirm that they are natural logs"):
        ready.prepare(external)
    logged = study.having(microbes=np.log1p(study.microbes))
    pd.testing.assert_frame_equal(logged.prepare(transformed="microbes").x, logged.microbes)
    with pytest.raises(InputError, match="not to centred log-ratios"):
        logged.prepare(external, transformed="microbes")


def test_the_targets_own_samples_leave_an_external_cohort(study, external, make_study, reasons):
    both = external.having(
        microbes=pd.concat([study.microbes, external.microbes]),
        metabolites=pd.concat([study.metabolites, external.metabolites]),
        metadata=None,
    )
    data = study.prepare(both)
    assert reasons(data, "sample") == dict.fromkeys(study.microbes.index, "also in the target")
    assert len(study.prepare(make_study(seed=5)).externals[0].x) == 24


def test_a_cohort_with_few_shared_taxa_does_not_spoil_another(study, external, make_study):
    poor = make_study(seed=2, ids="F{}")
    data = study.prepare(poor.having(microbes=poor.microbes.iloc[:, :4]), external)
    assert data.x.shape[1] == 12
    assert [cohort.x.any().sum() for cohort in data.externals] == [4, 12]
    pd.testing.assert_frame_equal(data.externals[1].x, study.prepare(external).externals[0].x)


@pytest.mark.parametrize(("value", "fault"), [(-3, "-3 is negative"), (np.inf, "inf is infinite")])
def test_impossible_counts_are_refused(study, value, fault):
    study.microbes.loc["S02", "Dorea_alba"] = value
    with pytest.raises(InputError, match=f"microbes.*sample 'S02', feature 'Dorea_alba': {fault}"):
        study.prepare()


def test_a_filter_that_leaves_nothing_is_named(study):
    with pytest.raises(InputError, match="--prevalence 1 leaves 0 of the 12 taxa"):
        study.prepare(prevalence=1)
