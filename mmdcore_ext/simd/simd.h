/* Vector primitives, chosen once for the processor when the library loads.
 *
 * No primitive needs aligned memory, and none lets an address change its order of summation,
 * so equal inputs give equal bits on one instruction set. */
#ifndef MMD_SIMD_H
#define MMD_SIMD_H

#include <stddef.h>

/* Doubles in the widest vector. Buffers padded to this need no tail loop. */
enum { SIMD_PAD = 8 };

typedef enum { PRODUCT_SET, PRODUCT_ADD } product_mode;

/* A read-only matrix whose element (i, j) is data[i * row_step + j * column_step]. */
typedef struct {
    const double *data;
    ptrdiff_t row_step, column_step;
} matrix_view;

typedef struct {
    const char *name;
    /* x @ y */
    double (*dot)(ptrdiff_t n, const double *x, const double *y);
    /* y += a * x */
    void (*axpy)(ptrdiff_t n, double a, const double *x, double *y);
    /* out[i] = rows[i * step:][:n] @ x, for i < count */
    void (*dots)(ptrdiff_t count, ptrdiff_t n, const double *rows, ptrdiff_t step,
                 const double *x, double *out);
    /* out = start + sum(weights[i] * rows[i]). start may be NULL, and out may be any input. */
    void (*combine)(ptrdiff_t n, ptrdiff_t count, const double *const *rows,
                    const double *weights, const double *start, double *out);
    /* x, y = c * x + s * y, c * y - s * x */
    void (*rotate)(ptrdiff_t n, double c, double s, double *x, double *y);
    /* out = L.T @ L @ x for a lower triangle L of order n. L, x and out are padded to a multiple
     * of SIMD_PAD rows and columns; L's padding is zero and x's is finite. */
    void (*triangle_square)(ptrdiff_t n, const double *lower, ptrdiff_t step, const double *x,
                            double *out);
    /* found = flatnonzero(abs(x) > bound), returning its length */
    ptrdiff_t (*exceeding)(ptrdiff_t n, const double *x, double bound, ptrdiff_t *found);
    /* out = exp(x) for x <= 0, within 2 ulp. Below -345 it is 0, so that no product of two
     * results is subnormal, which would be slow. */
    void (*exp)(ptrdiff_t n, const double *x, double *out);
    /* c (m by n, rows c_step apart) = or += a (m by k) @ b (k by n). Each element is summed in
     * order of k, so its bits do not depend on the block it is computed in. */
    void (*product)(ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, matrix_view a, matrix_view b, double *c,
                    ptrdiff_t c_step, product_mode mode);
    /* Row s of the product kernels of SIMD_PAD variables, and its sums. A variable has `parts`
     * columns, each n values followed by its (scale, slope, step); every array here holds the
     * variables side by side. With d = abs(x[t] - x[s]) in each part,
     * out[t] = exp(-sum((scale * d)^2 + slope * d + step * (d > 0))). */
    void (*kernel_row)(ptrdiff_t n, ptrdiff_t parts, const double *variables, ptrdiff_t s,
                       double *out, double *sums);
    /* x.sort(axis=0), for n rows of SIMD_PAD numbers */
    void (*sort_lanes)(ptrdiff_t n, double *x);
    /* c (m by n, rows c_step apart) *= a.T @ b. The columns of a (k by m) and b (k by n) come in
     * groups of SIMD_PAD, as kernel_row writes them, and n is a whole number of groups. */
    void (*scale_by_product)(ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, const double *a,
                             const double *b, double *c, ptrdiff_t c_step);
} primitives;

extern const primitives *simd;

#endif
