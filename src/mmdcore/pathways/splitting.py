"""The two-stage test within one cohort, on repeated random halves."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Floats, as_count
from mmdcore.kernels.parallel import block_slices, one_blas_thread, run_blocks
from mmdcore.pathways.guarded import QUANTILE_OF_SPLITS
from mmdcore.pathways.inputs import OK, External, Metabolites, Target, read_target, target_problem
from mmdcore.pathways.prediction import NOT_PREDICTED
from mmdcore.pathways.screen import Block, Screen
from mmdcore.pathways.settings import FitSettings, block_size
from mmdcore.pathways.tables import basic_facts, gather, result_table
from mmdcore.pathways.target_only import target_only
from mmdcore.results import PathwayResult


@one_blas_thread()
def sample_splitting(
    x: Any,
    y: Any,
    m: Any,
    *,
    covariates: Any = None,
    splits: int = 21,
    folds: int = 5,
    seed: int = 0,
    n_jobs: int = -1,
    **options: Any,
) -> PathwayResult:
    """The guarded test with half of the people as the external cohort, over many random splits.

    The p-value is twice the median over `splits`. The roles come from all the people, as in
    `target_only`, whose result is given alongside. The other arguments are that function's.
    """
    settings = FitSettings(folds=folds, seed=seed, **options)
    splits = as_count(splits, "splits", least=1)
    target, measured = read_target(x, y, m, covariates)
    if measured is None:
        raise InputError("m is None. Pass the metabolites, with samples in rows.")
    tables = [_one_split(target, measured, settings, split, n_jobs) for split in range(splits)]
    table = result_table(_combined(tables), measured.names)

    hits = table.index[table["q_value"] <= settings.level].tolist()
    for_roles = replace(settings, stability=hits) if settings.stability == "hits" else settings
    whole = target_only(x, y, m, covariates=covariates, n_jobs=n_jobs, **vars(for_roles))
    table.insert(table.shape[1] - 2, "effect_target_only", whole.table["effect"])
    table.insert(table.shape[1] - 2, "p_target_only", whole.table["p_value"])
    tested = (table["status"] == OK).to_numpy()[whole.roles["metabolite"].cat.codes]
    return PathwayResult(
        table=table,
        roles=whole.roles[tested].reset_index(drop=True),
        method="splitting",
        settings=settings.as_dict() | {"splits": splits},
        facts=basic_facts(target, table),
    )


def _one_split(
    target: Target, measured: Metabolites, settings: FitSettings, split: int, n_jobs: int
) -> pd.DataFrame:
    order = np.random.default_rng([settings.seed, split]).permutation(len(target.y))
    if len(np.unique(target.y)) == 2:
        order = order[np.argsort(target.y[order], kind="stable")]
    learning, testing = np.sort(order[::2]), np.sort(order[1::2])
    half = target.subset(testing)
    if problem := target_problem(half):
        raise InputError(
            f"Sample splitting needs a larger study. In a random half of it: {problem}"
        )
    m = Metabolites(measured.values, measured.rows[learning], measured.names)
    external = External("Half of the target", target.x[learning], m, None)
    positions = np.arange(len(m.names))
    slices = block_slices(len(positions), block_size(target.x.size))
    blocks = run_blocks(
        Screen.test,
        Screen(half, [external], None, settings, quantile=QUANTILE_OF_SPLITS),
        (
            Block(positions[part], [m.take(positions[part])], positions[None, part] >= 0)
            for part in slices
        ),
        count=len(slices),
        n_jobs=n_jobs,
        label=f"Split {split + 1}",
    )
    return gather(blocks, m.names, target.microbes).table


def _combined(tables: list[pd.DataFrame]) -> dict[str, np.ndarray]:
    """A split that could not predict the metabolite accepts every effect."""
    statuses = np.array([table["status"].to_numpy() for table in tables])
    tested = np.count_nonzero(statuses == OK, axis=0)
    usable = tested > len(tables) / 2

    def median(name: str, missing: float = np.nan) -> Floats:
        values = pd.DataFrame([table[name].to_numpy() for table in tables]).fillna(missing)
        return values.median().to_numpy()

    columns = {
        "effect": median("effect"),
        "ci_low": median("ci_low", -np.inf),
        "ci_high": median("ci_high", np.inf),
        "p_value": np.minimum(2 * median("p_value", 1), 1),
        "effect_debiased": median("effect_debiased"),
        "p_debiased": np.minimum(2 * median("p_debiased", 1), 1),
    }
    agreed = np.where((statuses == statuses[0]).all(axis=0), statuses[0], NOT_PREDICTED)
    return {name: np.where(usable, values, np.nan) for name, values in columns.items()} | {
        "prediction_r2": median("prediction_r2"),
        "splits_tested": tested.astype(float),
        "status": np.where(usable, OK, agreed),
    }
