# Mutual information, documented in mmdcore.h and information.h.

from support cimport mmd_status


cdef extern from "information/information.h" nogil:
    enum:
        MMD_NUMERIC
        MMD_UNORDERED
        MMD_ORDERED

    ctypedef struct mmd_columns:
        const double *values
        ptrdiff_t count
        const int *kinds
        const double *bandwidths

    mmd_status mmd_bandwidths(ptrdiff_t n, const mmd_columns *x, int jointly, double *out)
    mmd_status mmd_joint_mutual_information(ptrdiff_t n, const mmd_columns *a,
                                            const mmd_columns *b, double *out)
    mmd_status check_columns(ptrdiff_t n, const mmd_columns *x)
    int copy_scaled(ptrdiff_t n, const mmd_columns *x, ptrdiff_t column, double *out,
                    ptrdiff_t step)
    mmd_status grouped_information(ptrdiff_t n, const mmd_columns *a, ptrdiff_t a_parts,
                                   const mmd_columns *b, ptrdiff_t b_parts, double *out)


cdef inline int kind_of(const mmd_columns *x, ptrdiff_t column) noexcept nogil:
    return x.kinds[column] if x.kinds else MMD_NUMERIC
