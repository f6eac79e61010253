"""A stepwise search for the microbes that act on the outcome directly.

A set S costs freedom * log RSS(S) plus its members' prices. The sweep operator gives the change in
RSS for every addition and removal by one formula, since a member's pivot is negative.
"""

from libc.math cimport exp, isnan
from libc.string cimport memcpy
from primitives cimport padded, simd
from support cimport scratch, scratch_take, take_doubles, take_indices

from guard.parts cimport search, subset, weighting

# A column with less than this share of its variance left is explained by the set.
cdef const double EXPLAINED = 1e-9

cdef enum:
    M_ROW
    Y_ROW
    MEMBER_ROWS


cdef public void search_open(search *s, scratch *memory, ptrdiff_t rows, ptrdiff_t p,
                             double freedom) noexcept nogil:
    cdef ptrdiff_t i
    s.freedom = freedom
    # Without a limit, log RSS falls without bound as the set nears the number of samples.
    s.capacity = min(p, <ptrdiff_t>(freedom / 3))
    s.members = take_indices(memory, s.capacity)
    s.swept = <double **>scratch_take(memory, MEMBER_ROWS + s.capacity, 1)
    s.diagonal = take_doubles(memory, p, 1)
    s.prices = take_doubles(memory, p, 1)
    s.factors = take_doubles(memory, p, 1)
    s.initial_m = take_doubles(memory, p, 1)
    s.pivot_row = take_doubles(memory, p, 1)
    s.work = take_doubles(memory, rows, 1)
    s.coefs = take_doubles(memory, s.capacity, 1)
    cdef double *storage = take_doubles(memory, MEMBER_ROWS + s.capacity, padded(p))
    for i in range(0 if memory.failed else MEMBER_ROWS + s.capacity):
        s.swept[i] = storage + i * padded(p)


cdef void weigh(search *s, const double *vector) noexcept nogil:
    cdef ptrdiff_t i
    for i in range(s.data.rows):
        s.work[i] = s.data.weights[i] * vector[i]


cdef void empty(search *s) noexcept nogil:
    cdef ptrdiff_t i, j, size = s.data.p * sizeof(double)
    for i in range(s.size):
        j = s.members[i]
        s.prices[j] = -s.prices[j]
        s.factors[j] = exp(s.prices[j] / s.freedom)
    s.size, s.current = 0, s.initial
    memcpy(s.swept[<int>M_ROW], s.initial_m, size)
    memcpy(s.swept[<int>Y_ROW], s.data.outcome, size)
    memcpy(s.diagonal, s.data.squares, size)


cdef public void search_start(search *s, weighting data, const double *m, const double *y,
                              const double *prices) noexcept nogil:
    cdef ptrdiff_t j
    s.data = data
    for j in range(data.p):
        s.prices[j] = prices[j]
        s.factors[j] = exp(prices[j] / s.freedom)
    weigh(s, y)
    s.initial.price, s.initial.yy = 0, simd.dot(data.rows, s.work, y)
    weigh(s, m)
    s.initial.mm, s.initial.my = simd.dot(data.rows, s.work, m), simd.dot(data.rows, s.work, y)
    simd.dots(data.p, data.rows, data.columns, data.rows, s.work, s.initial_m)
    s.least_mm = EXPLAINED * s.initial.mm
    s.size = 0
    empty(s)


cdef void sweep(search *s, ptrdiff_t j) noexcept nogil:
    """Sweep on microbe j, whose row is pivot_row and is not among the rows kept."""
    cdef const double *row = s.pivot_row
    cdef double *diagonal = s.diagonal
    cdef double inverse = 1 / diagonal[j], share
    cdef double m = s.swept[<int>M_ROW][j], y = s.swept[<int>Y_ROW][j]
    cdef ptrdiff_t i
    s.current.mm -= m * m * inverse
    s.current.my -= m * y * inverse
    s.current.yy -= y * y * inverse
    for i in range(MEMBER_ROWS + s.size):
        share = s.swept[i][j] * inverse
        simd.axpy(s.data.p, -share, row, s.swept[i])
        s.swept[i][j] = share if inverse > 0 else -share
    for i in range(s.data.p):
        diagonal[i] -= row[i] * (row[i] * inverse)
    diagonal[j] = -inverse
    s.current.price += s.prices[j]
    s.prices[j] = -s.prices[j]
    s.factors[j] = exp(s.prices[j] / s.freedom)


cdef void add(search *s, ptrdiff_t j) noexcept nogil:
    cdef ptrdiff_t i, p = s.data.p
    cdef const double *products = s.pivot_row
    cdef double **member_rows = s.swept + <int>MEMBER_ROWS
    cdef double *new_row = member_rows[s.size]
    cdef double inverse = 1 / s.diagonal[j]
    if s.data.gram:
        products = s.data.gram + j * p
    else:
        weigh(s, s.data.columns + j * s.data.rows)
        simd.dots(p, s.data.rows, s.data.columns, s.data.rows, s.work, s.pivot_row)
    for i in range(s.size):
        s.coefs[i] = -products[s.members[i]]
    simd.combine(p, s.size, <const double **>member_rows, s.coefs, products, s.pivot_row)
    for i in range(s.size):
        s.pivot_row[s.members[i]] = member_rows[i][j]
    sweep(s, j)
    simd.combine(p, 1, <const double **>&s.pivot_row, &inverse, NULL, new_row)
    new_row[j] = -inverse
    s.members[s.size] = j
    s.size += 1


cdef void drop(search *s, ptrdiff_t j) noexcept nogil:
    cdef double **member_rows = s.swept + <int>MEMBER_ROWS
    cdef ptrdiff_t i = 0
    while s.members[i] != j:
        i += 1
    memcpy(s.pivot_row, member_rows[i], s.data.p * sizeof(double))
    s.size -= 1
    s.members[i] = s.members[s.size]
    member_rows[i], member_rows[s.size] = member_rows[s.size], member_rows[i]
    sweep(s, j)


cdef public void search_move(search *s, ptrdiff_t size, const ptrdiff_t *members) noexcept nogil:
    cdef ptrdiff_t i
    empty(s)
    for i in range(size):
        add(s, members[i])


cdef ptrdiff_t best_flip(const search *s, double theta) noexcept nogil:
    """The microbe whose addition or removal lowers the cost most, or -1."""
    cdef const double *m = s.swept[<int>M_ROW]
    cdef const double *y = s.swept[<int>Y_ROW]
    cdef double refit = 0, pivot, product, value
    cdef ptrdiff_t j, chosen = -1
    if isnan(theta):
        refit = 1 / s.current.mm if s.current.mm > s.least_mm else 0
        theta = s.current.my * refit
    cdef double rss = s.current.yy - theta * (2 * s.current.my - theta * s.current.mm)
    cdef double best = rss * (1 - 1e-9)
    cdef bint can_add = s.size < s.capacity and rss > EXPLAINED * s.initial.yy
    for j in range(s.data.p):
        pivot = s.diagonal[j] - m[j] * (m[j] * refit)
        product = y[j] - theta * m[j]
        value = (rss - product * (product / pivot)) * s.factors[j]
        if value < best and (
            s.prices[j] < 0 or (can_add and pivot > EXPLAINED * s.data.squares[j])
        ):
            best, chosen = value, j
    return chosen


cdef public subset search_descend(search *s, double theta) noexcept nogil:
    cdef ptrdiff_t j
    # Every flip lowers the cost. The bound is only for cycles that rounding could cause.
    for _ in range(10 * s.capacity):
        j = best_flip(s, theta)
        if j < 0:
            break
        if s.prices[j] < 0:
            drop(s, j)
        else:
            add(s, j)
    return s.current
