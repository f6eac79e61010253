"""The guarded test against dense linear algebra and a search of every subset."""

from itertools import combinations

import numpy as np
import pytest

from mmdcore.kernels import guard
from mmdcore.kernels.guard import LIGHTER, SHARES, RotatedCohort
from mmdcore.pathways.guarded import QUANTILE, guarded_test, microbe_prices

CRITICAL = QUANTILE**2


def problem(seed, n, p):
    rng = np.random.default_rng(seed)
    x, covariates = rng.normal(size=(n, p)), rng.normal(size=(n, 2))
    gamma = rng.normal(size=p) * (np.arange(p) < 5)
    y = x @ (0.2 * gamma + rng.normal(0, 0.6, p) * (rng.random(p) < 0.3)) + rng.normal(size=n)
    return (x - x.mean(axis=0)) / x.std(axis=0), y + covariates[:, 0], covariates, gamma


def rss(y, *columns):
    design = np.column_stack([np.zeros(len(y)), *columns])
    return np.sum((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)


def whitened(x, y, covariates, gamma):
    """The data under REML's share, and under the one that the search uses."""
    terms = np.column_stack([np.ones(len(y)), covariates])
    free = np.linalg.qr(terms, mode="complete")[0][:, terms.shape[1] :]
    x, y = free.T @ x, free.T @ y
    kernel = x @ x.T / x.shape[1]
    sizes, vectors = np.linalg.eigh(kernel)
    kernel += 3 * sizes[-1] * np.outer(vectors[:, -1], vectors[:, -1])
    versions, deviances = [], []
    for h in SHARES:
        root = np.linalg.cholesky(h * kernel + (1 - h) * np.eye(len(y)))
        wx, wy = np.linalg.solve(root, x), np.linalg.solve(root, y)
        m = wx @ gamma
        versions.append((wx, wy, m))
        log_det = 2 * np.log(np.diag(root)).sum()
        deviances.append(log_det + np.log(m @ m) + (len(y) - 1) * np.log(rss(wy, m)))
    return versions[np.argmin(deviances)], versions[LIGHTER[np.argmin(deviances)]]


def run(x, y, covariates, gamma):
    return RotatedCohort(x, y, covariates).test(gamma[None], microbe_prices(gamma[None]), CRITICAL)[
        0
    ]


@pytest.mark.parametrize(("n", "p"), [(60, 8), (30, 70)])
@pytest.mark.parametrize("seed", range(4))
def test_many_small_effects_is_a_weighted_likelihood_ratio(seed, n, p):
    data = problem(seed, n, p)
    (_, y, m), _ = whitened(*data)
    found = run(*data)
    ratio = (len(y) - 1) * np.log(rss(y) / rss(y, m))
    assert found["dense"] == pytest.approx(ratio if found["effect"] * (m @ y) > 0 else 0, abs=1e-8)


def test_the_search_usually_finds_the_best_subset():
    agreed = []
    for seed in range(30):
        data = problem(seed, 60, 7)
        _, (x, y, m) = whitened(*data)
        prices = microbe_prices(data[3][None])[0]
        subsets = [list(s) for size in range(8) for s in combinations(range(7), size)]
        without, beside = (
            min((len(y) - 1) * np.log(rss(y, x[:, s], *extra)) + prices[s].sum() for s in subsets)
            for extra in ([], [m])
        )
        agreed.append(run(*data)["sparse"] == pytest.approx(without - beside, abs=1e-6))
    assert np.mean(agreed) >= 0.8


def test_a_design_too_wide_for_gram_matrices_gives_the_same(monkeypatch):
    data = problem(0, 40, 90)
    with_grams = run(*data).item()
    monkeypatch.setattr(guard, "MAX_GRAM_BYTES", 0)
    assert run(*data).item() == pytest.approx(with_grams, rel=1e-8)


@pytest.mark.parametrize("skill", [2.25, 20])
def test_the_interval_excludes_zero_exactly_when_the_test_rejects(skill):
    x, y, covariates, gamma = problem(3, 120, 30)
    rng = np.random.default_rng(0)
    gammas = gamma + rng.normal(0, 0.5, (300, 30)) * (rng.random((300, 30)) < 0.2)
    cohort = RotatedCohort(x, y + 0.15 * x @ gamma, covariates)
    found = guarded_test(cohort, gammas, np.ones(300), np.full(300, skill), QUANTILE)
    rejected = found["p_value"] < 0.05
    assert 0 < rejected.mean() < 1
    np.testing.assert_array_equal(found["ci_low"] * found["ci_high"] > 0, rejected)
    assert np.all((found["ci_low"] < found["effect"]) & (found["effect"] < found["ci_high"]))
