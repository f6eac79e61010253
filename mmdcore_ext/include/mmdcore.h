/* mmdcore: lasso and mutual-information kernels that need only the C library.
 *
 * Layout     Every matrix is dense, row-major doubles with one sample a row, as a C-ordered NumPy
 *            array is. No alignment is required.
 * Ownership  The caller owns every pointer. A function reads its inputs, writes its outputs, and
 *            frees its own scratch memory before it returns. Outputs must not overlap inputs.
 * Threads    Every function is re-entrant, and none starts a thread. Split the columns among your
 *            own threads: a column's result does not depend on the others in the call.
 * Errors     Functions return an mmd_status and never print or abort. After an error the outputs
 *            are unspecified.
 */
#ifndef MMDCORE_H
#define MMDCORE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MMD_API __attribute__((visibility("default")))

typedef enum {
    MMD_OK = 0,
    MMD_NULL_POINTER = 1, /* a required pointer is NULL */
    MMD_BAD_SIZE = 2,     /* a size is too small, or a product of sizes overflows */
    MMD_BAD_OPTION = 3,   /* an option is outside its range */
    MMD_NOT_FINITE = 4,   /* an input holds NaN or infinity, or is too large or small to square */
    MMD_NO_MEMORY = 5     /* scratch memory could not be allocated */
} mmd_status;

/* The library's version, such as "0.1.0". */
MMD_API const char *mmd_version(void);
/* A sentence for a status. The string is static. */
MMD_API const char *mmd_status_message(mmd_status status);
/* "baseline", "avx2" or "avx512". The environment variable MMDCORE_ISA caps the choice. */
MMD_API const char *mmd_instruction_set(void);

/* ---- The lasso ----
 *
 * Minimises |y - b0 - Zc - Xb|^2 / 2n + lambda * |b|_1, where Z is the covariates. With g the
 * gradient X'r / n, a fit has converged when, for every feature, |g| <= lambda if b is zero and
 * g = lambda * sign(b) otherwise, to within tolerance * lambda + 1e-12 * max|X'y / n|.
 *
 * The largest magnitude in each input must be 0 or between 1e-100 and 1e100. */

/* Start from mmd_lasso_defaults(). A NULL options pointer means the defaults. */
typedef struct {
    ptrdiff_t n_lambdas;      /* penalties on the path: 100 */
    double min_ratio;         /* last penalty over first; 0 means 0.01 if n < p, else 0.0001 */
    const double *lambdas;    /* n_lambdas penalties of your own, descending; NULL */
    const double *covariates; /* n by n_covariates, unpenalised; NULL */
    ptrdiff_t n_covariates;   /* 0 */
    int standardise;          /* penalise b times its column's sd; b keeps the units of x: 0 */
    double tolerance;         /* 1e-7 */
    ptrdiff_t max_sweeps;     /* checks of all the features allowed for each penalty: 200 */
    /* Cross-validation only. */
    ptrdiff_t folds;          /* 5 */
    ptrdiff_t repeats;        /* independent assignments to folds, whose errors are pooled: 1 */
    uint64_t seed;            /* 0 */
    const ptrdiff_t *groups;  /* n codes from 0 to n - 1; equal codes share a fold; NULL */
    int full_path;            /* go on after the held-out error has clearly turned upward: 0 */
} mmd_lasso_options;

MMD_API mmd_lasso_options mmd_lasso_defaults(void);

/* One response along a path of penalties.
 *   x          n by p
 *   y          n
 *   lambdas    out, n_lambdas
 *   coefs      out, n_lambdas by p
 *   fixed      out, n_lambdas by (1 + n_covariates): the intercept, then c
 *   converged  out, n_lambdas flags */
MMD_API mmd_status mmd_lasso_path(ptrdiff_t n, ptrdiff_t p, const double *x, const double *y,
                                  const mmd_lasso_options *options, double *lambdas,
                                  double *coefs, double *fixed, int *converged);

typedef struct {
    double penalty;     /* the one with the least held-out error */
    double error;       /* that mean squared error */
    double null_error;  /* the same with no features; out-of-fold R^2 is 1 - error / null_error */
    double slope;       /* of the response on its out-of-fold prediction; 0 if there is none */
    double correlation; /* between the same two */
    double rss;         /* residual sum of squares of the final fit */
    ptrdiff_t nonzero;  /* features in the final fit */
    int converged;      /* whether every fit that was made met the tolerance */
} mmd_lasso_fit;

/* k responses against one design, each with its penalty chosen by cross-validation.
 *   y      n by k
 *   fits   out, k
 *   coefs  out, k by p
 *   fixed  out, k by (1 + n_covariates) */
MMD_API mmd_status mmd_lasso_cv(ptrdiff_t n, ptrdiff_t p, ptrdiff_t k, const double *x,
                                const double *y, const mmd_lasso_options *options,
                                mmd_lasso_fit *fits, double *coefs, double *fixed);

/* ---- The debiased two-stage fit ---- */

typedef struct {
    ptrdiff_t n;            /* samples */
    const double *x;        /* n by p microbes, the same p in both cohorts */
    const double *response; /* the target's outcome (n), or the external metabolites (n by k) */
} mmd_cohort;

typedef struct {
    double effect;         /* the debiased estimate; NaN if the predicted metabolite is constant */
    double standard_error; /* NaN if no degrees of freedom are left */
    double p_value;        /* two-sided */
    double sigma;          /* the residual standard deviation */
    int converged;
} mmd_debiased;

/* The published test. Its p-value is too small where microbes act on the outcome directly; Python's
 * two_stage adds a test that is not.
 *
 * Microbes are always standardised. Covariates apply to the target, and groups and repeats to the
 * external cohort. lambdas must be NULL.
 *   predictions  out, k: each metabolite's fit in the external cohort
 *   effects      out, k
 *   gamma, beta  out, k by p each: microbes on the metabolite, and directly on the outcome */
MMD_API mmd_status mmd_two_stage(ptrdiff_t p, ptrdiff_t k, mmd_cohort target, mmd_cohort external,
                                 const mmd_lasso_options *options, mmd_lasso_fit *predictions,
                                 mmd_debiased *effects, double *gamma, double *beta);

/* ---- Kernel-density mutual information ---- */

/* What a column holds, which decides its kernel and the meaning of its bandwidth. */
typedef enum {
    MMD_NUMERIC = 0,   /* Gaussian, with h >= 0. At 0 only equal values count. */
    MMD_UNORDERED = 1, /* Aitchison-Aitken on c distinct codes, with 0 <= lambda <= (c - 1) / c */
    MMD_ORDERED = 2    /* Wang-van Ryzin on the codes' distance, with 0 <= lambda <= 1 */
} mmd_kind;

/* A table of samples. Members left at zero take their defaults: mmd_columns a = {x, 3}; */
typedef struct {
    const double *values;     /* n by count */
    ptrdiff_t count;
    const int *kinds;         /* an mmd_kind for each column, or NULL if all are numeric */
    const double *bandwidths; /* one for each column, or NULL for those of mmd_bandwidths */
} mmd_columns;

/* Silverman's rule of thumb, written to out[x->count]; x->bandwidths is not read.
 *
 * A numeric column gets 1.059224 * spread * n^(-1 / (4 + d)). Its spread is the smallest positive
 * one of the standard deviation, IQR / 1.349 and 1.4826 * MAD. d is 1, or with `jointly` the number
 * of numeric columns. Constant, unordered and ordered columns get 0. */
MMD_API mmd_status mmd_bandwidths(ptrdiff_t n, const mmd_columns *x, int jointly, double *out);

/* The information, in nats, of each column of a with each column of b: out is a->count by b->count.
 *
 * It is the mean over samples s of log(n * sum(Ka * Kb) / (sum(Ka) * sum(Kb))), where Ka and Kb are
 * the kernels between s and every sample, itself included. A constant column gives exactly 0. */
MMD_API mmd_status mmd_mutual_information(ptrdiff_t n, const mmd_columns *a, const mmd_columns *b,
                                          double *out);

/* One number: the information of all of a with all of b. The kernels of a side multiply. */
MMD_API mmd_status mmd_joint_mutual_information(ptrdiff_t n, const mmd_columns *a,
                                                const mmd_columns *b, double *out);

#ifdef __cplusplus
}
#endif

#endif
