"""The calibrated β leg: each taxon against the outcome, given the exposures behind either."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from mmdcore.kernels._dependence import extend_basis
from mmdcore.kernels.checks import Floats
from mmdcore.kernels.fdr import q_values
from mmdcore.kernels.parallel import block_slices, run_blocks
from mmdcore.mediation.dependence import conditional_tests, p_value
from mmdcore.mediation.exposure_leg import tests_per_block
from mmdcore.mediation.features import Features, standardised
from mmdcore.mediation.selection import forward_selection

_FURTHER_PASSES = 2


@dataclass(frozen=True)
class OutcomeModel:
    """What the β leg conditions each taxon on.

    Attributes:
        base: A basis of the covariates and of the exposures selected for the outcome.
        shared: Those exposures.
        own: The further exposures selected for each taxon.
        exact: Whether `base` holds every combination of the exposures' levels.
        rivals: Taxa that predict the outcome. Each taxon is conditioned on the others.
    """

    x: Features
    m: Features
    y: Features
    taxon_kernels: Floats
    base: Floats
    shared: list[int]
    own: list[list[int]]
    exact: bool
    rivals: tuple[int, ...] = ()

    def bases(self, taxa: slice) -> list[Floats]:
        """An orthonormal basis of each taxon's design."""
        rivals = {rival: self.m.terms(rival) for rival in self.rivals}
        everyone = extend_basis(self.base, *rivals.values())
        terms = {i: self.x.terms(i) for i in set().union(*self.own[taxa])}
        bases = []
        for taxon in range(taxa.start, taxa.stop):
            others = [rows for rival, rows in rivals.items() if rival != taxon]
            start = extend_basis(self.base, *others) if taxon in rivals else everyone
            bases.append(extend_basis(start, *(terms[i] for i in self.own[taxon])))
        return bases


def outcome_model(
    x: Features,
    m: Features,
    y: Features,
    taxon_kernels: Floats,
    base: Floats,
    starts: list[list[int]],
    n_jobs: int,
) -> OutcomeModel:
    """Choose the exposures to condition on. `starts` holds what the α leg found for each taxon."""
    if (cells := _cells(x)) is not None:
        base = extend_basis(base, cells)
        return OutcomeModel(x, m, y, taxon_kernels, base, [*range(len(x))], [[]] * len(m), True)
    responses = y.responses(0)
    targets, starts = np.vstack([m.scores(), responses]), starts + [[]] * len(responses)
    selected = forward_selection(x, targets, starts, base, _cap(x.samples), n_jobs)
    # Each class's first choice comes before any class's second.
    ranked = sorted((place, i) for chosen in selected[len(m) :] for place, i in enumerate(chosen))
    shared = list(dict.fromkeys(i for _, i in ranked))[: 2 * _cap(x.samples)]
    own = [[i for i in chosen if i not in shared] for chosen in selected[: len(m)]]
    base = extend_basis(base, *map(x.terms, shared))
    return OutcomeModel(x, m, y, taxon_kernels, base, shared, own, False)


def outcome_leg(
    model: OutcomeModel, p_exposure: Floats, n_jobs: int
) -> tuple[OutcomeModel, Floats, Floats]:
    """Test, then again given the taxa that stood out: the final model, p-values and information.

    That removes their share of the outcome's noise, and clears taxa that only travel with them.
    """
    p, information = _run(model, n_jobs)
    for _ in range(_FURTHER_PASSES):
        notable = np.flatnonzero(np.minimum(q_values(p), np.maximum(p, p_exposure)) <= 0.05)
        strongest = notable[p[notable].argsort(kind="stable")][: _cap(model.x.samples)]
        rivals = tuple(sorted(strongest.tolist()))
        if rivals == model.rivals:
            break
        model = replace(model, rivals=rivals)
        p, information = _run(model, n_jobs)
    return model, p, information


def kernel_tests(model: OutcomeModel, taxa: slice) -> Floats:
    outcome, responses = model.y.kernels()[0], model.y.responses(0)
    cases = []
    for kernel, scores, basis in zip(
        model.taxon_kernels[taxa], model.m[taxa].scores(), model.bases(taxa), strict=True
    ):
        # Kernels see curves in what the design predicts linearly, so take those out too.
        fits = standardised((np.vstack([scores, responses]) @ basis.T) @ basis)
        cases.append((kernel, outcome, extend_basis(basis, fits * fits, fits[0] * fits[1:])))
    deviates, information = conditional_tests(cases)
    return np.stack([p_value(deviates), information])


def linear_tests(model: OutcomeModel, taxa: slice) -> Floats:
    """Partial rank correlation: the p-values of its F-test, and the shares explained."""
    y = model.y
    responses = y.indicators(0)[1:] if y.categorical[0] else standardised(y.ranks)
    results = []
    for ranks, basis in zip(model.m.ranks[taxa], model.bases(taxa), strict=True):
        outcome = extend_basis(basis, responses)[len(basis) :]
        taxon = extend_basis(basis, ranks[None])[len(basis) :]
        share = min(((outcome @ taxon.T) ** 2).sum(), 1)
        left = y.samples - len(basis) - len(outcome)
        p = (
            scipy.special.betainc(left / 2, len(outcome) / 2, 1 - share)
            if share and left > 3
            else 1
        )
        results.append((p, share))
    return np.array(results).T


def _tests(model: OutcomeModel, taxa: slice) -> Floats:
    p, information = kernel_tests(model, taxa)
    if model.exact:
        # Nothing of the exposures is left to confound, so the sharper linear test is safe.
        p = np.minimum(2 * np.minimum(p, linear_tests(model, taxa)[0]), 1)
    return np.stack([p, information])


def _run(model: OutcomeModel, n_jobs: int) -> Floats:
    blocks = block_slices(len(model.m), tests_per_block(model.x.samples))
    outputs = run_blocks(_tests, model, blocks, count=len(blocks), n_jobs=n_jobs, label="Outcome")
    return np.hstack(list(outputs))


def _cells(x: Features) -> Floats | None:
    """An indicator for each combination of the exposures' values, if there are few enough."""
    cells = np.zeros(x.samples, np.intp)
    for ranks in x.ranks:
        cells = np.unique(cells * (x.samples + 1) + ranks, return_inverse=True)[1]
        if cells.max() >= max(x.samples / 10, 2):
            return None
    return (np.arange(cells.max())[:, None] == cells).astype(float)


def _cap(n: int) -> int:
    return int(np.clip(n // 30, 1, 5))
