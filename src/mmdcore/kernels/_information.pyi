import numpy as np
from numpy.typing import NDArray

from mmdcore.kernels.checks import Floats
from mmdcore.kernels.variables import Variables

def bandwidths(values: Floats, kinds: NDArray[np.intc], jointly: bool) -> Floats: ...
def information(a: Variables, b: Variables) -> Floats: ...
