"""What npem returns, for good input and bad."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from mmdcore import InputError
from mmdcore.kernels import information
from mmdcore.mediation import METHODS, PENALTIES, exposure_leg, npem
from mmdcore.mediation.columns import COLUMNS

N = 240


@pytest.fixture(scope="module")
def planted():
    """Three mediators: one falls with its gene, one is U-shaped, and one acts by being there."""
    rng = np.random.default_rng(0)
    samples = [f"s{i:03}" for i in range(N)]
    x = pd.DataFrame(rng.normal(size=(N, 6)), samples, [f"g{i}" for i in range(6)])
    m = pd.DataFrame(rng.lognormal(size=(N, 15)), samples, [f"t{i}" for i in range(15)])
    e = rng.normal(size=(4, N))
    falls, curved, there = e[0] - x.g0, e[1] + x.g1**2, e[2] + x.g2 > 0
    m = m.assign(t0=np.exp(falls), t1=np.exp(curved / 2), t2=m.t2 * there)
    return x, m, falls - curved + 3 * there + e[3]


@pytest.fixture(scope="module")
def result(planted):
    return npem(*planted)


def assert_same(a, b, **tolerance):
    for name in ("table", "links", "exposures", "evidence"):
        assert_frame_equal(
            getattr(a, name), getattr(b, name), **(tolerance or {"check_exact": True})
        )


def test_hits_are_explained(result):
    hits = result.table[result.table.q_value <= 0.05]
    assert hits.top_exposure.to_dict() == {"t0": "g0", "t1": "g1", "t2": "g2"}
    assert list(hits.direction_exposure) == ["down", "not monotone", "up"]
    assert list(hits.direction_outcome) == ["up", "down", "up"]
    assert (
        list(hits.carrier) == list(hits.carrier_exposure) == ["abundance", "abundance", "presence"]
    )
    assert {"g0", "t1", "t2"} <= set(hits.adjusted_for["t0"].split("; "))
    assert result.links.exposure[:3].tolist() == hits.linked_exposures.tolist()
    assert result.exposures.direction["g0"] == "down"
    assert result.exposures.q_value["g0"] < 0.01 < result.exposures.q_value["g5"]
    assert "why_nothing" not in result.facts


def test_every_column_is_defined_and_the_rest_is_json(result):
    assert {*result.table, *result.links} == set(COLUMNS)
    assert json.loads(json.dumps([result.settings, result.facts])) == [
        result.settings,
        result.facts,
    ]


def test_evidence_holds_the_values_but_not_the_samples_order(planted, result):
    x, m, y = planted
    rows, order = result.evidence.query("taxon == 't0'"), m.t0.sort_values().index
    expected = np.column_stack([x.g0[order], m.t0[order], y[order]])
    assert (rows[["exposure_value", "abundance", "outcome_value"]] == expected).all(axis=None)


def test_classes_keep_their_labels(planted):
    x, m, y = planted
    arm = pd.qcut(x.g0, 3, labels=["a", "b", "c"]).astype(str).rename("arm")
    found = npem(arm, m, pd.qcut(y, 3, labels=["low", "mid", "high"]).astype(str))
    assert found.table.q_value.idxmin() == "t0"
    assert found.table.direction_exposure["t0"] == found.table.direction_outcome["t0"] == "by class"
    rows = found.evidence.query("taxon == 't0'")
    assert list(rows.exposure_class) == list(arm[m.t0.sort_values().index])
    assert set(rows.outcome_class) == {"low", "mid", "high"}
    assert found.facts["outcome"]["levels"] == ["high", "low", "mid"]


def test_nothing_found_names_the_leg_and_the_size(planted):
    x, m, y = planted
    unrelated = np.random.default_rng(1).normal(size=N)
    assert "The outcome leg failed: 3 taxa" in npem(x, m, unrelated).facts["why_nothing"]
    facts = npem(unrelated, m, y).facts
    assert "The exposure leg failed" in facts["why_nothing"]
    assert not facts["too_small"]
    assert "too small" in npem(x[:20], m[:20], unrelated[:20]).facts["why_nothing"]


@pytest.mark.parametrize("method", ["calibrated", "BV"])
def test_a_bad_column_gets_a_status_and_changes_nothing_else(planted, method):
    x, m, y = planted
    gap = m.t3.where(m.index != "s005")
    spoilt = npem(
        x.assign(flat=1.0, gap=gap, ids=x.index), m.assign(zero=0, gap=gap), y, method=method
    )
    assert_frame_equal(spoilt.table[:-2], npem(x, m, y, method=method).table)
    assert list(spoilt.table.status[-2:]) == ["constant", "missing or infinite values"]
    assert spoilt.table.p_value[-2:].isna().all()
    assert spoilt.exposures.status["ids"] == "too many classes"
    assert list(spoilt.dropped.name) == ["flat", "gap", "ids", "zero", "gap"]


def test_order_of_rows_and_units_do_not_matter(planted, result):
    x, m, y = planted
    assert_same(npem(x[::-1], m, y.sample(frac=1, random_state=0)), result)
    backwards = npem(x.to_numpy()[::-1] * 1e200, m.to_numpy()[::-1] * 1e-200, y.to_numpy()[::-1])
    np.testing.assert_allclose(backwards.table.p_value, result.table.p_value, rtol=1e-6)


@pytest.mark.parametrize("method", ["calibrated", "BVS"])
@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_give_the_same_bits(planted, method, backend, monkeypatch):
    monkeypatch.setattr(exposure_leg, "_MOST_IN_BLOCK", 4)
    monkeypatch.setattr(information, "_PRODUCTS_IN_BLOCK", 10**7)
    x, m, y = planted
    arguments = x.assign(arm=x.g0 > 0), pd.concat([m.add_prefix(c) for c in "abcde"], axis=1), y
    options = {"method": method, "covariates": x.g5 if method == "calibrated" else None}
    with joblib.parallel_config(backend):
        spread = npem(*arguments, **options, n_jobs=2)
    assert_same(spread, npem(*arguments, **options, n_jobs=1))


@given(
    n=st.sampled_from([10, 11, 17, 33]),
    columns=st.tuples(*[st.sampled_from([1, 2, 3, 15])] * 2),
    levels=st.tuples(*[st.sampled_from([2, 3, 1000])] * 3),
    dtype=st.sampled_from([np.int64, np.float32]),
    method=st.sampled_from(METHODS[:1] * 3 + METHODS),
    penalty=st.sampled_from(PENALTIES),
    seed=st.integers(0, 99),
)
def test_awkward_studies_give_p_values(n, columns, levels, dtype, method, penalty, seed):
    rng = np.random.default_rng(seed)
    tables = []
    for count, top in zip((*columns, 1), levels, strict=True):
        values = rng.integers(0, top, (n, count)) * (rng.random((n, count)) < rng.random(count))
        values[:2] = [[0], [1]]
        tables.append(np.asfortranarray(values, dtype))
        tables[-1].flags.writeable = False
    z = rng.normal(size=n) if method == "calibrated" and seed % 2 else None
    table = npem(*tables, covariates=z, method=method, penalty=penalty).table
    assert table.p_value.between(0, 1).all()
    assert (table.q_value >= table.p_value - 1e-15).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": "lasso"}, "Choose from calibrated, UV"),
        ({"penalty": None}, "Choose from redundancy"),
        ({"level": 5}, "between 0 and 1"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"outcome": np.ones(20)}, "outcome is constant"),
        ({"outcome": np.ones((20, 2))}, "2 columns"),
        ({"outcome": np.arange(19)}, "20 rows and outcome has 19"),
        ({"outcome": [np.nan, *range(19)]}, "nan at row 0"),
        ({"outcome": list("abcdefghijklmnopqrst")}, "too many classes"),
        ({"exposures": np.ones(20)}, "No column of exposures"),
        ({"exposures": None}, "exposures"),
        ({"mediators": ["x"] * 20}, "real numbers"),
        ({"mediators": pd.DataFrame(np.eye(20)[:, :2], columns=["a", "a"])}, "more than once"),
        ({"covariates": np.arange(20), "method": "UV"}, "cannot adjust"),
        ({"covariates": 2 * np.arange(20)}, "determine the outcome"),
        ({"covariates": np.eye(20)[:, :17]}, "too many for 20"),
        ({"exposures": range(5), "mediators": range(5), "outcome": range(5)}, "Too few samples"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    x, m = np.random.default_rng(0).normal(size=(2, 20, 3))
    with pytest.raises(InputError, match=message):
        npem(**{"exposures": x, "mediators": m, "outcome": np.arange(20)} | change)


def test_a_study_that_cannot_fit_is_refused():
    v = np.arange(2_000_000.0)
    with pytest.raises(InputError, match="GB of memory"):
        npem(v, v, v)
