"""Predictions beside the target's own measurements, where it has them."""

import numpy as np
import pandas as pd

from mmdcore.kernels import _lasso
from mmdcore.kernels.checks import Floats
from mmdcore.pathways.debiased import OutcomeModel
from mmdcore.pathways.inputs import OK, column_status
from mmdcore.pathways.target_only import fit_measured


def compare(model: OutcomeModel, gamma: Floats, m: Floats) -> dict[str, Floats]:
    """`gamma` has a row for each metabolite, and `m` a column, which is NaN if not measured."""
    status, fit = fit_measured(model, m)
    predicted = _lasso.predict(model.target.x, gamma)
    return {
        "target_correlation": rank_correlation(predicted, m),
        "predictive_correlation": correlate_rows(
            predicted, _lasso.predict(model.target.x, fit.projection.values)
        ),
        "effect_target_only": np.where(status == OK, fit.effect, np.nan),
        "p_target_only": fit.p_value,
    }


def rank_correlation(predicted: Floats, m: Floats) -> Floats:
    """Spearman's correlation of each row of `predicted` with the same column of `m`."""
    usable = np.where(column_status(m) == OK, m, 0)
    ranks = (pd.DataFrame(values).rank(axis=1).to_numpy() for values in (predicted, usable.T))
    return correlate_rows(*ranks)


def correlate_rows(a: Floats, b: Floats) -> Floats:
    """Pearson's correlation of each row of `a` with the same row of `b`; NaN for a constant."""
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return np.divide((a * b).sum(axis=1), lengths, out=np.full(len(a), np.nan), where=lengths > 0)
