# The calibrated test's kernels, documented in dependence.h.

from support cimport mmd_status


cdef extern from "information/dependence.h" nogil:
    ctypedef struct factor_stack:
        const double *data
        ptrdiff_t count
        ptrdiff_t rank

    mmd_status gaussian_factors(ptrdiff_t n, ptrdiff_t count, const double *scores, double width,
                                ptrdiff_t room, double *out, ptrdiff_t *ranks)
    mmd_status upper_products(ptrdiff_t n, factor_stack a, factor_stack b, double *out)
    mmd_status centred_moments(ptrdiff_t n, factor_stack kernels, double *out)
    mmd_status product_moments(ptrdiff_t n, factor_stack a, factor_stack b, double *out)
    ptrdiff_t orthonormalise(ptrdiff_t n, ptrdiff_t known, ptrdiff_t count, double *rows)
    mmd_status best_candidates(ptrdiff_t n, factor_stack targets, ptrdiff_t count,
                               const double *rows, const ptrdiff_t *starts, ptrdiff_t widest,
                               double *shares, ptrdiff_t *best)
