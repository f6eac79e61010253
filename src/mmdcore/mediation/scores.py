"""The information scores and penalties that the published procedures search among."""

from dataclasses import dataclass, replace

import numpy as np

from mmdcore.kernels import _information
from mmdcore.kernels.checks import Flags, Floats, Indices
from mmdcore.kernels.information import all_pairs, with_rule
from mmdcore.kernels.parallel import block_slices, run_blocks
from mmdcore.kernels.variables import NUMERIC, UNORDERED, Variables, of_kind


@dataclass(frozen=True)
class Scores:
    """The information of candidates with targets, and what a selected candidate takes from it."""

    candidates: Variables
    targets: Variables
    joint: bool
    n_jobs: int

    def information(self) -> Floats:
        raise NotImplementedError

    def penalty(self, targets: Indices, chosen: Indices) -> Floats:
        raise NotImplementedError


class AllSamples(Scores):
    def information(self) -> Floats:
        return all_pairs(self.targets, self.candidates, self.n_jobs)

    def penalty(self, targets: Indices, chosen: Indices) -> Floats:
        w = self.candidates.take(chosen)
        return _penalty(self.candidates, w, self.targets.take(targets), self.joint, self.n_jobs)


class WhereTargetPresent(Scores):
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


class WhereCandidatePresent(Scores):
    """BV's β leg: both terms of a taxon's score use its own non-zero samples."""

    def information(self) -> Floats:
        return self._for_each(None)

    def penalty(self, targets: Indices, chosen: Indices) -> Floats:
        return self._for_each(self.candidates.take(chosen))

    def _for_each(self, w: Variables | None) -> Floats:
        size = max(int(5e7 / len(self.targets.values) ** 2), 1)
        blocks = block_slices(len(self.candidates), size)
        scores = run_blocks(
            _candidate_block, (self, w), blocks, count=len(blocks), n_jobs=self.n_jobs, label="Taxa"
        )
        return np.concatenate(list(scores))[None]


def presence(m: Variables) -> Variables:
    return of_kind(m.values != 0, UNORDERED)


def _present_block(scores: Scores, steps: list[tuple[int, int | None]]) -> Floats:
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
    a, w, t = (with_rule(side) for side in (a, w, t))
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


def _candidate_block(shared: tuple[Scores, Variables | None], taxa: slice) -> Floats:
    """Each taxon's information with the outcome or, given `w`, its penalty."""
    (scores, w), out = shared, []
    information = _information.joint_information
    for column in scores.candidates.values.T[taxa]:
        rows = column != 0
        a = of_kind(column[rows, None], NUMERIC)
        if w is None or not scores.joint:
            out.append(information(a, (w or scores.targets).among(rows)))
        else:
            selected, y = w.among(rows), scores.targets.among(rows)
            both = of_kind(np.hstack([a.values, selected.values]), NUMERIC)
            out.append(information(both, y) - information(selected, y))
    return np.array(out)
