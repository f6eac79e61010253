"""Error rates and power of the pathway tests, as the Markdown tables of docs/pathway-method.md.

Run `python bench/pathway_errors.py [--cohorts DIR] [--replicates N] [PART ...]`. Without the real
cohorts, only the Gaussian design is used.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pathway_cohorts
from joblib import Parallel, delayed
from markdown_tables import show

import mmdcore as mmd
from mmdcore.simulate import PATHWAY_SCENARIOS, gaussian_design, pathway_scenario

QUICK = {"stability": "none", "n_jobs": 1}
Designs = dict[str, tuple[Any, Any]]


def two_stage(s: Any) -> dict[str, Any]:
    tables = s.x, s.y, s.x_external, s.m_external
    return mmd.two_stage(*tables, covariates=s.covariates, **QUICK).table.iloc[0].to_dict()


def replicate(analyse: Callable, count: int, name: str, **scenario: Any) -> pd.DataFrame:
    """A row for each seed. A metabolite that could not be tested counts as not rejected."""

    def batch(seeds: np.ndarray) -> list[dict[str, Any]]:
        return [analyse(pathway_scenario(name, seed=int(seed), **scenario)) for seed in seeds]

    batches = Parallel(-1)(map(delayed(batch), np.array_split(np.arange(count), 8)))
    return pd.DataFrame([row for rows in batches for row in rows])


def rate(table: pd.DataFrame, column: str = "p_value", level: float = 0.05) -> float:
    return (table[column] < level).mean()


def coverage(table: pd.DataFrame, theta: float) -> float:
    return ((table["ci_low"] <= theta) & (table["ci_high"] >= theta)).mean()


def with_mean(rows: dict[str, dict[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(rows).T.rename_axis("Design and scenario")
    table.loc["mean"] = table.mean()
    return table


def scenarios(designs: Designs, count: int) -> None:
    rows = {}
    for label, design in designs.items():
        for name in PATHWAY_SCENARIOS:
            null, real = (
                replicate(two_stage, count, name, theta=t, design=design) for t in (0, 0.4)
            )
            rows[f"{label} `{name}`"] = {
                "Null at 0.05": rate(null),
                "Null at 0.005": rate(null, level=0.005),
                "Published, null at 0.05": rate(null, "p_debiased"),
                "Power": rate(real),
                "Published, power": rate(real, "p_debiased"),
                "Coverage, θ = 0": coverage(null, 0),
                "Coverage, θ = 0.4": coverage(real, 0.4),
            }
    table = with_mean(rows)
    show(f"Scenarios, {count} replicates a cell", table)
    power = table.filter(regex="none|disjoint", axis=0)[["Power", "Published, power"]].mean()
    print("Mean power over `none` and `disjoint`: {:.3f}, published {:.3f}.\n".format(*power))


def real_designs(designs: Designs, count: int) -> None:
    rows: dict[str, dict[str, float]] = {}
    for label, design in designs.items():
        for name in PATHWAY_SCENARIOS:
            row = rows[f"{label} `{name}`"] = {}
            for title, option in (("Covariate", "confounder"), ("Two-class", "two_class")):
                table = replicate(two_stage, count, name, design=design, **{option: True})
                row |= {f"{title} at {level}": rate(table, level=level) for level in (0.05, 0.005)}
    show(f"A confounding covariate, and a two-class outcome, {count} replicates", with_mean(rows))


def limits(designs: Designs, count: int) -> None:
    cells = {
        "`aligned`, null, n = 100": ("aligned", {"n": 100}),
        "`aligned`, null, n = 50": ("aligned", {"n": 50}),
        "`none`, power, n = 100": ("none", {"n": 100, "theta": 0.4}),
        "`none`, power, two-class": ("none", {"two_class": True, "theta": 0.4}),
    }
    rows: dict[str, dict[str, float]] = {}
    for title, (name, options) in cells.items():
        for label, design in designs.items():
            table = replicate(two_stage, count, name, design=design, **options)
            figures = {label: rate(table), f"Published, {label}": rate(table, "p_debiased")}
            rows.setdefault(title, {}).update(figures)
    show(f"Rejections at 0.05 with less information, {count} replicates", pd.DataFrame(rows).T)


def confounding(designs: Designs, count: int) -> None:
    def three_methods(s: Any) -> dict[str, Any]:
        tables = s.x, s.y, s.x_external, s.m_external
        both = mmd.two_stage(*tables, m_target=s.m, **QUICK).table.iloc[0]
        split = mmd.sample_splitting(s.x, s.y, s.m, splits=5, **QUICK).table.iloc[0]
        return {**both, "effect_split": split["effect"], "p_split": split["p_value"]}

    methods = {
        "target-only": ("effect_target_only", "p_target_only"),
        "two-stage": ("effect", "p_value"),
        "splitting": ("effect_split", "p_split"),
    }
    rows = {}
    for label, name in [*((label, "none") for label in designs), ("wide", "paper")]:
        for rho in (0, 0.25):
            table = replicate(three_methods, count, name, design=designs[label], rho=rho)
            rows[f"{label} `{name}`, ρ = {rho}"] = {
                **{f"Bias, {method}": table[e].mean() for method, (e, _) in methods.items()},
                **{f"Null, {method}": rate(table, p) for method, (_, p) in methods.items()},
            }
    show(f"A hidden confounder, θ = 0, {count} replicates, 5 splits", pd.DataFrame(rows).T)


def recovery(designs: Designs, count: int) -> None:
    def supports(s: Any) -> dict[str, float]:
        tables = s.x, s.y, s.x_external, s.m_external
        roles, found = mmd.two_stage(*tables, threshold=0.1, **QUICK).roles, {}
        for symbol, truth, other in (("γ", s.gamma, "G3"), ("β", s.beta, "G2")):
            picked = np.isin(np.arange(len(truth)), roles["microbe"][roles["role"] != other])
            found |= {f"TPR of {symbol}": picked[truth != 0].mean()}
            found |= {f"FPR of {symbol}": picked[truth == 0].mean()}
        return found

    rows = {
        f"n = {n}, N = {external}": replicate(
            supports,
            count,
            "selection",
            theta=0.2,
            design=designs["wide"],
            n=n,
            n_external=external,
        ).mean()
        for n, external in ((220, 100), (220, 150), (220, 347), (100, 347), (50, 347))
    }
    show(f"Support recovery on the wide design, {count} replicates", pd.DataFrame(rows).T)


def drift(designs: Designs, count: int) -> None:
    def correlation(s: Any) -> dict[str, Any]:
        result = mmd.two_stage(s.x, s.y, s.x_external, s.m_external, m_target=s.m, **QUICK)
        return result.table.iloc[0].to_dict()

    rows = {
        f"`{name}`": {
            f"τ = {tau}": replicate(correlation, count, name, design=designs["wide"], drift=tau)[
                "predictive_correlation"
            ].mean()
            for tau in (0.25, 1, 2, 4)
        }
        for name in ("scale change", "position change")
    }
    show(f"Predictive correlation on the wide design, {count} replicates", pd.DataFrame(rows).T)


def main() -> None:
    simulated = {
        f.__name__: f for f in (scenarios, real_designs, limits, confounding, recovery, drift)
    }
    parts = [*simulated, *pathway_cohorts.PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"among {', '.join(parts)}")
    parser.add_argument("--cohorts", type=Path, default=os.environ.get("MMDCORE_COHORTS") or None)
    parser.add_argument("--replicates", type=int, help="1000 for the scenarios, and otherwise 400")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    designs = {"real": pathway_cohorts.real_design(given.cohorts)} if given.cohorts else {}
    designs["wide"] = gaussian_design()
    for part in given.parts or parts:
        count = given.replicates or (1000 if part == "scenarios" else 400)
        if part in simulated:
            simulated[part](designs, count)
        elif given.cohorts:
            pathway_cohorts.PARTS[part](given.cohorts, count)
        else:
            print(f"Skipped {part}, which needs --cohorts.\n")


if __name__ == "__main__":
    main()
