"""Quick versions of bench/pathway_errors.py, with room for Monte Carlo error."""

import numpy as np
import pandas as pd
import pytest

import mmdcore as mmd
from mmdcore.simulate import gaussian_design, pathway_scenario

DESIGN = gaussian_design(p=60)
QUICK = {"stability": "none", "n_jobs": 1}


def replicates(name, count, **options):
    rows = []
    for seed in range(count):
        s = pathway_scenario(name, design=DESIGN, seed=seed, **options)
        tables = s.x, s.y, s.x_external, s.m_external
        result = mmd.two_stage(*tables, covariates=s.covariates, m_target=s.m, repeats=1, **QUICK)
        rows.append(result.table)
    return pd.concat(rows)


def most_rejections(level, count):
    return level + 2 * np.sqrt(level * (1 - level) / count)


@pytest.mark.parametrize("options", [{}, {"confounder": True}, {"two_class": True}])
def test_the_level_holds_where_the_published_test_fails(options):
    table = replicates("aligned", 120, **options)
    assert (table["p_value"] < 0.05).mean() <= most_rejections(0.08, 120)
    assert (table["p_debiased"] < 0.05).mean() > most_rejections(0.08, 120)


@pytest.mark.parametrize("name", ["paper", "none", "disjoint", "dense", "gradient"])
def test_the_level_holds_in_the_other_scenarios(name):
    assert (replicates(name, 50)["p_value"] < 0.05).mean() <= most_rejections(0.08, 50)


def test_power_and_coverage():
    table = pd.concat([replicates(name, 70, theta=0.4) for name in ("none", "disjoint")])
    power = (table[["p_value", "p_debiased"]] < 0.05).mean()
    assert power["p_value"] > max(0.6, power["p_debiased"])
    assert ((table["ci_low"] <= 0.4) & (table["ci_high"] >= 0.4)).mean() >= 0.9


def test_a_hidden_confounder_biases_only_the_target_only_estimate():
    table = replicates("none", 40)
    assert table["effect_target_only"].mean() == pytest.approx(0.25, abs=0.07)
    assert table["effect"].mean() == pytest.approx(0, abs=0.07)


def test_predictive_correlation_falls_as_the_cohorts_drift():
    near, far = (replicates("position change", 5, drift=drift) for drift in (0.25, 4))
    assert far["predictive_correlation"].max() < near["predictive_correlation"].min()


def test_support_recovery_improves_with_sample_size():
    def recovered(n_external):
        s = pathway_scenario("selection", design=gaussian_design(), n_external=n_external)
        roles = mmd.two_stage(s.x, s.y, s.x_external, s.m_external, threshold=0.1, **QUICK).roles
        return np.mean(np.isin(np.flatnonzero(s.gamma), roles["microbe"][roles["role"] != "G3"]))

    assert recovered(80) < 0.9 < recovered(300)
