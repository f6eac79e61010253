"""The C interface as functions that Cython modules can cimport. See capi.pxd."""


cdef const char *version() noexcept nogil:
    return mmd_version()


cdef const char *status_message(mmd_status status) noexcept nogil:
    return mmd_status_message(status)


cdef mmd_lasso_options lasso_defaults() noexcept nogil:
    return mmd_lasso_defaults()


cdef mmd_status lasso_path(ptrdiff_t n, ptrdiff_t p, const double *x, const double *y,
                           const mmd_lasso_options *options, double *lambdas, double *coefs,
                           double *fixed, int *converged) noexcept nogil:
    return mmd_lasso_path(n, p, x, y, options, lambdas, coefs, fixed, converged)


cdef mmd_status lasso_cv(ptrdiff_t n, ptrdiff_t p, ptrdiff_t k, const double *x, const double *y,
                         const mmd_lasso_options *options, mmd_lasso_fit *fits, double *coefs,
                         double *fixed) noexcept nogil:
    return mmd_lasso_cv(n, p, k, x, y, options, fits, coefs, fixed)


cdef mmd_status two_stage(ptrdiff_t p, ptrdiff_t k, mmd_cohort target, mmd_cohort external,
                          const mmd_lasso_options *options, mmd_lasso_fit *predictions,
                          mmd_debiased *effects, double *gamma, double *beta) noexcept nogil:
    return mmd_two_stage(p, k, target, external, options, predictions, effects, gamma, beta)


cdef mmd_status bandwidths(ptrdiff_t n, const mmd_columns *x, int jointly,
                           double *out) noexcept nogil:
    return mmd_bandwidths(n, x, jointly, out)


cdef mmd_status mutual_information(ptrdiff_t n, const mmd_columns *a, const mmd_columns *b,
                                   double *out) noexcept nogil:
    return mmd_mutual_information(n, a, b, out)


cdef mmd_status joint_mutual_information(ptrdiff_t n, const mmd_columns *a, const mmd_columns *b,
                                         double *out) noexcept nogil:
    return mmd_joint_mutual_information(n, a, b, out)
