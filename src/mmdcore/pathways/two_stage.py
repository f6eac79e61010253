"""Metabolites' effects on an outcome, with their link to the microbes learnt in other cohorts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mmdcore.errors import InputError
from mmdcore.kernels.checks import Indices, as_count
from mmdcore.kernels.parallel import block_slices, one_blas_thread, run_blocks
from mmdcore.pathways.inputs import (
    External,
    Metabolites,
    Target,
    read_externals,
    read_target,
    target_problem,
)
from mmdcore.pathways.prediction import default_repeats
from mmdcore.pathways.screen import Block, Screen
from mmdcore.pathways.settings import FitSettings, block_size
from mmdcore.pathways.stability import Resampling, Source, add_stability, chosen_metabolites
from mmdcore.pathways.tables import Gathered, basic_facts, gather
from mmdcore.results import PathwayResult


@one_blas_thread()
def two_stage(
    x: Any,
    y: Any,
    x_external: Any,
    m_external: Any,
    *,
    covariates: Any = None,
    external_groups: Any = None,
    m_target: Any = None,
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    level: float = 0.05,
    threshold: float | None = None,
    stability: Any = "hits",
    resamples: int = 50,
    n_jobs: int = -1,
) -> PathwayResult:
    """The guarded test of each metabolite, with the published debiased lasso beside it.

    Nothing is filtered or transformed. DataFrames are joined by label.

    Args:
        x: The target's people × microbes, as log-ratios.
        y: Their outcome: numbers, or a Series of two classes, the first being the reference.
        x_external: An external cohort's samples × the same microbes, or a list or dict of them.
        m_external: Its samples × metabolites, in the same form.
        covariates: The target's people × unpenalised terms. Text columns become indicators.
        external_groups: Each external sample's person, whose samples then share a fold.
        m_target: The target's own measurements of some of the metabolites, for comparison. A
            person without any has NaN throughout.
        folds: Folds of each cross-validation.
        repeats: Assignments to folds in the external cohort, whose errors are pooled to steady
            the result. By default from 10 in a small cohort to 1 in a large one.
        seed: Settles the folds and the resampling.
        level: The false discovery rate that makes a hit.
        threshold: The size above which a coefficient gives a microbe its role. By default,
            one standard error, which does not depend on the units.
        stability: Whose microbes to resample: "hits", "all", "none" or a list of metabolites.
        resamples: The number of random halves.
        n_jobs: Threads, or -1 for all cores. The result does not depend on it.
    """
    settings = FitSettings(
        folds=folds,
        seed=seed,
        level=level,
        threshold=threshold,
        stability=stability,
        resamples=resamples,
    )
    repeats = None if repeats is None else as_count(repeats, "repeats", least=1)
    target, own = read_target(x, y, m_target, covariates, "m_target")
    labelled = isinstance(x, pd.DataFrame)
    externals = read_externals(x_external, m_external, external_groups, target, labelled)
    names = externals[0].m.names.append([cohort.m.names for cohort in externals[1:]]).unique()
    columns = np.array([cohort.m.names.get_indexer(names) for cohort in externals])
    measured, own, notes = _measured_people(target, own, names, settings.folds)
    own_columns = None if own is None else own.names.get_indexer(names)

    def block(part: slice) -> Block:
        return Block(
            np.arange(part.start, part.stop),
            [cohort.m.take(where[part]) for cohort, where in zip(externals, columns, strict=True)],
            columns[:, part] >= 0,
            None if own is None or own_columns is None else own.take(own_columns[part]),
        )

    counts = {cohort.name: repeats or default_repeats(cohort) for cohort in externals}
    size = block_size(target.x.size, *(counts[c.name] * c.x.size for c in externals))
    slices = block_slices(len(names), size)
    blocks = run_blocks(
        Screen.test,
        Screen(target, externals, measured, settings, repeats),
        map(block, slices),
        count=len(slices),
        n_jobs=n_jobs,
        label="Metabolites",
    )
    found = gather(blocks, names, target.microbes)
    if len(chosen := chosen_metabolites(found.table, settings)):
        sources = _sources(externals, columns, found, chosen)
        job = Resampling(target, found.penalties[chosen, 0], sources, False, settings.seed)
        add_stability(found.roles, chosen, job, settings.resamples, n_jobs)
    cohorts = [{"name": cohort.name, "samples": len(cohort.x)} for cohort in externals]
    used = {"external_groups": any(c.groups is not None for c in externals), "m_target": own}
    given = [name for name, value in used.items() if value]
    return PathwayResult(
        table=found.table,
        roles=found.roles,
        method="two-stage",
        settings=settings.as_dict() | {"repeats": repeats},
        facts=basic_facts(target, found.table)
        | {"externals": cohorts, "repeats": counts, "optional_inputs": given},
        notes=notes,
    )


def _measured_people(
    target: Target, own: Metabolites | None, names: pd.Index, folds: int
) -> tuple[Target | None, Metabolites | None, tuple[str, ...]]:
    if own is None:
        return None, None, ()
    if not own.names.isin(names).any():
        raise InputError(
            f"m_target shares no metabolite with m_external: {own.names[:3].tolist()} against "
            f"{names[:3].tolist()}. Give its columns the external names."
        )
    people = np.flatnonzero(~np.isnan(np.fmax.reduce(own.values, axis=1))[own.rows])
    measured = target.subset(people)
    if len(people) < folds or target_problem(measured):
        note = f"The target's metabolites cover {len(people)} people, too few for a comparison."
        return None, None, (note,)
    return measured, Metabolites(own.values, own.rows[people], own.names), ()


def _sources(
    externals: Sequence[External], columns: Indices, found: Gathered, chosen: Indices
) -> list[Source]:
    sources = []
    for i, cohort in enumerate(externals):
        weights = found.weights[chosen, i]
        m = np.where(weights > 0, cohort.m.take(columns[i, chosen]), 0).T
        sources.append(
            Source(cohort.x, None, cohort.groups, m, found.penalties[chosen, 1 + i], weights)
        )
    return sources
