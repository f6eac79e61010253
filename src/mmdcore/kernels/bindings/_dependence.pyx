"""The calibrated test's kernels on arrays. Here a variable is a row and a sample a column."""

import numpy as np

cimport information.dependence as dependence
from information.dependence cimport factor_stack
from support cimport mmd_status

from mmdcore.kernels._runtime import raise_for_status


cdef factor_stack stack(const double[:, :, ::1] factors, ptrdiff_t n) except *:
    if factors is None or factors.shape[2] != n or min(len(factors), factors.shape[1], n - 2) < 1:
        raise ValueError("the shapes do not agree")
    cdef factor_stack kernels
    kernels.data, kernels.count, kernels.rank = &factors[0, 0, 0], len(factors), factors.shape[1]
    return kernels


def gaussian_factors(const double[:, ::1] scores not None, double width, ptrdiff_t room):
    cdef ptrdiff_t count = len(scores), n = scores.shape[1]
    if min(count, n, room) < 1:
        raise ValueError("there is nothing to factorise")
    cdef double[:, ::1] rows = np.empty((count * room, n))
    cdef ptrdiff_t[::1] ranks = np.empty(count, np.intp)
    cdef mmd_status status
    with nogil:
        status = dependence.gaussian_factors(n, count, &scores[0, 0], width, room, &rows[0, 0],
                                             &ranks[0])
    raise_for_status(status)
    used = np.arange(ranks.base.max()) < ranks.base[:, None]
    factors = np.zeros((*used.shape, n))
    factors[used] = rows.base[:ranks.base.sum()]
    return factors


def upper_products(a, b):
    cdef ptrdiff_t n = a.shape[2]
    cdef factor_stack left = stack(a, n), right = stack(b, n)
    cdef double[:, ::1] out = np.empty((left.count, right.count))
    cdef mmd_status status
    with nogil:
        status = dependence.upper_products(n, left, right, &out[0, 0])
    raise_for_status(status)
    return out.base


def centred_moments(factors):
    cdef ptrdiff_t n = factors.shape[2]
    cdef factor_stack kernels = stack(factors, n)
    cdef double[:, ::1] out = np.empty((kernels.count, 3))
    cdef mmd_status status
    with nogil:
        status = dependence.centred_moments(n, kernels, &out[0, 0])
    raise_for_status(status)
    return out.base


def product_moments(a, b):
    cdef ptrdiff_t n = a.shape[1]
    cdef factor_stack left = stack(a[None], n), right = stack(b[None], n)
    cdef double out[2]
    cdef mmd_status status
    with nogil:
        status = dependence.product_moments(n, left, right, out)
    raise_for_status(status)
    return out[0], out[1]


def extend_basis(basis, *more):
    """An orthonormal basis followed by whatever the other rows add to it."""
    cdef double[:, ::1] rows = np.ascontiguousarray(np.concatenate([basis, *more]))
    cdef ptrdiff_t rank, known = len(basis)
    with nogil:
        rank = dependence.orthonormalise(rows.shape[1], known, rows.shape[0], &rows[0, 0])
    return rows.base[:rank]


def best_candidates(targets, const double[:, ::1] rows not None, const ptrdiff_t[::1] starts,
                    ptrdiff_t widest):
    cdef ptrdiff_t n = rows.shape[1], count = len(starts) - 1
    cdef factor_stack frames = stack(targets, n)
    widths = np.diff(starts)
    if starts[0] < 0 or starts[count] > len(rows) or widths.min() < 1 or widths.max() > widest:
        raise ValueError("the candidates do not fit their rows")
    cdef double[:, ::1] shares = np.zeros((frames.count, widest))
    cdef ptrdiff_t[:, ::1] best = np.zeros((frames.count, widest), np.intp)
    cdef mmd_status status
    with nogil:
        status = dependence.best_candidates(n, frames, count, &rows[0, 0], &starts[0], widest,
                                            &shares[0, 0], &best[0, 0])
    raise_for_status(status)
    return shares.base, best.base
