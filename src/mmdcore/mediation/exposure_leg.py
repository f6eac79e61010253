"""The calibrated α leg: every exposure against every taxon. With the outcome for a taxon, γ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdcore.kernels.checks import Floats, Indices
from mmdcore.kernels.parallel import block_slices, run_blocks
from mmdcore.mediation.dependence import Centred, conditional_tests, marginal_tests, p_value
from mmdcore.mediation.features import Features, midranks, normal_scores, residuals, score_kernels

_MOST_IN_BLOCK = 480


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
    groups = block_slices(len(targets), _MOST_IN_BLOCK)
    best = _joined([_screened(x, targets[group], base, keep, n_jobs) for group in groups], axis=0)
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


def _screened(x: Features, targets: Floats, base: Floats, keep: int, n_jobs: int) -> Strongest:
    n = x.samples
    # In flops, a kernel's moments cost about 30·n², and a pair n² or, by its factors, 800·n.
    blocks = block_slices(len(targets), _block_size(30 * n * n))
    parts = (targets[block] for block in blocks)
    ready = run_blocks(_centred, None, parts, count=len(blocks), n_jobs=n_jobs, label="Taxa")
    shared = x, Centred.joined(list(ready)), base, keep

    blocks = block_slices(len(x), _block_size(n * (30 * n + len(targets) * min(n, 800))))
    found: list[Strongest] = []
    for part in run_blocks(
        _screen, shared, blocks, count=len(blocks), n_jobs=n_jobs, label="Exposures"
    ):
        found.append(part)
        if len(found) > 16:
            found = [_joined(found, axis=1).first(keep)]
    return _joined(found, axis=1).first(keep)


def _block_size(flops_each: int) -> int:
    return int(np.clip(6e9 / flops_each, 1, _MOST_IN_BLOCK))


def _centred(_: None, factors: Floats) -> Centred:
    return Centred.of(factors)


def _screen(shared: tuple[Features, Centred, Floats, int], block: slice) -> Strongest:
    x, targets, base, keep = shared
    deviates, information = marginal_tests(targets, Centred.of(_kernels(x[block], base)))
    exposures = np.broadcast_to(np.arange(block.start, block.stop), deviates.shape)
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
    kernels = zip(targets[pairs[:, 0]], x[pairs[:, 1]].kernels(), strict=True)
    return conditional_tests([(target, exposure, base) for target, exposure in kernels])


def _joined(parts: list[Strongest], axis: int) -> Strongest:
    return Strongest(
        np.concatenate([part.exposures for part in parts], axis),
        np.concatenate([part.deviates for part in parts], axis),
        np.concatenate([part.information for part in parts], axis),
    )
