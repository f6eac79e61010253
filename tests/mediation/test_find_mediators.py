import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from mmdcore import InputError
from mmdcore.mediation import check_mediators, find_mediators, npem
from mmdcore.prepare.depth import scale_to_common_depth
from mmdcore.simulate.mediation import mediation_scenario


@pytest.fixture(scope="module")
def study():
    return mediation_scenario("treatment", outcome="continuous", taxa=25, seed=0)


@pytest.fixture(scope="module")
def metadata(study):
    return study.metadata.join(study.exposures)


def hits(result):
    return set(result.table.index[result.table.q_value <= 0.05])


def test_a_treatment_in_the_metadata_from_files(study, metadata, tmp_path):
    counts = study.mediators.assign(scarce=[5] + [0] * 159)
    counts.T.to_csv(tmp_path / "taxa.tsv", sep="\t")
    metadata.to_csv(tmp_path / "metadata.csv")
    files = tmp_path / "taxa.tsv", tmp_path / "metadata.csv"
    result = find_mediators("arm", *files, outcome="outcome")
    assert hits(result) == set(study.true_mediators)
    assert list(result.table.index) == list(counts.columns)
    assert result.table.status["scarce"] == "rare"
    assert set(result.table.direction_exposure[study.true_mediators]) == {"up"}
    assert "Directions for 'arm' compare drug with placebo." in result.notes
    assert result.facts["covariates"] == ["log depth"]
    assert result.settings["exposures"] == ["arm"]
    json.dumps([result.settings, result.facts, result.inputs])

    checked = check_mediators("arm", *files, outcome="outcome")
    assert checked.facts.items() <= result.facts.items()
    assert_frame_equal(checked.dropped(), result.dropped)


def test_a_table_with_negative_values_is_used_as_it_is(study, metadata):
    logs = np.log(study.mediators + 0.5)
    found = find_mediators(["arm"], logs, metadata, outcome="outcome")
    assert_allclose(found.table.p_value, npem(metadata.arm, logs, metadata.outcome).table.p_value)


def test_a_lone_mediator_keeps_its_zeros(study, metadata):
    lone = study.mediators[study.true_mediators[:1]]
    found = find_mediators("arm", lone, metadata, outcome="outcome")
    assert found.facts["people"] == 160
    assert hits(found) == set(lone)


def test_a_person_counts_once(study, metadata):
    def twice(table):
        return pd.concat([table, table.add_suffix("_again", axis=0)])

    people = twice(metadata.assign(person=metadata.index))
    found = find_mediators(
        "arm", twice(study.mediators), people, outcome="outcome", subject="person"
    )
    once = find_mediators("arm", study.mediators, metadata, outcome="outcome")
    assert (found.facts["samples"], found.facts["people"]) == (320, 160)
    assert_allclose(found.table.p_value, once.table.p_value, rtol=1e-6)


def test_the_fold_change_filter_drops_flat_genes_and_warns():
    study = mediation_scenario("confounded", taxa=10, exposures=30)
    tables = study.exposures, study.mediators, study.metadata
    means = study.exposures.groupby(study.metadata.outcome, observed=True).mean()
    found = find_mediators(*tables, outcome="outcome", fold_change=0.5)
    assert set(found.exposures.index) == set(means.columns[means.diff().abs().max() >= 0.5])
    assert any("looks at the outcome" in note for note in found.notes)


def test_published_procedures_take_no_covariates(study, metadata):
    found = find_mediators("arm", study.mediators, metadata, outcome="outcome", method="bvs")
    assert (found.method, found.facts["covariates"]) == ("BVS", [])
    with pytest.raises(InputError, match="cannot adjust"):
        check_mediators("arm", None, None, outcome="outcome", covariates="age", method="UV")


def test_scaling_undoes_depth_and_ignores_a_bloom():
    rng = np.random.default_rng(0)
    profile, depth = rng.integers(1, 100, 30), rng.integers(1, 50, (40, 1))
    counts = pd.DataFrame(profile * depth * 1.0)
    counts.iloc[::2, 0] *= 1000
    scaled, log_depth = scale_to_common_depth(counts)
    assert_allclose(scaled.iloc[:, 1:] / scaled.iloc[0, 1:], 1)
    assert_allclose(log_depth, np.log(counts.sum(axis=1)))
    shares, none = scale_to_common_depth(counts.div(counts.sum(axis=1), axis=0))
    assert_allclose(shares / shares.iloc[0, 1], scaled / scaled.iloc[0, 1])
    assert none is None


@pytest.mark.parametrize("method", ["calibrated", "BVS"])
def test_the_papers_patients(cohorts, method):
    files = (cohorts / "pouchitis" / f"{name}.tsv" for name in ("genes", "taxa", "metadata"))
    where = {"Location": "PPI", "Outcome": ["NP", "AP"], "Antibiotics": "no"}
    result = find_mediators(*files, outcome="Outcome", where=where, method=method)
    assert (len(result.table), result.facts["people"]) == (503, 101)
    assert result.table.p_value.count() == result.facts["taxa"] == 117


def test_a_column_cannot_be_exposure_and_covariate():
    study = mediation_scenario("null")
    metadata = study.metadata.assign(arm=np.resize(["drug", "placebo"], len(study.metadata)))
    with pytest.raises(InputError, match="both an exposure and a covariate"):
        find_mediators(["arm"], study.mediators, metadata, outcome="outcome", covariates=["arm"])
