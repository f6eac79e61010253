"""The guarded test's kernel on arrays. kernels/guard.py has made their shapes agree."""

import numpy as np

from guard.parts cimport guard_block, guarded, rotated_cohort
from support cimport mmd_status

from mmdcore.kernels._runtime import raise_for_status

GUARDED = np.dtype([(name, "f8") for name in ("effect", "low", "high", "dense", "sparse")])


cdef const double *address(array) except? NULL:
    if array is None:
        return NULL
    if not array.flags.c_contiguous:
        raise ValueError("the array is not contiguous")
    cdef const double[::1] flat = array.reshape(-1)
    return &flat[0]


def test(source, const double[:, ::1] gamma, const double[:, ::1] prices, double critical):
    cdef const ptrdiff_t[::1] lighter = source.lighter
    cdef rotated_cohort cohort
    cdef guarded[::1] results = np.empty(len(gamma), GUARDED)
    cdef mmd_status status
    cohort.p, cohort.rows = source.columns.shape
    cohort.count, cohort.freedom = len(source.weights), source.freedom
    cohort.columns, cohort.y = address(source.columns), address(source.y)
    cohort.weights, cohort.log_dets = address(source.weights), address(source.log_dets)
    cohort.squares, cohort.outcomes = address(source.squares), address(source.outcomes)
    cohort.grams, cohort.lighter = address(source.grams), &lighter[0]
    with nogil:
        status = guard_block(&cohort, gamma.shape[0], &gamma[0, 0], &prices[0, 0], critical,
                             &results[0])
    raise_for_status(status)
    return results.base
