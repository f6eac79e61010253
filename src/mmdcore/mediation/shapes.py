"""Describing a leg: its direction, and whether presence or abundance carries it.

These are descriptions from partial rank correlations at the 5% level. They decide nothing.
Arrays are (pairs, rows, samples), with rows of zeros as padding.
"""

import numpy as np
import scipy
from numpy.typing import NDArray

from mmdcore.kernels.checks import Flags, Floats
from mmdcore.mediation.features import Features, standardised

Words = NDArray[np.str_]


def padded(stacks: list[Floats]) -> Floats:
    out = np.zeros((len(stacks), max(map(len, stacks)), stacks[0].shape[1]))
    for place, rows in zip(out, stacks, strict=True):
        place[: len(rows)] = rows
    return out


def directions(causes: Features, effects: Features, bases: Floats) -> Words:
    """How each effect moves with its cause, given a basis. One variable can stand for all."""
    u, v = standardised(causes.ranks), standardised(effects.ranks)
    terms = _added(np.stack([u, u * u], axis=1), bases)
    line, curve = (terms @ _added(v[:, None], bases).mT)[..., 0].T
    clear = _clear(np.maximum(line**2, curve**2), 1, bases)
    return np.select(
        [causes.many_classes | effects.many_classes, ~clear, abs(curve) > abs(line), line > 0],
        ["by class", "unclear", "not monotone", "up"],
        "down",
    )


def carriers(taxa: Features, responses: Floats, bases: Floats) -> Words:
    """Which part of each taxon predicts `responses`: presence, or abundance where present."""
    present = (taxa.values != 0) | (taxa.values.min(axis=1, keepdims=True) < 0)
    u = standardised(taxa.ranks, present)
    terms = _added(np.stack([present, u, u * u], axis=1), bases)
    responses = _added(responses, bases)
    shares = ((terms @ responses.mT) ** 2).sum(axis=2)
    freedom = responses.any(axis=2).sum(axis=1)
    presence = _clear(shares[:, 0], freedom, bases)
    abundance = _clear(shares[:, 1:].sum(axis=1), 2 * freedom, bases)
    return np.select(
        [presence & abundance, presence, abundance], ["both", "presence", "abundance"], "unclear"
    )


def _added(rows: Floats, bases: Floats) -> Floats:
    """What each row adds to the basis and the rows before it, at length 1 or else 0."""
    rows = rows - (rows @ bases.mT) @ bases
    for k in range(rows.shape[1]):
        row, before = rows[:, k : k + 1], rows[:, :k]
        row -= (row @ before.mT) @ before
        length = np.sqrt(row @ row.mT)
        row /= np.where(length > 1e-6, length, np.inf)
    return rows


def _clear(share: Floats, freedom: NDArray[np.intp] | int, bases: Floats) -> Flags:
    left = bases.shape[2] - bases.any(axis=2).sum(axis=1)
    return share * left > scipy.special.chdtri(np.maximum(freedom, 1), 0.05)
