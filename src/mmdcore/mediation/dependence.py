"""P-values for the dependence of two kernels, from exact moments and no resampling.

A test gives a normal deviate, which orders results whose p-values would all round to 0.
"""

from math import perm

import numpy as np
import scipy

from mmdcore.kernels._dependence import centred_moments, product_moments, upper_products
from mmdcore.kernels.checks import Floats
from mmdcore.mediation.features import residuals

# The eight ways in which three pairs of samples can overlap: each one's sum in terms of ΣA³ and
# trace(A³), how often it occurs, and its number of distinct samples.
_SUMS = np.array([[1, 0], [-1, 0], [0, 1], [2, 0], [2, 0], [1, -1], [-4, 2], [16, -8]])
_COUNTS = (4, 24, 8, 6, 8, 24, 12, 1)
_SAMPLES = (2, 3, 3, 4, 4, 4, 5, 6)
# Kernels have elements near 1, so a sum of squares below this is rounding.
_EMPTY = 1e-9


def p_value(deviate: Floats) -> Floats:
    return scipy.special.ndtr(-deviate)


def permutation_moments(a: Floats, b: Floats, n: int) -> tuple[Floats, Floats]:
    """Variance and third moment of ΣA·B over permutations, from their `centred_moments`."""
    weights = [count / perm(n, samples) for count, samples in zip(_COUNTS, _SAMPLES, strict=True)]
    squares_a, squares_b = (np.where(side[..., 0] > _EMPTY, side[..., 0], 0) for side in (a, b))
    u, v = a[..., 1:] @ ((_SUMS.T * weights) @ _SUMS), b[..., 1:]
    third = u[..., 0] * v[..., 0] + u[..., 1] * v[..., 1]
    return squares_a * (squares_b * 2 / (n * (n - 3))), third


def lognormal_deviate(statistic: Floats, variance: Floats, third: Floats) -> Floats:
    """Where a statistic of mean 0 lies in the shifted lognormal that has its moments."""
    sd = np.sqrt(np.where(variance > 0, variance, 1))
    u = 2 * np.sinh(np.arcsinh(np.maximum(third / (sd * sd * sd), 0.01) / 2) / 3)
    s = np.sqrt(np.log1p(u * u))
    shifted = statistic / sd * u
    inside = (shifted > -1) & (variance > 0)
    return np.where(inside, np.log1p(np.where(inside, shifted, 0)) / s + s / 2, -np.inf)


def marginal_tests(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Each kernel of `a` against each of `b`: the deviates, and the quadratic information."""
    n = a.shape[2]
    a, b = (side - side.mean(axis=2, keepdims=True) for side in (a, b))
    da, db = (np.einsum("ikt,ikt->it", side, side) for side in (a, b))
    # ΣA·B after U-centring, which needs only the diagonals once the factors are centred.
    statistic = 2 * upper_products(a, b) - da @ db.T * (2 / (n - 2))
    statistic += np.outer(da.sum(axis=1), db.sum(axis=1)) / ((n - 1) * (n - 2))
    moments = permutation_moments(centred_moments(a)[:, None], centred_moments(b), n)
    return lognormal_deviate(statistic, *moments), statistic / (n * (n - 3))


def conditional_tests(cases: list[tuple[Floats, Floats, Floats]]) -> tuple[Floats, Floats]:
    """Two kernels given a design's basis, for each case: the deviates, and the information.

    Flipping signs allows the spread to vary with the design, and permuting guards against the
    few samples that can dominate it. The weaker of the two results stands.
    """
    n = cases[0][2].shape[1]
    sums = np.array([_conditional_sums(*case) for case in cases])
    permuted, flipped, squares, cycles = sums[:, :4].T
    deviates = np.minimum(
        lognormal_deviate(permuted, *permutation_moments(sums[:, 4:7], sums[:, 7:], n)),
        lognormal_deviate(flipped, 2 * squares, 8 * cycles),
    )
    return deviates, permuted / (n * (n - 3))


def _conditional_sums(a: Floats, b: Floats, basis: Floats) -> list[float]:
    """Both statistics, the `product_moments`, and each kernel's `centred_moments`."""
    d, n = basis.shape
    a, b = residuals(a, basis), residuals(b, basis)
    da, db = np.einsum("kt,kt->t", a, a), np.einsum("kt,kt->t", b, b)
    trace_a, trace_b = da.sum(), db.sum()
    if n - d < 4 or min(trace_a, trace_b) < 1e-4 * n:
        return [0] * 10
    overlap = (a @ b.T).ravel()
    total = overlap @ overlap
    free = np.maximum(1 - np.einsum("kt,kt->t", basis, basis), 1e-3)
    return [
        (total * (n - d) - trace_a * trace_b) / (n - 1),
        total - da @ (db / free),
        *product_moments(a, b / np.sqrt(free)),
        *centred_moments(a[None])[0],
        *centred_moments(b[None])[0],
    ]
