"""The default test's p-values and error rates. bench/mediation_errors.py measures them closely."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mmdcore.mediation import find_mediators, npem
from mmdcore.simulate.mediation import OUTCOMES, mediation_scenario, zero_heavy_counts

REFERENCE = Path(__file__).parents[1] / "reference"


def read(name):
    return pd.read_csv(REFERENCE / f"{name}.tsv", sep="\t")


def rates(name, replicates, method="calibrated", taxa=26):
    """The false discovery rate and the power, on small tables."""
    runs = []
    for seed in range(replicates):
        study = mediation_scenario(
            name, outcome=OUTCOMES[seed % 2], taxa=taxa, exposures=16, seed=seed
        )
        m, y, z = np.log1p(study.mediators), study.metadata.outcome, study.metadata.get("covariate")
        table = npem(study.exposures, m, y, covariates=z, method=method, n_jobs=1).table
        hits, truth = table.index[table.q_value <= 0.05], study.true_mediators
        found = hits.isin(truth).sum()
        runs.append(((len(hits) - found) / max(len(hits), 1), found / max(len(truth), 1)))
    return np.mean(runs, axis=0)


@pytest.mark.parametrize(
    ("name", "least_power"),
    [
        ("confounded", 0),
        ("causal", 0),
        ("covariate_treatment", 0),
        ("mixed", 0.65),
        ("passengers", 0.65),
        ("treatment", 0.6),
        ("covariate", 0.35),
    ],
)
def test_error_rate_and_power(name, least_power):
    fdr, power = rates(name, 12)
    assert fdr <= 0.1
    assert power >= least_power


def test_a_published_procedure_fails_under_confounding():
    assert rates("confounded", 6, "UV", taxa=80)[0] >= 0.5


def test_a_bloom_links_no_bystander_to_its_exposure():
    study = mediation_scenario("bloom", outcome="continuous", samples=400, exposures=1, seed=1)
    scaled = find_mediators(study.exposures, study.mediators, study.metadata, outcome="outcome")
    assert list(scaled.table.index[scaled.table.q_value <= 0.05]) == list(study.true_mediators)
    shares = study.mediators.div(study.mediators.sum(axis=1), axis=0)
    by_total = npem(study.exposures, shares, study.metadata.outcome)
    assert scaled.facts["taxa_linked_to_exposure"] <= 2 < by_total.facts["taxa_linked_to_exposure"]


def test_exposure_leg_matches_a_version_with_whole_kernels():
    expected = read("wide_ycont_calibrated").set_index("mediator")
    table = npem(read("small_X"), read("wide_M"), read("small_Y").y_cont).table
    assert_allclose(np.log(table.p_exposure), np.log(expected.alpha_p), rtol=0.01, atol=0.01)
    assert list(table.top_exposure) == list(expected.top_exposure)


@pytest.mark.parametrize("kind", ["numeric", "ordered", "classes", "zero-heavy"])
def test_both_legs_hold_their_size_when_a_covariate_drives_everything(kind):
    rng = np.random.default_rng(0)
    z = rng.normal(size=120)
    m = np.maximum(z[:, None] + rng.normal(size=(120, 300)), 0)

    def driven():
        v = z + rng.normal(size=120)
        return {
            "numeric": v,
            "ordered": pd.qcut(v, 4),
            "classes": pd.qcut(v, 3).as_unordered(),
            "zero-heavy": np.maximum(v, 0),
        }[kind]

    x, y = driven(), driven()
    table = npem(x, m, y, covariates=z).table
    assert (table[["p_exposure", "p_outcome"]] <= 0.05).mean().max() <= 0.09
    assert (npem(x, m[:, :30], y).table.p_exposure <= 0.05).mean() > 0.5


def test_exposure_p_values_are_uniform_under_independence():
    rng = np.random.default_rng(0)
    m = zero_heavy_counts(80, 1, rng).to_numpy() + rng.poisson(0.5, (80, 1))
    p = npem(rng.normal(size=(80, 3000)), m, m).exposures.p_value
    assert stats.kstest(p, "uniform").statistic < 0.05
    assert 0.005 < (p <= 0.01).mean() < 0.017
