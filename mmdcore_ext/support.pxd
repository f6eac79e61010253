# The public interface, checked sizes and scratch memory, documented in mmdcore.h and support.h.

include "include/mmdcore.pxi"

cdef extern from "support.h" nogil:
    ctypedef struct scratch:
        bint failed

    bint valid_shape(ptrdiff_t rows, ptrdiff_t columns)
    bint all_finite(ptrdiff_t count, const double *x)
    scratch scratch_open()
    void *scratch_take(scratch *memory, ptrdiff_t rows, ptrdiff_t columns)
    void scratch_close(scratch *memory)


cdef inline double *take_doubles(scratch *memory, ptrdiff_t rows, ptrdiff_t columns) noexcept nogil:
    return <double *>scratch_take(memory, rows, columns)


cdef inline ptrdiff_t *take_indices(scratch *memory, ptrdiff_t count) noexcept nogil:
    return <ptrdiff_t *>scratch_take(memory, count, 1)
