"""The four procedures of Carter, Lu, Jiang and An (2020): UV, UVS, BV and BVS."""

from dataclasses import dataclass

import numpy as np

from mmdcore.kernels.checks import Floats, Indices, require_memory
from mmdcore.kernels.variables import Variables
from mmdcore.mediation.findings import Findings, Links
from mmdcore.mediation.scores import (
    AllSamples,
    Scores,
    WhereCandidatePresent,
    WhereTargetPresent,
    presence,
)
from mmdcore.mediation.search import fewest_candidates, greedy_search
from mmdcore.mediation.study import Study

PUBLISHED = ("UV", "UVS", "BV", "BVS")
PENALTIES = ("redundancy", "joint")


@dataclass(frozen=True)
class Leg:
    """One leg's searches. Scores are (parts, targets, candidates), and p-values the last two.

    `evaluations` counts the information values needed if each is computed once, a pair at a time.
    """

    information: Floats
    contributed: Floats
    p_values: Floats
    evaluations: int


@dataclass(frozen=True)
class Procedure:
    """One published procedure, a leg at a time."""

    method: str
    penalty: str
    level: float
    n_jobs: int

    def alpha(self, x: Variables, m: Variables) -> Leg:
        """A search among the exposures for each taxon."""
        if self.method.startswith("U"):
            return self._search((AllSamples, x, m))
        return self._search((WhereTargetPresent, x, m), (AllSamples, x, presence(m)))

    def beta(self, m: Variables, y: Variables) -> Leg:
        """A search among the taxa for the outcome."""
        if self.method.startswith("U"):
            return self._search((AllSamples, m, y))
        return self._search((WhereCandidatePresent, m, y), (AllSamples, presence(m), y))

    def gamma(self, x: Variables, y: Variables) -> Leg:
        """A search among the exposures for the outcome."""
        return self._search((AllSamples, x, y))

    def _search(self, *scores: tuple[type[Scores], Variables, Variables]) -> Leg:
        parts = [kind(a, b, self.penalty == "joint", self.n_jobs) for kind, a, b in scores]
        information = np.stack([part.information() for part in parts])
        searching: list[int] = []

        def penalties(targets: Indices, chosen: Indices) -> Floats:
            searching.append(len(targets))
            return np.stack([part.penalty(targets, chosen) for part in parts])

        contributed, p_values = greedy_search(information, penalties, self.level)
        if self.method.endswith("S"):
            _, p_values = greedy_search(contributed, None, self.level)
        later = sum(count * (information.shape[2] - k) for k, count in enumerate(searching, 1))
        return Leg(information, contributed, p_values, information.size + len(parts) * later)


def published_findings(study: Study, procedure: Procedure) -> Findings:
    """A taxon's p-value is the larger of its legs'. The paper takes that as already adjusted."""
    method, level = procedure.method, procedure.level
    require_memory(
        160.0 * len(study.x) * len(study.m),
        f"{method} on {len(study.x):,} exposures and {len(study.m):,} taxa",
        "Pass fewer exposures, or use the calibrated test.",
    )
    alpha = procedure.alpha(study.x, study.m)
    beta, gamma = procedure.beta(study.m, study.y), procedure.gamma(study.x, study.y)
    information = alpha.information.sum(axis=0)
    smallest = alpha.p_values.min(axis=1, keepdims=True)
    top = np.where(alpha.p_values == smallest, information, -np.inf).argmax(axis=1)

    def links(taxa: Indices, exposures: Indices) -> Links:
        return Links(taxa, exposures, alpha.p_values[taxa, exposures], information[taxa, exposures])

    return Findings(
        top=links(np.arange(len(top)), top),
        links=links(*np.nonzero(alpha.p_values <= level)),
        p_outcome=beta.p_values[0],
        information_outcome=beta.information.sum(axis=0)[0],
        p_total=gamma.p_values[0],
        information_total=gamma.information[0, 0],
        adjust=np.copy,
        facts={"mi_evaluations": alpha.evaluations + beta.evaluations + gamma.evaluations},
        notes=_cautions(study, method, level),
    )


def _cautions(study: Study, method: str, level: float) -> list[str]:
    notes = [
        f"{method} is a published procedure that does not control the false discovery rate: it "
        "reports taxa that merely share a cause with the outcome. Its q_value repeats its p_value, "
        "which the paper takes as adjusted. The default, calibrated test does control it."
    ]
    fewest = fewest_candidates(1 if method.startswith("U") else 2, level)
    for name, count in (("exposures", len(study.x)), ("taxa", len(study.m))):
        if count < fewest:
            notes.append(
                f"{method} looks for outliers, so it can select nothing from fewer than {fewest} "
                f"{name}, and this study has {count}. Use the calibrated test."
            )
    return notes
