import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LassoCV, lasso_path
from sklearn.model_selection import PredefinedSplit

import mmdcore as mmd


def problem(n, p, seed=0, responses=1):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + 0.7 * rng.normal(size=(n, 1)) + rng.normal(size=p)
    signal = x[:, :6] @ rng.normal(size=(min(p, 6), responses))
    return x, np.squeeze(signal + 2 * rng.normal(size=(n, responses)) + 3)


def objectives(x, y, lambdas, coefs, intercepts):
    residuals = y - intercepts[:, None] - coefs @ x.T
    return (residuals**2).mean(axis=1) / 2 + lambdas * abs(coefs).sum(axis=1)


def assert_matches_scikit_learn(x, y):
    path = mmd.lasso_path(x, y)
    assert path.converged.all()
    centred = x - x.mean(axis=0), y - y.mean()
    coefs = lasso_path(*centred, alphas=path.lambdas, tol=1e-9, max_iter=200_000)[1].T
    expected = objectives(x, y, path.lambdas, coefs, y.mean() - coefs @ x.mean(axis=0))
    found = objectives(x, y, path.lambdas, path.coefs, path.intercepts)
    assert_allclose(found, expected, rtol=1e-7)


def assert_optimal(x, y, path, covariates=None):
    residuals = y - path.intercepts[:, None] - path.coefs @ x.T
    if covariates is not None:
        residuals -= path.covariate_coefs @ covariates.T
        assert_allclose(residuals @ covariates, 0, atol=1e-8)
    gradient = residuals @ (x - x.mean(axis=0)) / len(x)
    penalty = path.lambdas[:, None]
    excess = np.where(
        path.coefs, abs(gradient - penalty * np.sign(path.coefs)), abs(gradient) - penalty
    )
    assert path.converged.all()
    assert (excess <= 1e-6 * penalty + 1e-10 * abs(x).max() * abs(y).max()).all()
    assert_allclose(residuals.mean(axis=1), 0, atol=1e-8 * abs(y).max())


@pytest.mark.parametrize(("n", "p"), [(120, 30), (50, 90), (30, 400)])
def test_path_matches_scikit_learn(n, p):
    assert_matches_scikit_learn(*problem(n, p))


@pytest.mark.parametrize(("n", "p"), [(80, 20), (40, 60)])
def test_duplicated_columns(n, p):
    x, y = problem(n, p)
    assert_matches_scikit_learn(np.hstack([x, x[:, :10], -x[:, :3]]), y)


@pytest.mark.parametrize("n", [60, 155])
def test_real_log_ratios(cohorts, n):
    species = pd.read_csv(cohorts / "prism/species.tsv", sep="\t", index_col=0)
    metabolites = pd.read_csv(cohorts / "prism/metabolites.tsv", sep="\t", index_col=0)
    logs = np.log(species.loc[:, (species > 0).mean() >= 0.2].to_numpy()[:n] / 100 + 1e-5)
    y = np.log1p(metabolites.loc[species.index].to_numpy()[:n, 7])
    assert_matches_scikit_learn(logs - logs.mean(axis=1, keepdims=True), y)


@given(
    n=st.integers(1, 40),
    p=st.integers(1, 140),
    kind=st.sampled_from(["normal", "ties", "low rank", "near duplicates", "mixed scales"]),
    scale=st.sampled_from([1e-80, 1.0, 1e80]),
    seed=st.integers(0, 1000),
)
def test_awkward_designs_meet_the_optimality_conditions(n, p, kind, scale, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(n, p)), rng.normal(size=n)
    if kind == "ties":
        x, y = np.round(x / 2), np.round(y)
    elif kind == "low rank":
        x = x[:, :3] @ rng.normal(size=(min(p, 3), p))
    elif kind == "near duplicates":
        x = x[:, rng.integers(0, 1 + p // 3, p)] + 10.0 ** -rng.integers(3, 12) * x
    elif kind == "mixed scales":
        x *= 10.0 ** rng.integers(-4, 5, p)
    assert_optimal(x * scale, y, mmd.lasso_path(x * scale, y))


def test_ten_thousand_features():
    x, y = problem(40, 10_000)
    assert_optimal(x, y, mmd.lasso_path(x, y))
    assert mmd.lasso_cv(x, y).converged.all()


def test_covariates_are_unpenalised_even_when_redundant():
    x, y = problem(60, 40)
    z = np.random.default_rng(1).normal(size=(60, 2)) + x[:, :2]
    z = np.column_stack([z, z.sum(axis=1), np.ones(60)])
    assert_optimal(x, y + 5 * z[:, 0], mmd.lasso_path(x, y + 5 * z[:, 0], covariates=z), z)


def test_own_penalties_keep_their_order_and_zero_is_least_squares():
    x, y = problem(50, 8)
    path = mmd.lasso_path(x, y, lambdas=[0.1, 0, 1e3, 0.1])
    assert_array_equal(path.lambdas, [0.1, 0, 1e3, 0.1])
    assert_optimal(x, y, path)
    least_squares = np.linalg.lstsq(np.column_stack([np.ones(50), x]), y)[0]
    assert_allclose(path.coefs[1], least_squares[1:], rtol=1e-9)


def test_standardising_equals_scaling_the_columns():
    x, y = problem(50, 20)
    x *= np.arange(1, 21)
    scaled = mmd.lasso_path(x / x.std(axis=0), y)
    assert_allclose(
        mmd.lasso_path(x, y, standardise=True).coefs * x.std(axis=0), scaled.coefs, atol=1e-8
    )


def test_a_fit_that_did_not_converge_says_so():
    x, y = problem(50, 90)
    path = mmd.lasso_path(x, y, max_sweeps=1)
    assert not path.converged.all()
    assert "NOT CONVERGED" in repr(path)
    assert not mmd.lasso_cv(x, y, max_sweeps=1).converged[0]


@pytest.mark.parametrize(("n", "p"), [(70, 25), (21, 450)])
def test_cross_validation_matches_scikit_learn(n, p):
    x, y = problem(n, p, responses=2)
    fit = mmd.lasso_cv(x, y, folds=7, full_path=True, n_lambdas=30, min_ratio=0.03)
    for j in range(2):
        expected = LassoCV(
            alphas=fit.path_lambdas[j], cv=PredefinedSplit(fit.folds), tol=1e-11, max_iter=100_000
        ).fit(x, y[:, j])
        assert_allclose(fit.path_errors[j], expected.mse_path_.mean(axis=1), rtol=1e-6)
        assert fit.lambdas[j] == expected.alpha_
        assert_allclose(fit.coefs[j], expected.coef_, atol=1e-6)
        assert_allclose(fit.intercepts[j], expected.intercept_, atol=1e-5)


def test_covariates_are_refitted_in_each_fold():
    x, y = problem(45, 20)
    z = np.random.default_rng(1).normal(size=(45, 2))
    fit = mmd.lasso_cv(x, y, covariates=z, full_path=True)
    errors = np.zeros(100)
    for fold in range(5):
        held, train = fit.folds == fold, fit.folds != fold
        path = mmd.lasso_path(x[train], y[train], covariates=z[train], lambdas=fit.path_lambdas[0])
        fitted = path.intercepts + x[held] @ path.coefs.T + z[held] @ path.covariate_coefs.T
        errors += ((y[held, None] - fitted) ** 2).sum(axis=0) / 45
    assert_allclose(fit.path_errors[0], errors, rtol=1e-7)


def test_stopping_early_keeps_the_penalty():
    x, y = problem(120, 150, responses=150)
    early, full = mmd.lasso_cv(x, y), mmd.lasso_cv(x, y, full_path=True)
    assert np.isnan(early.path_errors).any()
    assert np.mean(early.lambdas == full.lambdas) >= 0.98


def test_bits_do_not_depend_on_threads_or_on_other_responses():
    x, y = problem(60, 50, responses=40)
    one = mmd.lasso_cv(x, y, n_jobs=1)
    assert_array_equal(mmd.lasso_cv(x, y, n_jobs=3).coefs, one.coefs)
    assert_array_equal(mmd.lasso_cv(x, y[:, 21]).coefs[0], one.coefs[21])


def test_groups_share_a_fold_and_the_seed_moves_them():
    x, y = problem(60, 5)
    people = np.repeat([f"p{i}" for i in range(20)], 3)
    folds = mmd.lasso_cv(x, y, groups=people).folds
    assert (np.ptp(folds.reshape(20, 3), axis=1) == 0).all()
    assert_array_equal(np.bincount(folds), [12] * 5)
    assert (mmd.lasso_cv(x, y, groups=people, seed=1).folds != folds).any()


def test_any_array_gives_the_result_of_its_float64_copy():
    x, y = problem(30, 18)
    x = np.round(x * 10)
    frozen = x.copy()
    frozen.flags.writeable = False
    expected = mmd.lasso_path(x, y).coefs
    strided = np.repeat(x, 2, axis=1)[:, ::2]
    for variant in [x.astype("i4"), x.astype("f4"), x.astype(">f8"), x.T.copy().T, strided, frozen]:
        assert_array_equal(mmd.lasso_path(variant, np.repeat(y, 2)[::2]).coefs, expected)


def test_labelled_tables_are_joined_by_label():
    x, y = problem(30, 8)
    shuffled = pd.Series(y).sample(frac=1, random_state=0)
    assert_array_equal(mmd.lasso_cv(pd.DataFrame(x), shuffled).coefs, mmd.lasso_cv(x, y).coefs)


@pytest.mark.parametrize("function", [mmd.lasso_path, mmd.lasso_cv])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [[1.0, np.nan]] * 6}, "x holds nan at row 0, column 1"),
        ({"y": [np.inf] * 6}, "y holds inf"),
        ({"y": [1.0] * 5}, "x has 6 rows and y has 5"),
        ({"x": np.empty((6, 0))}, "shape"),
        ({"x": [["a", "b"]] * 6}, "real numbers"),
        ({"x": np.eye(6) * 1e200}, "too large or small"),
        ({"y": np.arange(6) * 1e-200}, "too large or small"),
        ({"lambdas": [1, -1]}, "negative"),
        ({"n_lambdas": 0}, "n_lambdas"),
        ({"n_lambdas": 10**13}, "GB of memory"),
    ],
)
def test_bad_input_is_named(function, change, message):
    with pytest.raises(mmd.InputError, match=message):
        function(**{"x": np.eye(6), "y": np.arange(6.0), **change})


def test_too_few_samples_for_the_folds():
    with pytest.raises(mmd.InputError, match="3 samples, too few for 5 folds"):
        mmd.lasso_cv(np.eye(3), [1, 2, 3])
