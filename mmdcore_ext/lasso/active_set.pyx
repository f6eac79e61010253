"""The non-zero coefficients of a lasso, with their inverse Gram matrix kept up to date."""

from libc.math cimport sqrt
from libc.string cimport memcpy, memmove, memset
from primitives cimport SIMD_PAD, padded, simd
from support cimport scratch, scratch_take, take_doubles, take_indices

from lasso.layers cimport active_set


cdef public void active_open(active_set *a, scratch *memory, ptrdiff_t p,
                             ptrdiff_t capacity) noexcept nogil:
    a.size = 0
    a.capacity = capacity
    # An odd number of cache lines keeps the rows from competing for the same cache sets.
    a.step = padded(capacity) | SIMD_PAD
    a.features = take_indices(memory, capacity)
    a.member = <unsigned char *>scratch_take(memory, p // 8 + 1, 1)
    a.coefs = take_doubles(memory, capacity, 1)
    a.signs = take_doubles(memory, capacity, 1)
    a.factor = take_doubles(memory, padded(capacity), a.step)
    a.carry = take_doubles(memory, capacity, 1)
    if not memory.failed:
        memset(a.member, 0, p)


cdef public void active_clear(active_set *a) noexcept nogil:
    cdef ptrdiff_t i
    for i in range(a.size):
        a.member[a.features[i]] = False
    a.size = 0


cdef public void active_add(active_set *a, ptrdiff_t feature, double coef, const double *fit,
                            double pivot) noexcept nogil:
    cdef ptrdiff_t i, last = a.size
    cdef double *row = a.factor + last * a.step
    cdef double scale = 1 / sqrt(pivot)
    if last % SIMD_PAD == 0:
        # Rows are read a band at a time, so a new band starts as zeros.
        for i in range(SIMD_PAD):
            memset(row + i * a.step, 0, (last + SIMD_PAD) * sizeof(double))
    simd.axpy(last, -scale, fit, row)
    row[last] = scale
    a.features[last] = feature
    a.coefs[last] = coef
    a.signs[last] = 1 if coef > 0 else -1
    a.member[feature] = True
    a.size += 1


cdef public void active_remove(active_set *a, ptrdiff_t position) noexcept nogil:
    """Rotate the member's whole column of the factor into one row, and discard that row."""
    cdef ptrdiff_t i
    cdef double *row = a.factor + position * a.step
    cdef double length
    memcpy(a.carry, row, (position + 1) * sizeof(double))
    a.member[a.features[position]] = False
    for i in range(position + 1, a.size):
        row = a.factor + i * a.step
        a.carry[i] = 0
        length = sqrt(a.carry[position] * a.carry[position] + row[position] * row[position])
        simd.rotate(i + 1, a.carry[position] / length, row[position] / length, a.carry, row)
        memcpy(row - a.step, row, position * sizeof(double))
        memcpy(row - a.step + position, row + position + 1, (i - position) * sizeof(double))
    memset(row, 0, a.size * sizeof(double))
    a.size -= 1
    i = a.size - position
    memmove(a.features + position, a.features + position + 1, i * sizeof(ptrdiff_t))
    memmove(a.coefs + position, a.coefs + position + 1, i * sizeof(double))
    memmove(a.signs + position, a.signs + position + 1, i * sizeof(double))
