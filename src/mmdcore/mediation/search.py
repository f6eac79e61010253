"""NPEM's greedy search for outlying information scores, run for many targets in step."""

from collections.abc import Callable

import numpy as np
import scipy

from mmdcore.kernels.checks import Flags, Floats, Indices

# Scores are shaped (parts, targets, candidates): one part in UV and UVS, two in BV and BVS.
# A penalty takes some targets and the candidate that each has just selected.
Penalty = Callable[[Indices, Indices], Floats]


def greedy_search(
    information: Floats, penalty: Penalty | None, level: float
) -> tuple[Floats, Floats]:
    """Select candidates until one is no outlier. Returns the contributed information and p-values.

    A selected candidate's score is frozen, and one never reached has p = 1. With two parts the
    p-values are Benjamini-Hochberg adjusted.
    """
    parts, targets, candidates = information.shape
    scores, penalties = information.copy(), np.zeros_like(information)
    p_values = np.ones((targets, candidates))
    remaining = np.ones((targets, candidates), bool)
    active = np.arange(targets)
    outlier = _grubbs_outlier if parts == 1 else _mahalanobis_outlier
    for k in range(1, candidates - 1):
        chosen, p = outlier(scores[:, active], remaining[active])
        p_values[active, chosen] = p
        remaining[active, chosen] = False
        if parts == 2:
            p = _adjusted(p_values[active], k)[np.arange(len(active)), chosen]
        active, chosen = active[p <= level], chosen[p <= level]
        if not len(active):
            break
        if penalty is not None:
            penalties[:, active] += penalty(active, chosen)
            contributed = information[:, active] - penalties[:, active] / k**2
            scores[:, active] = np.where(remaining[active], contributed, scores[:, active])
    if parts == 2:
        p_values = _adjusted(p_values, max((~remaining).sum(axis=1).max(), 1))
    return scores, p_values


def grubbs_p_value(g: Floats, m: Floats) -> Floats:
    """One-sided p-value of the largest of m values, when it is g deviations above their mean."""
    room = (m - 1) ** 2 - m * g**2
    t = np.sqrt(m * (m - 2) * g**2 / np.where(room > 0, room, 1))
    return np.where(room > 0, np.minimum(1, m * scipy.special.stdtr(m - 2, -t)), 0)


def fewest_candidates(parts: int, level: float) -> int:
    """The smallest crowd in which a candidate can be selected."""
    m = 3
    # No squared Mahalanobis distance among m points exceeds (m − 1)²/m.
    while parts == 2 and m * np.exp(-((m - 1) ** 2) / m / 2) > level:
        m += 1
    return m


def _standardised(scores: Floats, remaining: Flags) -> Floats:
    """Standard scores among the remaining candidates; 0 elsewhere, and where all are equal."""
    m = remaining.sum(axis=-1, keepdims=True)
    centred = (scores - (scores * remaining).sum(axis=-1, keepdims=True) / m) * remaining
    sd = np.sqrt((centred**2).sum(axis=-1, keepdims=True) / (m - 1))
    return centred / np.where(sd > 1e-12, sd, np.inf)


def _largest(values: Floats, remaining: Flags) -> tuple[Indices, Floats]:
    values = np.where(remaining, values, -np.inf)
    return values.argmax(axis=1), values.max(axis=1)


def _grubbs_outlier(scores: Floats, remaining: Flags) -> tuple[Indices, Floats]:
    chosen, g = _largest(_standardised(scores[0], remaining), remaining)
    return chosen, grubbs_p_value(g, remaining.sum(axis=1))


def _mahalanobis_outlier(scores: Floats, remaining: Flags) -> tuple[Indices, Floats]:
    u, v = _standardised(scores, remaining)
    r = (u * v).sum(axis=1, keepdims=True) / (remaining.sum(axis=1, keepdims=True) - 1)
    regular = 1 - r**2 > 1e-12
    chosen, distance = _largest(u**2 + (v - r * u) ** 2 / np.where(regular, 1 - r**2, 1), remaining)
    # A taxon with no zeros has nothing in its presence scores, which leaves one degree of freedom.
    freedom = np.where(u.any(axis=1) & v.any(axis=1), 2, 1)
    return chosen, np.where(regular[:, 0], scipy.special.chdtrc(freedom, distance), 1)


def _adjusted(p_values: Floats, k: int) -> Floats:
    """Benjamini-Hochberg along rows that each hold at most k values below 1."""
    order = np.argpartition(p_values, k - 1, axis=1)[:, :k]
    order = np.take_along_axis(order, np.take_along_axis(p_values, order, 1).argsort(axis=1), 1)
    scaled = np.take_along_axis(p_values, order, 1) * p_values.shape[1] / np.arange(1, k + 1)
    adjusted = np.ones_like(p_values)
    np.put_along_axis(adjusted, order, np.minimum.accumulate(scaled[:, ::-1], axis=1)[:, ::-1], 1)
    return np.minimum(adjusted, 1)
