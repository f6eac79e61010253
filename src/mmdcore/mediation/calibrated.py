"""The calibrated test, an extension of NPEM that holds its false discovery rate."""

import os

import numpy as np

from mmdcore.kernels.checks import Indices, require_memory
from mmdcore.kernels.fdr import q_values
from mmdcore.mediation.exposure_leg import strongest_exposures
from mmdcore.mediation.features import Features, covariate_basis
from mmdcore.mediation.findings import Findings, Links
from mmdcore.mediation.outcome_leg import outcome_leg, outcome_model
from mmdcore.mediation.study import Study

MOST_LINKS = 25


def calibrated_findings(study: Study, level: float, n_jobs: int) -> Findings:
    """Bonferroni over a taxon's exposures, and Benjamini-Hochberg over its weaker leg."""
    _require_room(study, n_jobs)
    x, m, y = map(Features.of, (study.x, study.m, study.y))
    base = covariate_basis(study.covariates, y)
    kernels = m.taxon_kernels(hurdle=m.values.min() >= 0)

    alpha = strongest_exposures(
        x, kernels, base, keep=MOST_LINKS, notable=1 / len(x), n_jobs=n_jobs
    )
    p_links = np.minimum(len(x) * alpha.p_values, 1)
    tops = zip(alpha.exposures[:, 0].tolist(), p_links[:, 0], strict=True)
    model = outcome_model(x, m, y, kernels, base, [[i] * int(p <= 0.5) for i, p in tops], n_jobs)
    model, p_outcome, information_outcome = outcome_leg(model, p_links[:, 0], n_jobs)
    gamma = strongest_exposures(
        x, y.kernels(), base, keep=len(x), notable=max(level, 1 / len(x)), n_jobs=n_jobs
    )
    as_given = gamma.exposures[0].argsort()

    def links(*pairs: Indices) -> Links:
        return Links(pairs[0], alpha.exposures[pairs], p_links[pairs], alpha.information[pairs])

    notes = ["The calibrated test is an extension of NPEM (Carter et al. 2020), not part of it."]
    if len(x) > MOST_LINKS and (p_links[:, -1] <= level).any():
        notes.append(f"The links list only the {MOST_LINKS} strongest exposures of a taxon.")
    return Findings(
        top=links(np.arange(len(m)), np.zeros(len(m), np.intp)),
        links=links(*np.nonzero(p_links <= level)),
        p_outcome=p_outcome,
        information_outcome=information_outcome,
        p_total=gamma.p_values[0, as_given],
        information_total=gamma.information[0, as_given],
        adjust=q_values,
        model=model,
        notes=notes,
    )


def _require_room(study: Study, n_jobs: int) -> None:
    n, exposures, taxa = study.samples, len(study.x), len(study.m)
    threads = n_jobs if n_jobs > 0 else os.cpu_count() or 1
    # Rows of n numbers: ranks and powers of exposures, and factors of kernels. Each thread also
    # holds one whole kernel.
    require_memory(
        8.0 * n * (6 * exposures + 160 * taxa + min(threads, taxa) * n),
        f"Mediation with {n:,} samples, {exposures:,} exposures and {taxa:,} taxa",
        "Use fewer exposures, taxa or threads.",
    )
