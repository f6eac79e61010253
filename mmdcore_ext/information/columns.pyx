"""Checking and scaling the columns of a table."""

from libc.math cimport fabs, frexp, ldexp

from information.information cimport kind_of
from support cimport (
    MMD_BAD_OPTION,
    MMD_BAD_SIZE,
    MMD_NOT_FINITE,
    MMD_NULL_POINTER,
    MMD_NUMERIC,
    MMD_OK,
    MMD_ORDERED,
    all_finite,
    mmd_columns,
    mmd_status,
    valid_shape,
)


cdef public mmd_status check_columns(ptrdiff_t n, const mmd_columns *x) noexcept nogil:
    cdef ptrdiff_t column
    if not x or not x.values:
        return MMD_NULL_POINTER
    if not valid_shape(n, x.count):
        return MMD_BAD_SIZE
    for column in range(x.count):
        if not MMD_NUMERIC <= kind_of(x, column) <= MMD_ORDERED:
            return MMD_BAD_OPTION
    return MMD_OK if all_finite(n * x.count, x.values) else MMD_NOT_FINITE


cdef public int copy_scaled(ptrdiff_t n, const mmd_columns *x, ptrdiff_t column, double *out,
                            ptrdiff_t step) noexcept nogil:
    cdef ptrdiff_t t
    cdef double largest = 0, factor
    cdef int exponent
    for t in range(n):
        largest = max(largest, fabs(x.values[t * x.count + column]))
    frexp(largest, &exponent)
    exponent = max(exponent, -1000)  # or the factor would overflow
    factor = ldexp(1, -exponent)
    for t in range(n):
        out[t * step] = x.values[t * x.count + column] * factor
    return exponent
