"""Sequencing depth."""

import numpy as np
import pandas as pd


def scale_to_common_depth(abundances: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series | None]:
    """Scales each sample to the median total. Also gives log depth, if the values are counts."""
    values = abundances.to_numpy()
    depth = values.sum(axis=1)
    scaled = abundances.mul(np.median(depth) / depth, axis=0)
    if (values != values.round()).any():
        return scaled, None
    return scaled, pd.Series(np.log(depth), index=abundances.index, name="log depth")
