"""The published test on measured metabolites, in one cohort."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats, Indices
from mmdcore.kernels.parallel import block_slices, one_blas_thread, run_blocks
from mmdcore.pathways.debiased import OutcomeFit, OutcomeModel
from mmdcore.pathways.inputs import OK, column_status, read_target
from mmdcore.pathways.roles import role_rows
from mmdcore.pathways.settings import FitSettings, block_size
from mmdcore.pathways.stability import Resampling, Source, add_stability, chosen_metabolites
from mmdcore.pathways.tables import BlockResult, basic_facts, gather
from mmdcore.results import PathwayResult

ASSOCIATION = (
    "Target-only results are adjusted associations, not effects: hidden confounders such as diet "
    "can bias them. An external cohort or sample splitting resists that."
)


@dataclass(frozen=True)
class Screen:
    model: OutcomeModel
    threshold: float | None


@one_blas_thread()
def target_only(
    x: Any,
    y: Any,
    m: Any,
    *,
    covariates: Any = None,
    folds: int = 5,
    seed: int = 0,
    n_jobs: int = -1,
    **options: Any,
) -> PathwayResult:
    """Each measured metabolite's association with the outcome, adjusted for the microbes.

    Hidden confounders bias it. `m` is samples × metabolites, and the other arguments are those
    of `two_stage`. The options are its `level`, `threshold`, `stability` and `resamples`.
    """
    settings = FitSettings(folds=folds, seed=seed, **options)
    target, measured = read_target(x, y, m, covariates)
    if measured is None:
        raise InputError("m is None. Pass the metabolites, with samples in rows.")
    positions = np.arange(len(measured.names))
    slices = block_slices(len(positions), block_size(2 * target.x.size))
    blocks = run_blocks(
        _test_block,
        Screen(OutcomeModel(target, settings.folds, settings.seed), settings.threshold),
        ((positions[part], measured.take(positions[part])) for part in slices),
        count=len(slices),
        n_jobs=n_jobs,
        label="Metabolites",
    )
    table, roles, penalties, weights = gather(blocks, measured.names, target.microbes)
    if len(chosen := chosen_metabolites(table, settings)):
        own = measured.take(chosen).T
        source = Source(
            target.x, target.covariates, None, own, penalties[chosen, 1], weights[chosen, 0]
        )
        job = Resampling(target, penalties[chosen, 0], [source], True, settings.seed)
        add_stability(roles, chosen, job, settings.resamples, n_jobs)
    return PathwayResult(
        table=table,
        roles=roles,
        method="target-only",
        settings=settings.as_dict(),
        facts=basic_facts(target, table),
        notes=(ASSOCIATION,),
    )


def fit_measured(model: OutcomeModel, m: Floats) -> tuple[np.ndarray, OutcomeFit]:
    """The status and the fit of each column of `m`."""
    status = column_status(m)
    fit = model.fit(np.where(status == OK, m, 0).T)
    return np.where(status == OK, fit.status, status), fit


def _test_block(screen: Screen, block: tuple[Indices, Floats]) -> BlockResult:
    positions, m = block
    status, fit = fit_measured(screen.model, m)
    effect = np.where(status == OK, fit.effect, np.nan)
    columns = {
        "effect": effect,
        "ci_low": effect - fit.margin,
        "ci_high": effect + fit.margin,
        "p_value": fit.p_value,
        "effect_debiased": effect,
        "p_debiased": fit.p_published,
        "prediction_r2": fit.projection_r2,
        "status": status,
    }
    tested, spread = np.where(status == OK, positions, -1), screen.model.target.x.std(axis=0)
    return BlockResult(
        columns,
        role_rows(tested, fit.projection, fit.beta, spread, screen.threshold),
        np.column_stack([fit.beta.penalty, fit.projection.penalty]),
        np.ones((len(positions), 1)),
    )
