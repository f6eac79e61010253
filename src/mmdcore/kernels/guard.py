"""The target cohort, decomposed once for the guarded test of every metabolite."""

import numpy as np

from mmdcore.kernels import _guard
from mmdcore.kernels.checks import Floats, require_memory
from mmdcore.kernels.design import Records

# Candidates for the share of the outcome's variance that many small direct effects explain.
SHARES = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.995])
# Large direct effects inflate that share, which then hides them. So the search for them halves its
# odds, to the nearest candidate.
LIGHTER = abs(SHARES - (SHARES / (2 - SHARES))[:, None]).argmin(axis=1).astype(np.intp)
# Diseases shift the whole microbiome along its first principal component, and lasso predictions
# lean the same way. So direct effects along it are taken to be this many times more variable.
LEADING_BOOST = 4
MAX_GRAM_BYTES = 2e8


def term_basis(n: int, covariates: Floats | None) -> Floats:
    """Orthonormal columns that span the intercept and the covariates."""
    intercept = np.full((n, 1), n**-0.5)
    if covariates is None:
        return intercept
    vectors, sizes, _ = np.linalg.svd(standardise(covariates)[0], full_matrices=False)
    return np.hstack([intercept, vectors[:, sizes > 1e-10 * n**0.5]])


def standardise(x: Floats) -> tuple[Floats, Floats]:
    """Centred columns of unit variance, and the standard deviations. Constants become zero."""
    mean, spread = x.mean(axis=0), x.std(axis=0)
    spread[spread <= 1e-12 * abs(mean)] = 0
    return (x - mean) / np.where(spread > 0, spread, np.inf), spread


class RotatedCohort:
    """Microbes and outcome in the eigenvectors of XX'/p, where every weighting is diagonal."""

    def __init__(self, x: Floats, y: Floats, covariates: Floats | None) -> None:
        n, p = x.shape
        require_memory(
            8.0 * (5 * n * p + 6 * min(n, p) ** 2) + MAX_GRAM_BYTES,
            f"The guarded test on {n:,} samples and {p:,} microbes",
            "Use fewer microbes.",
        )
        self.two_class = len(np.unique(y)) == 2
        terms = term_basis(n, covariates)
        x, self.spread = standardise(x)
        x, y = x - terms @ (terms.T @ x), y - terms @ (terms.T @ y)
        x[:, np.einsum("ij,ij->j", x, x) < 1e-20 * n] = 0
        vectors, sizes, loadings = np.linalg.svd(x, full_matrices=False)
        inside = vectors.T @ y

        # Every direction outside the microbes' span has one weight, so one row stands for them all.
        self.y = np.append(inside, np.linalg.norm(y - vectors @ inside))
        self.columns = np.ascontiguousarray(np.pad(loadings.T * sizes, ((0, 0), (0, 1))))
        variances = np.append(sizes**2 / p, 0)
        variances[0] *= LEADING_BOOST
        self.weights = 1 / (1 + np.outer(SHARES / (1 - SHARES), variances))
        self.freedom = n - terms.shape[1] - 1
        self.log_dets = -np.log(self.weights).sum(axis=1)
        self.squares = self.weights @ (self.columns**2).T
        self.outcomes = (self.weights * self.y) @ self.columns.T
        self.lighter, self.grams = LIGHTER, None
        if 8 * len(SHARES) * p * p <= MAX_GRAM_BYTES:
            self.grams = np.empty((len(SHARES), p, p))
            for gram, weights in zip(self.grams, self.weights, strict=True):
                weighted = self.columns * np.sqrt(weights)
                np.matmul(weighted, weighted.T, out=gram)

    def test(self, gamma: Floats, prices: Floats, critical: float) -> Records:
        """The `guarded` record of guard.h for each row of `gamma`, on the standardised microbes."""
        gamma, prices = np.ascontiguousarray(gamma), np.ascontiguousarray(prices)
        return _guard.test(self, gamma, prices, critical)
