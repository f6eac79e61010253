"""MiRKAT: a kernel score test of whether a metabolite is tied to the microbiome at all."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats, as_matrix, require_memory, require_same_rows
from mmdcore.kernels.fdr import q_values
from mmdcore.kernels.guard import standardise, term_basis
from mmdcore.kernels.labels import align_rows, require_same_labels
from mmdcore.kernels.parallel import block_slices, one_blas_thread
from mmdcore.pathways.inputs import (
    MIN_SAMPLES,
    OK,
    column_status,
    read_covariates,
    read_metabolites,
    row_numbers,
)


@one_blas_thread()
def mirkat(x: Any, m: Any, *, covariates: Any = None, distances: bool = False) -> pd.DataFrame:
    """`p_value`, `q_value` and `status` for each column of `m`.

    Args:
        x: People × microbes, whose Euclidean distance makes the kernel. On centred log-ratios
            that is Aitchison's distance.
        m: People × metabolites.
        covariates: People × terms to adjust for.
        distances: `x` is a square matrix of distances between the people, such as Bray-Curtis.
    """
    x, rows, covariates = align_rows(x=x, m=row_numbers(m), covariates=covariates)
    if distances and isinstance(x, pd.DataFrame):
        require_same_labels(x.index, x.columns, ("the rows of x", "its columns"), "sample")
        x = x[x.index]
    x, covariates = as_matrix(x, "x"), read_covariates(covariates)
    measured = read_metabolites(m, rows, "m")
    require_same_rows(x=x, m=measured.rows, covariates=covariates)
    terms = term_basis(len(x), covariates)
    if len(x) - terms.shape[1] + 1 < MIN_SAMPLES:
        raise InputError(f"x has {len(x)} samples. It needs {MIN_SAMPLES} more than covariates.")
    sizes, vectors = _spectrum(x, terms, distances)

    positions = np.arange(len(measured.names))
    p_values, status = np.full(len(positions), np.nan), np.empty(len(positions), object)
    for part in block_slices(len(positions), 256):
        values = measured.take(positions[part])
        status[part] = column_status(values)
        squares = (vectors.T @ standardise(np.where(status[part] == OK, values, 0))[0]) ** 2
        total = squares.sum(axis=0)
        status[part][(status[part] == OK) & (total < 1e-16 * len(x))] = "explained by covariates"
        usable = np.flatnonzero(status[part] == OK)
        ratios = sizes @ squares[:, usable] / total[usable]
        p_values[part][usable] = chance_positive(sizes - ratios[:, None])
    table = {"p_value": p_values, "q_value": q_values(p_values), "status": status.astype(str)}
    return pd.DataFrame(table, measured.names.rename("metabolite"))


def chance_positive(weights: Floats) -> Floats:
    """P(Σ wᵢχ²ᵢ > 0) for each row of weights, by Barndorff-Nielsen's saddlepoint formula."""
    low = 0.5 / np.minimum(weights.min(axis=1), -1e-15)
    high = 0.5 / np.maximum(weights.max(axis=1), 1e-15)
    for _ in range(100):
        point = (low + high) / 2
        rising = np.sum(weights / (1 - 2 * point[:, None] * weights), axis=1) > 0
        low, high = np.where(rising, low, point), np.where(rising, point, high)
    tilts = 2 * point[:, None] * weights
    root = np.sign(point) * np.sqrt(np.maximum(np.log1p(-tilts).sum(axis=1), 0))
    scaled = np.sign(point) * np.sqrt(np.sum((tilts / (1 - tilts)) ** 2, axis=1) / 2)
    # At the mean the formula is 0/0, and its limit is a sixth of the skewness.
    squares = np.maximum(np.sum(weights**2, axis=1), 1e-100)
    shift = np.sqrt(8) / 6 * np.sum(weights**3, axis=1) / squares**1.5
    away = abs(root) > 1e-4
    shift[away] = np.log(scaled[away] / root[away]) / root[away]
    return scipy.special.ndtr(-root - shift)


def _spectrum(x: Floats, terms: Floats, distances: bool) -> tuple[Floats, Floats]:
    """The kernel's eigenvalues, largest 1, and eigenvectors, in the space that the terms leave."""
    require_memory(48.0 * len(x) ** 2, f"MiRKAT on {len(x):,} samples", "Use fewer samples.")
    x = x / max(abs(x).max(), 1e-300)
    if distances and (x.shape[0] != x.shape[1] or not np.allclose(x, x.T)):
        raise InputError("With distances=True, x must be a square and symmetric matrix.")
    free = np.linalg.qr(terms, mode="complete")[0][:, terms.shape[1] :]
    projected = free.T @ (x**2 if distances else x)
    kernel = -0.5 * projected @ free if distances else projected @ projected.T
    sizes, vectors = np.linalg.eigh(kernel)
    if not np.ptp(abs(sizes)) > 1e-20:
        raise InputError("The samples of x are all equally far apart. Pass microbes that vary.")
    # A distance that is not Euclidean leaves negative eigenvalues, which MiRKAT reflects.
    return abs(sizes) / abs(sizes).max(), free @ vectors
