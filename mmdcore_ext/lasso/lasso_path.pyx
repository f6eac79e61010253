"""The lasso along a path of penalties."""

from libc.math cimport pow
from support cimport (
    MMD_NOT_FINITE,
    MMD_NO_MEMORY,
    MMD_NULL_POINTER,
    MMD_OK,
    mmd_lasso_defaults,
    mmd_lasso_options,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
)

from lasso.layers cimport (
    design,
    design_create,
    design_split,
    in_range,
    solver,
    solver_advance,
    solver_coefficients,
    solver_open,
    solver_start,
)


cdef public void fill_penalties(const solver *s, const mmd_lasso_options *options,
                                double *lambdas) noexcept nogil:
    """The caller's penalties, or a geometric fall from the first that keeps every feature out."""
    cdef double ratio = options.min_ratio or (1e-2 if s.data.n < s.data.p else 1e-4)
    cdef double factor = pow(ratio, 1.0 / max(options.n_lambdas - 1, 1))
    cdef ptrdiff_t i
    for i in range(options.n_lambdas):
        if options.lambdas:
            lambdas[i] = options.lambdas[i]
        else:
            lambdas[i] = lambdas[i - 1] * factor if i else s.largest


cdef public mmd_status mmd_lasso_path(ptrdiff_t n, ptrdiff_t p, const double *x, const double *y,
                                      const mmd_lasso_options *options, double *lambdas,
                                      double *coefs, double *fixed, int *converged) noexcept nogil:
    if not (y and lambdas and coefs and fixed and converged):
        return MMD_NULL_POINTER
    cdef mmd_lasso_options chosen = options[0] if options else mmd_lasso_defaults()
    cdef scratch memory = scratch_open()
    cdef design d
    cdef solver s
    cdef ptrdiff_t i
    cdef mmd_status status = design_create(&d, &memory, n, p, x, &chosen, False)
    if status == MMD_OK:
        solver_open(&s, &memory, design_split(&d, 0), &chosen)
        status = MMD_NO_MEMORY if memory.failed else MMD_OK if in_range(n, y) else MMD_NOT_FINITE
    if status == MMD_OK:
        solver_start(&s, y, NULL)
        fill_penalties(&s, &chosen, lambdas)
        for i in range(chosen.n_lambdas):
            converged[i] = solver_advance(&s, lambdas[i])
            solver_coefficients(&s, coefs + i * p, fixed + i * d.terms)
    scratch_close(&memory)
    return status
