# mmdcore.h for Cython. The header documents it.

from libc.stdint cimport uint64_t


cdef extern from "mmdcore.h" nogil:
    ctypedef enum mmd_status:
        MMD_OK
        MMD_NULL_POINTER
        MMD_BAD_SIZE
        MMD_BAD_OPTION
        MMD_NOT_FINITE
        MMD_NO_MEMORY

    ctypedef struct mmd_lasso_options:
        ptrdiff_t n_lambdas
        double min_ratio
        const double *lambdas
        const double *covariates
        ptrdiff_t n_covariates
        int standardise
        double tolerance
        ptrdiff_t max_sweeps
        ptrdiff_t folds
        ptrdiff_t repeats
        uint64_t seed
        const ptrdiff_t *groups
        int full_path

    ctypedef struct mmd_lasso_fit:
        double penalty
        double error
        double null_error
        double slope
        double correlation
        double rss
        ptrdiff_t nonzero
        int converged

    ctypedef struct mmd_cohort:
        ptrdiff_t n
        const double *x
        const double *response

    ctypedef struct mmd_debiased:
        double effect
        double standard_error
        double p_value
        double sigma
        int converged

    enum:
        MMD_NUMERIC
        MMD_UNORDERED
        MMD_ORDERED

    ctypedef struct mmd_columns:
        const double *values
        ptrdiff_t count
        const int *kinds
        const double *bandwidths

    const char *mmd_version()
    const char *mmd_status_message(mmd_status status)
    const char *mmd_instruction_set()
    mmd_lasso_options mmd_lasso_defaults()
    mmd_status mmd_lasso_path(ptrdiff_t, ptrdiff_t, const double *, const double *,
                              const mmd_lasso_options *, double *, double *, double *, int *)
    mmd_status mmd_lasso_cv(ptrdiff_t, ptrdiff_t, ptrdiff_t, const double *, const double *,
                            const mmd_lasso_options *, mmd_lasso_fit *, double *, double *)
    mmd_status mmd_two_stage(ptrdiff_t, ptrdiff_t, mmd_cohort, mmd_cohort,
                             const mmd_lasso_options *, mmd_lasso_fit *, mmd_debiased *, double *,
                             double *)
    mmd_status mmd_bandwidths(ptrdiff_t, const mmd_columns *, int, double *)
    mmd_status mmd_mutual_information(ptrdiff_t, const mmd_columns *, const mmd_columns *, double *)
    mmd_status mmd_joint_mutual_information(ptrdiff_t, const mmd_columns *, const mmd_columns *,
                                            double *)
