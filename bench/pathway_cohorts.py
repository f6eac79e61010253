"""The parts of pathway_errors.py that use real outcomes."""

from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from markdown_tables import show

import mmdcore as mmd
from mmdcore.prepare import PathwayData, PathwayOptions, prepare_pathways

TESTS = {"Guarded": "p_value", "Published": "p_debiased"}


def cohort(folder: Path, name: str, metadata: str | None = None) -> mmd.Cohort:
    """A target if `metadata` is named, and otherwise an external cohort."""
    folder = folder / name
    if metadata:
        return mmd.Cohort(folder / "species.tsv", None, folder / metadata)
    return mmd.Cohort(folder / "species.tsv", folder / "metabolites.tsv")


def prepared(folder: Path, target: str, external: str, **options: Any) -> PathwayData:
    cohorts = cohort(folder, target, "metadata.tsv"), [cohort(folder, external)]
    return prepare_pathways(*cohorts, PathwayOptions(**options))


def real_design(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    everyone = {"Study.Group": ["Control", "UC", "CD"]}
    data = prepared(folder, "franzosa", "yachida", outcome="Study.Group", ordered=everyone)
    return data.x.to_numpy(), data.externals[0].x.to_numpy()


def rejections(result: mmd.PathwayResult) -> dict[str, float]:
    return {test: (result.ranked[column] < 0.05).mean() for test, column in TESTS.items()}


def decoys(folder: Path, count: int) -> None:
    crohns = {"Study.Group": ["CD", "Control"]}
    outcomes = {
        "franzosa, calprotectin": {"outcome": "Fecal.Calprotectin", "log_outcome": True},
        "franzosa, diagnosis": {"outcome": "Study.Group", "where": crohns},
        "franzosa, age": {"outcome": "Age"},
        "ihmp, calprotectin": {"outcome": "fecalcal", "log_outcome": True},
    }
    rows = {}
    for label, options in outcomes.items():
        target = label.partition(",")[0]
        data = prepared(folder, target, "prism" if target == "ihmp" else "yachida", **options)
        x_external = data.externals[0].x
        m = mmd.simulate.decoy_metabolites(x_external, 5 * count)
        rows[label] = rejections(mmd.two_stage(data.x, data.y, x_external, m, stability="none"))
    show(f"Rejections at 0.05 of {5 * count} decoys", pd.DataFrame(rows).T)


def subject_noise(folder: Path, count: int) -> None:
    microbes = mmd.read_table(folder / "ihmp/species.tsv")
    people = mmd.read_metadata(folder / "ihmp/metadata.tsv")["subject"]

    def run(seed: int, independent: bool) -> dict[str, float]:
        noise = np.random.default_rng(seed).normal(size=people.nunique())[pd.factorize(people)[0]]
        target = mmd.Cohort(microbes, None, people.to_frame().assign(noise=noise))
        options = {"independent_samples": independent, "stability": "none", "n_jobs": 1}
        return rejections(
            mmd.find_pathways(target, cohort(folder, "prism"), outcome="noise", **options)
        )

    rows = {
        label: pd.DataFrame(Parallel(-1)(delayed(run)(s, independent) for s in range(runs))).mean()
        for label, independent, runs in (
            (f"No `subject` given, {count} outcomes", False, count),
            (f"`independent_samples=True`, {count // 10 + 1} outcomes", True, count // 10 + 1),
        )
    }
    show("Rejections at 0.05 for subject-level noise in all of ihmp", pd.DataFrame(rows).T)


def one_cohort(folder: Path, count: int) -> None:
    count //= 2
    prism = mmd.Cohort(*(folder / f"prism/{n}.tsv" for n in ("species", "metabolites", "metadata")))
    data = prepare_pathways(prism, [], PathwayOptions(outcome="FecalCalprotectin"))
    x = (data.x - data.x.mean()) / data.x.std()

    def run(seed: int, size: float) -> dict[str, float]:
        rng = np.random.default_rng(seed)
        direct = x.sample(5, axis=1, random_state=rng) @ rng.choice([-size, size], 5)
        y = direct + rng.normal(size=len(x))
        rows = mmd.target_only(x, y, data.m, stability="none", n_jobs=1).ranked
        return {
            "Null at 0.05": (rows["p_value"] < 0.05).mean(),
            "Runs with a hit": (rows["q_value"] <= 0.05).any(),
            "Published, null at 0.05": (rows["p_debiased"] < 0.05).mean(),
            "Published, runs with a hit": (rows["q_debiased"] <= 0.05).any(),
        }

    rows = {
        label: pd.DataFrame(Parallel(-1)(delayed(run)(s, size) for s in range(count))).mean()
        for label, size in (("Pure noise", 0.0), ("Five microbes act directly", 0.4))
    }
    show(f"Target-only on prism's own metabolites, {count} null outcomes", pd.DataFrame(rows).T)


def crp(folder: Path, _: int) -> None:
    target = mmd.Cohort(
        *(folder / "ihmp" / f for f in ("species.tsv", "metabolites.tsv", "crp.tsv"))
    )
    options = {"outcome": "CRP", "log_outcome": True, "stability": "none"}
    two_stage = mmd.find_pathways(target, cohort(folder, "prism"), **options)
    results = {
        "Guarded": (two_stage, "p_value", "q_value"),
        "Published": (two_stage, "p_debiased", "q_debiased"),
        "Target-only": (mmd.find_pathways(target, **options), "p_value", "q_value"),
        "Splitting": (
            mmd.find_pathways(target, method="splitting", **options),
            "p_value",
            "q_value",
        ),
    }
    rows = {
        label: {
            "Tested": result.table[p].count(),
            "p < 0.05": (result.table[p] < 0.05).sum(),
            "q ≤ 0.05": (result.table[q] <= 0.05).sum(),
            "Smallest p": f"{result.table[p].min():.2g}, {result.table[p].idxmin()}",
        }
        for label, (result, p, q) in results.items()
    }
    show(f"Log CRP in {two_stage.facts['people']} people of ihmp, with prism", pd.DataFrame(rows).T)


def seeds(folder: Path, _: int) -> None:
    data = prepared(folder, "ihmp", "prism", outcome="fecalcal", log_outcome=True)
    tables, rows = (data.x, data.y, data.externals[0].x, data.externals[0].m), {}
    for label, repeats in (("`repeats=1`", 1), ("Default", None)):
        runs = [mmd.two_stage(*tables, seed=seed, repeats=repeats).table for seed in range(10)]
        p_values = pd.DataFrame([table["p_value"] for table in runs], index=range(10)).T
        logs = -np.log10(p_values.fillna(1))
        tops = [set(logs[seed].nlargest(10).index) for seed in logs]
        leaders = logs.loc[logs.median(axis=1).nlargest(20).index]
        factors = 10 ** (leaders.max(axis=1) - leaders.min(axis=1))
        rows[label] = {
            "Rank correlation": np.median(
                p_values.corr("spearman").to_numpy()[np.triu_indices(10, 1)]
            ),
            "Top ten shared": np.mean([len(a & b) for a, b in combinations(tops, 2)]),
            "Top 20, median factor": factors.median(),
            "Top 20, largest factor": factors.max(),
        }
    show("P-values over ten seeds, ihmp calprotectin with prism", pd.DataFrame(rows).T, digits=2)


PARTS = {part.__name__: part for part in (decoys, subject_noise, one_cohort, crp, seeds)}
