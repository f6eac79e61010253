/* The layers of the lasso: a design, one penalty, a path, cross-validation and debiasing. */
#ifndef MMD_LASSO_H
#define MMD_LASSO_H

#include "support.h"

/* ---- lasso_options.pyx ---- */

mmd_status check_options(ptrdiff_t n, const mmd_lasso_options *options);
/* Whether the values are finite, with a largest magnitude that can be squared and summed. */
int in_range(ptrdiff_t count, const double *x);

/* ---- fold_assignment.pyx ---- */

/* Fills held_out, (1 + repeats * folds) by n. Its first row, the final fit's, holds nothing out. */
mmd_status assign_folds(ptrdiff_t n, const mmd_lasso_options *options, unsigned char *held_out);

/* ---- design_matrix.pyx ---- */

/* All that the responses share, in two flat buffers so that it can be sent to another process. */
typedef struct {
    ptrdiff_t n, p, terms, splits; /* terms counts the intercept and the covariates */
    int has_gram;
    double *numbers;               /* design_numbers() of them */
    ptrdiff_t *indices;            /* splits by (n + 1) */
} design;

/* One division of the samples. Vectors list the training samples first, and then those held out.
 * The unpenalised terms are fitted on the former and removed from both. */
typedef struct {
    ptrdiff_t n, p, terms, train, step, gram_step;
    const ptrdiff_t *order; /* the sample at each position */
    double *scale;          /* p factors by which the columns were multiplied */
    double *columns;        /* p by step */
    double *gram;           /* p by gram_step: X'X / train. NULL where it would be too large */
    double *basis;          /* terms by step, orthonormal; zero for a redundant term */
    double *recipes;        /* terms by terms: each basis vector as a sum of the terms */
    double *loadings;       /* p by terms: each column on the basis */
} split;

design design_shape(ptrdiff_t n, ptrdiff_t p, ptrdiff_t covariates, ptrdiff_t splits);
double design_numbers(const design *d);
mmd_status design_fill(design *d, const double *x, const double *covariates, int standardise,
                       const unsigned char *held_out);
/* Checks the input, then makes a design, with folds or without, in scratch memory. */
mmd_status design_create(design *d, scratch *memory, ptrdiff_t n, ptrdiff_t p, const double *x,
                         const mmd_lasso_options *options, int with_folds);
split design_split(const design *d, ptrdiff_t index);
/* Puts y in the split's order and removes the terms. */
void split_vector(const split *s, const double *y, double *out, double *loadings);
/* gram = rows @ rows.T * factor, for count rows of a given length */
void fill_gram(ptrdiff_t count, ptrdiff_t length, const double *rows, ptrdiff_t step,
               double factor, double *gram, ptrdiff_t gram_step);

/* ---- active_set.pyx ---- */

/* The non-zero coefficients, and M such that M'M is the inverse of their Gram matrix. Unlike a
 * Cholesky factor, M is applied by products alone, which vectorise. */
typedef struct {
    ptrdiff_t size, capacity, step;
    ptrdiff_t *features;
    unsigned char *member; /* a flag for each of the p features */
    double *coefs, *signs;
    double *factor;        /* M, lower triangular */
    double *carry;
} active_set;

void active_open(active_set *a, scratch *memory, ptrdiff_t p, ptrdiff_t capacity);
void active_clear(active_set *a);
/* fit is the new column regressed on the members, and pivot the variance that it leaves. */
void active_add(active_set *a, ptrdiff_t feature, double coef, const double *fit, double pivot);
void active_remove(active_set *a, ptrdiff_t position);

/* ---- lasso_solver.pyx ---- */

typedef struct {
    split data;
    active_set active;
    double tolerance, rounding;
    ptrdiff_t max_sweeps;
    double largest, penalty, previous_penalty; /* largest is the first with all coefficients 0 */
    double *response, *response_loadings;      /* less the terms and the extra column */
    double *correlations;                      /* X'response / train */
    double *gradient, *previous_gradient;
    /* One more unpenalised column, of this response alone: a rank-one correction to the Gram
     * matrix. It is scaled to a mean square of 1. */
    int has_extra;
    double *extra, *extra_correlations;
    double extra_scale, extra_coef;
    double *cross, *direction, *weights, *fitted;
    const double **rows;
    ptrdiff_t *candidates;
} solver;

void solver_open(solver *s, scratch *memory, split data, const mmd_lasso_options *options);
/* Begins a path. extra may be NULL. */
void solver_start(solver *s, const double *y, const double *extra);
/* Moves down to a penalty, and returns whether the fit converged. */
int solver_advance(solver *s, double penalty);
/* The penalised part of the fit, at count positions from first on. */
void solver_predict(solver *s, ptrdiff_t first, ptrdiff_t count, double *out);
/* Writes p coefficients in the units of x and, unless fixed is NULL, those of the terms. */
void solver_coefficients(const solver *s, double *coefs, double *fixed);
double solver_extra_coefficient(const solver *s);

/* ---- lasso_path.pyx ---- */

void fill_penalties(const solver *s, const mmd_lasso_options *options, double *lambdas);

/* ---- cross_validation.pyx ---- */

typedef struct {
    const mmd_lasso_options *options;
    ptrdiff_t splits;
    solver *solvers; /* the first makes the final fit */
    double *lambdas, *errors, *squares;
    double *residual; /* of the final fit */
} validator;

void validator_open(validator *v, scratch *memory, const design *d,
                    const mmd_lasso_options *options);
/* With may_leap, penalties are passed over while the error plunges. */
mmd_lasso_fit validate(validator *v, const double *y, const double *extra, int may_leap);
/* y is n by k. lambdas and errors, k by n_lambdas, may both be NULL. */
mmd_status validate_block(const design *d, const mmd_lasso_options *options, ptrdiff_t k,
                          const double *y, mmd_lasso_fit *fits, double *coefs, double *fixed,
                          double *lambdas, double *errors);
/* Fits each of k responses on the design's first split, at its own penalty. y and extras, which
 * may be NULL, are k by n. */
mmd_status refit_block(const design *d, const mmd_lasso_options *options, ptrdiff_t k,
                       const double *y, const double *extras, const double *penalties,
                       double *coefs);

/* ---- debiasing.pyx ---- */

/* out (k by n) = gamma (k by p) @ x.T */
void predict_block(ptrdiff_t n, ptrdiff_t p, ptrdiff_t k, const double *x, const double *gamma,
                   double *out);
/* m is k by n. outcome_fits and beta describe y on m and x; projection_fits and b, m on x. */
mmd_status debias_block(const design *d, const mmd_lasso_options *options, ptrdiff_t k,
                        const double *y, const double *m, mmd_debiased *effects,
                        mmd_lasso_fit *outcome_fits, double *beta,
                        mmd_lasso_fit *projection_fits, double *b);

#endif
