"""Variables as the calibrated test sees them: ranks, regression terms and kernels.

Here a variable is a row and a sample a column. A kernel K is held as a factor F, with K = F.T @ F.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from mmdcore.errors import InputError
from mmdcore.kernels._dependence import extend_basis, gaussian_factors
from mmdcore.kernels.checks import Flags, Floats, Indices
from mmdcore.kernels.parallel import block_slices
from mmdcore.kernels.variables import UNORDERED, Variables

BANDWIDTH = 0.6
# Scores this far apart have a Gaussian kernel of 0, which makes it the indicator of equal levels.
_FAR = 100.0
_ROOM = 48


@dataclass(frozen=True)
class Features:
    """Variables with their midranks.

    Attributes:
        categorical: Unordered, or with only two values.
        many_classes: Unordered, with three values or more.
        tied: Categorical, or with more than a twentieth of the samples on one value.
    """

    values: Floats
    ranks: Floats
    categorical: Flags
    many_classes: Flags
    tied: Flags

    @classmethod
    def of(cls, variables: Variables) -> "Features":
        values = variables.values.T
        ranks, levels, commonest = np.empty(values.shape), *np.empty((2, len(values)))
        for block in block_slices(len(values), 1024):
            ranks[block], ties = midranks(values[block])
            levels[block], commonest[block] = (1 / ties).sum(axis=1).round(), ties.max(axis=1)
        categorical = (variables.kinds == UNORDERED) | (levels <= 2)
        tied = categorical | (commonest > max(len(variables.values) / 20, 2))
        return cls(values, ranks, categorical, categorical & (levels > 2), tied)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: slice | Indices | Flags | list[int]) -> "Features":
        return Features(**{name: part[which] for name, part in vars(self).items()})

    @property
    def samples(self) -> int:
        return self.values.shape[1]

    def scores(self) -> Floats:
        return normal_scores(self.ranks)

    def indicators(self, i: int) -> Floats:
        return (np.unique(self.ranks[i])[:, None] == self.ranks[i]).astype(float)

    def responses(self, i: int) -> Floats:
        """What a regression predicts of a variable: its scores, or each of 3 or more levels."""
        if self.many_classes[i]:
            return standardised(self.indicators(i))
        return normal_scores(self.ranks[i : i + 1])

    def terms(self, i: int) -> Floats:
        """The rows with which a variable enters a design."""
        if self.categorical[i]:
            return self.indicators(i)[1:]
        u, raw = standardised(np.stack([self.ranks[i], _within_one(self.values[i])]))
        return np.stack([u, u * u, u * u * u, raw])

    def kernels(self) -> Floats:
        return score_kernels(np.where(self.categorical[:, None], _FAR * self.ranks, self.scores()))

    def taxon_kernels(self, hurdle: bool) -> Floats:
        """The mean of the plain kernel and one that sets zeros apart from all else."""
        plain = score_kernels(self.scores())
        if not hurdle:
            return plain
        present = self.values != 0
        count = present.sum(axis=1, keepdims=True)
        among = np.where(present, (self.ranks - (self.samples - count) - 0.5) / count, 0.5)
        scores = standardised(scipy.special.ndtri(among), present)
        return np.hstack([plain, score_kernels(np.where(present, scores, _FAR))]) / np.sqrt(2)


def midranks(values: Floats) -> tuple[Floats, Indices]:
    """Ranks from 1 along each row, and the size of each tie in sorted order."""
    values = np.ascontiguousarray(values)
    order = values.argsort(axis=1)
    ordered = np.take_along_axis(values, order, 1)
    starts = np.ones(values.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    firsts = np.flatnonzero(starts)
    sizes = np.diff(firsts, append=values.size)
    middles = np.repeat(firsts % values.shape[1] + (sizes + 1) / 2, sizes)
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, middles.reshape(values.shape), 1)
    return ranks, np.repeat(sizes, sizes).reshape(values.shape)


def normal_scores(ranks: Floats) -> Floats:
    n = ranks.shape[-1]
    by_half_rank = scipy.special.ndtri(np.arange(1, 2 * n) / (2 * n))
    return standardised(by_half_rank[(2 * ranks - 2).astype(np.intp)])


def standardised(rows: Floats, among: Flags | None = None) -> Floats:
    """Mean 0 and deviation 1 along each row. A row that hardly varies becomes 0."""
    count = rows.shape[-1] if among is None else among.sum(axis=-1, keepdims=True)
    rows = rows if among is None else rows * among
    centred = rows - rows.sum(axis=-1, keepdims=True) / count
    centred = centred if among is None else centred * among
    sd = np.sqrt((centred * centred).sum(axis=-1, keepdims=True) / count)
    return centred / np.where(sd > 1e-12, sd, np.inf)


def score_kernels(scores: Floats) -> Floats:
    return gaussian_factors(np.ascontiguousarray(scores), BANDWIDTH, _ROOM)


def residuals(rows: Floats, basis: Floats) -> Floats:
    return rows - (rows @ basis.T) @ basis


def covariate_basis(covariates: Variables | None, y: Features) -> Floats:
    """An orthonormal basis of the intercept and the covariates, curved if the samples allow."""
    n = y.samples
    intercept = np.full((1, n), n**-0.5)
    if covariates is None:
        return intercept
    z = Features.of(covariates)
    terms = [z.terms(i) for i in range(len(z))]
    if sum(map(len, terms)) > n / 6:
        terms = [rows if z.categorical[i] else rows[-1:] for i, rows in enumerate(terms)]
    basis = extend_basis(intercept, *terms)
    if len(basis) > n - 5:
        raise InputError(
            f"The covariates take {len(basis) - 1} columns, too many for {n} samples. "
            "Use fewer, or merge rare classes."
        )
    if len(extend_basis(basis, y.terms(0)[-1:] if not y.categorical[0] else y.terms(0))) == len(
        basis
    ):
        raise InputError(
            "The covariates determine the outcome exactly, so nothing is left to explain. "
            "Remove the one that repeats it."
        )
    return basis


def _within_one(values: Floats) -> Floats:
    return values / max(np.abs(values).max(), np.finfo(float).smallest_subnormal)
