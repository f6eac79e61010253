"""Sample splitting and MiRKAT."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import mmdcore as mmd
from mmdcore.pathways.mirkat import chance_positive


def test_splitting_finds_an_effect_and_resists_a_hidden_confounder(study):
    hidden = np.random.default_rng(0).normal(size=200)
    m = study.m.assign(inert=study.m["inert"] + hidden)
    result = mmd.sample_splitting(study.x, study.y + 1.5 * hidden + study.m["active"], m, splits=7)
    table = result.table
    assert result.hits.index.tolist() == ["active"]
    assert table.at["active", "ci_low"] < 1.8 < table.at["active", "ci_high"]
    assert table.at["inert", "p_target_only"] < 1e-3
    assert table.at["inert", "p_value"] > 0.1
    assert table.at["noise", "status"] == "not predicted by the microbes"
    assert set(result.roles.dropna()["metabolite"]) == {"active"}


def test_splitting_says_when_the_halves_are_too_small(study):
    with pytest.raises(mmd.InputError, match="needs a larger study"):
        mmd.sample_splitting(study.x[:15], study.y[:15], study.m[:15])


@pytest.mark.parametrize("ratio", [0.3, 1, 1.2, 3, 12])
def test_the_saddlepoint_matches_the_f_distribution(ratio):
    weights = np.r_[np.full(5, 1 / 5), np.full(40, -ratio / 40)]
    assert chance_positive(weights[None])[0] == pytest.approx(stats.f.sf(ratio, 5, 40), rel=0.03)


def test_mirkat_matches_permutations():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(80, 15)) * np.geomspace(1, 0.2, 15)
    m = np.outer(x[:, 0], [0, 0.15, 0.3]) + rng.normal(size=(80, 3))
    x, m = x - x.mean(axis=0), m - m.mean(axis=0)
    for column, p_value in zip(m.T, mmd.mirkat(x, m)["p_value"], strict=True):
        shuffled = rng.permuted(np.tile(column, (20_000, 1)), axis=1)
        expected = np.mean(np.sum((shuffled @ x) ** 2, axis=1) >= np.sum((column @ x) ** 2))
        assert p_value == pytest.approx(expected, rel=0.15, abs=0.002)


def test_mirkat_takes_distances_and_covariates(study):
    x, m = study.x.to_numpy(), study.m.assign(flat=1.0).to_numpy()
    from_table = mmd.mirkat(x, m, covariates=x[:, :8])
    from_distances = mmd.mirkat(cdist(x, x), m, covariates=x[:, :8], distances=True)
    np.testing.assert_allclose(from_distances["p_value"], from_table["p_value"], rtol=1e-6)
    assert (from_table["p_value"] < 0.01).tolist() == [False, True, False, False]
    assert from_table.at[3, "status"] == "constant"


def test_splitting_keeps_a_rare_class_in_both_halves(study):
    cases = (study.y.rank() > 197).astype(float)
    table = mmd.sample_splitting(study.x, cases, study.m, stability="none").table
    assert table.at["active", "splits_tested"] == 21


def test_target_only_holds_its_level_where_the_published_p_value_does_not():
    rng, tables = np.random.default_rng(0), []
    x = mmd.simulate.gaussian_design(80, 1, 60)[0]
    m = mmd.simulate.decoy_metabolites(x, 50)
    for _ in range(100):
        y = x[:, rng.choice(60, 5)] @ rng.choice([-0.4, 0.4], 5) + rng.normal(size=80)
        tables.append(mmd.target_only(x, y, m, stability="none", n_jobs=1).table)
    rates = np.mean([(table[["p_value", "p_debiased"]] < 0.05).mean() for table in tables], axis=0)
    assert rates[0] <= 0.06 < rates[1]
