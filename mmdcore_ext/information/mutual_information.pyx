"""Kernel-density mutual information of all pairs, as one matrix product for each sample.

Kernels are scaled to 1 on the diagonal, which the ratio ignores. Every sum then lies in [1, n], so
the sums of many samples are multiplied before one logarithm is taken.
"""

from libc.math cimport M_LN2, M_SQRT1_2, fabs, ldexp, log, log2
from libc.string cimport memset

from information.information cimport check_columns, copy_scaled, kind_of, sample_range
from primitives cimport SIMD_PAD, padded, simd
from support cimport (
    MMD_BAD_OPTION,
    MMD_BAD_SIZE,
    MMD_NO_MEMORY,
    MMD_NULL_POINTER,
    MMD_NUMERIC,
    MMD_OK,
    MMD_ORDERED,
    all_finite,
    mmd_bandwidths,
    mmd_columns,
    mmd_status,
    scratch,
    scratch_close,
    scratch_open,
    take_doubles,
    valid_shape,
)

cdef enum:
    BLOCK = 480  # variables of a side that are held at once
    STRIP = 24  # variables whose kernel rows are used while they are in the first cache
    NEVER = 1000  # exp(-NEVER) is 0

ctypedef struct side:
    mmd_columns columns
    ptrdiff_t parts
    ptrdiff_t out_step
    ptrdiff_t first  # the block in hand: its first variable, and how many
    ptrdiff_t count
    double *packed  # in the layout of simd.kernel_row
    double *rows
    double *sorting
    double products[BLOCK]
    bint varies[BLOCK]


cdef mmd_status open_side(side *x, ptrdiff_t n, const mmd_columns *columns,
                          scratch *memory) noexcept nogil:
    cdef ptrdiff_t held = padded(min(<ptrdiff_t>BLOCK, columns.count // x.parts))
    cdef double *bandwidths = take_doubles(memory, columns.count, 1)
    x.columns = columns[0]
    x.packed = take_doubles(memory, held * x.parts, n + 3)
    x.rows = take_doubles(memory, held, n)
    x.sorting = take_doubles(memory, SIMD_PAD, n)
    if memory.failed:
        return MMD_NO_MEMORY
    if columns.bandwidths:
        return MMD_OK if all_finite(columns.count, columns.bandwidths) else MMD_BAD_OPTION
    x.columns.bandwidths = bandwidths
    return mmd_bandwidths(n, columns, x.parts > 1, bandwidths)


cdef ptrdiff_t count_levels(side *x, ptrdiff_t n, ptrdiff_t column) noexcept nogil:
    cdef ptrdiff_t t, levels = 1
    memset(x.sorting, 0, n * SIMD_PAD * sizeof(double))
    copy_scaled(n, &x.columns, column, x.sorting, SIMD_PAD)
    simd.sort_lanes(n, x.sorting)
    for t in range(1, n):
        levels += x.sorting[t * SIMD_PAD] != x.sorting[(t - 1) * SIMD_PAD]
    return levels


cdef bint pack_column(side *x, ptrdiff_t n, ptrdiff_t column, double *out) noexcept nogil:
    """Write a column and its kernel's scale, slope and step. False if the bandwidth is illegal."""
    cdef int exponent = copy_scaled(n, &x.columns, column, out, SIMD_PAD)
    cdef int kind = kind_of(&x.columns, column)
    cdef double width = x.columns.bandwidths[column], scale = 0, slope = 0, step = 0, levels
    if width < 0 or (kind != MMD_NUMERIC and width > 1):
        return False
    if width == 0:
        step = NEVER
    elif kind == MMD_NUMERIC:
        scale = M_SQRT1_2 / max(ldexp(width, -exponent), 1e-300)
    elif kind == MMD_ORDERED:
        slope, step = min(ldexp(-log(width), exponent), 1e300), M_LN2
    else:
        levels = count_levels(x, n, column)
        if levels > 1:
            if width > (levels - 1) / levels + 1e-12:
                return False
            step = max(log((1 - width) * (levels - 1) / width), 0)
    out[n * SIMD_PAD], out[(n + 1) * SIMD_PAD], out[(n + 2) * SIMD_PAD] = scale, slope, step
    return True


cdef bint load_block(side *x, ptrdiff_t n, ptrdiff_t first) noexcept nogil:
    cdef ptrdiff_t v, part, t, size = (n + 3) * SIMD_PAD
    cdef double *column
    x.first, x.count = first, min(<ptrdiff_t>BLOCK, x.columns.count // x.parts - first)
    memset(x.packed, 0, padded(x.count) * x.parts * (n + 3) * sizeof(double))
    for v in range(x.count):
        x.varies[v] = False
        for part in range(x.parts):
            column = x.packed + (v // SIMD_PAD * x.parts + part) * size + v % SIMD_PAD
            if not pack_column(x, n, (first + v) * x.parts + part, column):
                return False
            for t in range(1, n):
                if column[t * SIMD_PAD] != column[0]:
                    x.varies[v] = True
                    break
    return True


cdef void fill_rows(side *x, ptrdiff_t n, ptrdiff_t s, ptrdiff_t first,
                    ptrdiff_t count) noexcept nogil:
    """Row s of the kernels of some variables of the block, with their sums multiplied in."""
    cdef double sums[SIMD_PAD]
    cdef ptrdiff_t group, lane, v
    for group in range(padded(count) // SIMD_PAD):
        v = first + group * SIMD_PAD
        simd.kernel_row(n, x.parts, x.packed + v * x.parts * (n + 3), s,
                        x.rows + group * SIMD_PAD * n, sums)
        for lane in range(SIMD_PAD):
            x.products[v + lane] *= sums[lane]


cdef void fill(ptrdiff_t count, double value, double *x) noexcept nogil:
    cdef ptrdiff_t i
    for i in range(count):
        x[i] = value


cdef void add_samples(side *a, side *b, ptrdiff_t n, ptrdiff_t start, ptrdiff_t stop,
                      double *joint, double *out) noexcept nogil:
    """Add one batch of samples' share of the information to out."""
    cdef ptrdiff_t s, i, j, strip, width, strips = (b.count + STRIP - 1) // STRIP
    cdef double own, shared, counted = (stop - start) * log(n)
    fill(strips * a.count * STRIP, 1, joint)
    fill(BLOCK, 1, a.products)
    fill(BLOCK, 1, b.products)
    for s in range(start, stop):
        fill_rows(a, n, s, 0, a.count)
        for strip in range(strips):
            width = min(<ptrdiff_t>STRIP, padded(b.count) - strip * STRIP)
            fill_rows(b, n, s, strip * STRIP, width)
            simd.scale_by_product(a.count, width, n, a.rows, b.rows,
                                  joint + strip * a.count * STRIP, STRIP)
    for j in range(b.count):
        b.products[j] = log(b.products[j])
    for i in range(a.count):
        own = log(a.products[i])
        for j in range(b.count):
            if a.varies[i] and b.varies[j]:
                shared = log(joint[(j // STRIP * a.count + i) * STRIP + j % STRIP])
                out[i * a.out_step + j * b.out_step] += (
                    counted + shared - (own + b.products[j])
                ) / n


cdef public ptrdiff_t batch_size(ptrdiff_t n) noexcept nogil:
    return <ptrdiff_t>(1000 / log2(n + 1))


cdef void block_information(side *a, side *b, ptrdiff_t n, sample_range samples, double *joint,
                            double *out) noexcept nogil:
    cdef ptrdiff_t start = samples.start, batch = batch_size(n)
    out += a.first * a.out_step + b.first * b.out_step
    while start < samples.stop:
        add_samples(a, b, n, start, min(start + batch, samples.stop), joint, out)
        start += batch


cdef mmd_status all_blocks(side *a, side *b, ptrdiff_t n, sample_range samples, scratch *memory,
                           double *out) noexcept nogil:
    cdef ptrdiff_t i, j, a_count = a.columns.count // a.parts, b_count = b.columns.count // b.parts
    cdef double *joint = take_doubles(
        memory, min(<ptrdiff_t>BLOCK, a_count), min(<ptrdiff_t>BLOCK, b_count + STRIP)
    )
    if memory.failed:
        return MMD_NO_MEMORY
    fill(a_count * b_count, 0, out)
    for i in range((a_count + BLOCK - 1) // BLOCK):
        if not load_block(a, n, i * BLOCK):
            return MMD_BAD_OPTION
        for j in range((b_count + BLOCK - 1) // BLOCK):
            if not load_block(b, n, j * BLOCK):
                return MMD_BAD_OPTION
            block_information(a, b, n, samples, joint, out)
    return MMD_OK


cdef void row_beyond(ptrdiff_t parts, ptrdiff_t n, ptrdiff_t s, const double *columns,
                     double *out) noexcept nogil:
    """Row s of one variable's kernel, right of the diagonal."""
    cdef ptrdiff_t part, t, count = n - s - 1
    cdef const double *column
    cdef double gap, own, scale, slope, step
    fill(count, 0, out)
    for part in range(parts):
        column = columns + part * (n + 3)
        own, scale, slope, step = column[s], column[n], column[n + 1], column[n + 2]
        for t in range(count):
            gap = fabs(column[s + 1 + t] - own)
            out[t] -= (scale * gap) * (scale * gap) + slope * gap + (step if gap != 0 else 0)
    simd.exp(count, out, out)


cdef void add_row(ptrdiff_t n, ptrdiff_t s, const double *row, const double *ones,
                  double *sums) noexcept nogil:
    """By symmetry, each element counts toward the sums of both its samples."""
    sums[s] += simd.dot(n - s - 1, row, ones)
    simd.axpy(n - s - 1, 1, row, sums + s + 1)


cdef mmd_status one_pair(side *a, side *b, ptrdiff_t n, scratch *memory,
                         double *out) noexcept nogil:
    """One variable on each side would fill one vector lane, so here the samples take the lanes."""
    cdef double *left = take_doubles(memory, a.parts, n + 3)
    cdef double *right = take_doubles(memory, b.parts, n + 3)
    cdef double *sums = take_doubles(memory, 3, n)
    cdef ptrdiff_t s, t
    if memory.failed:
        return MMD_NO_MEMORY
    if not (load_block(a, n, 0) and load_block(b, n, 0)):
        return MMD_BAD_OPTION
    out[0] = 0
    if not (a.varies[0] and b.varies[0]):
        return MMD_OK
    for t in range(a.parts * (n + 3)):
        left[t] = a.packed[t * SIMD_PAD]
    for t in range(b.parts * (n + 3)):
        right[t] = b.packed[t * SIMD_PAD]
    cdef double *ones = a.sorting
    fill(n, 1, ones)
    fill(3 * n, 1, sums)
    for s in range(n):
        row_beyond(a.parts, n, s, left, a.rows)
        row_beyond(b.parts, n, s, right, b.rows)
        add_row(n, s, a.rows, ones, sums)
        add_row(n, s, b.rows, ones, sums + n)
        for t in range(n - s - 1):
            a.rows[t] *= b.rows[t]
        add_row(n, s, a.rows, ones, sums + 2 * n)
        out[0] += log(n * sums[2 * n + s] / (sums[s] * sums[n + s])) / n
    return MMD_OK


cdef mmd_status open_sides(side *left, side *right, ptrdiff_t n, const mmd_columns *a,
                           const mmd_columns *b, scratch *memory) noexcept nogil:
    """Check two tables, and prepare sides whose `parts` are already set."""
    if (left.parts < 1 or right.parts < 1 or a.count % left.parts or b.count % right.parts
            or not valid_shape(a.count, b.count) or not valid_shape(n, max(a.count, b.count))):
        return MMD_BAD_SIZE
    left.out_step, right.out_step = b.count // right.parts, 1
    cdef mmd_status status = check_columns(n, a)
    if status == MMD_OK:
        status = check_columns(n, b)
    if status == MMD_OK:
        status = open_side(left, n, a, memory)
    return open_side(right, n, b, memory) if status == MMD_OK else status


cdef public mmd_status grouped_information(
    ptrdiff_t n, const mmd_columns *a, ptrdiff_t a_parts, const mmd_columns *b, ptrdiff_t b_parts,
    sample_range samples, double *out,
) noexcept nogil:
    if not a or not b or not out:
        return MMD_NULL_POINTER
    if not 0 <= samples.start < samples.stop <= n:
        return MMD_BAD_SIZE
    cdef scratch memory = scratch_open()
    cdef side left, right
    left.parts, right.parts = a_parts, b_parts
    cdef mmd_status status = open_sides(&left, &right, n, a, b, &memory)
    if status == MMD_OK:
        # The sums are symmetric to the bit, so the longer side can take the vector lanes.
        if a.count // a_parts <= b.count // b_parts:
            status = all_blocks(&left, &right, n, samples, &memory, out)
        else:
            status = all_blocks(&right, &left, n, samples, &memory, out)
    scratch_close(&memory)
    return status


cdef public mmd_status mmd_mutual_information(ptrdiff_t n, const mmd_columns *a,
                                              const mmd_columns *b, double *out) noexcept nogil:
    cdef sample_range samples
    samples.start, samples.stop = 0, n
    return grouped_information(n, a, 1, b, 1, samples, out)


cdef public mmd_status mmd_joint_mutual_information(
    ptrdiff_t n, const mmd_columns *a, const mmd_columns *b, double *out
) noexcept nogil:
    if not a or not b or not out:
        return MMD_NULL_POINTER
    cdef scratch memory = scratch_open()
    cdef side left, right
    left.parts, right.parts = a.count, b.count
    cdef mmd_status status = open_sides(&left, &right, n, a, b, &memory)
    if status == MMD_OK:
        status = one_pair(&left, &right, n, &memory, out)
    scratch_close(&memory)
    return status
