"""The published procedures against their formulas, written with scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso

import mmdcore as mmd


def without(values, terms):
    return values - terms @ np.linalg.lstsq(terms, values)[0]


def lasso(x, y, unpenalised):
    """scikit-learn's fit, at the penalty that cross-validation chose."""
    covariates = unpenalised if unpenalised.shape[1] else None
    penalty = mmd.lasso_cv(x, y, covariates=covariates, standardise=True).lambdas[0]
    terms, spread = np.column_stack([np.ones(len(x)), unpenalised]), x.std(axis=0)
    model = Lasso(penalty, fit_intercept=False, tol=1e-14, max_iter=10**6)
    coefs = model.fit(without(x / spread, terms), without(y, terms)).coef_ / spread
    fixed = np.linalg.lstsq(terms, y - x @ coefs)[0]
    return coefs, fixed, y - x @ coefs - terms @ fixed


def debiased(x, y, m, covariates):
    beta, fixed, r = lasso(x, y, np.column_stack([covariates, m]))
    z = lasso(x, m, covariates)[2]
    effect = fixed[-1] + z @ r / (z @ m)
    sigma = np.sqrt(r @ r / (len(y) - np.count_nonzero(beta) - len(fixed)))
    return effect, 2 * stats.norm.sf(abs(z @ m * effect) / (np.linalg.norm(z) * sigma))


@pytest.mark.parametrize("count", [0, 2])
def test_two_stage_follows_equations_7_to_14(study, count):
    x, y, x_external, m_external = (table.to_numpy() for table in study.tables)
    covariates = np.random.default_rng(0).normal(size=(len(x), count))
    table = mmd.two_stage(x, y, x_external, m_external, covariates=covariates, repeats=1).table
    for j in (0, 1):
        gamma = lasso(x_external, m_external[:, j], np.empty((len(x_external), 0)))[0]
        found = table.loc[j, ["effect_debiased", "p_debiased"]].tolist()
        assert found == pytest.approx(debiased(x, y, x @ gamma, covariates), rel=1e-4)


def test_target_only_follows_the_same_equations(study):
    x, y, m = study.x.to_numpy(), study.y.to_numpy(), study.m.to_numpy()
    result = mmd.target_only(x, y, m)
    expected = np.array([debiased(x, y, column, np.empty((len(x), 0))) for column in m.T])
    np.testing.assert_allclose(result.table[["effect", "p_debiased"]], expected, rtol=1e-4)
    q_values = stats.false_discovery_control(expected[:, 1])
    np.testing.assert_allclose(result.table["q_debiased"], q_values, rtol=1e-4)
    assert "hidden confounders" in repr(result)
