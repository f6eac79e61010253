"""Bandwidths and mutual information on arrays."""

import numpy as np

from information.information cimport batch_size, grouped_information, sample_range
from support cimport mmd_bandwidths, mmd_columns, mmd_joint_mutual_information, mmd_status

from mmdcore.kernels._runtime import raise_for_status


cdef mmd_columns view(const double[:, ::1] values, const int[::1] kinds,
                      const double[::1] widths) except *:
    if len(kinds) != values.shape[1] or (widths is not None and len(widths) != len(kinds)):
        raise ValueError("each column needs one kind and one bandwidth")
    cdef mmd_columns x
    x.values, x.count, x.kinds, x.bandwidths = &values[0, 0], len(kinds), &kinds[0], NULL
    if widths is not None:
        x.bandwidths = &widths[0]
    return x


def bandwidths(const double[:, ::1] values not None, const int[::1] kinds not None, bint jointly):
    cdef mmd_columns x = view(values, kinds, None)
    cdef double[::1] out = np.empty(x.count)
    cdef mmd_status status
    with nogil:
        status = mmd_bandwidths(values.shape[0], &x, jointly, &out[0])
    raise_for_status(status)
    return out.base


def samples_in_batch(ptrdiff_t n):
    return batch_size(max(n, 1))


def information(a, b, samples=slice(None)):
    """All pairs of two `Variables`, whose arrays must be C-ordered: the terms of `samples`."""
    cdef ptrdiff_t n = len(a.values), a_parts = a.parts, b_parts = b.parts
    if len(b.values) != n or min(a_parts, b_parts) < 1:
        raise ValueError("the shapes do not agree")
    cdef mmd_columns left = view(a.values, a.kinds, a.bandwidths)
    cdef mmd_columns right = view(b.values, b.kinds, b.bandwidths)
    cdef double[:, ::1] out = np.empty((left.count // a_parts, right.count // b_parts))
    cdef sample_range terms
    terms.start, terms.stop, _ = samples.indices(n)
    cdef mmd_status status
    with nogil:
        status = grouped_information(n, &left, a_parts, &right, b_parts, terms, &out[0, 0])
    raise_for_status(status)
    return out.base


def joint_information(a, b):
    """All the columns of one `Variables` with all those of another."""
    cdef ptrdiff_t n = len(a.values)
    if len(b.values) != n:
        raise ValueError("the shapes do not agree")
    cdef mmd_columns left = view(a.values, a.kinds, a.bandwidths)
    cdef mmd_columns right = view(b.values, b.kinds, b.bandwidths)
    cdef double out
    cdef mmd_status status
    with nogil:
        status = mmd_joint_mutual_information(n, &left, &right, &out)
    raise_for_status(status)
    return out
