"""What every response shares: each split's columns, less the unpenalised terms, and Gram matrix."""

from libc.math cimport sqrt
from libc.string cimport memset
from primitives cimport PRODUCT_SET, matrix, padded, simd
from support cimport (
    MMD_BAD_OPTION,
    MMD_BAD_SIZE,
    MMD_NOT_FINITE,
    MMD_NO_MEMORY,
    MMD_NULL_POINTER,
    MMD_OK,
    mmd_lasso_options,
    mmd_status,
    scratch,
    scratch_take,
    take_doubles,
    valid_shape,
)

from lasso.layers cimport assign_folds, check_options, design, in_range, split

# What is left of a vector below this share of its squared length is rounding error.
cdef const double NEGLIGIBLE = 1e-24
# A covariate is redundant sooner, since the basis would magnify its rounding error.
cdef const double REDUNDANT = 1e-20
cdef const double MAX_GRAM_BYTES = 4e8


cdef public design design_shape(ptrdiff_t n, ptrdiff_t p, ptrdiff_t covariates,
                                ptrdiff_t splits) noexcept nogil:
    cdef design d
    d.n, d.p, d.terms, d.splits = n, p, 1 + covariates, splits
    # A lone path repays a Gram matrix only on a design that is not much wider than tall.
    d.has_gram = 8.0 * splits * p * p <= MAX_GRAM_BYTES and p <= (3.0 if splits == 1 else 20.0) * n
    d.numbers = NULL
    d.indices = NULL
    return d


cdef double split_numbers(const design *d) noexcept nogil:
    cdef double rows = d.p + d.terms, grams = d.p if d.has_gram else 0
    return rows * (padded(d.n) + padded(d.terms)) + grams * padded(d.p)


cdef public double design_numbers(const design *d) noexcept nogil:
    return padded(d.p) + d.splits * split_numbers(d)


cdef public split design_split(const design *d, ptrdiff_t index) noexcept nogil:
    cdef split s
    s.n, s.p, s.terms = d.n, d.p, d.terms
    s.step, s.gram_step = padded(d.n), padded(d.p)
    s.order = d.indices + index * (d.n + 1)
    s.train = s.order[d.n]
    s.scale = d.numbers
    s.columns = d.numbers + padded(d.p) + index * <ptrdiff_t>split_numbers(d)
    s.basis = s.columns + d.p * s.step
    s.recipes = s.basis + d.terms * s.step
    s.loadings = s.recipes + d.terms * padded(d.terms)
    s.gram = s.loadings + d.p * padded(d.terms) if d.has_gram else NULL
    return s


cdef void remove_terms(const split *s, double *vector, double *loadings) noexcept nogil:
    cdef ptrdiff_t t
    cdef double before = simd.dot(s.train, vector, vector), loading
    for t in range(s.terms):
        loading = simd.dot(s.train, s.basis + t * s.step, vector)
        simd.axpy(s.n, -loading, s.basis + t * s.step, vector)
        if loadings:
            loadings[t] = loading
    if simd.dot(s.train, vector, vector) <= NEGLIGIBLE * before:
        memset(vector, 0, s.train * sizeof(double))


cdef public void split_vector(const split *s, const double *y, double *out,
                              double *loadings) noexcept nogil:
    cdef ptrdiff_t i
    for i in range(s.n):
        out[i] = y[s.order[i]]
    remove_terms(s, out, loadings)


cdef void fill_basis(const split *s, const double *covariates) noexcept nogil:
    """Gram-Schmidt on the training samples, with each projection made twice for accuracy."""
    cdef ptrdiff_t t, i, earlier
    cdef double before, after, overlap, factor
    cdef double *vector
    cdef double *recipe
    memset(s.recipes, 0, s.terms * s.terms * sizeof(double))
    for t in range(s.terms):
        vector, recipe = s.basis + t * s.step, s.recipes + t * s.terms
        for i in range(s.n):
            vector[i] = covariates[s.order[i] * (s.terms - 1) + t - 1] if t else 1
        recipe[t] = 1
        before = simd.dot(s.train, vector, vector)
        for i in range(2 * t):
            earlier = i % t
            overlap = simd.dot(s.train, s.basis + earlier * s.step, vector)
            simd.axpy(s.n, -overlap, s.basis + earlier * s.step, vector)
            simd.axpy(s.terms, -overlap, s.recipes + earlier * s.terms, recipe)
        after = simd.dot(s.train, vector, vector)
        factor = 1 / sqrt(after) if after > REDUNDANT * before else 0
        for i in range(s.n):
            vector[i] *= factor
        for i in range(s.terms):
            recipe[i] *= factor


cdef void fill_scale(const design *d, const double *x, bint standardise) noexcept nogil:
    cdef ptrdiff_t i, j
    cdef double mean, squares
    for j in range(d.p):
        d.numbers[j] = 1
        if standardise:
            mean = squares = 0
            for i in range(d.n):
                mean += x[i * d.p + j]
            mean /= d.n
            for i in range(d.n):
                squares += (x[i * d.p + j] - mean) * (x[i * d.p + j] - mean)
            d.numbers[j] = sqrt(d.n / squares) if squares > NEGLIGIBLE * d.n * mean * mean else 0


cdef void fill_columns(const split *s, const double *x) noexcept nogil:
    """Transpose in tiles, so that both sides are read and written in whole cache lines."""
    cdef ptrdiff_t left, right, top, bottom, i, j
    for left in range(0, s.p, 64):
        right = min(left + 64, s.p)
        for top in range(0, s.n, 16):
            bottom = min(top + 16, s.n)
            for j in range(left, right):
                for i in range(top, bottom):
                    s.columns[j * s.step + i] = x[s.order[i] * s.p + j] * s.scale[j]
        for j in range(left, right):
            remove_terms(s, s.columns + j * s.step, s.loadings + j * s.terms)


cdef public void fill_gram(ptrdiff_t count, ptrdiff_t length, const double *rows, ptrdiff_t step,
                           double factor, double *gram, ptrdiff_t gram_step) noexcept nogil:
    cdef ptrdiff_t left, right, i, j
    for left in range(0, count, 48):
        right = min(left + 48, count)
        simd.product(right, right - left, length, matrix(rows, step, 1),
                     matrix(rows + left * step, 1, step), gram + left, gram_step, PRODUCT_SET)
        for i in range(right):
            for j in range(max(i, left), right):
                gram[i * gram_step + j] *= factor
                gram[j * gram_step + i] = gram[i * gram_step + j]


cdef public mmd_status design_fill(design *d, const double *x, const double *covariates,
                                   int standardise, const unsigned char *held_out) noexcept nogil:
    cdef ptrdiff_t index, i, train, held
    cdef ptrdiff_t *order
    cdef split s
    if not in_range(d.n * d.p, x):
        return MMD_NOT_FINITE
    fill_scale(d, x, standardise)
    for index in range(d.splits):
        order = d.indices + index * (d.n + 1)
        train = held = 0
        for i in range(d.n):
            if held_out and held_out[index * d.n + i]:
                held += 1
                order[d.n - held] = i
            else:
                order[train] = i
                train += 1
        if not train:
            return MMD_BAD_SIZE
        order[d.n] = train
        s = design_split(d, index)
        fill_basis(&s, covariates)
        fill_columns(&s, x)
        if s.gram:
            fill_gram(s.p, train, s.columns, s.step, 1.0 / train, s.gram, s.gram_step)
    return MMD_OK


cdef public mmd_status design_create(design *d, scratch *memory, ptrdiff_t n, ptrdiff_t p,
                                     const double *x, const mmd_lasso_options *options,
                                     int with_folds) noexcept nogil:
    cdef ptrdiff_t splits = 1
    cdef unsigned char *held_out = NULL
    if not x:
        return MMD_NULL_POINTER
    if not valid_shape(n, p):
        return MMD_BAD_SIZE
    cdef mmd_status status = check_options(n, options)
    if status != MMD_OK:
        return status
    if with_folds:
        if options.folds < 2 or not valid_shape(options.folds, options.repeats):
            return MMD_BAD_OPTION
        splits += options.folds * options.repeats
        if not valid_shape(splits, n):
            return MMD_BAD_SIZE
        held_out = <unsigned char *>scratch_take(memory, splits, n // 8 + 1)
    d[0] = design_shape(n, p, options.n_covariates, splits)
    if design_numbers(d) > 1e15:
        return MMD_NO_MEMORY
    d.numbers = take_doubles(memory, <ptrdiff_t>design_numbers(d), 1)
    d.indices = <ptrdiff_t *>scratch_take(memory, splits, n + 1)
    if memory.failed:
        return MMD_NO_MEMORY
    if with_folds:
        status = assign_folds(n, options, held_out)
    if status != MMD_OK:
        return status
    return design_fill(d, x, options.covariates, options.standardise, held_out)
