"""Low-rank factors of Gaussian kernels, by Cholesky's method with pivoting.

It stops when no element of the kernel, whose diagonal is 1, is out by more than TOLERANCE. The
tests are exact for the kernel that the factor defines, so a closer fit would only be slower.
"""

from libc.math cimport sqrt

from primitives cimport simd
from support cimport (
    MMD_NO_MEMORY,
    MMD_OK,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    scratch_take,
    take_doubles,
    take_indices,
)

cdef const double TOLERANCE = 1e-3

ctypedef struct workspace:
    double *unexplained  # the diagonal of K - F.T @ F
    double *means
    double *weights
    const double **rows
    ptrdiff_t *tied


cdef ptrdiff_t worst_fitted(ptrdiff_t n, const double *u, workspace *work) noexcept nogil:
    """The next pivot, or -1. Near-ties go to the lowest score, whatever the samples' order."""
    cdef ptrdiff_t t, tied, at
    cdef double most = 0
    for t in range(n):
        most = max(most, work.unexplained[t])
    if most <= TOLERANCE:
        return -1
    tied = simd.exceeding(n, work.unexplained, most - 1e-9, work.tied)
    at = work.tied[0]
    for t in range(1, tied):
        if u[work.tied[t]] < u[at]:
            at = work.tied[t]
    return at


cdef ptrdiff_t factorise(ptrdiff_t n, const double *u, double width, ptrdiff_t room,
                         workspace *work, double *factor) noexcept nogil:
    cdef ptrdiff_t rank, pivot, k, t
    cdef double scale, curvature = -0.5 / (width * width)
    cdef double *row
    for t in range(n):
        work.unexplained[t] = 1
    for rank in range(room):
        pivot = worst_fitted(n, u, work)
        if pivot < 0:
            return rank
        row = factor + rank * n
        for t in range(n):
            row[t] = curvature * (u[t] - u[pivot]) * (u[t] - u[pivot])
        simd.exp(n, row, row)
        # row = (K[pivot] - F[:, pivot] @ F) * scale
        scale = 1 / sqrt(work.unexplained[pivot])
        for k in range(rank):
            work.weights[k] = -scale * factor[k * n + pivot]
        work.rows[rank], work.weights[rank] = row, scale
        simd.combine(n, rank + 1, work.rows, work.weights, NULL, row)
        for t in range(n):
            work.unexplained[t] -= row[t] * row[t]
    return room


cdef void normalise(ptrdiff_t n, ptrdiff_t rank, workspace *work, double *factor) noexcept nogil:
    """F /= sqrt(F.mean(axis=1) @ F)"""
    cdef ptrdiff_t k, t
    for t in range(n):
        work.means[t] = 1.0 / n
    simd.dots(rank, n, factor, n, work.means, work.weights)
    simd.combine(n, rank, work.rows, work.weights, NULL, work.means)
    for t in range(n):
        work.means[t] = 1 / sqrt(max(work.means[t], 0.5 / n))
    for k in range(rank):
        for t in range(n):
            factor[k * n + t] *= work.means[t]


cdef public mmd_status gaussian_factors(
    ptrdiff_t n, ptrdiff_t count, const double *scores, double width, ptrdiff_t room, double *out,
    ptrdiff_t *ranks,
) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef workspace work
    cdef ptrdiff_t i
    work.unexplained, work.means = take_doubles(&memory, n, 1), take_doubles(&memory, n, 1)
    work.weights, work.tied = take_doubles(&memory, room, 1), take_indices(&memory, n)
    work.rows = <const double **>scratch_take(&memory, room, 1)
    if not memory.failed:
        for i in range(count):
            ranks[i] = factorise(n, scores + i * n, width, room, &work, out)
            normalise(n, ranks[i], &work, out)
            out += ranks[i] * n
    scratch_close(&memory)
    return MMD_NO_MEMORY if memory.failed else MMD_OK
