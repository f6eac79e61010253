"""Forward selection of the exposures that a taxon or the outcome must be conditioned on."""

from dataclasses import dataclass

import numpy as np
import scipy

from mmdcore.kernels._dependence import best_candidates, extend_basis
from mmdcore.kernels.checks import Floats, Indices
from mmdcore.kernels.parallel import block_slices, run_blocks
from mmdcore.mediation.features import Features, residuals, standardised


@dataclass(frozen=True)
class _Offers:
    """Candidate i offers `rows[starts[i]:starts[i + 1]]`, with the covariates taken out."""

    rows: Floats
    starts: Indices
    widest: int

    def __getitem__(self, i: int) -> Floats:
        return self.rows[self.starts[i] : self.starts[i + 1]]


def forward_selection(
    x: Features, targets: Floats, starts: list[list[int]], base: Floats, cap: int, n_jobs: int
) -> list[list[int]]:
    """The exposures selected for each row of `targets`, beginning with those in `starts`.

    A candidate scores the smaller p-value of its straight line and its cubic, given `base` and all
    that is already in. The best enters if that is at most 1 / (the number of candidates).
    """
    offers = _offers(x, base)
    selected = [list(start) for start in starts]
    active = [target for target, chosen in enumerate(selected) if len(chosen) < min(cap, len(x))]
    while active:
        bases = [extend_basis(base, *(offers[i] for i in selected[t])) for t in active]
        frames = np.zeros((len(active), 1 + max(map(len, bases)) - len(base), x.samples))
        for frame, target, basis in zip(frames, active, bases, strict=True):
            frame[0] = residuals(targets[target], basis)
            frame[1 : 1 + len(basis) - len(base)] = basis[len(base) :]
        frames[:, 0] = standardised(frames[:, 0]) / np.sqrt(x.samples)
        shares, best = _best_offers(frames, offers, n_jobs)

        added = np.arange(1, offers.widest + 1)
        left = x.samples - np.array([len(basis) for basis in bases])[:, None] - added
        p = scipy.special.betainc(np.maximum(left, 1) / 2, added / 2, np.clip(1 - shares, 0, 1))
        p[(left < x.samples / 3) | (shares == 0)] = np.inf
        entering = np.flatnonzero(p.min(axis=1) <= 1 / len(x))
        for row in entering:
            selected[active[row]].append(int(best[row, p[row].argmin()]))
        active = [active[row] for row in entering if len(selected[active[row]]) < min(cap, len(x))]
    return selected


def _offers(x: Features, base: Floats) -> _Offers:
    """u, u² and u³ of the ranks, or a categorical exposure's indicators."""
    levels = {i: x.indicators(i)[1:] for i in np.flatnonzero(x.categorical).tolist()}
    widths = np.full(len(x), 3)
    for i, rows in levels.items():
        # An empty first row keeps one of several levels from being scored as a straight line.
        levels[i] = rows if len(rows) == 1 else np.vstack([0 * rows[0], rows])
        widths[i] = len(levels[i])
    starts = np.concatenate([[0], widths.cumsum()])
    offered = np.empty((starts[-1], x.samples))
    numeric = np.flatnonzero(~x.categorical)
    for block in block_slices(len(numeric), 1024):
        u, first = standardised(x.ranks[numeric[block]]), starts[numeric[block]]
        offered[first], offered[first + 1], offered[first + 2] = u, u * u, u * u * u
    for i, rows in levels.items():
        offered[starts[i] : starts[i + 1]] = rows
    for block in block_slices(len(offered), 1024):
        offered[block] = residuals(standardised(offered[block]), base) / np.sqrt(x.samples)
    return _Offers(offered, starts, int(widths.max()))


def _best_offers(frames: Floats, offers: _Offers, n_jobs: int) -> tuple[Floats, Indices]:
    blocks = block_slices(len(offers.starts) - 1, int(np.clip(1e9 / frames.size, 32, 1024)))
    outputs = run_blocks(
        _best_in_block,
        (frames, offers),
        blocks,
        count=len(blocks),
        n_jobs=n_jobs,
        label="Selection",
    )
    shares, best = next(outputs)
    for block_shares, block_best in outputs:
        best = np.where(block_shares > shares, block_best, best)
        shares = np.maximum(block_shares, shares)
    return shares, best


def _best_in_block(shared: tuple[Floats, _Offers], block: slice) -> tuple[Floats, Indices]:
    frames, offers = shared
    starts = offers.starts[block.start : block.stop + 1]
    shares, best = best_candidates(frames, offers.rows, starts, offers.widest)
    return shares, best + block.start
