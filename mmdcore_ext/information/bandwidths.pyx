"""Silverman's rule of thumb, with the robust spread that R's np package uses."""

from libc.math cimport fabs, ldexp, pow, sqrt
from libc.string cimport memset

from information.information cimport check_columns, copy_scaled, kind_of
from primitives cimport SIMD_PAD, simd
from support cimport (
    MMD_NOT_FINITE,
    MMD_NO_MEMORY,
    MMD_NULL_POINTER,
    MMD_NUMERIC,
    MMD_OK,
    all_finite,
    mmd_columns,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    take_doubles,
)


cdef double quantile(ptrdiff_t n, const double *ordered, double fraction) noexcept nogil:
    cdef double place = fraction * (n - 1)
    cdef ptrdiff_t below = <ptrdiff_t>place
    cdef double low = ordered[below * SIMD_PAD], high = ordered[min(below + 1, n - 1) * SIMD_PAD]
    return low + (place - below) * (high - low)


cdef inline double smaller_positive(double spread, double other) noexcept nogil:
    return other if 0 < other < spread else spread


cdef void find_spreads(ptrdiff_t n, double *x, double *spreads) noexcept nogil:
    """The spread of each of SIMD_PAD columns, which are overwritten."""
    cdef ptrdiff_t lane, t
    cdef double medians[SIMD_PAD]
    cdef double sums[SIMD_PAD]
    cdef double squares[SIMD_PAD]
    cdef double deviation
    simd.sort_lanes(n, x)
    for lane in range(SIMD_PAD):
        medians[lane], sums[lane], squares[lane] = quantile(n, x + lane, 0.5), 0, 0
        spreads[lane] = quantile(n, x + lane, 0.75) - quantile(n, x + lane, 0.25)
    for t in range(n):
        for lane in range(SIMD_PAD):
            # About the median, a constant column is exactly zero, and little cancels.
            deviation = x[t * SIMD_PAD + lane] - medians[lane]
            sums[lane] += deviation
            squares[lane] += deviation * deviation
            x[t * SIMD_PAD + lane] = fabs(deviation)
    simd.sort_lanes(n, x)
    for lane in range(SIMD_PAD):
        deviation = sqrt((squares[lane] - sums[lane] * sums[lane] / n) / max(n - 1, 1))
        spreads[lane] = smaller_positive(
            smaller_positive(deviation, spreads[lane] / 1.3489795003921634),
            1.4826 * quantile(n, x + lane, 0.5),
        )


cdef public mmd_status mmd_bandwidths(ptrdiff_t n, const mmd_columns *x, int jointly,
                                      double *out) noexcept nogil:
    cdef mmd_status status = check_columns(n, x) if out else MMD_NULL_POINTER
    if status != MMD_OK:
        return status
    cdef scratch memory = scratch_open()
    cdef double *group = take_doubles(&memory, n, SIMD_PAD)
    if memory.failed:
        return MMD_NO_MEMORY
    memset(group, 0, n * SIMD_PAD * sizeof(double))

    cdef ptrdiff_t column, lane, lanes, first = 0, numeric = 0
    for column in range(x.count):
        numeric += kind_of(x, column) == MMD_NUMERIC
    cdef double factor = 1.059224 * pow(n, -1.0 / (4 + (numeric if jointly else 1)))
    cdef double spreads[SIMD_PAD]
    cdef int exponents[SIMD_PAD]
    while first < x.count:
        lanes = min(<ptrdiff_t>SIMD_PAD, x.count - first)
        for lane in range(lanes):
            exponents[lane] = copy_scaled(n, x, first + lane, group + lane, SIMD_PAD)
        find_spreads(n, group, spreads)
        for lane in range(lanes):
            out[first + lane] = 0
            if kind_of(x, first + lane) == MMD_NUMERIC:
                out[first + lane] = ldexp(factor * spreads[lane], exponents[lane])
        first += lanes
    scratch_close(&memory)
    return MMD_OK if all_finite(x.count, out) else MMD_NOT_FINITE
