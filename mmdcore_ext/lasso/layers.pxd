# The lasso's layers, documented in lasso.h and mmdcore.h.

from support cimport mmd_debiased, mmd_lasso_fit, mmd_lasso_options, mmd_status, scratch


cdef extern from "lasso/lasso.h" nogil:
    mmd_status check_options(ptrdiff_t, const mmd_lasso_options *)
    bint in_range(ptrdiff_t, const double *)
    mmd_status assign_folds(ptrdiff_t, const mmd_lasso_options *, unsigned char *)

    ctypedef struct design:
        ptrdiff_t n, p, terms, splits
        bint has_gram
        double *numbers
        ptrdiff_t *indices

    ctypedef struct split:
        ptrdiff_t n, p, terms, train, step, gram_step
        const ptrdiff_t *order
        double *scale
        double *columns
        double *gram
        double *basis
        double *recipes
        double *loadings

    design design_shape(ptrdiff_t, ptrdiff_t, ptrdiff_t, ptrdiff_t)
    double design_numbers(const design *)
    mmd_status design_fill(design *, const double *, const double *, int, const unsigned char *)
    mmd_status design_create(design *, scratch *, ptrdiff_t, ptrdiff_t, const double *,
                             const mmd_lasso_options *, int)
    split design_split(const design *, ptrdiff_t)
    void split_vector(const split *, const double *, double *, double *)
    void fill_gram(ptrdiff_t, ptrdiff_t, const double *, ptrdiff_t, double, double *, ptrdiff_t)

    ctypedef struct active_set:
        ptrdiff_t size, capacity, step
        ptrdiff_t *features
        unsigned char *member
        double *coefs
        double *signs
        double *factor
        double *carry

    void active_open(active_set *, scratch *, ptrdiff_t, ptrdiff_t)
    void active_clear(active_set *)
    void active_add(active_set *, ptrdiff_t, double, const double *, double)
    void active_remove(active_set *, ptrdiff_t)

    ctypedef struct solver:
        split data
        active_set active
        double tolerance, rounding
        ptrdiff_t max_sweeps
        double largest, penalty, previous_penalty
        double *response
        double *response_loadings
        double *correlations
        double *gradient
        double *previous_gradient
        bint has_extra
        double *extra
        double *extra_correlations
        double extra_scale, extra_coef
        double *cross
        double *direction
        double *weights
        double *fitted
        const double **rows
        ptrdiff_t *candidates

    void solver_open(solver *, scratch *, split, const mmd_lasso_options *)
    void solver_start(solver *, const double *, const double *)
    bint solver_advance(solver *, double)
    void solver_predict(solver *, ptrdiff_t, ptrdiff_t, double *)
    void solver_coefficients(const solver *, double *, double *)
    double solver_extra_coefficient(const solver *)

    void fill_penalties(const solver *, const mmd_lasso_options *, double *)

    ctypedef struct validator:
        const mmd_lasso_options *options
        ptrdiff_t splits
        solver *solvers
        double *lambdas
        double *errors
        double *squares
        double *residual

    void validator_open(validator *, scratch *, const design *, const mmd_lasso_options *)
    mmd_lasso_fit validate(validator *, const double *, const double *, bint)
    mmd_status validate_block(const design *, const mmd_lasso_options *, ptrdiff_t, const double *,
                              mmd_lasso_fit *, double *, double *, double *, double *)
    mmd_status refit_block(const design *, const mmd_lasso_options *, ptrdiff_t, const double *,
                           const double *, const double *, double *)

    void predict_block(ptrdiff_t, ptrdiff_t, ptrdiff_t, const double *, const double *, double *)
    mmd_status debias_block(const design *, const mmd_lasso_options *, ptrdiff_t, const double *,
                            const double *, mmd_debiased *, mmd_lasso_fit *, double *,
                            mmd_lasso_fit *, double *)
