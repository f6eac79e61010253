"""The guarded test of each metabolite, and the interval that inverts it.

A set of directly acting microbes leaves an RSS that is quadratic in the metabolite's coefficient,
so the values that it makes acceptable are an interval in closed form. The searches fill a pool of
sets, and the statistic and the interval are both read from that pool, so they cannot disagree.
"""

from libc.math cimport INFINITY, NAN, exp, isinf, log, sqrt
from libc.string cimport memcpy, memset
from primitives cimport simd
from support cimport (
    MMD_NO_MEMORY,
    MMD_OK,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    take_doubles,
    take_indices,
)

from guard.parts cimport (
    guarded,
    rotated_cohort,
    search,
    search_descend,
    search_move,
    search_open,
    search_start,
    subset,
    weighting,
)

cdef enum:
    EDGE_ROUNDS = 5
    POOL_SIZE = 4 + 6 * EDGE_ROUNDS


cdef struct pool:
    search *finder
    double critical
    subset dense  # no microbes, under the weighting for many small effects
    ptrdiff_t count
    subset sets[POOL_SIZE]
    subset best  # the cheapest with the metabolite in the model
    double best_cost
    ptrdiff_t best_size
    ptrdiff_t *best_members


cdef inline double fitted(const search *s, subset part) noexcept nogil:
    return part.my / part.mm if part.mm > s.least_mm else 0


cdef inline double rss(const search *s, subset part, double theta) noexcept nogil:
    """Floored, since an exact fit leaves only rounding error, of either sign."""
    return max(part.yy - theta * (2 * part.my - theta * part.mm), 1e-12 * s.initial.yy)


cdef inline double cost(const search *s, subset part, double theta) noexcept nogil:
    return s.freedom * log(rss(s, part, theta)) + part.price


cdef double null_cost(const search *s, subset part, double effect) noexcept nogil:
    """The least cost with a coefficient of zero, or of the sign opposite to the effect's."""
    cdef double theta = fitted(s, part)
    return cost(s, part, theta if theta * effect < 0 else 0)


cdef void widen(const search *s, subset part, double allowed, guarded *result) noexcept nogil:
    """Extend the interval to every coefficient at which the set costs no more than allowed."""
    cdef double theta = fitted(s, part), reach = INFINITY
    cdef double room = exp((allowed - part.price) / s.freedom) - rss(s, part, theta)
    if room >= 0:
        if part.mm > s.least_mm:
            reach = sqrt(room / part.mm)
        result.low, result.high = min(result.low, theta - reach), max(result.high, theta + reach)


cdef guarded read_pool(const pool *found) noexcept nogil:
    cdef const search *s = found.finder
    cdef guarded result
    cdef ptrdiff_t i
    cdef double plain = cost(s, found.dense, fitted(s, found.dense)), without = INFINITY
    result.effect = result.low = result.high = fitted(s, found.best)
    widen(s, found.dense, plain + found.critical, &result)
    for i in range(found.count):
        widen(s, found.sets[i], found.best_cost + found.critical, &result)
        without = min(without, null_cost(s, found.sets[i], result.effect))
    result.dense = max(null_cost(s, found.dense, result.effect) - plain, 0.0)
    result.sparse = max(without - found.best_cost, 0.0)
    return result


cdef bint explore(pool *found, double theta) noexcept nogil:
    """Search on from the current set. Return whether the result is the new best."""
    cdef search *s = found.finder
    cdef subset part = search_descend(s, theta)
    cdef double least = cost(s, part, fitted(s, part))
    found.sets[found.count] = part
    found.count += 1
    if not least < found.best_cost - 1e-9:
        return False
    found.best, found.best_cost, found.best_size = part, least, s.size
    memcpy(found.best_members, s.members, s.size * sizeof(ptrdiff_t))
    return True


cdef void push_edge(pool *found, bint upper) noexcept nogil:
    """Look for sets that accept the interval's edge with room to spare, until it stops moving."""
    cdef guarded result
    cdef double edge, previous = NAN
    for _ in range(EDGE_ROUNDS):
        result = read_pool(found)
        edge = result.high if upper else result.low
        if isinf(edge) or abs(edge - previous) <= 1e-6 * (result.high - result.low):
            return
        previous = edge
        search_move(found.finder, found.best_size, found.best_members)
        explore(found, edge)
        search_move(found.finder, 0, NULL)
        if explore(found, edge):
            explore(found, NAN)


cdef guarded test(search *s, subset dense, double critical, ptrdiff_t *members) noexcept nogil:
    cdef pool found
    found.finder, found.dense, found.critical, found.count = s, dense, critical, 0
    found.best, found.best_cost, found.best_size = s.initial, INFINITY, 0
    found.best_members = members
    # Without the metabolite and with it, each from no microbes and from the other's set.
    explore(&found, 0)
    explore(&found, NAN)
    search_move(s, 0, NULL)
    explore(&found, NAN)
    search_move(s, found.best_size, found.best_members)
    explore(&found, 0)
    push_edge(&found, False)
    push_edge(&found, True)
    return read_pool(&found)


cdef weighting choose_weighting(const rotated_cohort *c, const double *m,
                                subset *dense) noexcept nogil:
    """Fill dense under the best by restricted maximum likelihood, and return the one to search."""
    cdef ptrdiff_t h, i, chosen = 0
    cdef double mm, my, yy, deviance, least = INFINITY
    cdef const double *w
    cdef weighting data
    for h in range(c.count):
        w = c.weights + h * c.rows
        mm = my = yy = 0
        for i in range(c.rows):
            mm += w[i] * m[i] * m[i]
            my += w[i] * m[i] * c.y[i]
            yy += w[i] * c.y[i] * c.y[i]
        deviance = c.log_dets[h] + log(mm) + c.freedom * log(max(yy - my * (my / mm), 1e-12 * yy))
        if deviance < least:
            least, chosen, dense[0] = deviance, c.lighter[h], subset(0, mm, my, yy)
    data.rows, data.p, data.columns = c.rows, c.p, c.columns
    data.weights = c.weights + chosen * c.rows
    data.squares = c.squares + chosen * c.p
    data.outcome = c.outcomes + chosen * c.p
    data.gram = NULL
    if c.grams:
        data.gram = c.grams + chosen * c.p * c.p
    return data


cdef public mmd_status guard_block(const rotated_cohort *cohort, ptrdiff_t k, const double *gamma,
                                   const double *prices, double critical,
                                   guarded *results) noexcept nogil:
    cdef scratch memory = scratch_open()
    cdef search s
    cdef subset dense = subset(0, 0, 0, 0)
    cdef ptrdiff_t item, j, rows = cohort.rows, p = cohort.p
    cdef const double *own
    cdef double *m = take_doubles(&memory, rows, 1)
    cdef ptrdiff_t *members = take_indices(&memory, p)
    search_open(&s, &memory, rows, p, cohort.freedom)
    for item in range(0 if memory.failed else k):
        own = gamma + item * p
        memset(m, 0, rows * sizeof(double))
        for j in range(p):
            if own[j]:
                simd.axpy(rows, own[j], cohort.columns + j * rows, m)
        if simd.dot(rows, m, m) > 1e-18 * simd.dot(p, own, own):
            search_start(&s, choose_weighting(cohort, m, &dense), m, cohort.y, prices + item * p)
            results[item] = test(&s, dense, critical, members)
        else:
            results[item] = guarded(NAN, NAN, NAN, NAN, NAN)
    scratch_close(&memory)
    return MMD_NO_MEMORY if memory.failed else MMD_OK
