import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mmdcore import InputError
from mmdcore.simulate.mediation import SCENARIOS, mediation_scenario
from mmdcore.simulate.mediation_paper import NPEM_STUDIES, npem_study


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_scenario_is_seeded_and_plants_its_mediators(name):
    study = mediation_scenario(name, seed=1)
    assert_frame_equal(study.mediators, mediation_scenario(name, seed=1).mediators)
    assert list(study.truth.index) == list(study.mediators.columns)
    assert len(study.true_mediators) == len(SCENARIOS[name].mediators)
    assert study.metadata.outcome.value_counts().nunique() == 1


def test_each_role_has_the_legs_that_it_claims():
    study = mediation_scenario("linear", outcome="continuous", samples=3000)
    logs, x = np.log1p(study.mediators), study.exposures
    design = np.column_stack([np.ones(3000), x, logs / logs.std(ddof=0)])
    effects = np.linalg.lstsq(design, study.metadata.outcome)[0][-logs.shape[1] :]
    expected = study.truth.role.map({"mediator": 1, "causal": 0.7}).fillna(0)
    np.testing.assert_allclose(effects, expected, atol=0.06)
    for taxon, exposure in study.truth.exposure[study.truth.exposure != ""].items():
        assert logs[taxon].corr(x[exposure]) > 0.4


def test_planting_in_your_own_table_only_reorders_its_columns():
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(1, (160, 20)) * 1.0).add_prefix("mine")
    planted = mediation_scenario("presence", counts=counts).mediators[counts.columns]
    np.testing.assert_array_equal(np.sort(planted, axis=0), np.sort(counts, axis=0))


def test_depth_follows_the_outcome():
    study = mediation_scenario("depth", outcome="continuous")
    assert np.log(study.mediators.sum(axis=1)).corr(study.metadata.outcome) > 0.5


def test_the_papers_studies_have_their_zeros_and_signal():
    study = npem_study(per_group=2000, zeros=0.5, signal=0.5)
    assert (study.mediators == 0).mean(axis=None) == pytest.approx(0.5, abs=0.01)
    assert list(study.truth.index.get_indexer(study.true_mediators)) == [
        *range(10),
        *range(150, 160),
    ]
    by_group = study.exposures.groupby(study.metadata.outcome, observed=True)
    spread = by_group.std().mean()
    np.testing.assert_allclose(spread, np.repeat([0.5, 2], 150), rtol=0.05)
    shifts = by_group.mean().diff().iloc[1] / spread
    np.testing.assert_allclose(shifts, 0.5 * (np.arange(300) % 150 < 20), atol=0.12)
    for settings in NPEM_STUDIES.values():
        assert all(npem_study(**each).mediators.shape[1] == 300 for each in settings)


@pytest.mark.parametrize(
    ("draw", "options", "message"),
    [
        (mediation_scenario, {"name": "other"}, "no scenario"),
        (mediation_scenario, {"outcome": "ordered"}, "two-class"),
        (mediation_scenario, {"taxa": 3}, "needs 12 taxa"),
        (mediation_scenario, {"counts": -np.ones((20, 20))}, "negative"),
        (mediation_scenario, {"exposure_table": np.ones((20, 2))}, "varies"),
        (npem_study, {"zeros": 80}, "between 0 and 1"),
        (npem_study, {"signal": np.nan}, "signal"),
    ],
)
def test_bad_input_names_its_cause(draw, options, message):
    with pytest.raises(InputError, match=message):
        draw(**options)
