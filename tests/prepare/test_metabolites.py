import numpy as np
import pandas as pd
import pytest

from mmdcore import InputError


def assert_standardised(found, values):
    expected = (values - values.mean()) / values.std()
    pd.testing.assert_frame_equal(found, expected, check_like=True)


@pytest.mark.parametrize("absent", [0, np.nan])
def test_non_detects_become_half_the_smallest_value(study, absent):
    filled = study.metabolites.copy()
    filled.iloc[:12, 0] = filled.iloc[12:, 0].min() / 2
    study.metabolites.iloc[:12, 0] = absent
    assert_standardised(study.prepare().m, np.log(filled))


def test_a_bad_metabolite_gets_a_status(study, reasons):
    study.metabolites.iloc[:13, 0] = 0
    study.metabolites.iloc[:, 1] = 7
    study.metabolites.iloc[3, 2] = np.inf
    data = study.prepare()
    assert data.status.index.equals(study.metabolites.columns)
    assert data.status.tolist() == ["rarely detected", "constant", "infinite value", "ok", "ok"]
    assert reasons(data, "metabolite") == data.status[:3].to_dict()


def test_a_filter_that_leaves_nothing_is_named(study):
    study.metabolites = study.metabolites.mask(np.eye(24, 5, dtype=bool), 0)
    with pytest.raises(InputError, match=r"5 from metabolites: rarely detected.*--detection"):
        study.prepare(detection=1)


@pytest.mark.parametrize("transform", [np.log, np.log2, np.log10, lambda m: np.log(m / m.median())])
def test_logs_are_not_logged_again(study, assert_same, transform):
    logged = study.having(metabolites=transform(study.metabolites))
    assert_same(logged.prepare(), study.prepare())


def test_small_concentrations_are_logged(study, assert_same):
    assert_same(study.having(metabolites=study.metabolites / 2000).prepare(), study.prepare())


def test_zeros_among_negative_values_are_real(study):
    study.metabolites = np.log(study.metabolites / 3000).round()
    assert_standardised(study.prepare().m, study.metabolites)


def test_a_stray_negative_intensity_needs_a_decision(study, assert_same):
    study.metabolites.iloc[0, 0] = 0
    expected = study.prepare()
    study.metabolites.iloc[0, 0] = -12.5
    with pytest.raises(InputError, match=r"'S01', feature 'butyrate'.*--untransformed metabolites"):
        study.prepare()
    assert_same(study.prepare(untransformed="metabolites"), expected)


def test_near_names_are_suggested_and_not_joined(study, external):
    study.metabolites = study.metabolites.drop(columns="C16:1 CE*")
    study.metabolites = study.metabolites.rename(columns={"cholic acid": "Cholate"})
    data = study.prepare(external)
    assert list(data.m) == ["C16:1 CE", "butyrate", "serine"]
    assert "'cholic acid=Cholate'" in data.record.describe()
    data = study.prepare(external, stand_ins={"cholic acid": "Cholate"})
    assert data.measured_as["cholic acid"] == "Cholate"
    assert np.corrcoef(data.m["cholic acid"], np.log(study.metabolites.Cholate))[0, 1] > 0.999999
    with pytest.raises(InputError, match="Did you mean 'Cholate'"):
        study.prepare(external, stand_ins={"cholic acid": "cholate"})


def test_ids_join_only_one_to_one(study, external, tmp_path):
    study.metabolites.columns = ["C4", "peak 1", "peak 2", "CA", "Ser"]
    (tmp_path / "ids.csv").write_text(
        "name,HMDB,KEGG\nbutyrate,HMDB00039,\nC4,HMDB0000039,\nserine,,C00065\nSer,,C00065\n"
        "C16:1 CE,HMDB0000658,\nC16:1 CE*,HMDB0000658,\npeak 1,HMDB0000658,\n"
    )
    data = study.prepare(external, metabolite_ids=tmp_path / "ids.csv")
    assert data.measured_as.to_dict() == {"butyrate": "C4", "serine": "Ser"}
    assert "Ids fit more than one metabolite" in data.record.describe()
