"""The vector primitives on arrays, so that each can be tested against NumPy."""

import numpy as np

from primitives cimport PRODUCT_ADD, PRODUCT_SET, SIMD_PAD, matrix, matrix_view, padded, simd


cdef matrix_view view(const double[:, :] x) noexcept:
    return matrix(&x[0, 0], x.strides[0] // 8, x.strides[1] // 8)


cdef require(bint shapes_agree):
    if not shapes_agree:
        raise ValueError("the shapes do not agree")


def dot(const double[::1] x, const double[::1] y):
    require(len(x) == len(y))
    return simd.dot(len(x), &x[0], &y[0])


def axpy(double a, const double[::1] x, double[::1] y):
    require(len(x) == len(y))
    simd.axpy(len(x), a, &x[0], &y[0])


def dots(const double[:, ::1] rows, const double[::1] x):
    require(rows.shape[1] == len(x))
    cdef double[::1] out = np.empty(len(rows))
    simd.dots(len(rows), len(x), &rows[0, 0], len(x), &x[0], &out[0])
    return out.base


def combine(const double[:, ::1] rows, const double[::1] weights, const double[::1] start):
    require(len(rows) == len(weights) and rows.shape[1] == len(start))
    cdef double[::1] out = np.empty(len(start))
    cdef size_t[::1] addresses = np.empty(len(rows), np.uintp)
    cdef ptrdiff_t i
    for i in range(rows.shape[0]):
        addresses[i] = <size_t>&rows[i, 0]
    simd.combine(len(start), len(rows), <const double **>&addresses[0], &weights[0], &start[0],
                 &out[0])
    return out.base


def rotate(double c, double s, double[::1] x, double[::1] y):
    require(len(x) == len(y))
    simd.rotate(len(x), c, s, &x[0], &y[0])


def triangle_square(lower, x):
    cdef ptrdiff_t n = len(x), size = padded(n)
    require(lower.shape == (n, n))
    cdef double[:, ::1] padded_lower = np.pad(np.tril(lower), (0, size - n))
    cdef double[::1] padded_x = np.pad(x, (0, size - n)), out = np.empty(size)
    simd.triangle_square(n, &padded_lower[0, 0], size, &padded_x[0], &out[0])
    return out.base[:n]


def exceeding(const double[::1] x, double bound):
    cdef ptrdiff_t[::1] found = np.empty(len(x), np.intp)
    return found.base[:simd.exceeding(len(x), &x[0], bound, &found[0])]


def exp(const double[::1] x):
    cdef double[::1] out = np.empty(len(x))
    simd.exp(len(x), &x[0], &out[0])
    return out.base


def product(const double[:, :] a, const double[:, :] b, double[:, ::1] c, bint add):
    require(a.shape[1] == len(b) and len(a) == len(c) and b.shape[1] == c.shape[1])
    simd.product(len(c), c.shape[1], len(b), view(a), view(b), &c[0, 0], c.shape[1],
                 PRODUCT_ADD if add else PRODUCT_SET)


def kernel_row(const double[:, :, ::1] variables, ptrdiff_t s):
    cdef ptrdiff_t n = variables.shape[1] - 3
    require(variables.shape[2] == SIMD_PAD and 0 <= s < n)
    cdef double[:, ::1] out = np.empty((n, SIMD_PAD))
    cdef double[::1] sums = np.empty(SIMD_PAD)
    simd.kernel_row(n, len(variables), &variables[0, 0, 0], s, &out[0, 0], &sums[0])
    return out.base, sums.base


def scale_by_product(const double[:, :, ::1] a, const double[:, :, ::1] b, double[:, ::1] c):
    require(a.shape[1] == b.shape[1] and a.shape[2] == b.shape[2] == SIMD_PAD)
    require(c.shape[0] <= a.shape[0] * SIMD_PAD and c.shape[1] == b.shape[0] * SIMD_PAD)
    simd.scale_by_product(len(c), c.shape[1], a.shape[1], &a[0, 0, 0], &b[0, 0, 0], &c[0, 0],
                          c.shape[1])


def sort_lanes(double[:, ::1] x):
    require(x.shape[1] == SIMD_PAD)
    simd.sort_lanes(len(x), &x[0, 0])
