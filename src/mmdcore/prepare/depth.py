"""Sequencing depth."""

import numpy as np
import pandas as pd

from mmdcore.kernels.checks import Floats
from mmdcore.prepare.abundances import present_in

# A sample that holds fewer common taxa than this has no typical one, and is scaled by its total.
_FEWEST_TAXA = 8


def scale_to_common_depth(abundances: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series | None]:
    """Scales each sample by its size factor. Also gives log depth, for counts of uneven depth.

    Scaling by the total would make every taxon fall when one blooms.
    """
    values = abundances.to_numpy()
    depth = values.sum(axis=1)
    size = depth * _typical_ratio(values[:, present_in(values, 0.1)] / depth[:, None])
    scaled = abundances.mul(np.median(size) / size, axis=0)
    if (values != values.round()).any() or depth.min() == depth.max():
        return scaled, None
    return scaled, pd.Series(np.log(depth), index=abundances.index, name="log depth")


def _typical_ratio(shares: Floats) -> Floats:
    """How far each sample's taxa lie above their usual shares: the middle half's geometric mean."""
    present = shares > 0
    logs = np.log(np.where(present, shares, 1))
    count = present.sum(axis=1, keepdims=True)
    places = np.arange(shares.shape[1])
    middle = (places >= count // 4) & (places < count - count // 4) & (count >= _FEWEST_TAXA)
    offsets = np.zeros(count.shape)
    for _ in range(3):
        usual = ((logs - offsets) * present).sum(axis=0) / present.sum(axis=0)
        ratios = np.sort(np.where(present, logs - usual, np.inf), axis=1)
        offsets = ratios.sum(axis=1, where=middle, keepdims=True)
        offsets /= np.maximum(middle.sum(axis=1, keepdims=True), 1)
    return np.exp(offsets[:, 0])
