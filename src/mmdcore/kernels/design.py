"""A design matrix prepared once, with its folds, for the lassos of many responses."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmdcore.errors import InputError
from mmdcore.kernels import _lasso
from mmdcore.kernels.checks import Flags, Floats, Indices, as_count, require_memory

Records: TypeAlias = NDArray[np.void]


@dataclass(frozen=True)
class LassoSettings:
    """The fields of `mmd_lasso_options` that every fit on a design shares."""

    lambdas: Floats | None = None
    n_lambdas: int = 100
    min_ratio: float | None = None
    standardise: bool = False
    tolerance: float = 1e-7
    max_sweeps: int = 200
    full_path: bool = False

    @property
    def path_length(self) -> int:
        return self.n_lambdas if self.lambdas is None else len(self.lambdas)


class Validated(NamedTuple):
    """A row for each response. `fits` has the fields of `mmd_lasso_fit`."""

    fits: Records
    coefs: Floats
    fixed: Floats
    lambdas: Floats
    errors: Floats


class Debiased(NamedTuple):
    """A row for each metabolite. `effects` has the fields of `mmd_debiased`."""

    effects: Records
    outcome_fits: Records
    beta: Floats
    projection_fits: Records
    projection: Floats


class Design:
    """Columns and Gram matrices for each row of `held_out`. The first row gives the final fits."""

    def __init__(
        self, x: Floats, covariates: Floats | None, held_out: Flags, settings: LassoSettings
    ) -> None:
        self.n, self.p = x.shape
        self.covariates = 0 if covariates is None else covariates.shape[1]
        self.splits = len(held_out)
        self.settings = settings
        count = _lasso.count_numbers(self.n, self.p, self.covariates, self.splits)
        require_memory(
            8 * (count + self.splits * min(x.shape) ** 2),
            f"A lasso on {self.n:,} samples and {self.p:,} features, in {self.splits} splits,",
            "Use fewer folds or features.",
        )
        self.numbers = aligned_zeros(count)
        self.indices = np.empty(self.splits * (self.n + 1), np.intp)
        _lasso.fill(self, x, covariates, held_out)

    def validate(self, y: Floats) -> Validated:
        """The cross-validated lasso of each column of `y`."""
        return Validated(*_lasso.validate(self, np.ascontiguousarray(y)))

    def debias(self, y: Floats, m: Floats) -> Debiased:
        """The debiased effect on `y` of each row of `m`."""
        return Debiased(*_lasso.debias(self, y, np.ascontiguousarray(m)))

    def refit(self, y: Floats, extras: Floats | None, penalties: Floats) -> Floats:
        """Coefficients for each row of `y` at its own penalty, beside an unpenalised extra."""
        return _lasso.refit(self, np.ascontiguousarray(y), extras, np.ascontiguousarray(penalties))


def aligned_zeros(count: int) -> Floats:
    """Starts on a cache line. A vector load that straddles two costs double."""
    buffer = np.zeros(count + 7)
    start = -buffer.ctypes.data // 8 % 8
    return buffer[start : start + count]


def group_codes(groups: Any, name: str) -> Indices | None:
    if groups is None:
        return None
    labels = np.asarray(groups, dtype=object)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or pd.isna(labels).any():
        raise InputError(f"{name} must give one label, not missing, for each sample.")
    return pd.factorize(labels)[0].astype(np.intp)


def make_folds(
    n: int, folds: int, seed: int, *, name: str, repeats: int = 1, groups: Indices | None = None
) -> Flags:
    """Which samples each split holds out: none in the first, then each fold of each repeat."""
    folds, seed = as_count(folds, "folds", least=2), as_count(seed, "seed", least=0)
    repeats = as_count(repeats, "repeats", least=1)
    units, unit = (n, "samples") if groups is None else (int(groups.max()) + 1, "groups")
    if units < folds:
        raise InputError(f"{name} has {units} {unit}, too few for {folds} folds. Use fewer folds.")
    require_memory(9.0 * folds * repeats * n, f"Making {folds * repeats:,} folds", "Use fewer.")
    return _lasso.held_out_samples(n, folds, repeats, seed, groups)


def usable_columns(values: Floats) -> Flags:
    """Whether the kernels take each column: finite, and neither too large nor small to square."""
    size = np.maximum(values.max(axis=0), -values.min(axis=0))
    return (size == 0) | ((size > 1e-100) & (size <= 1e100))


def out_of_fold_r2(fits: Records) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return 1 - fits["error"] / fits["null_error"]
