"""The debiased estimate of a metabolite's effect, and the two-stage fit around it."""

from libc.math cimport M_SQRT1_2, NAN, erfc, fabs, sqrt
from libc.string cimport memcpy
from primitives cimport simd
from support cimport (
    MMD_BAD_OPTION,
    MMD_BAD_SIZE,
    MMD_NOT_FINITE,
    MMD_NO_MEMORY,
    MMD_NULL_POINTER,
    MMD_OK,
    mmd_cohort,
    mmd_debiased,
    mmd_lasso_defaults,
    mmd_lasso_fit,
    mmd_lasso_options,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    take_doubles,
    valid_shape,
)

from lasso.layers cimport (
    design,
    design_create,
    in_range,
    solver,
    solver_coefficients,
    solver_extra_coefficient,
    split,
    validate,
    validate_block,
    validator,
    validator_open,
)


cdef public void predict_block(ptrdiff_t n, ptrdiff_t p, ptrdiff_t k, const double *x,
                               const double *gamma, double *out) noexcept nogil:
    cdef ptrdiff_t j
    for j in range(k):
        simd.dots(n, p, x, p, gamma + j * p, out + j * n)


cdef ptrdiff_t count_terms(const split *s) noexcept nogil:
    """The unpenalised terms that are not redundant."""
    cdef ptrdiff_t t, count = 0
    for t in range(s.terms):
        count += s.recipes[t * s.terms + t] != 0
    return count


cdef mmd_debiased debias(validator *v, double *z, const double *y, const double *m,
                         mmd_lasso_fit *outcome, double *beta, mmd_lasso_fit *projection,
                         double *b) noexcept nogil:
    """theta + z'r / z'm, with r from the lasso of y on m and X, and z from that of m on X."""
    cdef solver *final = v.solvers
    cdef ptrdiff_t n = final.data.n
    cdef mmd_debiased result
    # A predicted metabolite has no noise, so its error plunges all the way down the path.
    projection[0] = validate(v, m, NULL, True)
    solver_coefficients(final, b, NULL)
    memcpy(z, v.residual, n * sizeof(double))
    cdef double overlap = simd.dot(n, z, final.response)

    outcome[0] = validate(v, y, m, False)
    solver_coefficients(final, beta, NULL)
    cdef ptrdiff_t freedom = n - outcome.nonzero - count_terms(&final.data) - 1
    result.converged = outcome.converged and projection.converged
    result.sigma = sqrt(outcome.rss / freedom) if freedom > 0 else NAN
    result.effect = result.standard_error = result.p_value = NAN
    if final.has_extra and overlap > 0:
        result.effect = solver_extra_coefficient(final) + simd.dot(n, z, v.residual) / overlap
        result.standard_error = result.sigma * (sqrt(projection.rss) / overlap)
        result.p_value = erfc(fabs(result.effect) / result.standard_error * M_SQRT1_2)
    return result


cdef public mmd_status debias_block(const design *d, const mmd_lasso_options *options, ptrdiff_t k,
                                    const double *y, const double *m, mmd_debiased *effects,
                                    mmd_lasso_fit *outcome_fits, double *beta,
                                    mmd_lasso_fit *projection_fits, double *b) noexcept nogil:
    if not in_range(d.n, y):
        return MMD_NOT_FINITE
    cdef scratch memory = scratch_open()
    cdef validator v
    cdef ptrdiff_t j
    cdef double *z = take_doubles(&memory, d.n, 1)
    validator_open(&v, &memory, d, options)
    for j in range(0 if memory.failed else k):
        effects[j] = debias(&v, z, y, m + j * d.n, outcome_fits + j, beta + j * d.p,
                            projection_fits + j, b + j * d.p)
    scratch_close(&memory)
    return MMD_NO_MEMORY if memory.failed else MMD_OK


cdef mmd_status first_stage(ptrdiff_t p, ptrdiff_t k, mmd_cohort external,
                            mmd_lasso_options options, mmd_lasso_fit *predictions,
                            double *gamma) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef design d
    options.n_covariates = 0
    cdef mmd_status status = design_create(&d, &memory, external.n, p, external.x, &options, True)
    if status == MMD_OK:
        status = validate_block(&d, &options, k, external.response, predictions, gamma, NULL, NULL,
                                NULL)
    scratch_close(&memory)
    return status


cdef mmd_status second_stage(ptrdiff_t p, ptrdiff_t k, mmd_cohort target, mmd_lasso_options options,
                             const double *gamma, mmd_debiased *effects,
                             double *beta) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef design d
    cdef mmd_lasso_fit outcome, projection
    cdef ptrdiff_t j
    cdef double *m = take_doubles(&memory, target.n, 1)
    cdef double *b = take_doubles(&memory, p, 1)
    options.groups, options.repeats = NULL, 1
    cdef mmd_status status = design_create(&d, &memory, target.n, p, target.x, &options, True)
    for j in range(k):
        if status != MMD_OK:
            break
        predict_block(target.n, p, 1, target.x, gamma + j * p, m)
        status = debias_block(&d, &options, 1, target.response, m, effects + j, &outcome,
                              beta + j * p, &projection, b)
    scratch_close(&memory)
    return status


cdef public mmd_status mmd_two_stage(ptrdiff_t p, ptrdiff_t k, mmd_cohort target,
                                     mmd_cohort external, const mmd_lasso_options *options,
                                     mmd_lasso_fit *predictions, mmd_debiased *effects,
                                     double *gamma, double *beta) noexcept nogil:
    if not (target.x and target.response and external.response and predictions and effects
            and gamma and beta):
        return MMD_NULL_POINTER
    if not (valid_shape(target.n, p) and valid_shape(external.n, k) and valid_shape(k, p)):
        return MMD_BAD_SIZE
    cdef mmd_lasso_options chosen = options[0] if options else mmd_lasso_defaults()
    if chosen.lambdas:
        return MMD_BAD_OPTION
    chosen.standardise = True
    cdef mmd_status status = first_stage(p, k, external, chosen, predictions, gamma)
    if status != MMD_OK:
        return status
    return second_stage(p, k, target, chosen, gamma, effects, beta)
