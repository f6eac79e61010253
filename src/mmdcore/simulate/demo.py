"""The demo's two studies, as the tables that a lab would have."""

import numpy as np
import pandas as pd

from mmdcore.kernels.guard import standardise
from mmdcore.simulate.mediation import mediation_scenario, numbered, zero_heavy_counts

_PEOPLE, _EXTERNAL_PEOPLE, _TAXA = 400, 500, 160
_EFFECTS = (0.7, -0.6, 0.5)
_METABOLITES = {
    "affects the outcome": len(_EFFECTS),
    "no effect, but follows a hidden diet as the outcome does": 6,
    "no effect, made by microbes": 41,
    "no effect, not made by microbes": 10,
}
_TAXON_ROLES = {
    "mediator": "mediator",
    "exposed": "no mediator, follows a gene",
    "confounded": "no mediator, follows a gene that drives the outcome",
    "causal": "no mediator, acts on the outcome but follows no gene",
    "none": "no mediator, unrelated",
}


def demo_tables(seed: int = 0) -> dict[str, pd.DataFrame]:
    """Each table of the demo, by its file's name."""
    studies = {"pathways": _pathway_study(seed), "mediation": _mediation_study(seed)}
    return {
        f"{analysis}-data/{name}.tsv": table
        for analysis, tables in studies.items()
        for name, table in tables.items()
    }


def _pathway_study(seed: int) -> dict[str, pd.DataFrame]:
    rng, n = np.random.default_rng(seed), _PEOPLE + _EXTERNAL_PEOPLE
    counts = zero_heavy_counts(n, _TAXA, rng).set_axis(numbered("sample", n).rename("sample"))
    common = counts.loc[:, (counts > 0).mean() > 0.2].to_numpy()
    logs = np.log(common / counts.to_numpy().sum(axis=1, keepdims=True) + 1e-5)
    x = standardise(logs - logs.mean(axis=1, keepdims=True))[0]

    def microbial(microbes: int) -> np.ndarray:
        chosen = rng.choice(x.shape[1], microbes, replace=False)
        return standardise(x[:, chosen] @ rng.choice([-1.0, 1.0], (microbes, 1)))[0][:, 0]

    kind = np.repeat(np.arange(len(_METABOLITES)), list(_METABOLITES.values()))
    diet, age, noise = rng.normal(size=(3, n))
    m = (
        np.column_stack([microbial(10) for _ in kind])
        * (kind < 3)
        * rng.uniform(0.6, 1.3, len(kind))
    )
    m = standardise(m + rng.normal(0, 0.8, m.shape) + np.outer(diet, 0.7 * (kind == 1)))[0]
    y = m[:, : len(_EFFECTS)] @ _EFFECTS + 0.5 * (microbial(3) + diet + noise) + 0.3 * age

    names = numbered("metabolite", len(kind))[rng.permutation(len(kind))].rename("metabolite")
    intensities = pd.DataFrame(np.exp(m + rng.uniform(8, 14, len(kind))), counts.index, names)
    intensities = intensities.where(m > -1.9, 0).round()
    people = {"inflammation": np.exp(y + 4), "age": np.round(48 + 11 * age)}
    target, external = slice(_PEOPLE), slice(_PEOPLE, None)
    return {
        "microbes": counts[target],
        # The target never measured a third of the metabolites, one of the active ones among them.
        "metabolites": intensities[target].drop(columns=names[1::3]).sort_index(axis=1),
        "metadata": pd.DataFrame(people, counts.index)[target],
        "external_microbes": counts[external],
        "external_metabolites": intensities[external].sort_index(axis=1),
        "truth": pd.DataFrame({"role": np.array(list(_METABOLITES))[kind]}, names).sort_index(),
    }


def _mediation_study(seed: int) -> dict[str, pd.DataFrame]:
    study = mediation_scenario("mixed", samples=_PEOPLE, exposures=200, seed=seed)
    genes = dict(zip(study.exposures, numbered("gene", study.exposures.shape[1]), strict=True))
    outcome = pd.factorize(study.metadata["outcome"], sort=True)[0]
    diagnosis = pd.DataFrame({"diagnosis": np.where(outcome, "disease", "control")})
    tables = {
        "exposures": study.exposures.rename(columns=genes),
        "mediators": study.mediators,
        "metadata": diagnosis.set_axis(study.metadata.index),
    }
    planted = study.truth.rename_axis("taxon")
    truth = planted.assign(
        role=planted["role"].map(_TAXON_ROLES), exposure=planted["exposure"].map(genes)
    )
    return {name: table.rename_axis("sample") for name, table in tables.items()} | {"truth": truth}
