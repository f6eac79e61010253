import json

import numpy as np
import pytest

from mmdcore.prepare import (
    Cohort,
    MediationOptions,
    PathwayOptions,
    prepare_mediation,
    prepare_pathways,
)


def cohort(folder, microbes="species.tsv"):
    optional = [folder / name for name in ("metabolites.tsv", "metadata.tsv")]
    return Cohort(folder / microbes, *(path if path.exists() else None for path in optional))


@pytest.mark.parametrize("subject", ["subject", None])
def test_ihmp_with_prism(cohorts, subject):
    options = PathwayOptions(outcome="fecalcal", log_outcome=True, subject=subject)
    data = prepare_pathways(cohort(cohorts / "ihmp"), [cohort(cohorts / "prism")], options)
    assert len(data.x) == 84
    assert 100 <= data.x.shape[1] <= 120
    assert len(data.status) == 386
    assert data.record.facts["subject"] == "subject"
    assert data.externals[0].x.columns.equals(data.x.columns)
    assert data.m.index.equals(data.x.index)
    assert data.y.index.equals(data.x.index)
    assert any("238 by name" in note for note in data.record.notes)
    dropped = data.record.dropped()
    assert "UNKNOWN" in set(dropped.name)
    left = dropped[(dropped.kind == "sample") & dropped.table.isin(["microbes", "metadata"])]
    assert len(left) + data.record.facts["samples"] == 472
    json.dumps([data.record.facts, data.record.inputs, options.settings()])


@pytest.mark.parametrize(
    ("target", "external", "settings", "people"),
    [
        ("franzosa", "yachida", {"outcome": "Fecal.Calprotectin"}, 153),
        ("dutch", "prism", {"outcome": "Age"}, 65),
        ("ihmp", "kim", {"outcome": "fecalcal", "rank": "genus"}, 84),
    ],
)
def test_other_pairs_join_as_they_are(cohorts, target, external, settings, people):
    other = cohort(cohorts / external, "genera.tsv" if external == "kim" else "species.tsv")
    data = prepare_pathways(cohort(cohorts / target), [other], PathwayOptions(**settings))
    assert len(data.x) == people
    assert data.x.shape[1] >= 35
    assert np.isfinite(data.externals[0].m.to_numpy()).all()
    logged = any("already transformed" in note for note in data.record.notes)
    assert logged == (external == "kim")


def test_samples_in_both_cohorts_leave_the_external_one(cohorts):
    both = Cohort(cohorts / "franzosa/species.tsv", metadata=cohorts / "franzosa/metadata.tsv")
    options = PathwayOptions(outcome="Age", where={"Study.Group": "CD"})
    data = prepare_pathways(both, [cohort(cohorts / "prism")], options)
    assert data.externals[0].x.index.intersection(data.x.index).empty
    assert len(data.externals[0].x) > 50


def test_pouchitis(cohorts):
    where = {"Location": "PPI", "Outcome": ["NP", "AP"], "Antibiotics": "no"}
    files = (cohorts / "pouchitis" / f"{name}.tsv" for name in ("genes", "taxa", "metadata"))
    data = prepare_mediation(*files, MediationOptions(outcome="Outcome", where=where))
    assert data.exposures.shape == (101, 291)
    assert len(data.status) == 503
    # 118 columns pass the prevalence filter, and one of them is Unclassified.
    assert data.status["Unclassified"] == "not a taxon"
    assert data.mediators.shape == (101, 117)
