import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats

import mmdcore as mmd


def test_finds_the_planted_effect_and_roles(study):
    result = mmd.two_stage(*study.tables)
    assert result.hits.index.tolist() == ["active"]
    assert result.table.at["active", "ci_low"] < 0.8 < result.table.at["active", "ci_high"]
    assert result.table.at["active", "prediction_r2"] == pytest.approx(2 / 3, abs=0.08)
    roles = result.roles[result.roles["metabolite"] == "active"].set_index("microbe")
    assert roles.loc[["taxon 00", "taxon 05", "taxon 39"], "role"].tolist() == ["G1", "G2", "G3"]
    assert roles.loc["taxon 05", "gamma_stability"] > 0.9 > roles.loc["taxon 05", "beta_stability"]
    assert roles.loc["taxon 39", "beta_stability"] > 0.9 > roles.loc["taxon 39", "gamma_stability"]


@pytest.mark.parametrize(
    ("stability", "expected"),
    [("hits", {"active"}), ("all", {"active", "inert"}), ("none", set()), (["inert"], {"inert"})],
)
def test_stability_is_computed_on_request(study, stability, expected):
    roles = mmd.two_stage(*study.tables, stability=stability, resamples=4).roles
    assert set(roles.dropna()["metabolite"]) == expected


def test_bad_metabolites_get_a_status_and_no_place_in_the_correction(study):
    m = study.m_external.assign(flat=3.0, gap=study.m_external["active"], huge=1e200)
    m.loc[m.index[5], "gap"] = np.nan
    table = mmd.two_stage(study.x, study.y, study.x_external, m).table
    assert table["status"].tolist() == [
        "ok",
        "ok",
        "not predicted by the microbes",
        "constant",
        "missing or infinite values",
        "values too large or small",
    ]
    assert table.iloc[2:][["p_value", "q_value", "p_debiased"]].isna().all(axis=None)
    np.testing.assert_allclose(
        table["q_value"][:2], stats.false_discovery_control(table["p_value"][:2])
    )


def test_a_screen_with_nothing_to_test_still_has_its_rows(study):
    result = mmd.two_stage(study.x, study.y, study.x_external, study.m_external["noise"])
    assert result.table.index.tolist() == ["noise"]
    assert result.ranked.empty
    assert result.roles.empty


def test_order_of_rows_and_columns_changes_no_bit(study):
    shuffled = [table.sample(frac=1, random_state=i) for i, table in enumerate(study.tables)]
    shuffled[0], shuffled[3] = shuffled[0].iloc[:, ::-1], shuffled[3].iloc[:, ::-1]
    expected = mmd.two_stage(*study.tables).table
    assert_frame_equal(mmd.two_stage(*shuffled).table.iloc[::-1], expected, check_exact=True)


def test_units_change_neither_p_values_nor_roles(study):
    scales = np.geomspace(1e-3, 1e3, 40)
    plain = mmd.two_stage(*study.tables)
    scaled = mmd.two_stage(
        study.x * scales, 1e4 * study.y + 7, study.x_external * scales, study.m_external / 50
    )
    np.testing.assert_allclose(scaled.table["p_value"], plain.table["p_value"], rtol=1e-5)
    np.testing.assert_allclose(scaled.table["effect"], 5e5 * plain.table["effect"], rtol=1e-5)
    assert scaled.roles["role"].tolist() == plain.roles["role"].tolist()


def test_a_numeric_threshold_applies_to_the_raw_coefficients(study):
    roles = mmd.two_stage(*study.tables, threshold=0.25).roles
    assert (roles["gamma"].abs() > 0.25).tolist() == (roles["role"] != "G3").tolist()
    assert (roles["beta"].abs() > 0.25).tolist() == (roles["role"] != "G2").tolist()


@pytest.mark.parametrize("n_jobs", [2, 5])
def test_threads_change_no_bit(study, n_jobs):
    m = pd.DataFrame(mmd.simulate.decoy_metabolites(study.x_external, 70)).assign(
        active=study.m_external["active"]
    )
    one, many = (
        mmd.two_stage(study.x, study.y, study.x_external, m, repeats=1, n_jobs=n)
        for n in (1, n_jobs)
    )
    assert_frame_equal(many.table, one.table, check_exact=True)
    assert_frame_equal(many.roles, one.roles, check_exact=True)


def test_measurements_in_the_target_are_compared(study):
    own = study.m[["active", "noise"]].copy()
    own.iloc[:20] = np.nan
    table = mmd.two_stage(*study.tables, m_target=own).table
    alone = mmd.target_only(study.x[20:], study.y[20:], own[20:]).table
    assert table["p_target_only"].dropna().tolist() == alone["p_value"].tolist()
    assert table.at["active", "target_correlation"] == pytest.approx(np.sqrt(2 / 3), abs=0.07)
    assert table.at["active", "predictive_correlation"] > 0.9
    assert table.loc["inert", ["target_correlation", "predictive_correlation"]].isna().all()


def test_a_useless_cohort_leaves_a_good_one_alone(study):
    useless = study.m_external.set_axis(study.m_external.index[::-1])
    both = mmd.two_stage(
        study.x,
        study.y,
        {"useless": study.x_external, "good": study.x_external},
        {"useless": useless, "good": study.m_external},
    ).table
    alone = mmd.two_stage(*study.tables).table
    assert_frame_equal(both[alone.columns][:2], alone[:2])
    assert both["weight: useless"].tolist() == [0, 0, 0]


def test_a_cohort_that_does_not_carry_over_loses_its_weight(study):
    other_biology = study.m_external.rename(columns={"active": "inert", "inert": "active"})
    table = mmd.two_stage(
        study.x,
        study.y,
        [study.x_external] * 2,
        [other_biology, study.m_external],
        m_target=study.m,
    ).table
    assert table.at["active", "weight: external 2"] == 1


def test_two_small_cohorts_share_the_weight_and_keep_the_scale(study):
    halves = [[table[:150], table[150:]] for table in (study.x_external, study.m_external)]
    halves[1][1] = halves[1][1].drop(columns="inert")
    table = mmd.two_stage(study.x, study.y, *halves).table
    assert table.at["active", "weight: external 1"] == pytest.approx(0.5, abs=0.2)
    assert table.at["active", "effect"] == pytest.approx(0.8, abs=0.2)
    assert table.at["inert", "weight: external 1"] == 1


def test_repeated_external_samples_do_not_pass_as_skill(study):
    people = np.repeat(np.arange(50), 6)
    x, m = study.x_external.to_numpy()[people], study.m_external["noise"].to_numpy()[people]
    leaky, grouped = (
        mmd.two_stage(study.x.to_numpy(), study.y, x, m, external_groups=groups).table.loc[0]
        for groups in (None, people)
    )
    assert leaky["prediction_r2"] > 0.5
    assert grouped["status"] == "not predicted by the microbes"


def test_classes_as_outcome_and_covariate(study):
    group = (study.y > 0).map({False: "control", True: "sick"})
    site = pd.Series(np.resize(["a", "b", "c"], 200), study.x.index)
    rest = study.x_external, study.m_external
    named = mmd.two_stage(study.x, group, *rest, covariates=site)
    coded = mmd.two_stage(
        study.x, 1.0 * (study.y > 0), *rest, covariates=pd.get_dummies(site, drop_first=True)
    )
    assert named.facts["outcome"]["unit"] == "probability of sick rather than control"
    assert_frame_equal(named.table, coded.table, rtol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: {"y": s.y.where(s.y.index != "t007")}, "y holds nan at row 't007'"),
        (lambda s: {"y": s.y * 0}, "same in every sample"),
        (lambda s: {"y": s.y[1:]}, "lacks 1 of the row labels"),
        (lambda s: {"y": s.y.round().astype(str)}, "exactly two"),
        (lambda s: {"x": s.x[:8], "y": s.y[:8]}, "has 8 samples"),
        (lambda s: {"x": s.x * 0}, "Every microbe is constant"),
        (lambda s: {"x_external": s.x_external.iloc[:, 1:]}, "taxon 00"),
        (lambda s: {"x_external": s.x_external.to_numpy()}, "column labels"),
        (lambda s: {"x_external": s.x_external * 1e200}, "x_external holds values too large"),
        (lambda s: {"m_external": s.m_external.to_numpy()[1:]}, "299"),
        (lambda s: {"m_external": s.m_external.rename(columns={"noise": np.nan})}, "without a"),
        (lambda s: {"m_external": None}, "m_external"),
        (lambda s: {"m_target": s.m.add_suffix("*")}, "shares no metabolite"),
        (lambda s: {"covariates": s.y}, "explain the outcome exactly"),
        (lambda s: {"external_groups": np.arange(300) % 3}, "3 groups"),
        (lambda s: {"folds": 1}, "folds is 1"),
        (lambda s: {"level": 5}, "level is 5"),
        (lambda s: {"stability": ["absent"]}, "absent"),
        (lambda s: {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_names_the_cause(study, change, message):
    arguments = dict(zip(("x", "y", "x_external", "m_external"), study.tables, strict=True))
    with pytest.raises(mmd.InputError, match=message):
        mmd.two_stage(**arguments | change(study))


@given(
    n=st.integers(10, 35),
    p=st.integers(1, 45),
    scale=st.sampled_from([1e-60, 1, 1e60]),
    kind=st.sampled_from(["plain", "ties", "twins", "exact", "sparse"]),
    seed=st.integers(0, 99),
)
def test_awkward_designs_give_a_valid_row_or_a_status(n, p, scale, kind, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n + 60, p))
    x = {"ties": x.round(), "twins": x[:, np.arange(p) // 2], "sparse": x * (x > 1)}.get(kind, x)
    x[0] += 1
    m = x[:, :3].sum(axis=1, keepdims=True) + rng.normal(size=(n + 60, 2)) * (kind != "exact")
    y = m[:n, 0] + rng.normal(size=n) * (kind != "exact")
    x, y, m = x * scale, y / scale, m * scale
    for result in (
        mmd.two_stage(x[:n], y, x[n:], m[n:], repeats=1),
        mmd.target_only(x[:n], y, m[:n]),
    ):
        table = result.table
        assert table["p_value"].between(0, 1).tolist() == (table["status"] == "ok").tolist()
        assert (result.ranked["ci_low"] <= result.ranked["ci_high"]).all()
