"""Sums over kernel matrices that are built from their factors a tile at a time."""

from libc.string cimport memcpy, memset

from information.dependence cimport factor_stack
from primitives cimport PRODUCT_ADD, PRODUCT_SET, matrix, simd
from support cimport (
    MMD_NO_MEMORY,
    MMD_OK,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    take_doubles,
)

cdef enum:
    LARGEST_TILE = 48 * 48

# Walks the upper triangle of a matrix of order n, a row of tiles at a time.
ctypedef struct tiling:
    ptrdiff_t n
    ptrdiff_t side
    ptrdiff_t top
    ptrdiff_t left
    ptrdiff_t height
    ptrdiff_t width


cdef inline tiling before_tiles(ptrdiff_t n) noexcept nogil:
    cdef tiling tile
    # Small tiles waste less below the diagonal, and large ones read their factors less often.
    tile.n, tile.side = n, 24 if n <= 256 else 48
    tile.top, tile.left, tile.height, tile.width = 0, 0, 0, 0
    return tile


cdef inline bint next_tile(tiling *tile) noexcept nogil:
    tile.left += tile.width
    if tile.left == tile.n:
        tile.top += tile.height
        tile.left = tile.top
    tile.height = min(tile.side, tile.n - tile.top)
    tile.width = min(tile.side, tile.n - tile.left)
    return tile.top < tile.n


cdef void fill_tile(const tiling *tile, ptrdiff_t rank, const double *p, const double *q,
                    double *out) noexcept nogil:
    """A tile of triu(P.T @ Q, 1)."""
    cdef ptrdiff_t s
    simd.product(tile.height, tile.width, rank, matrix(p + tile.top, 1, tile.n),
                 matrix(q + tile.left, tile.n, 1), out, tile.width, PRODUCT_SET)
    if tile.top == tile.left:
        for s in range(tile.height):
            memset(out + s * tile.width, 0, (s + 1) * sizeof(double))


cdef void fill_tiles(const tiling *tile, factor_stack kernels, double *out) noexcept nogil:
    cdef ptrdiff_t i
    cdef const double *factor
    for i in range(kernels.count):
        factor = kernels.data + i * kernels.rank * tile.n
        fill_tile(tile, kernels.rank, factor, factor, out + i * tile.height * tile.width)


cdef public mmd_status upper_products(ptrdiff_t n, factor_stack a, factor_stack b,
                                      double *out) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef tiling tile = before_tiles(n)
    cdef double *left = take_doubles(&memory, a.count, tile.side * tile.side)
    cdef double *right = take_doubles(&memory, b.count, tile.side * tile.side)
    cdef ptrdiff_t size
    memset(out, 0, a.count * b.count * sizeof(double))
    while not memory.failed and next_tile(&tile):
        size = tile.height * tile.width
        fill_tiles(&tile, a, left)
        fill_tiles(&tile, b, right)
        simd.product(a.count, b.count, size, matrix(left, size, 1), matrix(right, 1, size), out,
                     b.count, PRODUCT_ADD)
    scratch_close(&memory)
    return MMD_NO_MEMORY if memory.failed else MMD_OK


cdef void centre(ptrdiff_t n, ptrdiff_t rank, const double *factor, double *p, double *q,
                 double *diagonal) noexcept nogil:
    """P and Q, of rank + 2 rows, such that P.T @ Q is the U-centred kernel plus `diagonal`."""
    cdef ptrdiff_t k, t
    cdef double mean, trace
    cdef double *offsets = p + rank * n
    cdef double *ones = offsets + n
    for t in range(n):
        ones[t], diagonal[t] = 1, 0
    # Once the factor is centred, a row's sum without the diagonal is minus that diagonal.
    for k in range(rank):
        mean = simd.dot(n, factor + k * n, ones) / n
        for t in range(n):
            p[k * n + t] = factor[k * n + t] - mean
            diagonal[t] += p[k * n + t] * p[k * n + t]
    memcpy(q, p, rank * n * sizeof(double))
    trace = simd.dot(n, diagonal, ones)
    for t in range(n):
        offsets[t] = (diagonal[t] - trace / (2 * (n - 1))) / (n - 2)
        q[rank * n + t], q[(rank + 1) * n + t] = 1, offsets[t]
        diagonal[t] += 2 * offsets[t]


cdef void power_sums(ptrdiff_t n, ptrdiff_t rank, const double *p, const double *q,
                     double *out) noexcept nogil:
    cdef double values[LARGEST_TILE]
    cdef double squares[LARGEST_TILE]
    cdef tiling tile = before_tiles(n)
    cdef ptrdiff_t i, size
    out[0], out[1] = 0, 0
    while next_tile(&tile):
        size = tile.height * tile.width
        fill_tile(&tile, rank, p, q, values)
        for i in range(size):
            squares[i] = values[i] * values[i]
        out[0] += 2 * simd.dot(size, values, values)
        out[1] += 2 * simd.dot(size, values, squares)


cdef double cube_trace(ptrdiff_t n, ptrdiff_t rank, const double *p, const double *q,
                       const double *diagonal, double *small, double *mixed) noexcept nogil:
    """trace((L - D)^3), where L = P.T @ Q has diagonal D, with no matrix of order n.

    It is trace(L^3) - 3 trace(L^2 D) + 2 trace(D^3), and L^2 = P.T @ M @ Q with M = Q @ P.T.
    """
    cdef ptrdiff_t k, t
    cdef double trace = 0
    cdef double *square = small + rank * rank
    simd.product(rank, rank, n, matrix(q, n, 1), matrix(p, 1, n), small, rank, PRODUCT_SET)
    simd.product(rank, rank, rank, matrix(small, 1, rank), matrix(small, 1, rank), square, rank,
                 PRODUCT_SET)
    simd.product(rank, n, rank, matrix(small, rank, 1), matrix(q, n, 1), mixed, n, PRODUCT_SET)
    for k in range(rank):
        for t in range(n):
            mixed[k * n + t] *= diagonal[t]
    for t in range(n):
        trace += 2 * diagonal[t] * diagonal[t] * diagonal[t]
    return trace + simd.dot(rank * rank, small, square) - 3 * simd.dot(rank * n, mixed, p)


cdef public mmd_status centred_moments(ptrdiff_t n, factor_stack kernels,
                                       double *out) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef ptrdiff_t i, rank = kernels.rank + 2
    cdef double *p = take_doubles(&memory, rank, n)
    cdef double *q = take_doubles(&memory, rank, n)
    cdef double *mixed = take_doubles(&memory, rank, n)
    cdef double *small = take_doubles(&memory, 2 * rank, rank)
    cdef double *diagonal = take_doubles(&memory, n, 1)
    if not memory.failed:
        for i in range(kernels.count):
            centre(n, kernels.rank, kernels.data + i * kernels.rank * n, p, q, diagonal)
            power_sums(n, rank, p, q, out + 3 * i)
            out[3 * i + 2] = cube_trace(n, rank, p, q, diagonal, small, mixed)
    scratch_close(&memory)
    return MMD_NO_MEMORY if memory.failed else MMD_OK


cdef public mmd_status product_moments(ptrdiff_t n, factor_stack a, factor_stack b,
                                       double *out) noexcept nogil:
    """With U = triu(W, 1), the trace is 6 sum(U * (U @ U)): a sixth of a full product's work."""
    cdef scratch memory = scratch_open()
    cdef double *upper = take_doubles(&memory, n, n)
    if memory.failed:
        return MMD_NO_MEMORY
    cdef double first[LARGEST_TILE]
    cdef double second[LARGEST_TILE]
    cdef double *row
    cdef ptrdiff_t s, t
    cdef tiling tile = before_tiles(n)
    out[0], out[1] = 0, 0
    while next_tile(&tile):
        fill_tiles(&tile, a, first)
        fill_tiles(&tile, b, second)
        for s in range(tile.height):
            row = upper + (tile.top + s) * n + tile.left
            for t in range(tile.width):
                row[t] = first[s * tile.width + t] * second[s * tile.width + t]
            out[0] += 2 * simd.dot(tile.width, row, row)
    tile = before_tiles(n)
    while next_tile(&tile):
        row = upper + tile.top * n
        simd.product(tile.height, tile.width, tile.left + tile.width - tile.top,
                     matrix(row + tile.top, n, 1), matrix(row + tile.left, n, 1), first,
                     tile.width, PRODUCT_SET)
        for s in range(tile.height):
            out[1] += 6 * simd.dot(tile.width, first + s * tile.width, row + s * n + tile.left)
    scratch_close(&memory)
    return MMD_OK
