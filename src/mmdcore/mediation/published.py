"""The four procedures of Carter, Lu, Jiang and An (2020): UV, UVS, BV and BVS."""

from dataclasses import dataclass, replace

import numpy as np

from mmdcore.kernels import _information
from mmdcore.kernels.checks import Flags, Floats, Indices, require_memory
from mmdcore.kernels.information import all_pairs
from mmdcore.kernels.parallel import block_slices, run_blocks
from mmdcore.kernels.variables import NUMERIC, UNORDERED, Variables, of_kind
from mmdcore.mediation.findings import Findings, Links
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


def published_findings(
    study: Study, method: str, penalty: str, level: float, n_jobs: int
) -> Findings:
    """A taxon's p-value is the larger of its legs'. The paper takes that as already adjusted."""
    require_memory(
        160.0 * len(study.x) * len(study.m),
        f"{method} on {len(study.x):,} exposures and {len(study.m):,} taxa",
        "Pass fewer exposures, or use the calibrated test.",
    )
    alpha, beta, gamma = published_legs(study.x, study.m, study.y, method, penalty, level, n_jobs)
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


def published_legs(
    x: Variables, m: Variables, y: Variables, method: str, penalty: str, level: float, n_jobs: int
) -> tuple[Leg, Leg, Leg]:
    """The α (exposures for each taxon), β (taxa for the outcome) and γ (exposures for it) legs."""
    joint = penalty == "joint"

    def whole(candidates: Variables, targets: Variables) -> _Scores:
        return _AllSamples(candidates, targets, joint, n_jobs)

    def search(*parts: _Scores) -> Leg:
        information = np.stack([part.information() for part in parts])
        searching: list[int] = []

        def penalties(targets: Indices, chosen: Indices) -> Floats:
            searching.append(len(targets))
            return np.stack([part.penalty(targets, chosen) for part in parts])

        contributed, p_values = greedy_search(information, penalties, level)
        if method.endswith("S"):
            _, p_values = greedy_search(contributed, None, level)
        later = sum(count * (information.shape[2] - k) for k, count in enumerate(searching, 1))
        return Leg(information, contributed, p_values, information.size + len(parts) * later)

    gamma = search(whole(x, y))
    if method.startswith("U"):
        return search(whole(x, m)), search(whole(m, y)), gamma
    presence = of_kind(m.values != 0, UNORDERED)
    alpha = search(_WhereTargetPresent(x, m, joint, n_jobs), whole(x, presence))
    beta = search(_WhereCandidatePresent(m, y, joint, n_jobs), whole(presence, y))
    return alpha, beta, gamma


@dataclass(frozen=True)
class _Scores:
    """The information of candidates with targets, and what a selected candidate takes from it."""

    candidates: Variables
    targets: Variables
    joint: bool
    n_jobs: int

    def information(self) -> Floats:
        raise NotImplementedError

    def penalty(self, targets: Indices, chosen: Indices) -> Floats:
        raise NotImplementedError


class _AllSamples(_Scores):
    def information(self) -> Floats:
        return all_pairs(self.targets, self.candidates, self.n_jobs)

    def penalty(self, targets: Indices, chosen: Indices) -> Floats:
        w = self.candidates.take(chosen)
        return _penalty(self.candidates, w, self.targets.take(targets), self.joint, self.n_jobs)


class _WhereTargetPresent(_Scores):
    """BV's α leg: each taxon has its own samples, and so its own bandwidths for the exposures."""

    def information(self) -> Floats:
        return self._for_each([(taxon, None) for taxon in range(len(self.targets))])

    def penalty(self, targets: Indices, chosen: Indices) -> Floats:
        return self._for_each(list(zip(targets, chosen, strict=True)))

    def _for_each(self, steps: list[tuple[int, int | None]]) -> Floats:
        size = max(int(2e8 / (len(self.targets.values) ** 2 * len(self.candidates))), 1)
        blocks = [steps[block] for block in block_slices(len(steps), size)]
        rows = run_blocks(
            _present_block, self, blocks, count=len(blocks), n_jobs=self.n_jobs, label="Taxa"
        )
        return np.concatenate(list(rows))


class _WhereCandidatePresent(_Scores):
    """BV's β leg: both terms of a taxon's score use its own non-zero samples."""

    def information(self) -> Floats:
        return self._for_each(None)

    def penalty(self, targets: Indices, chosen: Indices) -> Floats:
        return self._for_each(self.candidates.take(chosen))

    def _for_each(self, w: Variables | None) -> Floats:
        taxa = (self.candidates.take([taxon]) for taxon in range(len(self.candidates)))
        return np.hstack(
            [_among(a.values[:, 0] != 0, a, w, self.targets, self.joint) for a in taxa]
        )


def _present_block(scores: _Scores, steps: list[tuple[int, int | None]]) -> Floats:
    rows = []
    for taxon, chosen in steps:
        m = scores.targets.take([taxon])
        w = None if chosen is None else scores.candidates.take([chosen])
        rows.append(_among(m.values[:, 0] != 0, scores.candidates, w, m, scores.joint))
    return np.concatenate(rows)


def _among(
    rows: Flags, a: Variables, w: Variables | None, target: Variables, joint: bool
) -> Floats:
    """On some samples: the information of `a` with the target or, given `w`, the penalty."""
    if w is None:
        return _information.information(target.among(rows), a.among(rows))
    return _penalty(a.among(rows), w.among(rows), target.among(rows), joint, None)


def _penalty(a: Variables, w: Variables, t: Variables, joint: bool, n_jobs: int | None) -> Floats:
    """Each candidate's penalty (columns) for each pair of a selected w and its target t (rows)."""

    def information(left: Variables, right: Variables) -> Floats:
        if n_jobs is None:
            return _information.information(left, right)
        return all_pairs(left, right, n_jobs)

    if not joint:
        return information(w, a)
    # MI((a, w), t) = MI(a, (w, t)) − MI(a, w) + MI(w, t) while each column keeps one bandwidth.
    # That puts every candidate on one side of a matrix product. A pair of numeric columns has
    # wider bandwidths than one alone, so those of w depend on the kind of a, and the reverse.
    widening = len(a.values) ** (1 / 5 - 1 / 6)
    a, w, t = (_with_rule(side) for side in (a, w, t))
    penalty = np.empty((len(w), len(a)))
    for a_numeric in np.unique(a.kinds == NUMERIC):
        for w_numeric in np.unique(w.kinds == NUMERIC):
            columns, rows = (a.kinds == NUMERIC) == a_numeric, (w.kinds == NUMERIC) == w_numeric
            factor = widening if a_numeric and w_numeric else 1
            alone, target = w.take(rows), t.take(rows)
            paired, others = _widened(alone, factor), _widened(a.take(columns), factor)
            both = information(_side_by_side(paired, target), others)
            widened_by = _matched(paired, target) - _matched(alone, target)
            penalty[np.ix_(rows, columns)] = both[0::2] - both[1::2] + widened_by[:, None]
    return penalty


def _with_rule(x: Variables) -> Variables:
    return replace(x, bandwidths=_information.bandwidths(x.values, x.kinds, False))


def _widened(x: Variables, factor: float) -> Variables:
    assert x.bandwidths is not None
    return replace(x, bandwidths=x.bandwidths * factor)


def _side_by_side(w: Variables, t: Variables) -> Variables:
    """The two-column variables (w, t) and (w, a constant) for each pair, in turn."""
    assert w.bandwidths is not None
    assert t.bandwidths is not None
    values = np.stack([w.values, t.values, w.values, 0 * t.values], axis=-1)
    return Variables(
        values.reshape(len(values), -1),
        np.column_stack([w.kinds, t.kinds] * 2).ravel(),
        np.column_stack([w.bandwidths, t.bandwidths] * 2).ravel(),
        parts=2,
    )


def _matched(w: Variables, t: Variables) -> Floats:
    """The information of each variable of w with its own of t."""
    if len(w) <= 24:
        return _information.information(w, t).diagonal()
    return np.concatenate([_matched(w.take(b), t.take(b)) for b in block_slices(len(w), 24)])
