"""Least squares for forward selection: orthonormal bases, and what each candidate would add."""

from libc.math cimport sqrt

from information.dependence cimport factor_stack
from primitives cimport PRODUCT_SET, matrix, simd
from support cimport (
    MMD_NO_MEMORY,
    MMD_OK,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    take_doubles,
)

# A row adds nothing once less than this share of its squared length is left.
cdef const double NEGLIGIBLE = 1e-10

cdef enum:
    CHUNK = 32  # candidates multiplied at once


cdef public ptrdiff_t orthonormalise(ptrdiff_t n, ptrdiff_t known, ptrdiff_t count,
                                     double *rows) noexcept nogil:
    cdef ptrdiff_t i, k, t, rank = known
    cdef double before, after, scale
    cdef double *row
    for i in range(known, count):
        row = rows + i * n
        before = simd.dot(n, row, row)
        for _ in range(2):  # the second sweep removes the first one's rounding
            for k in range(rank):
                simd.axpy(n, -simd.dot(n, row, rows + k * n), rows + k * n, row)
        after = simd.dot(n, row, row)
        if after > NEGLIGIBLE * before:
            scale = 1 / sqrt(after)
            for t in range(n):
                rows[rank * n + t] = row[t] * scale
            rank += 1
    return rank


cdef inline void offer(ptrdiff_t candidate, double share, double *most,
                       ptrdiff_t *best) noexcept nogil:
    if share > most[0]:
        most[0], best[0] = share, candidate


cdef inline void score(ptrdiff_t candidate, ptrdiff_t width, const double *gram, ptrdiff_t depth,
                       const double *overlaps, ptrdiff_t apart, double *left, double *shares,
                       ptrdiff_t *best) noexcept nogil:
    """Gaussian elimination on the candidate's Gram matrix, less what the target has selected.

    Row r of `overlaps` holds the candidate's row r against the residual and then the basis.
    `left` has a last column for the residual.
    """
    cdef ptrdiff_t r, c, k, freedom = 0, step = width + 1
    cdef double value, share = 0
    for r in range(width):
        left[r * step + width] = overlaps[r * apart]
        for c in range(r, width):
            value = gram[r * width + c]
            for k in range(1, depth):
                value -= overlaps[r * apart + k] * overlaps[c * apart + k]
            left[r * step + c] = value
    for r in range(width):
        if left[r * step + r] <= 1e-8:  # candidates' rows have length 1 or less
            continue
        value = 1 / left[r * step + r]
        share += left[r * step + width] * left[r * step + width] * value
        freedom += 1
        if r == 0:
            offer(candidate, share, shares, best)
        for k in range(r + 1, width):
            for c in range(k, width + 1):
                left[k * step + c] -= left[r * step + k] * value * left[r * step + c]
    if freedom:
        offer(candidate, share, shares + freedom - 1, best + freedom - 1)


cdef public mmd_status best_candidates(
    ptrdiff_t n, factor_stack targets, ptrdiff_t count, const double *rows,
    const ptrdiff_t *starts, ptrdiff_t widest, double *shares, ptrdiff_t *best,
) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef ptrdiff_t depth = targets.rank, across = targets.count * depth
    cdef double *turned = take_doubles(&memory, n, across)
    cdef double *overlaps = take_doubles(&memory, CHUNK * widest, across)
    cdef double *gram = take_doubles(&memory, widest, widest)
    cdef double *left = take_doubles(&memory, widest, widest + 1)
    if memory.failed:
        scratch_close(&memory)
        return MMD_NO_MEMORY
    cdef ptrdiff_t i, j, k, r, width, first = 0
    cdef const double *row
    for k in range(across):
        for i in range(n):
            turned[i * across + k] = targets.data[k * n + i]
    for i in range(count):
        row, width = rows + starts[i] * n, starts[i + 1] - starts[i]
        if i % CHUNK == 0:
            first = starts[i]
            simd.product(starts[min(i + CHUNK, count)] - first, across, n, matrix(row, n, 1),
                         matrix(turned, across, 1), overlaps, across, PRODUCT_SET)
        for r in range(width):
            simd.dots(width, n, row, n, row + r * n, gram + r * width)
        for j in range(targets.count):
            score(i, width, gram, depth, overlaps + (starts[i] - first) * across + j * depth,
                  across, left, shares + j * widest, best + j * widest)
    scratch_close(&memory)
    return MMD_OK
