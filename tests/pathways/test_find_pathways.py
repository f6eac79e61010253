import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mmdcore as mmd
from mmdcore.prepare import PathwayOptions, prepare_pathways

OUTCOME = {"outcome": "inflammation", "log_outcome": True}


@pytest.fixture(scope="module")
def demo():
    tables = mmd.simulate.demo_tables()
    return {name[14:-4]: table for name, table in tables.items() if name.startswith("pathways")}


def cohorts_of(tables):
    return (
        mmd.Cohort(tables["microbes"], tables["metabolites"], tables["metadata"]),
        mmd.Cohort(tables["external_microbes"], tables["external_metabolites"]),
    )


def real(cohorts, target, external, metadata="metadata.tsv"):
    return (
        mmd.Cohort(cohorts / target / "species.tsv", metadata=cohorts / target / metadata),
        mmd.Cohort(cohorts / external / "species.tsv", cohorts / external / "metabolites.tsv"),
    )


def test_every_metabolite_keeps_its_row_and_every_loss_is_listed(demo):
    given = demo["external_metabolites"].iloc[:, ::-1].assign(unseen=0.0)
    result = mmd.find_pathways(*cohorts_of(demo | {"external_metabolites": given}), **OUTCOME)
    assert result.table.index.tolist() == given.columns.tolist()
    untested = result.table.index[result.table["status"] != "ok"]
    assert "unseen" in untested
    assert set(untested) <= set(result.dropped["name"])
    assert set(result.hits.index) == set(demo["truth"].query("role == 'affects the outcome'").index)


def test_percent_in_another_order_gives_the_result_of_counts(demo):
    percent = 100 * demo["microbes"].div(demo["microbes"].sum(axis=1), axis=0)
    changed = demo | {"microbes": percent.iloc[::-1, ::-1].T, "metadata": demo["metadata"][::-1]}
    found, expected = (
        mmd.find_pathways(*cohorts_of(tables), **OUTCOME, repeats=1) for tables in (changed, demo)
    )
    assert_frame_equal(found.table, expected.table, rtol=1e-5)


def test_one_cohort_is_labelled_and_can_be_screened(demo):
    result = mmd.find_pathways(
        cohorts_of(demo)[0], **OUTCOME, regulated_only=True, stability="none"
    )
    assert result.method == "target-only"
    assert "associations" in result.notes[0]
    screened = result.table["status"].str.contains("MiRKAT")
    assert screened[demo["truth"]["role"].str.contains("not made")].mean() > 0.8
    assert result.table.loc[screened, "p_value"].isna().all()
    assert result.table.loc[~screened, "p_mirkat"].max() <= 0.05


def test_a_stand_in_is_compared_and_named(demo):
    absent = demo["external_metabolites"].columns.difference(demo["metabolites"].columns)[0]
    stand_in = demo["metabolites"].columns[0]
    result = mmd.find_pathways(
        *cohorts_of(demo), **OUTCOME, stand_ins={absent: stand_in}, repeats=1
    )
    assert result.table.at[absent, "measured_as"] == stand_in
    assert result.table.at[absent, "p_target_only"] == result.table.at[stand_in, "p_target_only"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"method": "splitting"}, "uses one cohort"), ({"prevalance": 0.2}, "Did you mean")],
)
def test_bad_options_are_named(demo, options, message):
    with pytest.raises(mmd.InputError, match=message):
        mmd.find_pathways(*cohorts_of(demo), **OUTCOME, **options)


@pytest.mark.parametrize(
    ("target", "external", "options"),
    [
        ("franzosa", "yachida", {"outcome": "Age"}),
        ("dutch", "prism", {"outcome": "Age"}),
        ("ihmp", "prism", {"outcome": "CRP", "log_outcome": True}),
    ],
)
def test_real_cohorts_run_from_their_files(cohorts, target, external, options):
    metadata = "crp.tsv" if target == "ihmp" else "metadata.tsv"
    result = mmd.find_pathways(*real(cohorts, target, external, metadata), **options, repeats=1)
    assert len(result.ranked) > 100


def test_species_meet_genera_at_genus_rank(cohorts):
    target = real(cohorts, "ihmp", "prism")[0]
    kim = mmd.Cohort(cohorts / "kim/genera.tsv", cohorts / "kim/metabolites.tsv")
    result = mmd.find_pathways(target, kim, outcome="fecalcal", rank="genus", repeats=1)
    assert len(result.table) == 462
    assert len(result.ranked) > 50


@pytest.mark.parametrize(
    "outcome",
    [
        {"outcome": "Fecal.Calprotectin", "log_outcome": True},
        {"outcome": "Study.Group", "where": {"Study.Group": ["CD", "Control"]}},
    ],
)
def test_decoys_are_rarely_rejected_against_a_real_outcome(cohorts, outcome):
    target, external = real(cohorts, "franzosa", "yachida")
    data = prepare_pathways(target, [external], PathwayOptions(**outcome))
    decoys = mmd.simulate.decoy_metabolites(data.externals[0].x, 600)
    table = mmd.two_stage(data.x, data.y, data.externals[0].x, decoys, repeats=1).table
    assert (table["p_value"] < 0.05).mean() <= 0.06


def test_noise_shared_by_a_persons_samples_is_not_evidence(cohorts):
    target, external = real(cohorts, "ihmp", "prism")
    people = mmd.read_metadata(target.metadata)["subject"]
    rates = []
    for seed in range(4):
        noise = np.random.default_rng(seed).normal(size=people.nunique())[pd.factorize(people)[0]]
        cohort = mmd.Cohort(target.microbes, metadata=people.to_frame().assign(noise=noise))
        result = mmd.find_pathways(cohort, external, outcome="noise", repeats=1)
        rates.append((result.ranked["p_value"] < 0.05).mean())
    assert result.facts["people"] <= 106
    assert np.mean(rates) <= 0.06


def test_a_useless_cohort_with_fewer_taxa_changes_nothing(demo):
    target, good = cohorts_of(demo)
    noise = np.random.default_rng(0).lognormal(10, 2, (len(good.metabolites), 1))
    metabolites = pd.DataFrame(noise, good.metabolites.index, good.metabolites.columns[:1])
    useless = mmd.Cohort(good.microbes.iloc[:, :90], metabolites)
    alone, both = (mmd.find_pathways(target, e, **OUTCOME).table for e in (good, [useless, good]))
    assert_frame_equal(both[alone.columns], alone)


@pytest.mark.parametrize("described", [True, False])
def test_later_visits_of_the_targets_people_are_no_external_cohort(cohorts, described):
    species, metabolites, metadata = (
        cohorts / f"ihmp/{name}.tsv" for name in ("species", "metabolites", "metadata")
    )
    people = mmd.read_metadata(metadata)["subject"]
    first = ~people.duplicated() & people.isin(people.unique()[:50])
    later = mmd.read_table(species).drop(people.index[first])
    record = mmd.check_pathways(
        mmd.Cohort(mmd.read_table(species).loc[people.index[first]], None, metadata),
        mmd.Cohort(later, metabolites, metadata if described else None),
        outcome="week_num",
    )
    dropped = record.dropped().query("table == 'external_microbes' and kind == 'sample'")["name"]
    assert set(later.index[people[later.index].isin(people[first])]) <= set(dropped)
    assert record.facts["externals"][0]["samples"] > 200
    assert any("has no metadata" in note for note in record.notes) != described
