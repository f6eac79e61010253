/* The mutual-information kernels that are not part of the public interface. */
#ifndef MMD_INFORMATION_H
#define MMD_INFORMATION_H

#include "mmdcore.h"

/* Whether the pointers, sizes, kinds and values of a table can be used. */
mmd_status check_columns(ptrdiff_t n, const mmd_columns *x);

/* Copy a column to out, `step` apart, divided by the power of two that brings it within [-1, 1],
 * so that no difference or square overflows. Returns the exponent. */
int copy_scaled(ptrdiff_t n, const mmd_columns *x, ptrdiff_t column, double *out, ptrdiff_t step);

typedef struct {
    ptrdiff_t start, stop;
} sample_range;

/* The number of samples whose sums can be multiplied without overflow. */
ptrdiff_t batch_size(ptrdiff_t n);

/* mmd_mutual_information between variables that are each `parts` adjacent columns. A side with
 * several parts needs its bandwidths. Only the terms of `samples` are summed; adding up the results
 * of single batches, in order, gives the bits of the whole. */
mmd_status grouped_information(ptrdiff_t n, const mmd_columns *a, ptrdiff_t a_parts,
                               const mmd_columns *b, ptrdiff_t b_parts, sample_range samples,
                               double *out);

#endif
