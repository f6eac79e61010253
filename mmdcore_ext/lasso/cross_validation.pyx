"""Choosing each response's penalty by cross-validation, and refitting at a chosen one."""

from libc.math cimport NAN, sqrt
from libc.string cimport memcpy, memset
from primitives cimport simd
from support cimport (
    MMD_BAD_SIZE,
    MMD_NOT_FINITE,
    MMD_NO_MEMORY,
    MMD_NULL_POINTER,
    MMD_OK,
    mmd_lasso_defaults,
    mmd_lasso_fit,
    mmd_lasso_options,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    scratch_take,
    take_doubles,
    valid_shape,
)

from lasso.layers cimport (
    design,
    design_create,
    design_split,
    fill_penalties,
    in_range,
    solver,
    solver_advance,
    solver_coefficients,
    solver_open,
    solver_predict,
    solver_start,
    validator,
)

# Each fold takes this many penalties in a turn, while its part of the Gram matrix is in cache.
cdef const ptrdiff_t TURN = 4
# The error has clearly turned once it is above its least by RISE / n, at least PATIENCE
# penalties later. A useless feature adds about 1 / n.
cdef const double RISE = 10
cdef const ptrdiff_t PATIENCE = 8
# After a turn that cuts the error to this share, its least cannot be within the next.
cdef const double PLUNGE = 0.85


cdef public void validator_open(validator *v, scratch *memory, const design *d,
                                const mmd_lasso_options *options) noexcept nogil:
    cdef ptrdiff_t i
    v.options, v.splits = options, d.splits
    v.lambdas = take_doubles(memory, options.n_lambdas, 1)
    v.errors = take_doubles(memory, options.n_lambdas, 1)
    v.squares = take_doubles(memory, options.n_lambdas, 1)
    v.residual = take_doubles(memory, d.n, 1)
    v.solvers = <solver *>scratch_take(memory, d.splits, sizeof(solver) // 8 + 1)
    for i in range(d.splits):
        if not memory.failed:
            solver_open(v.solvers + i, memory, design_split(d, i), options)


cdef bint take_turn(validator *v, solver *s, ptrdiff_t first, ptrdiff_t end) noexcept nogil:
    """Add one fold's held-out errors, and its squared predictions, for a run of penalties."""
    cdef ptrdiff_t i, train = s.data.train, held = s.data.n - train
    cdef bint converged = True
    for i in range(first, end):
        converged &= solver_advance(s, v.lambdas[i])
        solver_predict(s, train, held, v.residual)
        v.squares[i] += simd.dot(held, v.residual, v.residual)
        simd.axpy(held, -1, s.response + train, v.residual)
        v.errors[i] += simd.dot(held, v.residual, v.residual)
    return converged


cdef public mmd_lasso_fit validate(validator *v, const double *y, const double *extra,
                                   int may_leap) noexcept nogil:
    """Afterwards the first solver holds the final fit, and errors is NaN past the stop."""
    cdef solver *final = v.solvers
    cdef solver *s
    cdef ptrdiff_t n = final.data.n, count = v.options.n_lambdas
    cdef ptrdiff_t i, first = 0, end = 0, best = 0, held = 0
    cdef mmd_lasso_fit fit
    fit.converged, fit.null_error = True, 0
    for i in range(v.splits):
        s = v.solvers + i
        solver_start(s, y, extra)
        held += n - s.data.train
        fit.null_error += simd.dot(n - s.data.train, s.response + s.data.train,
                                   s.response + s.data.train)
    fill_penalties(final, v.options, v.lambdas)
    memset(v.errors, 0, count * sizeof(double))
    memset(v.squares, 0, count * sizeof(double))

    while end < count:
        first, end = end, min(end + TURN, count)
        if (may_leap and not v.options.full_path and TURN < first and end < count
                and v.errors[first - 1] < PLUNGE * v.errors[first - 1 - TURN]):
            first = end - 1
        for i in range(1, v.splits):
            fit.converged &= take_turn(v, v.solvers + i, first, end)
        for i in range(first, end):
            if v.errors[i] < v.errors[best]:
                best = i
        if (not v.options.full_path and end > best + PATIENCE
                and v.errors[end - 1] > v.errors[best] * (1 + RISE / n)):
            break

    # error = null_error - 2 * y'prediction + squares
    fit.slope = fit.correlation = 0
    if v.squares[best] > 0 and fit.null_error > 0:
        fit.slope = (fit.null_error - v.errors[best] + v.squares[best]) / (2 * v.squares[best])
        fit.correlation = fit.slope * sqrt(v.squares[best] / fit.null_error)
    for i in range(count):
        v.errors[i] = v.errors[i] / held if i < end else NAN
    fit.null_error /= held
    fit.penalty, fit.error = v.lambdas[best], v.errors[best]

    fit.converged &= solver_advance(final, fit.penalty)
    solver_predict(final, 0, n, v.residual)
    for i in range(n):
        v.residual[i] = final.response[i] - v.residual[i]
    fit.rss, fit.nonzero = simd.dot(n, v.residual, v.residual), final.active.size
    return fit


cdef public mmd_status validate_block(const design *d, const mmd_lasso_options *options,
                                      ptrdiff_t k, const double *y, mmd_lasso_fit *fits,
                                      double *coefs, double *fixed, double *lambdas,
                                      double *errors) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef validator v
    cdef ptrdiff_t i, j, count = options.n_lambdas
    cdef double *column = take_doubles(&memory, d.n, 1)
    validator_open(&v, &memory, d, options)
    cdef mmd_status status = MMD_NO_MEMORY if memory.failed else MMD_OK
    for j in range(0 if memory.failed else k):
        for i in range(d.n):
            column[i] = y[i * k + j]
        if not in_range(d.n, column):
            status = MMD_NOT_FINITE
            break
        fits[j] = validate(&v, column, NULL, False)
        solver_coefficients(v.solvers, coefs + j * d.p, fixed + j * d.terms if fixed else NULL)
        if lambdas:
            memcpy(lambdas + j * count, v.lambdas, count * sizeof(double))
            memcpy(errors + j * count, v.errors, count * sizeof(double))
    scratch_close(&memory)
    return status


cdef public mmd_status refit_block(const design *d, const mmd_lasso_options *options, ptrdiff_t k,
                                   const double *y, const double *extras, const double *penalties,
                                   double *coefs) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef solver s
    cdef ptrdiff_t j
    solver_open(&s, &memory, design_split(d, 0), options)
    for j in range(0 if memory.failed else k):
        solver_start(&s, y + j * d.n, extras + j * d.n if extras else NULL)
        solver_advance(&s, penalties[j])
        solver_coefficients(&s, coefs + j * d.p, NULL)
    scratch_close(&memory)
    return MMD_NO_MEMORY if memory.failed else MMD_OK


cdef public mmd_status mmd_lasso_cv(ptrdiff_t n, ptrdiff_t p, ptrdiff_t k, const double *x,
                                    const double *y, const mmd_lasso_options *options,
                                    mmd_lasso_fit *fits, double *coefs,
                                    double *fixed) noexcept nogil:
    if not (y and fits and coefs and fixed):
        return MMD_NULL_POINTER
    if not (valid_shape(n, k) and valid_shape(k, p)):
        return MMD_BAD_SIZE
    cdef mmd_lasso_options chosen = options[0] if options else mmd_lasso_defaults()
    cdef scratch memory = scratch_open()
    cdef design d
    cdef mmd_status status = design_create(&d, &memory, n, p, x, &chosen, True)
    if status == MMD_OK:
        status = validate_block(&d, &chosen, k, y, fits, coefs, fixed, NULL, NULL)
    scratch_close(&memory)
    return status
