"""The lasso's defaults, and the checks on its options and data."""

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX
from libc.string cimport memset
from primitives cimport simd
from support cimport (
    MMD_BAD_OPTION,
    MMD_BAD_SIZE,
    MMD_NOT_FINITE,
    MMD_NULL_POINTER,
    MMD_OK,
    all_finite,
    mmd_lasso_options,
    mmd_status,
    valid_shape,
)


cdef public mmd_lasso_options mmd_lasso_defaults() noexcept nogil:
    cdef mmd_lasso_options options
    memset(&options, 0, sizeof(options))
    options.n_lambdas = 100
    options.tolerance = 1e-7
    options.max_sweeps = 200
    options.folds = 5
    options.repeats = 1
    return options


cdef public int in_range(ptrdiff_t count, const double *x) noexcept nogil:
    cdef ptrdiff_t found[512]
    cdef ptrdiff_t start, length
    cdef bint any_nonzero = False, any_ordinary = False
    for start in range(0, count, 512):
        length = min(512, count - start)
        if not all_finite(length, x + start) or simd.exceeding(length, x + start, 1e100, found):
            return False
        if not any_ordinary:
            any_nonzero = any_nonzero or simd.exceeding(length, x + start, 0, found)
            any_ordinary = simd.exceeding(length, x + start, 1e-100, found)
    return any_ordinary or not any_nonzero


cdef public mmd_status check_options(ptrdiff_t n, const mmd_lasso_options *options) noexcept nogil:
    cdef ptrdiff_t i
    if not (0 < options.n_lambdas <= INT32_MAX and 0 <= options.min_ratio < 1
            and 0 <= options.tolerance < 1 and options.max_sweeps > 0):
        return MMD_BAD_OPTION
    if options.lambdas:
        for i in range(options.n_lambdas):
            if not 0 <= options.lambdas[i] < INFINITY:
                return MMD_BAD_OPTION
            if i and options.lambdas[i] > options.lambdas[i - 1]:
                return MMD_BAD_OPTION
    if options.n_covariates:
        if not valid_shape(n, options.n_covariates):
            return MMD_BAD_SIZE
        if not options.covariates:
            return MMD_NULL_POINTER
        if not in_range(n * options.n_covariates, options.covariates):
            return MMD_NOT_FINITE
    return MMD_OK
