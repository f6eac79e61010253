from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mmdcore.kernels.information import joint_mutual_information, mutual_information
from mmdcore.mediation import npem
from mmdcore.mediation.published import Procedure
from mmdcore.mediation.search import grubbs_p_value
from mmdcore.mediation.study import checked_study

REFERENCE = Path(__file__).parents[1] / "reference"


def read(name):
    return pd.read_csv(REFERENCE / f"{name}.tsv", sep="\t")


def tables(case="small_ybin"):
    size, outcome = case.split("_")
    y = read("small_Y")
    y = y.y_cont if outcome == "ycont" else y.y_bin.astype("category")
    return read("small_X"), read(f"{size}_M"), y


def legs(x, m, y, method, penalty, level=0.05):
    study = checked_study(x, m, y, None)
    run = Procedure(method, penalty, level, 1)
    return run.alpha(study.x, study.m), run.beta(study.m, study.y), run.gamma(study.x, study.y)


def test_grubbs_matches_r():
    expected = read("grubbs_R")
    assert_allclose(grubbs_p_value(expected.G, expected.n), expected.p, atol=1e-12)


@pytest.mark.parametrize("method", ["UV", "UVS", "BV", "BVS"])
@pytest.mark.parametrize("case", ["small_ybin", "small_ycont", "wide_ybin"])
def test_matches_the_authors_program(case, method):
    x, m, y = tables(case)
    alpha, beta, gamma = legs(x, m, y, method, "joint")
    ours = {"gamma.c": gamma.contributed[0], "gamma.p": gamma.p_values, "alpha.p": alpha.p_values}
    if method.startswith("U"):
        table = npem(x, m, y, method=method, penalty="joint").table
        ours["alpha.c"], ours["beta.c"] = alpha.contributed[0], beta.contributed[0].T
        ours["beta.p"], ours["mediation.p"] = table[["p_outcome"]], table[["p_value"]]
    else:
        ours["alpha.c.nonzero"], ours["alpha.c.presence"] = alpha.contributed
    reference = read(f"{case}_{method}_R")
    for quantity, values in ours.items():
        rows = reference[reference.quantity == quantity]
        assert len(rows) == values.size
        places = [
            names.get_indexer(rows[side]).clip(0)
            for names, side in ((m.columns, "mediator"), (x.columns, "exposure"))
        ]
        assert_allclose(np.asarray(values)[*places], rows.value, rtol=0, atol=1e-9)


@pytest.mark.parametrize("penalty", ["redundancy", "joint"])
def test_a_second_step_follows_the_formula_for_mixed_types(penalty):
    x, m, _ = tables()
    x = x.assign(X2=x.X2.median() < x.X2, X3=pd.qcut(x.X3, 3))
    alpha, _, _ = legs(x, m.M1, m.M2, "UV", penalty, level=1e-4)
    assert list(x.columns[alpha.p_values[0] <= 1e-4]) == ["X1"]
    for i, name in enumerate(x.columns[1:], 1):
        cost = joint_mutual_information(x[name], x.X1)
        if penalty == "joint":
            cost = joint_mutual_information(x[[name, "X1"]], m.M1)
            cost -= joint_mutual_information(x.X1, m.M1)
        expected = joint_mutual_information(x[name], m.M1) - cost
        assert alpha.contributed[0, 0, i] == pytest.approx(expected, abs=1e-12)


def test_bv_scores_each_taxon_on_its_own_samples():
    x, m, y = tables("small_ycont")
    _, beta, _ = legs(x, m, y, "BV", "redundancy")
    nonzero = [joint_mutual_information(m[name], y, rows=m[name] > 0) for name in m]
    assert_allclose(beta.information[0, 0], nonzero, atol=1e-12)
    assert_allclose(beta.information[1, 0], mutual_information(m > 0, y).iloc[:, 0], atol=1e-12)


@pytest.mark.parametrize("method", ["UV", "UVS", "BV", "BVS"])
@pytest.mark.parametrize("count", [1, 2])
def test_too_few_exposures_give_no_hit_and_say_so(method, count):
    x, m, y = tables("wide_ybin")
    result = npem(x.iloc[:, :count], m, y, method=method)
    assert (result.table.p_value == 1).all()
    assert "does not control the false discovery rate" in result.notes[0]
    assert f"fewer than {3 if method[0] == 'U' else 14} exposures" in result.notes[1]


def test_bv_links_a_taxon_that_has_no_zeros():
    x, m, y = tables("wide_ybin")
    links = npem(x, m.assign(M1=np.exp(x.X5 / 4)), y, method="BV").links
    assert links[links.taxon == "M1"].exposure.iloc[0] == "X5"


def test_evaluations_count_each_pair_once():
    x, m, y = tables()
    result = npem(x, m, y, method="UV")
    first = x.shape[1] * m.shape[1] + x.shape[1] + m.shape[1]
    assert npem(x, m, y, method="UV", level=1e-99).facts["mi_evaluations"] == first
    searches = [(30, count) for count in result.links.taxon.value_counts()]
    searches.append((12, (result.table.p_outcome <= 0.05).sum()))
    searches.append((30, (result.exposures.p_value <= 0.05).sum()))
    later = sum(crowd - k for crowd, selected in searches for k in range(1, selected + 1))
    assert result.facts["mi_evaluations"] == first + later > first
