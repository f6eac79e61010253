"""The lasso at one penalty, warm-started from the last: coordinate descent on an active set.

The objective and the stopping rule are stated in mmdcore.h. A sweep has three steps.

1. Settle: one Newton step takes the active coefficients to their joint optimum.
2. Descend: each promising inactive coordinate is minimised exactly, while the active ones follow
   so as to stay at their optimum. Correlated taxa therefore cause no zigzag.
3. Check: the whole gradient is recomputed and compared with the optimality conditions.

In steps 1 and 2, a coefficient that reaches zero leaves the set. No step raises the objective.
"""

from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memcpy, memmove, memset
from primitives cimport padded, simd
from support cimport mmd_lasso_options, scratch, scratch_take, take_doubles, take_indices

from lasso.layers cimport (
    active_add,
    active_clear,
    active_open,
    active_remove,
    active_set,
    solver,
    split,
    split_vector,
)

# A column with less than this share of its variance left lies in the span of the active ones.
cdef const double DEPENDENT = 1e-12
# A longer fall in the penalty is taken in stages, or most of the features tried would leave again.
cdef const double LONGEST_STRIDE = 0.8


cdef public void solver_open(solver *s, scratch *memory, split data,
                             const mmd_lasso_options *options) noexcept nogil:
    cdef ptrdiff_t capacity = min(data.p, data.train), room = padded(capacity + 2)
    s.data = data
    s.tolerance, s.max_sweeps = options.tolerance, options.max_sweeps
    active_open(&s.active, memory, data.p, capacity)
    s.response = take_doubles(memory, data.n, 1)
    s.extra = take_doubles(memory, data.n, 1)
    s.fitted = take_doubles(memory, data.n, 1)
    s.response_loadings = take_doubles(memory, data.terms, 1)
    s.correlations = take_doubles(memory, data.p, 1)
    s.extra_correlations = take_doubles(memory, data.p, 1)
    s.gradient = take_doubles(memory, data.p, 1)
    s.previous_gradient = take_doubles(memory, data.p, 1)
    s.candidates = take_indices(memory, data.p)
    s.cross = take_doubles(memory, room, 1)
    s.direction = take_doubles(memory, room, 1)
    s.weights = take_doubles(memory, room, 1)
    s.rows = <const double **>scratch_take(memory, room, 1)
    if not memory.failed:
        memset(s.cross, 0, room * sizeof(double))


cdef void correlate(const split *data, const double *vector, double *out) noexcept nogil:
    """out = X'vector / train"""
    cdef ptrdiff_t j
    cdef double share = 1.0 / data.train
    simd.dots(data.p, data.train, data.columns, data.step, vector, out)
    for j in range(data.p):
        out[j] *= share


cdef double largest_size(ptrdiff_t count, const double *x) noexcept nogil:
    cdef ptrdiff_t j
    cdef double largest = 0
    for j in range(count):
        largest = max(largest, fabs(x[j]))
    return largest


cdef void remove_extra(solver *s, const double *extra) noexcept nogil:
    cdef ptrdiff_t i, train = s.data.train
    split_vector(&s.data, extra, s.extra, NULL)
    cdef double squares = simd.dot(train, s.extra, s.extra)
    s.has_extra = squares > 0
    if s.has_extra:
        s.extra_scale = sqrt(train / squares)
        for i in range(s.data.n):
            s.extra[i] *= s.extra_scale
        correlate(&s.data, s.extra, s.extra_correlations)
        s.extra_coef = simd.dot(train, s.extra, s.response) / train
        simd.axpy(s.data.n, -s.extra_coef, s.extra, s.response)
        simd.axpy(s.data.p, -s.extra_coef, s.extra_correlations, s.correlations)


cdef public void solver_start(solver *s, const double *y,
                              const double *extra) noexcept nogil:
    active_clear(&s.active)
    split_vector(&s.data, y, s.response, s.response_loadings)
    correlate(&s.data, s.response, s.correlations)
    s.rounding = 1e-12 * largest_size(s.data.p, s.correlations)
    s.has_extra = False
    if extra:
        remove_extra(s, extra)
    s.largest = s.penalty = s.previous_penalty = largest_size(s.data.p, s.correlations)
    memcpy(s.gradient, s.correlations, s.data.p * sizeof(double))
    memcpy(s.previous_gradient, s.correlations, s.data.p * sizeof(double))


cdef inline double along_extra(const solver *s) noexcept nogil:
    """The coefficient of the extra column in a regression of Xb on it."""
    cdef ptrdiff_t i
    cdef double total = 0
    for i in range(s.active.size):
        total += s.extra_correlations[s.active.features[i]] * s.active.coefs[i]
    return total


cdef public void solver_predict(solver *s, ptrdiff_t first, ptrdiff_t count,
                                double *out) noexcept nogil:
    cdef ptrdiff_t i, size = s.active.size
    for i in range(size):
        s.rows[i] = s.data.columns + s.active.features[i] * s.data.step + first
    simd.combine(count, size, s.rows, s.active.coefs, NULL, out)
    if s.has_extra:
        simd.axpy(count, -along_extra(s), s.extra + first, out)


cdef void compute_gradient(solver *s) noexcept nogil:
    cdef ptrdiff_t i, size = s.active.size
    if not s.data.gram:
        solver_predict(s, 0, s.data.train, s.fitted)
        for i in range(s.data.train):
            s.fitted[i] = s.response[i] - s.fitted[i]
        correlate(&s.data, s.fitted, s.gradient)
        return
    for i in range(size):
        s.rows[i] = s.data.gram + s.active.features[i] * s.data.gram_step
        s.weights[i] = -s.active.coefs[i]
    if s.has_extra:
        s.rows[size], s.weights[size] = s.extra_correlations, along_extra(s)
    simd.combine(s.data.p, size + s.has_extra, s.rows, s.weights, s.correlations, s.gradient)


cdef void extrapolate_gradient(solver *s, double penalty) noexcept nogil:
    """The gradient is linear in the penalty for as long as the signs stay the same."""
    cdef double span = s.previous_penalty - s.penalty
    cdef double reach = min((s.penalty - penalty) / span, 10.0) if span > 0 else 0
    s.rows[0], s.weights[0] = s.gradient, 1 + reach
    s.rows[1], s.weights[1] = s.previous_gradient, -reach
    simd.combine(s.data.p, 2, s.rows, s.weights, NULL, s.previous_gradient)
    s.gradient, s.previous_gradient = s.previous_gradient, s.gradient


cdef inline double gram_entry(const split *data, ptrdiff_t i, ptrdiff_t j) noexcept nogil:
    if data.gram:
        return data.gram[i * data.gram_step + j]
    return simd.dot(data.train, data.columns + i * data.step,
                    data.columns + j * data.step) / data.train


cdef inline void fill_cross(solver *s, ptrdiff_t feature) noexcept nogil:
    """The Gram matrix's entries for one feature and the active ones."""
    cdef ptrdiff_t i, size = s.active.size
    cdef const ptrdiff_t *features = s.active.features
    cdef double *cross = s.cross
    cdef double loading
    for i in range(size):
        cross[i] = gram_entry(&s.data, features[i], feature)
    if s.has_extra:
        loading = s.extra_correlations[feature]
        for i in range(size):
            cross[i] -= loading * s.extra_correlations[features[i]]


cdef inline ptrdiff_t move_active(active_set *a, const double *direction, double sign,
                                  double *length) noexcept nogil:
    """coefs += sign * length * direction, cut short where one reaches zero: its position, or -1."""
    cdef ptrdiff_t i, blocker = -1
    cdef double speed, allowed = length[0]
    for i in range(a.size):
        speed = -sign * a.signs[i] * direction[i]
        if speed * allowed > a.signs[i] * a.coefs[i] and speed > 0:
            allowed, blocker = max(a.signs[i] * a.coefs[i], 0.0) / speed, i
    if allowed < INFINITY:
        simd.axpy(a.size, sign * allowed, direction, a.coefs)
    length[0] = allowed
    return blocker


cdef inline void release(solver *s, ptrdiff_t position) noexcept nogil:
    active_remove(&s.active, position)
    memmove(s.cross + position, s.cross + position + 1, (s.active.size - position) * sizeof(double))


cdef void settle(solver *s, const double *gradient) noexcept nogil:
    cdef active_set *a = &s.active
    cdef ptrdiff_t i, blocker
    cdef double length, remaining = 1
    for i in range(a.size):
        s.cross[i] = gradient[a.features[i]] - s.penalty * a.signs[i]
    while a.size:
        simd.triangle_square(a.size, a.factor, a.step, s.cross, s.direction)
        length = remaining
        blocker = move_active(a, s.direction, 1, &length)
        if blocker < 0:
            return
        remaining -= length
        release(s, blocker)


cdef bint descend(solver *s, ptrdiff_t feature, double bound) noexcept nogil:
    """Minimise along one inactive coordinate, and return whether it moved."""
    cdef active_set *a = &s.active
    fill_cross(s, feature)
    cdef double gradient = s.correlations[feature] - simd.dot(a.size, s.cross, a.coefs)
    if not fabs(gradient) > bound:
        return False
    cdef double sign = 1 if gradient > 0 else -1, excess = fabs(gradient) - s.penalty
    cdef double variance = gram_entry(&s.data, feature, feature), least = DEPENDENT * variance
    cdef double size = 0, pivot, length
    cdef ptrdiff_t blocker
    if s.has_extra:
        variance -= s.extra_correlations[feature] * s.extra_correlations[feature]
    if not variance > least:
        return False
    while True:
        simd.triangle_square(a.size, a.factor, a.step, s.cross, s.direction)
        pivot = max(variance - simd.dot(a.size, s.cross, s.direction), least)
        # A full set takes a newcomer only in exchange for a member.
        length = excess / pivot if a.size < a.capacity else INFINITY
        blocker = move_active(a, s.direction, -sign, &length)
        if length == INFINITY:
            return False
        size += length
        if blocker < 0:
            active_add(a, feature, sign * size, s.direction, pivot)
            return True
        excess = max(excess - length * pivot, 0.0)
        release(s, blocker)


cdef ptrdiff_t find_inactive(solver *s, double bound) noexcept nogil:
    """List the inactive features whose gradient is larger than a bound."""
    cdef ptrdiff_t i, count = 0
    for i in range(simd.exceeding(s.data.p, s.gradient, bound, s.candidates)):
        s.candidates[count] = s.candidates[i]
        count += not s.active.member[s.candidates[i]]
    return count


cdef bint active_optimal(const solver *s, double slack) noexcept nogil:
    cdef ptrdiff_t i
    for i in range(s.active.size):
        if not fabs(s.gradient[s.active.features[i]] - s.penalty * s.active.signs[i]) <= slack:
            return False
    return True


cdef bint solve(solver *s, double penalty) noexcept nogil:
    cdef double slack = s.tolerance * penalty + s.rounding
    # Without a Gram matrix a check costs far more, so more features are tried before it.
    cdef double promising = penalty * (0.99 if s.data.gram else 0.95)
    cdef ptrdiff_t sweep, count, i
    cdef bint moved
    extrapolate_gradient(s, penalty)
    s.previous_penalty, s.penalty = s.penalty, penalty
    for sweep in range(s.max_sweeps):
        settle(s, s.gradient if sweep else s.previous_gradient)
        count = find_inactive(s, promising)
        for _ in range(1 if s.data.gram else 3):
            moved = False
            for i in range(count):
                if not s.active.member[s.candidates[i]]:
                    moved |= descend(s, s.candidates[i], penalty + slack / 2)
            if not moved:
                break
        compute_gradient(s)
        if active_optimal(s, slack) and not find_inactive(s, penalty + slack):
            return True
    return False


cdef public int solver_advance(solver *s, double penalty) noexcept nogil:
    while s.penalty * LONGEST_STRIDE > max(penalty, 1e-6 * s.largest):
        solve(s, s.penalty * LONGEST_STRIDE)
    return penalty >= s.largest or solve(s, penalty)


cdef public void solver_coefficients(const solver *s, double *coefs, double *fixed) noexcept nogil:
    cdef ptrdiff_t i, t, feature, terms = s.data.terms
    cdef double loading
    memset(coefs, 0, s.data.p * sizeof(double))
    for i in range(s.active.size):
        feature = s.active.features[i]
        coefs[feature] = s.active.coefs[i] * s.data.scale[feature]
    if not fixed:
        return
    memset(fixed, 0, terms * sizeof(double))
    for t in range(terms):
        loading = s.response_loadings[t]
        for i in range(s.active.size):
            loading -= s.data.loadings[s.active.features[i] * terms + t] * s.active.coefs[i]
        simd.axpy(terms, loading, s.data.recipes + t * terms, fixed)


cdef public double solver_extra_coefficient(const solver *s) noexcept nogil:
    return (s.extra_coef - along_extra(s)) * s.extra_scale
