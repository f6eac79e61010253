"""False discovery rates and power of the mediation tests, as Markdown tables.

    python bench/mediation_errors.py [--cohorts DIR] [--replicates N] [--part NAME]...

With --cohorts, effects are planted in DIR/kim/genera.tsv and metabolites.tsv, and DIR/pouchitis
gives the shuffled outcomes. Without it they are planted in a simulated table.
"""

import argparse
import os
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy import special, stats

from mmdcore.kernels._dependence import centred_moments
from mmdcore.mediation import METHODS, npem
from mmdcore.mediation.dependence import permutation_moments
from mmdcore.mediation.published import Procedure
from mmdcore.mediation.search import greedy_search
from mmdcore.mediation.study import checked_study
from mmdcore.prepare import MediationOptions, prepare_mediation
from mmdcore.simulate.mediation import OUTCOMES, SCENARIOS, mediation_scenario
from mmdcore.simulate.mediation_paper import NPEM_STUDIES, npem_study

LEVEL = 0.05
COMPARED = (*METHODS, "linear")
SHAPES = ("linear", "quadratic", "presence", "mixed")
USUAL = ("null", "exposed", "confounded", "causal", *SHAPES, "passengers", "treatment")
# These are about sequencing, so their counts are prepared as find_mediators prepares them.
SEQUENCED = ("depth", "bloom", "bloom_causal")


@dataclass(frozen=True)
class Tables:
    exposures: pd.DataFrame
    mediators: pd.DataFrame
    outcome: pd.Series
    covariates: pd.DataFrame | None


def prepared(exposures, mediators, metadata, **options):
    data = prepare_mediation(exposures, mediators, metadata, MediationOptions(**options))
    return Tables(data.exposures, data.mediators, data.outcome, data.covariates)


def tables_of(study, sequenced=False):
    if sequenced:
        return prepared(study.exposures, study.mediators, study.metadata, outcome="outcome")
    covariates = study.metadata[["covariate"]] if "covariate" in study.metadata else None
    return Tables(study.exposures, np.log1p(study.mediators), study.metadata["outcome"], covariates)


def calibrated(t):
    table = npem(t.exposures, t.mediators, t.outcome, covariates=t.covariates, n_jobs=1).table
    return table[table.status == "ok"]


def published_hits(study, method):
    """What `npem` reports for UV and UVS, or for BV and BVS, at a fraction of the cost.

    The two share their first search, and only taxa that pass the outcome leg need the other.
    """
    procedure = Procedure(method, "redundancy", LEVEL, 1)

    def passing(leg):
        return np.stack([leg.p_values, greedy_search(leg.contributed, None, LEVEL)[1]]) <= LEVEL

    hits = passing(procedure.beta(study.m, study.y))[:, 0]
    if (either := hits.any(axis=0)).any():
        hits[:, either] &= passing(procedure.alpha(study.x, study.m.take(either))).any(axis=2)
    return hits


def linear_hits(study, adjusted_for):
    """Partial Spearman on both legs, given the exposures that the calibrated test chose."""
    x, m, y = (stats.rankdata(side.values, axis=0) for side in (study.x, study.m, study.y))
    base = np.ones((study.samples, 1))
    if study.covariates:
        base = np.hstack([base, stats.rankdata(study.covariates.values, axis=0)])
    p_exposure = partial_p(*partial_correlations(m, x, base)).min(axis=1) * x.shape[1]
    places = {name: i for i, name in enumerate(study.exposures)}
    fits = []
    for taxon, names in enumerate(adjusted_for):
        given = x[:, [places[name] for name in names.split("; ") if name in places]]
        r, freedom = partial_correlations(m[:, [taxon]], y, np.hstack([base, given]))
        fits.append((r.item(), freedom))
    p_values = np.maximum(np.minimum(p_exposure, 1), partial_p(*np.transpose(fits)))
    return stats.false_discovery_control(p_values) <= LEVEL


def partial_correlations(a, b, design):
    basis = np.linalg.qr(design)[0]
    a, b = (side - basis @ (basis.T @ side) for side in (a, b))
    lengths = np.outer(np.linalg.norm(a, axis=0), np.linalg.norm(b, axis=0))
    return a.T @ b / lengths, len(design) - design.shape[1] - 1


def partial_p(r, freedom):
    return special.betainc(freedom / 2, 0.5, 1 - r * r)


def all_hits(t):
    """The taxa that each method reports. The published procedures cannot use the covariates."""
    table, study = calibrated(t), checked_study(t.exposures, t.mediators, t.outcome, t.covariates)
    hits = [table.q_value <= LEVEL, *published_hits(study, "UV"), *published_hits(study, "BV")]
    return [study.taxa[each] for each in (*hits, linear_hits(study, table.adjusted_for))]


def errors(hits, truth):
    """The share of hits that are false, and the share of mediators that are found."""
    found = hits.isin(truth).sum()
    return (len(hits) - found) / max(len(hits), 1), found / len(truth) if len(truth) else np.nan


def cell(replicates, with_error=False):
    fdr, power = replicates.mean(axis=0)
    text = f"{fdr:.3f} ± {stats.sem(replicates[:, 0]):.3f}" if with_error else f"{fdr:.2f}"
    return text if np.isnan(power) else f"{text} / {power:.2f}"


def cells(replicates):
    return [cell(replicates[:, i], with_error=i == 0) for i in range(len(COMPARED))]


def show(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


class Bench:
    def __init__(self, options):
        self.options, self.real = options, {}
        if options.cohorts:
            for role, name in (("counts", "genera"), ("exposure_table", "metabolites")):
                path = options.cohorts / "kim" / f"{name}.tsv"
                self.real[role] = pd.read_csv(path, sep="\t", index_col=0)

    def repeat(self, task, *arguments, count=None):
        seeds = self.options.first_seed + np.arange(count or self.options.replicates)
        calls = (joblib.delayed(task)(seed, *arguments) for seed in seeds)
        return np.array(joblib.Parallel(self.options.jobs)(calls))

    def scenarios(self):
        for outcome in OUTCOMES:
            results = {}
            rows = self._scenario_rows(USUAL, [outcome], results)
            show(f"FDR / power, {outcome} outcome", ("Scenario", *COMPARED), rows)
            if set(SHAPES) <= set(results):
                power = np.mean([results[name][:, 0, 1] for name in SHAPES])
                print(f"\nThe calibrated test's mean power over {', '.join(SHAPES)}: {power:.3f}")

    def hard(self):
        rows = self._scenario_rows([name for name in SCENARIOS if name not in USUAL], OUTCOMES, {})
        show("FDR / power, each kind of outcome in turn", ("Scenario", *COMPARED), rows)

    def _scenario_rows(self, names, outcomes, results):
        for name in names:
            if name in (self.options.scenario or names):
                results[name] = self.repeat(self._scenario, name, outcomes)
                yield f"`{name}`", *cells(results[name])

    def _scenario(self, seed, name, outcomes):
        outcome = outcomes[seed % len(outcomes)]
        study = mediation_scenario(name, outcome=outcome, seed=seed, **self.real)
        hits = all_hits(tables_of(study, name in SEQUENCED))
        return [errors(each, study.true_mediators) for each in hits]

    def scaling(self):
        header = "Scaled by", "FDR / power", "Bystanders reported", "With p_exposure ≤ 0.05"
        show("`bloom_causal`, continuous outcome", header, self._scaling_rows())

    def _scaling_rows(self):
        both = self.repeat(self._bloom).swapaxes(0, 1)
        for scaling, runs in zip(("size factor", "total"), both, strict=True):
            reported, linked = runs[:, 2:].mean(axis=0)
            rates = cell(runs[:, :2], with_error=True)
            yield scaling, rates, f"{reported:.3f} a study", f"{linked:.1%}"

    def _bloom(self, seed):
        study = mediation_scenario("bloom_causal", outcome="continuous", seed=seed, **self.real)
        t, truth = tables_of(study, sequenced=True), study.true_mediators
        shares = t.mediators.div(t.mediators.sum(axis=1), axis=0)
        rows = []
        for table in calibrated(t), calibrated(replace(t, mediators=shares)):
            bystanders = table.drop(truth, errors="ignore")[["q_value", "p_exposure"]] <= LEVEL
            rates = errors(table.index[table.q_value <= LEVEL], truth)
            rows.append((*rates, bystanders.q_value.sum(), bystanders.p_exposure.mean()))
        return rows

    def shuffles(self):
        if not self.options.cohorts:
            print("\nThe shuffled pouchitis outcomes are skipped: they need --cohorts.")
            return
        folder = self.options.cohorts / "pouchitis"
        files = (folder / f"{name}.tsv" for name in ("genes", "taxa", "metadata"))
        where = {"Location": "PPI", "Outcome": ["NP", "AP"], "Antibiotics": "no"}
        t = prepared(*files, outcome="Outcome", where=where)
        counts = self.repeat(self._shuffle, t).sum(axis=0)
        row = [f"{count} of {self.options.replicates}" for count in counts]
        show(
            f"Shuffles of {len(t.outcome)} pouchitis outcomes with any hit",
            COMPARED,
            [row],
        )

    def _shuffle(self, seed, t):
        shuffled = t.outcome.sample(frac=1, random_state=seed).set_axis(t.outcome.index)
        return [len(hits) > 0 for hits in all_hits(replace(t, outcome=shuffled))]

    def paper(self):
        rows = (
            (f"{setting['per_group']}", f"{setting['zeros']:.0%}", *cells(runs))
            for setting in NPEM_STUDIES["sample size"]
            for runs in [self.repeat(self._paper, setting, count=20)]
        )
        show("The paper's first study, 20 data sets a row", ("A group", "Zeros", *COMPARED), rows)

    def _paper(self, seed, setting):
        study = npem_study(seed=seed, **setting)
        return [errors(hits, study.true_mediators) for hits in all_hits(tables_of(study))]

    def moments(self):
        factors = np.random.default_rng(self.options.first_seed).exponential(size=(2, 3, 8))
        a, b = (u_centred(factor.T @ factor) for factor in factors)
        orders = np.array(list(permutations(range(8))))
        sums = (a * b[orders[:, :, None], orders[:, None, :]]).sum(axis=(1, 2))
        formulas = permutation_moments(*centred_moments(factors), 8)
        rows = (
            (name, f"{np.mean(sums**power):.12g}", f"{formula:.12g}")
            for name, power, formula in zip(("Variance", "Third"), (2, 3), formulas, strict=True)
        )
        show("Exact moments at n = 8", ("Moment", "All 40,320 permutations", "Formula"), rows)


def u_centred(kernel):
    n = len(kernel)
    off_diagonal = 1 - np.eye(n)
    sums = (kernel * off_diagonal).sum(axis=1)
    centred = kernel - (sums[:, None] + sums) / (n - 2) + sums.sum() / ((n - 1) * (n - 2))
    return centred * off_diagonal


def main():
    parts = "moments", "shuffles", "scenarios", "hard", "scaling", "paper"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "--cohorts",
        type=Path,
        default=os.environ.get("MMDCORE_COHORTS") or None,
        metavar="DIR",
        help="real tables (default: $MMDCORE_COHORTS)",
    )
    add("--built-in", dest="cohorts", action="store_const", const=None, help="use no real tables")
    add("--replicates", type=int, default=200, help="for each cell (default: 200)")
    add("--part", action="append", choices=parts, help="run only this part")
    add("--scenario", action="append", choices=SCENARIOS, help="run only this scenario")
    add("--first-seed", type=int, default=0)
    add("--jobs", type=int, default=-1, help="processes (default: all cores)")
    options = parser.parse_args()
    print(f"{options.replicates} replicates a cell at level {LEVEL}, planted in", end=" ")
    print("the kim cohort." if options.cohorts else "a simulated table.")
    bench = Bench(options)
    for part in options.part or (["scenarios", "hard"] if options.scenario else parts):
        getattr(bench, part)()


if __name__ == "__main__":
    main()
