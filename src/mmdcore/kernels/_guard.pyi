import numpy as np

from mmdcore.kernels.checks import Floats
from mmdcore.kernels.design import Records
from mmdcore.kernels.guard import RotatedCohort

GUARDED: np.dtype[np.void]

def test(source: RotatedCohort, gamma: Floats, prices: Floats, critical: float) -> Records: ...
