/* The calibrated mediation test's kernels. They are not public, and trust their sizes.
 *
 * A kernel matrix K of order n is held as a factor F, rank by n, with K = F.T @ F. A smooth kernel
 * has a small rank whatever n is. */
#ifndef MMD_DEPENDENCE_H
#define MMD_DEPENDENCE_H

#include "mmdcore.h"

/* Factors of `count` kernels, each padded with rows of zeros to `rank`. */
typedef struct {
    const double *data;
    ptrdiff_t count, rank;
} factor_stack;

/* For each row of scores, a factor of K[s, t] / sqrt(r[s] * r[t]), where K is the Gaussian kernel
 * and r its row means. The factors, of `room` rows at most, are written one after another. */
mmd_status gaussian_factors(ptrdiff_t n, ptrdiff_t count, const double *scores, double width,
                            ptrdiff_t room, double *out, ptrdiff_t *ranks);

/* out[i, j] = sum(A[i] * B[j]) over the elements above the diagonal. */
mmd_status upper_products(ptrdiff_t n, factor_stack a, factor_stack b, double *out);

/* out[i] = sum(A**2), sum(A**3), trace(A @ A @ A), where A is kernel i after U-centring. */
mmd_status centred_moments(ptrdiff_t n, factor_stack kernels, double *out);

/* out = sum(W**2), trace(W @ W @ W), where W is A * B with its diagonal zeroed. Each stack holds
 * one kernel. */
mmd_status product_moments(ptrdiff_t n, factor_stack a, factor_stack b, double *out);

/* Make `count` rows orthonormal in place, given that the first `known` are. Rows that add nothing
 * are dropped, and the number left is returned. */
ptrdiff_t orthonormalise(ptrdiff_t n, ptrdiff_t known, ptrdiff_t count, double *rows);

/* One step of forward selection for many targets. A target is its residual, of length 1, followed
 * by an orthonormal basis of what it has selected. Candidate i offers the rows from starts[i] to
 * starts[i + 1], at most `widest`. For each target and d < widest, shares gets the largest share of
 * the residual that any candidate explains with d + 1 degrees of freedom, by its first row or by
 * all, and best gets that candidate. They keep their values where there is none larger. */
mmd_status best_candidates(ptrdiff_t n, factor_stack targets, ptrdiff_t count, const double *rows,
                           const ptrdiff_t *starts, ptrdiff_t widest, double *shares,
                           ptrdiff_t *best);

#endif
