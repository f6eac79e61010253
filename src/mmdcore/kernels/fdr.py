"""Benjamini-Hochberg adjustment. SciPy's rejects NaN and costs most of a second to import."""

import numpy as np

from mmdcore.kernels.checks import Floats


def q_values(p_values: Floats) -> Floats:
    """Adjusted p-values. A NaN stays NaN and takes no part in the correction."""
    tested = np.flatnonzero(~np.isnan(p_values))
    order = tested[np.argsort(p_values[tested])][::-1]
    adjusted = np.full(len(p_values), np.nan)
    ranks = np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum.accumulate(p_values[order] * (len(order) / ranks))
    return adjusted
