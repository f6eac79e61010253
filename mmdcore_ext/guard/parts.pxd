# The guarded test's parts, documented in guard.h.

from support cimport mmd_status, scratch


cdef extern from "guard/guard.h" nogil:
    ctypedef struct weighting:
        ptrdiff_t rows, p
        const double *columns
        const double *weights
        const double *gram
        const double *squares
        const double *outcome

    ctypedef struct subset:
        double price, mm, my, yy

    ctypedef struct search:
        weighting data
        double freedom, least_mm
        ptrdiff_t size, capacity
        subset current, initial
        ptrdiff_t *members
        double **swept
        double *diagonal
        double *prices
        double *factors
        double *initial_m
        double *pivot_row
        double *work
        double *coefs

    void search_open(search *, scratch *, ptrdiff_t, ptrdiff_t, double)
    void search_start(search *, weighting, const double *, const double *, const double *)
    void search_move(search *, ptrdiff_t, const ptrdiff_t *)
    subset search_descend(search *, double)

    ctypedef struct rotated_cohort:
        ptrdiff_t rows, p, count
        double freedom
        const double *columns
        const double *y
        const double *weights
        const double *log_dets
        const double *squares
        const double *outcomes
        const double *grams
        const ptrdiff_t *lighter

    ctypedef struct guarded:
        double effect, low, high, dense, sparse

    mmd_status guard_block(const rotated_cohort *, ptrdiff_t, const double *, const double *,
                           double, guarded *)
