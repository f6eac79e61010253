"""How often the lassos pick each microbe on random halves of the people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels import _lasso
from mmdcore.kernels.checks import Flags, Floats, Indices
from mmdcore.kernels.design import Design
from mmdcore.kernels.parallel import block_slices, run_blocks
from mmdcore.pathways.inputs import OK, Target
from mmdcore.pathways.prediction import SETTINGS
from mmdcore.pathways.settings import FitSettings, block_size

# The best penalty shrinks as 1/√n, so half the samples need a larger one.
HALF = np.sqrt(2)


@dataclass(frozen=True)
class Source:
    """A cohort that γ was fitted in. The last three fields have a row for each metabolite."""

    x: Floats
    covariates: Floats | None
    groups: Indices | None
    m: Floats
    penalties: Floats
    weights: Floats


@dataclass(frozen=True)
class Resampling:
    """If `measured`, β was fitted beside the only source's metabolite, not a prediction."""

    target: Target
    penalties: Floats
    sources: Sequence[Source]
    measured: bool
    seed: int


def chosen_metabolites(table: pd.DataFrame, settings: FitSettings) -> Indices:
    tested = (table["status"] == OK).to_numpy()
    if isinstance(settings.stability, list):
        if unknown := [name for name in settings.stability if name not in table.index]:
            raise InputError(f"stability names {unknown[0]!r}, which is not among the metabolites.")
        return np.flatnonzero(tested & table.index.isin(settings.stability))
    level = {"hits": settings.level, "all": 1, "none": -1}[settings.stability]
    return np.flatnonzero(tested & (table["q_value"].to_numpy() <= level))


def add_stability(
    roles: pd.DataFrame, chosen: Indices, job: Resampling, resamples: int, n_jobs: int
) -> None:
    """Fill the stability columns of `roles` for the metabolites at the `chosen` positions."""
    size = 16 * block_size(job.target.x.size, *(source.x.size for source in job.sources))
    blocks = [(draw, rows) for rows in block_slices(len(chosen), size) for draw in range(resamples)]
    picks = np.zeros((2, len(chosen), job.target.x.shape[1]), np.int32)
    found = run_blocks(_picked, job, blocks, count=len(blocks), n_jobs=n_jobs, label="Resampling")
    for picked, (_, rows) in zip(found, blocks, strict=True):
        picks[:, rows] += picked
    position = pd.Index(chosen).get_indexer(pd.Index(roles["metabolite"].cat.codes))
    rows_of_roles = np.flatnonzero(position >= 0)
    microbes = roles["microbe"].cat.codes.to_numpy()[rows_of_roles]
    shares = np.full((2, len(roles)), np.nan)
    shares[:, rows_of_roles] = picks[:, position[rows_of_roles], microbes] / resamples
    roles["gamma_stability"], roles["beta_stability"] = shares


def _picked(job: Resampling, block: tuple[int, slice]) -> Flags:
    draw, rows = block
    rng = np.random.default_rng([job.seed, draw])
    half = _random_half(len(job.target.y), None, rng)
    target = job.target.subset(half)
    gamma = np.zeros((len(job.penalties[rows]), target.x.shape[1]))
    for source in job.sources:
        own = half if job.measured else _random_half(len(source.x), source.groups, rng)
        covariates = None if source.covariates is None else source.covariates[own]
        m = source.m[rows][:, own]
        fitted = _whole(source.x[own], covariates).refit(m, None, HALF * source.penalties[rows])
        gamma += source.weights[rows, None] * fitted
    beside = np.ascontiguousarray(m) if job.measured else _lasso.predict(target.x, gamma)
    y = np.tile(target.y, (len(gamma), 1))
    beta = _whole(target.x, target.covariates).refit(y, beside, HALF * job.penalties[rows])
    return np.array([gamma != 0, beta != 0])


def _random_half(n: int, groups: Indices | None, rng: np.random.Generator) -> Indices:
    people = np.arange(n) if groups is None else groups
    count = people.max() + 1
    return np.flatnonzero(rng.permutation(count)[people] < (count + 1) // 2)


def _whole(x: Floats, covariates: Floats | None) -> Design:
    return Design(x, covariates, np.zeros((1, len(x)), bool), SETTINGS)
