/* The primitives of simd.h. This file is compiled once for each instruction set. */
#include "vector.h"

static double dot(ptrdiff_t n, const double *x, const double *y) {
    vec sum[4] = {{0}};
    ptrdiff_t i = 0;
    for (; i + 4 * LANES <= n; i += 4 * LANES)
        UNROLL for (int v = 0; v < 4; v++)
            sum[v] += load(x + i + v * LANES) * load(y + i + v * LANES);
    for (; i + LANES <= n; i += LANES) sum[0] += load(x + i) * load(y + i);
    sum[1] += load_first(x + i, n - i) * load_first(y + i, n - i);
    return total((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

static void axpy(ptrdiff_t n, double a, const double *x, double *y) {
    ptrdiff_t i = 0;
    for (; i + LANES <= n; i += LANES) store(y + i, load(y + i) + a * load(x + i));
    if (i < n) store_first(y + i, load_first(y + i, n - i) + a * load_first(x + i, n - i), n - i);
}

INLINE void dots_of(const int count, ptrdiff_t n, const double *rows, ptrdiff_t step,
                    const double *x, double *out) {
    vec sum[8] = {{0}};
    ptrdiff_t i = 0;
    for (; i + LANES <= n; i += LANES)
        UNROLL for (int r = 0; r < count; r++) sum[r] += load(rows + r * step + i) * load(x + i);
    vec tail = load_first(x + i, n - i);
    UNROLL for (int r = 0; r < count; r++)
        out[r] = total(sum[r] + load_first(rows + r * step + i, n - i) * tail);
}

static void dots(ptrdiff_t count, ptrdiff_t n, const double *rows, ptrdiff_t step,
                 const double *x, double *out) {
    ptrdiff_t r = 0;
    for (; r + 8 <= count; r += 8) dots_of(8, n, rows + r * step, step, x, out + r);
    for (; r < count; r++) dots_of(1, n, rows + r * step, step, x, out + r);
}

/* A strip of the output stays in registers while every row passes. Its last vector has `last`
 * lanes. */
INLINE void combine_strip(const int vectors, ptrdiff_t last, ptrdiff_t at, ptrdiff_t count,
                          const double *const *rows, const double *weights, const double *start,
                          double *out) {
    const int whole = vectors - 1;
    vec sum[8] = {{0}};
    if (start) {
        UNROLL for (int v = 0; v < whole; v++) sum[v] = load(start + at + v * LANES);
        sum[whole] = load_first(start + at + whole * LANES, last);
    }
    for (ptrdiff_t r = 0; r < count; r++) {
        const double *row = rows[r] + at;
        UNROLL for (int v = 0; v < whole; v++) sum[v] += weights[r] * load(row + v * LANES);
        sum[whole] += weights[r] * load_first(row + whole * LANES, last);
    }
    UNROLL for (int v = 0; v < whole; v++) store(out + at + v * LANES, sum[v]);
    store_first(out + at + whole * LANES, sum[whole], last);
}

static void combine(ptrdiff_t n, ptrdiff_t count, const double *const *rows,
                    const double *weights, const double *start, double *out) {
    ptrdiff_t at = 0;
    for (; at + 8 * LANES <= n; at += 8 * LANES)
        combine_strip(8, LANES, at, count, rows, weights, start, out);
    ptrdiff_t vectors = (n - at + LANES - 1) / LANES, last = n - at - (vectors - 1) * LANES;
    UNROLL for (int v = 1; v <= 8; v++)
        if (v == vectors) combine_strip(v, last, at, count, rows, weights, start, out);
}

static void rotate(ptrdiff_t n, double c, double s, double *x, double *y) {
    for (ptrdiff_t i = 0; i < n; i += LANES) {
        ptrdiff_t lanes = smaller(LANES, n - i);
        vec a = load_first(x + i, lanes), b = load_first(y + i, lanes);
        store_first(x + i, c * a + s * b, lanes);
        store_first(y + i, c * b - s * a, lanes);
    }
}

/* Each band of rows is read twice in a row, the second time from the nearest cache. */
static void triangle_square(ptrdiff_t n, const double *lower, ptrdiff_t step, const double *x,
                            double *out) {
    for (ptrdiff_t top = 0; top < n; top += SIMD_PAD) {
        const double *band = lower + top * step;
        double weights[SIMD_PAD];
        vec sum[SIMD_PAD] = {{0}};
        for (ptrdiff_t i = 0; i < top + SIMD_PAD; i += LANES)
            UNROLL for (int r = 0; r < SIMD_PAD; r++)
                sum[r] += load(band + r * step + i) * load(x + i);
        UNROLL for (int r = 0; r < SIMD_PAD; r++) weights[r] = total(sum[r]);
        for (ptrdiff_t i = 0; i < top + SIMD_PAD; i += LANES) {
            vec part = i < top ? load(out + i) : (vec){0};
            UNROLL for (int r = 0; r < SIMD_PAD; r++) part += weights[r] * load(band + r * step + i);
            store(out + i, part);
        }
    }
}

static ptrdiff_t exceeding(ptrdiff_t n, const double *x, double bound, ptrdiff_t *found) {
    ptrdiff_t count = 0, i = 0;
    for (; i + LANES <= n; i += LANES)
        for (unsigned bits = lanes_beyond(load(x + i), bound); bits; bits &= bits - 1)
            found[count++] = i + __builtin_ctz(bits);
    for (; i < n; i++)
        if (__builtin_fabs(x[i]) > bound) found[count++] = i;
    return count;
}

static void exponential(ptrdiff_t n, const double *x, double *out) {
    ptrdiff_t i = 0;
    for (; i + LANES <= n; i += LANES) store(out + i, exp_nonpositive(load(x + i)));
    if (i < n) store_first(out + i, exp_nonpositive(load_first(x + i, n - i)), n - i);
}

/* A panel of b, DEPTH by WIDTH, stays in the first cache while HEIGHT rows of a pass from the
 * second. */
enum { WIDTH = TILE_VECTORS * LANES, DEPTH = 128, HEIGHT = 480 };

static void pack_panel(ptrdiff_t depth, ptrdiff_t width, matrix_view b, double *panel) {
    if (b.column_step == 1) {
        for (ptrdiff_t t = 0; t < depth; t++)
            for (ptrdiff_t j = 0; j < width; j += LANES)
                store(panel + t * WIDTH + j,
                      load_first(b.data + t * b.row_step + j, smaller(LANES, width - j)));
        return;
    }
    if (width % LANES) memset(panel, 0, (size_t)depth * WIDTH * sizeof *panel);
    for (ptrdiff_t j = 0; j < width; j++)
        for (ptrdiff_t t = 0; t < depth; t++)
            panel[t * WIDTH + j] = b.data[t * b.row_step + j * b.column_step];
}

INLINE void tile(const int rows, const int vectors, ptrdiff_t last, ptrdiff_t depth, matrix_view a,
                 const double *panel, double *c, ptrdiff_t c_step, product_mode mode) {
    vec sum[TILE_ROWS][TILE_VECTORS];
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++)
            sum[r][v] = mode == PRODUCT_SET
                ? (vec){0}
                : load_first(c + r * c_step + v * LANES, v + 1 < vectors ? LANES : last);
    for (ptrdiff_t t = 0; t < depth; t++)
        UNROLL for (int r = 0; r < rows; r++) {
            double weight = a.data[r * a.row_step + t * a.column_step];
            UNROLL for (int v = 0; v < vectors; v++)
                sum[r][v] += weight * load(panel + t * WIDTH + v * LANES);
        }
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < vectors; v++)
            store_first(c + r * c_step + v * LANES, sum[r][v], v + 1 < vectors ? LANES : last);
}

INLINE void tiles(const int vectors, ptrdiff_t last, ptrdiff_t height, ptrdiff_t depth, matrix_view a,
                  const double *panel, double *c, ptrdiff_t c_step, product_mode mode) {
    UNROLL for (int rows = TILE_ROWS; rows > 0; rows /= 2)
        for (; height >= rows; height -= rows, a.data += rows * a.row_step, c += rows * c_step)
            tile(rows, vectors, last, depth, a, panel, c, c_step, mode);
}

static void multiply_panel(ptrdiff_t height, ptrdiff_t width, ptrdiff_t depth, matrix_view a,
                           const double *panel, double *c, ptrdiff_t c_step, product_mode mode) {
    ptrdiff_t vectors = (width + LANES - 1) / LANES, last = width - (vectors - 1) * LANES;
    if (width == WIDTH) {
        tiles(TILE_VECTORS, LANES, height, depth, a, panel, c, c_step, mode);
        return;
    }
    UNROLL for (int v = 1; v <= TILE_VECTORS; v++)
        if (v == vectors) tiles(v, last, height, depth, a, panel, c, c_step, mode);
}

INLINE matrix_view from(matrix_view x, ptrdiff_t row, ptrdiff_t column) {
    x.data += row * x.row_step + column * x.column_step;
    return x;
}

static void product(ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, matrix_view a, matrix_view b, double *c,
                    ptrdiff_t c_step, product_mode mode) {
    double panel[DEPTH * WIDTH] __attribute__((aligned(64)));
    for (ptrdiff_t i = 0; i < m; i += HEIGHT)
        for (ptrdiff_t t = 0; t == 0 || t < k; t += DEPTH)
            for (ptrdiff_t j = 0; j < n; j += WIDTH) {
                ptrdiff_t depth = smaller(DEPTH, k - t), width = smaller(WIDTH, n - j);
                pack_panel(depth, width, from(b, t, j), panel);
                multiply_panel(smaller(HEIGHT, m - i), width, depth, from(a, i, t), panel,
                               c + i * c_step + j, c_step, t == 0 ? mode : PRODUCT_ADD);
            }
}

INLINE void kernel_values(const int count, const int gaussian, ptrdiff_t n, ptrdiff_t parts,
                          const double *column, ptrdiff_t s, ptrdiff_t t, double *out, vec *sum) {
    vec value[EXP_BATCH];
    UNROLL for (int v = 0; v < count; v++) value[v] = (vec){0};
    for (ptrdiff_t part = 0; part < parts; part++, column += (n + 3) * SIMD_PAD) {
        const double *shape = column + n * SIMD_PAD;
        UNROLL for (int v = 0; v < count; v++) {
            vec d = load(column + (t + v) * SIMD_PAD) - load(column + s * SIMD_PAD);
            vec z = d * load(shape);
            if (!gaussian) {
                value[v] -= (vec)((ivec)load(shape + 2 * SIMD_PAD) & (d != 0));
                value[v] -= (vec)((ivec)d & INT64_MAX) * load(shape + SIMD_PAD);
            }
            value[v] -= z * z;
        }
    }
    exp_batch(count, value);
    UNROLL for (int v = 0; v < count; v++) {
        store(out + (t + v) * SIMD_PAD, value[v]);
        *sum += value[v];
    }
}

static void kernel_row(ptrdiff_t n, ptrdiff_t parts, const double *restrict variables, ptrdiff_t s,
                       double *restrict out, double *restrict sums) {
    for (ptrdiff_t lane = 0; lane < SIMD_PAD; lane += LANES) {
        const double *column = variables + lane, *shape = column + n * SIMD_PAD;
        vec sum = {0};
        ptrdiff_t t = 0;
        if (parts == 1 && !lanes_beyond(load(shape) + load(shape + SIMD_PAD), 0))
            for (vec unequal = exp_nonpositive(-load(shape + 2 * SIMD_PAD)); t < n; t++) {
                ivec differs = load(column + t * SIMD_PAD) != load(column + s * SIMD_PAD);
                vec value = (vec)(((ivec)unequal & differs) | ((ivec)((vec){0} + 1) & ~differs));
                store(out + lane + t * SIMD_PAD, value);
                sum += value;
            }
        if (parts == 1 && !lanes_beyond(load(shape + SIMD_PAD) + load(shape + 2 * SIMD_PAD), 0))
            for (; t + EXP_BATCH <= n; t += EXP_BATCH)
                kernel_values(EXP_BATCH, 1, n, 1, column, s, t, out + lane, &sum);
        for (; t + EXP_BATCH <= n; t += EXP_BATCH)
            kernel_values(EXP_BATCH, 0, n, parts, column, s, t, out + lane, &sum);
        for (; t < n; t++) kernel_values(1, 0, n, parts, column, s, t, out + lane, &sum);
        store(sums + lane, sum);
    }
}

/* Batcher's merge exchange, whose comparisons do not depend on the values. */
static void sort_lanes(ptrdiff_t n, double *x) {
    ptrdiff_t top = 1;
    while (2 * top < n) top *= 2;
    for (ptrdiff_t bit = top; bit; bit /= 2)
        for (ptrdiff_t merged = top, start = 0, gap = bit; gap;
             gap = merged - bit, merged /= 2, start = bit)
            for (ptrdiff_t t = start; t < n - gap; t = (((t | bit) + 1) & ~bit) | start)
                UNROLL for (int lane = 0; lane < SIMD_PAD; lane += LANES)
                    order(x + t * SIMD_PAD + lane, x + (t + gap) * SIMD_PAD + lane);
}

INLINE const double *grouped_column(const double *x, ptrdiff_t k, size_t column) {
    return x + column / SIMD_PAD * SIMD_PAD * k + column % SIMD_PAD;
}

INLINE void scale_tiles(const int vectors, ptrdiff_t m, ptrdiff_t j, ptrdiff_t k, const double *a,
                        const double *b, double *c, ptrdiff_t c_step) {
    ptrdiff_t i = 0;
    UNROLL for (int rows = TILE_ROWS; rows > 0; rows /= 2)
        for (; i + rows <= m; i += rows) {
            const double *weights = grouped_column(a, k, i);
            vec sum[TILE_ROWS][TILE_VECTORS];
            UNROLL for (int r = 0; r < rows; r++)
                UNROLL for (int v = 0; v < vectors; v++) sum[r][v] = (vec){0};
            for (ptrdiff_t t = 0; t < k * SIMD_PAD; t += SIMD_PAD)
                UNROLL for (int r = 0; r < rows; r++)
                    UNROLL for (int v = 0; v < vectors; v++)
                        sum[r][v] += weights[t + r] * load(grouped_column(b, k, j + v * LANES) + t);
            UNROLL for (int r = 0; r < rows; r++)
                UNROLL for (int v = 0; v < vectors; v++) {
                    double *at = c + (i + r) * c_step + j + v * LANES;
                    store(at, load(at) * sum[r][v]);
                }
        }
}

static void scale_by_product(ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, const double *a,
                             const double *b, double *c, ptrdiff_t c_step) {
    ptrdiff_t j = 0;
    for (; j + WIDTH <= n; j += WIDTH) scale_tiles(TILE_VECTORS, m, j, k, a, b, c, c_step);
    UNROLL for (int v = 1; v < TILE_VECTORS; v++)
        if (j + v * LANES == n) scale_tiles(v, m, j, k, a, b, c, c_step);
}

const primitives TABLE = {
    .name = ISA,
    .dot = dot,
    .axpy = axpy,
    .dots = dots,
    .combine = combine,
    .rotate = rotate,
    .triangle_square = triangle_square,
    .exceeding = exceeding,
    .exp = exponential,
    .product = product,
    .kernel_row = kernel_row,
    .sort_lanes = sort_lanes,
    .scale_by_product = scale_by_product,
};
