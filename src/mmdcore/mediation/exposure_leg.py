"""The calibrated α leg: every exposure against every taxon. With the outcome for a taxon, γ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdcore.kernels.checks import Floats, Indices
from mmdcore.kernels.information import pair_blocks
from mmdcore.kernels.parallel import block_slices, one_blas_thread, run_blocks
from mmdcore.mediation.dependence import conditional_tests, marginal_tests, p_value
from mmdcore.mediation.features import Features, midranks, normal_scores, residuals, score_kernels


@dataclass(frozen=True)
class Strongest:
    """The strongest exposures of each target, a row for each target and the strongest first."""

    exposures: Indices
    deviates: Floats
    information: Floats

    @property
    def p_values(self) -> Floats:
        return p_value(self.deviates)

    def first(self, count: int) -> "Strongest":
        order = np.argsort(-self.deviates, axis=1, kind="stable")[:, :count]
        parts: tuple[Any, ...] = self.exposures, self.deviates, self.information
        return Strongest(*(np.take_along_axis(part, order, 1) for part in parts))


def strongest_exposures(
    x: Features, targets: Floats, base: Floats, *, keep: int, notable: float, n_jobs: int
) -> Strongest:
    """Test each exposure against each of the kernels `targets`, and keep the best `keep` for each.

    Under covariates a tied exposure has no residual that can be permuted, so its test here is
    only a screen. Where that gives a p-value of `notable` or less, the conditional test decides.
    """
    blocks = pair_blocks(len(x), len(targets), pairs=int(1.5e10 / x.samples**2))
    outputs = run_blocks(
        _screen,
        (x, targets, base, keep),
        blocks,
        count=len(blocks),
        n_jobs=n_jobs,
        label="Exposures",
    )
    found: dict[int, list[Strongest]] = {}
    for output, (_, taxa) in zip(outputs, blocks, strict=True):
        parts = found.setdefault(taxa.start, [])
        parts.append(output)
        if len(parts) > 16:
            parts[:] = [_joined(parts, axis=1).first(keep)]
    best = _joined([_joined(parts, axis=1).first(keep) for parts in found.values()], axis=0)
    if len(base) == 1:
        return best

    rows, places = np.nonzero(x.tied[best.exposures] & (best.p_values <= notable))
    pairs = np.column_stack([rows, best.exposures[rows, places]])
    batches = block_slices(len(pairs), tests_per_block(x.samples))
    results = run_blocks(
        _confirm,
        (x, targets, base),
        (pairs[batch] for batch in batches),
        count=len(batches),
        n_jobs=n_jobs,
        label="Covariates",
    )
    for (deviates, information), batch in zip(results, batches, strict=True):
        best.deviates[rows[batch], places[batch]] = deviates
        best.information[rows[batch], places[batch]] = information
    return best.first(keep)


def tests_per_block(n: int) -> int:
    return int(np.clip(2e10 / n**3, 1, 64))


def _screen(shared: tuple[Features, Floats, Floats, int], block: tuple[slice, slice]) -> Strongest:
    x, targets, base, keep = shared
    with one_blas_thread():
        deviates, information = marginal_tests(targets[block[1]], _kernels(x[block[0]], base))
    exposures = np.broadcast_to(np.arange(block[0].start, block[0].stop), deviates.shape)
    return Strongest(exposures, deviates, information).first(keep)


def _kernels(x: Features, base: Floats) -> Floats:
    """The exposures' kernels, free of the covariates."""
    if len(base) == 1:
        return x.kernels()
    # Rounding keeps an exposure that the covariates determine from being ranked by its noise.
    scores = normal_scores(midranks(residuals(x.scores(), base).round(9))[0])
    kernels = score_kernels(scores)
    if x.tied.any():
        tied = residuals(x[x.tied].kernels(), base)
        kernels = np.pad(kernels, [(0, 0), (0, max(tied.shape[1] - kernels.shape[1], 0)), (0, 0)])
        kernels[x.tied] = 0
        kernels[x.tied, : tied.shape[1]] = tied
    return kernels


def _confirm(shared: tuple[Features, Floats, Floats], pairs: Indices) -> tuple[Floats, Floats]:
    x, targets, base = shared
    with one_blas_thread():
        kernels = zip(targets[pairs[:, 0]], x[pairs[:, 1]].kernels(), strict=True)
        return conditional_tests([(target, exposure, base) for target, exposure in kernels])


def _joined(parts: list[Strongest], axis: int) -> Strongest:
    return Strongest(
        np.concatenate([part.exposures for part in parts], axis),
        np.concatenate([part.deviates for part in parts], axis),
        np.concatenate([part.information for part in parts], axis),
    )
