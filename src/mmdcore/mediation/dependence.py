"""P-values for the dependence of two kernels, from exact moments and no resampling.

A test gives a normal deviate, which orders results whose p-values would all round to 0.
"""

from dataclasses import dataclass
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
# A design that leaves less than this share of a kernel's trace has left nothing to test.
_EXPLAINED = 1e-4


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


@dataclass(frozen=True)
class Centred:
    """Kernels ready for `marginal_tests`: centred factors, their diagonals, and their moments."""

    factors: Floats
    diagonals: Floats
    moments: Floats

    @classmethod
    def joined(cls, parts: list["Centred"]) -> "Centred":
        return cls(
            np.concatenate([part.factors for part in parts]),
            np.concatenate([part.diagonals for part in parts]),
            np.concatenate([part.moments for part in parts]),
        )

    @classmethod
    def of(cls, factors: Floats) -> "Centred":
        factors = factors - factors.mean(axis=2, keepdims=True)
        return cls(factors, np.einsum("ikt,ikt->it", factors, factors), centred_moments(factors))


def marginal_tests(a: Centred, b: Centred) -> tuple[Floats, Floats]:
    """Each kernel of `a` against each of `b`: the deviates, and the quadratic information."""
    n, diagonal = a.factors.shape[2], a.diagonals @ b.diagonals.T
    # ΣA·B after U-centring, which needs only the diagonals once the factors are centred.
    statistic = _whole_products(a.factors, b.factors, diagonal) - diagonal * (n / (n - 2))
    statistic += np.outer(a.diagonals.sum(axis=1), b.diagonals.sum(axis=1)) / ((n - 1) * (n - 2))
    moments = permutation_moments(a.moments[:, None], b.moments, n)
    return lognormal_deviate(statistic, *moments), statistic / (n * (n - 3))


def _whole_products(a: Floats, b: Floats, diagonal: Floats) -> Floats:
    """ΣA·B for all pairs, from the kernels' triangles or, if that is less work, their factors."""
    (count_a, rank_a, n), (count_b, rank_b, _) = a.shape, b.shape
    if 2 * rank_a * rank_b > n * (1 + rank_a / count_b + rank_b / count_a):
        return 2 * upper_products(a, b) + diagonal
    overlaps = a.reshape(-1, n) @ b.reshape(-1, n).T
    overlaps *= overlaps
    return (
        overlaps.reshape(count_a, rank_a, -1).sum(axis=1).reshape(count_a, -1, rank_b).sum(axis=2)
    )


def conditional_tests(cases: list[tuple[Floats, Floats, Floats]]) -> tuple[Floats, Floats]:
    """Two kernels given a design's basis, for each case: the deviates, and the information.

    Flipping signs allows the spread to vary with the design, and permuting guards against the
    few samples that can dominate it. The weaker of the two results stands. Flipping costs n³
    operations, so it is spared where permuting has already given a p-value above a quarter.
    """
    n = cases[0][2].shape[1]
    cases = [(residuals(a, basis), residuals(b, basis), basis) for a, b, basis in cases]
    sums = np.array([_permuted(*case) for case in cases])
    deviates = lognormal_deviate(sums[:, 0], *permutation_moments(sums[:, 1:4], sums[:, 4:], n))
    notable = np.flatnonzero(p_value(deviates) <= 0.25)
    flipped = np.array([_flipped(*cases[i]) for i in notable]).reshape(-1, 3)
    deviates[notable] = np.minimum(deviates[notable], lognormal_deviate(*flipped.T))
    return deviates, sums[:, 0] / (n * (n - 3))


def _permuted(a: Floats, b: Floats, basis: Floats) -> list[float]:
    """The statistic less its mean, and each kernel's `centred_moments`."""
    d, n = basis.shape
    trace_a, trace_b = _squares(a), _squares(b)
    if n - d < 4 or min(trace_a, trace_b) < _EXPLAINED * n:
        return [0] * 7
    statistic = (_squares(a @ b.T) * (n - d) - trace_a * trace_b) / (n - 1)
    return [statistic, *centred_moments(a[None])[0], *centred_moments(b[None])[0]]


def _flipped(a: Floats, b: Floats, basis: Floats) -> tuple[float, float, float]:
    """The statistic less its mean, its variance and its third moment."""
    b_unshrunk = b / np.sqrt(np.maximum(1 - (basis * basis).sum(axis=0), 1e-3))
    mean = (a * a).sum(axis=0) @ (b_unshrunk * b_unshrunk).sum(axis=0)
    squares, cycles = product_moments(a, b_unshrunk)
    return _squares(a @ b.T) - mean, 2 * squares, 8 * cycles


def _squares(rows: Floats) -> float:
    return float(np.vdot(rows, rows))
