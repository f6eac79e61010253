# The functions of mmdcore.h without their mmd_ prefix, for `from mmdcore cimport capi`.
#
# Compile with mmdcore.get_include() among the include folders. These need no linking: they are
# found when your module is imported. The mmd_ names themselves need libmmdcore.so.

include "include/mmdcore.pxi"

cdef const char *version() noexcept nogil
cdef const char *status_message(mmd_status status) noexcept nogil
cdef mmd_lasso_options lasso_defaults() noexcept nogil
cdef mmd_status lasso_path(ptrdiff_t n, ptrdiff_t p, const double *x, const double *y,
                           const mmd_lasso_options *options, double *lambdas, double *coefs,
                           double *fixed, int *converged) noexcept nogil
cdef mmd_status lasso_cv(ptrdiff_t n, ptrdiff_t p, ptrdiff_t k, const double *x, const double *y,
                         const mmd_lasso_options *options, mmd_lasso_fit *fits, double *coefs,
                         double *fixed) noexcept nogil
cdef mmd_status two_stage(ptrdiff_t p, ptrdiff_t k, mmd_cohort target, mmd_cohort external,
                          const mmd_lasso_options *options, mmd_lasso_fit *predictions,
                          mmd_debiased *effects, double *gamma, double *beta) noexcept nogil
cdef mmd_status bandwidths(ptrdiff_t n, const mmd_columns *x, int jointly,
                           double *out) noexcept nogil
cdef mmd_status mutual_information(ptrdiff_t n, const mmd_columns *a, const mmd_columns *b,
                                   double *out) noexcept nogil
cdef mmd_status joint_mutual_information(ptrdiff_t n, const mmd_columns *a, const mmd_columns *b,
                                         double *out) noexcept nogil
