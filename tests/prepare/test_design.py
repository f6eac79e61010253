"""Outcomes, covariates and repeated samples."""

import numpy as np
import pandas as pd
import pytest

from mmdcore import InputError

PEOPLE = [f"P{i // 2:02d}" for i in range(24)]


@pytest.mark.parametrize("heading", ["subject", "Patient ID", "host_subject_id"])
def test_repeated_samples_are_transformed_and_then_averaged(study, heading):
    each = study.prepare(log_outcome=True, covariates="site")
    study.metadata[heading] = PEOPLE
    data = study.prepare(log_outcome=True, covariates="site")
    for name in ("x", "m", "y", "covariates"):
        np.testing.assert_allclose(getattr(data, name), getattr(each, name).groupby(PEOPLE).mean())
    np.testing.assert_allclose(each.y, np.log(study.metadata.crp))
    assert any(f"'{heading}' repeat" in note for note in data.record.notes)


def test_the_choice_of_people_can_be_overridden(study):
    study.metadata["household"] = PEOPLE
    assert len(study.prepare().x) == 24
    assert len(study.prepare(subject="household").x) == 12
    study.metadata["subject"] = PEOPLE
    assert len(study.prepare(independent_samples=True).x) == 24


def test_columns_that_name_nobody(study):
    study.metadata["patient"] = ["yes", "no"] * 12
    study.metadata["donor"] = ["D1", "D2"] * 12
    assert study.prepare().record.facts["subject"] is None


def test_repeats_are_sought_after_where(study):
    study.metadata["subject"] = PEOPLE
    data = study.prepare(where={"diagnosis": "IBD"})
    assert (len(data.x), data.record.facts["subject"]) == (12, None)


def test_external_samples_keep_their_person(study, external):
    external.metadata["participant"] = [f"P{i // 3}" for i in range(30)]
    cohort = study.prepare(external).externals[0]
    assert cohort.groups.to_dict() == external.metadata.participant.to_dict()
    assert len(cohort.x) == 30


def test_a_class_that_changes_within_a_person_needs_the_earliest_sample(study):
    study.metadata["subject"] = PEOPLE
    study.metadata["week"] = [2, 10, 10, 2] * 6
    with pytest.raises(InputError, match=r"changes within 12 of 12 people.*--earliest"):
        study.prepare(outcome="diagnosis")
    assert study.prepare(outcome="diagnosis", earliest="week").y.tolist() == [1, 0] * 6
    study.metadata["week"] = ["01/02/2024", "02/01/2024"] * 12
    with pytest.raises(InputError, match="'01/02/2024' cannot be put in order"):
        study.prepare(outcome="diagnosis", earliest="week")


def test_controls_are_the_reference_unless_another_is_named(study):
    assert study.prepare(outcome="diagnosis").y.tolist() == [1, 0] * 12
    assert study.prepare(outcome="diagnosis", reference="IBD").y.tolist() == [0, 1] * 12


def test_ordered_classes_are_steps(study):
    data = study.prepare(outcome="site", ordered={"site": ["west", "north", "south"]})
    assert data.y.tolist() == [1, 2, 0] * 8


def test_covariates_become_independent_columns(study, reasons):
    study.metadata = study.metadata.assign(months=12 * study.metadata.age, lab=1, arm=[1, 2, 3] * 8)
    data = study.prepare(covariates=["age", "months", "lab", "arm"], categorical="arm")
    arms = pd.get_dummies(study.metadata.arm, prefix="arm", prefix_sep="=", dtype=float)
    expected = study.metadata[["age"]].join(arms.iloc[:, 1:])
    pd.testing.assert_frame_equal(data.covariates, expected)
    assert set(reasons(data, "covariate")) == {"months", "lab"}


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        (("crp", "<0.5"), {}, r"sample 'S03', column 'crp': '<0.5' is not a number.*--missing"),
        (("crp", np.inf), {}, "sample 'S03', column 'crp': the value is infinite"),
        (("crp", 0), {"log_outcome": True}, "sample 'S03', column 'crp': 0 has no log"),
        (("site", "West"), {"covariates": "site"}, "'West' looks like another spelling of 'west'"),
        (("site", "West"), {"where": {"site": "west"}}, "another spelling"),
        (None, {"outcome": "crpp"}, "no column 'crpp'. Did you mean 'crp'"),
        (None, {"outcome": "site"}, "3 classes.*--where site="),
        (None, {"where": {"site": "east"}}, "--where site=east leaves no samples.*'north'"),
        (None, {"where": {"site": "west"}}, "8 are left.*16 from metadata: outside site=west"),
        (None, {"outcome": "diagnosis", "where": {"diagnosis": "IBD"}}, "is constant"),
        (None, {"covariates": "crp"}, "'crp' is the outcome"),
        (None, {"prevalence": 10}, "share from 0 to 1"),
        (None, {"transformed": "metabolome"}, "no table 'metabolome'"),
    ],
)
def test_refusals(study, cell, options, message):
    if cell:
        study.metadata = study.metadata.astype(object)
        study.metadata.loc["S03", cell[0]] = cell[1]
    with pytest.raises(InputError, match=message):
        study.prepare(**options)
