import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mmdcore.kernels import _primitives as simd

LENGTHS = [1, 2, 3, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 393]


@pytest.mark.parametrize("n", LENGTHS)
def test_vector_primitives_match_numpy(n):
    rng = np.random.default_rng(n)
    x, y = rng.normal(size=(2, n))
    rows, weights = rng.normal(size=(11, n)), rng.normal(size=11)

    assert_allclose(simd.dot(x, y), x @ y, atol=1e-12)
    assert_allclose(simd.dots(rows, x), rows @ x, atol=1e-12)
    assert_allclose(simd.combine(rows, weights, x), x + weights @ rows, atol=1e-12)
    assert_array_equal(simd.exceeding(x, 0.7), np.flatnonzero(abs(x) > 0.7))

    summed = y.copy()
    simd.axpy(0.3, x, summed)
    assert_allclose(summed, y + 0.3 * x, atol=1e-15)

    first, second = x.copy(), y.copy()
    simd.rotate(0.6, 0.8, first, second)
    assert_allclose([first, second], [0.6 * x + 0.8 * y, 0.6 * y - 0.8 * x], atol=1e-15)

    lower = np.tril(rng.normal(size=(n, n)))
    assert_allclose(simd.triangle_square(lower, x), lower.T @ lower @ x, atol=1e-10)


def test_exp_is_accurate_and_never_subnormal():
    x = -np.random.default_rng(0).uniform(0, 344, 10_001)
    assert_allclose(simd.exp(x), np.exp(x), rtol=5e-16)
    assert_array_equal(simd.exp(np.array([0, -346, -1e300, -np.inf])), [1, 0, 0, 0])


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (7, 25, 3), (15, 47, 129), (490, 9, 300)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_product_matches_numpy_whatever_the_block(m, n, k, order):
    rng = np.random.default_rng(0)
    a, b = (np.asarray(rng.normal(size=shape), order=order) for shape in [(m, k), (k, n)])
    c = np.full((m, n), np.nan)
    simd.product(a, b, c, False)
    assert_allclose(c, a @ b, atol=1e-12)

    corner = np.empty((1, 1))
    simd.product(a[-1:], b[:, -1:], corner, False)
    assert corner[0, 0] == c[-1, -1]

    simd.product(a, b, c, True)
    assert_allclose(c, 2 * a @ b, atol=1e-12)


@pytest.mark.parametrize(("n", "parts"), [(1, 1), (9, 1), (30, 3)])
def test_kernel_row_matches_numpy(n, parts):
    rng = np.random.default_rng(n)
    values = rng.integers(0, 4, (parts, n, 8)).astype(float)
    scale, slope, step = rng.uniform(size=(3, parts, 1, 8))
    d = abs(values - values[:, [n // 2]])
    expected = np.exp(-((scale * d) ** 2 + slope * d + step * (d > 0)).sum(axis=0))

    row, sums = simd.kernel_row(np.concatenate([values, scale, slope, step], axis=1), n // 2)
    assert_allclose(row, expected, rtol=1e-13)
    assert_allclose(sums, expected.sum(axis=0), rtol=1e-13)


@pytest.mark.parametrize(("m", "groups"), [(1, 1), (7, 2), (15, 3), (16, 5)])
def test_scale_by_product_matches_numpy(m, groups):
    rng = np.random.default_rng(m)
    a, b = rng.uniform(size=(2, 13, 8)), rng.uniform(size=(groups, 13, 8))
    c = rng.uniform(size=(m, 8 * groups))
    expected = c * (np.hstack(a).T @ np.hstack(b))[:m]
    simd.scale_by_product(a, b, c)
    assert_allclose(c, expected, rtol=1e-13)


@pytest.mark.parametrize("n", LENGTHS)
def test_sort_lanes_matches_numpy(n):
    x = np.random.default_rng(n).normal(size=(n, 8)).round(1)
    expected = np.sort(x, axis=0)
    simd.sort_lanes(x)
    assert_array_equal(x, expected)
