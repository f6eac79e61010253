"""The lasso path and its cross-validation, on checked arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdcore.errors import InputError
from mmdcore.kernels import _lasso
from mmdcore.kernels.checks import (
    Flags,
    Floats,
    Indices,
    as_count,
    as_fraction,
    as_matrix,
    as_vector,
    require_memory,
    require_same_rows,
)
from mmdcore.kernels.design import (
    Design,
    LassoSettings,
    Validated,
    group_codes,
    make_folds,
    out_of_fold_r2,
)
from mmdcore.kernels.labels import align_rows
from mmdcore.kernels.parallel import block_slices, run_blocks

BLOCK = 16


@dataclass(frozen=True, eq=False, repr=False)
class LassoPath:
    """A row for each penalty.

    Attributes:
        lambdas: The penalties.
        coefs: Penalties × features.
        intercepts: The intercept at each penalty.
        covariate_coefs: Penalties × covariates.
        converged: Whether the fit at each penalty met the tolerance.
    """

    lambdas: Floats
    coefs: Floats
    intercepts: Floats
    covariate_coefs: Floats
    converged: Flags

    def __repr__(self) -> str:
        return _describe(self, "penalties")


@dataclass(frozen=True, eq=False, repr=False)
class LassoCV:
    """A row for each response, also when there is only one.

    Attributes:
        lambdas: The penalty chosen for each response.
        coefs: Responses × features, fitted on all samples.
        intercepts: The intercept of each response.
        covariate_coefs: Responses × covariates.
        converged: Whether every fit of the response met the tolerance.
        r2: Out-of-fold R² at the chosen penalty.
        path_lambdas: Responses × the penalties on the path.
        path_errors: Mean squared held-out errors on that path; NaN after an early stop.
        folds: The fold of each sample, from 0. Labelled tables are in order of label.
    """

    lambdas: Floats
    coefs: Floats
    intercepts: Floats
    covariate_coefs: Floats
    converged: Flags
    r2: Floats
    path_lambdas: Floats
    path_errors: Floats
    folds: Indices

    def __repr__(self) -> str:
        return _describe(self, "responses")


def lasso_path(
    x: Any,
    y: Any,
    *,
    lambdas: Any = None,
    covariates: Any = None,
    n_lambdas: int = 100,
    min_ratio: float | None = None,
    standardise: bool = False,
    tolerance: float = 1e-7,
    max_sweeps: int = 200,
) -> LassoPath:
    """Minimise ‖y − b₀ − xb‖²/2n + λ‖b‖₁ at each penalty, on `x` as given.

    Args:
        x: Samples × features.
        y: One response.
        lambdas: Penalties of your own, in any order. The rows of the result follow it.
        covariates: Samples × unpenalised terms.
        n_lambdas: The length of the default path, which starts where the first feature enters.
        min_ratio: Its last penalty over its first: 0.01 if n < p, otherwise 0.0001.
        standardise: Penalise each coefficient times its column's standard deviation.
        tolerance: The largest violation of the optimality conditions, as a share of the penalty.
        max_sweeps: Checks of all features after which a fit is marked as not converged.
    """
    x, y, covariates = align_rows(x=x, y=y, covariates=covariates)
    x, y, covariates = as_matrix(x, "x"), as_vector(y, "y"), _optional(covariates)
    require_same_rows(x=x, y=y, covariates=covariates)
    given = None if lambdas is None else as_vector(np.atleast_1d(lambdas), "lambdas")
    settings = _settings(given, n_lambdas, min_ratio, standardise, tolerance, max_sweeps)
    n, p = x.shape
    require_memory(
        8.0 * (settings.path_length * (p + 2) + _lasso.count_numbers(n, p, 0, 1) + min(n, p) ** 2),
        f"A path of {settings.path_length:,} penalties on {n:,} samples and {p:,} features",
        "Use fewer penalties or features.",
    )
    penalties, coefs, fixed, converged = _lasso.path(x, y, covariates, settings)
    rows = slice(None) if given is None else np.argsort(np.argsort(-given, kind="stable"))
    return LassoPath(penalties[rows], coefs[rows], fixed[rows, 0], fixed[rows, 1:], converged[rows])


def lasso_cv(
    x: Any,
    y: Any,
    *,
    folds: int = 5,
    seed: int = 0,
    groups: Any = None,
    lambdas: Any = None,
    covariates: Any = None,
    n_lambdas: int = 100,
    min_ratio: float | None = None,
    standardise: bool = False,
    tolerance: float = 1e-7,
    max_sweeps: int = 200,
    full_path: bool = False,
    n_jobs: int = -1,
) -> LassoCV:
    """The lasso of each column of `y`, at the penalty with the least held-out error.

    The other arguments are those of `lasso_path`.

    Args:
        folds: The number of folds.
        seed: Settles the folds.
        groups: A label for each sample. Samples with one label share a fold.
        full_path: Try every penalty, also after the held-out error has clearly turned upward.
        n_jobs: Threads, or -1 for all cores. The result does not depend on it.
    """
    x, y, covariates, groups = align_rows(x=x, y=y, covariates=covariates, groups=groups)
    x, y, covariates = as_matrix(x, "x"), as_matrix(y, "y"), _optional(covariates)
    groups = group_codes(groups, "groups")
    require_same_rows(x=x, y=y, covariates=covariates, groups=groups)
    given = None if lambdas is None else as_vector(np.atleast_1d(lambdas), "lambdas")
    settings = _settings(given, n_lambdas, min_ratio, standardise, tolerance, max_sweeps, full_path)
    require_memory(
        16.0 * y.shape[1] * (x.shape[1] + 2 * settings.path_length),
        f"The result for {y.shape[1]:,} responses",
        "Fit them in batches.",
    )
    held_out = make_folds(len(x), folds, seed, name="x", groups=groups)
    slices = block_slices(y.shape[1], BLOCK)
    parts = run_blocks(
        Design.validate,
        Design(x, covariates, held_out, settings),
        (y[:, columns] for columns in slices),
        count=len(slices),
        n_jobs=n_jobs,
        label="Lasso",
    )
    whole = Validated(*map(np.concatenate, zip(*parts, strict=True)))
    return LassoCV(
        lambdas=whole.fits["penalty"].copy(),
        coefs=whole.coefs,
        intercepts=whole.fixed[:, 0],
        covariate_coefs=whole.fixed[:, 1:],
        converged=whole.fits["converged"].astype(bool),
        r2=out_of_fold_r2(whole.fits),
        path_lambdas=whole.lambdas,
        path_errors=whole.errors,
        folds=held_out[1:].argmax(axis=0),
    )


def _optional(covariates: Any) -> Floats | None:
    return None if covariates is None else as_matrix(covariates, "covariates")


def _settings(
    lambdas: Floats | None,
    n_lambdas: int,
    min_ratio: float | None,
    standardise: bool,
    tolerance: float,
    max_sweeps: int,
    full_path: bool = False,
) -> LassoSettings:
    if lambdas is not None and lambdas.min() < 0:
        raise InputError(f"lambdas holds {lambdas.min()}. A penalty cannot be negative.")
    return LassoSettings(
        lambdas=None if lambdas is None else np.sort(lambdas)[::-1].copy(),
        n_lambdas=as_count(n_lambdas, "n_lambdas", least=1),
        min_ratio=None if min_ratio is None else as_fraction(min_ratio, "min_ratio"),
        standardise=bool(standardise),
        tolerance=as_fraction(tolerance, "tolerance"),
        max_sweeps=min(as_count(max_sweeps, "max_sweeps", least=1), 2**31),
        full_path=bool(full_path),
    )


def _describe(result: LassoPath | LassoCV, rows: str) -> str:
    failed = np.count_nonzero(~result.converged)
    return (
        f"{type(result).__name__}({len(result.coefs)} {rows}, {result.coefs.shape[1]} features, "
        + (f"{failed} NOT CONVERGED)" if failed else "all converged)")
    )
