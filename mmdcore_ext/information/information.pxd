# Mutual information, documented in mmdcore.h and information.h.

from support cimport MMD_NUMERIC, mmd_columns, mmd_status


cdef extern from "information/information.h" nogil:
    ctypedef struct sample_range:
        ptrdiff_t start
        ptrdiff_t stop

    ptrdiff_t batch_size(ptrdiff_t n)
    mmd_status check_columns(ptrdiff_t n, const mmd_columns *x)
    int copy_scaled(ptrdiff_t n, const mmd_columns *x, ptrdiff_t column, double *out,
                    ptrdiff_t step)
    mmd_status grouped_information(ptrdiff_t n, const mmd_columns *a, ptrdiff_t a_parts,
                                   const mmd_columns *b, ptrdiff_t b_parts, sample_range samples,
                                   double *out)


cdef inline int kind_of(const mmd_columns *x, ptrdiff_t column) noexcept nogil:
    return x.kinds[column] if x.kinds else MMD_NUMERIC
