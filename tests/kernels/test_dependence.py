from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mmdcore.kernels import _dependence as kernels
from mmdcore.mediation.dependence import Centred, marginal_tests, permutation_moments

sizes = st.sampled_from([4, 7, 8, 9, 24, 25, 49, 260])
ranks = st.sampled_from([1, 2, 5, 13])
seeds = st.integers(0, 99)


def u_centred(factor):
    n = factor.shape[1]
    kernel = factor.T @ factor * (1 - np.eye(n))
    sums = kernel.sum(axis=1)
    kernel += sums.sum() / ((n - 1) * (n - 2)) - (sums[:, None] + sums) / (n - 2)
    return kernel * (1 - np.eye(n))


@given(n=sizes, decimals=st.sampled_from([0, 1, 8]), seed=seeds)
def test_factors_rebuild_the_kernel_whatever_the_order_of_samples(n, decimals, seed):
    rng = np.random.default_rng(seed)
    scores, order = rng.normal(size=(3, n)).round(decimals), rng.permutation(n)
    factors = kernels.gaussian_factors(scores, 0.6, 48)
    for u, factor in zip(scores, factors, strict=True):
        kernel = np.exp(-(((u[:, None] - u) / 0.6) ** 2) / 2)
        scale = np.sqrt(np.outer(kernel.mean(axis=1), kernel.mean(axis=1)))
        assert_allclose(factor.T @ factor * scale, kernel, atol=3e-3)
    shuffled = kernels.gaussian_factors(scores.take(order, axis=1), 0.6, 48)
    assert_allclose(shuffled, factors[..., order], atol=1e-9)


@given(n=sizes, rank_a=ranks, rank_b=ranks, seed=seeds)
def test_sums_over_factors_match_whole_matrices(n, rank_a, rank_b, seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(3, rank_a, n)), rng.normal(size=(2, rank_b, n))
    expected = [[np.triu((f.T @ f) * (g.T @ g), 1).sum() for g in b] for f in a]
    assert_allclose(kernels.upper_products(a, b), expected, atol=1e-8)
    centred = [u_centred(f) for f in a]
    expected = [[(k**2).sum(), (k**3).sum(), np.trace(k @ k @ k)] for k in centred]
    assert_allclose(kernels.centred_moments(a), expected, atol=1e-7)
    w = (a[0].T @ a[0]) * (b[0].T @ b[0]) * (1 - np.eye(n))
    assert_allclose(kernels.product_moments(a[0], b[0]), [(w**2).sum(), np.trace(w @ w @ w)])


@pytest.mark.parametrize(("count", "rank"), [(2, 2), (30, 12)], ids=["factors", "triangles"])
def test_both_routes_give_the_u_centred_statistic(count, rank):
    a, b = np.random.default_rng(0).normal(size=(2, count, rank, 21))
    expected = np.einsum("ist,jst->ij", *([u_centred(f) for f in side] for side in (a, b)))
    information = marginal_tests(Centred.of(a), Centred.of(b))[1]
    assert_allclose(information * 21 * 18, expected, atol=1e-9)


def test_moments_match_all_permutations_of_eight_samples():
    factors = np.random.default_rng(0).exponential(size=(2, 3, 8))
    a, b = map(u_centred, factors)
    orders = np.array(list(permutations(range(8))))
    sums = (a * b[orders[:, :, None], orders[:, None, :]]).sum(axis=(1, 2))
    assert sums.mean() == pytest.approx(0, abs=1e-10)
    moments = permutation_moments(*kernels.centred_moments(factors), 8)
    assert_allclose(moments, [np.mean(sums**2), np.mean(sums**3)], rtol=1e-10)


@given(n=sizes, count=ranks, seed=seeds)
def test_a_basis_spans_its_rows_and_drops_repeats(n, count, seed):
    rows = np.random.default_rng(seed).normal(size=(count, n))
    basis = kernels.extend_basis(np.full((1, n), n**-0.5), rows, 3 * rows[:1], 0 * rows[:1])
    assert_allclose(basis @ basis.T, np.eye(min(count + 1, n)), atol=1e-12)
    assert_allclose(rows @ basis.T @ basis, rows, atol=1e-10)


def test_best_candidates_match_least_squares():
    rng = np.random.default_rng(0)
    frame = np.linalg.qr(rng.normal(size=(41, 3)))[0].T
    offered = rng.normal(size=(70, 3, 41)) / 9

    def share(rows):
        design = np.vstack([frame[1:], rows]).T
        return 1 - np.linalg.lstsq(design, frame[0])[1][0]

    frames = np.ascontiguousarray(frame[None])
    shares, best = kernels.best_candidates(frames, offered.reshape(-1, 41), np.arange(71) * 3, 3)
    for width in (1, 3):
        expected = [share(rows[:width]) for rows in offered]
        assert shares[0, width - 1] == pytest.approx(max(expected))
        assert best[0, width - 1] == np.argmax(expected)
